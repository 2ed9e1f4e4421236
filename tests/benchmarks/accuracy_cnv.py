"""Copy-number calls against the truth."""

import functools

import numpy as np
import pandas as pd

from methquant.io.inputs.sample_sheet import read_sheet
from methquant.io.reads.open import open_reads
from methquant.io.reference.genome import read_genome
from methquant.qsea.cnv.call import call_cnv
from methquant.qsea.counting.count import count_library

TOLERANCE = 0.25


def score_cnv(calls, truth):
    """The fractions of altered and of neutral bins that are called within `TOLERANCE` of the truth.

    `truth` has `chrom start end sample log2_ratio`. A bin's truth is the log2 of its mean
    copy ratio; bins that a breakpoint cuts into more than a tenth are not scored.
    """
    altered, neutral = [], []
    for sample in calls.columns[3:]:
        expected, covered = np.zeros(len(calls)), np.zeros(len(calls))
        for segment in truth[truth["sample"] == sample].itertuples():
            inside = calls["end"].clip(upper=segment.end) - calls["start"].clip(lower=segment.start)
            fraction = inside.clip(lower=0) / (calls["end"] - calls["start"])
            fraction = fraction.where(calls["chrom"] == segment.chrom, 0).to_numpy()
            expected += fraction * (2**segment.log2_ratio - 1)
            covered += fraction
        is_close = (np.abs(calls[sample] - np.log2(1 + expected)) <= TOLERANCE).to_numpy()
        altered += list(is_close[covered >= 0.9])
        neutral += list(is_close[(covered == 0) & calls[sample].notna()])
    return np.mean(altered), np.mean(neutral)


@functools.cache
def score_study(directory, genome="genome.fa.gz", width=100_000):
    """`score_cnv` of a simulated study on disk, keyed by (from inputs, published)."""
    sheet, reference = read_sheet(directory / "samples.csv"), read_genome(directory / genome)
    enriched, inputs = (
        {
            sample: count_library([open_reads(path)], reference, cnv_window=width).bins
            for sample, (path,) in sheet.files(column).items()
        }
        for column in ("file_name", "input_file")
    )
    truth = pd.read_csv(directory / "truth_cnv.tsv", sep="\t")
    return {
        (from_inputs, published): score_cnv(
            call_cnv(
                enriched, sheet.covariates, inputs if from_inputs else {}, published=published
            ),
            truth,
        )
        for from_inputs in (True, False)
        for published in (False, True)
    }
