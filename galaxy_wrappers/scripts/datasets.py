"""Galaxy's data sets, linked into the job directory under their history names.

The printed command then names `history/Tumor 1.bam`, not `dataset_6f1c.dat`.
"""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

LINK_DIRECTORY = Path("history")
_MAX_NAME_BYTES = 200  # File systems allow 255.

# The history name of each path in LINK_DIRECTORY, for messages.
history_names: dict[Path, str] = {}


class Dataset(NamedTuple):
    name: str
    link: Path
    groups: list[str]  # The values of its `group:` tags.


def decode_object(fields: dict[str, Any]) -> Any:
    """A `json.load` hook: link a data set, or drop the empty items of an object's lists."""
    if fields.keys() == {"path", "name", "groups"}:
        name = " ".join(fields["name"].splitlines()).strip()  # As a sample sheet reads it.
        return Dataset(name, _create_link(fields["path"], name), fields["groups"])
    return {
        key: [item for item in value if item not in (None, "")] if type(value) is list else value
        for key, value in fields.items()
    }


@functools.cache
def _create_link(target: str, name: str) -> Path:
    link = reserve_path(name)
    link.symlink_to(target)
    return link


def reserve_path(name: str) -> Path:
    """Return an unused path in LINK_DIRECTORY whose file name resembles `name`."""
    # In a sample sheet, `;` separates files and spaces around a cell are stripped.
    encoded = re.sub(r"[/;\x00-\x1f]", "_", name).encode()[:_MAX_NAME_BYTES]
    file_name = encoded.decode(errors="ignore").strip() or "unnamed"
    LINK_DIRECTORY.mkdir(exist_ok=True)
    path, copy_number = LINK_DIRECTORY / file_name, 1
    while path in history_names or path.exists():
        copy_number += 1
        path = LINK_DIRECTORY / f"{file_name} ({copy_number})"
    history_names[path] = name
    return path
