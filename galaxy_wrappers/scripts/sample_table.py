"""The sample sheet of a job, from a table or from group tags, with data sets as its files."""

import csv
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from datasets import Dataset, reserve_path

from methquant.core.errors import InputError, format_items
from methquant.settings.assays import ASSAYS, CHANNELS

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet

log = logging.getLogger(__name__)

# The label of the form field that fills each file column.
FIELD_LABELS = {
    "file_name": "Enriched libraries",
    "input_file": "Input libraries",
    "bisulfite_file": "Bisulfite calls",
    "nanopore": "Nanopore libraries",
} | {assay: f"{CHANNELS[assay].title} libraries" for assay in ASSAYS if assay in CHANNELS}
# The pattern that marks a file of a column, if it is not the column's name.
_NAME_SUFFIXES = {"input_file": "input(_library)?", "bisulfite_file": "bs"}
_EXTENSIONS = re.compile(
    r"(\.(bam|sam|cram|bed\w*|cov|wig|bw|bigwig|txt|tsv|tabular|gz|library|calls|parquet))+$", re.I
)

RowsByLine = dict[int, dict[Any, str]]
Fields = Mapping[str, Sequence[Dataset] | None]  # By column; None if the form has no such field.


def write_sheet_from_tags(datasets: Sequence[Dataset] | None) -> Path:
    """`group:Tumor` fills the column `group`, and `group:patient:P1` the column `patient`."""
    if not datasets:
        raise InputError("choose the libraries, or take “Groups of the samples” from a table")
    rows: RowsByLine = {}
    for line, dataset in enumerate(datasets, start=2):
        if not dataset.groups:
            raise InputError(
                f"{dataset.link} has no group tag; add one such as group:Tumor to each data set, "
                "or take “Groups of the samples” from a table"
            )
        row = rows[line] = {"sample_name": dataset.name}
        for tag in dataset.groups:
            column, value = tag.split(":", 1) if ":" in tag else ("group", tag)
            if row.setdefault(column, value) != value:
                raise InputError(
                    f"{dataset.link} is tagged with two values of {column}, '{row[column]}' and "
                    f"'{value}'; remove one, or name its column as in group:patient:P1"
                )
    return _write_rows(reserve_path("list of samples"), rows)


def write_single_group_sheet(datasets: Sequence[Dataset] | None) -> Path:
    from methquant.io.inputs.sample_sheet import ONE_GROUP

    return write_sheet_from_tags([item._replace(groups=[ONE_GROUP]) for item in datasets or ()])


def add_earlier_batches(fields: Fields, datasets: Sequence[Dataset]) -> Fields:
    """Add published counts or calls to their columns, under the sample names that they store."""
    from methquant.io.stage_files.base import StageFile

    merged = dict(fields)
    for dataset in datasets:
        metadata = StageFile(dataset.link).metadata
        # An input library and an enriched one differ only in their file names.
        is_input = _has_suffix(dataset.name, "input_file")
        column = metadata.get("assay") or ("input_file" if is_input else "file_name")
        if "sample" not in metadata or (selected := merged.get(column)) is None:
            raise InputError(
                f"{dataset.link} is not a library of this analysis; for “Earlier batches”, choose "
                "the “Counted libraries” or “Imported calls” of a run with the same “Start from”"
            )
        merged[column] = [*selected, dataset._replace(name=metadata["sample"])]
    return merged


def attach_datasets(
    path: Path, fields: Fields, required_columns: Sequence[str], *, allow_subset: bool
) -> list[Dataset]:
    """Replace the sheet at `path` by one whose file columns name the data sets of `fields`.

    Each sample needs a data set in `required_columns`. Returns the data sets that have no row,
    which are an error unless `allow_subset` is set.
    """
    from methquant.io.inputs.sample_sheet import FILE_COLUMNS, read_sheet

    for column in required_columns:
        if not fields[column]:
            raise InputError(f"choose data sets for “{FIELD_LABELS[column]}”")
    selected = {column: datasets for column, datasets in fields.items() if datasets}
    form_columns = [column for column, datasets in fields.items() if datasets is not None]
    _validate_distinct(selected)
    sheet = read_sheet(path)
    table = sheet.table.drop(columns=list(FILE_COLUMNS), errors="ignore")
    excluded = []
    descriptions: dict[str, list[str]] = {name: [] for name in sheet.samples}
    for column, datasets in selected.items():
        matches = {name: _match_row(sheet, name, column, datasets) for name in sheet.samples}
        matched_links = {dataset.link for row in matches.values() for dataset in row}
        unmatched = [dataset for dataset in datasets if dataset.link not in matched_links]
        _validate_field_assignment(sheet, column, unmatched, form_columns)
        missing = [name for name in matches if not matches[name]]
        if missing and (column in required_columns or not matched_links):
            candidates = f" (no row has {_format_datasets(unmatched)})" if unmatched else ""
            raise sheet.make_error(
                missing[0],
                f"no data set in “{FIELD_LABELS[column]}” is named after '{missing[0]}'; add it, "
                f"correct the name, or write its name in a column '{column}'{candidates}",
            )
        if unmatched and not allow_subset:
            raise InputError(
                f"{path} has no row for {_format_datasets(unmatched)} of "
                f"“{FIELD_LABELS[column]}”; add a row, or switch on --allow-subset"
            )
        excluded += unmatched
        for name, row in matches.items():
            descriptions[name] += (f"{dataset.link} ({FIELD_LABELS[column]})" for dataset in row)
        # Without "./", a data set called NA would be an empty cell.
        table[column] = [";".join(f"./{d.link.name}" for d in row) for row in matches.values()]
    for name, description in descriptions.items():
        if description:
            log.info("%s: %s", name, ", ".join(description))
    if excluded:
        log.info("Left out, as %s has no row for them: %s", path, _format_datasets(excluded))
    path.unlink()  # Only the link: the user's table is not modified.
    rows = table.reset_index(names="sample_name").to_dict("records")
    _write_rows(path, dict(zip(sheet.lines.values(), rows, strict=True)))
    return excluded


def _validate_distinct(fields: Mapping[str, Sequence[Dataset]]) -> None:
    """A data set and its copy in a list have the same link target."""
    columns: dict[Path, str] = {}
    for column, datasets in fields.items():
        for dataset in datasets:
            if (first := columns.setdefault(dataset.link.resolve(), column)) != column:
                raise InputError(
                    f"{dataset.link} is in both “{FIELD_LABELS[first]}” and "
                    f"“{FIELD_LABELS[column]}”; choose different data sets for the two fields"
                )


def _validate_field_assignment(
    sheet: Sheet, column: str, unmatched: Sequence[Dataset], columns: Iterable[str]
) -> None:
    """Report a data set whose name, or whose cell in the sheet, assigns it to another column."""
    for other in (other for other in columns if other != column):
        file_names = [name for s in sheet.samples for name in _get_file_names(sheet, s, other)]
        for dataset in unmatched:
            is_in_cell = _get_stem(dataset.name) in map(_get_stem, file_names)
            if is_in_cell or _has_suffix(dataset.name, other):
                raise InputError(
                    f"{dataset.link} is in “{FIELD_LABELS[column]}”, but its name assigns it to "
                    f"“{FIELD_LABELS[other]}”; move it there, or swap the two fields"
                )


def find_sample(path: Path, name: str, columns: Sequence[str]) -> tuple[str, int | None]:
    """Return the sample of the data set `name`, and its fragment length.

    A data set that has no row keeps its name; the stage that joins the libraries reports it.
    """
    from methquant.io.inputs.sample_sheet import read_sheet

    sheet = read_sheet(path)
    datasets = [Dataset(name, Path(), [])]
    cells = [(sample, column) for sample in sheet.samples for column in columns]
    samples = (
        {name} & set(sheet.samples)
        or {
            sample
            for sample, column in cells
            for file_name in _get_file_names(sheet, sample, column)
            if _match_file_name(file_name, datasets)
        }
        or {sample for sample, column in cells if _match_sample_name(sample, datasets, column)}
    )
    if len(samples) > 1:
        raise InputError(
            f"in {path}, “{name}” belongs to {format_items(sorted(samples))}; put it into the list "
            "once for each sample, under that sample's name"
        )
    if not samples:
        return name, None
    (sample,) = samples
    return sample, sheet.get_fragment_length(sample)


def _get_file_names(sheet: Sheet, sample: str, column: str) -> list[str]:
    """The files in a cell, without the directories that they had on the user's computer."""
    return [PureWindowsPath(name).name for name in sheet.get_file_names(column).get(sample, [])]


def _match_row(
    sheet: Sheet, sample: str, column: str, datasets: Sequence[Dataset]
) -> list[Dataset]:
    """The data sets that a cell names or, if it names none, the one named after its sample."""
    file_names = _get_file_names(sheet, sample, column)
    matches = [_match_file_name(name, datasets) for name in file_names]
    if not any(matches):
        return _match_sample_name(sample, datasets, column)
    if not all(matches):
        missing = file_names[matches.index([])]
        raise sheet.make_error(sample, f"'{missing}' is not in “{FIELD_LABELS[column]}”; add it")
    return [dataset for match in matches for dataset in match]


def _match_file_name(name: str, datasets: Sequence[Dataset]) -> list[Dataset]:
    """Galaxy may drop file extensions when it builds a list, so they need not agree."""
    matches = [d for d in datasets if d.name == name]
    matches = matches or [d for d in datasets if _get_stem(d.name) == _get_stem(name)]
    return _require_unique(name, matches)


def _match_sample_name(sample: str, datasets: Sequence[Dataset], column: str) -> list[Dataset]:
    """`liver.oxbs.cov` is the oxbs file of the sample `liver`, and of `liver.bs.cov`."""
    stem = _get_stem(sample, f"({'|'.join(ASSAYS)})")
    return _match_file_name(sample, datasets) or _require_unique(
        sample, [d for d in datasets if _get_stem(d.name, column) == stem]
    )


def _get_stem(name: str, column: str | None = None) -> str:
    """Remove the file extensions, and then the suffix that marks a file of `column` (a pattern)."""
    stem = _EXTENSIONS.sub("", name)
    if column is None:
        return stem
    return re.sub(rf"[._ -]{_NAME_SUFFIXES.get(column, column)}$", "", stem, flags=re.I)


def _has_suffix(name: str, column: str) -> bool:
    return _get_stem(name, column) != _get_stem(name)


def _require_unique(name: str, matches: list[Dataset]) -> list[Dataset]:
    if len(matches) > 1:
        raise InputError(f"'{name}' could be any of {_format_datasets(matches)}; choose only one")
    return matches


def _format_datasets(datasets: Sequence[Dataset]) -> str:
    return format_items((dataset.link for dataset in datasets), 3)


def _write_rows(path: Path, rows: RowsByLine) -> Path:
    """Rows keep their line numbers, so that messages apply to the user's table."""
    columns = dict.fromkeys(column for row in rows.values() for column in row)
    with path.open("x", encoding="utf-8", newline="") as handle:
        writer = csv.DictWriter(handle, columns, delimiter="\t", quoting=csv.QUOTE_ALL)
        handle.write("\n" * (min(rows) - 2))
        writer.writeheader()
        for line in range(min(rows), max(rows) + 1):
            writer.writerow(rows.get(line, {}))
    return path
