"""Stage files of every released format keep opening, whole. Never rewrite those in tests/data."""

import pkgutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from methquant import io
from methquant.io.stage_files.base import FileFormat, StageFile
from tests.conftest import ROOT

RELEASES = sorted((ROOT / "tests/data/stage_files").iterdir())
SAMPLES = ("P1N", "P1T", "P2N", "P2T")


def test_every_kind_has_a_sample_of_each_version():
    modules = (import_module(m.name) for m in pkgutil.walk_packages(io.__path__, "methquant.io."))
    kinds = {
        kind for module in modules for kind in vars(module).values() if isinstance(kind, FileFormat)
    }
    stored = (StageFile(path) for directory in RELEASES for path in directory.glob("*.parquet"))
    assert {(file.kind, file.metadata["format"]) for file in stored} == {
        (kind.name, version) for kind in kinds for version in range(1, kind.version + 1)
    }


@pytest.fixture
def directory():
    """The first release. Later directories hold only the kinds that are new or changed."""
    return RELEASES[0]


def test_a_genome_and_libraries_give_the_stored_counts(cli, directory, tmp_path):
    given = {"samples": directory / "samples.csv", "genome": directory / "genome.parquet"}
    libraries = [directory / f"{sample}.parquet" for sample in SAMPLES]
    cli("qsea normalize", **given, library=libraries, output=tmp_path / "counts")
    stored = pd.read_parquet(directory / "counts.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "counts"), stored)
    pd.testing.assert_frame_equal(io.read_study(directory / "counts.parquet").to_frame(), stored)


# Format 1 default profiles are refitted; qsea/methylation/test_command.py tests that.
@pytest.mark.parametrize(("release", "method"), [(0, "published"), (1, "default")])
def test_counts_and_profiles_give_the_stored_levels(cli, directory, tmp_path, release, method):
    profiles = RELEASES[release] / f"{method}.profiles.parquet"
    inputs = {"counts": directory / "counts.parquet", "profiles": profiles}
    cli("qsea methylation", **inputs, published=method == "published", output=tmp_path / "levels")
    stored = pd.read_parquet(RELEASES[release] / f"{method}.methylation.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "levels"), stored, atol=0.002)


def test_a_panel_gives_its_columns():
    path = RELEASES[1] / "panel.parquet"
    panel, stored = io.read_panel(path), pd.read_parquet(path)
    for name in ("count", "expected", "dispersion", "efficiency", "beta", "beta_sd"):
        np.testing.assert_array_equal(getattr(panel, name), stored[name])


def test_a_classifier_is_read_whole(tmp_path):
    path, copy = RELEASES[1] / "model.parquet", tmp_path / "model.parquet"
    stored = StageFile(path).metadata
    io.write_classifier(copy, io.read_classifier(path), stored["parameters"])
    pd.testing.assert_frame_equal(pd.read_parquet(copy), pd.read_parquet(path))
    for key in ("classes", "intercepts", "performance"):
        assert StageFile(copy).metadata[key] == stored[key]


@pytest.mark.parametrize(
    ("files", "column"),
    [
        (["default.methylation", "counts", "default.profiles", "windows"], "P1T_beta"),
        (["levels", "sites"], "control_1_5hmc"),
    ],
)
def test_results_are_exported_and_reported(cli, directory, tmp_path, files, column):
    results = [directory / f"{name}.parquet" for name in files]
    cli("export", result=results, min_evidence=0, output=tmp_path / "table")
    exported = pd.read_csv(tmp_path / "table", sep="\t")[column]
    np.testing.assert_allclose(exported, pd.read_parquet(results[0])[column], atol=1e-4)
    cli("report", result=results, output=tmp_path / "report")
    assert StageFile(results[-1]).metadata["tested"] in (tmp_path / "report").read_text()


def test_calls_give_their_counts(directory):
    calls = io.read_calls(directory / "calls.parquet").to_frame()
    pd.testing.assert_frame_equal(calls, pd.read_parquet(directory / "calls.parquet"))


def test_arrays_give_their_levels(cli, directory, tmp_path):
    cli("oxbs estimate", calls=directory / "arrays.parquet", output=tmp_path / "levels")
    levels = pd.read_parquet(tmp_path / "levels", columns=["brain_5mc", "brain_5hmc"])
    np.testing.assert_allclose(levels, [[0.6, 0.2], [0.45, 0]], atol=1e-6)
