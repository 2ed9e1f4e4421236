import numpy as np
import pandas as pd
import pytest

from methquant import InputError, Intervals
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter

KIND = FileFormat("test data", made_by="test")
WINDOWS = Intervals.from_contig_bins(["2", "10", "empty", "X"], [50, 30, 5, 20], 10, tails=False)


@pytest.fixture
def path(tmp_path):
    values = np.r_[np.nan, 1:10]
    with StageWriter(tmp_path / "file.dat", KIND, grid="a") as writer:
        for rows in (slice(0, 4), slice(4, 7), slice(7, 10)):
            writer.write_columns({"a.b": values[rows], "a": -values[rows]}, WINDOWS[rows])
    return tmp_path / "file.dat"


@pytest.mark.parametrize("rows", [slice(None), slice(3, 8), slice(4, 7), slice(9, 99), slice(5, 5)])
def test_any_rows_can_be_read(path, rows):
    stored = StageFile(path, KIND)
    np.testing.assert_array_equal(stored.read_column("a.b", rows), np.r_[np.nan, 1:10][rows])
    assert stored.read_intervals(rows).compute_digest() == WINDOWS[rows].compute_digest()


def test_pandas_sees_plain_text_and_nulls(path):
    table = pd.read_parquet(path)
    assert table["chrom"].dtype == "str"
    assert table["a"].isna().tolist() == [True] + [False] * 9


def test_other_kinds_and_newer_formats_are_refused(path, tmp_path):
    with pytest.raises(InputError, match="holds test data; give the output of `methquant other`"):
        StageFile(path, FileFormat("other data", made_by="other"))
    with pytest.raises(InputError, match="newer format; upgrade"):
        StageFile(path, FileFormat("test data", made_by="test", version=0))
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "foreign")
    with pytest.raises(InputError, match="holds another program's data"):
        StageFile(tmp_path / "foreign", KIND)
    (tmp_path / "text").write_text("chrom\tstart\n")
    with pytest.raises(InputError, match="is not a stage file"):
        StageFile(tmp_path / "text", KIND)


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_damage_is_noticed(path, damage):
    content = path.read_bytes()
    at = content.index(np.float64(2).tobytes()[-3:])
    path.write_bytes(content[:-40] if damage == "cut" else content[:at] + b"\1" + content[at + 1 :])
    with pytest.raises(InputError, match="truncated or corrupt"):
        StageFile(path, KIND).read_columns()
