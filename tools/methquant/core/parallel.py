"""Thread pools. Work is partitioned by size, so results never depend on the thread count."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor

_MAX_WORKERS = 32  # More workers would add memory and contend for the GIL.

# Freeing one large block raises glibc's mmap threshold. Otherwise each chunk's arrays are
# unmapped on release, and page faults take a fifth of the time.
bytes(30 << 20)

_thread_count = 0
_worker = threading.local()


def set_threads(count: int) -> None:
    """Use `count` threads from now on; 0 means every core that this process may use."""
    global _thread_count
    _thread_count = count


def get_thread_count() -> int:
    """Return the caller's thread count; inside `map_in_threads`, the count per worker."""
    return getattr(_worker, "thread_count", 0) or _thread_count or os.process_cpu_count() or 1


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], *, at_once: int = _MAX_WORKERS
) -> Iterator[Result]:
    """`map` on threads, in order, with only a few items in memory at a time.

    When fewer items than threads run `at_once`, each has the spare threads for maps of its own.
    """
    available = get_thread_count()
    workers = min(available, at_once, len(items) if isinstance(items, Sized) else at_once)
    if workers <= 1:
        yield from map(function, items)
        return

    def initialize_worker() -> None:
        _worker.thread_count = available // workers

    pool = ThreadPoolExecutor(workers, initializer=initialize_worker)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except KeyboardInterrupt, GeneratorExit:  # The collector may close us from any thread.
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()


def split_rows(rows: int, columns: int = 1, cells: int = 1 << 19) -> list[slice]:
    """Split `rows` into slices of about `cells` values each."""
    step = max(1, cells // max(1, columns))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def compute_row_group_size(samples: int) -> int:
    """Return the rows of a Parquet row group, which holds more values for more `samples`."""
    return max(1, min(max(1 << 19, 8192 * samples), 1 << 22) // max(1, samples))


def split_row_groups(rows: int, samples: int) -> list[slice]:
    """Split `rows` into Parquet row groups."""
    return split_rows(rows, cells=compute_row_group_size(samples))
