"""What every stage is: options and named files, run so that a failure leaves nothing behind."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from methquant.core.errors import InputError, OptionError
from methquant.io.atomic import write_atomically
from methquant.settings.base import Settings, get_options


@dataclass(frozen=True, kw_only=True)
class Stage(Settings):
    """A command. Its docstring is its help, and ends with an example.

    `run` imports what it needs, so that `--help` stays quick, and writes straight to its output
    paths: `execute` redirects them to temporary paths, and renames those after `run` succeeds.
    """

    def run(self) -> None:
        raise NotImplementedError

    def execute(self) -> None:
        self.check_paths()
        with ExitStack() as stack:
            temporary_paths: dict[str, Any] = {
                name: stack.enter_context(
                    write_atomically(
                        path, is_directory=get_options(type(self))[name].role == "directory"
                    )
                )
                for name, (path,) in self.get_paths("output", "directory").items()
            }
            self.from_settings(self, **temporary_paths).run()

    def get_input_paths(self) -> list[Path]:
        return [path for paths in self.get_paths("input").values() for path in paths]

    def check_paths(self) -> None:
        for path in self.get_input_paths():
            require_file(path)
        users = {path.resolve(): "an input" for path in self.get_input_paths()}
        for name, (path,) in self.get_paths("output", "directory").items():
            flag, role = (declared := get_options(type(self))[name]).flag, declared.role
            if path.is_dir() if role == "output" else path.is_file():
                actual, expected = (
                    ("directory", "file") if role == "output" else ("file", "directory")
                )
                raise OptionError(f"{path} is a {actual}; {flag} takes the name of a {expected}")
            if (user := users.setdefault(path.resolve(), flag)) != flag:
                raise OptionError(f"{path} is both {flag} and {user}; choose another {flag}")


def require_file(path: Path) -> None:
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}; check the path")
