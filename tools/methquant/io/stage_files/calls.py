"""One library's calls: from callers' files or alignments, and in the stage file calls.parquet."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from methquant.core.intervals import Intervals
from methquant.io.stage_files.base import FileFormat, StageFile, StageWriter, is_parquet
from methquant.oxbs.sequencing.calls import Calls
from methquant.settings.assays import Assay
from methquant.settings.calls import AmbiguousFormat, CallSettings, TapsCalls

if TYPE_CHECKING:
    from methquant.core.genome import Genome
    from methquant.oxbs.controls import Controls
    from methquant.oxbs.sequencing.join import CallSource

CALLS = FileFormat("methylation calls", made_by="oxbs import")


def read_calls(
    path: Path | str,
    *,
    assay: Assay = "bs",
    genome: Genome | Path | str | None = None,
    controls: Controls | Path | str | None = None,
    call_format: AmbiguousFormat = "auto",
    keep_strands: bool = False,
    all_contexts: bool = False,
    taps_calls: TapsCalls = "c",
    min_mapq: int | None = None,
    min_base_quality: int | None = None,
    ignore_start: int = 0,
    ignore_start_r2: int = 0,
    ignore_end: int = 0,
) -> Calls:
    """Read the methylation calls of one library into memory.

    Parameters
    ----------
    path
        A caller's text file, bisulfite alignments, or a calls.parquet, which is read as it is.
    assay
        How the DNA was treated. It selects the counts of a file with modification codes.
    genome
        Gives unlabelled cytosines their strand and context. CRAM needs it, as do alignments
        without XM tags.
    controls
        Control cytosines (see `read_controls`), which are kept singly and in any context.
    call_format
        Which of two formats with equal columns the file has, where no genome decides.
    keep_strands
        Give each cytosine of a CpG its own row.
    all_contexts
        Keep CHG and CHH calls.
    taps_calls
        What a text file of a TAPS assay counts as methylated: reads that show "c", or
        "modified" reads, which show T.
    min_mapq, min_base_quality
        Phred thresholds for alignments. None takes those of the aligner's usual caller.
    ignore_start, ignore_start_r2, ignore_end
        Bases to ignore at the 5' end of read 1 and of read 2, and at the 3' end of both.

    Returns
    -------
    Calls
        The covered sites, sorted.
    """
    if is_parquet(Path(path)):
        return CallsFile(Path(path)).read_rows()
    from methquant.io.calls.library import ImportedLibrary

    settings = CallSettings(
        call_format=call_format,
        keep_strands=keep_strands,
        all_contexts=all_contexts,
        taps_calls=taps_calls,
        min_mapq=min_mapq,
        min_base_quality=min_base_quality,
        ignore_start=ignore_start,
        ignore_start_r2=ignore_start_r2,
        ignore_end=ignore_end,
    )
    library = ImportedLibrary([Path(path)], assay, settings, genome, controls)
    return Calls.concatenate(list(library.chunks()))


def write_calls(
    path: Path,
    calls: CallSource,
    *,
    sample: str,
    assay: Assay,
    metadata: Mapping[str, Any] | None = None,
) -> int:
    """Write a calls.parquet.

    Parameters
    ----------
    path
        The file to write.
    calls
        `Calls`, or any library that yields them in chunks.
    sample, assay
        The library's sample name and assay.
    metadata
        Further entries for the file's metadata, serializable as JSON.

    Returns
    -------
    int
        The number of sites.
    """
    sizes = np.zeros(len(calls.contigs), np.int64)
    identity = {"sample": sample, "assay": assay, "source": calls.name, "contig_rows": sizes}
    with StageWriter(path, CALLS, **{**(metadata or {}), **identity}) as writer:
        for chunk in calls.chunks():
            strand = np.zeros(len(chunk), np.int8) if chunk.strand is None else chunk.strand
            columns = {"methylated": chunk.methylated, "total": chunk.total, "strand": strand}
            if chunk.hydroxymethylated is not None:
                columns["hydroxymethylated"] = chunk.hydroxymethylated
            writer.write_columns(columns, chunk.sites)
            sizes += np.bincount(chunk.sites.contig, minlength=len(sizes))
    return int(sizes.sum())


class CallsFile:
    """An open calls.parquet. `name` identifies the library in messages."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = StageFile(path, CALLS)
        self.metadata = self._file.metadata
        self.sample: str = self.metadata["sample"]
        self.assay: Assay = self.metadata["assay"]
        self.name = f"{self.metadata['source']} ({self.assay} of '{self.sample}')"
        self.contigs = tuple(self.metadata["contigs"])
        self._contig_starts = np.cumsum([0, *self.metadata["contig_rows"]])

    def __len__(self) -> int:
        return len(self._file)

    def chunks(self) -> Iterator[Calls]:
        """Yield the row groups in order."""
        return map(self.read_rows, self._file.list_row_groups())

    def read_contig(self, index: int) -> Calls:
        """Read the rows of `contigs[index]`."""
        return self.read_rows(slice(*self._contig_starts[index : index + 2].tolist()))

    def read_rows(self, rows: slice = slice(None)) -> Calls:
        """Read a range of rows."""
        table = self._file.read_columns(self._file.columns[1:], rows)
        start, end, methylated, total, strand, *hydroxymethylated = map(np.asarray, table.columns)
        sizes = np.diff(np.clip(self._contig_starts, *rows.indices(len(self))[:2]))
        contig = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        sites = Intervals(self.contigs, contig, start, end)
        return Calls(sites, methylated, total, strand, self.name, *hydroxymethylated)
