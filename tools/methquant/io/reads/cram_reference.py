"""The FASTA reference that htslib needs for CRAM, rebuilt from a `Genome` in any format."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from methquant.core.contigs import match_contigs
from methquant.core.errors import InputError, format_items
from methquant.core.genome import Genome
from methquant.io.reads.header import AlignmentHeader

log = logging.getLogger(__name__)

_LETTERS = np.frombuffer(b"ACGTN", np.uint8)
_BLOCK_BASES = 1 << 22


def write_cram_reference(path: Path, genome: Genome, header: AlignmentHeader) -> None:
    """Write the contigs of `header` under its names to `path`, and their index beside it.

    A contig that `genome` lacks is filled with N: htslib would otherwise open the file in the
    header's UR field, and write an index beside it.
    """
    expected_md5 = {line["SN"]: line.get("M5") for line in header.parse_lines("SQ") if "SN" in line}
    indices = match_contigs(header.contigs, genome.contigs).tolist()
    unverified = []
    with path.open("wb") as fasta, Path(f"{path}.fai").open("w", encoding="utf-8") as fai:
        for name, length, index in zip(
            header.contigs, header.lengths.tolist(), indices, strict=True
        ):
            fasta.write(f">{name}\n".encode())
            fai.write(f"{name}\t{length}\t{fasta.tell()}\t{length}\t{length + 1}\n")
            md5, has_gaps = hashlib.md5(usedforsecurity=False), False
            for letters in _iter_letters(genome, index, length):
                fasta.write(letters)
                md5.update(letters)
                has_gaps |= b"N" in letters
            fasta.write(b"\n")
            if index < 0 or (expected_md5.get(name) or "").lower() in ("", md5.hexdigest()):
                continue
            if not has_gaps:
                raise InputError(
                    f"contig {name!r} has another sequence in the genome than the one that the "
                    "CRAM file was compressed against; give that reference as `genome`"
                )
            unverified.append(name)
    if unverified:
        # A `Genome` stores every ambiguity code as N, which changes the MD5.
        log.info(
            "The MD5 of %s differs from the CRAM header's, as it does if the genome has ambiguity "
            "codes or is masked",
            format_items(unverified, 3),
        )


def _iter_letters(genome: Genome, index: int, length: int) -> Iterator[bytes]:
    for start in range(0, length, _BLOCK_BASES):
        stop = min(start + _BLOCK_BASES, length)
        if index < 0:
            yield b"N" * (stop - start)
        else:
            yield _LETTERS[genome.get_base_codes(index, start, stop)].tobytes()
