"""Files whose rows could mean several things: mates, reads or fragments; counts or depths."""

import functools

import numpy as np
import pytest

from methquant import Genome, InputError
from methquant.io import open_reads
from methquant.io.reads import wig
from methquant.io.tables import reader
from methquant.qsea import count_library
from tests.support.reads import compute_expected_counts, generate_fragments, generate_sequence

LENGTHS = {"chr1": 20_000, "chr2": 5_030}
GENOME = Genome.from_sequences({name: generate_sequence(n) for name, n in LENGTHS.items()})
FRAGMENTS = generate_fragments(LENGTHS, 1200)


@pytest.fixture
def count(tmp_path):
    def count_rows(rows, **options):
        text = rows if isinstance(rows, str) else format_rows(rows)
        (path := tmp_path / "library.dat").write_text(text)
        return count_library([open_reads(path)], GENOME, duplicates="keep", **options)

    return count_rows


def format_rows(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def make_mate_rows(suffixes=("/1", "/2"), mapq=60):
    rows = []
    for index, (contig, start, length, is_reverse) in enumerate(FRAGMENTS):
        left, right = suffixes[::-1] if is_reverse else suffixes
        rows.append((contig, start, start + 50, f"q{index}{left}", mapq, "+"))
        rows.append((contig, start + length - 50, start + length, f"q{index}{right}", mapq, "-"))
    return sorted(rows)


def make_read_rows(lengths):
    """Return reads on chr1, and the fragments of 200 bases that they start."""
    rows, fragments = [], []
    for index, length in enumerate(lengths):
        start = 300 + 13 * index
        read = (start, start + length) if index % 2 else (start + 200 - length, start + 200)
        rows.append(("chr1", *read, f"q{index}", 60, "-+"[index % 2]))
        fragments.append(("chr1", start, 200))
    return rows, fragments


@pytest.mark.parametrize("suffixes", [("/1", "/2"), ("", "")])
@pytest.mark.parametrize("block_bytes", [1 << 24, 20_000])
def test_bed_mates_count_once_at_their_span(count, monkeypatch, suffixes, block_bytes):
    blocks = functools.partial(reader.iter_text_blocks, size=block_bytes)
    monkeypatch.setattr(reader, "iter_text_blocks", blocks)
    orphan = ("chr2", 4000, 4050, f"orphan{suffixes[0]}", 60, "+")
    library = count([*make_mate_rows(suffixes), orphan], fragment_length=100)
    assert library.counts.tolist() == compute_expected_counts(FRAGMENTS, library.windows)
    assert library.stats["fragment_length"] == pytest.approx(np.mean([f[2] for f in FRAGMENTS]))
    assert (library.ledger["second_mate"], library.ledger["improper_pair"]) == (len(FRAGMENTS), 1)


def test_the_score_of_bed_mates_is_their_mapping_quality(count):
    ambiguous = [("chr1", 0, 50, "x/1", 0, "+"), ("chr1", 99, 149, "x/2", 0, "-")]
    assert count(ambiguous + make_mate_rows()).ledger["low_mapq"] == 1
    assert count(make_mate_rows(mapq=0)).ledger["low_mapq"] == 0


TRIMMED_LENGTHS = [75 if index % 5 == 0 else 40 + index % 35 for index in range(1200)]
UNIFORM_LENGTHS = [40 + index % 60 for index in range(1200)]


@pytest.mark.parametrize(
    ("lengths", "options"),
    [
        (TRIMMED_LENGTHS, {"fragment_length": 200}),
        (UNIFORM_LENGTHS, {"fragment_length": 200}),
        ([36] * 20, {"fragment_length": 200}),
    ],
)
def test_stranded_rows_are_extended_to_a_given_length(count, lengths, options):
    rows, fragments = make_read_rows(lengths)
    library = count(rows, **options)
    assert library.counts.tolist() == compute_expected_counts(fragments, library.windows)
    assert library.stats["fragment_length"] == 200


@pytest.mark.parametrize(
    ("lengths", "options"), [(TRIMMED_LENGTHS, {}), (UNIFORM_LENGTHS, {"bed_records": "reads"})]
)
def test_trimmed_reads_are_single_end(count, lengths, options):
    assert not count(make_read_rows(lengths)[0], **options).stats["paired"]


def test_short_rows_without_a_peak_need_an_option(count):
    rows, _ = make_read_rows(UNIFORM_LENGTHS)
    with pytest.raises(InputError, match="may be reads or whole fragments; give `bed_records`"):
        count(rows)
    library = count(rows, bed_records="fragments", fragment_length=200)
    assert library.stats["fragment_length"] == np.mean(UNIFORM_LENGTHS)


@pytest.mark.parametrize("options", [{}, {"fragment_length": 200}, {"bed_records": "reads"}])
def test_reads_without_strands_cannot_be_extended(count, options):
    with pytest.raises(InputError, match="strand column"):
        count([row[:3] for row in make_read_rows([50] * 100)[0]], **options)


def make_bins(width, offset=0):
    values = np.random.default_rng(0).integers(0, 4, 10_000 // width)
    starts = offset + width * np.arange(len(values))
    return [("chr1", s, s + width, value) for s, value in zip(starts, values, strict=True)]


@pytest.mark.parametrize(("width", "offset"), [(500, 0), (100, 0), (50, 0), (100, 7)])
def test_counts_in_other_bins_need_an_option_and_keep_their_total(count, width, offset):
    bins = make_bins(width, offset)
    with pytest.raises(InputError, match=f"a value per {width} bases.*`coverage_values`"):
        count(bins, fragment_length=200)
    library = count(bins, fragment_length=200, coverage_values="counts")
    assert library.stats["fragments"] == sum(row[3] for row in bins)


def test_sparse_and_merged_bins_are_counts(count):
    rows = [("chr1", start, start + 250, 3) for start in range(0, 19_000, 750)]
    library = count([*rows, ("chr2", 0, 500, 2)], fragment_length=200)
    assert library.counts[:4].tolist() + library.counts[80:83].tolist() == [3, 0, 0, 3, 2, 2, 0]


def test_the_option_makes_a_few_isolated_rows_a_track(count):
    rows = [("chr1", 0, 250, 5), ("chr1", 750, 1000, 2)]
    library = count(rows, fragment_length=200, coverage_values="counts")
    assert library.counts[:4].tolist() == [5, 0, 0, 2]


def test_depth_at_base_resolution_needs_no_option(count):
    rows = [("chr1", 3, 203, 2), ("chr1", 203, 210, 1), ("chr1", 210, 403, 1)]
    assert count(rows, fragment_length=200).stats["fragments"] == 3


def test_a_wig_step_without_a_span_is_a_bin(count):
    text = "fixedStep chrom=chr1 start=1 step=250\n4\n8\n1\n"
    assert count(text, fragment_length=200).counts[:4].tolist() == [4, 8, 1, 0]


def test_wig_sections_continue_across_blocks(count, monkeypatch):
    monkeypatch.setattr(wig, "iter_text_blocks", lambda path, _: reader.iter_text_blocks(path, 50))
    values = list(range(1, 41))
    text = "fixedStep chrom=chr1 start=1 step=250 span=250\n" + format_rows([v] for v in values)
    text += "variableStep span=250 chrom=chr2\n" + format_rows((250 * i + 1, 7) for i in range(20))
    assert count(text, fragment_length=200).counts.tolist() == values + [0] * 40 + [7] * 20


@pytest.mark.parametrize(
    "rows",
    [
        [(*row[:3], "bin", row[3]) for row in make_bins(250)],
        [(contig, start, end + 200, value) for contig, start, end, value in make_bins(100)],
    ],
    ids=["extra column", "sliding windows"],
)
def test_counts_per_bin_are_not_taken_for_fragments(count, rows):
    with pytest.raises(InputError, match="a number for each of a grid of bins"):
        count(rows, fragment_length=200)
