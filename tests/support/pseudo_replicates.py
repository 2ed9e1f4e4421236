"""Exchangeable replicates made from real counts, and perturbations that change no methylation."""

import numpy as np
import pandas as pd

from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.dmr.find import find_dmrs
from methquant.qsea.normalization.normalize import normalize
from tests.support.dmr import make_sheet

WINDOW_COLUMNS = ["chrom", "start", "end", "cpg_density"]
WINDOW_COUNT = 50_000
MAX_MODELLED_SAMPLES = 6  # Larger studies take the published profiles, which are faster to fit.


class PseudoReplicates:
    """The pooled reads of the last windows of `counts`, dealt at random to two groups.

    `depths` gives each sample's relative depth; the last `case_count` samples are the cases.
    """

    def __init__(self, counts, seed, depths=(1,) * 6, case_count=3):
        counts = counts.tail(WINDOW_COUNT).reset_index(drop=True)
        self.rng = np.random.default_rng(seed)
        self.windows = counts[WINDOW_COLUMNS].copy()
        self.sheet = make_sheet(["Normal"] * (len(depths) - case_count) + ["Case"] * case_count)
        self.is_case = (self.sheet["group"] == "Case").to_numpy()
        self.pooled = counts.drop(columns=WINDOW_COLUMNS).sum(axis=1).to_numpy()
        self.counts = self.rng.multinomial(self.pooled, np.divide(depths, np.sum(depths)))

    def thin_counts(self, probabilities):
        """Keep each read with its entry of `probabilities` (windows × samples)."""
        self.counts = self.rng.binomial(self.counts, probabilities)
        return self

    def add_shared_copy_gain(self):
        is_gained = np.isin(np.arange(WINDOW_COUNT), np.arange(20_003, 27_003))
        return self.thin_counts(np.where(np.outer(is_gained, self.is_case), 1, 2 / 3))

    def make_cases_male(self):
        is_x = np.arange(WINDOW_COUNT) >= 40_000
        self.windows["chrom"] = np.where(is_x, "X", "1")
        return self.thin_counts(np.where(np.outer(is_x, self.is_case), 0.5, 1))

    def hypomethylate_half_of_genome(self):
        """Halve the cases' signal, and not their background, in alternate blocks of 200 kb."""
        background = self.pooled[self.windows["cpg_density"] < 0.01].mean()
        signal_fraction = np.maximum(1 - background / np.maximum(self.pooled, 1e-9), 0)
        loss = 0.5 * signal_fraction * (self.windows["start"] // 200_000 % 2)
        return self.thin_counts(1 - np.outer(loss, self.is_case))

    def add_outlier(self):
        """Give the last sample independent log-normal noise in each run of ten windows."""
        factors = np.exp(self.rng.normal(-0.125, 0.5, WINDOW_COUNT // 10)).repeat(10)
        self.counts[:, -1] = self.rng.poisson(factors * self.pooled / self.counts.shape[1])
        return self

    def build_study(self):
        counts = pd.DataFrame(self.counts, columns=self.sheet.index)
        return normalize(self.windows.join(counts), self.sheet)

    def find_regions(self):
        study = self.build_study()
        profiles = calibrate(study, published=len(self.sheet) > MAX_MODELLED_SAMPLES)
        return find_dmrs(study, profiles)["Case_vs_Normal"].regions
