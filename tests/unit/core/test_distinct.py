import numpy as np
import pytest

from methquant.core.distinct import index_distinct_rows


@pytest.mark.parametrize("row_count", [0, 1, 5000])
def test_distinct_rows_restore_the_table(row_count):
    rng = np.random.default_rng(1)
    columns = [rng.integers(-5, 20, row_count, np.int32), rng.poisson(2, row_count).astype("f4")]
    first_rows, indices = index_distinct_rows(columns)
    _, expected = np.unique(np.column_stack(columns), axis=0, return_index=True)
    np.testing.assert_array_equal(first_rows, np.sort(expected))
    for column in columns:
        np.testing.assert_array_equal(column[first_rows][indices], column)
