import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant import Intervals, set_threads
from methquant.core.contigs import make_natural_sort_key, match_contigs
from methquant.core.parallel import get_thread_count, map_in_threads

spans = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 40), st.integers(1, 9)), max_size=12)


def intervals(rows):
    contig, start, width = np.array(rows, np.int64).reshape(-1, 3).T
    return Intervals(("1", "2"), contig.astype(np.int32), start, start + width)


def bases(result):
    rows = zip(result.contig, result.start, result.end, strict=True)
    return [{(contig, base) for base in range(start, end)} for contig, start, end in rows]


@given(spans, spans)
def test_merging_and_overlaps_agree_with_sets_of_bases(rows, queries):
    merged = intervals(rows).merge_overlaps()
    parts = bases(merged)
    assert set().union(*parts) == set().union(*bases(intervals(rows)))
    assert (
        merged.encode_positions(merged.start)[1:] > merged.encode_positions(merged.end)[:-1]
    ).all()
    result = zip(bases(intervals(queries)), *merged.find_overlaps(intervals(queries)), strict=True)
    for query, first, stop in result:
        assert list(range(first, stop)) == [i for i, part in enumerate(parts) if part & query]


def test_tiles_drop_or_keep_the_tail():
    assert Intervals.from_contig_bins(["a", "b"], [25, 9], 10, tails=False).end.tolist() == [10, 20]
    assert Intervals.from_contig_bins(["a", "b"], [25, 9], 10, tails=True).end.tolist() == [
        10,
        20,
        25,
        9,
    ]


def test_contig_names_are_reconciled():
    assert match_contigs(["1", "MT", "chr2", "3"], ["chr1", "chrM", "chr2", "2"]).tolist() == [
        *(0, 1, 2, -1)
    ]
    assert sorted(["chr10", "X", "chr2"], key=make_natural_sort_key) == ["chr2", "chr10", "X"]


def test_workers_keep_the_order_and_share_the_threads():
    set_threads(6)
    assert list(map_in_threads(str, iter(range(50)))) == list(map(str, range(50)))
    assert list(map_in_threads(lambda _: get_thread_count(), [0, 1])) == [3, 3]
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda value: 1 / value, [1, 0, 2]))
