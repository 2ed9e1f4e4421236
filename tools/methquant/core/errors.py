"""The exceptions of expected failures. Any other exception is a bug and keeps its traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The path is at fault, so a retry would fail in the same way.
_PATH_ERRNOS = {
    errno.EACCES, errno.EEXIST, errno.EINVAL, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG,
    errno.ENOENT, errno.ENOTDIR, errno.ENOTEMPTY, errno.EPERM, errno.EPIPE, errno.EROFS,
}  # fmt: skip


class InputError(ValueError):
    """Invalid input. The one-line message gives the path, line number, cause and suggested fix.

    A message names a parameter in backticks, such as `min_mapq`. The command line shows its flag.
    """


class OptionError(InputError):
    """An option out of range, or incompatible options."""


def is_transient_error(error: BaseException) -> bool:
    """Return whether `error` is a failure of memory or storage, and not of the input."""
    if isinstance(error, OSError):
        return error.errno is not None and error.errno not in _PATH_ERRNOS
    return isinstance(error, MemoryError)


@contextmanager
def add_error_context(source: object) -> Iterator[None]:
    """Prefix `source`, usually a path, to an `InputError` from code that sees only arrays."""
    try:
        yield
    except OptionError:
        raise
    except InputError as error:
        if str(error).startswith(str(source)):
            raise
        raise type(error)(f"{source}: {error}") from error


def format_items(items: Iterable[object], max_items: int = 6) -> str:
    """Quote the first `max_items` of `items` for a message, and count the rest."""
    quoted = [repr(str(item)) for item in items]
    suffix = f" and {len(quoted) - max_items} more" if len(quoted) > max_items else ""
    return ", ".join(quoted[:max_items]) + suffix
