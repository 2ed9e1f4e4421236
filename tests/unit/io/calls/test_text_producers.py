"""Rows typed from each caller's documentation, with the counts that they mean."""

import pytest

from methquant import InputError
from methquant.io import CallsFile, read_calls, read_controls
from methquant.io.calls import text_reader
from tests.support.calls import extract_rows, write_genome


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (path := tmp_path / "calls.dat").write_text(text)
        return extract_rows(read_calls(path, **options))

    return read_text


def format_modkit(start, label, modified, canonical, other, strand="+", failed=0):
    valid = modified + canonical + other
    return (
        f"c\t{start}\t{start + 1}\t{label}\t{valid}\t{strand}\t{start}\t{start + 1}\t255,0,0\t"
        f"{valid + failed} {100 * modified / valid:.2f} "
        f"{modified} {canonical} {other} 0 {failed} 0 0\n"
    )


def format_bedmethyl(label, score, *rest, start=10):
    cells = ["c", start, start + 1, label, score, "+", start, start + 1, "0,0,0", *rest]
    return "\t".join(map(str, cells)) + "\n"


@pytest.mark.parametrize(
    ("text", "methylated", "total"),
    [
        (format_bedmethyl("5mC", 600, 15, "77.78", 2, 7, 6), 7, 9),
        (format_bedmethyl("5mC", 600, 15, "77.78", 2, 7, 5, 1), 7, 9),
        (format_bedmethyl("5mC", 666, 15, "70.00", 2, 7, 5, 0, 1), 8, 10),
        (format_bedmethyl("5mC", 642, 14, "77.78"), 7, 9),
        (format_bedmethyl("5mC", 14, 14, "50"), 7, 14),
        (format_bedmethyl("x", 20, 20, "0.55"), 11, 20),
        (format_bedmethyl("x", 200, 200, "0.50"), 1, 200),
        (format_bedmethyl("x", 9, 9, 78, "CG", "CG", 30), 7, 9),
        (format_modkit(10, "m", 7, 2, 0, failed=6), 7, 9),
        (format_modkit(10, "C", 7, 2, 0), 7, 9),
        (format_modkit(10, "h", 3, 2, 4), 7, 9),
        (format_modkit(10, "76792", 3, 2, 4), 7, 9),
        ("c.11\tc\t11\tF\t40\t0.35\t0.65\n", 14, 40),
        ("c.11\tc\t11\tF\t400\t0.25\t99.75\n", 1, 400),
        ("c\t11\t11\t+\t9\t7\t2\n", 7, 9),
        ('"chr" "start" "end" "strand" "cov" "numCs" "numTs"\n"1" "c" 11 11 "+" 9 7 2\n', 7, 9),
        ("c\t11\t+\t7\t2\tCG\tCGT\tCGTA\tCGTAA\t\n"
         "c\t12\t-\t0\t0\tCG\tCGA\tCGAA\tCGAAA\tTTCGAA\n", 7, 9),
    ],
    ids=[
        "modbam2bed, 14 columns", "modbam2bed, 15 columns", "modbam2bed with other modifications",
        "modbam2bed, 11 columns", "bedMethyl named 5mC", "bedMethyl of fractions",
        "bedMethyl below 1%", "gemBS", "bedRMod", "modkit --combine-mods", "modkit, h alone",
        "modkit, ChEBI code", "methylKit fractions", "methylKit below 1%", "methylKit tabix",
        "methylKit getData", "Bismark --ffs",
    ],
)  # fmt: skip
def test_counts_of_one_cpg(read, text, methylated, total):
    assert read(text) == [("c", 10, 12, methylated, total)]


@pytest.mark.parametrize(
    "text",
    [
        "chr\tpos\tN\tX\nc\t11\t9\t7\n",
        "chr,pos,X,N\nc,11,7,9\n",
        "X\tN\tnote\tpos\tchr\n7\t9\ta\t11\tc\n",
        '"chr" "pos" "N" "X"\n"1" "c" 11 9 7\n',
    ],
)
def test_dss_columns_follow_the_header(read, text):
    assert read(text) == [("c", 10, 11, 7, 9)]


def test_a_modbam2bed_row_without_valid_calls_is_missing(read):
    text = format_bedmethyl("5mC", 0, 4, "nan", 0, 0, 4, start=2)
    assert read(text + format_bedmethyl("5mC", 1000, 4, "25.00", 3, 1, 0)) == [("c", 10, 12, 1, 4)]


@pytest.mark.parametrize(
    "other_context",
    [
        format_modkit(20, "m,CHH,0", 0, 9, 0),
        format_modkit(20, "m,GC,1", 0, 9, 0),
        format_modkit(20, "a,A,0", 0, 9, 0),
        format_modkit(10, "m,CGCG,0", 7, 2, 0),
        format_modkit(10, "m,C,0", 7, 2, 0),
        format_modkit(10, "m,CGCG,2", 9, 3, 0, strand="."),
        format_modkit(10, "m,CG,0", 0, 1, 0, strand="-"),
    ],
)
def test_modkit_rows_of_other_motifs_and_strands_are_dropped(read, other_context):
    assert read(other_context + format_modkit(10, "m,CG,0", 7, 2, 0)) == [("c", 10, 12, 7, 9)]


@pytest.mark.parametrize(
    "format_row", [lambda c: (c, 9, 9, 78), lambda c: ("x", 9, 9, 78, c, c, 1)]
)
def test_bedmethyl_contexts_are_respected(read, format_row):
    text = format_bedmethyl(*format_row("CHH"), start=2) + format_bedmethyl(*format_row("CG"))
    assert read(text) == [("c", 10, 12, 7, 9)]


def test_the_genome_decides_between_rows_on_both_strands(read, tmp_path):
    genome = write_genome(tmp_path, {"c": "CG" * 20})
    text = "".join(format_modkit(start, "m", 1, 1, 0) for start in range(0, 20, 2))
    rows = read(text + format_modkit(10, "m", 9, 0, 0, strand="-"), genome=genome)
    assert rows == [("c", start, start + 2, 1, 2) for start in range(0, 20, 2)]


@pytest.mark.parametrize(("assay", "methylated"), [("bs", 8), ("oxbs", 5), ("tab", 2), ("taps", 2)])
def test_modkit_rows_of_one_site_may_be_far_apart(read, monkeypatch, assay, methylated):
    monkeypatch.setattr(text_reader, "BLOCK_BYTES", 200)
    starts = range(0, 100, 5)
    text = "".join(format_modkit(start, "h", 2, 2, 6) for start in starts)
    text += "".join(format_modkit(start, "m", 5, 2, 3) for start in starts)
    assert read(text, assay=assay) == [("c", start, start + 2, methylated, 10) for start in starts]


def test_nanopore_keeps_both_marks_through_strands_and_lanes(cli, tmp_path):
    lanes = [tmp_path / "1.bed", tmp_path / "2.bed"]
    plus = format_modkit(10, "h", 2, 3, 5) + format_modkit(10, "m", 5, 3, 2)
    lanes[0].write_text(plus + format_modkit(11, "h", 1, 1, 0, strand="-"))
    lanes[1].write_text(plus + format_modkit(30, "h", 4, 0, 0))
    cli("oxbs import", calls=lanes, sample="s", assay="nanopore", output=tmp_path / "out")
    frame = CallsFile(tmp_path / "out").read_rows().to_frame()
    columns = ["start", "methylated", "hydroxymethylated", "total"]
    assert frame[columns].to_numpy().tolist() == [[10, 15, 5, 22], [30, 4, 4, 4]]


@pytest.mark.parametrize(
    ("assay", "taps_calls", "expected"), [("taps", "c", 7), ("taps", "modified", 2)]
)
def test_taps_calls_are_stored_as_reads_that_show_c(read, assay, taps_calls, expected):
    rows = read("c\t11\t+\t7\t2\tCG\tCGT\n", assay=assay, taps_calls=taps_calls)
    assert rows == [("c", 10, 12, expected, 9)]


@pytest.mark.parametrize(
    ("text", "assay", "message"),
    [
        ("c\t11\t9\t7\n", "bs", "DSS table needs its header"),
        ("chr\tpos\tN\tX\nc\t11\t9\t7\nTotal\t11\t9\t7\n", "bs", "'Total' is a summary"),
        ("c.11\tc\t11\tF\t40\t2\t3\n", "bs", r"freqC \+ freqT is 5"),
        ("c\t1\t1000\t*\t9\t7\t2\n", "bs", "end - start is 999"),
        (format_bedmethyl("x", 9, 9, 78, 2, 7, 1), "bs", "no known format"),
        (format_bedmethyl("h", 9, 9, 78), "bs", "5hmC row lacks the 5mC count"),
        (format_modkit(10, "m,m,C", 7, 2, 0), "bs", "pileup-hemi"),
        (format_modkit(10, "C", 7, 2, 0), "oxbs", "--combine-mods, needs `assay` bs"),
        (format_modkit(10, "m", 7, 2, 0), "nanopore", "without 5hmC rows"),
        ("c\t11\t+\t7\t2\tCG\tCGT\n", "nanopore", "has no 5hmC rows"),
        (format_modkit(10, "m", 7, 2, 0) + format_modkit(10, "m", 1, 2, 0), "bs", "two rows"),
    ],
)
def test_ambiguous_rows_are_rejected_with_the_cause(read, text, assay, message):
    with pytest.raises(InputError, match=message):
        read(text, assay=assay)


@pytest.mark.parametrize("has_controls", [False, True])
def test_spike_ins_may_have_their_own_file_and_be_absent_from_the_genome(
    cli, tmp_path, has_controls
):
    files = {
        "sample": "c\t1\t1\t75\t3\t1\n",
        "spike": "lambda\t5\t5\t0\t0\t9\n",
        "states": "lambda\tC\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    cli(
        "oxbs import",
        calls=[tmp_path / "spike", tmp_path / "sample"],
        genome=write_genome(tmp_path, {"c": "CGAA"}),
        controls=tmp_path / "states" if has_controls else None,
        sample="s",
        assay="bs",
        output=tmp_path / "out",
    )
    assert extract_rows(read_calls(tmp_path / "out")) == [("c", 0, 2, 3, 4), ("lambda", 4, 5, 0, 9)]


CEGX_TABLE = (
    "sequence_name\tbase_position\tbase_iupac\tbase_modified\tshort_description\n"
    "SQ\t4\tT\tT\t\nSQ\t5\tC\t3\t5hmC+\nSQ\t6\tG\t2\t5mC-\nSQ\t7\tC\tC\tC+\nSQ\t9\tC\t5\t5fC+\n"
)


def test_the_cegx_control_table_counts_from_1_and_has_no_5fc_state(tmp_path):
    (tmp_path / "controls").write_text(CEGX_TABLE)
    controls = read_controls(tmp_path / "controls")
    assert controls.spans.to_frame().to_numpy().tolist() == [
        ["SQ", 4, 5],
        ["SQ", 5, 6],
        ["SQ", 6, 7],
    ]
    assert controls.state.tolist() == [2, 1, 0]


def test_calls_at_5fc_controls_are_not_taken_for_the_sample(read, tmp_path):
    (tmp_path / "controls").write_text(CEGX_TABLE)
    text = "SQ\t5\t5\t100\t4\t0\nSQ\t9\t9\t0\t0\t4\n"
    assert read(text, controls=tmp_path / "controls") == [("SQ", 4, 5, 4, 4)]
