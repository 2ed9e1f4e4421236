"""Write each workflow's NAME.ga from its steps.yml, or with --check, fail if one is out of date.

steps.yml is Galaxy's YAML workflow format, without what the wrappers declare. Galaxy requires a
value for every field of every step, so the tools' defaults and versions are filled in here.
"""

import json
import sys
import uuid
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from galaxy.util import Element, xml_macros
from gxformat2 import python_to_workflow
from gxformat2.layout import apply_layout

WORKFLOWS = Path(__file__).resolve().parent
_CONNECTED = {"__class__": "ConnectedValue"}
_NUMBERS = {"integer": int, "float": float}


def get_default(param: Element) -> Any:
    param_type, value = param.get("type"), param.get("value")
    if param_type == "boolean":
        return param.get("checked") == "true"
    if param_type == "select":
        selected = param.findall("option[@selected='true']")
        selected = selected or ([] if param.get("optional") else param.findall("option"))
        return selected[0].get("value") if selected else None
    return _NUMBERS[param_type](value) if value and param_type in _NUMBERS else value


def build_tool_state(
    form: Element, step: dict[str, Any], source_defaults: dict[str, Any], prefix: str = ""
) -> Any:
    """The value of each field: connected, set by the step, or the default.

    `source_defaults` gets the default of each connected field, under the name of its source.
    """
    state: dict[str, Any] = {}
    for field in form:
        name = field.get("name") or field.get("argument", "").lstrip("-").replace("-", "_")
        path = prefix + name
        if field.tag == "param" and path in step["in"]:
            state[name] = _CONNECTED
            step["connected"].add(path)
            source_defaults[str(step["in"][path])] = get_default(field)
        elif field.tag == "param":
            state[name] = step["set"].pop(path, get_default(field))
        elif field.tag == "section":
            state[name] = build_tool_state(field, step, source_defaults, f"{path}|")
        elif field.tag == "conditional":
            choice = build_tool_state(field, step, source_defaults, f"{path}|")
            cases = field.findall("when")
            index = [case.get("value") for case in cases].index(*choice.values())
            case_state = build_tool_state(cases[index], step, source_defaults, f"{path}|")
            state[name] = choice | {"__current_case__": index} | case_state
        elif field.tag == "repeat":
            items = {key.split("|")[0] for key in step["in"] if key.startswith(f"{path}_")}
            state[name] = [
                {"__index__": i} | build_tool_state(field, step, source_defaults, f"{path}_{i}|")
                for i in range(len(items))
            ]
    return state


def separate_steps(steps: Iterable[dict[str, Any]], terminal_counts: dict[str, int]) -> None:
    """Keep the editor's boxes apart: the layout takes no account of their sizes."""
    column_heights: Counter[int] = Counter()
    for step in steps:
        left = round(1.5 * step["position"]["left"])
        step["position"] = {"left": left, "top": column_heights[left]}
        column_heights[left] += 150 + 45 * terminal_counts.get(step["label"], 0)


def render_workflow(directory: Path) -> str:
    source = yaml.safe_load((directory / "steps.yml").read_text(encoding="utf-8"))
    source_defaults: dict[str, Any] = {}
    terminal_counts = {}
    for label, step in source["steps"].items():
        tool = xml_macros.load(str(WORKFLOWS.parent / f"{step['tool_id']}.xml")).getroot()
        step["set"], step["connected"] = dict(step.get("set", {})), set()
        step["tool_state"] = json.dumps(
            build_tool_state(tool.find("inputs"), step, source_defaults)
        )
        terminal_counts[label] = len(tool.findall(".//param[@type='data']")) + len(step["in"])
        step["tool_version"] = tool.get("version")
        connected = {name for name in step["in"] if name != "$step"}
        if unknown := [*step.pop("set"), *connected - step.pop("connected")]:
            sys.exit(
                f"{directory.name}, step '{label}': the tool has no field {', '.join(unknown)}"
            )
    for label, declared in source["inputs"].items():
        if source_defaults[label] is not None:
            declared["default"] = source_defaults[label]
    source |= {
        "class": "GalaxyWorkflow",
        "license": "MIT",
        "creator": [{"class": "Organization", "name": "The methquant developers"}],
        "release": tool.get("version").split("+")[0],
    }
    workflow = apply_layout(python_to_workflow(source), overwrite=True)
    workflow["readme"] = (directory / "README.md").read_text(encoding="utf-8")
    workflow["report"] = {"markdown": (WORKFLOWS / "report.md").read_text(encoding="utf-8")}
    separate_steps(workflow["steps"].values(), terminal_counts)
    for part in (workflow, *workflow["steps"].values()):
        name = f"methquant/{directory.name}/{part.get('label')}"
        part["uuid"] = str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_URL, name).bytes, version=4))
    return json.dumps(workflow, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for steps in sorted(WORKFLOWS.glob("*/steps.yml")):
        target, text = steps.with_name(f"{steps.parent.name}.ga"), render_workflow(steps.parent)
        if sys.argv[1:] != ["--check"]:
            target.write_text(text, encoding="utf-8")
        elif target.read_text(encoding="utf-8") != text:
            sys.exit(f"{target} is out of date; run `make generate`")
