"""Opens any file that a library can be counted from, by its content."""

import re
from pathlib import Path

from methquant.core.errors import InputError
from methquant.io.reads.alignments import open_alignments
from methquant.io.reads.bam import is_alignment_file
from methquant.io.streams import open_bytes
from methquant.qsea.counting.sources import Source

_UNSUPPORTED_FORMATS = {
    rb"@.*\r?\n[A-Za-z.]+\r?\n\+": "holds reads that are not aligned; align them first",
    rb">": "is FASTA; give aligned reads",
    rb"PAR1": "is a stage file; give aligned reads",
    rb"BAI\x01|CSI\x01": "is an index; give the BAM file itself",
    rb"[^\t\n]+\t\d+\t[^\t]+\t\d+\t\d+\t(\*|(\d+[MIDNSHP=X])+)\t": (
        "is SAM without a header; write it with `samtools view -h`"
    ),
}


def open_reads(path: Path | str) -> Source:
    """Open a file of a library, for one call of `methquant.qsea.count_library`.

    Parameters
    ----------
    path
        BAM, CRAM, SAM, BED, BEDPE, bigWig, wig or bedGraph, detected by content.

    Returns
    -------
    Source
        Only the start of the file has been read.
    """
    path = Path(path)
    if is_alignment_file(path):
        return open_alignments(path)
    from methquant.io.reads.coverage_tracks import BIGWIG_MAGIC, open_bigwig
    from methquant.io.reads.fragment_tables import open_interval_table
    from methquant.io.reads.wig import open_wig

    with open_bytes(path) as handle:
        start = handle.read(1 << 16)
    if start.startswith(BIGWIG_MAGIC):
        return open_bigwig(path)
    for pattern, problem in _UNSUPPORTED_FORMATS.items():
        if re.match(pattern, start):
            raise InputError(f"{path} {problem}")
    if b"\0" in start and not start.startswith(b"PK"):
        raise InputError(f"{path} is not BAM, CRAM, bigWig or plain text; give aligned reads")
    if re.search(rb"(fixed|variable)Step\s+\w+=", start):
        return open_wig(path)
    return open_interval_table(path, is_declared_bedgraph=b"type=bedgraph" in start.lower())
