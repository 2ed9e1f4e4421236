"""Adapts stages to click commands."""

import inspect
import logging
import os
from pathlib import Path
from typing import Any

import click

from methquant.cli.framework import registry
from methquant.cli.framework.params_file import read_params
from methquant.cli.framework.stage import Stage
from methquant.core.errors import InputError, OptionError
from methquant.core.parallel import get_thread_count, set_threads
from methquant.io.checksums import write_checksum_file
from methquant.settings.base import Option, get_options

_METAVARS = {"input": "FILE", "output": "FILE", "directory": "DIR"}


class LazyGroup(click.Group):
    """The commands of the registry that start with `prefix`."""

    prefix = ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        commands = [name for name in registry.COMMANDS if name.startswith(self.prefix)]
        return list(dict.fromkeys(name.removeprefix(self.prefix).split()[0] for name in commands))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self.prefix + cmd_name
        if name in registry.GROUPS:
            group = LazyGroup(cmd_name, help=registry.GROUPS[name])
            group.prefix = name + " "
            return group
        if name in registry.COMMANDS:
            return _StageCommand(cmd_name, registry.load_stage_class(name))
        return None


class _StageCommand(click.Command):
    def __init__(self, name: str, stage: type[Stage]) -> None:
        self.stage = stage
        declared = sorted(get_options(stage).values(), key=lambda o: (o.role == "value", o.role))
        params: list[click.Parameter] = [
            *map(_build_click_option, declared),
            *self._build_common_options(),
        ]
        # "\b" stops click from re-wrapping the example.
        text = inspect.cleandoc(stage.__doc__ or "").replace("\nExample", "\n\b\nExample")
        super().__init__(name, callback=self._execute_stage, params=params, help=text)

    def _build_common_options(self) -> list[click.Option]:
        return [
            click.Option(
                ["--threads"],
                type=click.IntRange(1, 4096),
                help="Cores to use.  [default: all]",
                metavar="N",
            ),
            click.Option(
                ["--params"],
                metavar="FILE",
                is_eager=True,
                expose_value=False,
                callback=self._load_params_file,
                help="YAML file of options; the command line wins over it.",
            ),
            click.Option(
                ["--checksums"],
                metavar="FILE",
                help="Write the SHA-256 of the input and output files, as sha256sum does.",
            ),
            click.Option(["--quiet"], is_flag=True, help="Log only warnings and errors."),
        ]

    def _load_params_file(self, ctx: click.Context, _: click.Parameter, path: str | None) -> None:
        if path is not None:
            ctx.default_map = read_params(Path(path), get_options(self.stage))

    def _execute_stage(
        self, threads: int | None, quiet: bool, checksums: str | None, **values: Any
    ) -> None:
        set_threads(threads or 0)
        os.environ["OMP_NUM_THREADS"] = str(get_thread_count())  # Arrow sizes its pool by this.
        logging.getLogger("methquant").setLevel(logging.WARNING if quiet else logging.INFO)
        try:
            stage = self.stage.from_values(**values)
            groups = stage.get_paths("input", "output", "directory").values()
            paths = [path for group in groups for path in group]
            if checksums and Path(checksums).resolve() in map(Path.resolve, paths):
                raise OptionError(f"{checksums} is an input or output; choose another `checksums`")
            stage.execute()
        except InputError as error:
            error.args = (self._format_flags(str(error)),)
            raise
        if checksums:
            write_checksum_file(Path(checksums), paths)

    def _format_flags(self, message: str) -> str:
        """Replace each of this command's parameters in `message`, in backticks, by its flag."""
        for param in self.params:
            message = message.replace(f"`{param.name}`", param.opts[0])
        return message

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for param in self.get_params(ctx):
            declared = get_options(self.stage).get(param.name or "")
            title = (declared.section or "Options") if declared else "General"
            if record := param.get_help_record(ctx):
                sections.setdefault(title, []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _build_click_option(declared: Option) -> click.Option:
    if declared.kind is bool:
        return click.Option([declared.flag], is_flag=True, help=declared.help)
    kind = str if declared.kind is Path else declared.kind
    metavar = _METAVARS.get(declared.role)
    default: dict[str, Any] = {} if declared.required else {"default": declared.default}
    return click.Option(
        [declared.flag],
        type=click.Choice(declared.choices, case_sensitive=False) if declared.choices else kind,
        metavar=metavar and "|".join([metavar, *declared.words]),
        multiple=declared.multiple,
        required=declared.required,
        show_default=True,
        help=declared.help + (" May be repeated." if declared.multiple else ""),
        **default,
    )
