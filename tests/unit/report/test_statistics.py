"""The statistics that figures compute."""

import numpy as np
import pandas as pd

from methquant.report.figures.comparison import downsample_points
from methquant.report.sections.similarity import compute_correlations


def test_correlations_use_the_loci_that_both_samples_have():
    rng = np.random.default_rng(2)
    values = np.where(rng.random((5, 200)) < 0.2, np.nan, rng.random((5, 200)) + rng.random(200))
    values[4] = 3
    np.testing.assert_allclose(
        compute_correlations(values, list("abcde")), pd.DataFrame(values.T).corr()
    )


def test_downsampling_keeps_outliers_and_calls_in_dense_areas():
    points = np.random.default_rng(3).normal(size=(3, 300_000)) * [[1], [1], [0]]
    points[:, :3] = np.transpose([(9, 9, 0), (0, 0, 1), (0, 0, -1)])
    kept = downsample_points(points)
    assert kept.shape[1] < 20_000
    assert {(9, 9, 0), (0, 0, 1), (0, 0, -1)} <= set(map(tuple, kept.T))


def test_amplicons_on_x_have_components_despite_their_controls(cli, reference_data, tmp_path):
    data = reference_data / "oxbs_amplicons"
    inputs = {"samples": data / "samples.csv", "controls": data / "controls.bed"}
    cli("oxbs run", outdir=tmp_path, no_tracks=True, **inputs)
    scores = pd.read_csv(tmp_path / "pca.tsv", sep="\t")
    assert scores["measure"].value_counts().to_dict() == {"5mC": 24, "5hmC": 24}
