import pandas as pd
import pytest


def test_the_seed_alone_sets_the_study(cli, tmp_path):
    def files(name, **options):
        cli("simulate oxbs", outdir=tmp_path / name, sites=500, replicates=1, **options)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert files("a") == files("b", threads=1) != files("c", seed=2)


def test_libraries_show_the_true_levels_through_the_stated_chemistry(cli, tmp_path):
    rates = {"conversion": 0.98, "over_conversion": 0.04, "oxidation": 0.8}
    cli("simulate oxbs", outdir=tmp_path, sites=2000, depth=500, replicates=1, **rates)
    truth = pd.read_csv(tmp_path / "truth_levels.tsv.gz", sep="\t")
    for assay, kept in (("bs", 1), ("oxbs", 0.2)):
        columns = ["chrom", "base", "end", "percent", "methylated", "unmethylated"]
        calls = truth.merge(
            pd.read_csv(tmp_path / f"treated_1.{assay}.cov.gz", sep="\t", names=columns)
        )
        protected = calls["treated_1_5mc"] + kept * calls["treated_1_5hmc"]
        assert len(calls) == len(truth)
        assert (calls["percent"] / 100 - 0.94 * protected).mean() == pytest.approx(0.02, abs=0.002)
