import gzip
import random
from dataclasses import replace

import openpyxl
import pyarrow.parquet as pq
import pytest

from methquant import InputError
from methquant.io import CallsFile, read_calls
from methquant.io.calls import text_reader as call_text
from methquant.oxbs import join_calls
from methquant.oxbs.sequencing import accumulator
from tests.support import calls as written
from tests.support.calls import (
    WRITERS,
    as_sites,
    extract_rows,
    merge_strands,
    simulate_cytosines,
    write_text,
)
from tests.support.reads import generate_sequence

CPGS = simulate_cytosines()
EVERY_CONTEXT = simulate_cytosines(contexts=("CG", "CHH"))
MERGED = as_sites(merge_strands(CPGS), 2)
UNLABELLED = ("bismark", "bismark-zero", "methyldackel")
NEED_A_GENOME = ("bismark-merged", "cytosine-report-zero")


@pytest.fixture
def genome(tmp_path):
    return written.write_genome(tmp_path)


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "calls.dat"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return extract_rows(read_calls(path, **options))

    return read_content


def format_calls(kind, calls=CPGS):
    return written.call_text(kind, calls)


@pytest.mark.parametrize("kind", WRITERS)
def test_the_same_calls_in_every_format_give_one_result(read, genome, kind):
    assert read(format_calls(kind), genome=genome) == MERGED
    assert read(gzip.compress(format_calls(kind).encode()), genome=genome) == MERGED


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind not in NEED_A_GENOME])
def test_without_a_genome_strands_are_merged_only_where_the_file_names_them(read, kind):
    found = [
        ("chr" + chrom.removeprefix("chr"), *rest) for chrom, *rest in read(format_calls(kind))
    ]
    assert found == (as_sites(CPGS, 1) if kind in UNLABELLED else MERGED)


@pytest.mark.parametrize("kind", ["bismark", "cytosine-report", "methylkit", "cgmap"])
def test_strands_can_be_kept_apart(tmp_path, genome, kind):
    calls = read_calls(write_text(tmp_path, kind, CPGS), genome=genome, keep_strands=True)
    assert extract_rows(calls) == as_sites(CPGS, 1)
    assert calls.strand.tolist() == [1 if c.strand == "+" else -1 for c in CPGS if c.n]


@pytest.mark.parametrize("kind", ["bismark", "cytosine-report", "bedmethyl"])
def test_order_and_block_size_do_not_matter(read, genome, monkeypatch, kind):
    monkeypatch.setattr(call_text, "BLOCK_BYTES", 700)
    monkeypatch.setattr(accumulator, "CHUNK_ROWS", 1)
    monkeypatch.setattr(accumulator, "_SAMPLING_STEP", 2)
    assert read(format_calls(kind), genome=genome) == MERGED
    assert (
        read(format_calls(kind, random.Random(1).sample(CPGS, len(CPGS))), genome=genome) == MERGED
    )


SAVED = {
    "windows": lambda t: "\ufeff" + t.replace("\n", "\r\n"),
    "old mac": lambda t: t.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "empty rows": lambda t: "\n" + t.replace("\n", "\n\t\t\n", 3) + "\n\n",
    "header": lambda t: "My calls, run 2\nchr\tstart\tend\tpercent\tM\tU\n" + t,
    "commas and quotes": lambda t: t.replace("\t", ",").replace("chr2", '"chr2"'),
    "semicolons": lambda t: t.replace("\t", ";").replace(".", ","),
    "stray spaces": lambda t: t.replace("\t", " \t ").replace("\n", "\t\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(read, way):
    assert read(SAVED[way](format_calls("bismark"))) == as_sites(CPGS, 1)


def test_a_workbook_and_the_exponents_of_r(read, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["chr1", 100000, 100000, 25.0, 1, 3])
    workbook.save(tmp_path / "calls.xlsx")
    expected = [("chr1", 99999, 100000, 1, 4)]
    assert extract_rows(read_calls(tmp_path / "calls.xlsx")) == expected
    assert read("chr1\t1e+05\t1e+05\t2.5e1\t1.0\t3\n") == expected


class TestFormatsWithEqualColumns:
    def test_merged_coverage_is_not_taken_for_calls_on_the_g(self, read, genome):
        assert read(format_calls("bismark-merged"), genome=genome, keep_strands=True) == MERGED
        assert read(format_calls("bismark-merged"), call_format="bismark-merged") == MERGED
        with pytest.raises(
            InputError, match="`genome`, or `call_format` bismark-zero or bismark-m"
        ):
            read(format_calls("bismark-merged"))

    def test_a_few_sites_on_the_g_may_be_a_minus_strand_amplicon(self, read, genome):
        amplicon = [c for c in CPGS if c.strand == "-"][:12]
        options = {"genome": genome, "keep_strands": True}
        with pytest.raises(InputError, match="look alike; give `call_format`"):
            read(format_calls("bismark-zero", amplicon), **options)
        found = read(format_calls("bismark-zero", amplicon), call_format="bismark-zero", **options)
        assert found == as_sites(amplicon, 1)

    def test_methyldackel_is_not_read_as_coverage_even_without_its_track_line(self, read):
        assert read(format_calls("methyldackel").split("\n", 1)[1]) == as_sites(CPGS, 1)
        assert read(format_calls("methyldackel"), call_format="bismark-merged") == as_sites(CPGS, 1)

    @pytest.mark.parametrize("kind", ["dnmtools-merged", "bismark-merged-zero", "cgmap"])
    def test_merged_calls_join_all_the_reads_of_unmerged_ones(self, tmp_path, kind):
        joined = join_calls([read_calls(write_text(tmp_path, k, CPGS)) for k in (kind, "bismark")])
        assert joined.total.tolist() == [[n, n] for *_, n in MERGED]

    def test_strands_that_the_caller_merged_unmarked_cannot_be_kept_apart(self, read):
        with pytest.raises(InputError, match=r"no minus strand.*leave out `keep_strands`"):
            read(format_calls("dnmtools-merged"), keep_strands=True)

    def test_a_zero_based_report_is_settled_by_name_or_caught_by_its_partner(self, tmp_path):
        zero, one = (write_text(tmp_path, f"cytosine-report{z}", CPGS) for z in ("-zero", ""))
        assert extract_rows(read_calls(zero, call_format="cytosine-report-zero")) == MERGED
        with pytest.raises(InputError, match=r"moved by a base.*`genome`"):
            join_calls([read_calls(zero), read_calls(one)])

    def test_a_wrongly_named_origin_is_refused_by_the_genome(self, read, genome):
        with pytest.raises(InputError, match="one base to the right, so check `call_format`"):
            read(format_calls("cytosine-report-zero"), genome=genome, call_format="cytosine-report")

    def test_the_second_count_is_u_in_a_report_and_n_in_allc_and_cgmap(self, read):
        assert read("1\t101\t+\t5\t5\tCG\tCGT\n") == [("1", 100, 102, 5, 10)]
        assert read("1\t101\t+\tCGT\t5\t5\t1\n") == [("1", 100, 102, 5, 5)]
        assert read("1\tC\t101\tCG\tCG\t1.0\t5\t5\n") == [("1", 100, 102, 5, 5)]
        with pytest.raises(InputError, match=r"line 1: a level of 100.0% does not fit 5 .* of 10"):
            read("1\t101\t101\t100\t5\t5\n")

    def test_the_scale_comes_from_the_format_and_not_from_the_largest_level(self, read):
        assert read("c.101\tc\t101\tF\t200\t1.00\t99.00\n") == [("c", 100, 102, 2, 200)]
        assert read("c\t100\t+\tCpG\t1\t200\n") == [("c", 100, 102, 200, 200)]
        with pytest.raises(InputError, match=r"column 5 \(fraction .* from 0 to 1"):
            read("c\t100\t+\tCpG\t50\t200\n")

    def test_counts_win_over_a_cut_off_level(self, read):
        assert read("c\t100\t102\t66\t2000\t1000\n") == [("c", 100, 102, 2000, 3000)]

    def test_uncovered_sites_are_missing_and_not_unmethylated(self, read):
        assert read("c\t100\t+\tCpG\t0\t0\nc\t200\t+\tCpGx\t0\t3\n") == [("c", 200, 202, 0, 3)]

    @pytest.mark.parametrize(("assay", "methylated"), [("bs", 7), ("oxbs", 5), ("tab", 2)])
    def test_the_two_rows_of_modkit_share_one_depth(self, read, caplog, assay, methylated):
        rows = "c 100 101 h 10 . 100 101 0 10 20.00 2 3 5 0 0 0 0\n"
        rows += "c 100 101 m,CG,0 10 . 100 101 0 10 50.00 5 3 2 0 0 0 0\n"
        assert read(rows, assay=assay) == [("c", 100, 102, methylated, 10)]
        assert "measures 5mC and 5hmC directly" in caplog.text

    def test_bsmap_is_read_by_its_counts(self, read):
        row = "c\t101\t-\tCG\t1.000\t3.50\t4\t8\t7\t16\t0.4\t1.0\n"
        assert read(row) == [("c", 99, 101, 4, 8)]

    def test_coverage_of_all_contexts_needs_a_genome_or_the_users_word(self, read, genome):
        mixed = format_calls("bismark", EVERY_CONTEXT)
        cpgs = [c for c in EVERY_CONTEXT if c.context == "CG"]
        assert read(mixed, genome=genome) == as_sites(merge_strands(cpgs), 2)
        assert read(mixed, all_contexts=True) == as_sites(EVERY_CONTEXT, 1)
        with pytest.raises(InputError, match=r"mix CpG, CHG and CHH.*`genome`.*`all_contexts`"):
            read(mixed)

    def test_four_column_bedgraph_names_the_file_to_use(self, read):
        with pytest.raises(InputError, match=r"lacks the read counts; give Bismark's \.cov file"):
            read("track type=bedGraph\nc\t100\t101\t50\n")

    def test_neighbours_in_cgcg_go_to_their_own_cpgs(self, read, tmp_path):
        genome = written.write_genome(tmp_path, {"c": "TTCGCGTT"})
        rows = "c\t4\t4\t100\t1\t0\nc\t5\t5\t0\t0\t2\n"
        assert read(rows) == [("c", 3, 4, 1, 1), ("c", 4, 5, 0, 2)]
        assert read(rows, genome=genome) == [("c", 2, 4, 1, 1), ("c", 4, 6, 0, 2)]

    def test_the_assay_is_declared_and_never_guessed(self, run_failing_command, tmp_path):
        calls = write_text(tmp_path, "bismark", CPGS)
        line = run_failing_command("oxbs import", calls=calls, sample="a", output=tmp_path / "out")
        assert "needs --sample and --assay" in line


def test_unlabelled_rows_that_cannot_be_cpgs_stay_single(read):
    rows = "".join(f"x\tc\t{base}\tF\t4\t25\t75\n" for base in (11, 12, 21))
    assert read(rows) == [("c", 10, 11, 1, 4), ("c", 11, 12, 1, 4), ("c", 20, 22, 1, 4)]


@pytest.mark.parametrize("with_genome", [False, True])
@pytest.mark.parametrize("kind", ["cytosine-report", "methylkit", "cgmap"])
def test_control_cytosines_survive_in_any_context(read, tmp_path, genome, kind, with_genome):
    lambda_ = simulate_cytosines(contexts=("CG", "CHH"), sequences={"lambda": "TTCATTCGTTTTGTT"})
    lambda_ = [replace(c, m=1, n=2) for c in lambda_]
    controls = tmp_path / "controls.bed"
    controls.write_text("".join(f"lambda\t{at}\t{at + 1}\t5hmC\n" for at in (2, 6, 12)))
    found = read(
        format_calls(kind, CPGS + lambda_),
        genome=genome if with_genome else None,
        controls=controls,
    )
    assert found == MERGED + as_sites(lambda_, 1)


def test_a_long_control_keeps_only_its_cpgs(read, tmp_path):
    (tmp_path / "controls.bed").write_text("pUC19\t0\t2686\t5mC\n")
    rows = "pUC19\t11\t+\t9\t1\tCG\tCGT\npUC19\t21\t+\t0\t9\tCHH\tCAT\n"
    assert read(rows, controls=tmp_path / "controls.bed") == [("pUC19", 10, 12, 9, 10)]


def test_many_contigs_and_very_long_ones(read):
    rows = [(f"s{i}", 2**33 + i, 2**33 + i + 1, 1, 3) for i in range(1, 20_001)]
    lines = [f"{chrom}\t{end}\t{end}\t33.3\t1\t2\n" for chrom, _, end, *_ in rows]
    assert read("".join(sorted(lines))) == rows


GOOD = "c\t101\t101\t50\t1\t1\n"
REPORT = "c\t101\t+\t1\t1\tCG\tCGT\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('track type="bedGraph"\n', "holds no calls"),
        (">chr1\nACGT\n", "in no known format"),
        (GOOD.encode("utf-16"), "is UTF-16 text"),
        (b"c\xff" + GOOD.encode(), "not UTF-8 text"),
        (gzip.compress(GOOD.encode() * 99)[:-9], "truncated or corrupt"),
        ("c\t90\t90\t50\tone\t1\n" + GOOD, "line 1: .* in no known format"),
        (GOOD + "\nc\t201\t201\t50", "line 3: 4 cells where the Bismark coverage above has 6"),
        (GOOD + "c\t201\t201\t50\t-1\t1\n", r"line 2: column 5 \(methylated .* not a whole number"),
        (GOOD + "c\t201\t201\t50\t1,000\t1,000\n", "line 2: column 5 .* not a whole number"),
        (GOOD + "c\t2e20\t2e20\t50\t1\t1\n", "line 2: column 2 .* not a whole number"),
        (GOOD + "c\t201\t202\t50\t1\t1\n", "line 2: end - start is 1"),
        ("c\t0\t1000\t50\t1\t1\n", "line 1: end - start is 1000"),
        (GOOD + GOOD, "two rows for base 101 of 'c'"),
        ("c\t5\t+\tCGT\t6\t5\t1\n", "line 1: counts of 6 reads exceed the coverage of 5"),
        (
            "c 1 2 m 5 + 1 2 0 5 80 4 0 2 0 0 0 0\n",
            "line 1: counts of 6 reads exceed the coverage of 5",
        ),
        (REPORT + "c\t201\t?\t1\t1\tCG\tCGT\n", "line 2: column 3 .* is not a strand"),
        (REPORT.replace("101", "0"), "before the first base.*cytosine-report-zero"),
        (REPORT.replace("CG\t", "CHH\t"), "1 calls outside CpGs.*`all_contexts`"),
        ("c\t101\t101\t0\t0\t0\n", "no call is left .*1 rows without reads"),
        ('track description="x CHH methylation levels"\nc\t1\t2\t0\t0\t1\n', "give the CpG file"),
        ("c\tC\t101\tCG\tCG" + "\t1" * 10 + "\t0.5\n", "is an ATCGmap"),
        ("c 1 + CGT 0 9e8 1\nc 2 - CGT 0 9e8 1\n", "over 1,000,000,000 reads"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_by_name_and_place(read, content, message):
    with pytest.raises(InputError, match=r"calls\.dat.*" + message):
        read(content)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ({name: generate_sequence(5000, 9) for name in written.SEQUENCES}, "genome build"),
        (
            {name: bases[:2000] for name, bases in written.SEQUENCES.items()},
            "beyond its 2,000 bases",
        ),
        ({"scaffold": "ACGT"}, "is on contigs 'chr2', 'chr10'"),
    ],
)
def test_another_genome_is_refused(read, tmp_path, sequences, message):
    with pytest.raises(InputError, match=message):
        read(format_calls("bismark"), genome=written.write_genome(tmp_path, sequences))


def test_a_genome_that_fits_only_the_first_rows_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(call_text, "BLOCK_BYTES", 700)
    monkeypatch.setattr(call_text, "_EVIDENCE_ROWS", 10)
    genome = written.write_genome(tmp_path, written.SEQUENCES | {"chr10": "A" * 3000})
    with pytest.raises(InputError, match="on no cytosine of the genome; give the genome build"):
        read(format_calls("bismark"), genome=genome)


def test_import_adds_up_lanes_and_says_what_it_did(cli, run_failing_command, tmp_path):
    lanes = [write_text(tmp_path, kind, CPGS, kind) for kind in ("bismark", "allc")]
    output = tmp_path / "out.dat"
    cli("oxbs import", calls=lanes, sample="001", assay="oxbs", output=output)
    file = CallsFile(output)
    assert extract_rows(read_calls(output)) == [(*site, 2 * m, 2 * n) for *site, m, n in MERGED]
    assert extract_rows(file.read_contig(1)) == [
        r for r in extract_rows(file.read_rows()) if r[0] == "chr10"
    ]
    assert (file.sample, file.assay) == ("001", "oxbs")
    assert file.metadata["files"][1] == {
        "file": "allc",
        "format": "allc",
        "strands": "merged",
        "dropped": {"no_reads": sum(not c.n for c in CPGS)},
    }
    assert pq.read_schema(output).names == [
        "chrom",
        "start",
        "end",
        "methylated",
        "total",
        "strand",
    ]
    again = {"sample": "a", "assay": "bs", "output": tmp_path / "again"}
    assert "given twice" in run_failing_command("oxbs import", calls=lanes[:1] * 2, **again)
    assert "was made with --assay oxbs" in run_failing_command("oxbs import", calls=output, **again)
    assert "either --calls, or arrays" in run_failing_command("oxbs import", **again)
    assert not again["output"].exists()
