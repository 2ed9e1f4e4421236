"""A normalised study: what `qsea normalize` makes, and every later stage reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from methquant.core.contigs import normalize_contig_name
from methquant.core.intervals import Intervals
from methquant.core.parallel import split_row_groups, split_rows
from methquant.core.typing import Bools, Floats, Ints

COPY_COLUMNS = {"X": "x_copies", "Y": "y_copies"}


class CountMatrix(Protocol):
    """Windows × samples: an array, or a file that is read on demand.

    Index it only as `counts[rows]` or `counts[rows, sample]`, where `rows` is a slice.
    """

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, index: Any, /) -> Ints: ...


def compute_ploidy(contigs: Sequence[str], sexes: Sequence[str]) -> Floats:
    """Copies (contigs × samples): two, but one X and Y in males, and NaN for Y in females."""
    copies = np.full((len(contigs), len(sexes)), 2.0)
    names, sex = normalize_sex_contig_names(contigs), np.array(sexes)
    copies[np.ix_(np.isin(names, ["X", "Y"]), sex == "male")] = 1
    copies[np.ix_(names == "Y", sex == "female")] = np.nan
    return copies


def normalize_sex_contig_names(contigs: Sequence[str]) -> NDArray[np.str_]:
    """`contigs` in one spelling, in which the sex chromosomes are `X` and `Y`."""
    return np.array([normalize_contig_name(contig).upper() for contig in contigs])


def describe_samples(sheet: pd.DataFrame) -> pd.DataFrame:
    """The columns that every `Study.libraries` starts with."""
    columns = {"group": sheet.get("group", "all"), "sex": sheet.get("sex", "")}
    table = pd.DataFrame(columns, index=sheet.index.rename("sample"))
    return table.assign(fragment_length=np.nan, fragment_sd=np.nan)


@dataclass(frozen=True)
class Study:
    """Counts per window, and all that is needed to compare them between samples.

    `windows` are sorted, of one width, and need not be adjacent. `density` is the expected
    number of CpGs in a fragment, NaN in gaps. `libraries` is indexed by sample, with the columns
    `group`, `sex`, `fragments`, `library_factor`, `fragment_length`, `fragment_sd`, `offset`
    and any QC; `x_copies` and `y_copies` are inferred where `sex` is empty. `cnv` has `chrom`,
    `start`, `end` and a log2 ratio per sample. `preference` is a log2 factor per window.
    """

    windows: Intervals
    density: Floats
    counts: CountMatrix
    libraries: pd.DataFrame
    cnv: pd.DataFrame | None = None
    preference: Floats | None = None

    @property
    def samples(self) -> list[str]:
        return list(self.libraries.index)

    @property
    def width(self) -> int:
        return int(self.windows.end[0] - self.windows.start[0])

    @cached_property
    def offsets(self) -> Floats:
        """Each sample's background, in fragments per unit of `exposure`."""
        return self.libraries["offset"].to_numpy(float)

    @property
    def usable(self) -> Bools:
        """False for each sample whose enrichment failed: it gets no levels, and joins no test."""
        return np.asarray(self.libraries.get("usable", np.ones(len(self.samples))), bool)

    def chunks(self) -> list[slice]:
        """Runs of rows that fit in memory with all their samples."""
        return split_row_groups(len(self.windows), len(self.samples))

    @cached_property
    def copies(self) -> Floats:
        """`compute_ploidy` of `windows.contigs`, with the inferred copies of X and Y."""
        copies = compute_ploidy(self.windows.contigs, list(self.libraries["sex"]))
        names = normalize_sex_contig_names(self.windows.contigs)
        for name, column in COPY_COLUMNS.items():
            if column in self.libraries:
                inferred = self.libraries[column].to_numpy(float)
                copies[np.ix_(names == name, inferred > 0)] = inferred[inferred > 0]
                copies[np.ix_(names == name, inferred == 0)] = np.nan
        return copies

    def compute_dosage(
        self, rows: slice | Ints = slice(None), sample: int | slice = slice(None)
    ) -> Floats:
        """K of the paper: copy number, ploidy and sequence preference. NaN if one is missing."""
        segment, factors = self._segments
        dosage = factors[sample].take(segment[rows], axis=-1)
        if self.preference is not None:
            dosage *= np.exp2(self.preference[rows])
        return np.asarray(dosage.T)

    def compute_exposure(
        self, rows: slice | Ints = slice(None), sample: int | slice = slice(None)
    ) -> Floats:
        """nf of the paper (rows × samples, or rows for one sample): count / nf is in rpkm."""
        return np.asarray(self.compute_dosage(rows, sample) * self._depths[sample])

    @cached_property
    def _depths(self) -> Floats:
        sizes = self.libraries["fragments"] * self.libraries["library_factor"]
        return np.asarray(sizes.to_numpy(float) / 1e6 * self.width / 1e3)

    @cached_property
    def _segments(self) -> tuple[Ints, Floats]:
        """Each window's column in a table of factors: samples × (contigs, then CNV bins)."""
        contigs, factors = self.windows.contigs, self.copies / 2
        if self.cnv is None:
            return self.windows.contig, factors.T.copy()
        bins = Intervals.from_frame(self.cnv).reindex_contigs(contigs)
        order = bins.get_sort_order()[np.count_nonzero(bins.contig < 0) :]
        ratios = np.exp2(self.cnv[self.samples].to_numpy(float)[order])
        segment = self.windows.contig.copy()
        for rows in split_rows(len(segment)):
            first, stop = self.windows[rows].find_overlaps(bins[order])
            for index in np.flatnonzero(stop > first)[::-1]:  # A window in two gets the first.
                segment[rows][first[index] : stop[index]] = index + len(contigs)
        return segment, np.vstack([factors, ratios * factors[bins.contig[order]]]).T.copy()

    def to_frame(self) -> pd.DataFrame:
        """`chrom start end cpg_density`, and the counts of each sample."""
        counts = pd.DataFrame(self.counts[:], columns=self.samples)
        return self.windows.to_frame().assign(cpg_density=self.density).join(counts)
