"""The Nextflow files and the recipes agree with the commands. No engine is needed."""

import json
import re
import runpy

import jsonschema
import pytest
import yaml

from methquant.cli.framework import registry
from methquant.settings.base import get_options
from methquant.version import __version__
from tests.support.nextflow import ROOT

TOOL_MODULES = ("multiqc", "fastp", "bwa/index", "bwa/host_filter", "bwa/mem", "samtools/markdup")


@pytest.fixture(scope="module")
def generated():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "nextflow")
        return runpy.run_path(str(ROOT / "nextflow/generate.py"))["generate_files"]()


@pytest.fixture(scope="module")
def schema():
    return json.loads((ROOT / "nextflow_schema.json").read_text(encoding="utf-8"))


def test_generated_files_are_current(generated):
    stale = [
        name
        for name, text in generated.items()
        if not (ROOT / name).exists() or (ROOT / name).read_text(encoding="utf-8") != text
    ]
    assert not stale, "run `make generate`"


def test_no_module_outlives_its_stage(generated):
    modules = {str(path.relative_to(ROOT)) for path in ROOT.glob("nextflow/modules/**/main.nf")}
    assert modules - generated.keys() == {
        f"nextflow/modules/{name}/main.nf" for name in TOOL_MODULES
    }


@pytest.mark.parametrize("command", [*registry.STAGES, "qsea check", "oxbs check"])
def test_each_stage_has_a_module(command):
    directory = ROOT.joinpath("nextflow/modules", *command.split())
    process = (directory / "main.nf").read_text(encoding="utf-8")
    assert f"methquant {command} " in process
    described = yaml.safe_load((directory / "meta.yml").read_text(encoding="utf-8"))
    assert list(described["output"]) == re.findall(r"emit: (\w+)", process)


@pytest.mark.parametrize("command", registry.RUNS)
def test_each_option_of_a_run_is_a_parameter(command, schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    parameters = {
        k: v for group in schema["$defs"].values() for k, v in group["properties"].items()
    }
    for name, option in get_options(registry.load_stage_class(command)).items():
        assert parameters[name]["description"]
        assert parameters[name].get("default", option.default) == option.default
        if option.default not in (None, ()):
            jsonschema.validate(option.default, parameters[name])


def test_one_version_covers_package_pipelines_image_and_recipe():
    for name, text in {
        "nextflow.config": f"version = '{__version__}'",
        "nextflow/modules/genome/main.nf": f"methquant:{__version__}'",
        "nextflow/modules/environment.yml": f"methquant={__version__}\n",
        "containers/conda/meta.yaml": f'version: "{__version__}"',
    }.items():
        assert text in (ROOT / name).read_text(encoding="utf-8"), name


def test_one_multiqc_serves_tests_image_and_conda():
    names = (
        "requirements-dev.lock",
        "containers/multiqc.lock",
        "nextflow/modules/multiqc/environment.yml",
    )
    versions = {re.search(r"multiqc=+([\d.]+)", (ROOT / name).read_text())[1] for name in names}
    assert len(versions) == 1


@pytest.mark.parametrize("name", TOOL_MODULES)
def test_each_tool_module_is_described_and_has_the_current_image(name):
    process = (ROOT / "nextflow/modules" / name / "main.nf").read_text()
    described = yaml.safe_load((ROOT / "nextflow/modules" / name / "meta.yml").read_text())
    assert list(described["output"]) == re.findall(r"emit: (\w+)", process)
    assert re.search(f"container '.*:{__version__}'", process)


def test_the_image_and_conda_have_the_same_read_tools():
    texts = ("containers/reads.Containerfile", "nextflow/modules/reads_environment.yml")
    image, conda = (re.findall(r"([a-z]+)=([\d.]+)", (ROOT / name).read_text()) for name in texts)
    assert image == conda
    assert len(image) == 3


def test_nothing_that_nextflow_26_10_deprecates_is_used():
    deprecated = r"^\s*(when|shell):|listFiles|defaultBranch|storeDir|\bChannel\.|\bbaseDir"
    paths = [ROOT / "main.nf", ROOT / "nextflow.config", *ROOT.glob("nextflow/**/*.nf")]
    assert [path for path in paths if re.search(deprecated, path.read_text(), re.MULTILINE)] == []


def test_a_package_that_conda_lacks_is_only_imported_with_a_fallback():
    sources = {path: path.read_text(encoding="utf-8") for path in ROOT.glob("tools/**/*.py")}
    pattern = r"(?<!try:\n)^ *(import|from) deflate\b"
    assert [path for path, text in sources.items() if re.search(pattern, text, re.MULTILINE)] == []
