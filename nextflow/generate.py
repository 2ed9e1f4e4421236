"""Writes the Nextflow modules, parameters and schemas from the declarations of the options."""

import inspect
import json
import tomllib
from pathlib import Path
from typing import Any

import jinja2
from generator.parameters import IMAGE, PipelineParameters, ReadParameters

from methquant.cli.framework import registry
from methquant.cli.framework.result_patterns import RESULT_PATTERNS
from methquant.cli.oxbs.array_options import ArrayOptions
from methquant.io.inputs.sample_sheet import FILE_COLUMNS
from methquant.settings.assays import ASSAYS
from methquant.settings.base import Option, get_options
from methquant.version import __version__

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SCHEMA_DIALECT = "https://json-schema.org/draft/2020-12/schema"

# A stub run cannot know the samples unless these fast commands really run.
NEVER_STUBBED = ("analysis", "qsea check", "oxbs check", "simulate qsea", "simulate oxbs")
MODULES = registry.STAGES + NEVER_STUBBED
# The others get one core: they run once per sample or comparison, or gain nothing from more.
LABELS = dict.fromkeys(("genome", "qsea cnv", "qsea blocks", "compare", "export"), "process_low")
LABELS |= dict.fromkeys(
    ("qsea normalize", "qsea calibrate", "qsea methylation", "qsea dmr", "oxbs estimate"),
    "process_medium",
)
LABELS["oxbs diff"] = "process_medium"
# What a stub writes into an output directory, for the stages after it.
STUB_CONTENTS = {
    "dmr": ("stub.windows.parquet", "stub.regions.tsv"),
    "diff": ("stub.sites.parquet", "stub.regions.tsv"),
    "multiqc": ("stub_mqc.json",),
}
CONDA_NAMES = {"isal": "python-isal", "matplotlib": "matplotlib-base"}
# Neither conda-forge nor Bioconda has it. Without it, BAM files are inflated with isal.
PYPI_ONLY = ("deflate",)
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", Path: "string"}


def get_command_options(command: str) -> dict[str, Option]:
    options = get_options(registry.load_stage_class(command))
    if command in registry.RUNS:
        options = {name: option for name, option in options.items() if name != "outdir"}
    return options | get_options(ReadParameters) if command == "qsea run" else options


def collect_parameters() -> dict[str, dict[str, Option]]:
    """Return each parameter's declarations by analysis; the key is "" for `PipelineParameters`."""
    parameters = {name: {"": option} for name, option in get_options(PipelineParameters).items()}
    for command in registry.RUNS:
        for name, option in get_command_options(command).items():
            assert "" not in parameters.get(name, {}), f"{command} --{name} is reserved"
            parameters.setdefault(name, {})[command.split()[0]] = option
    return parameters


def get_shared_default(declarations: dict[str, Option]) -> Any:
    """Return None if the analyses differ, so that each applies its own default."""
    default, *others = {option.default for option in declarations.values()}
    return None if others or default == () else default


def format_description(declarations: dict[str, Option]) -> str:
    texts = {}
    for analysis, option in declarations.items():
        texts[analysis] = option.help + " Put ';' between several." * option.multiple
        if option.default not in (get_shared_default(declarations), None, ()):
            texts[analysis] += f" Default: {option.default}."
    if "" in texts or (len(texts) > 1 and len(set(texts.values())) == 1):
        return texts.popitem()[1]
    return " ".join(f"[{analysis}] {text}" for analysis, text in texts.items())


def build_schema_property(declarations: dict[str, Option]) -> dict[str, Any]:
    """Return the constraints that hold in every analysis that has the parameter."""
    first, *others = (
        {
            "type": "string" if option.multiple else JSON_TYPES[option.kind],
            "format": "file-path" if option.role == "input" and not option.multiple else None,
            "enum": list(option.choices) if option.choices and not option.multiple else None,
            "minimum": option.low,
            "maximum": option.high,
            "default": get_shared_default(declarations),
            "description": format_description(declarations),
        }
        for option in declarations.values()
    )
    return {k: v for k, v in first.items() if v is not None and all(o[k] == v for o in others)}


def build_parameter_schema() -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {}
    parameters = sorted(collect_parameters().items(), key=lambda item: _get_section(item[1]))
    for name, declarations in parameters:
        title = _get_section(declarations) or "Main options"
        group = {"title": title, "type": "object", "properties": {}}
        group = groups.setdefault("_".join(title.lower().split()), group)
        group["properties"][name] = build_schema_property(declarations)
    groups["main_options"]["required"] = ["outdir"]
    return {
        "$schema": SCHEMA_DIALECT,
        "title": "methquant",
        "description": PROJECT["description"],
        "type": "object",
        "$defs": groups,
        "allOf": [{"$ref": f"#/$defs/{key}"} for key in groups],
    }


def _get_section(declarations: dict[str, Option]) -> str:
    return next(iter(declarations.values())).section or ""


def build_sheet_schema() -> dict[str, Any]:
    files = {"type": "string", "description": "Paths relative to the sheet, separated by ';'."}
    columns = {
        "sample_name": {"type": "string", "description": "Unique, except for FASTQ lanes."},
        "group": {"type": "string", "description": "The sample's condition."},
        "sex": {"type": "string", "description": "male or female."},
        "fragment_length": {"type": "number", "description": "For single-end libraries."},
    }
    return {
        "$schema": SCHEMA_DIALECT,
        "title": "methquant sample sheet",
        "description": "Other columns are covariates. methquant itself validates the sheet.",
        "type": "array",
        "items": {
            "type": "object",
            "properties": columns | dict.fromkeys(FILE_COLUMNS, files),
            "required": ["sample_name"],
        },
    }


def format_option_table() -> str:
    """Return each command's options as JSON, one per line, for utils/options.nf."""
    tables = {command: get_command_options(command) for command in registry.RUNS + MODULES}
    tables["arrays"] = get_options(ArrayOptions)
    tables["reads"] = get_options(ReadParameters)
    tables["pipeline"] = get_options(PipelineParameters)
    entries = [f' "assays": {json.dumps(ASSAYS)}']
    for command, options in tables.items():
        validated = command in (*registry.RUNS, "pipeline")
        rows = [f'  "{name}": {_format_option(o, validated)}' for name, o in options.items()]
        entries.append(f' "{command}": {{\n' + ",\n".join(rows) + "\n }")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _format_option(option: Option, validated: bool) -> str:
    fields = {"role": option.role, "file_name": option.file_name}
    if validated:
        fields |= {
            "type": JSON_TYPES[option.kind],
            "multiple": option.multiple,
            "required": option.required,
            "default": option.default,
            "choices": option.choices,
            "minimum": option.low,
            "maximum": option.high,
            "keywords": option.words,
        }
    return json.dumps({k: v for k, v in fields.items() if v not in (None, ()) and v is not False})


def format_result_patterns() -> str:
    entries = []
    for command in registry.RUNS:
        patterns = RESULT_PATTERNS[registry.load_stage_class(command).__name__]
        rows = [json.dumps({k: v for k, v in p._asdict().items() if v}) for p in patterns]
        entries.append(f' "{command}": [\n  ' + ",\n  ".join(rows) + "\n ]")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _format_groovy(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return json.dumps(value)


def list_conda_requirements() -> list[str]:
    requirements = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["bigwig"]
    return [
        f"{CONDA_NAMES.get(name, name)} >={versions}"
        for name, versions in (requirement.split(">=") for requirement in requirements)
        if name not in PYPI_ONLY
    ]


def generate_files() -> dict[str, str]:
    """Return the text of every generated file, by its path in the repository."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "nextflow/generator"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals |= {"version": __version__, "image": IMAGE, "project": PROJECT}
    templates.filters |= {"groovy": _format_groovy, "json": json.dumps}

    def render_template(name: str, **values: Any) -> str:
        return templates.get_template(name + ".jinja").render(values)

    defaults = {name: get_shared_default(item) for name, item in collect_parameters().items()}
    files = {
        "nextflow_schema.json": json.dumps(build_parameter_schema(), indent=2) + "\n",
        "nextflow/assets/schema_input.json": json.dumps(build_sheet_schema(), indent=2) + "\n",
        "nextflow/assets/options.json": format_option_table(),
        "nextflow/assets/result_patterns.json": format_result_patterns(),
        "nextflow/conf/params.config": render_template("params.config", defaults=defaults),
        "nextflow/modules/environment.yml": render_template("environment.yml"),
        "containers/conda/meta.yaml": render_template(
            "conda-recipe.yaml", requirements=list_conda_requirements()
        ),
    }
    for command in MODULES:
        options = get_command_options(command).values()
        docstring = inspect.cleandoc(registry.load_stage_class(command).__doc__)
        module = {
            "command": command,
            "summary": docstring.split("\n\n")[0],
            "label": LABELS.get(command, "process_single"),
            "inputs": [option for option in options if option.role == "input"],
            "outputs": [option for option in options if option.file_name],
            "stubbed": command not in NEVER_STUBBED,
            "stub_contents": STUB_CONTENTS,
        }
        for name in ("main.nf", "meta.yml"):
            path = f"nextflow/modules/{command.replace(' ', '/')}/{name}"
            files[path] = render_template(name, **module)
    return files


if __name__ == "__main__":
    for name, text in generate_files().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, encoding="utf-8")
