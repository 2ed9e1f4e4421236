"""The counted libraries of a cohort, matched to its sample sheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from methquant.core.errors import InputError, format_items
from methquant.core.names import match_spelling
from methquant.io.inputs.sample_sheet import Sheet
from methquant.io.stage_files.counts import StoredCounts
from methquant.io.stage_files.library import LibraryFile

_RECOUNT_HINT = "count all libraries with one genome and the same options"


def open_libraries(
    sheet: Sheet, enriched: Sequence[Path], inputs: Sequence[Path] = ()
) -> tuple[dict[str, LibraryFile], dict[str, LibraryFile]]:
    """The enriched and the input libraries by sample, in the sheet's order.

    Every sample needs an enriched library, if any is given. Files of other samples are ignored.
    """
    by_sample = _open_by_sample(enriched, sheet), _open_by_sample(inputs, sheet)
    if enriched:
        sheet.require_samples(list(by_sample[0]), "the counted libraries")
    selected = [{s: files[s] for s in sheet.samples if s in files} for files in by_sample]
    if inputs and not selected[1]:
        sheet.require_samples(list(by_sample[1]), "the counted input libraries")
    files = [file for libraries in selected for file in libraries.values()]
    for file in files[1:]:
        for name in ("window", "pattern", "cnv_window"):
            values = [library.metadata["parameters"].get(name) for library in (files[0], file)]
            if values[0] != values[1]:
                raise InputError(
                    f"{files[0].path} and {file.path} differ in --{name.replace('_', '-')} "
                    f"({values[0]} and {values[1]}); {_RECOUNT_HINT}"
                )
        for key in ("genome", "grid"):
            files[0].require_same(file, key, _RECOUNT_HINT)
        if file.metadata["bins"]["end"] != files[0].metadata["bins"]["end"]:
            raise InputError(
                f"{files[0].path} and {file.path} differ in --cnv-window; {_RECOUNT_HINT}"
            )
    return selected[0], selected[1]


def find_excluded_samples(sheet: Sheet, paths: Sequence[Path], *, allow_subset: bool) -> list[str]:
    """The samples of these libraries that have no row in `sheet`: an error unless allowed."""
    samples = {match_spelling(LibraryFile(path).sample, sheet.samples) for path in paths}
    excluded = sorted(samples - set(sheet.samples))
    if excluded and not allow_subset:
        raise InputError(
            f"{sheet.path} has no row for the library of {format_items(excluded, 20)}; add the "
            "row, or give `allow_subset` to leave the library out"
        )
    return excluded


def open_counts(files: Mapping[str, LibraryFile]) -> StoredCounts:
    return StoredCounts([(file, "count") for file in files.values()])


def _open_by_sample(paths: Sequence[Path], sheet: Sheet) -> dict[str, LibraryFile]:
    files: dict[str, LibraryFile] = {}
    for file in map(LibraryFile, paths):
        if (
            first := files.setdefault(match_spelling(file.sample, sheet.samples), file)
        ) is not file:
            raise InputError(
                f"{first.path} and {file.path} are both of sample '{file.sample}'; count all the "
                "files of a sample together, or give them distinct names"
            )
    return files
