"""An exclusive lock on an output directory, also on file systems without `flock`."""

import errno
import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from methquant.core.errors import InputError

# From Lustre without its flock mount option, NFS without a lock daemon, and FUSE mounts.
_UNSUPPORTED_ERRNOS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


@contextmanager
def lock_directory(directory: Path, lock_path: Path) -> Iterator[None]:
    """Hold the lock `lock_path`, or raise `InputError` if another run is using `directory`."""
    message = f"{directory} is in use by another run; wait for it, or choose another --outdir"
    with ExitStack() as stack:
        handle = stack.enter_context(lock_path.open("w"))
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(message) from None
        except OSError as error:
            if error.errno not in _UNSUPPORTED_ERRNOS:
                raise
            pid_path = lock_path.with_suffix(".pid")
            _create_pid_file(pid_path, message)
            stack.callback(pid_path.unlink, missing_ok=True)
        yield


def _create_pid_file(path: Path, message: str) -> None:
    """Create `path` exclusively, after deleting one left by a killed process on this host."""
    if path.exists():
        pid, _, host = path.read_text().partition("@")
        if host == socket.gethostname() and not _is_running(int(pid)):
            path.unlink(missing_ok=True)
    try:
        with path.open("x") as handle:
            handle.write(f"{os.getpid()}@{socket.gethostname()}")
    except FileExistsError:
        raise InputError(
            f"{message}. If process {path.read_text()} has ended, delete {path}"
        ) from None


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return error.errno != errno.ESRCH
    return True
