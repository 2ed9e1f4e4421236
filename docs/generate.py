"""Writes docs/options.md from the options that the commands declare."""

import inspect
from pathlib import Path

from methquant.cli.framework import registry
from methquant.settings.base import Option, get_options

TARGET = Path(__file__).with_name("options.md")
INTRODUCTION = """\
# Options

<!-- Written by `make generate`; edit the declarations in tools/methquant. -->

An option has one name on the command line, in a `--params` file, in Nextflow (with `_` for `-`)
and in Galaxy. Every command also takes these:

| Option | Meaning |
|---|---|
| `--threads N` | Cores to use; by default, all. Results do not depend on it. |
| `--params FILE` | A YAML file with one `option: value` per line. The command line wins over it. |
| `--quiet` | Log only warnings and errors. |

The exit code is 0 for success, 1 for bad input, 2 for a wrong option and 130 after Ctrl-C.
"""


def _format_row(option: Option) -> str:
    if option.role == "value":
        value = "\\|".join(option.choices) or {int: "N", float: "X", str: "TEXT"}.get(option.kind)
    else:
        value = "\\|".join(["DIR" if option.role == "directory" else "FILE", *option.words])
    unset = option.default is None or option.default is False or option.default == ()
    default = "required" if option.required else "" if unset else f"`{option.default}`"
    meaning = option.help.replace("|", "\\|") + (" May be repeated." if option.multiple else "")
    return f"| `{' '.join(filter(None, [option.flag, value]))}` | {default} | {meaning} |"


def _format_section(command: str, described: set[Option]) -> str:
    """Options that an earlier section describes are only named."""
    stage = registry.load_stage_class(command)
    summary = inspect.cleandoc(stage.__doc__ or "").split("\n\n")[0].replace("\n", " ")
    options = sorted(get_options(stage).values(), key=lambda o: (o.section or "", not o.required))
    listed = [option for option in options if option not in described or option.required]
    shared = [f"`{option.flag}`" for option in options if option not in listed]
    described.update(options)
    parts = [f"## {command}", summary]
    if listed:
        parts.append(
            "\n".join(
                ["| Option | Default | Meaning |", "|---|---|---|", *map(_format_row, listed)]
            )
        )
    if shared:
        parts.append(f"Also, as above: {', '.join(shared)}.")
    return "\n\n".join(parts) + "\n"


def format_option_reference() -> str:
    described: set[Option] = set()
    return "\n".join(
        [INTRODUCTION, *(_format_section(name, described) for name in registry.COMMANDS)]
    )


if __name__ == "__main__":
    TARGET.write_text(format_option_reference(), encoding="utf-8")
