import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from methquant import Genome, InputError, Intervals, set_threads
from methquant.cli.qsea.count import CountOptions
from methquant.core.bitset import WORD
from methquant.core.genome import GENOME_CHUNK_SIZE
from methquant.io import open_reads, read_genome, read_library
from methquant.io.stage_files.library import LibraryFile
from methquant.qsea import count_fragments, count_library
from tests.support.reads import (
    compute_expected_counts,
    format_fasta,
    format_pair,
    format_read,
    generate_fragments,
    generate_sequence,
    write_alignments,
)

LENGTHS = {"chr1": 6100, "chr2": 3030}
SEQUENCES = {name: generate_sequence(length, length) for name, length in LENGTHS.items()}
GENOME = Genome.from_sequences(SEQUENCES)
FRAGMENTS = generate_fragments(LENGTHS, 400)


@pytest.fixture
def count(tmp_path):
    def count_lines(lines, lengths=LENGTHS, genome=GENOME, programs=(), **options):
        path = write_alignments(tmp_path / "reads", lengths, lines, programs=programs)
        library = count_library([open_reads(path)], genome, **options)
        assert sum(library.ledger.values()) == library.stats["records"] == len(lines)
        assert library.counts.sum() == library.stats["fragments"]
        return library

    return count_lines


@pytest.fixture
def files(tmp_path):
    (genome := tmp_path / "genome.fa").write_text(format_fasta(SEQUENCES))
    reads = write_alignments(tmp_path / "reads.dat", LENGTHS, format_pairs(FRAGMENTS))
    return {"alignments": reads, "genome": genome, "sample": "s", "output": tmp_path / "out.dat"}


def format_pairs(fragments):
    return [line for *span, reverse in fragments for line in format_pair(*span, reverse=reverse)]


def make_intervals(rows):
    return Intervals.from_frame(pd.DataFrame(rows, columns=["chrom", "start", "end"]))


def get_filter_counts(library):
    return {reason: number for reason, number in library.ledger.items() if number}


def list_nonzero_windows(library):
    frame = library.to_frame()
    return frame[frame["count"] > 0].drop(columns="end").to_numpy().tolist()


def test_simulated_study_counts_as_in_r(reference_data):
    study = reference_data / "simulated_study"
    genome = read_genome(study / "genome.fa.gz")
    counts = pd.read_csv(study / "expected/counts.tsv.gz", sep="\t")
    for row in pd.read_csv(study / "expected/libraries.tsv", sep="\t").itertuples():
        library = count_library([open_reads(study / f"{row.sample}.bam")], genome, published=True)
        expected = counts[["chrom", "start", "end", row.sample]].to_numpy().tolist()
        assert library.to_frame().to_numpy().tolist() == expected
        for name in ("fragments", "fragment_length", "fragment_sd"):
            assert library.stats[name] == pytest.approx(getattr(row, name), rel=1e-6)


@pytest.mark.parametrize(
    ("duplicates", "column"),
    [("position", "by_position"), ("flag", "by_flag"), ("keep", "keep_all"), ("auto", "by_flag")],
)
def test_real_cfmedip_reads(cli, reference_data, tmp_path, duplicates, column):
    directory = reference_data / "cfmedip_reads"
    cli(
        "qsea count",
        alignments=directory / "medipipe_A_L001_BACs.bam",
        genome=directory / "arabidopsis_BACs.fa",
        sample="A",
        duplicates=duplicates,
        output=tmp_path / "out",
    )
    expected = pd.read_csv(directory / "expected_bac_counts.tsv", sep="\t")
    expected = expected[["chrom", "start", "end", column]].to_numpy().tolist()
    assert pd.read_parquet(tmp_path / "out").to_numpy().tolist() == expected


def test_each_record_has_one_filter_reason(count):
    lines = [format_read("chr1", 9, flag) for flag in (256, 2048, 512, 4)]
    lines += format_pair("chr1", 100, 200, flag=0) + format_pair("chr1", 100, 200, mapq=9)
    lines += (
        format_pair("chr1", 100, 501) + format_pair("chr1", 100, 79) + format_pair("F19K16", 0, 100)
    )
    lines += (
        format_pair("extra", 0, 100)
        + format_pair("chr1", 1000, 200) * 2
        + format_pair("chr2", 100, 200)
    )
    lines += [*format_pair("chr1", 6000, 100), format_read("chr1", 10)]
    library = count(
        lines,
        LENGTHS | {"F19K16": 500, "extra": 500},
        blacklist=make_intervals([("2", 199, 201)]),
        min_mapq=10,
        min_fragment=80,
        max_fragment=500,
        published=True,
    )
    assert library.ledger == dict.fromkeys(library.ledger, 1) | {
        "second_mate": 10,
        "fragment_size": 2,
    }


def test_a_centre_rounds_halves_to_even(count):
    library = count(format_pair("chr1", 199, 101) + format_pair("chr1", 448, 103, reverse=True))
    assert list_nonzero_windows(library) == [["chr1", 0, 1], ["chr1", 500, 1]]


def test_a_reverse_read_is_placed_by_its_aligned_end(count):
    clipped = format_read("chr1", 300, 83, cigar="40M10S", tlen=-182)
    deleted = format_read("chr1", 800, 16, cigar="20M10D20M")
    library = count([clipped, deleted], fragment_length=200)
    assert list_nonzero_windows(library) == [["chr1", 0, 1], ["chr1", 750, 1]]


@pytest.mark.parametrize(
    ("programs", "flag", "options", "policy"),
    [
        ([], 0, {}, "position"),
        ([], 1024, {}, "flag"),
        ([], 1024, {"published": True}, "position"),
        (["ID:MarkDuplicates\tCL:MarkDuplicates REMOVE_DUPLICATES=true"], 0, {}, "flag"),
        (["ID:samtools.2\tPN:samtools\tCL:/opt/samtools markdup -r a b"], 0, {}, "flag"),
        (["ID:x\tCL:umi_tools dedup -I a.bam"], 0, {}, "flag"),
        (["ID:samtools\tCL:samtools sort s1.dedup.bam"], 0, {}, "flag"),
        (["ID:samtools\tCL:samtools sort -o s1_before_dedup.bam"], 0, {}, "position"),
        (["ID:bwa\tCL:/dedup/bwa mem /bismark/markdup/genome.fa a.fq"], 0, {}, "position"),
    ],
)
def test_auto_trusts_flags_only_after_duplicates_were_handled(
    count, programs, flag, options, policy
):
    lines = format_pair("chr1", 0, 200) * 3 + format_pair("chr1", 0, 200, flag=2 + flag)
    library = count(lines + format_pair("chr1", 0, 200, reverse=True), programs=programs, **options)
    assert library.stats["duplicates"] == policy
    assert library.counts[0] == (2 if policy == "position" else 4 if flag else 5)
    assert library.stats["duplicate_share"] == pytest.approx(1 - library.counts[0] / 5)


def test_oriented_pairs_need_no_proper_flag(count):
    lines = format_pair("chr1", 0, 420, flag=0) + format_pair(
        "chr1", 500, 420, flag=0, reverse=True
    )
    lines += [
        *format_pair("chr1", 0, 1001),
        format_read("chr1", 0, 65, tlen=200),
    ]  # Too long; both forward.
    lines += [
        format_read("chr1", 300, 97, tlen=-200),
        format_read("chr1", 0, 97, mate="chr2", tlen=200),
    ]
    expected = {"second_mate": 3, "improper_pair": 3, "fragment_size": 1, "counted": 2}
    assert get_filter_counts(count(lines, pairs="oriented")) == expected


def test_single_reads_are_extended_from_their_five_prime_end(count):
    lines = [
        format_read("chr1", 149),
        format_read("chr1", 149, cigar="30M"),
        format_read("chr1", 150),
    ]
    lines += [format_read("chr2", 10, 16), format_read("chr2", 50, 16), format_read("chr2", 2970)]
    library = count(lines, fragment_length=200)
    assert list_nonzero_windows(library) == [["chr1", 0, 1], ["chr1", 250, 1], ["chr2", 0, 1]]
    assert get_filter_counts(library) == {"duplicate": 1, "outside_windows": 2, "counted": 3}
    assert (library.stats["fragment_length"], library.stats["fragment_sd"]) == (200, 20)


def test_single_reads_among_pairs_take_the_pairs_length(count):
    library = count([*format_pair("chr1", 0, 300), format_read("chr2", 100)])
    assert list_nonzero_windows(library) == [["chr1", 0, 1], ["chr2", 250, 1]]


def test_lanes_are_pooled_before_duplicates_go(cli, files, tmp_path):
    cli("qsea count", **files)
    whole = read_library(files["output"])
    files["alignments"] = [
        write_alignments(tmp_path / "1", LENGTHS, format_pairs(FRAGMENTS[:300])),
        write_alignments(
            tmp_path / "2", dict(reversed(LENGTHS.items())), format_pairs(FRAGMENTS[200:])
        ),
    ]
    cli("qsea count", **files)
    pooled = read_library(files["output"])
    assert (
        pooled.counts.tolist()
        == whole.counts.tolist()
        == compute_expected_counts(FRAGMENTS, whole.windows)
    )
    assert pooled.ledger["duplicate"] == 100


SPANS = st.lists(
    st.tuples(st.sampled_from(list(LENGTHS)), st.integers(0, 3000), st.integers(0, 900)), max_size=6
)


@settings(max_examples=40)
@given(SPANS, SPANS, st.integers(40, 300))
def test_regions_and_blacklist_against_sets_of_bases(targets, blacklisted, width):
    def collect_bases(spans, contig):
        return {b for c, start, size in spans if c == contig for b in range(start, start + size)}

    targets, windows = [*targets, ("chr1", 5000, 700)], []
    for contig, length in LENGTHS.items():
        inside, blacklisted_bases, run = (
            collect_bases(targets, contig),
            collect_bases(blacklisted, contig),
            0,
        )
        for base in range(length):
            run = run + 1 if base in inside else 0
            if (
                run
                and run % width == 0
                and blacklisted_bases.isdisjoint(range(base + 1 - width, base + 1))
            ):
                windows.append([contig, base + 1 - width, base + 1])
    regions, blacklist = (
        make_intervals([(c, start, start + size) for c, start, size in spans])
        for spans in (targets, blacklisted)
    )
    table = pd.DataFrame(
        [(c, s, s + n) for c, s, n, _ in FRAGMENTS], columns=["chrom", "start", "end"]
    )
    library = count_fragments(
        table, GENOME, regions=regions, blacklist=blacklist, window=width, duplicates="keep"
    )
    assert library.windows.to_frame().to_numpy().tolist() == windows
    assert library.counts.tolist() == compute_expected_counts(FRAGMENTS, library.windows)
    blacklisted_bases = {contig: collect_bases(blacklisted, contig) for contig in LENGTHS}
    lost = sum(
        start + round(n / 2) in blacklisted_bases[contig] for contig, start, n, _ in FRAGMENTS
    )
    assert library.ledger["blacklisted"] == lost
    assert library.bins.values["fragments"].sum() == len(FRAGMENTS) - lost
    usable = [n - len(blacklisted_bases[contig] & set(range(n))) for contig, n in LENGTHS.items()]
    assert library.bins.values["usable"].tolist() == usable


NAMES = "1 chrX scaffold_7 chrM MT chrUn_gl000220 chr1_KI270706v1_random GL000192.1 chrEBV F19K16"


@pytest.mark.parametrize(
    ("choice", "chosen"),
    [
        (None, ["1", "chrX", "scaffold_7"]),
        ("all", NAMES.split()),
        ("X, chr1", ["1", "chrX"]),
        ("GL*,1", ["1", "GL000192.1"]),
    ],
)
def test_choice_of_contigs(count, choice, chosen):
    genome = Genome.from_sequences(dict.fromkeys(NAMES.split(), generate_sequence(300)))
    library = count(format_pair("chr1", 0, 100), {"chr1": 300}, genome, contigs=choice)
    assert list(library.windows.contigs) == chosen
    assert library.counts.tolist() == [1] + [0] * (len(chosen) - 1)


def test_a_contig_that_the_file_lacks_is_named(count, caplog):
    count(format_pair("chr1", 0, 100), {"chr1": LENGTHS["chr1"]})
    assert "does not list 'chr2'" in caplog.text


def test_a_hundred_thousand_contigs(count):
    sequences = dict.fromkeys((f"scaffold{i}" for i in range(100_000)), "ACGT" * 16)
    lines = format_pair("scaffold99999", 0, 60) + format_pair("scaffold7", 4, 60)
    library = count(
        lines, dict.fromkeys(sequences, 64), Genome.from_sequences(sequences), window=64
    )
    assert np.flatnonzero(library.counts).tolist() == [7, 99_999]
    assert library.stats["cpg_coverage"] == pytest.approx(30 / 1_600_000)


def test_contigs_beyond_two_to_the_29th(count):
    chunk = Genome.from_sequences({"": "ACGT" * (GENOME_CHUNK_SIZE // 4)}).get_chunk(0)
    lengths = {"huge": 2**31 - WORD, "next": 2**31 - WORD, "last": 2**30}
    genome = Genome(tuple(lengths), np.array(list(lengths.values())), "", lambda _: chunk)
    lines = format_pair("last", 2**29 + 2**28, 200) + format_pair("last", 0, 200)
    library = count(lines, lengths, genome, window=2**20, contigs="last")
    assert list_nonzero_windows(library) == [["last", 0, 1], ["last", 2**29 + 2**28, 1]]
    assert library.stats["relh"] == pytest.approx(1)


def test_the_file_keeps_the_library_at_any_thread_count(cli, files):
    files["sample"] = "Müller 001"
    cli("qsea count", **files, threads=3)
    first = files["output"].read_bytes()
    cli("qsea count", **files, threads=1)
    assert files["output"].read_bytes() == first
    set_threads(2)
    made, kept = (
        count_library([open_reads(files["alignments"])], GENOME),
        read_library(files["output"]),
    )
    assert (kept.stats, kept.ledger, kept.curves) == (made.stats, made.ledger, made.curves)
    pd.testing.assert_frame_equal(kept.to_frame(), made.to_frame())
    pd.testing.assert_frame_equal(kept.bins.to_frame(), made.bins.to_frame())
    file = LibraryFile(files["output"])
    assert (file.sample, file.metadata["genome"]) == ("Müller 001", GENOME.digest)
    assert file.metadata["grid"] == made.windows.compute_digest()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": " "}, "--sample is empty"),
        ({"window": 7000}, "no window of 7000 bases fits"),
        ({"contigs": "chr1,chr9"}, "--contigs names 'chr9'"),
        ({"min_fragment": 2000, "pairs": "oriented"}, "--min-fragment is above --max-fragment"),
        ({"min_mapq": 61}, "no fragment is left to count (400 second mate, 400 low mapq)"),
        ({"pattern": "C-G"}, "--pattern must be"),
    ],
)
def test_options_that_cannot_work(run_failing_command, files, options, message):
    assert message in run_failing_command("qsea count", **files | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"window": 10}, "`window` gives over"), ({"cnv_window": 1000}, "`cnv_window` gives over")],
)
def test_a_grid_beyond_the_limits_is_refused_at_once(options, message):
    genome = Genome(("c",), np.array([10**10]), "", None)
    with pytest.raises(InputError, match=message):
        count_library([], genome, **options)


@pytest.mark.parametrize(
    ("lengths", "message"),
    [
        ({"chr1": 6100, "chr2": 3031}, "contig 'chr2' has 3,031 bases, but 3,030 in the genome"),
        ({"NC_1": 6100}, "is on contigs 'NC_1', but the study is on 'chr1', 'chr2'"),
    ],
)
def test_another_build_is_refused_by_its_header(run_failing_command, files, lengths, message):
    write_alignments(files["alignments"], lengths, [])
    assert message in run_failing_command("qsea count", **files)
    with pytest.raises(InputError, match=message):
        CountOptions().check_alignments([files["alignments"]], files["genome"])


def test_a_blacklist_of_another_build_is_refused(run_failing_command, files, tmp_path):
    (bed := tmp_path / "b.bed").write_text("chr1\t10\t20\nchr2\t4000\t4100\n")
    assert "--blacklist reaches base 4,000 of 'chr2'" in run_failing_command(
        "qsea count", **files, blacklist=bed
    )


def test_a_file_given_twice_is_refused(run_failing_command, files, tmp_path):
    (link := tmp_path / "link").symlink_to(files["alignments"])
    assert "given twice" in run_failing_command(
        "qsea count", **files | {"alignments": [link, link.resolve()]}
    )
