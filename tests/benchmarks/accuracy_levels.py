"""Levels against the truth. `python -m tests.benchmarks.accuracy_levels DATA` prints tables."""

import functools
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

from methquant.cli.main import run_command
from methquant.io.inputs.sample_sheet import read_sheet
from methquant.io.stage_files.counts import read_study
from methquant.io.stage_files.profiles import read_profiles
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.methylation.estimate import estimate_methylation
from methquant.qsea.model.fit import HYPERPRIOR
from methquant.qsea.model.parameters import LevelModel
from methquant.qsea.model.prior import LEVELS, compute_context_density
from methquant.qsea.normalization.normalize import normalize
from methquant.simulate.medip import MedipStudy

COORDINATES = ["chrom", "start", "end"]
MIN_DENSITY = 4
TRUTH_TOLERANCE = 0.05  # Bisulfite data of another laboratory or donor are not exact.
SIZE = {"genome_size": 6_000_000, "fragments": 90_000}
# The truth of each real data set, and the samples that it describes.
REAL_DATA = {
    "h1_rrbs": ("rrbs_truth.tsv", ["H1_rep1", "H1_rep2", "H1_rep3"]),
    "prec_mbd": ("truth.tsv.gz", ["PrEC_MBDIP"]),
    "tumour_normal": ("colon_truth.tsv.gz", ["Colon1_N", "Colon2_N"]),
}
SWEEP = {
    "3 + 3, antibody, 250 bp": {},
    "MBD": {"capture": "mbd"},
    "A third of the depth": {"fragments": 30_000},
    "Five times the depth": {"fragments": 450_000},
    "100 bp windows": {"window": 100},
    "500 bp windows": {"window": 500},
    "Hypomethylated blocks": {"blocks": 3},
    "Hypomethylated tumours": {"global_shift": -2.5},
}


def read_table(path):
    return pd.read_csv(path, sep="\t", dtype={"chrom": str})


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def compute_spearman(first, second):
    return pd.DataFrame({"first": first, "second": second}).corr("spearman").iloc[0, 1]


def build_level_table(study, profiles):
    """The levels and each window's density, indexed by coordinates."""
    table = estimate_methylation(study, profiles).assign(density=study.density)
    return table.astype({"chrom": str}).set_index(COORDINATES)


def estimate_from_counts(counts, sheet, cnv, published):
    study = normalize(counts, sheet, cnv=cnv, published=published)
    return study, build_level_table(study, calibrate(study, published=published))


def predict_from_density(study):
    """The baseline that uses no reads: the mean of the default prior at each window's density."""
    model = LevelModel(*(mean for mean, _ in HYPERPRIOR.values()))
    context = compute_context_density(study, np.arange(len(study.windows)))
    return model.compute_prior(context) @ LEVELS


@functools.cache
def score_real_data(directory):
    """Blind levels against bisulfite data, where the published method gives a level.

    The rows are the methods, and the scores are means over the samples.
    """
    truth_name, samples = REAL_DATA[directory.name]
    counts = read_table(directory / "counts.tsv.gz")
    sheet = read_sheet(directory / "samples.csv").covariates.loc[samples]
    cnv = read_table(directory / "cnv.tsv") if (directory / "cnv.tsv").exists() else None
    truth = read_table(directory / truth_name).set_index(COORDINATES)["methylation"]
    _, published = estimate_from_counts(counts, sheet, cnv, True)
    study, default = estimate_from_counts(counts, sheet, cnv, False)
    density_only = default[[]].assign(beta=predict_from_density(study), lower=np.nan, upper=np.nan)
    rows = []
    for sample in samples:
        scored = truth[published[f"{sample}_beta"].reindex(truth.index).notna()]
        columns = [f"{sample}_{measure}" for measure in ("beta", "lower", "upper")]
        tables = {"published": published[columns], "density": density_only}
        for method, table in (tables | {"default": default[columns]}).items():
            beta, lower, upper = table.reindex(scored.index).to_numpy().T
            is_covered = scored.between(lower - TRUTH_TOLERANCE, upper + TRUTH_TOLERANCE)
            scores = {
                "rmse": np.sqrt(np.mean((beta - scored.to_numpy()) ** 2)),
                "spearman": compute_spearman(beta, scored),
                "coverage": np.nan if method == "density" else is_covered.mean(),
                "width": np.median(upper - lower),
            }
            rows.append({"method": method} | scores)
    return pd.DataFrame(rows).groupby("method", sort=False).mean()


def score_levels(levels, truth):
    """For autosomal windows of density above `MIN_DENSITY`, where there is a level.

    `truth` has a column for each sample; tumours and their normals are named P1T and P1N.
    Differences are those within each pair.
    """
    is_autosomal = ~levels.index.isin(["chrX", "chrY"], level="chrom")
    levels = levels[is_autosomal & (levels["density"] > MIN_DENSITY)]
    samples = [name.removesuffix("_beta") for name in levels.filter(like="_beta")]
    true = truth.astype({"chrom": str}).set_index(COORDINATES).reindex(levels.index)[samples]
    beta, lower, upper = (
        levels[[f"{sample}_{measure}" for sample in samples]].set_axis(samples, axis=1)
        for measure in ("beta", "lower", "upper")
    )
    errors = (beta - true).to_numpy()
    is_scored = ~np.isnan(errors)

    def compute_differences(table):
        tumour, normal = (table.filter(regex=f"{suffix}$").to_numpy() for suffix in "TN")
        return (tumour - normal).ravel()

    return {
        "rmse": np.sqrt(np.mean(errors[is_scored] ** 2)),
        "differences": compute_spearman(compute_differences(beta), compute_differences(true)),
        "coverage": ((lower <= true) & (true <= upper)).to_numpy()[is_scored].mean(),
    }


def score_simulations(seeds, **options):
    """Mean scores, with a row for the published method and one for the default."""
    rows = []
    for seed in seeds:
        simulation = MedipStudy(seed=seed, **SIZE | options)
        inputs = simulation.counts(), simulation.sheet, simulation.get_cnv_calls()
        truth = simulation.truth()
        for method in ("published", "default"):
            _, levels = estimate_from_counts(*inputs, method == "published")
            rows.append({"method": method} | score_levels(levels, truth))
    return pd.DataFrame(rows).groupby("method", sort=False).mean()


def score_reference_simulation(directory):
    """The published method on R qsea's counts and CNV calls; the default from the alignments."""
    truth = read_table(directory / "truth_methylation.tsv.gz")
    counts, cnv = (read_table(directory / "expected" / n) for n in ("counts.tsv.gz", "cnv.tsv"))
    sheet = read_sheet(directory / "samples.csv").covariates
    _, published = estimate_from_counts(counts, sheet, cnv, True)
    with tempfile.TemporaryDirectory() as output, redirect_stdout(sys.stderr):
        inputs = ["--samples", f"{directory}/samples.csv", "--genome", f"{directory}/genome.fa.gz"]
        options = ["--cnv-window", "100000", "--no-tracks", "--no-report", "--quiet"]
        assert run_command(["qsea", "run", *inputs, *options, "--outdir", output]) == 0
        study = read_study(f"{output}/counts.parquet")
        default = build_level_table(study, read_profiles(f"{output}/profiles.parquet"))
    scores = [score_levels(levels, truth) for levels in (published, default)]
    return pd.DataFrame(scores, ["published", "default"])


def format_scores(scores):
    return ["" if np.isnan(score) else f"{score:.3f}" for score in scores]


def print_real_scores(data):
    rows = (
        [name, method, *format_scores(scores)]
        for name in REAL_DATA
        for method, scores in score_real_data(data / name).iterrows()
    )
    print_table(["Data", "Method", "RMSE", "Spearman", "Coverage", "Median width"], rows)


def print_simulated_scores(data=None):
    def iter_scores():
        if data:
            yield "Reference simulation", score_reference_simulation(data / "simulated_study")
        for name, options in SWEEP.items():
            yield name, score_simulations(range(21, 23), **options)

    header = [
        measure + method
        for measure in ("RMSE", "Differences", "Coverage")
        for method in (", published", "")
    ]
    rows = ([name, *format_scores(scores.to_numpy().T.ravel())] for name, scores in iter_scores())
    print_table(["Study", *header], rows)


if __name__ == "__main__":
    data_directory = Path(sys.argv[1]) if sys.argv[1:] else None
    if data_directory:
        print_real_scores(data_directory)
    print_simulated_scores(data_directory)
