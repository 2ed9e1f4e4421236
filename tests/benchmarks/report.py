"""Annotation, tracks, export and the report: time beside the analysis, and memory at scale."""

import numpy as np
import pandas as pd

from tests.benchmarks.cohort import write_cohort
from tests.benchmarks.harness import format_row, sum_timings

_GENES, _REGIONS, _FACTORS, _SITES_EACH = 20_000, 100_000, 161, 10_000


def _write_annotation(directory, windows):
    rng = np.random.default_rng(1)

    def sample_intervals(count, width):
        start = rng.integers(0, windows // 20 * 250 - width, count)
        chrom = [f"chr{number}" for number in rng.integers(1, 21, count)]
        return pd.DataFrame({"chrom": chrom, "start": start, "end": start + width})

    scale = windows / 12_000_000
    genes, sites = int(_GENES * scale), int(_FACTORS * _SITES_EACH * scale)
    tables = {
        "genes": sample_intervals(genes, 30_000).assign(name=range(genes), score=0, strand="+"),
        "islands": sample_intervals(genes, 1000),
        "factors": sample_intervals(sites, 300).assign(
            name=[f"TF{i % _FACTORS}" for i in range(sites)]
        ),
        "regions": sample_intervals(_REGIONS, 2500),
    }
    for name, table in tables.items():
        table.to_csv(directory / f"{name}.bed", sep="\t", header=False, index=False)


def time_stages(bench, windows, samples):
    data = bench.prepare_input(
        f"cohort-{windows}-{samples}", lambda f: write_cohort(f, windows, samples)
    )

    def run_analysis(directory):
        inputs = f"--samples {data}/samples.csv --counts {data}/table.parquet"
        bench.time_methquant(
            f"qsea run {inputs} --outdir {directory} --no-tracks --no-report", repeats=1
        )
        _write_annotation(directory, windows)

    run, out = (
        bench.prepare_input(f"results-{windows}-{samples}", run_analysis),
        bench.scratch / "out",
    )
    tests, regions = (
        f"{run}/dmr/Tumor_vs_Normal.{end}" for end in ("windows.parquet", "regions.tsv")
    )
    files = [*(f"{run}/{name}.parquet" for name in ("counts", "profiles", "methylation")), tests]
    results = " ".join(f"--result {file}" for file in (*files, regions))
    commands = {
        "annotate": f"--regions {regions} --tests {tests} --genes {run}/genes.bed --islands "
        f"{run}/islands.bed --features {run}/factors.bed --output {out}/r --enrichment {out}/e",
        "export --tracks": f"{out}/tracks {results}",
        "report": f"{results} --output {out}/report --figures {out}/f --multiqc {out}/m "
        f"--workbook {out}/w --pca {out}/p",
        "export --regions": f"{run}/regions.bed {results} --output {out}/table",
    }
    return {
        s: bench.time_methquant(f"{s} {rest}", repeats=1, outdir=out)
        for s, rest in commands.items()
    }


def run_cases(bench):
    timings = time_stages(bench, 400_000, 10)
    export = timings.pop("export --regions")
    work = "`annotate`, tracks and `report`, 400,000 windows × 10"
    yield format_row(work, sum_timings(timings.values()))
    yield format_row(f"`export` of {_REGIONS:,} regions × 10", export)
    if bench.large:
        for windows, samples in ((12_000_000, 10), (1_000_000, 500)):
            for stage, timing in time_stages(bench, windows, samples).items():
                yield format_row(f"`{stage}`, {windows:,} windows × {samples}", timing)
