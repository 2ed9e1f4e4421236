"""The default DMR test on real tumours, and on replicates made from their reads."""

import numpy as np
import pandas as pd
import pytest

from methquant import Intervals, features, qsea
from methquant.features.enrichment import COVARIATE_COLUMNS
from methquant.io.reference.feature_sets import read_feature_sets
from tests.benchmarks import accuracy_dmr as bench
from tests.support.pseudo_replicates import PseudoReplicates

PAIRED = "~ patient + group"


@pytest.fixture(scope="module")
def counts(reference_data):
    return bench.read_table(reference_data / "tumour_normal/counts.tsv.gz")


@pytest.mark.parametrize(("design", "min_windows"), [("~ group", 300), (PAIRED, 450)])
def test_tumours_give_many_calls_and_swapped_labels_few(reference_data, design, min_windows):
    calls, swapped = bench.count_swapped_calls(reference_data / "tumour_normal", False, design)
    assert calls >= min_windows
    assert np.mean(swapped) < calls / 10


def test_most_calls_of_edger_are_found(reference_data):
    assert bench.compute_edger_recall(reference_data) >= 0.8


def test_most_hypermethylated_windows_of_the_qsea_paper_are_found(reference_data):
    assert bench.compute_lung_recall(reference_data) >= 0.7
    windows = bench.find_real_dmrs(reference_data / "nsclc").to_frame()
    (fdr,) = windows.query("chrom == 'chr22' and start == 50_987_000")["fdr"]
    assert fdr <= 0.05


def compute_gain_enrichment(result, path):
    annotation = features.Annotation(features=read_feature_sets([path], result.loci.contigs))
    table = features.feature_enrichment(
        result.loci,
        Intervals.from_frame(result.regions),
        result.regions["delta_beta"].to_numpy(),
        annotation,
        covariates=[result.columns[name] for name in COVARIATE_COLUMNS],
    )
    return table.query("direction == 'gained'").set_index("feature")


def test_hypermethylation_is_enriched_at_polycomb_sites(reference_data):
    directory = reference_data / "nsclc"
    table = compute_gain_enrichment(bench.find_real_dmrs(directory), directory / "tfbs.bed.gz")
    polycomb = table.loc[["SUZ12", "EZH2"]]
    assert (polycomb["fdr"] <= 0.05).all()
    assert (polycomb["fold_enrichment"] > polycomb["matched_fold_enrichment"]).all()
    assert (polycomb["matched_fold_enrichment"] > 1.5).all()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_features_that_follow_only_cpg_density_are_not_enriched(
    reference_data, counts, tmp_path, seed
):
    rng, weights = np.random.default_rng(seed), counts["cpg_density"].fillna(0) ** 2
    sets = [
        counts.sample(4000, weights=weights, replace=True, random_state=rng)
        .iloc[:, :3]
        .assign(name=f"set{index}")
        for index in range(50)
    ]
    pd.concat(sets).to_csv(tmp_path / "sets.bed", sep="\t", header=False, index=False)
    result = bench.find_real_dmrs(reference_data / "tumour_normal", PAIRED)
    table = compute_gain_enrichment(result, tmp_path / "sets.bed")
    assert (table["fold_enrichment"] > 1).all()
    assert (table["fdr"] <= 0.05).sum() <= 3


def test_the_region_table_the_api_and_export_report_one_level(cli, reference_data, tmp_path):
    directory, out = reference_data / "tumour_normal", tmp_path / "out"
    inputs = {"counts": directory / "counts.tsv.gz", "cnv": directory / "cnv.tsv"}
    options = {"design": PAIRED, "min_delta_beta": 0.1, "no_tracks": True, "no_report": True}
    cli("qsea run", samples=directory / "samples.csv", outdir=out, **inputs, **options)
    path = out / "dmr/Tumour_vs_Normal.regions.tsv"
    regions = bench.read_table(path)
    assert regions["delta_beta"].abs().min() >= 0.1
    results = [out / "counts.parquet", out / "methylation.parquet"]
    for group_means in (False, True):
        output = tmp_path / f"{group_means}.tsv"
        cli("export", result=results, regions=path, group_means=group_means, output=output)
        exported = bench.read_table(output).filter(like="_beta")
        np.testing.assert_allclose(regions[exported.columns], exported, atol=2e-3)
    difference = exported["Tumour_beta"] - exported["Normal_beta"]
    assert np.mean((regions["delta_beta"] - difference).abs() <= 0.05) >= 0.95
    study, profiles, _ = bench.prepare_real_study(directory)
    levels = qsea.compute_region_levels(study, profiles, Intervals.from_frame(regions))
    np.testing.assert_allclose(regions[levels.columns + "_beta"], levels, atol=2e-3)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    "perturb", [PseudoReplicates.add_shared_copy_gain, PseudoReplicates.make_cases_male]
)
def test_dosage_is_not_called_as_methylation(counts, perturb, seed):
    assert len(perturb(PseudoReplicates(counts, seed)).find_regions()) <= 2


def test_a_copy_gain_shared_by_fifty_sparse_samples_is_not_called(counts):
    replicates = PseudoReplicates(counts, 5, (1,) * 100, 50).add_shared_copy_gain()
    assert len(replicates.find_regions()) <= 2


@pytest.mark.parametrize("seed", [1, 2])
def test_the_unchanged_half_of_a_genome_is_not_called_hypermethylated(counts, seed):
    regions = PseudoReplicates(counts, seed).hypomethylate_half_of_genome().find_regions()
    assert len(regions) > 30
    assert np.mean(regions["delta_beta"] > 0) <= 0.05


@pytest.mark.parametrize(
    ("depths", "case_count"),
    [((1,) * 6, 3), ((10, 10, 10, 1, 1, 1), 3), ((1,) * 12, 2), ((1,) * 100, 50)],
    ids=["3 + 3", "tenfold depth", "10 + 2", "50 + 50"],
)
def test_pseudo_replicates_get_at_most_one_region(counts, depths, case_count):
    assert len(PseudoReplicates(counts, 3, depths, case_count).find_regions()) <= 1


def test_an_outlier_gets_at_most_one_region(counts):
    assert len(PseudoReplicates(counts, 4).add_outlier().find_regions()) <= 1
