"""What every command shares: help, `--params`, checks of options and paths."""

import re
import shlex
import subprocess
import sys

import click
import pytest

from methquant.cli.framework import registry
from methquant.cli.main import methquant
from methquant.settings.base import get_options


def get_click_command(name):
    command = methquant
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    return command


@pytest.mark.parametrize("name", registry.COMMANDS)
def test_the_examples_in_the_help_parse(name):
    text = registry.load_stage_class(name).__doc__.split("Example")[1].replace("\\\n", " ")
    examples = re.findall(rf"methquant {name}\b(.*)", text)
    assert examples
    for arguments in examples:
        get_click_command(name).make_context(name, shlex.split(arguments))


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from methquant.cli.main import run_command; from "
        "methquant.cli.framework.registry import *\n"
        "assert not any(run_command([*name.split(), '--help']) for name in COMMANDS)\n"
        "sys.exit(' '.join({'numpy', 'pandas', 'numba', 'pyarrow'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("run", registry.RUNS)
def test_an_option_has_one_default_in_a_run_and_its_stages(run):
    offered = get_options(registry.load_stage_class(run))
    for stage in (name for name in registry.STAGES if name.startswith(run.split()[0])):
        for name, option in get_options(registry.load_stage_class(stage)).items():
            if option.role == "value" and name in offered:
                assert (name, option.default) == (name, offered[name].default)


def parse_params(directory, text, *arguments):
    (directory / "params.yaml").write_text(text, encoding="utf-8")
    required = ["--samples", "s.csv", "--outdir", "out", "--params", str(directory / "params.yaml")]
    return get_click_command("qsea run").make_context("run", [*required, *arguments]).params


def test_params_are_defaults_and_keep_text_as_typed(tmp_path):
    text = "cnv-window: 5000\nfdr: 1e-2\npublished: yes\ncontrast: a:1:2\ntitle: 001\ncnv:\n"
    values = parse_params(tmp_path, text + "sssi_sample: 'null'\nwindow: 300\n", "--window", "400")
    expected = {"cnv_window": 5000, "fdr": 0.01, "published": True, "contrast": ("a:1:2",)}
    expected |= {"title": "001", "cnv": None, "sssi_sample": "null", "window": 400}
    assert {name: values[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("windw: 3", "no option 'windw'; did you mean 'window'?"),
        ("window: [1, 2]", "'window' takes plain text"),
        ("- window", "write one 'option: value' per line"),
        ("window: 'open", "not valid YAML"),
        ("window: wide", "'wide' is not a valid integer"),
        ("fdr: 5", "--fdr must be at most 1, not 5.0"),
        ("fdr: nan", "--fdr must be a number"),
        ("window: 0", "--window must be at least"),
    ],
)
def test_wrong_params_are_refused(tmp_path, run_failing_command, text, message):
    (tmp_path / "p.yaml").write_text(text)
    assert message in run_failing_command(
        "qsea run", samples="s", outdir="o", params=tmp_path / "p.yaml"
    )


def test_paths_are_checked_and_inputs_are_never_written_to(tmp_path, run_failing_command):
    fasta = tmp_path / "genome.fa"
    assert "does not exist" in run_failing_command("genome", genome=fasta, output=tmp_path / "out")
    assert "not a regular file" in run_failing_command(
        "genome", genome=tmp_path, output=tmp_path / "out"
    )
    fasta.write_text(">1\nACGT\n")
    assert "both --output and an input" in run_failing_command("genome", genome=fasta, output=fasta)
    message = run_failing_command("genome", genome=fasta, output=tmp_path / "out", checksums=fasta)
    assert "choose another --checksums" in message
    assert fasta.read_text() == ">1\nACGT\n"
    assert "is a directory" in run_failing_command("genome", genome=fasta, output=tmp_path)


def test_a_failed_stage_keeps_the_earlier_result_and_leaves_nothing(tmp_path, run_failing_command):
    (tmp_path / "genome.fa").write_text(">1\nAC!T\n")
    (tmp_path / "out").write_text("earlier")
    run_failing_command("genome", genome=tmp_path / "genome.fa", output=tmp_path / "out")
    assert (tmp_path / "out").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["genome.fa", "out"]
