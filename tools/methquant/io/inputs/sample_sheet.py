"""Sample sheets, for both analyses."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.names import normalize_unicode
from methquant.io.inputs.fastq_columns import FASTQ_COLUMNS, merge_lane_rows
from methquant.io.run_record import get_revision, get_versions
from methquant.io.tables.reader import (
    MISSING,
    TextTable,
    iter_text_blocks,
    normalize_column_name,
    read_table,
)
from methquant.io.tables.writer import make_unique_file_stems
from methquant.settings.assays import ASSAYS

_ALIASES: dict[str, tuple[str, ...]] = {
    "sample_name": ("sample_name", "sample", "samplename", "sample_id", "name"),
    "group": ("group", "sample_group"),
    "sex": ("sex", "gender"),
    "file_name": ("file_name", "filename", "file", "bam"),
    "input_file": ("input_file", "input_files", "input_file_name"),
    "bisulfite_file": ("bisulfite_file",),
    "fragment_length": ("fragment_length",),
    **{column: (column,) for column in (*ASSAYS, *FASTQ_COLUMNS)},
    "oxbs": ("oxbs", "ox_bs"),
    "emseq": ("emseq", "em_seq"),
    "ace": ("ace", "ace_seq"),
    "tapsb": ("tapsb", "taps_beta", "tapsβ"),
}
FILE_COLUMNS = ("file_name", "input_file", "bisulfite_file", *ASSAYS, *FASTQ_COLUMNS)
ONE_GROUP = "all"
MAX_SAMPLES = 20_000
_RESERVED_NAMES = ("chrom", "start", "end", "cpg_density", "preference", "probe")
_SEXES = {"m": "male", "male": "male", "xy": "male", "f": "female", "female": "female"}
_SEXES |= {"xx": "female", "u": "", "unknown": ""} | {word.lower(): "" for word in MISSING}
# What the first line of other files matches, apart from comments and track lines.
_OTHER_FORMATS = {
    "GTF or GFF3": rb"([^\t]+\t){3}\d+\t\d+\t[^\t]+\t[-+.?]\t",
    "BED": rb"\S+[\t ]+\d+[\t ]+\d+(\s|$)",
    "a table of intervals": rb'(?i)"?(chrom|chr|seqnames)\W+(chrom)?start\W+(chrom)?end\b',
    "FASTA": rb">",
    "SAM or BAM": rb"@(HD|SQ)\t|BAM\x01",
}


@dataclass(frozen=True)
class Sheet:
    """`table` is indexed by sample name. Its cells are text as typed, and "" where empty.

    Known columns have their standard names. `group` is always there; `sex`, if there, is
    `male`, `female` or "".
    """

    path: Path
    table: pd.DataFrame
    lines: dict[str, int]

    @property
    def samples(self) -> list[str]:
        """The sample names, in the sheet's order."""
        return list(self.table.index)

    @property
    def covariates(self) -> pd.DataFrame:
        """The columns that describe samples, not their files."""
        return self.table.drop(columns=[*FILE_COLUMNS, "fragment_length"], errors="ignore")

    def get_file_names(self, column: str, *, required: bool = False) -> dict[str, list[str]]:
        """Return each sample's files as typed, split at `;`. Samples with none are omitted."""
        if column not in self.table:
            if required:
                raise InputError(f"{self.path} has no '{column}' column; add one")
            return {}
        file_names = {}
        for sample, cell in zip(self.samples, self.table[column], strict=True):
            if names := [name for name in map(str.strip, cell.split(";")) if name not in MISSING]:
                file_names[sample] = names
            elif required:
                raise self.make_error(sample, f"'{sample}' has no {column}; fill it in")
        return file_names

    def files(self, column: str, *, required: bool = False) -> dict[str, tuple[Path, ...]]:
        """Return each sample's files in `column`, as paths from the sheet's directory.

        Each must exist, and appear once in the column; only an input may serve several samples.
        """
        paths = self._resolve_paths(column, required=required)
        if not all(path.is_file() for sample_paths in paths.values() for path in sample_paths):
            self._raise_missing_files(FILE_COLUMNS)
        if column != "input_file":
            self.require_distinct({column: paths})
        return paths

    def _resolve_paths(self, column: str, *, required: bool = False) -> dict[str, tuple[Path, ...]]:
        return {
            sample: tuple(map(self._resolve_path, names))
            for sample, names in self.get_file_names(column, required=required).items()
        }

    def _resolve_path(self, name: str) -> Path:
        """Try both Unicode forms too: macOS decomposes accented file names."""
        spellings = (name, normalize_unicode(name), unicodedata.normalize("NFD", name))
        paths = [
            self.path.parent / (Path(spelling).expanduser() if name[:2] == "~/" else spelling)
            for spelling in spellings
        ]
        return next((path for path in paths if path.is_file()), paths[0])

    def _raise_missing_files(self, columns: Iterable[str]) -> None:
        missing = sorted(
            (self.lines[sample], path)
            for column in columns
            for sample, paths in self._resolve_paths(column).items()
            for path in paths
            if not path.is_file()
        )
        listed = "; ".join(f"line {line}: {path} does not exist" for line, path in missing)
        raise InputError(f"{self.path}, {listed}; paths start at the sheet's directory")

    def get_fragment_length(self, sample: str) -> int | None:
        """Return the sample's `fragment_length` in bases, if the sheet gives one."""
        cell = self.table["fragment_length"][sample] if "fragment_length" in self.table else ""
        return round(float(cell)) if cell else None

    def require_distinct(self, columns: dict[str, dict[str, tuple[Path, ...]]]) -> None:
        """Raise `InputError` for a file that is named twice, under any spelling or link."""
        uses: dict[tuple[int, int], str] = {}
        for column, files in columns.items():
            for sample, paths in files.items():
                for path in paths:
                    identity = (path.stat().st_dev, path.stat().st_ino)
                    if identity in uses:
                        problem = f"{path} is also the {uses[identity]}; give each its own file"
                        raise self.make_error(sample, problem)
                    uses[identity] = f"{column} of '{sample}'"

    def make_error(self, sample: str, problem: str) -> InputError:
        """Return an `InputError` with the line number of `sample`."""
        return InputError(f"{self.path}, line {self.lines[sample]}: {problem}")

    def require_samples(self, present: Sequence[str], source: object) -> None:
        """Raise `InputError` if the sheet has a sample that is not `present` in `source`."""
        names = set(present)
        if absent := [sample for sample in self.samples if sample not in names]:
            problem = f"'{absent[0]}' is not in {source}, which holds {format_items(present)}"
            raise self.make_error(absent[0], problem)


def write_checked_sheet(path: Path, sheet: Sheet, **decisions: object) -> None:
    """Write the sheet as JSON, for a workflow engine that stages the files itself."""
    files = {column: sheet.get_file_names(column) for column in FILE_COLUMNS}
    identifiers = make_unique_file_stems(sheet.samples)
    samples = [
        {
            "name": sample,
            "id": identifier,
            "line": sheet.lines[sample],
            "fragment_length": sheet.get_fragment_length(sample),
            "files": {column: names.get(sample, []) for column, names in files.items()},
        }
        for sample, identifier in zip(sheet.samples, identifiers, strict=True)
    ]
    software = {"versions": get_versions(), "revision": get_revision()}
    path.write_text(json.dumps({**software, "samples": samples, **decisions}, indent=1))


def read_sheet(path: Path | str) -> Sheet:
    """Read and validate a sample sheet.

    Parameters
    ----------
    path
        CSV, TSV or `.xlsx`, with a `sample_name` column.

    Returns
    -------
    Sheet
        The files that it names are not checked until `Sheet.files` is called.
    """
    path = Path(path)
    table = _read_sheet_table(path)
    standard_names = {table.find_column(*aliases): name for name, aliases in _ALIASES.items()}
    keys = list(map(normalize_column_name, table.columns))
    if repeated := [c for c, key in zip(table.columns, keys, strict=True) if keys.count(key) > 1]:
        raise InputError(
            f"{path}: columns {format_items(repeated)} have one name; rename or drop one"
        )
    table = merge_lane_rows(table, table.require_column(*_ALIASES["sample_name"]))
    columns = {
        standard_names.get(column, column): _normalize_cells(table.get_text(column))
        for column in table.columns
        if not re.fullmatch(r"column_\d+", column)
    }
    names = columns.pop("sample_name")
    _validate_names(table, names)
    columns.setdefault("group", [ONE_GROUP] * len(names))
    _validate_groups(table, names, columns["group"])
    if "sex" in columns:
        columns["sex"] = _parse_sexes(table, columns["sex"])
    if column := table.find_column("fragment_length"):
        lengths = table.parse_numbers(column, low=1, high=100_000)
        columns["fragment_length"] = ["" if pd.isna(value) else f"{value:g}" for value in lengths]
    frame = pd.DataFrame(columns, index=pd.Index(names, name="sample"), dtype=str)
    return Sheet(path, frame, dict(zip(names, table.lines.tolist(), strict=True)))


def _read_sheet_table(path: Path) -> TextTable:
    start = next(iter_text_blocks(path, 1 << 16))
    first_line = re.search(rb"(?m)^(?!#|track\s|browser\s)\S[^\r\n]*", start)
    for format_name, pattern in _OTHER_FORMATS.items():
        if first_line and re.match(pattern, first_line[0]):
            raise InputError(
                f"{path} is not a sample sheet, but {format_name}; give a table with a "
                "sample_name column and a row for each sample"
            )
    table = read_table(path, [*_ALIASES["sample_name"], "group", "file_name"], max_rows=MAX_SAMPLES)
    table.require_column(*_ALIASES["sample_name"])
    return table


def _normalize_cells(cells: list[str]) -> list[str]:
    """Join line breaks, and give all Unicode forms of a value the spelling of its first."""
    spellings: dict[str, str] = {}
    joined = (" ".join(cell.splitlines()) for cell in cells)
    return [spellings.setdefault(normalize_unicode(cell), cell) for cell in joined]


def _parse_sexes(table: TextTable, cells: list[str]) -> list[str]:
    for row, sex in enumerate(cells):
        if sex.lower() not in _SEXES:
            table.raise_row_error(
                row, f"sex '{sex}' is not understood; write male or female, or nothing"
            )
    return [_SEXES[sex.lower()] for sex in cells]


def _validate_names(table: TextTable, names: list[str]) -> None:
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if not name:
            table.raise_row_error(row, "the sample has no name; give it one")
        if name in _RESERVED_NAMES:
            table.raise_row_error(
                row, f"'{name}' names a column of the results; call the sample otherwise"
            )
        if (first := rows.setdefault(name, row)) != row:
            table.raise_row_error(
                row,
                f"sample '{name}' is on line {table.lines[first]} too; rename one, or list all "
                "the files of a sample in one cell with ';' between them",
            )


def _validate_groups(table: TextTable, names: list[str], groups: list[str]) -> None:
    spellings: dict[str, str] = {}
    for row, group in enumerate(groups):
        if not group:
            table.raise_row_error(row, f"'{names[row]}' has no group; fill it in")
        if (first := spellings.setdefault(group.casefold(), group)) != group:
            table.raise_row_error(
                row, f"groups '{first}' and '{group}' differ only in case; use one spelling"
            )
