"""Files that the callers themselves wrote, against a plain reading of their columns."""

import gzip
from collections import Counter

import pytest

from methquant import InputError
from methquant.io import read_calls
from tests.support.calls import extract_rows

MM10, ECOLI, SIMULATED = "mm10.tiny.fa.gz", "Ecoli_NC_010473.fa.gz", "sim_reference.fasta.gz"


def convert_level(level, total, scale=1):
    return round(float(level) / scale * int(total)), int(total)


def make_coverage_parser(origin):
    return lambda c: (c[0], int(c[1]) - origin, int(c[4]), int(c[4]) + int(c[5]))


def parse_report(c):
    return c[0], int(c[1]) - 1, int(c[3]), int(c[3]) + int(c[4])


def parse_methylkit(c):
    return c[1], int(c[2]) - 1, *convert_level(c[5], c[4], 100)


def parse_dnmtools(c):
    return c[0], int(c[1]), *convert_level(c[4], c[5])


def parse_modkit(c):
    return c[0], int(c[1]), int(c[11]) + int(c[13]), int(c[9]) * (c[3] == "m")


# Lines above the rows, and a row's contig, 0-based position, methylated and total reads.
COLUMNS = {
    "formats/allc_P0_FB_1.tsv.gz": (0, lambda c: (c[0], int(c[1]) - 1, int(c[4]), int(c[5]))),
    "formats/bsbolt_4.cgmap.gz": (0, lambda c: (c[0], int(c[2]) - 1, int(c[6]), int(c[7]))),
    "formats/bsmap_methratio_paired.mr.gz": (
        1,
        lambda c: (c[0], int(c[1]) - 1, int(c[6]), int(c[7])),
    ),
    "formats/dnmtools_araTha1_simulated.counts.gz": (0, parse_dnmtools),
    "formats/dnmtools_methylome_a.counts.sym": (0, parse_dnmtools),
    "formats/encode_rrbs_H1.bed.gz": (
        0,
        lambda c: (c[0], int(c[1]), *convert_level(c[10], c[9], 100)),
    ),
    "formats/methylkit_test1.myCpG.txt.gz": (1, parse_methylkit),
    "formats/modkit_Hypo1.bed": (0, parse_modkit),
    "bisulfite_reads/bismark_pe.bismark.cov.gz": (0, make_coverage_parser(1)),
    "bisulfite_reads/bismark_se.bismark.cov.gz": (0, make_coverage_parser(1)),
    "bisulfite_reads/bismark_se.CpG_report.txt.gz": (0, parse_report),
    "bisulfite_reads/bismark_se.CX_report.txt.gz": (0, parse_report),
    "bisulfite_reads/methyldackel_mm10_CpG.bedGraph": (1, make_coverage_parser(0)),
    "bisulfite_reads/methyldackel_mm10_CpG.methylKit": (1, parse_methylkit),
    "bisulfite_reads/methyldackel_mm10_merged_CpG.bedGraph": (1, make_coverage_parser(0)),
    "bisulfite_reads/sim_bwameth_pe_CpG.bedGraph": (1, make_coverage_parser(0)),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_file_loads_to_the_counts_in_its_columns(reference_data, name):
    path, (header, cells) = reference_data / name, COLUMNS[name]
    content = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    rows = [cells(line.split()) for line in content.decode().splitlines()[header:]]
    calls = read_calls(path, all_contexts=True, keep_strands=not name.endswith(".sym"))
    assert Counter((c, s, m, n) for c, s, _, m, n in extract_rows(calls)) == Counter(
        row for row in rows if row[3]
    )
    merged = read_calls(path, all_contexts=True)
    assert merged.methylated.sum() == calls.methylated.sum()
    assert merged.total.sum() == calls.total.sum()


METHYLDACKEL_FILTERS = {"min_mapq": 10, "min_base_quality": 5}


@pytest.mark.parametrize("keep_strands", [False, True])
@pytest.mark.parametrize(
    ("bam", "genome", "calls", "options"),
    [
        ("bismark_se", MM10, "bismark_se.bismark.cov.gz", {}),
        ("bismark_se", MM10, "bismark_se.CpG_report.txt.gz", {}),
        ("bismark_se", MM10, "bismark_se.CX_report.txt.gz", {}),
        ("bismark_se", MM10, "bismark_se.CX_report.txt.gz", {"all_contexts": True}),
        ("bismark_se", MM10, "methyldackel_mm10_CpG.bedGraph", METHYLDACKEL_FILTERS),
        ("bismark_se", MM10, "methyldackel_mm10_CpG.methylKit", METHYLDACKEL_FILTERS),
        ("bismark_pe", ECOLI, "bismark_pe.bismark.cov.gz", {}),
        ("sim_bwameth_pe", SIMULATED, "sim_bwameth_pe_CpG.bedGraph", {}),
    ],
)
def test_our_calls_equal_the_callers_own(reference_data, bam, genome, calls, options, keep_strands):
    directory = reference_data / "bisulfite_reads"
    options = options | {"genome": directory / genome, "keep_strands": keep_strands}
    ours = extract_rows(read_calls(directory / f"{bam}.bam", **options))
    assert len(ours) > 100
    assert ours == extract_rows(read_calls(directory / calls, **options))


def test_merging_strands_gives_what_methyldackel_merges(reference_data):
    directory = reference_data / "bisulfite_reads"
    theirs = extract_rows(read_calls(directory / "methyldackel_mm10_merged_CpG.bedGraph"))
    assert extract_rows(read_calls(directory / "bismark_se.bam", **METHYLDACKEL_FILTERS)) == theirs
    assert extract_rows(read_calls(directory / "methyldackel_mm10_CpG.methylKit")) == theirs


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bisulfite_reads/bismark_se.bedGraph.gz", r"four-column bedGraph.*Bismark's \.cov file"),
        ("bisulfite_reads/sim_bwameth_pe.bam", "give `genome`"),
        (f"bisulfite_reads/{SIMULATED}", "in no known format"),
        ("formats/4207113116_A_Red.idat", "IDAT file; give arrays with `idat`"),
    ],
)
def test_files_without_counts_are_refused(reference_data, name, message):
    with pytest.raises(InputError, match=message):
        read_calls(reference_data / name)
