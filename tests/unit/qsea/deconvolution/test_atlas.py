import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from methquant import io, qsea
from methquant.core.errors import InputError
from methquant.core.intervals import Intervals
from methquant.qsea.deconvolution.likelihood import Mixture, _compute_scores
from tests.support.liquid_biopsy import make_study

CELL_TYPES = ["neutrophil", "lymphocyte", "liver", "colon"]
FRACTIONS = {"plasma": [0.6, 0.25, 0.15, 0], "even": [0.25] * 4}


@pytest.fixture(scope="module", params=["hypermethylated", "hypomethylated"])
def mixtures(request):
    """Each cell type has 250 markers of two windows; capture is uneven and saturates."""
    rng, size = np.random.default_rng(5), 50_000
    is_island = np.arange(size) % 50 < 2
    density = np.where(is_island, rng.uniform(6, 18, size), rng.gamma(1.2, 2.5, size))
    start = 250 * np.arange(size)
    windows = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 250})
    levels = np.tile(np.where(density > 10, 0.05, rng.beta(8, 2, size)), (4, 1))
    is_marker_of = np.arange(size) // 50 % 4 == np.arange(4)[:, None]
    is_methylated = is_marker_of == (request.param == "hypermethylated")
    levels = np.where(is_island, np.where(is_methylated, 0.9, 0.04), levels)
    signal = 60 * levels * density / (levels * density + 12) * rng.gamma(20, 0.05, size)
    columns = {name: rng.poisson(0.4 + truth @ signal) for name, truth in FRACTIONS.items()}
    study = make_study(windows.assign(cpg_density=density), columns)
    atlas = windows.assign(**dict(zip(CELL_TYPES, levels, strict=True)))[is_island][::2]
    return study, qsea.calibrate(study), atlas.assign(end=atlas["end"] + 250)


def test_fractions_of_simulated_mixtures(mixtures):
    table = qsea.deconvolve_atlas(*mixtures)
    truth = np.concatenate(list(FRACTIONS.values()))
    assert list(table["component"]) == CELL_TYPES * 2
    assert list(table["fraction"]) == pytest.approx(truth, abs=0.03)
    assert table["lower"][3] == 0
    assert (table["lower"][truth > 0] > 0).all()
    assert (table["markers"] == 500).all()


def test_atlas_as_users_save_it(mixtures, tmp_path):
    study, profiles, atlas = mixtures
    saved = atlas.sample(frac=1, random_state=0).assign(chrom="1", name="marker", startCpG=7)
    saved.rename(columns={"chrom": "chr"}).to_csv(tmp_path / "atlas.csv", sep=";", decimal=",")
    pd.testing.assert_frame_equal(
        qsea.deconvolve_atlas(study, profiles, io.read_atlas(tmp_path / "atlas.csv")),
        qsea.deconvolve_atlas(study, profiles, atlas),
    )


def test_invalid_atlases(mixtures, tmp_path):
    study, profiles, atlas = mixtures
    for invalid, message in (
        (atlas.iloc[:, :4], "1 cell type; at least 2"),
        (atlas.assign(chrom="chr9"), "is on contigs 'chr9'"),
        (atlas[:3], "check its genome build"),
    ):
        with pytest.raises(InputError, match=message):
            qsea.deconvolve_atlas(study, profiles, invalid)
    atlas.assign(liver=100 * atlas["liver"]).to_csv(tmp_path / "atlas.csv", index=False)
    with pytest.raises(InputError, match="give fractions, not percentages"):
        io.read_atlas(tmp_path / "atlas.csv")


def test_scores_are_the_gradient_of_the_likelihood():
    rng = np.random.default_rng(0)
    windows = Intervals.from_contig_bins(["1"], [5000], 100, tails=False)
    signal, displacement = rng.gamma(2, 10, (50, 2)), rng.random((50, 2))
    mixture = Mixture(windows, rng.poisson(5, 50) * 1.0, 1 + rng.random(50), signal, displacement)
    parameters = np.array([0.1, 0.05, 0.3, -1, -2, -0.5])
    numerical = approx_fprime(parameters, lambda x: _compute_scores(mixture, x)[0], 1e-7)
    assert _compute_scores(mixture, parameters)[1].sum(axis=1) == pytest.approx(numerical, rel=1e-3)
