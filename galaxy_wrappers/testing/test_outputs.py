"""Whole analyses: the datatypes and genome builds of their outputs, and the container."""

import pytest
from client import PATIENTS, write_table


@pytest.fixture(scope="module")
def files(history, tmp_path_factory):
    rows = [("sample_name", "group", "file_name")]
    rows += [(f"liver {n}", "liver", rf"D:\run 7\P{n}N.bam") for n in (1, 2)]
    table = write_table(tmp_path_factory.mktemp("outputs") / "livers.csv", rows)
    files = {name: {"path": name} for name in ("samples.csv", "genome.fa")}
    files |= {sample: {"path": f"{sample}.bam", "dbkey": "hg19"} for sample in PATIENTS}
    files |= {name: {"path": f"{name}.tsv"} for name in ("bs_beta", "oxbs_beta")}
    return history.upload_files(files | {"livers": {"path": table}})


@pytest.mark.parametrize(
    ("source", "build"), [("history", "hg19"), ("server", "simulated1")], ids=["reads", "genome"]
)
def test_outputs_inherit_genome_build(source, build, history, files):
    inputs = {
        "data|alignments": history.create_list({sample: files[sample] for sample in PATIENTS}),
        "groups|samples": files["samples.csv"],
        "reference|source": source,
        "reference|genome": files["genome.fa"],
        "reference|server_genome": "simulated",
        "copy_number_options|cnv_window": 50_000,
    }
    job = history.run_tool("qsea run", inputs)
    assert job["state"] == "ok", job["stderr"]

    outputs = history.get_all_outputs(job)
    assert {dataset["genome_build"] for dataset in outputs} == {build}
    assert all(dataset["file_size"] for dataset in outputs)
    datatypes = {dataset["extension"] for dataset in outputs}
    assert datatypes == {"pdf", "html", "xlsx", "tabular", "bigwig", "bed", "parquet"}

    stage_files = {"src": "hdca", "id": job["output_collections"]["stage_files"]["id"]}
    exported = history.get_output(history.run_tool("export", {"result": stage_files}), "output")
    assert exported["genome_build"] == build
    assert len(history.read_rows(exported)) == 1200


def test_batch_added_to_earlier_counts_equals_one_run(history, files):
    def run_analysis(samples, inputs):
        inputs |= {
            "data|alignments": {"values": [files[sample] for sample in samples]},
            "reference|genome": files["genome.fa"],
            "outputs_options|no_report": True,
            "outputs_options|no_tracks": True,
        }
        job = history.run_tool("qsea run", inputs)
        assert job["state"] == "ok", job["stderr"]
        return job

    table = {"groups|samples": files["samples.csv"]}
    first = run_analysis(PATIENTS[:2], {"groups|source": "none"})
    counted = {"src": "hdca", "id": first["output_collections"]["counted_libraries"]["id"]}
    added = run_analysis(PATIENTS[2:], table | {"data|earlier": counted})
    complete = run_analysis(PATIENTS, dict(table))
    tables = [history.read_text(history.get_output(job, "libraries")) for job in (added, complete)]
    assert tables[0] == tables[1]


def test_workflow_with_nothing_to_compare(history, files):
    """Also covers a run without input libraries, and with the files named in the table."""
    inputs = {
        "Enriched libraries": history.create_list({s: files[s] for s in ("P2N", "P1N")}),
        "Sample table": files["livers"],
        "Reference genome": files["genome.fa"],
        "Design formula": "~ group",
        "Window size": 100,
        "Bin size for copy number": 50_000,
        "Use the published QSEA statistics": True,
    }
    invocation = history.complete_workflow("qsea", inputs)

    rows = history.read_rows(history.get_output(invocation, "Library table"))
    assert {row["sample"]: row["fragments"] for row in rows} == {
        "liver 1": "6929",
        "liver 2": "6878",
    }
    assert not history.get_elements(invocation, "Differential regions")
    assert "nothing to compare" in history.read_text(
        history.get_output(invocation, "Summary of the comparison")
    )
    assert {dataset["genome_build"] for dataset in history.get_all_outputs(invocation)} == {"hg19"}


def test_arrays_in_the_container(history, files):
    inputs = {f"arrays_options|{name}": files[name] for name in ("bs_beta", "oxbs_beta")}
    job = history.run_tool("oxbs run", inputs | {"data|source": "arrays", "groups|source": "none"})
    assert job["state"] == "ok", job["stderr"]

    brain, _ = history.read_rows(history.get_output(job, "summary"))
    assert float(brain["mean_5hmc"]) == pytest.approx(0.2)
    metrics = {m["name"]: m["raw_value"] for m in history.galaxy.jobs.get_metrics(job["id"])}
    assert metrics["container_id"].startswith("localhost/methquant:")
