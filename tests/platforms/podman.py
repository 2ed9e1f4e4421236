"""`make test-containers`: the image by itself, and both pipelines in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from methquant.cli.framework import registry
from methquant.version import __version__
from tests.support.containers import TINY_STAGES, build_confined_command, prepare_tiny_stages
from tests.support.fastq import assert_fastq_results
from tests.support.nextflow import read_run_record, run_on_platform


@pytest.fixture(scope="module")
def image():
    return os.environ["METHQUANT_IMAGE"]


@pytest.fixture(scope="module")
def list_compiled(image, tmp_path_factory):
    """Run a command in a confined container, and return the list of what it compiled."""
    directory = tmp_path_factory.mktemp("confined")
    prepare_tiny_stages(directory)
    shutil.copy(Path(__file__).with_name("watch_compiling.py"), directory)

    def run_confined(command, *options):
        prefix = [
            *build_confined_command(image, directory, *options),
            "python",
            "watch_compiling.py",
        ]
        process = subprocess.run([*prefix, *command.split()], capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
        return process.stdout.splitlines()[-1].removeprefix("compiled: ")

    return run_confined


def test_the_image_is_labelled_and_not_run_as_root(image):
    settings = json.loads(subprocess.check_output(["podman", "inspect", image]))[0]["Config"]
    assert settings["User"] == "10001:10001"
    assert not settings.get("Entrypoint")
    assert settings["Labels"]["org.opencontainers.image.version"] == __version__
    assert len(settings["Labels"]["org.opencontainers.image.revision"].removesuffix("-dirty")) == 40


def test_every_stage_runs_confined_and_compiles_nothing(list_compiled):
    assert set(TINY_STAGES) == set(registry.STAGES)
    commands = [f"{stage} {arguments}" for stage, arguments in TINY_STAGES.items()]
    commands += [
        "qsea run --samples qsea/samples.csv --genome qsea/genome.fa --cnv-window 100000 "
        "--published --pdf-report --outdir published",
        "oxbs run --samples oxbs/samples.csv --window 1000 --outdir pooled",
    ]
    for command in commands:
        assert list_compiled(command) == "[]", command


def test_compiling_would_be_noticed(list_compiled):
    command = "genome --genome qsea/genome.fa --output again.parquet"
    assert "CPUDispatcher" in list_compiled(command, "--env", "NUMBA_CACHE_DIR=/data/kernels")


@pytest.mark.parametrize("analysis", ["qsea", "oxbs"])
def test_pipeline_without_a_shared_disk(analysis, image, tmp_path):
    isolation = ["-process.stageInMode=copy", "-process.scratch=true"]
    options = ["-profile", "podman", "--image", image, *isolation]
    volume = f"--volume={tmp_path}:{tmp_path}"
    container = ["podman", "run", "--rm", "--user=0:0", "--network=none", volume, image]
    tasks = run_on_platform(analysis, tmp_path, *options, container=container)
    for directory in tasks["workdir"]:
        script = Path(directory, ".command.run").read_text(encoding="utf-8")
        (launch,) = (line for line in script.splitlines() if "podman run " in line)
        assert image in launch
        assert str(tmp_path / "study") not in launch
    for name in ("results", "expected"):
        assert read_run_record(tmp_path / "run" / name)["image"] == image


@pytest.mark.workflow("nextflow from fastq in containers")
def test_fastq_files_give_the_true_dmrs_without_host_reads(workflow_dir):
    assert_fastq_results(workflow_dir)
    reads_image = os.environ["METHQUANT_READS_IMAGE"]
    assert read_run_record(workflow_dir / "results")["reads_image"] == reads_image
    scripts = [path.with_name(".command.run") for path in workflow_dir.glob("work/*/*/bwa.log")]
    assert scripts
    assert all(reads_image in script.read_text() for script in scripts)
