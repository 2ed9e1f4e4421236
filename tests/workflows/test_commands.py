"""The results of test_commands.yml, against the simulated truth."""

import numpy as np
import pandas as pd
import pytest

from tests.benchmarks.accuracy_dmr import read_table, score_calls


@pytest.mark.workflow("qsea run on a simulated study")
def test_levels_and_dmrs_follow_the_truth(workflow_dir):
    truth = read_table(workflow_dir / "study/truth_methylation.tsv.gz")
    results = workflow_dir / "results"
    is_cpg_dense = pd.read_parquet(results / "counts.parquet")["cpg_density"] > 4
    errors = (pd.read_parquet(results / "methylation.parquet")["P2T_beta"] - truth["P2T"])[
        is_cpg_dense
    ]
    assert np.sqrt((errors**2).mean()) < 0.15
    windows = pd.read_parquet(results / "dmr/Tumor_vs_Normal.windows.parquet")
    scores = score_calls(windows, read_table(results / "dmr/Tumor_vs_Normal.regions.tsv"), truth)
    assert scores["found"] > 0.3
    assert scores["false_windows"] < 0.1


@pytest.mark.workflow("oxbs run on a simulated study")
def test_intervals_cover_the_true_levels(workflow_dir):
    truth = read_table(workflow_dir / "study/truth_levels.tsv.gz").set_index(["chrom", "start"])
    levels = pd.read_parquet(workflow_dir / "results/levels.parquet").set_index(["chrom", "start"])
    for column in ("control_1_5mc", "treated_1_5hmc"):
        estimated = levels[levels[column].notna()]
        expected = truth[column].reindex(estimated.index)
        assert (
            expected.between(estimated[f"{column}_lower"], estimated[f"{column}_upper"]).mean()
            > 0.93
        )
