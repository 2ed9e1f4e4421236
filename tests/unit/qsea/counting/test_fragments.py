"""Pairs with unusual geometry, default contig selection, and fragment lengths."""

import annotationlib
import inspect

import numpy as np
import pandas as pd
import pytest

from methquant import Genome, InputError, Intervals
from methquant.io import open_reads, read_calls
from methquant.qsea import count_fragments, count_library
from methquant.qsea.counting.sources import Reads, ReadSource
from methquant.qsea.counting.table_density import compute_table_density
from methquant.settings.base import get_options
from methquant.settings.calls import CallSettings
from methquant.settings.count import CountSettings
from tests.support.reads import format_pair, format_read, generate_sequence, write_alignments


def make_genome(lengths):
    return Genome.from_sequences({name: generate_sequence(n) for name, n in lengths.items()})


@pytest.fixture
def count(tmp_path):
    def count_lines(lines, lengths=None, programs=(), **options):
        lengths = lengths or {"chr1": 3000}
        path = write_alignments(tmp_path / "reads", lengths, lines, programs=programs)
        return count_library([open_reads(path)], make_genome(lengths), **options)

    return count_lines


@pytest.mark.parametrize(
    ("flag", "start", "cigar", "mate_start", "tlen", "expected_span"),
    [
        (97, 1000, "120M30S", 1000, -180, (1000, 120)),
        (97, 1000, "120M30S", 1000, 180, (1000, 120)),
        (81, 1000, "30S120M", 1000, 180, (1000, 120)),
        (97, 1000, "120M30S", 1000, 120, (1000, 120)),
        (97, 1000, "80M20S", 1000, 100, (1000, 100)),
        (97, 1003, "100M", 1000, -103, (1000, 103)),
        (81, 1000, "100M", 1003, 103, (1000, 103)),
        (97, 1000, "100M", 1000, -100, (1000, 100)),
    ],
)
@pytest.mark.parametrize(("pairs", "proper_flag"), [("oriented", 0), ("proper", 2)])
def test_overlapping_mates_count_at_their_aligned_span(
    count, flag, start, cigar, mate_start, tlen, expected_span, pairs, proper_flag
):
    line = format_read(
        "chr1", start, flag + proper_flag, cigar=cigar, mate_start=mate_start, tlen=tlen
    )
    library = count([line], pairs=pairs, window=10)
    assert library.stats["fragment_length"] == expected_span[1]
    assert library.counts.argmax() == (expected_span[0] + expected_span[1] // 2) // 10


def test_mates_that_face_away_are_improper(count):
    lines = [
        format_read("chr1", 1200, 97, mate_start=1000, tlen=-250),
        *format_pair("chr1", 0, 200),
    ]
    assert count(lines, pairs="oriented").ledger["improper_pair"] == 1


@pytest.mark.parametrize("programs", [[], ["ID:BEDTools_bedpeToBam\tVN:V2.31.1"]])
@pytest.mark.parametrize("pairs", ["proper", "oriented"])
def test_pairs_from_bedpetobam_are_rejected_with_the_cause(count, programs, pairs):
    line = format_read("chr1", 100, 65, mate_start=250, tlen=150)
    with pytest.raises(InputError, match=r"(?=.*both mates)(?=.*forward).*bedpeToBam"):
        count([line], programs=programs, pairs=pairs)


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        (
            {"NW_001.1": 3000, "NW_002.1": 2000, "NC_099.1": 900},
            ["NW_001.1", "NW_002.1", "NC_099.1"],
        ),
        ({"NW_001.1": 3000, "NC_012920.1": 900}, ["NW_001.1"]),
        ({"chr1": 1000, "chrUn_1": 3000, "chr1_x_alt": 500, "chrM": 300}, ["chr1", "chrUn_1"]),
        ({"chr1": 3000, "chrUn_1": 1000, "F19K16": 9000}, ["chr1"]),
    ],
)
def test_the_default_contigs_hold_most_of_the_genome(count, lengths, expected):
    library = count(format_pair(expected[0], 0, 200), lengths)
    assert list(library.windows.contigs) == expected


def test_the_default_contigs_must_hold_most_of_the_fragments(count):
    lengths = {"chr1": 3000, "chrUn_1": 1000}
    lines = [*format_pair("chr1", 0, 200), *format_pair("chrUn_1", 0, 200) * 3]
    with pytest.raises(InputError, match=r"75% of the fragments .* give `contigs` all"):
        count(lines, lengths)
    assert count(lines, lengths, contigs="primary").ledger["other_contig"] == 3


@pytest.mark.parametrize("true_length", [140, None])
def test_records_that_were_extended_keep_their_length(true_length):
    generator = np.random.default_rng(0)
    is_reverse = generator.random(40_000) < 0.5
    start = generator.integers(1000, 990_000, len(is_reverse))
    if true_length:
        start = start // 3000 * 3000 + 1000 - generator.integers(0, true_length, len(start))
        start += is_reverse * (true_length - 199)
    spans = Intervals(("c",), np.zeros(len(start), np.int32), start, start + 199)
    source = ReadSource(
        "reads", None, [Reads.from_intervals(spans, is_reverse, are_fragments=False)]
    )
    stats = count_library([source], make_genome({"c": 1_000_000})).stats
    assert (stats["fragment_length"], stats["length_source"]) == (199, "records")
    assert stats["short_fragment_share"] is None


def test_short_and_long_fragments_are_counted_per_bin():
    lengths = [99, 100, 150, 151, 220, 221, 120]
    starts = np.array([0] * 6 + [1500])
    frame = pd.DataFrame({"chrom": "c", "start": starts, "end": starts + lengths})
    library = count_fragments(frame, make_genome({"c": 3000}), cnv_window=1000)
    assert library.bins.values["short_fragments"].tolist() == [2, 1, 0]
    assert library.bins.values["long_fragments"].tolist() == [2, 0, 0]
    assert library.stats["short_fragment_share"] == 3 / 5


def test_the_density_of_a_count_table_follows_the_fragment_length():
    genome = Genome.from_sequences({"chr1": "ACGT" * 1000})
    windows = Intervals(("1",), np.zeros(1, np.int32), np.array([2000]), np.array([2250]))
    assert compute_table_density(windows, genome, "CG", [None]) == pytest.approx(50, rel=0.02)
    assert compute_table_density(windows, genome, "CG", [400, None]) == pytest.approx(100, rel=0.02)
    with pytest.raises(InputError, match="the genome lacks '1'"):
        compute_table_density(windows, make_genome({"2": 4000}), "CG", [])
    with pytest.raises(InputError, match="beyond the contig's end"):
        compute_table_density(windows, make_genome({"1": 2100}), "CG", [])


@pytest.mark.parametrize(
    ("function", "settings"), [(count_library, CountSettings), (read_calls, CallSettings)]
)
def test_the_keywords_have_the_defaults_of_the_options(function, settings):
    parameters = inspect.signature(
        function, annotation_format=annotationlib.Format.STRING
    ).parameters
    for name, option in get_options(settings).items():
        assert parameters[name].default == option.default
