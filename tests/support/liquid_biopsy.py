"""Real and simulated counts for the tests of panels, deconvolution and classifiers."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from methquant import qsea

WINDOW_COLUMNS = ["chrom", "start", "end", "cpg_density"]
TRUE_FRACTIONS = (0, 0.03, 0.1, 0.3)


@functools.cache
def read_counts(directory):
    return pd.read_csv(directory / "counts.tsv.gz", sep="\t", dtype={"chrom": str})


def list_normals(counts):
    return [name for name in counts.columns[4:] if name.endswith("N")]


def make_study(windows, columns, groups=None):
    """Normalise `columns` (sample -> counts) on `windows`; `groups` lists each sample's group."""
    sheet = pd.DataFrame({"group": groups or "Normal"}, index=list(columns))
    counts = pd.concat([windows[WINDOW_COLUMNS], pd.DataFrame(columns, windows.index)], axis=1)
    return qsea.normalize(counts, sheet, library_factors=dict.fromkeys(columns, 1.0))


def analyze_samples(counts, samples, panel):
    """Return the normalised study and its levels, with the panel or, if it is None, without."""
    study = qsea.normalize(counts[[*WINDOW_COLUMNS, *samples]])
    if panel:
        study = qsea.normalize_against_panel(study, panel)
    profiles = qsea.calibrate(study)
    prior = panel and panel.compute_prior
    return study, qsea.estimate_methylation(study, profiles, prior=prior)


def build_panel(counts, samples):
    return qsea.build_panel(make_study(counts, {sample: counts[sample] for sample in samples}))


def find_outliers(study, panel, levels, sample):
    return qsea.find_outliers(study, panel, sample, levels[f"{sample}_beta"].to_numpy())


def count_leave_one_out_outliers(counts):
    """Count the outlier regions of each normal and its tumour, against the other normals."""
    normals, region_counts = list_normals(counts), []
    for normal in normals:
        panel = build_panel(counts, [other for other in normals if other != normal])
        pair = [normal, normal[:-1] + "T"]
        study, levels = analyze_samples(counts, pair, panel)
        region_counts.append([len(find_outliers(study, panel, levels, sample)) for sample in pair])
    return region_counts


def deconvolve_thinned_mixtures(counts, normal, rng, *, all_tumors=False):
    """Mix half of a tumour's reads into its `normal`, at each of `TRUE_FRACTIONS`.

    The reference has the other half and the other normals, and on request the other tumours.
    """
    tumor = normal[:-1] + "T"
    reference_half = rng.binomial(counts[tumor], 0.5)
    mixed_half = counts[tumor].to_numpy() - reference_half
    total = min(counts[normal].sum(), mixed_half.sum() / max(TRUE_FRACTIONS))
    mixtures = {
        f"mixture_{fraction}": rng.binomial(mixed_half, min(1, fraction * total / mixed_half.sum()))
        + rng.binomial(counts[normal], (1 - fraction) * total / counts[normal].sum())
        for fraction in TRUE_FRACTIONS
    }
    names = [name for name in counts.columns[4:] if name != normal]
    columns = {name: counts[name] for name in names if all_tumors or name.endswith("N")}
    columns[tumor] = reference_half
    groups = ["Normal" if name.endswith("N") else "Tumor" for name in columns]
    reference = make_study(counts, columns, groups)
    table = qsea.deconvolve_reference(make_study(counts, mixtures), reference)
    return table[table["component"] == "Tumor"].assign(truth=TRUE_FRACTIONS)


@dataclass
class PlasmaSimulator:
    """Libraries of 20 million fragments, resolved in 60,000 windows of CpG islands.

    The remaining fragments lie in `bulk_windows` methylated or CpG-poor windows, whose number
    affects only the run time. The tumour methylates 750 of the 15,000 islands. People differ in
    each island's background (dispersion 0.5), in their overall background (SD 0.3 in log), and
    in a partial methylation of 2% of the islands.
    """

    rng: np.random.Generator
    bulk_windows: int = 20_000
    island_count = 15_000

    def __post_init__(self):
        rng, size = self.rng, 4 * self.island_count
        bulk_density = rng.gamma(1.2, 2.5, self.bulk_windows)
        density = np.r_[rng.uniform(10, 25, size), bulk_density]
        start = 250 * np.arange(len(density))
        self.windows = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 250})
        self.windows["cpg_density"] = density
        self.background = rng.lognormal(np.log(0.7), 0.7, size)
        self.methylated = rng.lognormal(np.log(35), 0.5, size)
        self.is_marker = np.repeat(np.arange(self.island_count) % 20 == 0, 4)
        bulk = 0.05 + bulk_density**2 / (bulk_density**2 + 50)
        self.bulk = bulk * 20e6 / bulk.sum()

    def simulate_counts(self, tumor_fraction=0.0):
        rng, count = self.rng, self.island_count
        person = np.repeat(rng.gamma(2, 0.5, count), 4) * rng.lognormal(0, 0.3)
        partial = np.repeat((rng.random(count) < 0.02) * rng.uniform(0, 0.5, count), 4)
        normal = self.background * person + partial * self.methylated
        tumor = np.where(self.is_marker, self.methylated, self.background)
        return rng.poisson(np.r_[normal + tumor_fraction * (tumor - normal), self.bulk])

    def make_reference(self, normal_count):
        columns = {f"normal_{index}": self.simulate_counts() for index in range(normal_count)}
        columns["tumor"] = self.simulate_counts(1.0)
        return make_study(self.windows, columns, ["Normal"] * normal_count + ["Tumor"])

    def deconvolve_mixtures(self, reference, fractions):
        columns = {f"plasma_{i}": self.simulate_counts(f) for i, f in enumerate(fractions)}
        table = qsea.deconvolve_reference(make_study(self.windows, columns), reference)
        return table[table["component"] == "Tumor"].assign(truth=fractions)
