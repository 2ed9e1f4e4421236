"""Files of other tools that were once misread, with the values that their producers mean."""

import pytest

from methquant.io import open_reads, read_calls, read_controls, read_genome
from methquant.qsea import count_library


@pytest.fixture
def directory(reference_data):
    return reference_data / "failing_inputs"


@pytest.mark.parametrize(
    ("name", "options", "methylated", "total"),
    [
        ("modbam2bed/filtered_reads.bed", {}, 11, 18),
        ("modbam2bed/nan_row.bed", {}, 11, 18),
        ("call_tables/methylkit_fractions.txt", {}, 2200, 4000),
        ("call_tables/dss.txt", {}, 140, 200),
        ("modkit/motif_labels.bed", {}, 744, 930),
        ("modkit/combined_code.bed", {}, 140, 200),
        ("modkit/h_rows_only.bed", {}, 140, 200),
        ("alignments/mate_names_differ.bam", {}, 1040, 1362),
        ("alignments/pbat.sam.gz", {"ignore_start": 9}, 0, 2126),
    ],
)
def test_call_totals(directory, name, options, methylated, total):
    calls = read_calls(directory / name, **options)
    assert (calls.methylated.sum(), calls.total.sum()) == (methylated, total)


def test_dragen_without_xm_gives_the_totals_of_its_cytosine_report(directory):
    genome = directory / "alignments/dragen_reference.fa.gz"
    calls = read_calls(directory / "alignments/dragen_without_xm.bam", genome=genome)
    assert (len(calls), calls.methylated.sum(), calls.total.sum()) == (235, 364, 389)


def test_nanopore_positions_with_a_row_on_each_strand_count_once(directory):
    path = directory / "modkit/HG002_nanopore_test.bedMethyl.gz"
    assert len(read_calls(path, keep_strands=True)) == 1920


def test_one_modkit_file_gives_both_marks(directory):
    calls = read_calls(directory / "modkit/both_marks.bed.gz", assay="nanopore")
    assert calls.hydroxymethylated.sum() / calls.total.sum() == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize(
    ("name", "count", "mean_length"),
    [("bowtie2_local_read_through.sam.gz", 100, 120), ("dovetail.sam", 2, (300 + 103) / 2)],
)
def test_overlapping_pairs_are_counted(directory, name, count, mean_length):
    genome = read_genome(directory / "alignments/genome.fa")
    library = count_library([open_reads(directory / "alignments" / name)], genome, pairs="oriented")
    assert library.stats["fragments"] == count
    assert library.stats["fragment_length"] == pytest.approx(mean_length, abs=0.5)


def test_the_cegx_control_table(directory):
    controls = read_controls(directory / "controls/oxBS_controls-v1.0.txt")
    assert [int((controls.state == state).sum()) for state in range(3)] == [89, 79, 20]
    assert len(controls.ignored) == 2
