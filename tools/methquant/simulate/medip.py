"""A tumour-normal enrichment study with known methylation, DMRs and copy number."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from methquant.core.errors import OptionError
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.normalization.cpg_density import compute_contig_density
from methquant.qsea.normalization.normalize import normalize
from methquant.qsea.study import Study, compute_ploidy
from methquant.settings.simulate_qsea import MedipSettings
from methquant.simulate import landscape
from methquant.simulate.capture import Fragments, compute_binding_probability, simulate_pull_down

_GENOME, _CHANGES, _PATIENT, _SAMPLE, _LIBRARY, _CNV, _FOCAL_GAINS = range(7)
_FOCAL_GAIN_FREQUENCY = 0.7  # The probability that a tumour has a given focal gain.
_PILOT_MOLECULES = 100_000


@dataclass(frozen=True)
class _Changes:
    """What the tumours share on one contig: (start, end) rows, and each DMR's shift in logits.

    `focal_shifts` (patients × `focal_gains`) differ between the tumours.
    """

    dmrs: Ints
    shifts: Floats
    blocks: Ints
    focal_gains: Ints
    focal_shifts: Floats

    def compute_shifts(self, positions: Ints, patient: int | None = None) -> Floats:
        """The logit shift in the tumour of `patient`; by default, the mean of all tumours."""
        in_blocks = landscape.assign_span_values(
            positions, self.blocks, -1.5, np.zeros(len(positions))
        )
        shared = landscape.assign_span_values(positions, self.dmrs, self.shifts, in_blocks)
        focal = self.focal_shifts.mean(axis=0) if patient is None else self.focal_shifts[patient]
        return landscape.assign_span_values(positions, self.focal_gains, focal, shared)


class MedipStudy:
    """A seeded study, made on demand. Options are those of `methquant simulate qsea`.

    `sheet` lists the samples, `counts()` and `truth()` have a row per window, and
    `build_study()` is ready for `qsea.calibrate`. A `methylome` (`chrom start level`, a row per
    CpG) gives the CpG positions and the normal levels, which are otherwise drawn at random.
    """

    def __init__(
        self,
        settings: MedipSettings | None = None,
        *,
        methylome: pd.DataFrame | None = None,
        **options: Any,
    ) -> None:
        self._methylome = None if methylome is None else landscape.Methylome.from_frame(methylome)
        self.settings = MedipSettings.from_settings(settings or MedipSettings(), **options)
        count = self.settings.contigs
        self.names = [f"chr{number + 1}" for number in range(count)]
        if count >= 3:
            self.names[-1] = "chrX"
        fractions = np.linspace(1.4, 0.6, count)
        self.lengths = (fractions / fractions.sum() * self.settings.genome_size).astype(np.int64)
        self.contigs = list(map_in_threads(self._draw_contig, range(count)))
        self.changes = [self._draw_changes(index) for index in range(count)]
        self.windows = Intervals.from_contig_bins(
            self.names, self.lengths, self.settings.window, tails=False
        )

    def make_rng(self, *key: int) -> np.random.Generator:
        """An independent stream for each `key`, so that an option changes only its component."""
        return np.random.default_rng([self.settings.seed, *key])

    def _draw_contig(self, index: int) -> landscape.Contig:
        rng = self.make_rng(_GENOME, index)
        name, length = self.names[index], int(self.lengths[index])
        if self._methylome is None:
            return landscape.draw_contig(rng, name, length)
        return self._methylome.build_contig(rng, name, int(self.lengths[:index].sum()), length)

    def _draw_changes(self, index: int) -> _Changes:
        rng, contig = self.make_rng(_CHANGES, index), self.contigs[index]
        length, fraction = len(contig.sequence), self.settings.dmr_share
        dmrs = landscape.sample_spans(rng, length, round(length * fraction * 0.8 / 1600), 500, 4000)
        # Tumours methylate islands far more often than other DNA.
        islands = contig.islands[rng.random(len(contig.islands)) < 5 * fraction]
        dmrs = np.vstack([dmrs, islands])
        first, stop = np.searchsorted(contig.cpgs, dmrs).T
        total = np.r_[0, np.cumsum(contig.logits)]
        shifts = rng.uniform(1.5, 4, len(dmrs)) * np.where(total[stop] > total[first], -1, 1)
        count = len(range(index, self.settings.blocks, self.settings.contigs))
        size = min(1_000_000, length // (3 * max(1, count)))
        blocks = landscape.sample_spans(rng, length, count, size // 2, size)
        return _Changes(dmrs, shifts, blocks, *self._draw_focal_gains(index, dmrs))

    def _draw_focal_gains(self, index: int, dmrs: Ints) -> tuple[Ints, Floats]:
        """Spans of 300 to 1,000 bases in unmethylated islands, and each tumour's logit shift."""
        rng, contig = self.make_rng(_FOCAL_GAINS, index), self.contigs[index]
        first, stop = np.searchsorted(contig.cpgs, contig.islands).T
        total = np.r_[0, np.cumsum(contig.logits)]
        logits = (total[stop] - total[first]) / np.maximum(stop - first, 1)
        count = len(range(index, self.settings.focal_gains, self.settings.contigs))
        candidates = [
            row
            for row, (start, end) in enumerate(contig.islands if count else [])
            if logits[row] < -2 and not ((dmrs[:, 0] < end) & (dmrs[:, 1] > start)).any()
        ]
        if count > len(candidates):
            raise OptionError(
                f"`focal_gains` requires {count} unmethylated islands on {contig.name}, which has "
                f"{len(candidates)}; lower it, or raise `genome_size`"
            )
        rows = np.sort(rng.permutation(candidates)[:count]).astype(int)
        starts, ends = contig.islands[rows].T
        spans = np.column_stack([starts, np.minimum(ends, starts + rng.integers(300, 1000, count))])
        levels = rng.uniform(0.2, 0.9, (self.settings.patients, count))
        is_present = rng.random(levels.shape) < _FOCAL_GAIN_FREQUENCY
        return spans, is_present * (np.log(levels / (1 - levels)) - logits[rows])

    @cached_property
    def sheet(self) -> pd.DataFrame:
        """`group`, `sex` and `patient`, indexed by sample."""
        rows = {
            f"P{number}{group[0]}": (group, "male" if number % 2 else "female", f"P{number}")
            for number in range(1, self.settings.patients + 1)
            for group in ("Normal", "Tumor")
        }
        if self.settings.sssi:
            rows["SssI"] = ("SssI", "female", "SssI")
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["group", "sex", "patient"])
        return table.rename_axis("sample")

    @property
    def samples(self) -> list[str]:
        return list(self.sheet.index)

    def simulate_levels(self, sample: str, index: int) -> Floats:
        """The true level of each CpG of one contig."""
        contig, number = self.contigs[index], self.samples.index(sample)
        if sample == "SssI":
            return np.ones(len(contig.cpgs))
        logits = contig.logits.copy()
        for key in ((_PATIENT, number // 2), (_SAMPLE, number)):
            noise = landscape.simulate_patch_noise(
                self.make_rng(*key, index), contig.cpgs, len(contig.sequence), 1000
            )
            logits += self.settings.variation * noise
        if number % 2:
            logits += self.changes[index].compute_shifts(contig.cpgs, number // 2)
            logits += self.settings.global_shift
        return np.asarray(1 / (1 + np.exp(-logits)))

    @cached_property
    def true_cnv(self) -> pd.DataFrame:
        """The altered segments: `chrom start end sample log2_ratio`."""
        rows = []
        for number in range(1, 0 if self.settings.no_cnv else 2 * self.settings.patients, 2):
            rng = self.make_rng(_CNV, number)
            for name, length in zip(self.names, self.lengths, strict=True):
                if name != "chrX" and rng.random() < 0.6:
                    size = rng.uniform(0.25, 0.5) * length
                    start = int(rng.uniform(0, length - size))
                    ratio = np.log2(rng.choice([0.5, 1.5, 2]))
                    rows.append((name, start, start + int(size), self.samples[number], ratio))
        return pd.DataFrame(rows, columns=["chrom", "start", "end", "sample", "log2_ratio"])

    def _list_segments(self, sample: str, index: int, rate: float) -> list[tuple[int, int, float]]:
        rate *= compute_ploidy([self.names[index]], [self.sheet["sex"][sample]])[0, 0] / 2
        cnv = self.true_cnv
        altered = cnv[(cnv["sample"] == sample) & (cnv["chrom"] == self.names[index])]
        edges = [0, *altered[["start", "end"]].to_numpy().ravel(), int(self.lengths[index])]
        ratios = [1, *(r for ratio in altered["log2_ratio"] for r in (2**ratio, 1))]
        spans = zip(itertools.pairwise(edges), ratios, strict=True)
        return [(start, end, rate * ratio) for (start, end), ratio in spans]

    def simulate_library(self, sample: str, *, enriched: bool = True) -> list[Fragments]:
        """The fragments of a sample's enriched or input library, for each contig."""
        rng = self.make_rng(_LIBRARY, self.samples.index(sample), enriched)
        fragment_count = self.settings.fragments if enriched else self.settings.input_fragments
        fragment_count = int(fragment_count * rng.uniform(0.75, 1.25))
        length = rng.uniform(195, 220)
        capture = self.settings.capture if enriched else "input"
        probabilities = compute_binding_probability(
            capture, rng.uniform(0.85, 1.15), rng.uniform(0.008, 0.02)
        )

        def simulate_contig(index: int, rate: float) -> Fragments:
            segments, levels = (
                self._list_segments(sample, index, rate),
                self.simulate_levels(sample, index),
            )
            return simulate_pull_down(
                rng, self.contigs[index], levels, segments, length, probabilities
            )

        pilot = len(simulate_contig(0, _PILOT_MOLECULES / self.lengths[0]).start) / _PILOT_MOLECULES
        rate = fragment_count / pilot / self.settings.genome_size
        return [simulate_contig(index, rate) for index in range(len(self.contigs))]

    def _sum_windows(
        self, positions: Sequence[Ints], weights: list[Floats] | None = None
    ) -> Floats:
        width = self.settings.window
        sums = [
            np.bincount(p // width, weights[i] if weights else None, bins)[:bins]
            for i, (p, bins) in enumerate(zip(positions, self.lengths // width, strict=True))
        ]
        return np.concatenate(sums).astype(float)

    def counts(self) -> pd.DataFrame:
        """`chrom start end cpg_density` and each sample's fragments, without going through BAM."""

        def count_fragments(sample: str) -> Ints:
            centres = [start + length // 2 for start, length in self.simulate_library(sample)]
            return self._sum_windows(centres).astype(np.int32)

        density = [
            compute_contig_density(
                self.windows[rows], self.contigs[i].cpgs, self.contigs[i].gaps, 207, 35
            )
            for i, rows in self.windows.iter_contigs()
        ]
        columns = dict(
            zip(self.samples, map_in_threads(count_fragments, self.samples), strict=True)
        )
        return self._build_table({"cpg_density": np.concatenate(density)} | columns)

    def truth(self) -> pd.DataFrame:
        """Mean levels per window (NaN without a CpG), and the tumours' `logit_shift`."""
        cpgs = [contig.cpgs for contig in self.contigs]
        sites = self._sum_windows(cpgs)
        shift = [
            self.changes[index].compute_shifts(self.windows.start[rows] + self.settings.window // 2)
            for index, rows in self.windows.iter_contigs()
        ]
        planted = [changes.compute_shifts(p) for changes, p in zip(self.changes, cpgs, strict=True)]
        sums = self._sum_windows(cpgs, planted)
        columns = {
            "logit_shift": np.where(sites > 0, sums / np.maximum(sites, 1), np.concatenate(shift))
        }
        for sample in self.samples:
            levels = [self.simulate_levels(sample, index) for index in range(len(cpgs))]
            columns[sample] = self._sum_windows(cpgs, levels) / np.where(sites > 0, sites, np.nan)
        return self._build_table(columns)

    def _build_table(self, columns: dict[str, Any]) -> pd.DataFrame:
        return self.windows.to_frame().join(pd.DataFrame(columns))

    def get_cnv_calls(self, width: int = 10_000) -> pd.DataFrame:
        """The true copy number in bins, in the layout of `cnv.tsv`."""
        bins = Intervals.from_contig_bins(self.names, self.lengths, width, tails=True).to_frame()
        calls = pd.DataFrame(0.0, bins.index, self.samples)
        middle = (bins["start"] + bins["end"]) / 2
        for chrom, start, end, sample, ratio in self.true_cnv.to_numpy():
            calls.loc[(bins["chrom"] == chrom) & middle.between(start, end), sample] = ratio
        return bins.join(calls)

    def build_study(self) -> Study:
        """The counts, normalised with the true copy number."""
        return normalize(self.counts(), self.sheet, cnv=self.get_cnv_calls())

    def get_spans(self, span_type: str) -> pd.DataFrame:
        """`chrom start end` of the `islands`, `blocks`, `dmrs` or `focal_gains`."""
        rows = [
            getattr(part, span_type)
            for part in (self.contigs if span_type == "islands" else self.changes)
        ]
        contig = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        spans = Intervals(tuple(self.names), contig, *np.vstack(rows).T)
        return spans[spans.get_sort_order()].to_frame()
