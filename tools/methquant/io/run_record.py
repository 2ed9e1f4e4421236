"""`run.yaml`: how a directory of results was made, and which of its files are methquant's.

nextflow/utils/publishing.nf reads and writes the same format.
"""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Mapping
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import yaml

from methquant.io.atomic import write_atomically
from methquant.io.checksums import get_sha256
from methquant.version import __version__

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "pyarrow", "pysam")
_CHECKSUM_KEY = b"record_sha256: "


class FileEntry(TypedDict):
    """An input or output. `reused` marks an output that a run has also taken as an input."""

    path: str
    bytes: int
    sha256: str
    reused: NotRequired[bool]


def describe_file(path: Path, name: str) -> FileEntry:
    return {"path": name, "bytes": path.stat().st_size, "sha256": get_sha256(path)}


def get_versions() -> dict[str, str]:
    versions = {"methquant": __version__, "python": platform.python_version()}
    return versions | {name: version(name) for name in _LIBRARIES}


def get_image() -> str | None:
    """Return the SIF file or the container image that this process runs in, if any."""
    return os.environ.get("APPTAINER_CONTAINER") or os.environ.get("METHQUANT_CONTAINER")


def get_revision() -> str | None:
    """Return the git commit of the image, checkout or `pip install git+...` that is running."""
    if revision := os.environ.get("METHQUANT_REVISION"):
        return revision
    package = Path(__file__).parents[1]
    if package.parent.name == "tools" and (package.parents[1] / ".git").exists():
        command = ["git", "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*"]
        try:
            process = subprocess.run(command, cwd=package, capture_output=True, text=True)
        except FileNotFoundError:
            return None
        return process.stdout.strip() or None
    origin = json.loads(distribution("methquant").read_text("direct_url.json") or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    """Write `record` as YAML, followed by a line with the checksum of that text."""
    content = yaml.safe_dump(dict(record), sort_keys=False, allow_unicode=True, encoding="utf-8")
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(_append_checksum(content))


def read_record(path: Path) -> dict[str, Any] | None:
    """Return the record, or None if `path` is missing, another file, or has been edited."""
    text = path.read_bytes() if path.is_file() else b""
    content = text.rpartition(_CHECKSUM_KEY)[0]
    return yaml.safe_load(content) if text == _append_checksum(content) else None


def _append_checksum(content: bytes) -> bytes:
    return content + _CHECKSUM_KEY + hashlib.sha256(content).hexdigest().encode() + b"\n"
