"""The Galaxy wrappers against the command line. No Galaxy server is needed."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from galaxy_wrappers import generate
from galaxy_wrappers.generate import SUITE, WRAPPED_COMMANDS, get_options_path, get_wrapper_path
from methquant.cli.framework.registry import RUNS, load_stage_class
from methquant.settings.base import get_options
from methquant.version import __version__

WORKFLOWS = [json.loads(path.read_bytes()) for path in SUITE.glob("workflows/*/*.ga")]
parametrize_commands = pytest.mark.parametrize("command", WRAPPED_COMMANDS)


def read_wrapper(command):
    return ElementTree.parse(get_wrapper_path(command)).getroot()


def test_wrappers_and_commands_correspond():
    assert set(SUITE.glob("methquant_*.xml")) == set(map(get_wrapper_path, WRAPPED_COMMANDS))
    assert set(SUITE.glob("options/*")) == set(map(get_options_path, WRAPPED_COMMANDS))


@parametrize_commands
def test_generated_fields_are_up_to_date(command):
    written = get_options_path(command).read_text(encoding="utf-8")
    assert written == generate.render_macros(command), "run `make generate`"
    tool = read_wrapper(command)
    assert f"options/{get_options_path(command).name}" in [e.text for e in tool.iter("import")]
    assert tool.find("inputs/expand[@macro='options']") is not None
    assert "@OPTIONS@" in tool.findtext("configfiles/configfile")


def test_labels_are_up_to_date():
    assert generate.LABELS_PATH.read_text(encoding="utf-8") == generate.render_labels()


@parametrize_commands
def test_manual_fields_agree_with_options(command):
    tool, declared = read_wrapper(command), get_options(load_stage_class(command))
    manual = re.findall(r"#set \$form\['(\w+)'\]", tool.findtext("configfiles/configfile"))
    assert set(manual) <= set(declared)
    for name, param in generate.iter_manual_fields(tool.find("inputs")):
        assert name in manual, f"{name} is in the form, but never reaches the command"
        option = declared[name]
        if not command.endswith("check"):  # A check takes the name of a file, not its path.
            assert (param.get("type") == "data") == (option.kind is Path), name
        assert param.get("value") == (None if option.choices else option.default or None), name
        choices = {choice.get("value") for choice in param.iter("option")} - {"unset"}
        assert choices <= set(option.choices), name
        for selected in param.iterfind("option[@selected='true']"):
            assert selected.get("value") == option.default, name


@parametrize_commands
def test_command_requests_all_outputs(command):
    line = read_wrapper(command).findtext("command")
    assert line.split("@THREADS@")[0].split() == ["@METHQUANT@", *command.split()]
    declared = get_options(load_stage_class(command)).values()
    outputs = {option.flag for option in declared if option.role not in ("input", "value")}
    assert set(re.findall(r"--[a-z-]+", line)) == outputs
    assert "$" not in re.sub(r"#if .*", "", line), "users' values belong in $form, not in the shell"


@parametrize_commands
def test_identity_and_test_count(command):
    tool = read_wrapper(command)
    assert tool.get("id") == get_wrapper_path(command).stem
    assert tool.get("name") == f"methquant {command}"
    assert tool.get("version") == "@TOOL_VERSION@+galaxy@VERSION_SUFFIX@"
    assert len(tool.findall("tests/test")) >= 2


def test_no_data_field_is_preselected():
    """Galaxy preselects a data set in each data field that is not optional."""
    for path in [*SUITE.glob("*.xml"), *SUITE.glob("options/*.xml")]:
        for param in ElementTree.parse(path).iter("param"):
            if param.get("type") in ("data", "data_collection"):
                assert param.get("optional") == "true", (path.name, param.get("label"))
    for step in (step for workflow in WORKFLOWS for step in workflow["steps"].values()):
        if step["type"] in ("data_input", "data_collection_input"):
            assert json.loads(step["tool_state"])["optional"], step["label"]


def get_awaited_labels(steps, step):
    """The labels of the steps that must succeed before `step` is scheduled."""
    labels = set()
    for name, connections in step["input_connections"].items():
        for connection in connections if isinstance(connections, list) else [connections]:
            source = steps[str(connection["id"])]
            labels |= get_awaited_labels(steps, source)
            if name == "__NO_INPUT_OUTPUT_NAME__":
                labels.add(source["label"])
    return labels


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda workflow: workflow["name"])
def test_failed_step_stops_the_workflow(workflow):
    steps = workflow["steps"]
    awaited = {s["label"]: get_awaited_labels(steps, s) for s in steps.values() if s.get("tool_id")}
    del awaited["Check the samples"]
    assert all("Check the samples" in labels for labels in awaited.values())
    for label in ("Annotate", "Write the tracks", "Write the report"):
        assert "Compare the groups" in awaited[label]


def test_versions_agree():
    macros = ElementTree.parse(SUITE / "macros.xml")
    assert macros.findtext("token[@name='@TOOL_VERSION@']") == __version__
    assert [workflow["release"] for workflow in WORKFLOWS] == [__version__] * len(RUNS)


def test_test_data_are_small_and_referenced():
    patterns = ("*.xml", "*.xml.test", "workflows/*/*-tests.yml")
    text = "".join(path.read_text() for pattern in patterns for path in SUITE.glob(pattern))
    text += text.replace("@ASSAY@", "bs") + text.replace("@ASSAY@", "oxbs")
    files = list(SUITE.glob("test-data/*"))
    assert [path.name for path in files if path.name not in text] == []
    assert max(path.stat().st_size for path in files) < 1_000_000


def test_stage_files_of_the_test_data_open(cli, tmp_path):
    """If this fails, run `make galaxy-test-data`."""
    study = {name: SUITE / "test-data" / f"{name}.parquet" for name in ("counts", "profiles")}
    cli("qsea methylation", output=tmp_path / "new.parquet", **study)
    stored = pd.read_parquet(SUITE / "test-data" / "methylation.parquet")
    assert list(pd.read_parquet(tmp_path / "new.parquet")) == list(stored)
