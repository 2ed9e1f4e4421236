import numpy as np
import pytest

from methquant.core.parallel import compute_row_group_size
from methquant.io.stage_files.base import StageFile, StageWriter
from methquant.io.stage_files.counts import STUDY, StoredCounts

SAMPLE_COUNT = 64
STEP = compute_row_group_size(SAMPLE_COUNT)


@pytest.mark.parametrize(
    "rows",
    [slice(None), slice(0, 0), slice(5, 9), slice(STEP - 1, 2 * STEP + 1), slice(STEP, 9 * STEP)],
)
def test_rows_are_read_across_row_groups(tmp_path, rows):
    expected = np.random.default_rng(1).integers(0, 99, (2 * STEP + 7, SAMPLE_COUNT), np.int32)
    with StageWriter(tmp_path / "counts", STUDY) as writer:
        for part in np.array_split(expected, 5):
            writer.write_columns({str(index): column for index, column in enumerate(part.T)})
    file = StageFile(tmp_path / "counts", STUDY)
    counts = StoredCounts([(file, name) for name in file.columns])
    counts[rows][:] = -1  # The caller's copy, not the cached row group.
    np.testing.assert_array_equal(counts[rows], expected[rows])
