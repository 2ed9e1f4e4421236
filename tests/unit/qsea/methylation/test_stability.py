"""A sample's levels change little with small changes of its data, and not with anything else."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

from tests.benchmarks.accuracy_levels import read_table
from tests.conftest import ROOT
from tests.support.levels import draw_counts, estimate_levels

NORMALS = ["Colon1_N", "Colon2_N", "Lung1_N", "Lung2_N", "Lung3_N"]


@pytest.fixture(scope="module")
def counts(reference_data):
    return read_table(reference_data / "tumour_normal/counts.tsv.gz")


@pytest.fixture(scope="module")
def levels(counts):
    return estimate_levels(counts)


@pytest.mark.parametrize("seed", range(4))
def test_removing_one_read_changes_no_distant_level(counts, levels, seed):
    rng, counts = np.random.default_rng(seed), counts.copy()
    sample = str(rng.choice(counts.columns[4:]))
    row = rng.choice(np.flatnonzero(counts[sample] > 3))
    counts.loc[row, sample] -= 1
    change = (estimate_levels(counts, [sample])[f"{sample}_beta"] - levels[f"{sample}_beta"]).abs()
    assert change[row] > 0
    assert change[np.abs(change.index - row) > 50].max() <= 0.002


@pytest.mark.parametrize("sample", NORMALS[::2])
def test_other_samples_change_no_level(counts, levels, sample):
    alone = estimate_levels(counts, [sample])
    pd.testing.assert_frame_equal(alone, levels[alone.columns], check_exact=True)


@pytest.mark.parametrize("seed", range(len(NORMALS)))
def test_a_subregion_keeps_its_mean_level(counts, levels, seed):
    start = np.random.default_rng(seed).integers(len(counts) // 2, len(counts) - 10_000)
    rows, column = slice(start, start + 10_000), f"{NORMALS[seed]}_beta"
    subregion = estimate_levels(counts.iloc[rows], [NORMALS[seed]])[column]
    assert subregion.mean() == pytest.approx(levels[column].iloc[rows].mean(), abs=0.02)


def test_a_shallow_library_is_not_taken_for_a_sparse_methylome(reference_data):
    counts = read_table(reference_data / "h1_rrbs/counts.tsv.gz")
    counts["H1_rep1"] = np.random.default_rng(1).binomial(counts["H1_rep1"], 0.1)
    assert estimate_levels(counts, ["H1_rep1"])["H1_rep1_beta"].mean() > 0.6


def test_another_cpu_target_gives_the_same_levels(reference_data, levels, tmp_path):
    """Numba, OpenBLAS and NumPy are restricted to their baseline instruction sets."""
    dispatched = np.show_config("dicts")["SIMD Extensions"]["found"]
    environment = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(dispatched),
    }
    script = (
        "import sys, pandas; from tests.support.levels import estimate_levels; "
        "counts = pandas.read_csv(sys.argv[1], sep='\\t', dtype={'chrom': str}); "
        "estimate_levels(counts, ['Colon1_N', 'Lung2_T']).to_parquet(sys.argv[2])"
    )
    paths = reference_data / "tumour_normal/counts.tsv.gz", tmp_path / "levels"
    subprocess.run([sys.executable, "-c", script, *paths], env=environment, cwd=ROOT, check=True)
    other = pd.read_parquet(paths[1]).iloc[:, 3:]
    np.testing.assert_allclose(other, levels[other.columns], atol=0.002)


@pytest.mark.parametrize("seed", range(3))
def test_an_island_methylated_in_one_sample_keeps_its_level(seed):
    rng, rows = np.random.default_rng(seed), np.arange(8000)
    island = np.where(rows % 60 < 4, rows // 60 + 1, 0)
    density = np.where(island > 0, rng.uniform(10, 22, len(rows)), rng.gamma(1.5, 1.5, len(rows)))
    noise = lfilter([0.6], [1, -0.8], rng.normal(size=len(rows)))
    baseline = expit(np.where(island % 4 != 0, -3.3 + 0.6 * noise, 1.9 + noise))
    is_changed = island % 8 == 1
    truth = {f"s{n}": np.where(is_changed, 0.1 if n else 0.9, baseline) for n in range(3)}
    levels = estimate_levels(draw_counts(rng, density, truth))[is_changed]
    assert levels["s0_beta"].mean() >= 0.75
    assert ((levels["s0_lower"] <= 0.9) & (levels["s0_upper"] >= 0.9)).mean() >= 0.9
    assert levels["s1_beta"].mean() < 0.2
