import functools
import gzip
import random

import numpy as np
import pytest

from methquant import InputError
from methquant.io import CallsFile, read_calls
from methquant.io.reads.bam import Alignments
from tests.support.bisulfite import (
    compute_expected_calls,
    format_alignment,
    simulate_reads,
    write_reads,
)
from tests.support.calls import SEQUENCES, extract_rows, write_genome
from tests.support.reads import compress_bgzf

ALIGNERS = ("bismark", "bwa-meth")


@pytest.fixture
def genome(tmp_path):
    return write_genome(tmp_path)


@pytest.fixture
def call(tmp_path, genome):
    def call_lines(lines, kind="bam", **options):
        path = write_reads(tmp_path / "reads.dat", lines, kind=kind, reference=genome)
        return extract_rows(read_calls(path, **{"genome": genome, "keep_strands": True} | options))

    return call_lines


@pytest.mark.parametrize("aligner", ALIGNERS)
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    "filters",
    [
        {"min_base_quality": 0},
        {"min_base_quality": 20},
        {"min_base_quality": 5, "ignore_start": 3, "ignore_start_r2": 9, "ignore_end": 5},
    ],
)
def test_calls_equal_those_of_a_plain_caller(call, tmp_path, aligner, paired, filters):
    found = call(simulate_reads(aligner, 500, paired=paired), **filters)
    assert len(found) > 200
    assert set(found) == compute_expected_calls(tmp_path / "reads.dat", **filters)


@pytest.mark.parametrize("aligner", ALIGNERS)
def test_order_container_and_chunks_do_not_matter(call, tmp_path, genome, monkeypatch, aligner):
    lines = simulate_reads(aligner, 400, paired=True)
    expected = call(lines)
    assert call(lines, "sam") == call(lines, "cram") == expected
    random.Random(1).shuffle(lines)
    path = write_reads(tmp_path / "shuffled.bam", lines)
    path.write_bytes(compress_bgzf(gzip.decompress(path.read_bytes()), block=3000))
    monkeypatch.setattr(
        Alignments, "iter_chunks", functools.partialmethod(Alignments.iter_chunks, 3000)
    )
    assert len(list(Alignments(path).iter_chunks())) > 10
    assert extract_rows(read_calls(path, genome=genome, keep_strands=True)) == expected


def test_bismark_needs_no_genome(call):
    lines = simulate_reads("bismark", 200, paired=True)
    assert call(lines, genome=None, keep_strands=False) == call(lines, keep_strands=False)


@pytest.mark.parametrize(("plus", "flag"), [(True, 0), (False, 16)])
def test_the_ends_of_a_single_pbat_read_are_those_that_were_sequenced(call, plus, flag):
    """Bismark gives a read of a complementary strand the flag of the original one."""
    line = format_alignment("r", flag, "chr2", 0, "400M", plus, np.random.default_rng(0), "bismark")
    assert all((start >= 200) == plus for _, start, *_ in call([line], ignore_start=200))
    line = line.replace("XR:Z:CT", "XR:Z:GA")
    assert all((start < 200) == plus for _, start, *_ in call([line], ignore_start=200))


def replace_cell(line, column, value):
    cells = line.split("\t")
    return "\t".join([*cells[:column], str(value), *cells[column + 1 :]])


def test_each_read_that_is_left_out_is_counted_by_its_reason(cli, tmp_path, genome):
    good = simulate_reads("bwa-meth", 50, paired=False)
    bad = [replace_cell(good[0], 1, flag) for flag in (4, 256, 2048, 512, 1024, 1)]
    for name, lines in (("good", good), ("all", [*good, *bad, replace_cell(good[0], 4, 9)])):
        reads, output = write_reads(tmp_path / f"{name}.bam", lines), tmp_path / name
        options = {"sample": "a", "assay": "bs", "min_base_quality": 0}
        cli("oxbs import", calls=reads, genome=genome, output=output, **options)
    assert extract_rows(read_calls(tmp_path / "all")) == extract_rows(read_calls(tmp_path / "good"))
    once = dict.fromkeys(["unmapped", "failed", "duplicate", "discordant", "low_mapq"], 1)
    assert CallsFile(tmp_path / "all").metadata["files"][0]["dropped"] == once | {"secondary": 2}


@pytest.mark.parametrize("aligner", ALIGNERS)
def test_a_control_cytosine_is_called_outside_cpgs(call, tmp_path, aligner):
    at = SEQUENCES["chr2"].index("CAT", 100)
    (tmp_path / "controls.bed").write_text(f"chr2\t{at}\t{at + 1}\tC\n")
    lines = [format_alignment("r", 0, "chr2", 0, "400M", True, np.random.default_rng(0), aligner)]
    options = {"min_base_quality": 0}
    added = set(call(lines, controls=tmp_path / "controls.bed", **options))
    assert [row[:3] for row in added - set(call(lines, **options))] == [("chr2", at, at + 1)]


@pytest.mark.parametrize(
    ("aligner", "change", "message"),
    [
        ("bismark", lambda line: line.split("\tXM")[0], "no bisulfite strand tag"),
        ("bismark", lambda line: line.replace("XM:Z:", "XM:Z:."), "tags or CIGAR do not fit"),
        ("bwa-meth", lambda line: line[:-1] + "f", "do not fit a directional library"),
        (
            "bwa-meth",
            lambda line: replace_cell(line, 4, 0),
            "no call is left .*low mapping quality",
        ),
    ],
)
def test_reads_that_cannot_be_called_are_refused(call, aligner, change, message):
    with pytest.raises(InputError, match=r"reads\.dat: .*" + message):
        call(map(change, simulate_reads(aligner, 50, paired=False)))


def test_another_build_and_a_cut_file_are_refused(tmp_path):
    path = write_reads(tmp_path / "reads.bam", simulate_reads("bismark", 50, paired=False))
    longer = write_genome(tmp_path, {name: bases + "A" for name, bases in SEQUENCES.items()})
    with pytest.raises(InputError, match="has 4,000 bases, but 4,001 in the genome"):
        read_calls(path, genome=longer)
    path.write_bytes(path.read_bytes()[:-28])
    with pytest.raises(InputError, match="truncated"):
        read_calls(path)
