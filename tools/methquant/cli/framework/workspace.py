"""The workspace of a `run`: stages write to a hidden cache, and results are published at the end.

A stage's cache directory is named after its options and inputs, so a finished stage is reused
exactly when it would write the same files again.
"""

import hashlib
import json
import logging
import os
import shlex
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import click

from methquant.cli.framework.lock import lock_directory
from methquant.cli.framework.output_directory import CACHE_NAME, OutputDirectory
from methquant.cli.framework.result_patterns import RESULT_PATTERNS
from methquant.cli.framework.stage import Stage
from methquant.io.checksums import get_sha256
from methquant.io.run_record import FileEntry, describe_file, get_image, get_revision, get_versions
from methquant.settings.base import Settings, get_options
from methquant.version import __version__

log = logging.getLogger(__name__)

_MAX_CONTENT_KEY_BYTES = 1 << 20
_INFO_DIRECTORY = "pipeline_info"


class Workspace:
    """A context manager: call `run_stage` and `publish_result`; a clean exit publishes."""

    def __init__(self, outdir: Path, settings: Settings) -> None:
        self._output_directory = OutputDirectory(outdir)
        self._settings = settings
        self._cache = outdir.resolve() / CACHE_NAME
        self._log_path = self._cache / "methquant.log"
        self._results: dict[str, Path] = {}
        self._stage_locks: dict[str, threading.Lock] = {}
        self._inputs: dict[Path, FileEntry] = {}
        self._option_files = [
            path.resolve() for paths in settings.get_paths("input").values() for path in paths
        ]
        context = click.get_current_context(silent=True)
        arguments = context.obj if context and context.obj else sys.argv[1:]
        self._command = shlex.join(["methquant", *arguments])
        self._started = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def __enter__(self) -> Self:
        (self._cache / "stages").mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            stack.enter_context(lock_directory(self._output_directory.path, self._cache / "lock"))
            self._output_directory.validate_replaceable(self._predict_results(), self._option_files)
            stack.enter_context(_append_log(self._log_path, f"# {self._started} {self._command}"))
            self._resources = stack.pop_all()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._resources:
            if failure is None:
                self._publish_results()
                self._delete_unused_stages()

    def run_stage[StageType: Stage](
        self,
        stage_class: type[StageType],
        *outputs: str,
        options: Settings | None = None,
        **values: Any,
    ) -> StageType:
        """Run a stage unless it is cached, and return it with its output paths set.

        It takes the run's options of the same names (or those of `options`), then `values`. It
        writes its required outputs, and the optional ones named in `outputs`. Thread-safe.
        """
        declared = [o for o in get_options(stage_class).values() if o.file_name]
        names = {o.name: str(o.file_name) for o in declared if o.required or o.name in outputs}
        values |= {o.name: None for o in declared}

        def build_stage(directory: Path) -> StageType:
            paths = {name: directory / file_name for name, file_name in names.items()}
            return stage_class.from_settings(options or self._settings, **values | paths)

        key = self._compute_stage_key(build_stage(Path()), names)
        directory = self._cache / "stages" / key
        stage, manifest_path = build_stage(directory), directory.with_suffix(".json")
        inputs = [path.resolve() for path in stage.get_input_paths()]
        inputs = [path for path in inputs if not path.is_relative_to(self._cache)]
        with self._stage_locks.setdefault(key, threading.Lock()):
            manifest = _read_manifest(manifest_path)
            if manifest.get("files") == _list_file_states(directory):
                log.debug("%s is up to date", stage_class.__name__)
            else:
                shutil.rmtree(directory, ignore_errors=True)
                stage.execute()
                checksums = list(map(get_sha256, inputs))
                manifest = {"files": _list_file_states(directory), "input_sha256": checksums}
                manifest_path.write_text(json.dumps(manifest))
        for path, checksum in zip(inputs, manifest["input_sha256"], strict=True):
            self._inputs[path] = FileEntry(
                path=str(path), bytes=path.stat().st_size, sha256=checksum
            )
        return stage

    def publish_result(self, path: Path | None, name: str | None = None) -> None:
        """Make a stage's file or directory a result, under `name` or its own, if it exists."""
        if path is not None and path.is_dir():
            for child in sorted(path.iterdir()):
                self.publish_result(child, f"{name or path.name}/{child.name}")
        elif path is not None and path.exists():
            self._results[os.path.normpath(name or path.name)] = path

    def _predict_results(self) -> Iterator[str]:
        """Yield the names in the output directory that this run is likely to write."""
        values, outdir = self._settings.get_values(), self._output_directory.path
        for glob, requires, unless in RESULT_PATTERNS[type(self._settings).__name__]:
            if (requires is None or values[requires]) and not (unless and values[unless]):
                yield glob
                yield from (str(path.relative_to(outdir)) for path in outdir.glob(glob))

    def _compute_stage_key(self, stage: Stage, output_names: dict[str, str]) -> str:
        inputs = {
            name: list(map(self._compute_file_key, paths))
            for name, paths in stage.get_paths("input").items()
        }
        class_name = type(stage).__name__
        text = json.dumps([__version__, class_name, stage.get_parameters(), inputs, output_names])
        return f"{class_name}-{hashlib.sha256(text.encode()).hexdigest()[:20]}"

    def _compute_file_key(self, path: Path) -> list[object]:
        """Identify a small file by its content, and a large one by its size and times."""
        path, status = path.resolve(), path.stat()
        if status.st_size <= _MAX_CONTENT_KEY_BYTES:
            return [path.name, get_sha256(path), path.is_relative_to(self._cache)]
        if path.is_relative_to(self._cache):  # Publishing it by a hard link changes its ctime.
            return [str(path.relative_to(self._cache)), status.st_size, status.st_mtime_ns]
        return [str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns]

    def _publish_results(self) -> None:
        # Results are hard links, so files that can still change are copied first.
        copies = self._cache / "stages" / _INFO_DIRECTORY
        shutil.rmtree(copies, ignore_errors=True)
        copies.mkdir()
        for path in (*self._settings.get_paths("input").get("samples", ()), self._log_path):
            shutil.copyfile(path, copies / path.name)
        self.publish_result(copies)
        for path in set(self._option_files) - self._inputs.keys():
            self._inputs[path] = describe_file(path, str(path))
        record = {
            "command": self._command,
            "started": self._started,
            "revision": get_revision(),
            "image": get_image(),
            "versions": get_versions(),
            "parameters": self._get_parameters(),
        }
        inputs = sorted(self._inputs.values(), key=lambda entry: entry["path"])
        self._output_directory.publish_results(self._results, inputs, record)

    def _get_parameters(self) -> dict[str, Any]:
        """Return the options with absolute paths, so that `--params` works from any directory."""
        parameters = self._settings.get_parameters("input", "value")
        for name, paths in self._settings.get_paths("input").items():
            if absolute := [str(path.absolute()) for path in paths]:
                parameters[name] = absolute if isinstance(parameters[name], list) else absolute[0]
        return dict(sorted(parameters.items()))

    def _delete_unused_stages(self) -> None:
        for entry in (self._cache / "stages").iterdir():
            if entry.stem not in self._stage_locks:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


@contextmanager
def _append_log(path: Path, header: str) -> Iterator[None]:
    """Copy the log to `path`, which keeps the messages of stages that later runs reuse."""
    with path.open("a", encoding="utf-8", errors="backslashreplace") as stream:
        print(header, file=stream, flush=True)
        handler = logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
        logging.getLogger("methquant").addHandler(handler)
        try:
            yield
        finally:
            logging.getLogger("methquant").removeHandler(handler)


def _read_manifest(path: Path) -> dict[str, Any]:
    """Return what a finished stage recorded; nothing if it is missing or was cut short."""
    try:
        manifest: dict[str, Any] = json.loads(path.read_text())
    except FileNotFoundError, json.JSONDecodeError:
        return {}
    return manifest


def _list_file_states(directory: Path) -> list[list[object]]:
    """Return each file's name, size and modification time, which any edit changes."""
    files = {path: path.stat() for path in sorted(directory.rglob("*")) if path.is_file()}
    return [[str(p.relative_to(directory)), s.st_size, s.st_mtime_ns] for p, s in files.items()]
