"""`make test-slurm`: both pipelines on the cluster of with-slurm.sh."""

import subprocess

import pytest

from tests.support.nextflow import run_on_platform


@pytest.mark.parametrize("analysis", ["qsea", "oxbs"])
def test_each_task_is_a_job_within_the_limits(analysis, tmp_path):
    limits = ["--queue", "main", "--max_cpus", 2, "--max_memory", "4.GB", "--max_time", "20.min"]
    tasks = run_on_platform(analysis, tmp_path, "-profile", "slurm", *limits)
    job = subprocess.check_output(["scontrol", "show", "job", str(tasks["native_id"].max())])
    assert {b"JobName=nf-METHQUANT_MULTIQC_(study)", b"TimeLimit=00:20:00"} <= set(job.split())
