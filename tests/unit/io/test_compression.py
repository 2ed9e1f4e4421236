"""Equal content is compressed to equal bytes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from isal import isal_zlib

from methquant.io.streams import BINARY_COMPRESSION_LEVEL, TEXT_COMPRESSION_LEVEL

THREAD_COUNT = 48


@pytest.mark.parametrize("level", [TEXT_COMPRESSION_LEVEL, BINARY_COMPRESSION_LEVEL])
def test_compression_does_not_depend_on_the_stack_address(level):
    """Threads have different stack addresses, as processes do. Levels 1 and 2 fail this test."""
    rng, barrier = np.random.default_rng(1), threading.Barrier(THREAD_COUNT)
    prefixes = (rng.bytes(24) for _ in range(1500))
    blocks = [prefix + b"\0" + prefix[2:] + bytes(400) for prefix in prefixes]

    def compress_blocks(_):
        barrier.wait()
        return b"".join(isal_zlib.compress(block, level) for block in blocks)

    with ThreadPoolExecutor(THREAD_COUNT) as pool:
        assert len(set(pool.map(compress_blocks, range(THREAD_COUNT)))) == 1
