"""Libraries that come as text or as coverage."""

import gzip
import sys

import numpy as np
import pybigtools
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant import Genome, InputError
from methquant.io import open_reads
from methquant.qsea import count_library
from tests.support.reads import compute_expected_counts, generate_fragments, generate_sequence

LENGTHS = {"chr1": 5100, "chr2": 2000}
GENOME = Genome.from_sequences({name: generate_sequence(n) for name, n in LENGTHS.items()})
FRAGMENTS = generate_fragments(LENGTHS, 300)


@pytest.fixture(scope="module")
def count(tmp_path_factory):
    def count_contents(*contents, **options):
        paths = [directory / f"{index}.dat" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return count_library(list(map(open_reads, paths)), GENOME, **options)

    directory = tmp_path_factory.mktemp("tables")
    return count_contents


def format_rows(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def make_bedpe_row(contig, start, size, reverse):
    ends = [(contig, start, start + 50), (contig, start + size - 50, start + size)]
    return (*ends[reverse], *ends[not reverse], "q", 60, "+-"[reverse], "-+"[reverse])


BED = [(c, s, s + n, "f", 60, "+-"[reverse]) for c, s, n, reverse in FRAGMENTS]
BEDPE = [make_bedpe_row(*fragment) for fragment in FRAGMENTS]


@pytest.mark.parametrize(
    "content",
    [
        format_rows(BED),
        gzip.compress(format_rows(BED[::-1]).encode()),
        "track name=x\n" + format_rows((c[3:], s, e) for c, s, e, *_ in BED),
        format_rows((c, s, e, 60) for c, s, e, *_ in BED),
        "chrom,start,end,name,score,strand\r\n" + format_rows(BED, ",").replace("\n", "\r\n"),
        format_rows(BEDPE),
        format_rows(row[:6] for row in BEDPE),
        "#chrom1\tstart1\tend1\tchrom2\tstart2\tend2\n" + format_rows(row[:6] for row in BEDPE),
    ],
    ids=["BED6", "gzip", "BED3", "BED4", "CSV", "BEDPE", "BEDPE6", "BEDPE header"],
)
def test_fragments_as_text(count, content):
    library = count(content, duplicates="keep")
    assert library.counts.tolist() == compute_expected_counts(FRAGMENTS, library.windows)
    assert library.stats["fragment_length"] == pytest.approx(np.mean([f[2] for f in FRAGMENTS]))


def test_bedpe_pairs_must_face_each_other_on_one_contig(count):
    rows = [
        ("chr1", 0, 50, "chr1", 150, 200, "q", 0, "+", "-"),
        ("chr1", 0, 50, "chr1", 150, 200, "q", 0, "+", "+"),
        ("chr1", 0, 50, "chr1", 150, 200, "q", 0, "-", "+"),
        ("chr1", 0, 50, "chr2", 150, 200, "q", 0, "+", "-"),
        ("chr1", 0, 50, ".", -1, -1, "q", 0, "+", "."),
        (".", -1, -1, "chr1", 150, 200, "q", 0, ".", "-"),
    ]
    ledger = count(format_rows(rows)).ledger
    assert (ledger["counted"], ledger["improper_pair"], ledger["unmapped"]) == (1, 4, 1)


def test_stranded_rows_of_one_length_are_reads(count):
    rows = [("chr1", start, start + 36, "+-"[start % 2]) for start in range(500, 2000)]
    library = count(format_rows(rows), fragment_length=300)
    extended = [(c, s if strand == "+" else e - 300, 300) for c, s, e, strand in rows]
    assert library.counts.tolist() == compute_expected_counts(extended, library.windows)


def encode_bigwig(tmp_path, rows):
    rows = [(*coordinates, float(value)) for *coordinates, value in rows]
    pybigtools.open(str(tmp_path / "track.bw"), "w").write(LENGTHS, iter(rows))
    return (tmp_path / "track.bw").read_bytes()


@pytest.mark.parametrize("kind", ["fixedStep", "variableStep", "bedGraph", "bigWig"])
@pytest.mark.parametrize(("step", "expected"), [(250, [4, 8, 0, 12]), (50, [4, 1, 0, 0])])
def test_coverage_is_counts_when_it_steps_with_the_windows(count, tmp_path, kind, step, expected):
    values = [4, 8, 0, 12] if step == 250 else [4, 8, 0, 2, 2, 4]
    rows = [("chr2", i * step, (i + 1) * step, value) for i, value in enumerate(values)]
    content = {
        "fixedStep": f"track type=wiggle_0\nfixedStep chrom=chr2 start=1 step={step} span={step}\n"
        + format_rows([value] for value in values),
        "variableStep": f"variableStep chrom=2 span={step}\r"
        + format_rows((start + 1, value) for _, start, _, value in rows),
        "bedGraph": format_rows(rows),
        "bigWig": encode_bigwig(tmp_path, rows),
    }[kind]
    library = count(
        content, fragment_length=200, coverage_values="auto" if step == 250 else "depth"
    )
    assert library.counts.tolist() == [0] * 20 + expected + [0] * 4
    assert library.stats["records"] == library.bins.values["fragments"].sum() == sum(expected)
    assert library.stats["relh"] is None
    assert np.isnan(library.bins.values["cpg_free"]).all()


def test_fractional_coverage_must_be_declared_a_depth(count):
    track = "track type=bedGraph\nchr1\t0\t250\t1.6\n"
    with pytest.raises(InputError, match=r"may be scaled .*`coverage_values` depth"):
        count(track, fragment_length=200)
    assert count(track, fragment_length=200, coverage_values="depth").counts[0] == 2


WIG = "fixedStep chrom=chr1 start=1 step=250 span=250\n"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["chr2\t1900\t2100\n"], "reaches base 2,100 of 'chr2', which has 2,000"),
        (["chr9\t0\t200\n"], r"no fragment is left to count \(1 other contig\)"),
        (["chr1\t0\t200\nchr1\t300\t100\n"], "line 2: '100' .* lies before its start"),
        (["chr1\t0\t50\tchr1\t200\t150\n"], "line 1: '150' .* lies before its start"),
        ([WIG + "1\n-2\n"], "chr1:251: -2 is no depth"),
        ([WIG + "1e12\n"], "values too large"),
        ([WIG + "1\nfixedStep start=5\n"], "line 3: .* has no chrom="),
        ([WIG + "one\n"], "line 2: 'one' .* is not a number"),
        ([WIG + "1\n", "chr1\t0\t200\n"], "reads and coverage tracks cannot be pooled"),
    ],
)
def test_wrong_tables_are_refused(count, contents, message):
    with pytest.raises(InputError, match=r"0\.dat.*" + message):
        count(*contents, fragment_length=200)


def test_coverage_needs_a_fragment_length(count):
    with pytest.raises(InputError, match="give `fragment_length`"):
        count(WIG + "1\n")


@pytest.mark.parametrize("kept", [0.05, 0.5, 0.99])
def test_a_truncated_bigwig_is_refused(count, tmp_path, kept):
    content = encode_bigwig(tmp_path, [("chr1", i, i + 1, i % 7) for i in range(3000)])
    with pytest.raises(InputError, match="truncated or corrupt"):
        count(content[: int(len(content) * kept)], fragment_length=200)


WORDS = ["fixedStep", "variableStep", "chrom=chr1", "start=1", "step=0", "span=9", "\n", "\n1\n"]
WORDS += ["chr1", "\t", "0", "250", "-1", "nan", "inf", "1e300", "9" * 30, "+", "#", "\xe9", "."]


@given(st.sampled_from([WIG, "chr1\t0\t9\n", ""]), st.lists(st.sampled_from(WORDS), max_size=12))
def test_any_text_is_counted_or_refused(count, start, words):
    try:
        library = count(start + " ".join(words), fragment_length=200)
    except InputError as error:
        assert "0.dat" in str(error)  # noqa: PT017
    else:
        assert library.counts.sum() == library.ledger["counted"] > 0


def test_bigwig_without_its_reader_names_the_extra(count, tmp_path, monkeypatch):
    content = encode_bigwig(tmp_path, [("chr2", 0, 250, 4)])
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(InputError, match="install methquant's bigwig extra"):
        count(content, fragment_length=100)
