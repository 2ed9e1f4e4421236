"""The stages after counting on a fragmented assembly, beside the same bases in a few contigs."""

import numpy as np
import pandas as pd

from methquant import simulate
from tests.benchmarks.harness import format_row

BASES, WINDOW = 50_000_000, 250


def write_counts(directory):
    study = simulate.MedipStudy(genome_size=BASES, fragments=BASES // 75, no_cnv=True, seed=12)
    study.sheet.drop(columns="sex").rename_axis("sample_name").to_csv(directory / "samples.csv")
    counts = study.counts()
    for contig_count in (5, 100_000):
        contig, window = np.divmod(np.arange(len(counts)), -(-len(counts) // contig_count))
        chrom = "scaffold" + pd.Series(contig).astype(str)
        table = counts.assign(chrom=chrom, start=window * WINDOW, end=(window + 1) * WINDOW)
        table.to_csv(directory / f"{contig_count}.tsv", sep="\t", index=False)


def run_cases(bench):
    data, outdir = bench.prepare_input("scaffolds", write_counts), bench.scratch / "out"
    command = f"qsea run --samples {data}/samples.csv --outdir {outdir} --counts"
    few, many = bench.alternate_cases(
        lambda once: once.time_methquant(f"{command} {data}/5.tsv", outdir=outdir),
        lambda once: once.time_methquant(f"{command} {data}/100000.tsv", outdir=outdir),
    )
    yield format_row("`qsea run` from counts, 50 Mb in 100,000 scaffolds", many, few, "5 contigs")
