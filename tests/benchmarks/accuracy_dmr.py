"""DMR calls against the truth. `python -m tests.benchmarks.accuracy_dmr` prints a sweep."""

import functools
import itertools

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.io.inputs.sample_sheet import read_sheet
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.dmr.find import find_dmrs
from methquant.qsea.normalization.normalize import normalize
from methquant.simulate.medip import MedipStudy

FDR = 0.05
SIZE = {"genome_size": 6_000_000, "fragments": 90_000}
SWEEP = {
    "3 + 3, antibody, 250 bp": {},
    "5 + 5": {"patients": 5},
    "MBD": {"capture": "mbd"},
    "A third of the depth": {"fragments": 30_000},
    "Five times the depth": {"fragments": 450_000},
    "100 bp windows": {"window": 100},
    "500 bp windows": {"window": 500},
    "Variable samples, deep": {"variation": 0.7, "fragments": 270_000},
    "Hypomethylated blocks": {"blocks": 3},
}


def read_table(path):
    return pd.read_csv(path, sep="\t", dtype={"chrom": str})


def mask_covered(windows, spans):
    """Which of `windows` a frame of intervals overlaps."""
    is_inside = np.zeros(len(windows), bool)
    for first, stop in zip(*windows.find_overlaps(Intervals.from_frame(spans)), strict=True):
        is_inside[first:stop] = True
    return is_inside


def score_calls(tests, regions, truth):
    """Fractions, for the frames of one contrast. `truth` has `logit_shift`, P1N, P1T and so on.

    A window without a CpG has no level: it counts as neither changed nor unchanged.
    """
    windows, shift = Intervals.from_frame(truth), truth["logit_shift"].to_numpy()
    tumour, normal = (truth.filter(regex=rf"^P\d+{suffix}$").mean(axis=1) for suffix in "TN")
    true = ((tumour - normal).abs() > 0.25).to_numpy() & (np.abs(shift) > 1)
    has_level = tumour.notna().to_numpy()
    called, is_inside = (
        mask_covered(windows, tests[tests["fdr"] <= FDR]),
        mask_covered(windows, regions),
    )
    spans = zip(*windows.find_overlaps(Intervals.from_frame(regions)), strict=True)
    false = [not np.nan_to_num(shift[max(a - 1, 0) : b + 1]).any() for a, b in spans]
    fractions = {
        "found": called[true],
        "found_in_regions": is_inside[true],
        "false_windows": shift[called & has_level] == 0,
        "false_regions": false,
        "unchanged_inside": shift[is_inside & has_level] == 0,
    }
    return {name: np.sum(hits) / max(1, len(hits)) for name, hits in fractions.items()}


def prepare_study(counts, sheet, cnv, published):
    study = normalize(counts, sheet, cnv=cnv, published=published)
    return study, calibrate(study, published=published)


def iter_simulated_results(simulation, methods):
    counts, cnv = simulation.counts(), simulation.get_cnv_calls()
    for published in methods:
        inputs = prepare_study(counts, simulation.sheet, cnv, published)
        yield published, find_dmrs(*inputs, published=published)["Tumor_vs_Normal"]


def score_simulations(seeds, methods=(False, True), **options):
    """Mean scores, with a row for each value of `published`."""
    rows = []
    for seed in seeds:
        simulation = MedipStudy(seed=seed, **SIZE | options)
        truth = simulation.truth()
        for published, result in iter_simulated_results(simulation, methods):
            rows.append(
                {"published": published} | score_calls(result.to_frame(), result.regions, truth)
            )
    return pd.DataFrame(rows).groupby("published").mean()


def count_null_studies_with_calls(seeds, methods=(False, True), **options):
    """Of one study for each seed, with alternate kinds of capture, how many get any region."""
    calls = dict.fromkeys(methods, 0)
    for seed in seeds:
        capture = ("antibody", "mbd")[seed % 2]
        simulation = MedipStudy(seed=seed, dmr_share=0, capture=capture, **SIZE | options)
        for published, result in iter_simulated_results(simulation, methods):
            calls[published] += len(result.regions) > 0
    return calls


@functools.cache
def prepare_real_study(directory, published=False):
    """The study, its profiles and its sample sheet."""
    sheet = read_sheet(directory / "samples.csv").covariates
    counts, cnv = (read_table(directory / name) for name in ("counts.tsv.gz", "cnv.tsv"))
    return *prepare_study(counts, sheet, cnv, published), sheet


@functools.cache
def find_real_dmrs(directory, design="~ group", swapped_patients=(), published=False):
    study, profiles, sheet = prepare_real_study(directory, published)
    first, second = sheet["group"].unique()
    other = sheet["group"].map({first: second, second: first})
    sheet = sheet.assign(group=sheet["group"].mask(sheet["patient"].isin(swapped_patients), other))
    (result,) = find_dmrs(study, profiles, sheet, design=design, published=published).values()
    return result


def count_swapped_calls(directory, published, design="~ patient + group"):
    """Windows called in a paired study; then for each way of swapping the labels in two pairs."""
    patients = prepare_real_study(directory, published)[2]["patient"].unique()
    counts = [
        int(np.sum(find_real_dmrs(directory, design, swap, published).columns["fdr"] <= FDR))
        for swap in [(), *itertools.combinations(patients, 2)]
    ]
    return counts[0], counts[1:]


def compute_edger_recall(data):
    """The fraction of edgeR's quasi-likelihood calls in `tumour_normal` that are called."""
    edger = read_table(data / "tumour_normal/edger_unpaired.tsv.gz").query("fdr_ql <= @FDR")
    return _compute_recall(find_real_dmrs(data / "tumour_normal"), edger)


def compute_lung_recall(data):
    """The fraction of the QSEA authors' hypermethylated windows in `nsclc` that are called."""
    authors = read_table(data / "nsclc/expected/dmr_chr20.tsv.gz")
    return _compute_recall(find_real_dmrs(data / "nsclc"), authors.query("padj < 0.01 < effect"))


def _compute_recall(result, expected):
    calls = result.to_frame().query("fdr <= @FDR").astype({"chrom": str})
    return len(expected.merge(calls, on=["chrom", "start"])) / len(expected)


def main():
    print(
        "| Study | Sensitivity, published | Sensitivity | Sensitivity of regions | False windows "
        "| False regions | Unchanged in regions |\n|---|---|---|---|---|---|---|"
    )
    for name, options in SWEEP.items():
        scores = score_simulations(range(11, 16), **options)
        fractions = [scores.loc[True, "found"], *scores.loc[False]]
        print(f"| {name} | {' | '.join(f'{fraction:.1%}' for fraction in fractions)} |", flush=True)


if __name__ == "__main__":
    main()
