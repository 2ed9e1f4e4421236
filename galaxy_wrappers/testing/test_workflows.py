"""Each workflow's tests, run by planemo."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from client import JOB_TIMEOUT_SECONDS, SUITE


def write_tests_with_uploads(source, target, history):
    """Copy a test file, with its inputs uploaded in one job: planemo would start one per file."""
    tests = yaml.safe_load(source.read_text())
    inputs = [value for test in tests for value in test["job"].values() if isinstance(value, dict)]
    files = [file for value in inputs for file in value.get("elements", [value])]
    uploads = history.upload_files(
        {index: {"path": source.parent / file.pop("path")} for index, file in enumerate(files)}
    )
    for file, upload in zip(files, uploads.values(), strict=True):
        file["galaxy_id"] = upload["id"]
    target.write_text(yaml.safe_dump(tests))


@pytest.mark.parametrize("name", ["oxbs-mle", "qsea"])
def test_workflow(name, galaxy, history, tmp_path):
    directory, tests_name = SUITE / "workflows" / name, f"{name}-tests.yml"
    write_tests_with_uploads(directory / tests_name, tmp_path / tests_name, history)
    command = [Path(sys.executable).with_name("planemo"), "test", "--engine", "external_galaxy"]
    command += ["--galaxy_url", galaxy.base_url, "--no_shed_install"]
    command += ["--galaxy_admin_key", galaxy.key, "--galaxy_user_key", galaxy.key]
    command += [shutil.copy(directory / f"{name}.ga", tmp_path)]
    environment = os.environ | dict.fromkeys(("HOME", "TMPDIR"), str(tmp_path))
    subprocess.run(command, cwd=tmp_path, env=environment, timeout=JOB_TIMEOUT_SECONDS)
    tests = json.loads((tmp_path / "tool_test_output.json").read_text())["tests"]
    assert tests
    for result in (test["data"] for test in tests):
        problems = [result.get("execution_problem"), *(result.get("output_problems") or [])]
        assert result["status"] == "success", "\n".join(p[:1000] for p in problems if p)
