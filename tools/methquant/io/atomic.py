"""Atomic writes: no partly written file has the name of a result."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STORAGE_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def write_atomically(target: Path, *, is_directory: bool = False) -> Iterator[Path]:
    """Yield a path to write to. On success, what is there moves to `target`.

    A directory's files join those that `target` already holds. Nothing need be written.
    """
    if not is_directory and target.exists() and not target.is_file():
        yield target  # A pipe or a device cannot be renamed over.
        return
    name, target = target.name, target.resolve()
    parent = target if is_directory and target.is_dir() else target.parent
    parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=parent))
    temporary_path = scratch / ("output" if is_directory else name)
    try:
        if is_directory:
            temporary_path.mkdir()
        yield temporary_path
        _move_tree(temporary_path, target)
    except OSError as error:
        if error.errno in _STORAGE_FULL_ERRNOS and not error.filename:
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _move_tree(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for child in source.iterdir():
            _move_tree(child, target / child.name)
    elif source.exists():
        source.replace(target)
