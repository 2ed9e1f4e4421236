"""Run a methquant command with the values of a Galaxy form: `run_job.py JOB.json COMMAND...`.

Users' text is passed as separate arguments and never reaches a shell. JOB.json is written by
@WRITE_JOB@ in macros.xml.
"""

import io
import json
import logging
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import sample_table
from datasets import Dataset, decode_object
from messages import translate_message

from methquant.cli.framework.registry import load_stage_class
from methquant.cli.oxbs.array_options import ArrayOptions
from methquant.core.errors import InputError
from methquant.settings.base import Option, get_options

SUMMARY_PATH = Path("messages.txt")


def resolve_options(job: dict[str, Any], declared: Mapping[str, Option]) -> dict[str, Any]:
    """Return the command's options, with a sample sheet that names the selected data sets."""
    form, sheet = job["form"], job["sheet"]
    options = {name: _replace_datasets(value) for name, value in form.items()}
    if isinstance(sample := form.get("sample"), Dataset):
        options["sample"] = sample.name
    if sheet.get("groups") == "tags":
        options["samples"] = str(sample_table.write_sheet_from_tags(sheet["elements"]))
    elif sheet.get("groups") == "none" and not sheet.get("arrays"):
        options["samples"] = str(sample_table.write_single_group_sheet(sheet["elements"]))
    # Every data field is optional for Galaxy, which would otherwise preselect a data set.
    for name, option in declared.items():
        is_required = (option.required and option.role == "input") or job["required"].get(name)
        if is_required and options.get(name) in (None, []):
            raise InputError(f"choose a data set for {option.flag}")
    if "arrays" in sheet:
        _validate_arrays(options, are_expected=sheet["arrays"])
    # A `run` opens the files that its sheet names, so it never gets a user's sheet unchanged: that
    # could name any file on the server. With arrays, the cells name columns and nothing is opened.
    if "files" in sheet and not sheet.get("arrays"):
        fields = sheet["files"]
        if sheet.get("earlier"):
            fields = sample_table.add_earlier_batches(fields, sheet["earlier"])
        excluded = sample_table.attach_datasets(
            Path(options["samples"]),
            fields,
            sheet.get("required_columns", ()),
            allow_subset=bool(sheet.get("allow_subset")),
        )
        if "excluded_sample" in options:
            options["excluded_sample"] = sorted({dataset.name for dataset in excluded})
    if sheet.get("table") and options["sample"]:
        options["sample"], fragment_length = sample_table.find_sample(
            sheet["table"].link, options["sample"].strip(), sheet["columns"]
        )
        if fragment_length and "fragment_length" in options:
            options["fragment_length"] = fragment_length
    return {name: value for name, value in options.items() if value not in (None, "", [])}


def _validate_arrays(options: dict[str, Any], *, are_expected: bool) -> None:
    array_options = {name: options[name] for name in get_options(ArrayOptions) if options.get(name)}
    if ArrayOptions.from_values(**array_options).has_arrays != are_expected:
        raise InputError(
            "choose your arrays in the section “Arrays”"
            if are_expected
            else "clear the section “Arrays”, or choose arrays for “Start from”"
        )


def _replace_datasets(value: Any) -> Any:
    if isinstance(value, Dataset):
        return str(value.link)
    return list(map(_replace_datasets, value)) if isinstance(value, list) else value


def build_arguments(options: Mapping[str, Any], declared: Mapping[str, Option]) -> list[str]:
    """Return the command-line arguments of the options that differ from their defaults."""
    arguments = []
    for name, value in options.items():
        option = declared[name]
        if value is True:
            arguments.append(option.flag)
        elif value != option.default:
            for item in value if isinstance(value, list) else [value]:
                arguments += [option.flag, str(item)]
    return arguments


def create_results_directory(build: str) -> None:
    """Link `results` to `builds/BUILD`: a collection's elements take their build from the path."""
    directory = Path("builds", re.sub(r"^\.|/", "_", build))
    directory.mkdir(parents=True)
    Path("results").symlink_to(directory)


def print_output(output: str, exit_code: int, command_line: Sequence[str] = ()) -> int:
    """Print the error or the warnings first, as the history shows only 255 characters.

    Returns the exit code of the job.
    """
    lines = [line for line in output.splitlines() if not line.startswith("Results are in ")]
    lines.sort(key=lambda line: (not line.startswith("Error: "), not line.startswith("Warning: ")))
    text = "".join(f"{line}\n" for line in lines)
    SUMMARY_PATH.write_text(text, encoding="utf-8")
    if command_line:
        text += f"Command: {shlex.join(command_line)}\n"
    (sys.stderr if exit_code else sys.stdout).write(text)
    if exit_code in (1, 2) and text.startswith("Error: "):  # Invalid input or options.
        return os.EX_DATAERR
    return exit_code if exit_code >= 0 else 128 - exit_code


def main(job_path: str, program: str, *arguments: str) -> int:
    command = " ".join(takewhile(str.isalpha, arguments))
    declared = get_options(load_stage_class(command))
    job = json.loads(Path(job_path).read_bytes(), object_hook=decode_object)
    matching_log = io.StringIO()
    sample_table.log.addHandler(logging.StreamHandler(matching_log))
    sample_table.log.setLevel(logging.INFO)
    try:
        options = resolve_options(job, declared)
    except InputError as error:
        return print_output(translate_message(f"Error: {error}", command), 1)
    create_results_directory(job["build"])
    command_line = [program, *arguments, *build_arguments(options, declared)]
    process = subprocess.run(command_line, capture_output=True, encoding="utf-8")
    output = translate_message(process.stdout + process.stderr + matching_log.getvalue(), command)
    return print_output(output, process.returncode, command_line)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
