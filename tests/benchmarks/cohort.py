"""The cohort stages on many windows and on many samples: memory, and growth of time."""

import numpy as np

from methquant import Intervals, simulate
from methquant.io.stage_files.counts import write_study
from methquant.qsea.study import Study, describe_samples
from tests.benchmarks.harness import format_row, sum_timings

_SIMULATED_WINDOWS = 200_000


class _TiledCounts:
    """A small study's counts, repeated along the genome and redrawn for each further sample."""

    def __init__(self, counts, windows, samples):
        self._counts, self.shape = counts, (windows, samples)

    def __getitem__(self, rows):
        indices = np.arange(*rows.indices(self.shape[0]))
        block = self._counts[indices % len(self._counts)]
        block = block[:, np.arange(self.shape[1]) % block.shape[1]]
        if self.shape[1] == self._counts.shape[1]:
            return block
        return np.random.default_rng(indices[0]).poisson(block)


def write_cohort(directory, windows, samples):
    size = _SIMULATED_WINDOWS * 250
    small = simulate.MedipStudy(genome_size=size, fragments=size // 75, patients=5, no_cnv=True)
    study = small.build_study()
    sheet = small.sheet.iloc[np.arange(samples) % 10].assign(sex="")
    sheet = sheet.set_axis([f"S{number}" for number in range(samples)])
    sheet.rename_axis("sample_name").to_csv(directory / "samples.csv")
    names = [f"chr{number + 1}" for number in range(20)]
    grid = Intervals.from_contig_bins(names, [windows // 20 * 250] * 20, 250, tails=False)
    counts = _TiledCounts(study.counts, windows, samples)
    cohort = Study(grid, np.resize(study.density, windows), counts, describe_samples(sheet))
    write_study(directory / "table.parquet", cohort, {})


def time_stages(bench, windows, samples):
    name = f"cohort-{windows}-{samples}"
    data = bench.prepare_input(name, lambda directory: write_cohort(directory, windows, samples))
    out = bench.scratch / "out"
    sheet, counts = f"--samples {data}/samples.csv", f"--counts {out}/counts"
    study = f"{counts} --profiles {out}/profiles"
    commands = {
        "normalize": f"{sheet} --counts {data}/table.parquet --output {out}/counts",
        "calibrate": f"{counts} --output {out}/profiles",
        "methylation": f"{study} --output {out}/levels",
        "dmr": f"{study} {sheet} --output {out}/dmr",
        "blocks": f"{study} {sheet} --output {out}/blocks",
    }
    bench.time_shell(f"rm -rf {out}", repeats=1)
    timings = {
        s: bench.time_methquant(f"qsea {s} {given}", repeats=1) for s, given in commands.items()
    }
    run = f"qsea run {sheet} --counts {data}/table.parquet --outdir {out}"
    return timings, lambda: bench.time_methquant(run, repeats=1, outdir=out)


def run_cases(bench):
    windows, samples = (12_000_000, 500) if bench.large else (1_200_000, 50)
    timings, run = time_stages(bench, windows, 10)
    for stage, timing in timings.items():
        yield format_row(f"`qsea {stage}`, {windows:,} windows × 10", timing)
    yield format_row(f"`qsea run` from counts, {windows:,} windows × 10", run())
    windows = 1_000_000 if bench.large else 200_000
    wide, narrow = (time_stages(bench, windows, count)[0] for count in (samples, samples // 5))
    for stage, timing in wide.items():
        yield format_row(f"`qsea {stage}`, {windows:,} windows × {samples}", timing)
    work, against = f"Those stages, {samples} samples", f"{samples // 5} samples"
    yield format_row(work, sum_timings(wide.values()), sum_timings(narrow.values()), against)
