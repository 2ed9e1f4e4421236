"""Publishing into `--outdir`: only files that run.yaml lists, unchanged, are replaced or deleted.

nextflow/utils/publishing.nf applies the same rules to disks and buckets.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from methquant.core.errors import InputError
from methquant.core.parallel import map_in_threads
from methquant.io.atomic import write_atomically
from methquant.io.checksums import get_sha256
from methquant.io.run_record import FileEntry, describe_file, read_record, write_record

CACHE_NAME = ".methquant"
RECORD_NAME = "run.yaml"
_RECORD_DELAY_SECONDS = 2  # Version 0.1 wrote run.yaml just after its list of results.


class OutputDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Lists the files of an interrupted publication or a stub run, while there is no run.yaml.
        self._journal = path / CACHE_NAME / "journal.yaml"
        self._version_0_1_manifest = path / CACHE_NAME / "results.json"

    def validate_replaceable(
        self, names: Iterable[str], inputs: Collection[Path]
    ) -> list[FileEntry]:
        """Raise `InputError` if writing `names` or deleting earlier results would destroy data.

        `inputs` are resolved paths. Returns the earlier results that still exist.
        """
        names = list(names)
        existing = self._select_existing(names)
        for name in existing:
            if (self.path / name).resolve() in inputs:
                raise InputError(
                    f"{self.path / name} is an input and would be overwritten; choose another "
                    "--outdir"
                )
        recorded = self._read_recorded_files()
        unchanged = self._select_unchanged(recorded)
        conflicts = {*existing, *self._select_existing([RECORD_NAME, *_get_names(recorded)])}
        conflicts -= _get_names(unchanged)
        directories = {name.partition("/")[0] for name in names if "/" in name}
        conflicts |= {name for name in directories if (self.path / name).is_file()}
        if conflicts:
            # Without a valid record every earlier result conflicts, and the record is the cause.
            reported = [RECORD_NAME] if RECORD_NAME in conflicts else sorted(conflicts)
            paths = ", ".join(str(self.path / name) for name in reported)
            raise InputError(
                f"{paths} would be replaced, but methquant did not write it or it has been "
                "changed; move it, or choose another --outdir"
            )
        return unchanged

    def publish_results(
        self, results: Mapping[str, Path], inputs: Sequence[FileEntry], record: Mapping[str, Any]
    ) -> None:
        """Replace the earlier results by `results`, which maps names to files in the cache.

        run.yaml is deleted first and written last, so a directory that has one is complete.
        """
        input_paths = {Path(entry["path"]) for entry in inputs}
        entries = list(map_in_threads(lambda name: describe_file(results[name], name), results))
        current_names = _get_names(self._select_unchanged(entries))
        changed_names = results.keys() - current_names
        previous = self.validate_replaceable(changed_names, input_paths)
        # A result that has served as an input may be the only copy of its data.
        reused = {
            entry["path"]: entry | {"reused": True}
            for entry in (*previous, *entries)
            if entry["path"] not in changed_names
            and (entry.get("reused") or (self.path / entry["path"]).resolve() in input_paths)
        }
        outputs = {entry["path"]: entry for entry in entries} | reused

        write_record(self._journal, {"outputs": [*previous, *outputs.values()]})
        for name in (RECORD_NAME, *_get_names(previous) - current_names - reused.keys()):
            self._delete_result(name)
        for name in changed_names:
            with write_atomically(self.path / name) as temporary_path:
                try:
                    temporary_path.hardlink_to(results[name])
                except OSError:  # Some file systems have no hard links.
                    shutil.copyfile(results[name], temporary_path)
        files = {"inputs": inputs, "outputs": [outputs[name] for name in sorted(outputs)]}
        write_record(self.path / RECORD_NAME, {**record, **files})
        self._journal.unlink()
        self._version_0_1_manifest.unlink(missing_ok=True)

    def _select_existing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if (self.path / name).exists(follow_symlinks=False)]

    def _select_unchanged(self, entries: Sequence[FileEntry]) -> list[FileEntry]:
        def is_unchanged(entry: FileEntry) -> bool:
            path = self.path / entry["path"]
            has_size = path.is_file() and path.stat().st_size == entry["bytes"]
            return has_size and get_sha256(path) == entry["sha256"]

        mask = map_in_threads(is_unchanged, entries)
        return [entry for entry, keep in zip(entries, mask, strict=True) if keep]

    def _read_recorded_files(self) -> list[FileEntry]:
        if record := read_record(self.path / RECORD_NAME):
            entries = [*record["outputs"], describe_file(self.path / RECORD_NAME, RECORD_NAME)]
        else:
            entries = self._list_version_0_1_files()
        journal = read_record(self._journal)
        return [*entries, *(journal["outputs"] if journal else ())]

    def _list_version_0_1_files(self) -> list[FileEntry]:
        """Version 0.1 listed only the names of its results, so their modification times decide."""
        manifest = self._version_0_1_manifest
        if not manifest.exists():
            return []
        entries = []
        for name in [*json.loads(manifest.read_text()), RECORD_NAME]:
            if (path := self.path / name).is_file():
                deadline = manifest.stat().st_mtime + _RECORD_DELAY_SECONDS * (name == RECORD_NAME)
                entries.append(describe_file(path, name))
                if path.stat().st_mtime > deadline:
                    entries[-1]["sha256"] = ""
        return entries

    def _delete_result(self, name: str) -> None:
        path = self.path / name
        path.unlink(missing_ok=True)
        if path.parent != self.path:
            with suppress(OSError):  # The directory is not empty.
                path.parent.rmdir()


def _get_names(entries: Iterable[FileEntry]) -> set[str]:
    return {entry["path"] for entry in entries}
