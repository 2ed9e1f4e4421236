import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant.io.tables.tokenizer import NUMBER, SKIP, WORD, tokenize_lines

NUMBERS = st.from_regex(
    r"[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", fullmatch=True
)
WORDS = st.text("abC1_.é", min_size=1, max_size=3)


@given(st.lists(st.tuples(WORDS, WORDS, NUMBERS)), st.sampled_from(["\n", "\r\n", "\r"]))
def test_the_tokenizer_reads_what_python_reads(rows, line_end):
    tokens = tokenize_lines(line_end.join(map("\t".join, rows)).encode(), [WORD, SKIP, NUMBER])
    assert [tokens.words[int(index)] for index in tokens.values[0]] == [row[0] for row in rows]
    assert tokens.values[1].tolist() == pytest.approx([float(row[2]) for row in rows], 1e-13, 0)
    assert tokens.lines.tolist() == list(range(len(rows)))


@pytest.mark.parametrize("cell", [".", "-", "1e", "1e+", "e5", "1.2.3", "1,5", "0x10", "1e1000"])
def test_what_is_no_number_is_nan(cell):
    assert np.isnan(tokenize_lines(cell.encode(), [NUMBER]).values[0, 0])


def test_no_damage_makes_a_reader_crash_or_read_out_of_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    checked["PYTHONWARNINGS"] = "error::RuntimeWarning"
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.calls_fuzz", tmp_path, "1500"],
        cwd=Path(__file__).parents[4],
        env=os.environ | checked,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    _, *taken = map(int, done.stdout.split())
    assert [100 < count < 1400 for count in taken] == [True] * 3
