"""Methylation measured by other means: bisulfite calls, and tables of reference levels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from methquant.core.contigs import require_shared_contigs
from methquant.core.errors import InputError, format_items
from methquant.core.intervals import Intervals
from methquant.core.names import match_spelling
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats
from methquant.io.stage_files.calls import CallsFile
from methquant.io.tables.reader import CHROM, END, START, read_table_chunks
from methquant.qsea.calibration.window_means import MIN_CALLS, pool_calls

_MAX_CONCURRENT_FILES = 2  # Each holds several numbers per window.


def read_bisulfite_levels(
    paths: Sequence[Path], windows: Intervals, samples: Sequence[str], min_calls: int = MIN_CALLS
) -> dict[str, Floats]:
    """Read each window's level in the samples whose calls.parquet is given, in `samples` order."""
    files: dict[str, CallsFile] = {}
    for file in map(CallsFile, paths):
        if (sample := match_spelling(file.sample, samples)) not in samples:
            raise InputError(
                f"{file.path} holds sample '{file.sample}', but the study has "
                f"{format_items(samples)}; "
                "import the calls under the sample's name"
            )
        if (first := files.setdefault(sample, file)) is not file:
            raise InputError(f"{first.path} and {file.path} are both of '{file.sample}'; give one")
        require_shared_contigs(file.name, file.contigs, windows.contigs)

    def pool_sample(sample: str) -> Floats:
        levels = pool_calls(windows, files[sample].chunks(), min_calls)
        if np.isnan(levels).all():
            raise InputError(
                f"{files[sample].name} has {min_calls} calls in no window; give deeper calls on "
                "the study's genome"
            )
        return levels

    with_calls = [sample for sample in samples if sample in files]
    return dict(
        zip(
            with_calls,
            map_in_threads(pool_sample, with_calls, at_once=_MAX_CONCURRENT_FILES),
            strict=True,
        )
    )


def read_reference_chunks(path: Path, contigs: Sequence[str]) -> Iterator[tuple[Intervals, Floats]]:
    """Yield the loci and levels (loci × samples) of a bedGraph or a table with a header."""
    observed_contigs: dict[str, None] = {}
    columns: list[str] = []
    for chunk in read_table_chunks(path, headerless=("chrom", "start", "end", "level")):
        coordinate_columns = {chunk.find_column(*names) for names in (CHROM, START, END, ["width"])}
        columns = columns or [
            c for c in chunk.columns if c not in coordinate_columns and not chunk.has_text(c)
        ]
        if not columns:
            raise InputError(f"{path} has no levels; add a column of them after chrom, start, end")
        loci = chunk.parse_intervals()
        observed_contigs |= dict.fromkeys(loci.contigs)
        # A probe's one position is often given as both its start and its end.
        loci = Intervals(loci.contigs, loci.contig, np.minimum(loci.start, loci.end - 1), loci.end)
        yield loci, np.column_stack([chunk.parse_numbers(column, 0, 1) for column in columns])
    require_shared_contigs(path, list(observed_contigs), contigs)
