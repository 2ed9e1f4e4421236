"""Tables of probes × arrays: plain matrices, and GEO's and GenomeStudio's signal tables."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats
from methquant.io.tables.reader import TextTable, iter_text_blocks, read_table_chunks
from methquant.oxbs.arrays.paired_arrays import (
    TREATMENTS,
    Array,
    ArrayValues,
    compute_beta_and_total,
    find_probe_rows,
)
from methquant.settings.arrays import ArraySettings

PROBE = ("ilmnid", "id_ref", "targetid", "probe", "probe_id", "probeid", "probe_name", "cpg")

_DETECTION = r"detection[ ._]*p[ ._-]?(?:val(?:ue)?)?"
# GEO's template repeats this heading after each array. R adds a number to it, as we do.
_BARE_DETECTION = re.compile(rf"{_DETECTION}(?:\.\d+)*", re.IGNORECASE)
_BARE_HEADING = re.compile(rf'(?<=[\t,;"]){_DETECTION}(?=[\t,;"\r\n])'.encode(), re.IGNORECASE)
_HEADER_BYTES = 1 << 18
# pandas saves its index as a column without a name, which it reads back as `Unnamed: 0`.
_INDEX_COLUMN = re.compile(r"column_\d+|Unnamed[:. ]+[\d.]+")
_LAYOUTS = [("beta",), ("beta", "total"), ("methylated", "unmethylated")]
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
# A signal table's column is an array's name and one of these. Signal A is the unmethylated one.
_SIGNALS = re.compile(
    r"(?P<array>.+?)[\s._:-]+(?:"
    r"(?P<unmethylated>un[\s._-]?methylated(?:[\s._]?signal)?|signal[\s._]?a|(?-i:U))"
    r"|(?P<methylated>methylated(?:[\s._]?signal)?|signal[\s._]?b|(?-i:M))"
    rf"|(?P<detection>{_DETECTION})"
    r"|(?P<beta>avg[\s._]beta))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Matrix:
    path: Path
    probes: list[str]
    columns: dict[str, Floats]


def parse_probe_ids(table: TextTable, column: str) -> list[str]:
    """IDs are kept whole: EPICv2's replicate probes differ only in their suffixes."""
    probes = table.get_text(column)
    if len(distinct := set(probes)) < len(probes) or "" in distinct:
        first_rows = {"": -1}
        invalid_mask = [
            first_rows.setdefault(probe, row) != row for row, probe in enumerate(probes)
        ]
        problem = "is empty or appears twice; give each probe one row, with EPICv2's suffixes"
        table.reject_rows(invalid_mask, column, problem)
    return probes


def _read_matrix(
    path: Path, parse_columns: Callable[[TextTable, list[str]], dict[str, Floats]]
) -> Matrix:
    """`parse_columns` returns the selected columns of a chunk, from among those named."""
    ids, lines, parts = [], [], defaultdict(list)
    for chunk in read_table_chunks(path, PROBE, blocks=_number_headings(path)):
        identifier = chunk.find_column(*PROBE) or _find_probe_column(chunk)
        named = [c for c in chunk.columns if c != identifier and not _INDEX_COLUMN.fullmatch(c)]
        for column, values in parse_columns(chunk, named).items():
            parts[column].append(values.astype(np.float32))
        ids.append(chunk.cells.select([identifier]))
        lines.append(chunk.lines)
    if not parts:
        raise InputError(f"{path} has no column beside its probes; give one for each array")
    probes = parse_probe_ids(
        TextTable(path, pa.concat_tables(ids), np.concatenate(lines)), identifier
    )
    return Matrix(path, probes, {name: np.concatenate(parts.pop(name)) for name in list(parts)})


def _number_headings(path: Path) -> Iterator[bytes]:
    blocks, numbers = iter_text_blocks(path), itertools.count()
    first = next(blocks)
    top = _BARE_HEADING.sub(lambda m: b"%s.%d" % (m[0], next(numbers)), first[:_HEADER_BYTES])
    return itertools.chain([top + first[_HEADER_BYTES:]], blocks)


def _find_probe_column(table: TextTable) -> str:
    first = table.columns[0]
    numeric = len(table) and re.fullmatch(r"[\d.,eE+-]+", table.cells[first][0].as_py())
    if re.match(r"(cg|rs)\d|ch\.", first) or (numeric and first != "column_1"):
        raise InputError(
            f"{table.path} lacks its header or its probe IDs; give a row of array names, and the "
            "probes in the first column"
        )
    return first


def _parse_betas(table: TextTable, column: str) -> Floats:
    values = table.parse_numbers(column)
    is_m_value = "is below 0; give betas, not M-values"
    table.reject_rows(values < 0, column, is_m_value)
    table.reject_rows(values > 1, column, "is above 1; give betas as fractions, not percentages")
    return values


def _parse_pvalues(table: TextTable, column: str) -> Floats:
    return table.parse_numbers(column, 0, 1)


def _parse_intensities(table: TextTable, column: str, low: float = -np.inf) -> Floats:
    """GenomeStudio's background subtraction can leave them below 0, where it takes 0."""
    values = table.parse_numbers(column, low, 1e12)
    if not (values >= 1000).any():
        cells = [cell for cell in table.get_text(column) if "." in cell]
        if 0 < len(cells) < len(table) and all(map(_THOUSANDS.fullmatch, cells)):
            problem = "may have a thousands separator; write intensities without one"
            table.reject_rows(
                [cell == cells[0] for cell in table.get_text(column)], column, problem
            )
    return np.maximum(values, 0)


def read_betas(path: Path) -> Matrix:
    return _read_matrix(path, lambda table, names: {c: _parse_betas(table, c) for c in names})


def read_intensities(path: Path, low: float = -np.inf) -> Matrix:
    matrix = _read_matrix(
        path, lambda table, names: {c: _parse_intensities(table, c, low) for c in names}
    )
    if not any((values > 1).any() for values in matrix.columns.values()):
        raise InputError(f"{path} has no value above 1; give intensities here, not betas")
    return matrix


def read_matrix_files(paths: dict[str, Path], settings: ArraySettings) -> list[list[Array]]:
    """Read the BS and the oxBS arrays from matrices, keyed by the names of their options."""
    layouts = ([f"{t}_{matrix}" for t in TREATMENTS for matrix in layout] for layout in _LAYOUTS)
    if (names := next((names for names in layouts if set(names) == paths.keys()), None)) is None:
        raise OptionError(
            "give `bs_beta` and `oxbs_beta`, with both totals or neither; or else all four "
            "matrices of methylated and unmethylated intensities"
        )
    if len(names) == 2:
        return list(map_in_threads(lambda name: read_table_arrays(paths[name], settings), names))
    has_betas = "bs_beta" in paths

    def read_file(name: str) -> Matrix:
        if name.endswith("beta"):
            return read_betas(paths[name])
        return read_intensities(paths[name], 0 if has_betas else -np.inf)

    combine = ArrayValues if has_betas else compute_beta_and_total
    matrices = list(map_in_threads(read_file, names))
    return [_combine_matrices(matrices[i], matrices[i + 1], combine, settings) for i in (0, 2)]


def _combine_matrices(
    first: Matrix,
    second: Matrix,
    combine: Callable[[Floats, Floats], ArrayValues],
    settings: ArraySettings,
) -> list[Array]:
    """Return the arrays of one treatment, from its two matrices: betas and totals, or M and U."""
    both = f"{first.path} and {second.path}"
    if first.path.samefile(second.path):
        raise InputError(f"{both} are one file; give each matrix its own")
    if first.probes != second.probes and (unmatched := set(first.probes) ^ set(second.probes)):
        raise InputError(
            f"{both} differ in the probes {format_items(sorted(unmatched), 3)}; export both "
            "from one data set"
        )
    partners = list(first.columns)
    if unmatched := first.columns.keys() ^ second.columns.keys():
        if settings.pair_by != "position" or len(first.columns) != len(second.columns):
            raise InputError(
                f"{both} differ in the columns {format_items(sorted(unmatched), 4)}; name them "
                "alike, or give `pair_by` position if they are as many and in one order"
            )
        partners = list(second.columns)
    rows = find_probe_rows(first.probes, second.probes)
    return [
        Array(name, first.path, first.probes, partial(combine, values, second.columns[other][rows]))
        for (name, values), other in zip(first.columns.items(), partners, strict=True)
    ]


def read_table_arrays(path: Path, settings: ArraySettings) -> list[Array]:
    """Read the arrays of a signal table, or of a matrix of betas."""

    def parse_columns(table: TextTable, names: list[str]) -> dict[str, Floats]:
        readers = {"beta": _parse_betas, "detection": _parse_pvalues}
        return {
            column: readers.get(role, _parse_intensities)(table, column)
            for roles in _group_columns(path, names).values()
            for role, column in roles.items()
        }

    def compute_values(roles: dict[str, str]) -> ArrayValues:
        columns = {role: matrix.columns[column] for role, column in roles.items()}
        is_failed = columns.get("detection", 0) > np.float32(settings.detection_p)
        if "beta" in columns:
            return ArrayValues(np.where(is_failed, np.nan, columns["beta"]))
        methylated = np.where(is_failed, np.nan, columns["methylated"])
        return compute_beta_and_total(methylated, columns["unmethylated"])

    matrix = _read_matrix(path, parse_columns)
    return [
        Array(name, path, matrix.probes, partial(compute_values, roles))
        for name, roles in _group_columns(path, list(matrix.columns)).items()
    ]


def _group_columns(path: Path, columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """Group each array's columns by role. Signals take precedence over betas: they give N too."""
    arrays: dict[str, dict[str, str]] = defaultdict(dict)
    plain, array = [], ""
    # `liver_M` is a male sample, unless there is a `liver_U` too.
    unmethylated = {m["array"] for m in map(_SIGNALS.fullmatch, columns) if m and m["unmethylated"]}
    methylated = {m["array"] for m in map(_SIGNALS.fullmatch, columns) if m and m["methylated"]}
    for column in columns:
        if _BARE_DETECTION.fullmatch(column):
            arrays[array]["detection"] = column
        elif (match := _SIGNALS.fullmatch(column)) and (
            len(match[str(match.lastgroup)]) > 1 or match["array"] in methylated & unmethylated
        ):
            arrays[array := match["array"]][str(match.lastgroup)] = column
        else:
            plain.append(array := column)
    if all(roles.keys() == {"detection"} for roles in arrays.values()):
        return {name: {"beta": name} | arrays.get(name, {}) for name in plain}
    for name, roles in arrays.items():
        if roles.keys() >= {"methylated", "unmethylated"}:
            roles.pop("beta", None)
        elif "beta" not in roles:
            raise InputError(
                f"{path}: array '{name}' has only {format_items(roles.values())}; it needs a "
                "methylated and an unmethylated signal"
            )
    return arrays
