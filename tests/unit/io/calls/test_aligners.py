"""What differs between bisulfite aligners: tags, mate names, mate flags, overlaps and CRAM."""

import gzip
import random

import numpy as np
import pytest

from methquant import InputError
from methquant.io import CallsFile, read_calls
from tests.support.bisulfite import format_alignment, simulate_reads, write_reads
from tests.support.calls import SEQUENCES, extract_rows, write_genome
from tests.support.reads import format_fasta


@pytest.fixture
def call(tmp_path):
    def call_lines(lines, programs=(), sort_order=None, **options):
        path = write_reads(tmp_path / "reads", lines, programs=programs, sort_order=sort_order)
        return extract_rows(read_calls(path, genome=genome, keep_strands=True, **options))

    genome = write_genome(tmp_path)
    return call_lines


def remove_tag(line, tag):
    return "\t".join(cell for cell in line.split("\t") if not cell.startswith(f"{tag}:"))


def replace_name(line, name):
    return name + line[line.index("\t") :]


def format_mates(start, mate_start, cigar="100M"):
    """Return a forward read 1 and a reverse read 2 of the top strand, as Bismark tags them."""
    generator = np.random.default_rng(0)
    return [
        format_alignment("r", flag, "chr2", position, cigar, True, generator, "bismark", other)
        for flag, position, other in ((99, start, mate_start), (147, mate_start, start))
    ]


def list_cpgs(start, stop):
    return [index for index in range(start, stop) if SEQUENCES["chr2"][index : index + 2] == "CG"]


def test_xg_without_xm_is_called_against_the_genome_in_any_orientation(call):
    lines = simulate_reads("bismark", 100, paired=True)
    cells = [line.split("\t", 2) for line in lines]
    flipped = [f"{name}\t{int(flag) ^ 0x30}\t{rest}" for name, flag, rest in cells]
    assert call([remove_tag(line, "XM") for line in flipped]) == call(lines) != []


@pytest.mark.parametrize(
    "tags", [("YD:A:f", "YD:A:r"), ("ZS:Z:+-", "ZS:Z:--")], ids=["BISCUIT", "BSMAP"]
)
def test_a_strand_tag_overrides_the_flags(call, tags):
    lines = simulate_reads("bwa-meth", 100, paired=False)
    retagged = [line.replace("YD:Z:f", tags[0]).replace("YD:Z:r", tags[1]) for line in lines]
    assert call([line.replace("\t16\t", "\t0\t", 1) for line in retagged]) == call(lines) != []


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("XO:Z:+FW\tXM:Z:" + "-" * 100 + "\tXG:Z:CC_GATC_GA", "BS-Seeker2"),
        ("MM:Z:C+m,0;", "modkit pileup"),
        ("XM:i:0\tXG:i:0\tZS:i:5", "no bisulfite strand tag"),
    ],
)
def test_other_producers_are_not_taken_for_bismark(call, tags, message):
    line = format_mates(0, 0)[0].split("\tXM")[0]
    with pytest.raises(InputError, match=message):
        call([f"{line}\t{tags}"])


@pytest.mark.parametrize("aligner", ["bismark", "bwa-meth"])
@pytest.mark.parametrize("pattern", ["{0}/{1}", "{0}_{1}:N:0:ACGT", "SRR1.{0}.{1}_x", "{1}{0}"])
def test_mates_need_not_have_one_name(call, aligner, pattern):
    lines = simulate_reads(aligner, 40, paired=True)
    renamed = [
        replace_name(line, pattern.format(i // 2, i % 2 + 1)) for i, line in enumerate(lines)
    ]
    random.Random(0).shuffle(renamed)
    assert call(renamed) == call(lines)


def test_dovetailed_ends_count_unless_bismark_aligned_them(cli, call, tmp_path):
    lines = format_mates(300, 220)
    assert list_cpgs(220, 300)
    assert [(row[1], row[4]) for row in call(lines)] == [(i, 1) for i in list_cpgs(220, 400)]
    assert [row[1] for row in call(lines, ["ID:Bismark"])] == list_cpgs(300, 400)
    cli("oxbs import", calls=tmp_path / "reads", sample="s", assay="bs", output=tmp_path / "out")
    assert CallsFile(tmp_path / "out").metadata["files"][0]["dropped"] == {
        "dovetail": len(list_cpgs(220, 300)),
        "mate_overlap": len(list_cpgs(300, 320)),
    }


@pytest.mark.parametrize(
    ("option", "is_read1_first", "sort_order"),
    [("--pbat", True, None), ("--pbat", False, "coordinate"), ("--non_directional", True, None)],
)
def test_read_1_of_a_complementary_pair_has_the_second_mate_flag(
    call, option, is_read1_first, sort_order
):
    read2, read1 = format_mates(0, 500)
    lines = [read1, read2] if is_read1_first else [read2, read1]
    program = f'ID:Bismark\tCL:"bismark {option} -1 a.fq -2 b.fq"'
    rows = call(lines, [program], sort_order, ignore_start=100)
    assert [row[1] for row in rows] == list_cpgs(0, 100) != []


def test_sorted_non_directional_pairs_cannot_be_trimmed_by_mate(call):
    arguments = format_mates(0, 500), ['ID:Bismark\tCL:"bismark --non_directional -1 a -2 b"']
    with pytest.raises(InputError, match="do not tell read 1 from read 2"):
        call(*arguments, "coordinate", ignore_start=5)
    assert call(*arguments, "coordinate", ignore_start=5, ignore_start_r2=5)


@pytest.mark.parametrize("genome_format", ["parquet", "gzip", "without chr", "subset"])
def test_cram_is_decoded_against_any_form_of_the_genome(cli, call, tmp_path, genome_format):
    lines = simulate_reads("bwa-meth", 50, paired=True)
    expected = call(lines)
    (original := tmp_path / "original.fa").write_text(text := format_fasta(SEQUENCES))
    cram = write_reads(tmp_path / "reads.cram", lines, kind="cram", reference=original)
    (index := tmp_path / "original.fa.fai").unlink()
    genome = tmp_path / "genome.dat"
    if genome_format == "parquet":
        cli("genome", genome=original, output=genome)
    elif genome_format == "gzip":
        genome.write_bytes(gzip.compress(text.encode()))
    elif genome_format == "subset":
        genome.write_text(format_fasta({"chr2": SEQUENCES["chr2"]}))
        expected = [row for row in expected if row[0] == "chr2"]
    else:
        genome.write_text(text.replace(">chr", ">"))
        expected = [(row[0][3:], *row[1:]) for row in expected]
    assert extract_rows(read_calls(cram, genome=genome, keep_strands=True)) == expected
    assert not index.exists()


def test_cram_rejects_another_sequence_and_needs_a_genome(tmp_path):
    lines = simulate_reads("bismark", 5, paired=False)
    cram = write_reads(tmp_path / "a.cram", lines, kind="cram", reference=write_genome(tmp_path))
    reversed_genome = write_genome(tmp_path, {name: text[::-1] for name, text in SEQUENCES.items()})
    with pytest.raises(InputError, match="'chr2' has another sequence in the genome"):
        read_calls(cram, genome=reversed_genome)
    with pytest.raises(InputError, match="is CRAM, which needs its reference"):
        read_calls(cram)
