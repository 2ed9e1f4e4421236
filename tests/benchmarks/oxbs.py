"""The 5hmC analysis: the estimators in memory, a run beside gzip, and a human-sized study."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from methquant import oxbs
from methquant.settings.simulate_oxbs import OxbsStudySettings
from methquant.simulate import OxbsStudy, write_oxbs_study
from tests.benchmarks.harness import NO_PRESENTATION, Timing, format_row, has_r_package

PROBE_COUNT = 485_577


def simulate_arrays(probe_count, pair_count):
    rng, shape = np.random.default_rng(1), (probe_count, pair_count)
    mc = 0.85 * rng.beta(0.6, 0.6, (probe_count, 1))
    betas = [np.clip(rng.normal(level, 0.04, shape), 0.01, 0.99) for level in (mc * 1.1, mc)]
    return *betas, *(rng.uniform(1000, 20_000, shape) for _ in betas)


def time_enmix(matrices):
    """Time `ENmix::oxBS.MLE` alone, without R's start-up or reading the matrices."""
    with tempfile.NamedTemporaryFile() as file:
        for matrix in matrices:
            file.write(matrix.tobytes(order="F"))
        file.flush()
        arguments = [Path(__file__).with_name("enmix.R"), file.name, *matrices[0].shape]
        output = subprocess.check_output(["Rscript", *map(str, arguments)], text=True)
    return Timing(*map(float, output.split()[-2:]))


def run_estimator_cases(bench):
    matrices = simulate_arrays(PROBE_COUNT, 100)
    timing = bench.time_call(lambda: oxbs.estimate(*matrices))
    yield format_row(f"oxBS-MLE in memory, {PROBE_COUNT:,} probes × 100 pairs", timing)
    if has_r_package("ENmix"):
        yield format_row("The same in ENmix", time_enmix(matrices), timing, "methquant")
    pair = [matrix[:, 0].copy() for matrix in matrices]
    timing = bench.time_call(lambda: oxbs.estimate(*pair, method="oxybs"))
    yield format_row(f"The OxyBS method in memory, {PROBE_COUNT:,} probes", timing)


def simulate_study(bench, name, **options):
    study = OxbsStudy(OxbsStudySettings(contigs=22, **options))
    return bench.prepare_input(name, lambda path: write_oxbs_study(study, path, truth=False))


def run_cases(bench):
    yield from run_estimator_cases(bench)
    outdir = bench.scratch / "oxbs_results"
    command = f"oxbs run --outdir {outdir} {NO_PRESENTATION} --samples"
    pair = simulate_study(
        bench, "oxbs_pair", sites=5_600_000, groups=1, replicates=1, no_controls=True
    )
    gzip, timing = bench.alternate_cases(
        lambda once: once.time_on_files("gzip -t", f"{pair}/*.cov.gz"),
        lambda once: once.time_methquant(f"{command} {pair}/samples.csv", outdir=outdir),
    )
    work = f"`oxbs run {NO_PRESENTATION}`, two files of 5.6 million sites"
    yield format_row(work, timing, gzip, "`gzip -t`")
    # At 56 million sites, the inputs take 6 GB of disk and the results 25 GB.
    sites = 56_000_000 if bench.large else 2_000_000
    cohort = simulate_study(bench, f"oxbs_cohort_{sites}", sites=sites, depth=15)
    inputs = f"{cohort}/samples.csv --controls {cohort}/controls.bed"
    timing = bench.time_methquant(f"{command} {inputs}", repeats=1, outdir=outdir)
    shutil.rmtree(outdir)
    yield format_row(f"The same with `oxbs diff`, {sites / 1e6:g} million sites × 6 pairs", timing)
