"""Which BS array goes with which oxBS array."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from methquant.core.errors import InputError, format_items
from methquant.core.names import make_r_name, normalize_unicode
from methquant.oxbs.arrays.paired_arrays import Array, ArrayPairs

_TREATMENT = re.compile(r"[\s._-]*(?<![a-z])(ox[\s._-]?)?bs(?![a-z])", re.IGNORECASE)
_SHEET_HINT = "name each sample's arrays in the bs and oxbs columns of `samples`"


def pair_by_position(bs: Sequence[Array], oxbs: Sequence[Array]) -> ArrayPairs:
    """Samples take the names of the BS arrays."""
    if bs is oxbs or len(bs) != len(oxbs):
        raise InputError(
            f"{bs[0].source}: `pair_by` position needs a file for each treatment, with as many "
            f"arrays in each; otherwise {_SHEET_HINT}"
        )
    return {first.name: (first, second) for first, second in zip(bs, oxbs, strict=True)}


def pair_by_name(bs: Sequence[Array], oxbs: Sequence[Array], *, all_arrays: bool) -> ArrayPairs:
    """Names pair if they are equal but for a `BS` or `oxBS` in them, as `liver_oxBS` has.

    Where one list holds both treatments, that word tells them apart. With `all_arrays`, an
    array without a partner raises `InputError`.
    """
    if bs is not oxbs and {array.name for array in bs} == {array.name for array in oxbs}:
        partners = {array.name: array for array in oxbs}
        return {array.name: (array, partners[array.name]) for array in bs}
    matches: dict[str, tuple[list[Array], list[Array]]] = defaultdict(lambda: ([], []))
    for treatment, arrays in enumerate((bs, oxbs)):
        for array in arrays:
            word = _TREATMENT.search(array.name)
            if bool(word[1]) == treatment if word else bs is not oxbs:
                sample = _TREATMENT.sub("", array.name, count=1).strip(" ._-")
                matches[sample or "sample"][treatment].append(array)
    pairs = {name: (a[0], b[0]) for name, (a, b) in matches.items() if len(a) == len(b) == 1}
    paired = {array for pair in pairs.values() for array in pair}
    unpaired = [array for array in dict.fromkeys([*bs, *oxbs]) if array not in paired]
    if not pairs or (all_arrays and unpaired):
        by_position = "" if bs is oxbs else ", or give `pair_by` position"
        raise InputError(
            f"{unpaired[0].source}: {format_items((array.name for array in unpaired), 4)} "
            f"cannot be paired as BS and oxBS by name; {_SHEET_HINT}{by_position}"
        )
    return pairs


def find_array(name: str, arrays: Sequence[Array]) -> Array | None:
    """Find the one array that has this name, or whose IDAT file does."""
    aliases = [(alias, array) for array in arrays for alias in (array.name, *array.aliases)]
    stem = re.sub(r"(?i).*/|_(grn|red)\.idat(\.gz)?$", "", name)
    return _match_name(name, aliases) or _match_name(stem, aliases)


def find_pair(sample: str, pairs: ArrayPairs) -> tuple[Array, Array] | None:
    return _match_name(sample, pairs.items())


def _match_name[Item](name: str, items: Iterable[tuple[str, Item]]) -> Item | None:
    """Match `name` as typed, or else as R writes a column name, in any letter case."""
    for spelling in (str, _normalize_r_name):
        if matches := {item for alias, item in items if spelling(alias) == spelling(name)}:
            return matches.pop() if len(matches) == 1 else None
    return None


def _normalize_r_name(name: str) -> str:
    return make_r_name(normalize_unicode(name)).casefold()
