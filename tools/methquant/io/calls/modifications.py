"""Column 4 of modkit's and modbam2bed's bedMethyl: a modification code and an optional motif."""

import re

OTHER, METHYL, HYDROXYMETHYL, COMBINED = range(4)

# SAM's one-letter codes, the ChEBI identifiers, and modbam2bed's names.
_CODES = {
    **dict.fromkeys(("m", "27551", "5mC"), METHYL),
    **dict.fromkeys(("h", "76792", "5hmC"), HYDROXYMETHYL),
    **dict.fromkeys(("C", "modC"), COMBINED),
}


def parse_modification(label: str) -> int:
    """Return the modification of a label such as `m` or `m,CG,0`."""
    return _CODES.get(label.split(",")[0], OTHER)


def has_cpg_motif(label: str) -> bool:
    """Test whether a label has no motif, or one whose modified base must be followed by G.

    modkit adds motifs only if there are several, so a CpG that matches `GC,1` has a `CG,0` row.
    """
    motif, offset = _parse_motif(label)
    return motif[offset + 1 : offset + 2] == "G"


def has_centered_motif(label: str) -> bool:
    """Test whether combining the strands of the motif sums two adjacent bases, as in a CpG."""
    motif, offset = _parse_motif(label)
    return len(motif) == 2 * offset + 2


def _parse_motif(label: str) -> tuple[str, int]:
    match = re.fullmatch(r"[^,]+,([A-Za-z]+),(\d{1,9})", label)
    return (match[1].upper(), int(match[2])) if match else ("CG", 0)
