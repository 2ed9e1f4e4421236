"""A BS and oxBS study with known truth. Molecules go through each reaction in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints
from methquant.settings.simulate_oxbs import OxbsStudySettings

CONTROL_CONTIG = "spike_in"
CONTROL_STATES = ("C", "5mC", "5hmC")
GROUPS = ("control", "treated")

_BLOCK_SITES = 200_000
_PATCH_SITES = 20
_CONTROL_SITES, _CONTROL_DEPTH = 30, 1000
_DEPTH_SHAPE = 8  # Of the gamma distribution of coverage along the genome.
_TAB_PROTECTION, _TET_OXIDATION = 0.92, 0.97
_LANDSCAPE, _SAMPLE, _LIBRARY = range(3)


@dataclass(frozen=True)
class Block:
    """A run of sites. `modified` (5mC + 5hmC) and its `hmc_fraction` are groups × sites."""

    number: int
    sites: Intervals
    modified: Floats
    hmc_fraction: Floats
    coverage: Floats
    patch: Ints
    is_control: bool = False

    @property
    def mc(self) -> Floats:
        return self.modified * (1 - self.hmc_fraction)

    @property
    def hmc(self) -> Floats:
        return self.modified * self.hmc_fraction


class OxbsStudy:
    """Made block by block, so that it can have any size. Each draw has its own seed."""

    def __init__(self, settings: OxbsStudySettings) -> None:
        self.settings = settings
        self.assays = ("bs", "oxbs", "tab") if settings.tab else ("bs", "oxbs")
        self.contigs = (*(f"chr{i + 1}" for i in range(settings.contigs)), CONTROL_CONTIG)
        groups = {
            f"{group}_{replicate + 1}": group
            for group in GROUPS[: settings.groups]
            for replicate in range(settings.replicates)
        }
        self.samples = list(groups)
        self.sheet = pd.DataFrame({"group": groups}).rename_axis("sample_name")

    def _make_rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *key])

    def iter_blocks(self) -> Iterator[Block]:
        number = 0
        bounds = np.linspace(0, self.settings.sites, self.settings.contigs + 1).astype(int)
        for contig, sites in enumerate(np.diff(bounds)):
            position = 0
            for first in range(0, sites, _BLOCK_SITES):
                block = self._build_block(
                    number, contig, position, min(_BLOCK_SITES, sites - first)
                )
                number, position = number + 1, int(block.sites.end[-1])
                yield block
        if not self.settings.no_controls:
            yield self._build_control_block(number)

    def _build_block(self, number: int, contig: int, position: int, size: int) -> Block:
        """Patches of like sites: unmethylated islands, and elsewhere with or without 5hmC."""
        rng = self._make_rng(_LANDSCAPE, number)
        patch = np.arange(size) // _PATCH_SITES
        patches = patch[-1] + 1
        island = rng.random(patches) < 0.2
        marked = ~island & (rng.random(patches) < 0.6)
        modified = np.where(island, rng.beta(2, 50, patches), rng.beta(12, 3, patches))
        hmc_fraction = marked * rng.beta(3, 14, patches)
        modified, hmc_fraction = (
            _add_logit_noise(rng, level[patch], 0.3) for level in (modified, hmc_fraction)
        )

        # Treatment turns 5mC into 5hmC in some planted patches, and moves their sum in the rest.
        planted = rng.random(patches) < self.settings.dmr_share
        oxidised = planted & ~island & (rng.random(patches) < 0.5)
        effect_size = rng.uniform(0.3, 0.6, patches)[patch]
        treated_fraction = hmc_fraction + oxidised[patch] * effect_size * (1 - hmc_fraction)
        target = island[patch].astype(float)
        treated = modified + (planted & ~oxidised)[patch] * effect_size * (target - modified)

        start = position + np.cumsum(1 + rng.geometric(np.where(island[patch], 1 / 12, 1 / 110)))
        return Block(
            number,
            Intervals(self.contigs, np.full(size, contig, np.int32), start, start + 1),
            np.stack([modified, treated]),
            np.stack([hmc_fraction, treated_fraction]),
            rng.gamma(_DEPTH_SHAPE, 1 / _DEPTH_SHAPE, size),
            patch,
        )

    def _build_control_block(self, number: int) -> Block:
        state = np.repeat(np.arange(len(CONTROL_STATES)), _CONTROL_SITES)
        start = 10 * np.arange(1, len(state) + 1)
        contig = np.full(len(state), len(self.contigs) - 1, np.int32)
        modified, hmc_fraction = (np.stack([mask, mask]) * 1.0 for mask in (state > 0, state == 2))
        sites = Intervals(self.contigs, contig, start, start + 1)
        return Block(
            number, sites, modified, hmc_fraction, np.ones(len(state)), state, is_control=True
        )

    def _get_group_index(self, sample: str) -> int:
        return self.samples.index(sample) // self.settings.replicates

    def simulate_levels(self, block: Block, sample: str) -> tuple[Floats, Floats]:
        """A sample's true 5mC and 5hmC. Replicates vary by site and by patch."""
        rng = self._make_rng(_SAMPLE, block.number, self.samples.index(sample))
        spread, group = self.settings.variation / np.sqrt(2), self._get_group_index(sample)
        modified, hmc_fraction = (
            _shift_logits(
                _add_logit_noise(rng, level[group], spread),
                rng.normal(0, spread, block.patch[-1] + 1)[block.patch],
            )
            for level in (block.modified, block.hmc_fraction)
        )
        return modified * (1 - hmc_fraction), modified * hmc_fraction

    def simulate_counts(self, block: Block, sample: str, assay: str) -> tuple[Ints, Ints]:
        """One library's unconverted calls and depth."""
        settings, treated = self.settings, self._get_group_index(sample) == 1
        rng = self._make_rng(
            _LIBRARY, block.number, self.samples.index(sample), self.assays.index(assay)
        )
        mean_depth = (treated and settings.treated_depth) or settings.depth
        oxidation = settings.oxidation
        if treated and settings.treated_oxidation is not None:
            oxidation = settings.treated_oxidation

        mc, hmc = self.simulate_levels(block, sample)
        depth = rng.poisson(block.coverage * (_CONTROL_DEPTH if block.is_control else mean_depth))
        with_5mc = rng.binomial(depth, mc)
        with_5hmc = rng.binomial(depth - with_5mc, np.minimum(hmc / np.maximum(1 - mc, 1e-12), 1))
        if assay == "oxbs":
            with_5hmc -= rng.binomial(with_5hmc, oxidation)
        elif assay == "tab":
            with_5mc -= rng.binomial(with_5mc, _TET_OXIDATION)
            with_5hmc = rng.binomial(with_5hmc, _TAB_PROTECTION)
        protected = with_5mc + with_5hmc
        converted = rng.binomial(protected, settings.over_conversion)
        converted += rng.binomial(depth - protected, settings.conversion)
        return depth - converted, depth


def _shift_logits(level: Floats, logits: Floats) -> Floats:
    """Levels of exactly 0 or 1 stay."""
    raised = level * np.exp(logits)
    return np.asarray(raised / (1 - level + raised))


def _add_logit_noise(rng: np.random.Generator, level: Floats, spread: float) -> Floats:
    return _shift_logits(level, rng.normal(0, spread, len(level)))
