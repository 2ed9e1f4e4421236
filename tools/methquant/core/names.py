"""Sample and column names as other programs and operating systems spell them."""

import re
import unicodedata
from collections.abc import Iterable


def normalize_unicode(name: str) -> str:
    """Return one spelling (NFC) for the composed and decomposed forms of an accented name."""
    return unicodedata.normalize("NFC", name)


def match_spelling(name: str, candidates: Iterable[str]) -> str:
    """Return the candidate that equals `name` up to Unicode normalization, or else `name`."""
    normalized = normalize_unicode(name)
    return next((other for other in candidates if normalize_unicode(other) == normalized), name)


def make_r_name(name: str) -> str:
    """Return the column name that R's `make.names` gives to `name`."""
    prefix = "" if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X"
    return prefix + re.sub(r"[^\w.]", ".", name)
