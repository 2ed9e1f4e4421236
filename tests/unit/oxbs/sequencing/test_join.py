from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from methquant import InputError
from methquant.io import CallsFile, write_calls
from methquant.oxbs import CallJoin, Calls, join_calls
from methquant.oxbs.sequencing import calls as calls_module
from methquant.oxbs.sequencing import join


def library(rows, name="the calls"):
    columns = ["chrom", "start", "end", "methylated", "total"]
    return Calls.from_frame(pd.DataFrame(rows, columns=columns), name)


def make_calls_at(starts, chrom="chr1", width=1, name="the calls"):
    return library([(chrom, start, start + width, 1, 2) for start in starts], name)


def make_both_strands(cpgs):
    return np.sort(np.concatenate([cpgs, cpgs + 1]))


CPGS = np.cumsum(np.random.default_rng(0).integers(2, 200, 3000))


def test_a_join_by_hand():
    bs = library([("chr10", 5, 7, 3, 4), ("chrM", 1, 2, 0, 9), ("chr2", 8, 9, 1, 1)])
    oxbs = library([("10", 5, 6, 1, 2), ("10", 6, 7, 0, 3), ("MT", 1, 2, 1, 1), ("10", 7, 8, 2, 2)])
    pair = CallJoin([bs, oxbs])
    (joined,) = pair
    sites = joined.sites.to_frame().to_numpy().tolist()
    assert sites == [["chr2", 8, 9], ["chr10", 5, 7], ["chr10", 7, 8], ["chrM", 1, 2]]
    assert joined.methylated.tolist() == [[1, 0], [3, 1], [0, 2], [0, 1]]
    assert joined.total.tolist() == [[1, 0], [4, 5], [0, 2], [9, 1]]
    overlap = pair.overlaps[0, 1]
    assert (overlap.first, overlap.second, overlap.shared) == (3, 3, 2)


@st.composite
def libraries(draw):
    """Of the same CpGs, each of which a library has merged, on some strands or not at all."""
    gaps = draw(st.lists(st.integers(2, 4), min_size=1, max_size=25))
    cpgs = [(chrom, int(start)) for chrom in ("1", "2") for start in np.cumsum(gaps)]
    ways = st.sampled_from([[], [(0, 2)], [(0, 1)], [(1, 2)], [(0, 1), (1, 2)]])
    return [
        [("1", 0, 1, 0, 1)] + [(c, s + a, s + b, s % 3, 3) for c, s in cpgs for a, b in draw(ways)]
        for _ in range(draw(st.integers(1, 4)))
    ]


@settings(max_examples=60)
@given(libraries(), st.integers(1, 12))
def test_the_join_equals_a_plain_one_at_any_chunk_size(tables, chunk):
    wide = {(c, s) for rows in tables for c, s, e, *_ in rows if e - s == 2}
    expected = defaultdict(lambda: [0] * len(tables))
    for column, rows in enumerate(tables):
        for chrom, start, _, _, total in rows:
            start -= (chrom, start - 1) in wide
            expected[chrom, start, start + 1 + ((chrom, start) in wide)][column] += total
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(join, "CHUNK_ROWS", chunk)
        patch.setattr(calls_module, "CHUNK_ROWS", chunk + 1)
        joined = join_calls(list(map(library, tables)), pairs=[])
    sites = joined.sites.to_frame().itertuples(index=False, name=None)
    assert list(zip(sites, joined.total.tolist(), strict=True)) == sorted(expected.items())


def test_files_join_as_their_calls_do_and_more_than_once(tmp_path, monkeypatch):
    monkeypatch.setattr(calls_module, "CHUNK_ROWS", 700)
    calls = [
        make_calls_at(CPGS, width=2),
        make_calls_at(make_both_strands(CPGS[::2]), chrom="1"),
        make_calls_at(CPGS[:5], "chrX"),
    ]
    for index, one in enumerate(calls):
        write_calls(tmp_path / str(index), one, sample="a", assay="bs")
    files = CallJoin([CallsFile(tmp_path / str(index)) for index in range(3)], pairs=[(0, 1)])
    for _ in range(2):
        assert np.array_equal(np.vstack([part.total for part in files]), join_calls(calls).total)
    assert files.overlaps[0, 1].shared == len(CPGS) // 2


@pytest.mark.parametrize("shift", [-1, 1])
@pytest.mark.parametrize(
    ("starts", "width"), [(make_both_strands(CPGS), 1), (CPGS, 2), (CPGS[:3], 1)]
)
def test_a_pair_that_is_shifted_by_a_base_is_refused(starts, width, shift):
    pair = [
        make_calls_at(starts, width=width, name="a.cov"),
        make_calls_at(starts + shift, width=width, name="b.cov"),
    ]
    with pytest.raises(InputError, match=r"a\.cov and b\.cov share .* moved by a base"):
        join_calls(pair)


def test_a_large_shifted_pair_is_refused_at_its_first_chunk():
    starts = np.arange(100_000) * 10
    with pytest.raises(InputError, match="moved by a base"):
        next(iter(CallJoin([make_calls_at(starts), make_calls_at(starts + 1)])))


def test_other_builds_and_other_contigs_are_refused():
    other = np.cumsum(np.random.default_rng(1).integers(2, 200, 3000))
    with pytest.raises(InputError, match=r"share only .* same genome build"):
        join_calls(
            [make_calls_at(make_both_strands(CPGS)), make_calls_at(make_both_strands(other))]
        )
    with pytest.raises(InputError, match=r"no contig in common .*'NC_000001.11'"):
        join_calls([make_calls_at(CPGS), make_calls_at(CPGS, "NC_000001.11")])


def test_a_true_pair_at_low_depth_passes_with_a_warning(caplog):
    random, starts = np.random.default_rng(2), make_both_strands(np.arange(30_000) * 50)
    joined = join_calls(
        [make_calls_at(starts[random.random(len(starts)) < 0.08]) for _ in range(2)]
    )
    assert 0.02 < (joined.total > 0).all(axis=1).mean() < 0.06
    assert [record.levelname for record in caplog.records if "share" in record.message] == [
        "WARNING"
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("c", 1, 2, 3, 2)], "between 0 and total"),
        ([("c", 1, 2, 0.5, 2)], "a count of reads"),
        ([("c", 1, 9, 1, 2)], "one or two bases wide"),
        ([("c", 1, 3, 1, 2), ("c", 2, 3, 1, 2)], "must not overlap"),
    ],
)
def test_impossible_frames_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        library(rows)
