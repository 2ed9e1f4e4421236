"""Contig names as different sources spell them."""

import re
from collections.abc import Sequence

import numpy as np

from methquant.core.errors import InputError, format_items
from methquant.core.typing import Ints


def normalize_contig_name(contig: str) -> str:
    """One spelling for `chr1` and `1`, and for `chrM` and `MT`."""
    name = contig[3:] if contig[:3].lower() == "chr" and len(contig) > 3 else contig
    return "MT" if name == "M" else name


def match_contigs(names: Sequence[str], reference: Sequence[str]) -> Ints:
    """Each name's index in `reference`, or -1. An exact match wins over another spelling."""
    exact = {name: index for index, name in enumerate(reference)}
    indices = np.array([exact.get(name, -1) for name in names], dtype=np.int32)
    if absent := np.flatnonzero(indices < 0).tolist():
        normalized = {normalize_contig_name(name): index for index, name in enumerate(reference)}
        indices[absent] = [normalized.get(normalize_contig_name(names[row]), -1) for row in absent]
    return indices


def require_shared_contigs(source: object, names: Sequence[str], reference: Sequence[str]) -> None:
    if (match_contigs(names, reference) < 0).all():
        raise InputError(
            f"{source} is on contigs {format_items(names, 3)}, but the study is on "
            f"{format_items(reference, 3)}; "
            "use a file for the same genome"
        )


def make_natural_sort_key(contig: str) -> list[str | int]:
    """Sorts `chr2` before `chr10`."""
    parts = re.split(r"([0-9]+)", normalize_contig_name(contig))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
