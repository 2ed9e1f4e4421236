"""A study of human size from BAM files, with as many of ten libraries as the disk holds."""

import shutil
from dataclasses import replace

from tests.benchmarks.harness import NO_PRESENTATION, format_row
from tests.benchmarks.study import SAMTOOLS, run_panel_case, simulate_study, time_run, time_samtools

PATIENT_BYTES = 15e9  # Of disk, for two libraries and their results.


def run_cases(bench):
    bench = replace(bench, repeats=1)
    patients = min(5, int(shutil.disk_usage(bench.scratch).free / PATIENT_BYTES))
    sizes = {"bases": 3_100_000_000, "fragments": 40_000_000, "contigs": 24}
    human = simulate_study(bench, "human", patients=patients, **sizes)
    samtools = time_samtools(bench, human)
    library_count = len(list(human.glob("*.bam")))
    yield format_row(f"{SAMTOOLS} on {library_count} libraries of 80 million reads", samtools)
    timing = time_run(bench, human, NO_PRESENTATION)
    yield format_row(f"`qsea run {NO_PRESENTATION}` on them and 3.1 Gb", timing, samtools, SAMTOOLS)
    yield run_panel_case(bench, human, "`qsea run --panel`, one of those samples")
