"""The stored levels and arrays files of each format version give their data back."""

import numpy as np
import pandas as pd
import pytest

from methquant import io
from methquant.io.stage_files.arrays import ArraysFile
from methquant.oxbs.estimation.estimate import build_level_columns
from tests.conftest import ROOT

DIRECTORIES = {1: ROOT / "tests/data/stage_files/0.1.0", 2: ROOT / "tests/data/stage_files/0.2.0"}


@pytest.mark.parametrize("version", DIRECTORIES)
def test_stored_counts_and_rates_give_the_stored_levels(version):
    levels = io.LevelsFile(DIRECTORIES[version] / "levels.parquet")
    stored, chunk = pd.read_parquet(levels.path), levels.read_chunk()
    assert levels.metadata["format"] == version
    assert levels.estimated_count == len(chunk.drop_controls())
    for sample in levels.get_layout():
        signal = chunk.get_signal(sample)
        columns = build_level_columns(signal, sample.chemistry, "mle", with_intervals=True)
        for name, values in columns.items():
            np.testing.assert_allclose(values, stored[f"{sample.name}_{name}"], atol=1.1e-4)


@pytest.mark.parametrize("version", DIRECTORIES)
def test_stored_arrays_have_their_probes_and_qc_metrics(version):
    file = ArraysFile(DIRECTORIES[version] / "arrays.parquet")
    (arrays,) = file.iter_arrays()
    assert file.metadata["format"] == version
    np.testing.assert_allclose(np.c_[arrays.bs_beta, arrays.oxbs_beta], [[0.8, 0.6], [0.4, 0.5]])
    assert arrays.qc_metrics["brain"]["bs_failed_fraction"] == 0
