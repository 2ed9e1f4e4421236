"""The FASTQ columns of an enrichment sample sheet, which only the Nextflow pipeline can process."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from methquant.core.errors import InputError
from methquant.io.tables.reader import TextTable

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet

# The columns of read 1 and read 2, by the column of alignments that they replace.
_MATE_COLUMNS = {
    "file_name": ("fastq_1", "fastq_2"),
    "input_file": ("input_fastq_1", "input_fastq_2"),
}
FASTQ_COLUMNS = tuple(column for mates in _MATE_COLUMNS.values() for column in mates)


def merge_lane_rows(table: TextTable, name_column: str) -> TextTable:
    """Merge the FASTQ rows of each sample into its first, with `;` between the lanes' files."""
    fastq_columns = {column: name for name in FASTQ_COLUMNS if (column := table.find_column(name))}
    if not fastq_columns:
        return table
    rows = table.cells.to_pylist()
    first_rows: dict[str, int] = {}
    kept_rows = []
    for index, row in enumerate(table.cells.to_pylist()):
        first = first_rows.setdefault(row[name_column], index)
        if first == index or not any(row[column] for column in fastq_columns):
            kept_rows.append(index)
            continue
        for column, cell in row.items():
            merged = rows[first][column]
            # Each lane's row may repeat the sample's input library.
            is_repeated = cell == merged and fastq_columns.get(column) not in ("fastq_1", "fastq_2")
            if not cell or is_repeated:
                continue
            if merged and column not in fastq_columns:
                table.raise_row_error(
                    index,
                    f"sample '{row[name_column]}' has {column} '{cell}', but '{merged}' on line "
                    f"{table.lines[first]}; its lanes may differ only in their FASTQ files",
                )
            rows[first][column] = f"{merged};{cell}" if merged else cell
    cells = pa.Table.from_pylist([rows[index] for index in kept_rows], table.cells.schema)
    return replace(table, cells=cells, lines=table.lines[kept_rows])


def validate_read_columns(sheet: Sheet) -> None:
    """Require alignments for each sample, or else FASTQ files with a mate for each lane."""
    for column, mates in _MATE_COLUMNS.items():
        is_required = column == "file_name"
        alignments = sheet.get_file_names(
            column, required=is_required and mates[0] not in sheet.table
        )
        first_mates, second_mates = map(sheet.get_file_names, mates)
        for sample in sheet.samples:
            counts = len(first_mates.get(sample, ())), len(second_mates.get(sample, ()))
            if sample in alignments:
                continue
            if counts[1] not in (0, counts[0]):
                problem = f"{counts[0]} in {mates[0]} but {counts[1]} in {mates[1]}; pair the files"
            elif is_required and not counts[0]:
                problem = f"neither {column} nor {mates[0]}; fill one in"
            else:
                continue
            raise sheet.make_error(sample, f"'{sample}' has {problem}")


def raise_if_fastq(sheet: Sheet) -> None:
    if any(
        sheet.get_file_names(mates[0]).keys() - sheet.get_file_names(column).keys()
        for column, mates in _MATE_COLUMNS.items()
    ):
        raise InputError(
            f"{sheet.path} names FASTQ files, which only the Nextflow pipeline aligns; use it, or "
            "give alignments in the file_name column"
        )
