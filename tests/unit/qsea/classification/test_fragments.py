import numpy as np
import pytest

from methquant import qsea
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.qsea.library import CoarseBins

BINS = Intervals.from_contig_bins(["1", "2"], [2500, 1000], 1000, tails=True)


def test_bins_are_pooled_within_contigs():
    counts = {"short_fragments": np.array([10, 20, 1, 30]), "long_fragments": np.full(4, 10)}
    libraries = {"paired": CoarseBins(BINS, counts), "single": CoarseBins(BINS, {})}
    table = qsea.compute_fragment_features(libraries, fragment_bin=2000)
    regions = table[["chrom", "start", "end"]].to_numpy().tolist()
    assert regions == [["1", 0, 2000], ["1", 2000, 2500], ["2", 0, 1000]]
    np.testing.assert_array_equal(table["paired"], [0.6, np.nan, 0.75])
    assert table["single"].isna().all()


def test_libraries_without_lengths_are_refused():
    with pytest.raises(InputError, match="need paired-end reads"):
        qsea.compute_fragment_features({"single": CoarseBins(BINS, {})})
