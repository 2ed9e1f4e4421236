"""Runs the pipelines, and compares their results with the command line's and with the truth."""

import hashlib
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from methquant.cli.main import run_command

ROOT = Path(__file__).parents[2]
SPECIAL_NAMES = ["TGFb+vc 2", 'it\'s "$(exit 1)" `$HOME`', "001", "-Müller/2"]
_ENGINE_SPECIFIC_PREFIXES = (".methquant", "multiqc/multiqc_", "pipeline_info/", "run.yaml")


def start_pipeline(directory, *arguments, pipeline=ROOT, engine="nextflow", env=None, **popen):
    """Start `nextflow run` in `directory`, with a trace of its tasks."""
    directory.mkdir(exist_ok=True)
    (directory / "trace.config").write_text(
        "trace { enabled = true; overwrite = true; raw = true; file = 'trace.tsv'\n"
        "fields = 'process,tag,status,attempt,memory,native_id,workdir' }"
    )
    command = [engine, "run", pipeline, "-ansi-log", "false", "-c", "trace.config", *arguments]
    return subprocess.Popen(
        list(map(str, command)),
        cwd=directory,
        env=os.environ | {"NXF_OFFLINE": "true"} | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **popen,
    )


def run_pipeline(directory, *arguments, exit_code=0, **options):
    """Wait for `start_pipeline`, and return its output."""
    with start_pipeline(directory, *arguments, **options) as process:
        output = process.communicate()[0]
    assert process.returncode == exit_code, output
    return output


def read_tasks(directory):
    trace = pd.read_csv(directory / "trace.tsv", sep="\t", quoting=3, dtype={"tag": str})
    return trace.assign(process=trace["process"].str.split(":").str[-1])


def simulate_study(analysis, directory):
    sizes = {
        "qsea": "--patients 2 --genome-size 1000000 --fragments 15000 --input-fragments 0",
        "oxbs": "--replicates 2 --sites 2000",
    }
    arguments = ["simulate", analysis, *sizes[analysis].split(), "--outdir", str(directory)]
    assert run_command(arguments) == 0


def simulate_special_names(analysis, directory):
    """Simulate four samples with special names and equal file names; return the parameters."""
    simulate_study(analysis, directory)
    sheet = pd.read_csv(directory / "samples.csv", dtype=str).assign(sample_name=SPECIAL_NAMES)
    for row, name in enumerate(["lane 1", "it's (2)", "$HOME [3]", "Müller"]):
        (directory / name).mkdir()
        for column in sheet.columns.intersection(["file_name", "bs", "oxbs"]):
            (directory / sheet.loc[row, column]).rename(directory / name / column)
            sheet.loc[row, column] = f"{name}/{column}"
    if analysis == "oxbs":
        (directory / "islands.bed").write_text("chr1\t0\t20000\n")
    sheet.to_excel(directory / "samples.xlsx", index=False)
    options = {
        "qsea": ["--genome", directory / "genome.fa", "--cnv_window", 100000],
        "oxbs": ["--controls", directory / "controls.bed", "--islands", directory / "islands.bed"],
    }
    return ["--input", directory / "samples.xlsx", "--outdir", "results", *options[analysis]]


def list_result_files(outdir):
    names = {str(path.relative_to(outdir)) for path in outdir.rglob("*") if path.is_file()}
    return {name for name in names if not name.startswith(_ENGINE_SPECIFIC_PREFIXES)}


def read_run_record(outdir):
    return yaml.safe_load((outdir / "run.yaml").read_text(encoding="utf-8"))


def assert_as_command_line(analysis, outdir, container=()):
    """Repeat the pipeline's run.yaml on the command line, and require exactly the same results.

    Kernels for another CPU round differently, so it runs in the pipeline's `container`, if any.
    """
    expected = outdir.with_name("expected")
    arguments = [analysis, "run", "--params", str(outdir / "run.yaml"), "--outdir", str(expected)]
    if container:
        subprocess.run([*container, "methquant", *arguments], check=True)
    else:
        assert run_command(arguments) == 0
    assert_equal_results(outdir, expected)
    for key in ("parameters", "inputs"):
        assert read_run_record(outdir)[key] == read_run_record(expected)[key]


def assert_equal_results(outdir, expected):
    assert list_result_files(outdir) == list_result_files(expected)
    for name in sorted(list_result_files(expected)):
        if name.endswith((".parquet", ".tsv", ".tsv.gz")):
            tables = read_result(outdir / name), read_result(expected / name)
            pd.testing.assert_frame_equal(*tables, obj=name, check_exact=True)
        else:
            assert (outdir / name).read_bytes() == (expected / name).read_bytes(), name
    outputs = {entry["path"]: entry["sha256"] for entry in read_run_record(outdir)["outputs"]}
    assert outputs.keys() >= list_result_files(outdir)
    for name, checksum in outputs.items():
        assert hashlib.sha256((outdir / name).read_bytes()).hexdigest() == checksum, name


def read_result(path):
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep="\t")


def join_truth(outdir, name, truth_name):
    """Return a result joined with the simulated truth, whose columns begin with `true_`."""
    study = Path(read_run_record(outdir)["parameters"]["samples"]).parent
    truth = read_result(study / truth_name).set_index(["chrom", "start"]).add_prefix("true_")
    return read_result(outdir / name).join(truth, on=["chrom", "start"], how="inner")


def compute_rmse(estimate, truth):
    return np.sqrt(np.nanmean((estimate - truth) ** 2))


def run_on_platform(analysis, directory, *arguments, container=()):
    """Run the study with special names under a profile, check the results, and return the trace."""
    parameters = simulate_special_names(analysis, directory / "study")
    run_pipeline(directory / "run", *parameters, *arguments)
    outdir = directory / "run/results"
    assert_as_command_line(analysis, outdir, container)
    assert "methquant" in (outdir / "multiqc/multiqc_report.html").read_text(encoding="utf-8")
    return read_tasks(directory / "run")
