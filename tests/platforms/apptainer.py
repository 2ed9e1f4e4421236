"""`make test-apptainer`: both pipelines from the SIF file."""

import os
from pathlib import Path

import pytest

from tests.support.nextflow import run_on_platform


@pytest.mark.parametrize(
    ("analysis", "profile"), [("qsea", "apptainer"), ("oxbs", "apptainer"), ("oxbs", "singularity")]
)
def test_pipeline(analysis, profile, tmp_path):
    image = os.environ["METHQUANT_IMAGE"]
    options = ["-profile", profile, "--image", image]
    container = ["apptainer", "exec", "--no-privs", "--cleanenv", "--bind", tmp_path, image]
    tasks = run_on_platform(analysis, tmp_path, *options, container=container)
    for directory in tasks["workdir"]:
        assert image in Path(directory, ".command.run").read_text(encoding="utf-8")
