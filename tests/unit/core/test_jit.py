"""The kernel cache, which relies on numba's private API."""

import os
import subprocess
import sys

KERNEL = """
import logging
import numpy as np
from dependency import get_offset
from methquant.core.jit import kernel
from methquant.core.typing import In

@kernel
def add_offset(values: In[np.int64]) -> int:
    return values[0] + get_offset(values)

logging.basicConfig(level=logging.INFO)
print(add_offset([40, 1, 2]))
"""
DEPENDENCY = """
from methquant.core.jit import compiled_borrowing

@compiled_borrowing
def get_offset(values):
    return values[{index}]
"""


def run_kernel(directory, index):
    """Return the kernel's result in a new process, and whether it had to be compiled."""
    (directory / "main.py").write_text(KERNEL)
    (directory / "dependency.py").write_text(DEPENDENCY.format(index=index))
    result = subprocess.run(
        [sys.executable, "-B", directory / "main.py"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(directory / "cache")},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(result.stdout), "Compiling numerical kernels" in result.stderr


def test_a_kernel_is_cached_until_a_function_that_it_calls_changes(tmp_path):
    results = [run_kernel(tmp_path, index) for index in (1, 1, 2)]
    assert results == [(41, True), (41, False), (42, True)]
