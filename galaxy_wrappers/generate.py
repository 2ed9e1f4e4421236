"""Write `options/*.xml` and `scripts/labels.json` from the declarations of the options.

A wrapper gets the macro `options` for its inputs, and the token @OPTIONS@ that copies their
values into `$form`. An option that the wrapper sets itself, by `#set $form['NAME']`, is omitted.
A wrapper adds fields to a section by a token of its name, as in `<token name="reads_options">`,
and after the files at the top of the form by the token `files`.
"""

import functools
import html
import json
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, parse, tostring

from methquant.cli.framework.registry import RUNS, STAGES, load_stage_class
from methquant.settings.base import Option, get_options

SUITE = Path(__file__).resolve().parent
LABELS_PATH = SUITE / "scripts" / "labels.json"
WRAPPED_COMMANDS = (*RUNS, *STAGES, "qsea check", "oxbs check")
_PARAM_TYPES = {bool: "boolean", int: "integer", float: "float", str: "text", Path: "data"}
# A field that accepts a datatype on the left also accepts those on the right.
_COMPATIBLE_FORMATS = {
    "bam": ("unsorted.bam", "qname_sorted.bam", "qname_input_sorted.bam"),
    "bed": ("interval", "tabular"),
    "tabular": ("csv", "tsv", "txt", "xlsx"),
    "csv": ("tsv", "tabular", "txt", "xlsx"),
    "gff3": ("gff3.gz",),
    "gtf": ("gtf.gz",),
    "tabular.gz": ("gz",),
}
_EXPANDED_SECTIONS = {
    ("annotate", "Annotation"),
    ("compare", "Annotation"),
    ("compare", "Other measurements"),
    ("plot", "Annotation"),
    ("qsea deconvolve", "Liquid biopsy"),
    ("qsea fragments", "Liquid biopsy"),
    ("qsea outliers", "Liquid biopsy"),
}
_CHOICE_LABELS = {
    "calibration": {
        "auto": "Whichever of the others is given",
        "blind": "Blind: the study alone",
        "bisulfite": "Bisulfite calls of the same samples",
        "reference": "Reference methylation levels",
        "spikes": "Methylated spike-ins",
        "sssi": "A fully methylated control (SssI)",
    },
    "cnv": {
        "unset": "Estimate them from the reads",
        "file": "Take them from my history",
        "none": "None: every copy number is normal",
    },
    "duplicates": {
        "auto": "Automatic",
        "position": "Remove by position",
        "flag": "Remove those that are flagged",
        "keep": "Keep all",
    },
    "format": {"png": "PNG", "pdf": "PDF", "svg": "SVG"},
    "figure_format": {"png": "PNG", "pdf": "PDF", "svg": "SVG"},
    "method": {"mle": "oxBS-MLE", "subtract": "Subtraction", "oxybs": "OxyBS"},
    "pairs": {"proper": "Proper pairs", "oriented": "Oriented pairs (for cfDNA)"},
    "value": {
        "beta": "Beta value",
        "lower": "Lower bound of the credible interval",
        "upper": "Upper bound of the credible interval",
        "evidence": "Evidence: how much the reads say",
        "counts": "Fragment counts",
        "rpm": "Reads per million (rpm)",
        "rpkm": "Reads per kilobase and million (rpkm)",
        "nrpm": "Normalised rpm (nrpm)",
        "nrpkm": "Normalised rpkm (nrpkm)",
        "rms": "Relative methylation score (rms)",
        "cpg_density": "CpG density",
        "5mc": "5mC level",
        "5hmc": "5hmC level",
        "5mc_lower": "Lower bound of the 5mC interval",
        "5mc_upper": "Upper bound of the 5mC interval",
        "5hmc_lower": "Lower bound of the 5hmC interval",
        "5hmc_upper": "Upper bound of the 5hmC interval",
        "depth": "Read depth",
        "change": "Change in each comparison",
    },
}


def get_wrapper_path(command: str) -> Path:
    return SUITE / f"methquant_{command.replace(' ', '_')}.xml"


def get_options_path(command: str) -> Path:
    return SUITE / "options" / f"{command.replace(' ', '_')}.xml"


def iter_manual_fields(parent: Element, option: str = "") -> Iterator[tuple[str, Element]]:
    """Yield the option name and the element of each field that is not generated."""
    for param in parent.iterfind(".//param[@argument]"):
        flag = param.attrib["argument"].replace("@OPTION@", option)
        yield flag.removeprefix("--").replace("-", "_"), param
    macros = parse(SUITE / "macros.xml")
    for expand in parent.iter("expand"):
        if (macro := macros.find(f"xml[@name='{expand.get('macro')}']")) is not None:
            yield from iter_manual_fields(macro, expand.get("option", ""))


def _get_generated_options(command: str) -> list[Option]:
    manual = re.findall(r"#set \$form\['(\w+)'\]", get_wrapper_path(command).read_text())
    return [
        option
        for option in get_options(load_stage_class(command)).values()
        if option.role in ("input", "value") and option.name not in manual
    ]


def render_macros(command: str) -> str:
    declared = get_options(load_stage_class(command))
    macros = Element("macros")
    form = SubElement(macros, "xml", name="options")
    parents: dict[str | None, Element] = {None: form}
    lines = []
    for option in sorted(_get_generated_options(command), key=_get_sort_key):
        if option.section and option.section not in parents:
            name = re.sub(r"\W+", "_", f"{option.section} options".lower())
            parents[option.section] = SubElement(form, "section", name=name, title=option.section)
        parent = parents[option.section]
        prefix = f"${parent.get('name')}." if option.section else "$"
        lines += _add_field(parent, option, prefix, _format_help(option, declared))
    file_indices = [index for index, field in enumerate(form, 1) if field.get("type") == "data"]
    form.insert(max(file_indices, default=0), Element("yield", name="files"))
    for section in form.findall("section"):
        if (command, section.get("title")) in _EXPANDED_SECTIONS:
            section.set("expanded", "true")
        SubElement(section, "yield", name=section.attrib["name"])
    indent(macros, "    ")
    token = "\n".join(['    <token name="@OPTIONS@"><![CDATA[', *lines, "    ]]></token>"])
    body = tostring(macros, "unicode").replace(" />", "/>").removesuffix("</macros>")
    return f"<!-- Written by `make generate`; do not edit. -->\n{body}{token}\n</macros>\n"


def render_labels() -> str:
    """For each command, what its form calls each option, choice and output file."""
    labels = {command: _collect_labels(command) for command in WRAPPED_COMMANDS}
    return json.dumps(labels, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


@functools.cache
def _collect_suite_labels() -> dict[str, str]:
    """The labels of all commands, for help texts that refer to another tool."""
    return dict(ChainMap(*map(_collect_labels, WRAPPED_COMMANDS)))


def _collect_labels(command: str) -> dict[str, str]:
    declared = get_options(load_stage_class(command))
    wrapper = parse(get_wrapper_path(command)).getroot()
    labels = {option.flag: f"“{_replace_sheet(option.label)}”" for option in declared.values()}
    for name, param in iter_manual_fields(wrapper):
        if "@" not in (label := param.attrib["label"]):
            labels[declared[name].flag] = f"“{label}”"
    for option in _get_generated_options(command):
        if option.section:
            labels[option.flag] += f" (section {option.section})"
    for option in declared.values():
        for choice in option.choices:
            choice_label = _format_choice(option, choice)
            labels[f"{option.flag} {choice}"] = f"“{choice_label}” for {labels[option.flag]}"
    for output in wrapper.iterfind("outputs/expand[@file]"):
        if (file := Path(output.attrib["file"])).suffix:
            labels[file.name] = f"“{output.attrib['label']}”"
    return labels


def _get_sort_key(option: Option) -> tuple[object, ...]:
    """Files, then values, then switches; first outside the sections, then in each from A to Z."""
    return option.section or "", not option.required, option.role == "value", option.kind is bool


def _add_field(parent: Element, option: Option, prefix: str, help_text: str) -> list[str]:
    """Add an option's field, and return the Cheetah statements that read its value."""
    name = option.name
    assignment = f"#set $form['{name}'] ="
    if option.words:
        conditional = SubElement(parent, "conditional", name=f"{name}_choice")
        source = SubElement(conditional, "param", name="source", type="select", label=option.label)
        for choice in ("unset", "file", *option.words):
            SubElement(source, "option", value=choice).text = _CHOICE_LABELS[name][choice]
            case = SubElement(conditional, "when", value=choice)
            if choice == "file":
                _add_param(case, option, f"Required. {help_text}")
            elif choice != "unset":
                SubElement(case, "param", name=name, type="hidden", value=choice)
        return [
            f"{assignment} {prefix}{name}_choice.get('{name}')",
            f"#set $required['{name}'] = {prefix}{name}_choice.source == 'file'",
        ]
    if option.multiple and option.kind is not Path and not option.choices:
        repeat = SubElement(
            parent, "repeat", name=f"{name}_list", title=option.label, help=help_text
        )
        _add_param(repeat, option, "")
        return [f"{assignment} [item['{name}'] for item in {prefix}{name}_list]"]
    is_required_file = option.required and option.kind is Path
    _add_param(parent, option, f"Required. {help_text}" if is_required_file else help_text)
    return [f"{assignment} {prefix}{name}"]


def _add_param(parent: Element, option: Option, help_text: str) -> None:
    param_type = "select" if option.choices else _PARAM_TYPES[option.kind]
    has_default = option.default not in (None, ())
    param = SubElement(parent, "param", argument=option.flag, type=param_type)
    if param_type == "data":
        formats = [f for name in option.formats for f in (name, *_COMPATIBLE_FORMATS.get(name, ()))]
        param.set("format", ",".join(dict.fromkeys(formats)))
    elif param_type == "boolean":
        param.attrib.update(truevalue="true", falsevalue="false", checked="false")
    elif param_type != "select" and has_default:
        param.set("value", str(option.default))
    for attribute, bound in (("min", option.low), ("max", option.high)):
        if bound is not None:
            param.set(attribute, str(bound))
    if option.multiple and param_type in ("data", "select"):
        param.set("multiple", "true")
    # Galaxy preselects the newest convertible data set in a data field that is not optional.
    if param_type == "data" or not (has_default or option.required):
        param.set("optional", "true")
    elif param_type == "text":
        param.set("optional", "false")
        SubElement(param, "validator", type="empty_field")
    if param_type == "text":
        SubElement(param, "expand", macro="single_line_validator")
    for choice in option.choices:
        entry = SubElement(param, "option", value=choice)
        entry.text = _format_choice(option, choice)
        if choice == option.default:
            entry.set("selected", "true")
    param.set("label", _replace_sheet(option.label))
    if help_text:
        param.set("help", help_text)


def _format_choice(option: Option, choice: str) -> str:
    """The label of a choice, followed by its value if the help text refers to that."""
    label = _CHOICE_LABELS.get(option.name, {}).get(choice, choice)
    word = re.compile(rf"\b{re.escape(choice)}\b", re.IGNORECASE)
    return f"{label} ({choice})" if word.search(option.help) and not word.search(label) else label


def _format_help(option: Option, declared: Mapping[str, Option]) -> str:
    """The command line's help, with the names that the form uses for options and commands."""
    labels = _collect_suite_labels() | {o.flag: f"“{o.label}”" for o in declared.values()}
    terms = r"--[a-z][\w-]*|\b\w+\.parquet"
    text = re.sub(terms, lambda term: labels.get(term[0], term[0]), option.help)
    text = re.sub(r"`(?:methquant )?([a-z ]+)`", r"“methquant \1”", text)
    return html.escape(_replace_sheet(text).replace("`", ""), quote=False)


def _replace_sheet(text: str) -> str:
    """In Galaxy, a sample sheet is a type of collection, so the forms say "table"."""
    return re.sub(r"(?<!Illumina )\b([Ss]ample|[Tt]he) sheet", r"\1 table", text)


if __name__ == "__main__":
    for wrapped_command in WRAPPED_COMMANDS:
        text = render_macros(wrapped_command)
        get_options_path(wrapped_command).write_text(text, encoding="utf-8")
    LABELS_PATH.write_text(render_labels(), encoding="utf-8")
