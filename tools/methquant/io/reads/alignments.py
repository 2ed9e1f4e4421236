"""The reads of a BAM, CRAM or SAM file, and what its header says of how they were processed."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from methquant.core import sam
from methquant.core.errors import InputError
from methquant.core.jit import compiled_borrowing, kernel
from methquant.core.sam import (
    locate_cigar,
    read_base,
    read_cigar_operation,
    read_int32,
    read_uint16,
)
from methquant.core.typing import In, Out2
from methquant.io.reads.bam import Alignments, Records
from methquant.qsea.counting import sources as columns
from methquant.qsea.counting.sources import Reads, ReadSource

_BISULFITE_ALIGNER = re.compile(
    r"bismark|bwa-?meth|bsmap|biscuit|abismal|bsbolt|bs[-_ ]?seeker|gembs|fq2bam_meth|hisat-?3n",
    re.IGNORECASE,
)
_DEDUPLICATOR = re.compile(
    r"mark-?dup|rmdup|dedup|samblaster|sormadup|umicollapse|gencore|consensus", re.IGNORECASE
)
# umi_tools adds no @PG line, but the next command's input is usually named after it.
_DEDUPLICATED_FILE = re.compile(
    r"(?<!no)(?<!not)(?<!non)(?<!pre)(?<!before)(?<!for)(?<!to)"
    r"[._](dedup|markdup|rmdup)[a-z]*(\.\w+)*\.(bam|cram)\b",
    re.IGNORECASE,
)

# Within a read, the rarer of C and G over the commoner: near 0.7, or 0.1 after conversion.
_MIN_UNCONVERTED_RATIO = 0.3
_MIN_SAMPLED_BASES = 500
_SAMPLED_PER_CHUNK, _SAMPLED_PER_READ = 64, 100


def open_alignments(path: Path) -> ReadSource:
    """Read the header of an alignment file. Its records are read when they are counted."""
    file = Alignments(path)
    programs = file.header.parse_lines("PG")
    names = " ".join(map(_format_program_name, programs))
    if match := _BISULFITE_ALIGNER.search(names):
        raise _make_bisulfite_error(path, f"it was aligned by {match[0]}")
    if "bedpetobam" in names.lower():
        raise InputError(
            f"{path} was written by bedpeToBam, whose TLEN is not the fragment length, and which "
            "flags both mates forward if the BEDPE has no strands; give the BEDPE file itself"
        )
    commands = " ".join(program.get("CL", "") for program in programs)
    is_deduplicated = bool(_DEDUPLICATOR.search(names) or _DEDUPLICATED_FILE.search(commands))
    header = dict(zip(file.header.contigs, file.header.lengths.tolist(), strict=True))
    return ReadSource(str(path), header, _iter_reads(file), is_deduplicated)


def _format_program_name(program: dict[str, str]) -> str:
    """Join the names and subcommand of an @PG line, without the arguments, which may be any."""
    command, *arguments = program.get("CL", "").strip('"').split() or [""]
    subcommand = [word for word in arguments[:1] if word.isalpha()]
    return " ".join([program.get("ID", ""), program.get("PN", ""), Path(command).name, *subcommand])


def _make_bisulfite_error(path: Path, evidence: str) -> InputError:
    return InputError(
        f"{path} holds bisulfite reads ({evidence}), not enriched ones; give it to `methquant oxbs "
        "import`, or as a sample's bisulfite_file"
    )


def _iter_reads(file: Alignments) -> Iterator[Reads]:
    def decode_chunk(records: Records) -> tuple[Reads, tuple[int, int]]:
        table = np.empty((len(records.offsets), columns.FIELD_COUNT), np.int64)
        _decode_records(*records, table)
        return Reads(file.header.contigs, table), _count_c_and_g(*records)

    # Tested over the whole file, since a sorted one begins with telomere repeats that lack G.
    rarer = commoner = 0
    for reads, base_counts in file.map_chunks(decode_chunk):
        rarer, commoner = rarer + base_counts[0], commoner + base_counts[1]
        yield reads
    if commoner >= _MIN_SAMPLED_BASES and rarer < _MIN_UNCONVERTED_RATIO * commoner:
        raise _make_bisulfite_error(file.path, "each lacks nearly all its C or all its G")


@compiled_borrowing
def _measure_cigar(data: In[np.uint8], record: int, is_reverse: bool) -> tuple[int, int]:
    """Return the reference span, and the number of soft-clipped bases at the read's 3' end."""
    start, stop = locate_cigar(data, record)
    span = clipped = 0
    for offset in range(start, stop, 4):
        _, reference_bases, clipped_bases = read_cigar_operation(data, offset)
        clipped += clipped_bases * ((span == 0) == is_reverse)
        span += reference_bases
    return span, clipped


@kernel
def _decode_records(data: In[np.uint8], offsets: In[np.int64], table: Out2[np.int64]) -> None:
    for row in range(len(offsets)):
        record = offsets[row]
        start, flag = read_int32(data, record + sam.POSITION), read_uint16(data, record + sam.FLAG)
        span, table[row, columns.CLIPPED] = _measure_cigar(data, record, flag & sam.REVERSE != 0)
        table[row, columns.CONTIG] = read_int32(data, record + sam.CONTIG)
        table[row, columns.START] = start
        table[row, columns.END] = start + max(1, span)
        table[row, columns.FLAG] = flag
        table[row, columns.MAPQ] = data[record + sam.MAPQ]
        table[row, columns.MATE_CONTIG] = read_int32(data, record + sam.MATE_CONTIG)
        table[row, columns.MATE_START] = read_int32(data, record + sam.MATE_POSITION)
        table[row, columns.TEMPLATE_LENGTH] = read_int32(data, record + sam.TEMPLATE_LENGTH)


@kernel
def _count_c_and_g(data: In[np.uint8], offsets: In[np.int64]) -> tuple[int, int]:
    """Over a few mapped reads, sum the counts of the rarer and of the commoner of C and G."""
    rarer = commoner = 0
    for row in range(0, len(offsets), len(offsets) // _SAMPLED_PER_CHUNK + 1):
        record = offsets[row]
        if read_uint16(data, record + sam.FLAG) & sam.UNMAPPED:
            continue
        sequence = locate_cigar(data, record)[1]
        c = g = 0
        for index in range(min(read_int32(data, record + sam.READ_LENGTH), _SAMPLED_PER_READ)):
            base = read_base(data, sequence, index)
            c += base == sam.BASE_C
            g += base == sam.BASE_G
        rarer, commoner = rarer + min(c, g), commoner + max(c, g)
    return rarer, commoner
