"""`qsea methylation`, from stage files."""

import numpy as np
import pandas as pd
import pytest

from methquant.io import read_study
from methquant.io.stage_files.profiles import read_profiles
from methquant.qsea.calibration.calibrate import calibrate
from methquant.qsea.methylation.estimate import estimate_methylation
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def genome(small_study):
    return next(small_study.glob("genome.fa*"))


@pytest.fixture(scope="module")
def output_directory(cli, small_study, genome, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("levels")
    flags = {"per_cpg": True, "no_tracks": True, "no_report": True}
    cli(
        "qsea run",
        samples=small_study / "samples.csv",
        genome=genome,
        outdir=output_directory,
        **flags,
    )
    return output_directory


@pytest.fixture
def files(output_directory, tmp_path):
    inputs = {name: output_directory / f"{name}.parquet" for name in ("counts", "profiles")}
    return inputs | {"output": tmp_path / "levels"}


def test_the_stored_model_gives_the_levels_of_the_library(output_directory):
    study = read_study(output_directory / "counts.parquet")
    profiles = calibrate(study)
    assert read_profiles(output_directory / "profiles.parquet").models == profiles.models
    expected = estimate_methylation(study, profiles).astype({"chrom": str})
    pd.testing.assert_frame_equal(
        pd.read_parquet(output_directory / "methylation.parquet"), expected
    )


def test_cpgs_have_the_columns_of_windows_and_can_be_exported(cli, output_directory, tmp_path):
    sites = pd.read_parquet(output_directory / "cpg_methylation.parquet")
    assert sites.columns.equals(pd.read_parquet(output_directory / "methylation.parquet").columns)
    assert (sites["end"] - sites["start"] == 2).all()
    cli(
        "export", result=output_directory / "cpg_methylation.parquet", output=tmp_path / "sites.tsv"
    )
    assert len(pd.read_csv(tmp_path / "sites.tsv", sep="\t")) == len(sites) > 10_000


def test_options_that_do_not_fit_raise(run_failing_command, files, genome, tmp_path):
    def run_failing(**options):
        return run_failing_command("qsea methylation", **files, **options)

    assert "--per-cpg needs --genome and --cpg-output" in run_failing(per_cpg=True, genome=genome)
    assert "--cpg-output needs --per-cpg" in run_failing(cpg_output=tmp_path / "sites")
    assert "calibrate with --published" in run_failing(published=True)


@pytest.mark.parametrize(
    ("name", "message"), [("other", "use a file for the same genome"), ("chr1", "past the end")]
)
def test_another_genome_raises(run_failing_command, files, tmp_path, name, message):
    (tmp_path / "other.fa").write_text(f">{name}\nACGT\n")
    options = {"per_cpg": True, "genome": tmp_path / "other.fa", "cpg_output": tmp_path / "sites"}
    assert message in run_failing_command("qsea methylation", **files, **options)
    assert not files["output"].exists()


def test_chip_seq_has_no_levels(cli, run_failing_command, files, tmp_path):
    cli("qsea calibrate", counts=files["counts"], chip=True, output=tmp_path / "none")
    assert "ChIP-seq" in run_failing_command(
        "qsea methylation", **files | {"profiles": tmp_path / "none"}
    )


@pytest.mark.parametrize("min_evidence", [None, 0, 0.3])
def test_export_leaves_out_levels_below_min_evidence(cli, output_directory, tmp_path, min_evidence):
    path = output_directory / "methylation.parquet"
    cli("export", result=path, min_evidence=min_evidence, output=tmp_path / "levels.tsv")
    levels = pd.read_parquet(path)
    is_informed = levels["P1N_evidence"] >= (0.1 if min_evidence is None else min_evidence)
    assert 0.1 < is_informed.mean() < 1
    exported = pd.read_csv(tmp_path / "levels.tsv", sep="\t")["P1N_beta"]
    np.testing.assert_allclose(exported, levels["P1N_beta"].where(is_informed), atol=1e-4)


def test_a_run_reports_the_global_signal(output_directory):
    (row,) = pd.read_csv(output_directory / "dmr/global.tsv", sep="\t").itertuples()
    assert row.contrast == "Tumor_vs_Normal"
    assert row.lower < 1 < row.upper
    assert "is not excluded" in row.interpretation


def test_format_1_profiles_give_the_levels_of_a_new_calibration(cli, tmp_path):
    directory = ROOT / "tests/data/stage_files/0.1.0"
    counts, profiles = directory / "counts.parquet", directory / "default.profiles.parquet"
    cli("qsea methylation", counts=counts, profiles=profiles, output=tmp_path / "levels")
    study = read_study(counts)
    expected = estimate_methylation(study, calibrate(study)).astype({"chrom": str})
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "levels"), expected)
