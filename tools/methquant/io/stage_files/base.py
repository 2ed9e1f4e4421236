"""Stage files: Parquet tables that say what they are. docs/files.md lists the kinds."""

import functools
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from methquant.core.errors import InputError, is_transient_error
from methquant.core.intervals import Intervals
from methquant.io.streams import read_first_bytes
from methquant.version import __version__

if TYPE_CHECKING:
    import pandas as pd

METADATA_KEY = "methquant"
COORDINATES = ("chrom", "start", "end")

_last_read = threading.local()


@dataclass(frozen=True)
class FileFormat:
    """Raise `version` with any change that an older reader would misread."""

    name: str
    made_by: str
    version: int = 1


def is_parquet(path: Path) -> bool:
    return read_first_bytes(path, 4) == b"PAR1"


def build_arrow_table(columns: Mapping[str, Any], intervals: Intervals | None = None) -> pa.Table:
    """Coordinates, then `columns`. NaN becomes null."""
    arrays = {}
    if intervals is not None:
        # Each row group stores its whole dictionary, so it gets only the contigs that it spans.
        first = intervals.contig.min(initial=len(intervals.contigs))
        names = intervals.contigs[first : intervals.contig.max(initial=-1) + 1]
        chrom = pa.DictionaryArray.from_arrays(
            _to_arrow(intervals.contig - first), _to_arrow_strings(names)
        )
        arrays = {
            "chrom": chrom,
            "start": _to_arrow(intervals.start),
            "end": _to_arrow(intervals.end),
        }
    for name, values in columns.items():
        if name in arrays:
            raise InputError(f"a sample cannot be called '{name}'; rename it")
        arrays[name] = _to_arrow(values)
    return pa.Table.from_arrays(list(arrays.values()), list(arrays))


def _to_arrow(values: Any) -> pa.Array | pa.ChunkedArray:
    """Numbers go by their buffer: `pa.array` is slower, and imports pandas."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iuf":
        return pa.array(values, from_pandas=True)
    valid = None
    if values.dtype.kind == "f":
        valid = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little"))
    buffers = [valid, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _to_arrow_strings(names: tuple[str, ...]) -> pa.Array:
    encoded = [name.encode() for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(names), *map(pa.py_buffer, (offsets, b"".join(encoded))))


class StageWriter:
    """Writes chunks of rows, each as a row group. `metadata` may grow until the block ends.

    Write at least once, if only no rows, so that the file has its columns.
    """

    def __init__(self, path: Path, kind: FileFormat, **metadata: Any) -> None:
        self.path = path
        self.metadata: dict[str, Any] = {
            "kind": kind.name,
            "format": kind.version,
            "version": __version__,
        }
        self.metadata.update(metadata)
        self._writer: pq.ParquetWriter | None = None

    def __enter__(self) -> StageWriter:
        return self

    def write_columns(self, columns: Mapping[str, Any], intervals: Intervals | None = None) -> None:
        if intervals is not None:
            self.metadata["contigs"] = intervals.contigs
        self.write_table(build_arrow_table(columns, intervals))

    def write_table(self, table: pa.Table) -> None:
        if self._writer is None:
            self._writer = _open_writer(self.path, table.schema)
        self._writer.write_table(table, row_group_size=max(1, len(table)))

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._writer is not None:
            if error_type is None:
                text = json.dumps(self.metadata, default=lambda value: value.tolist())
                self._writer.add_key_value_metadata({METADATA_KEY: text})
            self._writer.close()


def _open_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    positions = [name for name in ("start", "end") if name in schema.names]
    floats = [field.name for field in schema if pa.types.is_floating(field.type)]
    return pq.ParquetWriter(
        path,
        schema,
        compression="snappy",
        use_dictionary=sorted(set(schema.names) - {*positions, *floats}),
        column_encoding=dict.fromkeys(positions, "DELTA_BINARY_PACKED"),
        write_statistics=[name for name in COORDINATES if name in schema.names],
        write_page_checksum=True,
        write_batch_size=1 << 14,
        store_schema=False,  # So that every reader sees `chrom` as plain text.
    )


class StageFile:
    """An open stage file, refused unless it is of one of `kinds` (with none given, of any)."""

    def __init__(self, path: Path, *kinds: FileFormat) -> None:
        self.path = path
        expected = " or ".join(f"`methquant {kind.made_by}`" for kind in kinds) or "methquant"
        if not is_parquet(path):
            raise InputError(f"{path} is not a stage file; give the output of {expected}")
        with self._translate_read_errors():
            self._footer = pq.read_metadata(path)
            text = (self._footer.metadata or {}).get(METADATA_KEY.encode(), "{}")
            self.metadata: dict[str, Any] = json.loads(text)
        self.kind: str = self.metadata.get("kind", "another program's data")
        versions = {kind.name: kind.version for kind in kinds}
        if not self.metadata or (kinds and self.kind not in versions):
            raise InputError(f"{path} holds {self.kind}; give the output of {expected}")
        if kinds and self.metadata["format"] > versions[self.kind]:
            raise InputError(
                f"{path} was written by methquant {self.metadata['version']} in a newer format; "
                "upgrade methquant"
            )
        self.columns: list[str] = self._footer.schema.names
        self._indices = {name: index for index, name in enumerate(self.columns)}
        sizes = [self._footer.row_group(i).num_rows for i in range(self._footer.num_row_groups)]
        self.group_starts = np.cumsum([0, *sizes])

    def __len__(self) -> int:
        return int(self._footer.num_rows)

    @contextmanager
    def _translate_read_errors(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowInvalid, OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
            if is_transient_error(error):
                raise
            message = f"{self.path} is truncated or corrupt; copy it again or rerun its stage"
            raise InputError(message) from error

    def list_row_groups(self) -> list[slice]:
        """The runs of rows that were written together, and so are cheapest to read."""
        return list(
            map(slice, self.group_starts[:-1].tolist(), self.group_starts[1:].tolist(), strict=True)
        )

    def read_columns(
        self, columns: Sequence[str] | None = None, rows: slice = slice(None)
    ) -> pa.Table:
        """Some rows of some columns. Threads may call this at the same time."""
        start, stop, _ = rows.indices(len(self))
        first = max(0, int(np.searchsorted(self.group_starts[:-1], start, side="right")) - 1)
        groups = range(first, int(np.searchsorted(self.group_starts[:-1], stop)))
        # By index, since Arrow would take a dot in a sample's name for nesting.
        indices = [self._indices[name] for name in columns or self.columns]
        with self._translate_read_errors():
            table = self._get_reader().read_row_groups(list(groups), indices, use_threads=False)
        return table.slice(start - self.group_starts[first], max(0, stop - start))

    def _get_reader(self) -> Any:
        """Opening costs time for each column, so each thread keeps the last file that it read."""
        if getattr(_last_read, "footer", None) is not self._footer:
            _last_read.file = pq.ParquetFile(
                self.path,
                metadata=self._footer,
                read_dictionary=["chrom"] if "chrom" in self.columns else None,
                page_checksum_verification=True,
            )
            _last_read.footer = self._footer
        return _last_read.file.reader

    def read_column(self, name: str, rows: slice = slice(None)) -> NDArray[Any]:
        """Null becomes NaN. The array may be read-only."""
        return np.asarray(self.read_columns([name], rows).column(0))

    @functools.cached_property
    def _contigs(self) -> tuple[tuple[str, ...], dict[str, int]]:
        """The contig names, and the index of each."""
        names = tuple(self.metadata["contigs"])
        return names, {name: index for index, name in enumerate(names)}

    def read_intervals(self, rows: slice = slice(None)) -> Intervals:
        table = self.read_columns(COORDINATES, rows)
        contigs, index = self._contigs
        codes = [np.empty(0, np.int32)]
        for chunk in table["chrom"].chunks:
            contig_indices = np.array(
                [index[name] for name in chunk.dictionary.to_pylist()], np.int32
            )
            codes.append(contig_indices[np.asarray(chunk.indices)])
        start, end = (np.asarray(table[name], np.int64) for name in ("start", "end"))
        return Intervals(contigs, np.concatenate(codes), start, end)

    def require_same(self, other: StageFile, key: str, hint: str) -> None:
        """Refuse files that do not belong together."""
        if self.metadata.get(key) != other.metadata.get(key):
            raise InputError(f"{self.path} and {other.path} differ in their {key}; {hint}")


def pack_frame(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """A small table for a stage file's metadata, without its index. Undone by `unpack_frame`."""
    plain = frame.astype(object).where(frame.notna(), None)
    return {str(name): values.tolist() for name, values in plain.items()}


def unpack_frame(packed: Mapping[str, list[Any]]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(
        {name: [np.nan if v is None else v for v in values] for name, values in packed.items()}
    )
