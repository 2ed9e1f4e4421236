"""Gene models from GTF, GFF3 or BED, detected by content."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from methquant.core.errors import InputError
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, In, Ints, Out
from methquant.features.genes import Genes
from methquant.io.tables.bed import read_bed_table
from methquant.io.tables.reader import TextTable, iter_text_blocks, split_lines

_FIELDS = ("chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_RECORD = re.compile(rb"(?m)^(?:[^\t\n]*\t){3}\d+\t\d+\t[^\t\n]*\t[-+.?]\t[^\t\n]*\t(.*)")
_COORDINATES = ["chrom", "start", "end", "strand"]
_EXON_TYPES = ("exon", "CDS", "pseudogenic_exon")
_GENE_PART = re.compile("|".join([*_EXON_TYPES, r"(?:gene|RNA|transcript|gene_segment)$"]))
_GENE_ID, _TRANSCRIPT_ID = (
    np.array(list(key), np.uint8) for key in (b"gene_id ", b"transcript_id ")
)
_SEMICOLON, _SPACE, _NEWLINE = b"; \n"
_BLOCK_BYTES = 1 << 22

_Frames = tuple[pd.DataFrame, pd.DataFrame]


def read_genes(path: Path | str) -> Genes:
    """Read gene models.

    Parameters
    ----------
    path
        GTF, GFF3, BED6 or BED12, plain or gzipped.

    Returns
    -------
    Genes
        Genes, transcripts and exons, in 0-based, half-open coordinates.
    """
    path = Path(path)
    record = _RECORD.search(next(_iter_blocks(path))[1])
    if record is None:
        transcripts, exons = _read_bed(path)
    else:
        transcripts, exons = (_read_gff3 if re.match(rb"[^\s;]+=", record[1]) else _read_gtf)(path)
    if transcripts.empty:
        raise InputError(f"{path} holds no genes, transcripts or exons; give a gene annotation")
    return Genes.from_frames(transcripts, exons)


def _iter_blocks(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield each block with its first line number, up to the FASTA that may end a GFF3 file."""
    line = 1
    for block in iter_text_blocks(path, _BLOCK_BYTES):
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        # The first sequence header ends the records, with or without a ##FASTA line.
        if b">" in block and (header_offset := (b"\n" + block).find(b"\n>")) >= 0:
            yield line, block[:header_offset]
            return
        yield line, block
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == _NEWLINE))


def _parse_records(path: Path, first_line: int, block: bytes) -> tuple[TextTable, pa.Table]:
    """Return a block's records that are parts of genes, and their 0-based coordinates."""
    lines = split_lines(block)
    is_record = ~np.asarray(pc.match_substring_regex(lines, r"^(#|track\s|browser\s|$)"))
    line_numbers = first_line + np.flatnonzero(is_record)
    lines = lines if is_record.all() else lines.filter(is_record)
    fields = pc.split_pattern(lines, "\t", max_splits=len(_FIELDS) - 1)
    if len(short_rows := np.flatnonzero(np.asarray(fields.value_lengths()) < len(_FIELDS))):
        raise InputError(
            f"{path}, line {line_numbers[short_rows[0]]}: GTF and GFF3 have nine columns with tabs "
            "between them; download the file again"
        )
    first_cells = np.asarray(fields.offsets[:-1])
    types = fields.values.take(first_cells + _FIELDS.index("type")).dictionary_encode()
    is_gene_type = [bool(_GENE_PART.search(name)) for name in types.dictionary.to_pylist()]
    is_gene_part = np.array(is_gene_type, bool)[np.asarray(types.indices)]
    cells = pa.table(
        {
            name: fields.values.take(first_cells[is_gene_part] + _FIELDS.index(name))
            for name in (*_COORDINATES, "type", "attributes")
        }
    )
    table = TextTable(path, cells, line_numbers[is_gene_part])
    start, end = table.parse_integers("start", low=1) - 1, table.parse_integers("end")
    table.reject_rows(end <= start, "end", "lies before its start")
    coordinates = {"chrom": cells["chrom"], "start": start, "end": end, "strand": cells["strand"]}
    return table, pa.table(coordinates)


def _mask_exons(table: TextTable) -> pa.ChunkedArray:
    return pc.is_in(table.cells["type"], pa.array(_EXON_TYPES))


def _extract_attribute(attributes: pa.ChunkedArray, pattern: str, *keys: str) -> pa.ChunkedArray:
    """Return the value of the first of `keys` that each record has."""
    values = pc.struct_field(pc.extract_regex(attributes, pattern % keys[0]), 0)
    if values.null_count and len(keys) > 1:
        return pc.coalesce(values, _extract_attribute(attributes, pattern, *keys[1:]))
    return values


def _concatenate_blocks(blocks: Iterator[tuple[pa.Table, pa.Table]]) -> _Frames:
    spans, exons = (pa.concat_tables(parts).to_pandas() for parts in zip(*blocks, strict=True))
    return spans, exons


def _read_gtf(path: Path) -> _Frames:
    """Assemble transcripts from their parts, since many files list only exons.

    A transcript is identified together with its gene: RefSeq reuses `unknown_transcript_1`.
    """
    pattern = r'(?:^|;)\s*%s\s+"?(?P<value>[^";]+)'

    def parse_block(block: tuple[int, bytes]) -> tuple[pa.Table, pa.Table]:
        table, coordinates = _parse_records(path, *block)
        first = _find_transcript_runs(table)
        attributes = table.cells["attributes"].take(first)
        gene_ids = _extract_attribute(attributes, pattern, "gene_id")
        if len(unnamed := first[np.asarray(gene_ids.is_null())]):
            table.raise_row_error(unnamed[0], "the record has no gene_id, which GTF requires")
        spans = {
            "chrom": coordinates["chrom"].take(first),
            "strand": coordinates["strand"].take(first),
            "start": np.minimum.reduceat(np.asarray(coordinates["start"]), first),
            "end": np.maximum.reduceat(np.asarray(coordinates["end"]), first),
            "id": gene_ids,
            "transcript": _extract_attribute(attributes, pattern, "transcript_id").fill_null(""),
            "name": _extract_attribute(attributes, pattern, "gene_name", "gene"),
        }
        return pa.table(spans), coordinates.filter(_mask_exons(table))

    spans, exons = _concatenate_blocks(map_in_threads(parse_block, _iter_blocks(path)))
    groups = spans.groupby(["chrom", "strand", "id", "transcript"], sort=False)
    spans = groups.agg({"start": "min", "end": "max", "name": "first"}).reset_index()
    spans["name"] = spans.groupby("id")["name"].transform("first").fillna(spans["id"])
    is_transcript = spans["transcript"] != ""
    has_transcript = is_transcript.groupby(spans["id"], sort=False).transform("any")
    return spans[is_transcript | ~has_transcript], exons


def _find_transcript_runs(table: TextTable) -> Ints:
    """Return the first rows of the runs of records that belong to one transcript.

    A record continues a run if its attributes start with the same gene_id and transcript_id as
    those of the one before. Only first rows then need the regular expressions, which are slow.
    """
    attributes = table.cells["attributes"].combine_chunks()
    is_run_start = np.ones(len(table), np.uint8)
    if len(table) > 1:
        _, offsets, text = attributes.buffers()
        offsets = np.frombuffer(offsets, np.int32, len(table) + 1)
        _mark_changed_identifiers(np.frombuffer(text, np.uint8), offsets, is_run_start)
        for column in (table.cells["chrom"], table.cells["strand"]):
            is_run_start[1:] |= np.asarray(pc.not_equal(column[1:], column[:-1]))
    return np.flatnonzero(is_run_start)


@compiled_borrowing
def _has_prefix(text: In[np.uint8], start: int, end: int, prefix: In[np.uint8]) -> bool:
    index = 0
    while index < len(prefix) and start + index < end and text[start + index] == prefix[index]:
        index += 1
    return index == len(prefix)


@kernel
def _mark_changed_identifiers(
    text: In[np.uint8], offsets: In[np.int64], is_changed: Out[np.uint8]
) -> None:
    """Clear `is_changed` where the common prefix with the previous row holds both identifiers."""
    for row in range(1, len(is_changed)):
        previous, start, end = offsets[row - 1], offsets[row], offsets[row + 1]
        field, has_gene, has_transcript = start, False, False
        for offset in range(start, min(end, start + start - previous)):
            if text[offset] != text[previous + offset - start] or (has_gene and has_transcript):
                break
            if text[offset] == _SEMICOLON:
                field += text[field] == _SPACE
                has_gene |= _has_prefix(text, field, offset, _GENE_ID)
                has_transcript |= _has_prefix(text, field, offset, _TRANSCRIPT_ID)
                field = offset + 1
        is_changed[row] = not (has_gene and has_transcript)


def _read_gff3(path: Path) -> _Frames:
    pattern = r"(?:^|;)\s*%s=(?P<value>[^;,]+)"

    attribute_keys = {
        "key": ("ID",),
        "parent": ("Parent",),
        "id": ("gene_id", "geneID", "ID", "Name"),
        "name": ("gene_name", "Name", "gene"),
    }

    def parse_block(block: tuple[int, bytes]) -> tuple[pa.Table, pa.Table]:
        table, coordinates = _parse_records(path, *block)
        is_exon = _mask_exons(table)
        attributes = table.cells["attributes"].filter(pc.invert(is_exon))
        spans = coordinates.filter(pc.invert(is_exon))
        for column, keys in attribute_keys.items():
            spans = spans.append_column(column, _extract_attribute(attributes, pattern, *keys))
        return spans, coordinates.filter(is_exon)

    spans, exons = _concatenate_blocks(map_in_threads(parse_block, _iter_blocks(path)))
    # A gene is any record without a parent in the file, and its transcripts are its children.
    genes = spans[~_mask_members(spans["parent"], spans["key"])].dropna(subset="id")
    genes = genes.assign(id=genes["id"].str.replace(r"^gene[:-]", "", regex=True))
    genes = genes.assign(name=genes["name"].fillna(genes["id"]).map(unquote))
    parents = genes[["key", "id", "name"]].dropna().drop_duplicates("key")
    children = spans[[*_COORDINATES, "parent"]].merge(parents, left_on="parent", right_on="key")
    childless = genes[~_mask_members(genes["key"], children["parent"])]
    return pd.concat([children, childless], ignore_index=True), exons


def _mask_members(values: pd.Series[str], candidates: pd.Series[str]) -> Bools:
    """Compute `isin` in Arrow; pandas converts each candidate to a Python object."""
    arrays = (pa.array(series, pa.large_string()) for series in (values, candidates))
    return np.asarray(pc.is_in(*arrays, skip_nulls=True))


def _read_bed(path: Path) -> _Frames:
    """Take the rows of one name as the transcripts of one gene."""
    table = read_bed_table(path)
    transcripts = table.parse_intervals().to_frame()
    name, strand = table.find_column("name", "gene", "gene_name"), table.find_column("strand")
    if name is None or strand is None:
        raise InputError(f"{path} has no gene names and strands; give GTF, GFF3, BED6 or BED12")
    is_strand = pc.is_in(table.cells[strand], pa.array(["+", "-", "."]))
    table.reject_rows(pc.invert(is_strand), strand, "is not a strand; write + or -")
    names = table.get_text(name)
    transcripts = transcripts.assign(strand=table.get_text(strand), id=names, name=names)
    return transcripts, _parse_bed_exons(table, transcripts)


def _parse_bed_exons(table: TextTable, transcripts: pd.DataFrame) -> pd.DataFrame:
    size_column = table.find_column("column_11", "blockSizes")
    start_column = table.find_column("column_12", "blockStarts")
    if size_column is None or start_column is None:
        return transcripts.loc[[], _COORDINATES]
    lists = []
    for column in (size_column, start_column):
        is_valid = pc.match_substring_regex(table.cells[column], r"^\d{1,12}(,\d{1,12})*,?$")
        table.reject_rows(pc.invert(is_valid), column, "is not a BED12 list of blocks")
        lists.append([cell.rstrip(",").split(",") for cell in table.get_text(column)])
    size_counts, start_counts = (np.array(list(map(len, cells))) for cells in lists)
    problem = "does not give a start for each block size"
    table.reject_rows(size_counts != start_counts, start_column, problem)
    size, offset = (np.array(list(itertools.chain(*cells)), np.int64) for cells in lists)
    exons = transcripts.loc[transcripts.index.repeat(size_counts), _COORDINATES]
    return exons.assign(start=exons["start"] + offset, end=exons["start"] + offset + size)
