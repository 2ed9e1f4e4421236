"""A user's mistake gives one error in the form's terms, and no result that looks finished."""

import pytest
from client import CULTURES, PATIENTS, TEST_DATA, History, wait_until, write_table


@pytest.fixture(scope="module")
def files(history, tmp_path_factory):
    directory = tmp_path_factory.mktemp("bad")
    (directory / "calls.cov").write_text("chr1\t5\t5\t50\t2\t2\nchr1\t9\t9\t50\tmany\t2\n")
    (directory / "other.fa").write_text(">scaffold\n" + "ACGT" * 1000 + "\n")
    rows = [("sample_name", "group"), *((name, name[:-2]) for name in CULTURES[:3])]
    paths = [*directory.iterdir(), write_table(directory / "three.csv", rows)]
    names = ["samples.csv", "cultures.csv", "genes.gtf", "genome.fa"]
    names += [f"{sample}.bam" for sample in PATIENTS]
    names += [f"{sample}.{assay}.cov.gz" for sample in CULTURES for assay in ("bs", "oxbs")]
    files = {path.name: {"path": path} for path in [*paths, *map(TEST_DATA.joinpath, names)]}
    return history.upload_files(files | {"copy": {"path": "P1T.bam"}})


def get_error_message(history, job):
    assert job["state"] == "error"
    outputs = [history.get_output(job, name) for name in job["outputs"]]
    assert {dataset["state"] for dataset in outputs} == {"error"}
    (first_line,) = {dataset["misc_info"].strip().splitlines()[0] for dataset in outputs}
    assert first_line.startswith("Error: ")
    on_error_page = job["job_messages"][0]["desc"]
    assert on_error_page.startswith("Fatal error: " + first_line.removeprefix("Error: ")[:100])
    assert "Traceback" not in job["stderr"]
    assert "--" not in first_line
    assert "history/" not in first_line
    return first_line


def create_cultures(history, files, assay, names=CULTURES):
    """Unless `names` is changed, the identifiers do not say which assay a list holds."""
    pairs = zip(names, CULTURES, strict=True)
    return history.create_list({name: files[f"{s}.{assay}.cov.gz"] for name, s in pairs})


def create_patients(history, files):
    return history.create_list({sample: files[f"{sample}.bam"] for sample in PATIENTS})


def test_malformed_line(history, files):
    inputs = {"library|calls": files["calls.cov"], "library|assay": "bs"}
    message = get_error_message(history, history.run_tool("oxbs import", inputs))
    assert "“calls.cov”, line 2" in message


def test_different_genome(history, files):
    inputs = {"library|alignments": files["P1N.bam"], "reference|genome": files["other.fa"]}
    message = get_error_message(history, history.run_tool("qsea count", inputs))
    assert "“P1N.bam”" in message
    assert "scaffold" in message


def test_gene_models_as_sample_table(history, files):
    inputs = {
        "data|alignments": create_patients(history, files),
        "groups|samples": files["genes.gtf"],
        "reference|genome": files["genome.fa"],
    }
    message = get_error_message(history, history.run_tool("qsea run", inputs))
    assert "“genes.gtf”" in message
    assert "not a sample table" in message


def test_uploaded_copy_of_enriched_library_as_input(history, files):
    inputs = {
        "data|alignments": create_patients(history, files),
        "data|input_alignments": files["copy"],
        "groups|samples": files["samples.csv"],
        "reference|genome": files["genome.fa"],
    }
    message = get_error_message(history, history.run_tool("qsea run", inputs))
    assert "P1T" in message
    assert "enriched" in message


def test_swapped_lists_with_neutral_names(history, files):
    inputs = {
        "data|bs": create_cultures(history, files, "oxbs"),
        "data|oxbs": create_cultures(history, files, "bs"),
        "groups|samples": files["cultures.csv"],
    }
    message = get_error_message(history, history.run_tool("oxbs run", inputs))
    assert "look swapped" in message
    assert "“Trust the BS and oxBS labels”" in message


def test_subset_is_listed_in_report(history, files):
    inputs = {f"data|{assay}": create_cultures(history, files, assay) for assay in ("bs", "oxbs")}
    inputs |= {"groups|samples": files["three.csv"], "allow_subset": True}
    job = history.run_tool("oxbs run", inputs | {"outputs_options|no_tracks": True})
    assert job["state"] == "ok", job["stderr"]
    summary = history.read_rows(history.get_output(job, "summary"))
    assert [row["sample"] for row in summary] == list(CULTURES[:3])
    assert "treated_2" in history.read_text(history.get_output(job, "report_html"))


def get_workflow_error(galaxy, workflow, inputs):
    """Return the message of the failed check, which must be the workflow's only output."""
    history = History(galaxy, "Workflow with a mistake")
    invocation, (job,) = history.run_workflow(workflow, inputs)
    wait_until(lambda: galaxy.invocations.show_invocation(invocation["id"])["state"] == "failed")
    assert len(galaxy.jobs.get_jobs(invocation_id=invocation["id"])) == 1
    return get_error_message(history, job)


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ("same list", "is in both “BS libraries” and “oxBS libraries”"),
        ("missing row", "“three.csv” has no row for “treated_2”"),
        ("different name", "line 5: no data set in “oxBS libraries” is named after 'treated_2'"),
        ("mistyped comparison", "group:treated:control"),
    ],
)
def test_mistake_stops_oxbs_workflow(mistake, expected, galaxy, history, files):
    oxbs_names = (*CULTURES[:3], "treatd_2") if mistake == "different name" else CULTURES
    bs = create_cultures(history, files, "bs")
    oxbs = bs if mistake == "same list" else create_cultures(history, files, "oxbs", oxbs_names)
    inputs = {
        "BS libraries": bs,
        "oxBS libraries": oxbs,
        "Sample table": files["three.csv" if mistake == "missing row" else "cultures.csv"],
    }
    if mistake == "mistyped comparison":
        inputs["Comparison"] = "treated vs control"
    assert expected in get_workflow_error(galaxy, "oxbs-mle", inputs)


def test_enriched_list_as_input_stops_qsea_workflow(galaxy, history, files):
    inputs = dict.fromkeys(
        ("Enriched libraries", "Input libraries"), create_patients(history, files)
    )
    inputs |= {"Sample table": files["samples.csv"], "Reference genome": files["genome.fa"]}
    message = get_workflow_error(galaxy, "qsea", inputs)
    assert "is in both “Enriched libraries” and “Input libraries”" in message


def test_empty_form_stops_workflow(galaxy):
    assert "choose a data set for “Sample table”" in get_workflow_error(galaxy, "qsea", {})
