"""What a task costs before its work begins: in a fresh container, and through Nextflow."""

import os
import shlex
import subprocess

from tests.benchmarks.harness import METHQUANT, Timing, format_row
from tests.support.containers import IMAGE, TINY_STAGES, build_confined_command, prepare_tiny_stages
from tests.support.nextflow import ROOT


def run_container_cases(bench):
    directory = bench.prepare_input("startup", prepare_tiny_stages)
    start = shlex.join(build_confined_command(os.environ.get("METHQUANT_IMAGE", IMAGE), directory))
    empty = bench.time_shell(f"{start} true")
    yield format_row("podman starting an empty container", empty)
    # The clock runs inside the container, since podman's overhead is not ours to change.
    for stage, arguments in {"--help": "", **TINY_STAGES}.items():
        timings = [
            time_in_container(start, f"methquant {stage} {arguments}") for _ in range(bench.repeats)
        ]
        best = min(timings, key=lambda timing: timing.wall)
        yield format_row(f"`{stage}` in a fresh container", best)


def time_in_container(start, command):
    script = shlex.quote(f"TIMEFORMAT='%R %U %S'; time {command}")
    result = subprocess.run(f"{start} bash -c {script}", shell=True, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stderr[-2000:]}")
    wall, user, system = map(float, result.stderr.splitlines()[-1].split())
    return Timing(wall, user + system)


def run_pipeline_case(bench, analysis, sizes, reference):
    def simulate_study(directory):
        bench.time_methquant(f"simulate {analysis} {sizes} --outdir {directory}/study", repeats=1)

    directory = bench.prepare_input(f"pipeline-{analysis}", simulate_study)
    study, run = directory / "study", directory / "run"
    given = f"--samples {study}/samples.csv {reference.format(study)} --outdir {run}/results"
    nextflow = f"cd {run} && PATH={METHQUANT.parent}:$PATH nextflow run {ROOT} {given} --no_multiqc"
    command, pipeline = bench.alternate_cases(
        lambda once: once.time_methquant(f"{analysis} run {given}", outdir=run),
        lambda once: once.time_shell(nextflow, setup=f"rm -rf {run} && mkdir {run}"),
    )
    return format_row(f"{analysis} through Nextflow", pipeline, command, f"`{analysis} run`")


def run_cases(bench):
    make = ["make", "image", "nextflow-engine"]
    subprocess.run(make, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    yield from run_container_cases(bench)
    medip = "--genome-size 50000000 --fragments 1000000 --input-fragments 0"
    yield run_pipeline_case(bench, "qsea", medip, "--genome {}/genome.fa")
    yield run_pipeline_case(bench, "oxbs", "--sites 1000000", "--controls {}/controls.bed")
