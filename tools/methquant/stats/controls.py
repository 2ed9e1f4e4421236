"""Which groups are controls, going by their names."""

import re

_CONTROL = re.compile(
    r"(normal|control|ctrl|ctl|healthy|untreated|vehicle|mock|wt|wild[ _-]?type|reference)s?"
)
_NEGATION = re.compile(r"\b(non|not|no)\b")


def is_control(group: str) -> bool:
    """Whether a group is named like a control: `Normal` and `adjacent_normal`, not `abnormal`."""
    words = " ".join(re.split(r"[\W\d_]+", group.casefold())).strip()
    named = _CONTROL.fullmatch(words) or any(map(_CONTROL.fullmatch, words.split()))
    return bool(named) and not _NEGATION.search(words)
