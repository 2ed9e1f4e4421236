from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from methquant.core.errors import InputError
from methquant.io.stage_files.base import StageFile
from methquant.io.stage_files.counts import write_study
from methquant.io.stage_files.profiles import write_profiles
from methquant.io.stage_files.tests import WINDOW_TESTS
from methquant.qsea.dmr.find import find_dmrs
from tests.support.dmr import get_region_rows, make_sheet, simulate_baseline, simulate_study

SHEET = make_sheet(["control", "a/b", "=1+1"] * 3)


@pytest.fixture
def files(tmp_path):
    """Writes a study in which `a/b` has lost a DMR and a block, and returns a stage's options."""

    def write_inputs(sheet=SHEET, failed=(), **fitted):
        levels = simulate_baseline(4000, len(SHEET))
        levels[500:510, 1::3] = 0.1
        levels[2000:2800, 1::3] *= 0.6
        study, profiles = simulate_study(levels, SHEET)
        study.libraries["usable"] = ~SHEET.index.isin(failed)
        paths = {name: tmp_path / f"{name}.dat" for name in ("counts", "profiles", "samples")}
        write_study(paths["counts"], study, {})
        write_profiles(
            paths["profiles"], replace(profiles, **fitted), StageFile(paths["counts"]), {}
        )
        sheet.to_csv(paths["samples"])
        return paths | {"output": tmp_path / "out"}

    return write_inputs


def list_outputs(options):
    """The files of the contrasts."""
    return sorted(path.name for path in options["output"].iterdir() if path.name != "global.tsv")


def open_tests(options, stem):
    return StageFile(options["output"] / f"{stem}.windows.parquet", WINDOW_TESTS)


@pytest.mark.parametrize("published", [False, True])
def test_each_contrast_gets_its_files(cli, files, published):
    options = files()
    cli("qsea dmr", published=published, **options)
    assert list_outputs(options) == [
        f"{stem}_vs_control.{suffix}"
        for stem in ("_1+1", "a_b")
        for suffix in ("regions.tsv", "windows.parquet")
    ]
    tests = open_tests(options, "a_b_vs_control")
    assert (
        " ".join(tests.columns)
        == "chrom start end cpg_density mean_count log2fc delta_beta pvalue fdr"
    )
    assert tests.metadata["contrast"] == "a/b_vs_control"
    assert tests.metadata["parameters"]["published"] == published
    regions = pd.read_csv(options["output"] / "a_b_vs_control.regions.tsv", sep="\t")
    assert list(regions) == [
        *[
            "chrom",
            "start",
            "end",
            "windows",
            "log2fc",
            "delta_beta",
            "pvalue",
            "fdr",
            "concordant_samples",
        ],
        *(f"{name}_beta" for name in ["'=1+1", "a/b", "control", *SHEET.index]),
        "contrast",
    ]
    assert any(first < 505 < stop for first, stop in get_region_rows(regions))
    assert (regions["fdr"] <= 0.05).all()


def test_blocks_are_long_losses_only(cli, files):
    options = files()
    cli("qsea blocks", contrast=["group:a/b:control", "group:control:a/b"], **options)
    lost, gained = (
        pd.read_csv(options["output"] / name, sep="\t") for name in list_outputs(options)
    )
    assert list_outputs(options) == ["a_b_vs_control.blocks.tsv", "control_vs_a_b.blocks.tsv"]
    assert get_region_rows(lost) == [(2000, 2800)]
    assert lost["block_size"][0] == 200_000
    assert lost["delta_beta"][0] == pytest.approx(-0.3, abs=0.03)
    assert gained.empty
    cli("qsea blocks", contrast="group:a/b:control", block_length=250_000, **options)
    assert pd.read_csv(options["output"] / "a_b_vs_control.blocks.tsv", sep="\t").empty


def test_the_sheet_may_name_a_subset(cli, files):
    options = files(SHEET[SHEET["group"] != "=1+1"][::-1])
    cli("qsea dmr", **options)
    assert len(list_outputs(options)) == 2
    assert len(open_tests(options, "a_b_vs_control").metadata["samples"]) == 6


def test_failed_samples_and_the_sssi_control_are_left_out(cli, files, capsys):
    options = files(failed=["s002", "s005", "s008"], control="s000")
    cli("qsea dmr", contrast=["group:a/b:control", "group:=1+1:control"], **options)
    log = capsys.readouterr().err
    assert "enrichment failed: 's002', 's005', 's008'" in log
    assert "=1+1_vs_control: too few samples are left" in log
    assert len(list_outputs(options)) == 2
    samples = open_tests(options, "a_b_vs_control").metadata["samples"]
    assert samples == ["s001", "s003", "s004", "s006", "s007"]


@pytest.mark.parametrize("command", ["qsea dmr", "qsea blocks"])
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"sheet": SHEET[::3]}, "all samples have the same group"),
        ({"sheet": SHEET[:3]}, "no replicates"),
        ({"failed": SHEET.index[::3]}, "too few samples are left without 's000'"),
    ],
)
def test_nothing_to_test_is_said_and_is_no_error(cli, files, capsys, command, change, reason):
    options = files(**change)
    cli(command, **options)
    assert reason in capsys.readouterr().err
    assert list_outputs(options) == []


def test_mistakes_are_refused_and_leave_nothing(files, run_failing_command):
    options = files()
    assert "--chip" in run_failing_command("qsea dmr", **options | {"profiles": None})
    assert "samples.dat: contrast" in run_failing_command(
        "qsea dmr", contrast="group:x:control", **options
    )
    assert "--chip" in run_failing_command("qsea dmr", **files(calibration="none"))
    assert "'other' is not in" in run_failing_command(
        "qsea dmr", **files(SHEET.rename({"s001": "other"}))
    )
    assert not options["output"].exists()


def test_the_api_refuses_a_sheet_of_other_samples():
    inputs = simulate_study(np.ones((5, 9)), SHEET)
    with pytest.raises(InputError, match="the study has no sample 'other'"):
        find_dmrs(*inputs, SHEET.rename({"s001": "other"}))
