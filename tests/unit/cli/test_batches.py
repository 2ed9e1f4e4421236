"""Later batches on published counts and calls, and the FASTQ columns of a sheet."""

import json
import shutil

import pandas as pd
import pytest

from tests.unit.cli.test_runs import FAST_OPTIONS, read_results


def test_a_second_batch_on_published_counts_equals_one_run(cli, small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    sheet, outdir = pd.read_csv(study / "samples.csv"), tmp_path / "out"
    options = {"samples": study / "samples.csv", "genome": study / "genome.fa"} | FAST_OPTIONS
    cli("qsea run", **options, outdir=tmp_path / "expected")
    sheet[:4].to_csv(options["samples"], index=False)
    cli("qsea run", **options, outdir=outdir)

    shutil.rmtree(outdir / ".methquant")
    for column, suffix in (("file_name", "library"), ("input_file", "input_library")):
        for row, sample in enumerate(sheet["sample_name"][:4]):
            (study / sheet.loc[row, column]).unlink()
            sheet.loc[row, column] = f"../out/libraries/{sample}.{suffix}.parquet"
    sheet.to_csv(options["samples"], index=False)
    cli("qsea run", **options, outdir=outdir)
    assert read_results(outdir) == read_results(tmp_path / "expected")

    # The counts are now the only copy of P1N's data, so they outlive its row.
    sheet[1:].to_csv(options["samples"], index=False)
    for _ in range(2):
        cli("qsea run", **options, outdir=outdir)
    assert (outdir / "libraries/P1N.library.parquet").exists()


def test_a_second_batch_on_published_calls_equals_one_run(cli, run_failing_command, tmp_path):
    cli("simulate oxbs", outdir=tmp_path, replicates=2, sites=500)
    sheet = pd.read_csv(tmp_path / "samples.csv")
    options = {"samples": tmp_path / "samples.csv", "controls": tmp_path / "controls.bed"}
    options |= {"no_report": True, "no_tracks": True, "outdir": tmp_path / "second"}
    cli("oxbs run", **options | {"outdir": tmp_path / "first"})
    for assay in ("bs", "oxbs"):
        sheet.loc[:1, assay] = "first/calls/" + sheet["sample_name"] + f".{assay}.calls.parquet"
    sheet.to_csv(options["samples"], index=False)
    cli("oxbs run", **options)
    assert read_results(tmp_path / "second") == read_results(tmp_path / "first")

    assert "--keep-strands False (now True)" in run_failing_command(
        "oxbs run", **options, keep_strands=True
    )
    assert "made with other --controls" in run_failing_command(
        "oxbs run", **options | {"controls": None}
    )
    sheet.rename(columns={"bs": "oxbs", "oxbs": "bs"}).to_csv(options["samples"], index=False)
    assert "made with --assay oxbs (now bs)" in run_failing_command("oxbs run", **options)


def test_counts_made_with_other_settings_are_refused_by_name(
    cli, run_failing_command, small_study, tmp_path
):
    counted, output = tmp_path / "P1N.parquet", tmp_path / "renamed.parquet"
    options = {"genome": small_study / "genome.fa", "sample": "P1N", "min_mapq": 20}
    cli("qsea count", **options, alignments=small_study / "P1N.bam", output=counted)
    options |= {"alignments": counted, "output": output}
    (tmp_path / "blacklist.bed").write_text("chr1\t0\t5000\n")
    (tmp_path / "other.fa").write_text(options["genome"].read_text().replace("ACGT", "ACCT"))
    for overrides, expected in (
        ({"window": 500, "min_mapq": 1}, "--window 250 (now 500), --min-mapq 20 (now 1)"),
        ({"max_fragment": 400}, "--max-fragment unset (now 400)"),
        ({"genome": tmp_path / "other.fa"}, "another --genome"),
        ({"blacklist": tmp_path / "blacklist.bed"}, "other --regions, --blacklist"),
    ):
        assert f"{counted} was made with {expected}" in run_failing_command(
            "qsea count", **options | overrides
        )
    pooled = {"alignments": [small_study / "P1T.bam", counted]}
    assert "cannot be pooled" in run_failing_command("qsea count", **options | pooled)

    cli("qsea count", **options | {"sample": "renamed"})
    pd.testing.assert_frame_equal(pd.read_parquet(output), pd.read_parquet(counted))
    cli("qsea count", **options | {"alignments": output, "output": tmp_path / "restored.parquet"})
    assert (tmp_path / "restored.parquet").read_bytes() == counted.read_bytes()


def write_sheet(directory, *rows):
    header = "Sample,group,fastq_1,fastq_2,file_name,input_fastq_1"
    (directory / "samples.csv").write_text("\n".join([header, *rows]))
    return {"samples": directory / "samples.csv", "genome": "genome.fa"}


def test_lanes_in_rows_and_in_cells_are_merged(cli, tmp_path):
    rows = ["A,T,a1,a2,,i", "B,N,b1;b3,b2;b4,,", "A,T,a3,a4,,i", "C,N,,,c.bam,", "A,,a5,a6,,"]
    cli("qsea check", **write_sheet(tmp_path, *rows), output=tmp_path / "samples.json")
    samples = json.loads((tmp_path / "samples.json").read_text())["samples"]
    assert {s["name"]: {k: v for k, v in s["files"].items() if v} for s in samples} == {
        "A": {"fastq_1": ["a1", "a3", "a5"], "fastq_2": ["a2", "a4", "a6"], "input_fastq_1": ["i"]},
        "B": {"fastq_1": ["b1", "b3"], "fastq_2": ["b2", "b4"]},
        "C": {"file_name": ["c.bam"]},
    }


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("A,N,a3,a4,,", "line 3: sample 'A' has group 'N', but 'T' on line 2"),
        ("A,T,a3,,,", "'A' has 2 in fastq_1 but 1 in fastq_2"),
        ("A,T,,,a.bam,", "line 3: sample 'A' is on line 2 too"),
        ("B,N,,,,", "line 3: 'B' has neither file_name nor fastq_1"),
    ],
)
def test_inconsistent_fastq_rows_are_refused(run_failing_command, tmp_path, row, expected):
    options = write_sheet(tmp_path, "A,T,a1,a2,,", row)
    assert expected in run_failing_command(
        "qsea check", **options, output=tmp_path / "samples.json"
    )


def test_the_command_line_refers_fastq_files_to_nextflow(
    run_failing_command, small_study, tmp_path
):
    options = write_sheet(tmp_path, "A,T,a1,a2,,") | {"genome": small_study / "genome.fa"}
    assert "only the Nextflow pipeline" in run_failing_command(
        "qsea run", **options, outdir=tmp_path / "out"
    )
    write_sheet(tmp_path, "A,T,a1,a2,absent.bam,")  # Alignments take precedence.
    assert "absent.bam" in run_failing_command("qsea run", **options, outdir=tmp_path / "out")
