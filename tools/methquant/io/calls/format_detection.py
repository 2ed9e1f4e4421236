"""Distinguishes call formats with equal columns, by the reference and by the first rows."""

from dataclasses import dataclass

import numpy as np

from methquant.core.errors import InputError
from methquant.core.typing import Bools, Ints
from methquant.oxbs.sequencing.accumulator import MINUS, MINUS_CPG, PLUS, Rows
from methquant.oxbs.sequencing.context import ABSENT, IS_COMPATIBLE, Reference

# Reads with indels put a few calls beside their CpG; another build matches under half of them.
MIN_MATCH_FRACTION = 0.8
_MIN_ROWS_FOR_DENSITY = 1000


@dataclass(frozen=True)
class FormatEvidence:
    """Sorted rows of a file. `genomic_rows` are those on the genome that are not controls."""

    rows: Rows
    genomic_rows: Rows
    reference: Reference

    @classmethod
    def from_rows(cls, rows: Rows, reference: Reference) -> FormatEvidence:
        """Sort `rows`, and look them up in `reference`."""
        rows = rows.sort_rows()
        reference.require_inside(rows)
        is_genomic = reference.classify_cytosines(rows.contig, rows.position) != ABSENT
        is_genomic &= ~reference.is_control(rows.encode_keys())
        return cls(rows, rows.take_rows(is_genomic), reference)

    @property
    def has_genome(self) -> bool:
        """Whether any row can be compared with the genome."""
        return len(self.genomic_rows.position) > 0

    def _classify_positions(self, shift: int = 0) -> Ints:
        rows = self.genomic_rows
        return self.reference.classify_cytosines(rows.contig, rows.position + shift)

    def compute_context_fraction(self, site_type: int) -> float:
        """Return the fraction of the genomic rows that lie on this type of cytosine."""
        return _compute_fraction(self._classify_positions() == site_type)

    def compute_match_fraction(self, shift: int = 0) -> float:
        """Return the fraction of the genomic rows that lie on a cytosine of their strand."""
        site_types = self.genomic_rows.site_type
        return _compute_fraction(IS_COMPATIBLE[site_types, self._classify_positions(shift)])

    def require_match(self, title: str) -> None:
        """Raise `InputError` if too few rows lie on cytosines. `title` names the format."""
        if not self.has_genome or self.compute_match_fraction() >= MIN_MATCH_FRACTION:
            return
        hint = "give the genome build that the calls were made on"
        for shift, side in ((-1, "left"), (1, "right")):
            if self.compute_match_fraction(shift) >= MIN_MATCH_FRACTION:
                hint = f"they would one base to the {side}, so check `call_format`"
        raise InputError(
            f"read as {title}, only {self.compute_match_fraction():.0%} of the sites lie on a "
            f"cytosine of the genome; {hint}"
        )

    def has_adjacent_rows(self) -> bool:
        """Test for two rows on adjacent bases, which merged CpGs cannot be."""
        return bool((np.diff(self.rows.encode_keys()) == 1).any())

    def is_plus_strand_only(self) -> bool:
        """Test whether no row is on the minus strand."""
        return not np.isin(self.rows.site_type, (MINUS, MINUS_CPG)).any()

    def has_mixed_contexts(self, *, is_inverted: bool) -> bool:
        """Test for unlabelled sites that are denser than CpGs and unmodified, as CHH sites are.

        With `is_inverted`, as in TAPS, unmodified cytosines read as C.
        """
        rows = self.rows.take_rows(~np.isin(self.rows.site_type, (PLUS, MINUS)))
        gaps = np.diff(rows.encode_keys())
        gaps = gaps[gaps > 1]
        modified = rows.total - rows.methylated if is_inverted else rows.methylated
        return (
            len(gaps) >= _MIN_ROWS_FOR_DENSITY
            and _compute_fraction(gaps <= 6) > 0.6
            and _compute_fraction(modified < 0.1 * rows.total) > 0.6
        )


def _compute_fraction(mask: Bools) -> float:
    return int(np.count_nonzero(mask)) / max(1, len(mask))
