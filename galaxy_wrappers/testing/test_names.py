"""Names with special characters stay text, and change no result."""

import pytest
from client import CULTURES, PATIENTS, write_table

NAMES = ('Müller\'s "best" one', "$(echo a) `echo b` ${x} #if", "../lane 1/2; a\\b", "肝臓 β")
GROUPS = ("wild type", "wild type", "Δtet/2 'a'", "Δtet/2 'a'")
TITLE = "<i>5hmC</i> & 'co' $HOME"


@pytest.fixture(scope="module")
def files(history, tmp_path_factory):
    rows = [("sample_name", "group"), *zip(NAMES, GROUPS, strict=True)]
    table = write_table(tmp_path_factory.mktemp("names") / "table.csv", rows)
    files = {"table": {"path": table, "name": "my $(echo table)/v2 'final'.csv"}}
    files |= {"genome": {"path": "genome.fa", "name": "--help"}}
    for sample, name in zip(PATIENTS, NAMES, strict=True):
        files[sample] = {"path": f"{sample}.bam", "name": name}
    # Only the collections tell these apart.
    for sample in CULTURES:
        for assay in ("bs", "oxbs"):
            files[sample, assay] = {"path": f"{sample}.{assay}.cov.gz", "name": "calls"}
    return history.upload_files(files)


def create_cultures(history, files, assay, names, tags=None):
    pairs = zip(names, CULTURES, strict=True)
    return history.create_list({name: files[sample, assay] for name, sample in pairs}, tags)


def test_elements_and_a_table(history, files):
    def run_analysis(names, inputs, tags=None):
        libraries = {
            f"data|{a}": create_cultures(history, files, a, names, tags) for a in ("bs", "oxbs")
        }
        job = history.run_tool("oxbs run", libraries | inputs)
        assert job["state"] == "ok", job["stderr"]
        return job, history.read_rows(history.get_output(job, "summary"))

    job, special = run_analysis(
        NAMES, {"groups|samples": files["table"], "outputs_options|title": TITLE}
    )
    tags = {name: [f"group:{name[:-2]}"] for name in CULTURES}
    _, plain = run_analysis(
        CULTURES, {"groups|source": "tags", "outputs_options|no_report": True}, tags
    )

    assert [(row["sample"], row["group"]) for row in special] == list(
        zip(NAMES, GROUPS, strict=True)
    )
    assert [row["mean_5hmc"] for row in special] == [row["mean_5hmc"] for row in plain]
    assert sum(name.endswith(".regions") for name in history.get_elements(job, "comparisons")) == 2
    assert sum(name.endswith(".5mc") for name in history.get_elements(job, "tracks")) == 4
    assert "&lt;i&gt;5hmC&lt;/i&gt; &amp; " in history.read_text(
        history.get_output(job, "report_html")
    )


def test_single_data_sets_name_their_samples(history, files):
    genome = {"reference|genome": files["genome"]}
    counted = [
        history.get_output(
            history.run_tool("qsea count", genome | {"library|alignments": files[s]}), "output"
        )
        for s in PATIENTS
    ]
    # The four outputs then share one name.
    for library in counted:
        history.galaxy.histories.update_dataset(history.id, library["id"], name="counted")
    libraries = [{"src": "hda", "id": library["id"]} for library in counted]
    inputs = {"data|library": {"values": libraries}, "groups|samples": files["table"]}
    counts = history.run_tool("qsea normalize", genome | inputs)["outputs"]["output"]
    job = history.run_tool("qsea calibrate", {"counts": counts})

    rows = history.read_rows(history.get_output(job, "libraries"))
    assert [row["sample"] for row in rows] == list(NAMES)
    assert [row["fragments"] for row in rows] == ["6929", "6219", "6878", "7788"]


def test_workflow(history, files):
    """Also covers a run without controls, and with the sites pooled."""
    inputs = {
        "BS libraries": create_cultures(history, files, "bs", NAMES),
        "oxBS libraries": create_cultures(history, files, "oxbs", NAMES),
        "Sample table": files["table"],
        "Design formula": "~ group",
        "Comparison": f"group:{GROUPS[2]}:{GROUPS[0]}",
        "Window size": 3000,
    }
    invocation = history.complete_workflow("oxbs-mle", inputs)

    assert [
        row["sample"] for row in history.read_rows(history.get_output(invocation, "Sample summary"))
    ] == [*NAMES]
    regions = history.get_elements(invocation, "Differential regions")
    (hmc_regions,) = (
        history.read_rows(table) for name, table in regions.items() if name.endswith("5hmc")
    )
    assert (hmc_regions[0]["chrom"], hmc_regions[0]["start"]) == ("chr1", "0")
    assert 0.2 < float(hmc_regions[0]["delta_beta"]) < 0.4
