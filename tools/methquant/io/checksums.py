"""SHA-256 checksums of files, computed by the pass that reads them where there is one."""

import hashlib
import io
import os
from collections.abc import Buffer, Iterable
from pathlib import Path

_BUFFER_SIZE = 1 << 18
_checksums: dict[tuple[int, ...], str] = {}


def get_sha256(path: Path) -> str:
    """Return the hexadecimal checksum of `path`, reading it only if this process has not."""
    key = get_file_version(path.stat())
    if key not in _checksums:
        with path.open("rb") as handle:
            _checksums[key] = hashlib.file_digest(handle, "sha256").hexdigest()
    return _checksums[key]


def open_checksummed(path: Path) -> io.BufferedReader:
    """Open `path` like `path.open("rb")`. Reading every byte caches its checksum."""
    return io.BufferedReader(_ChecksummedFile(path), _BUFFER_SIZE)


def write_checksum_file(target: Path, paths: Iterable[Path]) -> None:
    """Write the checksums of `paths`, and of the files in directories, as `sha256sum` does."""
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    target.write_bytes(b"".join(os.fsencode(f"{get_sha256(file)}  {file}\n") for file in files))


def get_file_version(status: os.stat_result) -> tuple[int, ...]:
    """Return a cache key that changes when the file is edited or replaced."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _ChecksummedFile(io.FileIO):
    """Hashes each read that extends the hashed prefix, so seeking back is harmless."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._status = os.fstat(self.fileno())
        self._hash = hashlib.sha256()
        self._hashed_size = 0

    def readinto(self, buffer: Buffer, /) -> int:
        offset, size = self.tell(), super().readinto(buffer)
        self._update_hash(offset, memoryview(buffer).cast("B")[:size])
        return size

    def readall(self) -> bytes:
        offset, data = self.tell(), super().readall()
        self._update_hash(offset, memoryview(data))
        return data

    def _update_hash(self, offset: int, data: memoryview) -> None:
        if offset <= self._hashed_size < offset + len(data):
            self._hash.update(data[self._hashed_size - offset :])
            self._hashed_size = offset + len(data)
            if self._hashed_size == self._status.st_size:
                _checksums[get_file_version(self._status)] = self._hash.hexdigest()
