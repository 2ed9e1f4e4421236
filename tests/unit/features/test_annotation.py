"""Annotation and enrichment against plain loops."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from methquant import Intervals, features, io
from methquant.features.overlaps import OverlapIndex
from methquant.io.reference.feature_sets import read_feature_sets
from tests.support.results import read_tsv, write_bed


def intervals(rows):
    return Intervals.from_frame(pd.DataFrame(rows, columns=["chrom", "start", "end"]))


def make_random_rows(rng, count, longest, contigs=("chr1", "chr2")):
    starts = rng.integers(0, 200_000, count).tolist()
    return [(str(rng.choice(contigs)), s, s + int(rng.integers(1, longest))) for s in starts]


def overlap(one, other):
    return one[0] == other[0] and one[1] < other[2] and other[1] < one[2]


def has_overlap(region, others):
    return any(overlap(region, other) for other in others)


def test_overlaps_of_unsorted_and_nested_intervals():
    rng = np.random.default_rng(1)
    indexed, queries = (
        make_random_rows(rng, 150, 30_000),
        make_random_rows(rng, 90, 900, ("chr1", "chr3")),
    )
    expected = {
        (q, i)
        for q, query in enumerate(queries)
        for i, other in enumerate(indexed)
        if overlap(query, other)
    }
    found = OverlapIndex(intervals(indexed)).find_pairs(intervals(queries))
    assert set(zip(*found, strict=True)) == expected


@pytest.mark.parametrize("prefix", ["chr", ""])
def test_regions_get_their_contexts_genes_and_features(cli, tmp_path, prefix):
    rng = np.random.default_rng(2)
    genes = [
        (c, s, e + 900, f"G{i}", 0, "+-"[i % 2])
        for i, (c, s, e) in enumerate(make_random_rows(rng, 24, 12_000))
    ]
    islands, regions = (
        make_random_rows(rng, 20, 1500),
        make_random_rows(rng, 400, 1200, ("chr1", "chr2", "chr3")),
    )
    sites = [(*site, f"TF{i % 3}") for i, site in enumerate(make_random_rows(rng, 150, 400))]
    blocks = [(*g, g[1], g[2], 0, 2, "300,400", f"0,{g[2] - g[1] - 400}") for g in genes]
    respelt = {
        name: write_bed(tmp_path / name, [(prefix + row[0][3:], *row[1:]) for row in rows])
        for name, rows in {"genes": blocks, "islands": islands, "features": sites}.items()
    }
    bed, output = write_bed(tmp_path / "regions", regions), tmp_path / "out"
    cli("annotate", regions=bed, output=output, promoter_upstream=1500, **respelt)

    first = {g: g[1] if g[5] == "+" else g[2] - 1 for g in genes}
    promoter = {
        g: (g[0], at - 1500, at + 500) if g[5] == "+" else (g[0], at - 499, at + 1501)
        for g, at in first.items()
    }
    exons = [(c, a, b) for c, s, e, *_ in genes for a, b in ((s, s + 300), (e - 400, e))]
    layers = {"promoter": promoter.values(), "exon": exons, "intron": genes}
    seas = {"CpG island": islands, "CpG shore": [(c, s - 2000, e + 2000) for c, s, e in islands]}
    table = read_tsv(output).fillna({"genes": "", "features": ""})
    assert table["gene_context"].nunique() == 4
    for region, row in zip(regions, table.itertuples(), strict=True):
        assert (row.chrom, row.start, row.end) == region
        assert row.gene_context == next(
            (n for n in layers if has_overlap(region, layers[n])), "intergenic"
        )
        assert row.cpg_context == next(
            (n for n in seas if has_overlap(region, seas[n])), "open sea"
        )
        assert row.features == ",".join(sorted({s[3] for s in sites if overlap(region, s)}))
        members = {g[3] for g in genes if has_overlap(region, [g, promoter[g]])}
        assert set(row.genes.split(",")) - {""} == members
        if region[0] == "chr3":
            assert pd.isna(row.nearest_gene)
            continue
        middle = (region[1] + region[2] - 1) / 2
        gene = min((g for g in genes if g[0] == region[0]), key=lambda g: abs(first[g] - middle))
        distance = min(range(*region[1:]), key=lambda base: abs(base - first[gene])) - first[gene]
        assert (row.nearest_gene, row.tss_distance) == (gene[3], distance * int(gene[5] + "1"))


def test_enrichment_counts_windows_and_tests_regions():
    tested = Intervals.from_contig_bins(["chr1"], [100_000], 100, tails=False)
    starts = [*range(0, 8000, 1000), *range(50_000, 54_000, 1000), 70_000, 71_000]
    regions = intervals([("chr1", start, start + 300) for start in starts])
    change = np.array([0.3] * 12 + [-0.3] * 2)
    annotation = features.Annotation(features={"A": intervals([("chr1", 0, 10_000)])})
    table = features.feature_enrichment(tested, regions, change, annotation).set_index("direction")
    counts = ["tested", "tested_in_feature", "regions", "called", "called_in_feature"]
    assert table.loc["gained", counts].tolist() == [1000, 100, 12, 36, 24]
    assert table["fold_enrichment"].tolist() == pytest.approx([(8 / 12) / 0.1, 0])
    assert table["pvalue"].tolist() == pytest.approx([2 * binom.sf(7, 12, 0.1), 1])


def test_features_that_regions_meet_by_chance_are_not_enriched():
    rng = np.random.default_rng(3)
    tested = Intervals.from_contig_bins(["chr1"], [20_000_000], 250, tails=False)

    def draw_regions(count, sizes):
        starts = rng.choice(1999, count, replace=False) * 10_000 + rng.integers(0, 40, count) * 250
        return intervals([("chr1", s, s + 250 * rng.integers(*sizes)) for s in starts])

    annotation = features.Annotation(
        features={f"TF{i}": draw_regions(250, (10, 30)) for i in range(161)}
    )
    regions = draw_regions(300, (1, 20))
    table = features.feature_enrichment(tested, regions, rng.normal(size=300), annotation)
    assert len(table) == 2 * 161
    assert 0.005 < (table["pvalue"] < 0.05).mean() < 0.06
    assert table["fdr"].min() > 0.05


def test_islands_are_found_where_they_were_planted(tmp_path):
    rng = np.random.default_rng(4)

    def sea(length):
        return "".join(rng.choice(list("ACGT"), length)).replace("CG", "CA")

    def island(length):
        return (
            "CG" + "".join(rng.choice(list("ACGT"), length - 4, p=[0.15, 0.35, 0.35, 0.15])) + "CG"
        )

    at_rich = "CGATATAT" * 60
    one = (
        f"{sea(3000)}A{island(800).lower()}A{sea(3000)}{island(100)}{sea(3000)}{at_rich}{sea(900)}A"
    )
    # Halves of an island at the ends of two contigs are not one.
    (tmp_path / "genome").write_text(f">one\n{one}{island(150)}\n>two\n{island(150)}{sea(900)}\n")
    found = features.find_islands(io.read_genome(tmp_path / "genome")).to_frame()
    assert found["chrom"].tolist() == ["one"]
    assert found.loc[0, ["start", "end"]].tolist() == pytest.approx([3001, 3801], abs=40)


def test_islands_of_real_sequence_meet_the_criteria(reference_data):
    path = min((reference_data / "genome").glob("*.gz"), key=lambda path: path.stat().st_size)
    sequence = re.sub(r">.*|\n", "", gzip.decompress(path.read_bytes()).decode()).upper()
    found = features.find_islands(io.read_genome(path))
    assert len(found) > 5
    for start, end in zip(found.start, found.end, strict=True):
        c, g, cpg = (sequence[start:end].count(word) for word in ("C", "G", "CG"))
        assert end - start > 200
        assert c + g >= (end - start) / 2
        assert cpg * (end - start) > 0.6 * c * g


def test_peaks_with_a_name_each_are_one_set(tmp_path):
    peaks = write_bed(tmp_path / "CTCF.bed", [("chr1", i, i + 9, f"peak_{i}") for i in range(50)])
    plain = write_bed(tmp_path / "CTCF.txt", [("1", 5, 9)])
    sets = read_feature_sets([peaks, plain], ["chr1"])
    assert {name: len(members) for name, members in sets.items()} == {"CTCF": 50, "CTCF (2)": 1}


def test_the_columns_of_a_table_stay_as_typed_and_names_stay_text(cli, tmp_path):
    (tmp_path / "in").write_text("Chr;Start;End;id\n1;100;200;007\n1;900;950;1e3\n")
    sites = write_bed(tmp_path / "sites", [("chr1", 150, 160, "=1+1")])
    for source, output in (("in", "once"), ("once", "twice")):
        cli("annotate", regions=tmp_path / source, features=sites, output=tmp_path / output)
        assert (tmp_path / output).read_text().splitlines() == [
            "chrom\tstart\tend\tid\tfeatures",
            "1\t100\t200\t007\t'=1+1",
            "1\t900\t950\t1e3\tNA",
        ]


def test_annotate_refuses_what_does_not_belong_together(run_failing_command, tmp_path):
    given = {"regions": write_bed(tmp_path / "regions", [("chr1", 1, 9)]), "output": tmp_path / "o"}
    other = write_bed(tmp_path / "other", [("NC_000001.11", 1, 9, "A", 0, "+")])
    for option in ("genes", "islands", "features"):
        assert "use a file for the same genome" in run_failing_command(
            "annotate", **given, **{option: other}
        )
    assert "needs --tests" in run_failing_command("annotate", enrichment=tmp_path / "e", **given)
    assert not given["output"].exists()
