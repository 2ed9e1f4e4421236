"""A library's published counts or calls, given in place of the files that they were made from."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from methquant.core.errors import InputError
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter, is_parquet
from methquant.settings.base import Settings, get_options

log = logging.getLogger(__name__)

# These describe one library's files, so a later sheet or run need not repeat them.
_PER_LIBRARY_OPTIONS = (
    "fragment_length",
    "bed_records",
    "coverage_values",
    "call_format",
    "taps_calls",
)


class PublishedLibrary(StageFile):
    """An open library.parquet or calls.parquet from an earlier run."""

    def __init__(self, paths: Sequence[Path], file_format: FileFormat) -> None:
        if len(paths) > 1:
            raise InputError(
                f"{next(filter(is_parquet, paths))} is a finished library and cannot be pooled "
                "with other files; give it alone, or give all the library's original files"
            )
        super().__init__(paths[0], file_format)
        self._file_format = file_format

    def validate_settings(self, settings: Settings) -> None:
        """Raise `InputError`, naming each option in which the file differs from `settings`."""
        options, differences = get_options(type(settings)), []
        defaults = type(settings).from_values().get_parameters()
        for name, expected in settings.get_parameters().items():
            actual = self.metadata["parameters"].get(name, defaults[name])
            is_exempt = name in _PER_LIBRARY_OPTIONS and expected == defaults[name]
            if actual != expected and not is_exempt:
                before, now = ("unset" if value is None else value for value in (actual, expected))
                differences.append(f"{options[name].flag} {before} (now {now})")
        self._raise_if_different(differences)

    def validate_metadata(self, key: str, expected: object, description: str) -> None:
        """Raise `InputError` with `description` if the file records another value for `key`."""
        if self.metadata.get(key, expected) != expected:
            self._raise_if_different([description])

    def write_copy(self, target: Path, sample: str) -> None:
        """Copy the file to `target`, as the library of `sample`."""
        if (original_sample := self.metadata["sample"]) == sample:
            shutil.copyfile(self.path, target)
            log.info("%s: reusing %s", sample, self.path)
            return
        metadata: Mapping[str, object] = self.metadata | {"sample": sample}
        with StageWriter(target, self._file_format) as writer:
            writer.metadata.update(metadata)
            for rows in self.list_row_groups():
                writer.write_table(self.read_columns(rows=rows))
        log.warning("%s: reusing %s, which was made for '%s'", sample, self.path, original_sample)

    def _raise_if_different(self, differences: Sequence[str]) -> None:
        if differences:
            raise InputError(
                f"{self.path} was made with {', '.join(differences)}; use the same settings, or "
                "give the library's original files"
            )
