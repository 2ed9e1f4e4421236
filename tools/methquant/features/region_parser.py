"""A place in the genome as people name it."""

import difflib
import re
from collections.abc import Mapping

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import OptionError, format_items
from methquant.core.intervals import MAX_POSITION, Intervals
from methquant.features.genes import Genes

_RANGE = re.compile(r"(.+):\s*(\d[\d,]{0,14})\s*(?:-|–|\.\.)\s*(\d[\d,]{0,14})")
_LEAST_FLANK = 3000


def find_region(
    text: str, lengths: Mapping[str, int], genes: Genes | None
) -> tuple[Intervals, str]:
    """One interval, from a contig, a 1-based CONTIG:START-END, or a gene with some flank.

    Also gives the gene's name, or "". `lengths` has the known contigs.
    """
    text, contigs = text.strip(), tuple(lengths)
    name, start, end, gene = text, 0, None, ""
    if text not in lengths and (parts := _RANGE.fullmatch(text)):
        name, start, end = parts[1], *(int(parts[i].replace(",", "")) for i in (2, 3))
        if end < start:
            raise OptionError(f"--region {text} ends before it starts")
        start = max(start - 1, 0)
    elif genes is not None and match_contigs([text], contigs)[0] < 0:
        row = _find_gene(text, genes)
        span, gene = genes.intervals[row : row + 1], genes.name[row]
        flank = max(_LEAST_FLANK, int(span.end[0] - span.start[0]) // 10)
        name, start, end = (
            span.contigs[span.contig[0]],
            max(span.start[0] - flank, 0),
            span.end[0] + flank,
        )
    if (contig := match_contigs([name], contigs))[0] < 0:
        raise OptionError(
            f"--region: the results have no contig {name!r}, only {format_items(contigs, 3)}; "
            "write "
            "CONTIG:START-END, or a gene's name together with --genes"
        )
    end = min(end or lengths[contigs[contig[0]]], MAX_POSITION)
    return Intervals(contigs, contig, np.array([min(start, end - 1)]), np.array([end])), gene


def _find_gene(text: str, genes: Genes) -> int:
    """By name or identifier, as typed, and failing that in any letter case or version."""
    loose = [
        [str(name).casefold() for name in genes.name],
        [i.split(".")[0].casefold() for i in genes.id],
    ]
    for names, query in (
        (genes.name, text),
        (genes.id, text),
        *((n, text.casefold()) for n in loose),
    ):
        if len(rows := np.flatnonzero(np.asarray(names, object) == query)):
            return int(rows[0])
    close = difflib.get_close_matches(text, list(genes.name), n=1)
    hint = f"did you mean {close[0]!r}?" if close else "write a gene's name, or CONTIG:START-END"
    raise OptionError(f"--region: --genes has no gene {text!r}; {hint}")
