"""The two ways to install without a checkout, each in a clean environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

UV = Path(sys.executable).with_name("uv")


def run_checked(*command, **keywords):
    process = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert process.returncode == 0, process.stderr[-3000:]
    return process.stdout


@pytest.fixture(scope="module")
def installation_directory(tmp_path_factory):
    """Both installations have one path, so the second finds the first's kernels."""
    return tmp_path_factory.mktemp("installation")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_runs_the_demo_outside_the_checkout(
    source, installation_directory, tmp_path
):
    environment = installation_directory / "environment"
    run_checked(UV, "venv", "--clear", "--seed", "--python", sys.executable, environment)
    python = environment / "bin/python"
    if source == "wheel":
        run_checked(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        (wheel,) = tmp_path.glob("*.whl")
        run_checked(UV, "pip", "install", "--python", python, wheel)
    else:
        # uv installs the dependencies in a fraction of pip's time.
        run_checked(
            UV, "pip", "install", "--python", python, "--requirements", ROOT / "pyproject.toml"
        )
        run_checked(python, "-m", "pip", "install", "--no-compile", f"git+file://{ROOT}")
    recipe = run_checked(
        "make", "--no-print-directory", "--dry-run", "--old-file=.venv/.installed", "demo", cwd=ROOT
    )
    variables = {
        "PATH": os.pathsep.join([str(python.parent), os.defpath]),
        "NUMBA_CACHE_DIR": str(installation_directory / "kernels"),
    }
    output = run_checked("sh", "-ec", recipe, cwd=tmp_path, env=variables)
    assert "Tumor_vs_Normal: " in output
    assert len(list(tmp_path.glob("demo/*-results/report.html"))) == 2
    assert str(environment) in run_checked(
        python, "-c", "import methquant; print(methquant.__file__)"
    )
