"""Selects the analysed contigs and identifies spike-in contigs."""

import fnmatch
import re
from collections.abc import Sequence

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import OptionError, format_items
from methquant.core.typing import Bools, Ints
from methquant.settings.count import CountSettings

# As UCSC, Ensembl, GENCODE, RefSeq and the 1000 Genomes references spell them.
_SCAFFOLD = re.compile(
    r".*_random|(chr)?Un([_.].*|\d*)|N[TW]_\d+(\.\d+)?"
    r"|(chr)?(GL|KI|JH|KB|KN|KQ|KV|KZ|ML|MU)\d{6}([.v]\d+)?",
    re.IGNORECASE,
)
_REDUNDANT_OR_NON_NUCLEAR = re.compile(
    r".*_(alt|fix|decoy|hap\d+|patch)|HLA-.*|(CHR_)?(HSCHR|HG\d).*|hs3\dd\d"
    r"|(chr)?(M|MT|Mito|Pt|EBV)|mitochondri.*|chloroplast|NC_(007605|012920|005089)(\.\d+)?"
    r"|(chr)?(phage_)?(lambda|phiX\d*|pUC19)",
    re.IGNORECASE,
)
# The Arabidopsis BACs by clone or accession, and the 2022 synthetic set of Wilson et al.
_SYNTHETIC = r"\d+b_\d+C_\d+G"
_METHYLATED = re.compile(rf"(.*[^a-z\d])?(F19K16|AC011717).*|{_SYNTHETIC}.*[-_]meth", re.IGNORECASE)
_UNMETHYLATED = re.compile(rf"(.*[^a-z\d])?(F24B22|AL132957).*|{_SYNTHETIC}.*", re.IGNORECASE)


def classify_spike_contigs(contigs: Sequence[str], settings: CountSettings) -> tuple[Bools, Bools]:
    """Return the masks of the methylated and of the unmethylated spike-in contigs."""
    methylated, unmethylated = (
        _match_pattern(default, contigs) if names is None else _match_names(names, contigs)
        for names, default in (
            (settings.methylated_spikes, _METHYLATED),
            (settings.unmethylated_spikes, _UNMETHYLATED),
        )
    )
    return methylated, unmethylated & ~methylated


def select_contigs(contigs: Sequence[str], lengths: Ints, settings: CountSettings) -> Bools:
    """Return the mask of the contigs that `settings.contigs` selects."""
    selection = "primary" if settings.contigs is None else settings.contigs
    if selection.strip().lower() == "all":
        return np.ones(len(contigs), bool)
    if selection.strip().lower() == "primary":
        return _select_primary_contigs(contigs, lengths, settings)
    names = _split_names(selection) or [""]
    for name, index in zip(names, match_contigs(names, contigs), strict=True):
        if index < 0 and not _match_names(name, contigs).any():
            raise OptionError(
                f"`contigs` names {name!r}, but the genome's contigs are {format_items(contigs)}"
            )
    return _match_names(selection, contigs)


def _select_primary_contigs(
    contigs: Sequence[str], lengths: Ints, settings: CountSettings
) -> Bools:
    """Select chromosomes. Add scaffolds, and then the rest, if they hold most of the bases."""
    is_genomic = ~np.logical_or(*classify_spike_contigs(contigs, settings))
    is_nuclear = is_genomic & ~_match_pattern(_REDUNDANT_OR_NON_NUCLEAR, contigs)
    is_chromosome = is_nuclear & ~_match_pattern(_SCAFFOLD, contigs)
    selected = is_chromosome
    if 2 * lengths[selected].sum() < lengths[is_nuclear].sum():
        selected = is_nuclear
    if 2 * lengths[is_nuclear].sum() < lengths[is_genomic].sum():
        selected = is_genomic
    return selected if selected.any() else np.ones(len(contigs), bool)


def _split_names(names: str) -> list[str]:
    return names.replace(",", " ").split()


def _match_names(names: str, contigs: Sequence[str]) -> Bools:
    mask = np.zeros(len(contigs), bool)
    indices = match_contigs(_split_names(names), contigs)
    mask[indices[indices >= 0]] = True
    for name in _split_names(names):
        if set(name) & set("*?["):
            mask |= _match_pattern(re.compile(fnmatch.translate(name)), contigs)
    return mask


def _match_pattern(pattern: re.Pattern[str], contigs: Sequence[str]) -> Bools:
    return np.array([pattern.fullmatch(contig) is not None for contig in contigs], bool)
