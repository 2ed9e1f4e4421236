"""The results of the runs in test_nextflow.yml."""

import subprocess

import pytest

from tests.support.fastq import assert_fastq_results
from tests.support.nextflow import (
    assert_as_command_line,
    compute_rmse,
    join_truth,
    read_result,
    read_run_record,
)


@pytest.mark.workflow("nextflow qsea")
def test_qsea_gives_the_results_of_the_command(workflow_dir):
    assert_as_command_line("qsea", workflow_dir / "results")


@pytest.mark.workflow("nextflow oxbs", "nextflow under the strict parser")
def test_oxbs_gives_the_results_of_the_command(workflow_dir):
    assert_as_command_line("oxbs", workflow_dir / "results")


@pytest.mark.workflow("nextflow oxbs", "nextflow under the strict parser")
def test_the_output_directory_keeps_the_audit_trail(workflow_dir):
    info, record = workflow_dir / "results/pipeline_info", read_run_record(workflow_dir / "results")
    assert "-profile test --analysis oxbs" in record["command"]
    assert record["revision"].startswith(
        subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    )
    assert "control_1, bs: " in (info / "methquant.log").read_text()
    assert "treated_2" in (info / "samples.csv").read_text()
    for pattern in ("execution_trace_*.txt", "execution_timeline_*.html"):
        (path,) = info.glob(pattern)
        assert "OXBS_ESTIMATE" in path.read_text()


@pytest.mark.workflow("nextflow qsea")
def test_qsea_recovers_the_truth(workflow_dir):
    outdir = workflow_dir / "results"
    levels = join_truth(outdir, "methylation.parquet", "truth_methylation.tsv.gz")
    dense = levels[read_result(outdir / "counts.parquet")["cpg_density"] > 4]
    for sample in ("P1N", "P1T", "P2N", "P2T"):
        assert compute_rmse(dense[f"{sample}_beta"], dense[f"true_{sample}"]) < 0.2
    tests = join_truth(outdir, "dmr/Tumor_vs_Normal.windows.parquet", "truth_methylation.tsv.gz")
    top = tests.nsmallest(20, "pvalue")
    assert (top["delta_beta"] * top["true_logit_shift"] > 0).mean() >= 0.8


@pytest.mark.workflow("nextflow oxbs")
def test_oxbs_recovers_the_truth(workflow_dir):
    levels = join_truth(workflow_dir / "results", "levels.parquet", "truth_levels.tsv.gz")
    assert len(levels) > 4500
    for column in ("control_1_5mc", "control_1_5hmc", "treated_2_5mc", "treated_2_5hmc"):
        assert compute_rmse(levels[column], levels[f"true_{column}"]) < 0.12


@pytest.mark.workflow("nextflow from fastq")
def test_fastq_files_give_the_true_dmrs_without_host_reads(workflow_dir):
    assert_fastq_results(workflow_dir)
