"""Users' files as byte streams: plain or gzipped, known by content, and never cut short."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from isal import igzip, isal_zlib

from methquant.core.errors import InputError
from methquant.io.checksums import open_checksummed

# ISA-L compression levels for every writer. Levels 1 and 2 hash a memory address along with the
# first bytes, so their output differs between processes. Level 0 has a fixed code for text.
TEXT_COMPRESSION_LEVEL, BINARY_COMPRESSION_LEVEL = 0, 3

GZIP_MAGIC = b"\x1f\x8b"
# SAM specification, section 4.1.2.
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def read_first_bytes(path: Path, count: int) -> bytes:
    """The file's raw start. An empty file is refused."""
    with path.open("rb") as handle:
        start = handle.read(count)
    if not start:
        raise InputError(f"{path} is empty; check the step that wrote it")
    return start


def is_bgzf(path: Path) -> bool:
    start = read_first_bytes(path, 14)
    return start[:4] == BGZF_END[:4] and start[12:] == b"BC"


def require_bgzf_end(path: Path) -> None:
    """A BGZF file that is cut between blocks is valid gzip; only the missing end mark tells."""
    with path.open("rb") as handle:
        handle.seek(max(0, handle.seek(0, os.SEEK_END) - len(BGZF_END)))
        if handle.read() != BGZF_END:
            raise InputError(f"{path} is truncated (it has no end-of-file mark); copy it again")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's content. Damage met inside the block becomes an `InputError`."""
    if is_bgzf(path):
        require_bgzf_end(path)
    gzipped = read_first_bytes(path, 2) == GZIP_MAGIC
    try:
        with open_checksummed(path) as file, igzip.open(file, "rb") if gzipped else file as handle:
            yield cast(BinaryIO, handle)
    except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:
        raise InputError(f"{path} is truncated or corrupt ({error}); copy it again") from error


def iter_line_blocks(path: Path, size: int = 1 << 24) -> Iterator[bytes]:
    """The content in blocks of about `size` bytes, each ending at the end of a line."""
    with open_bytes(path) as handle:
        rest = b""
        while block := handle.read(size):
            cut = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
            if cut:
                yield rest + memoryview(block)[:cut]
                rest = b""
            rest += block[cut:]
            if len(rest) > max(size, 1 << 26):
                raise InputError(f"{path} has a line of over 64 MB, so it is not a table")
        if rest:
            yield rest + b"\n"
