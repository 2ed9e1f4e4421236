"""A reference sequence as bit planes, loaded a chunk at a time.

The contigs lie end to end on one axis. Each starts on a word, and at least one unknown base
follows it, so that no pattern spans two. Work on that axis needs no loop over contigs.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np
from isal.isal_zlib import crc32
from numpy.typing import NDArray

from methquant.core.bitset import (
    WORD,
    Words,
    count_bits,
    find_set_bits,
    pack_bits,
    shift_bits,
    unpack_bits,
)
from methquant.core.errors import InputError, OptionError
from methquant.core.jit import kernel
from methquant.core.typing import In, Ints, Out

A, C, G, T, N = range(5)
GENOME_CHUNK_SIZE = 1 << 22  # Bases. Part of the format of genome.parquet.

IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT",
    "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT",
}  # fmt: skip
_COMPLEMENT = str.maketrans("ACGTRYKMBDHV", "TGCAYRMKVHDB")

_INVALID, _SPACE = 8, 16
_CODES = np.full(256, _INVALID, np.uint8)
_CODES[list(b" \t\r\n")] = _SPACE
_CODES[list(b"RYSWKMBDHVNXryswkmbdhvnx-")] = N
_CODES[list(b"ACGTacgt")] = [A, C, G, T] * 2
_NO_GAP = np.zeros(GENOME_CHUNK_SIZE // WORD, np.uint64)


def check_pattern(pattern: str) -> None:
    if not 0 < len(pattern) <= WORD or set(pattern.upper()) - IUPAC.keys():
        raise OptionError(f"`pattern` must be 1 to {WORD} IUPAC letters, not {pattern!r}")


class BitPlanes(NamedTuple):
    """The three bits of each base's code: A 000, C 100, G 010, T 110 and unknown 001."""

    low: Words
    high: Words
    gap: Words

    def match_base(self, letter: str) -> Words:
        """Where the sequence fits an IUPAC letter. An unknown base fits none."""
        if len(IUPAC[letter]) > 1:
            return reduce(np.bitwise_or, map(self.match_base, IUPAC[letter]))
        if letter == "A":
            return ~(self.low | self.high | self.gap)
        low = ~self.low if letter == "G" else self.low
        return low & (~self.high if letter == "C" else self.high)

    def match_pattern(self, pattern: str, *, both_strands: bool = False) -> Words:
        """The leftmost base of each match that lies wholly within these planes."""
        check_pattern(pattern)
        forward = pattern.upper()
        spellings = {forward, forward.translate(_COMPLEMENT)[::-1] if both_strands else forward}
        matches = (
            reduce(
                np.bitwise_and,
                (shift_bits(self.match_base(x), offset) for offset, x in enumerate(spelling)),
            )
            for spelling in spellings
        )
        return reduce(np.bitwise_or, matches)


@dataclass(frozen=True, eq=False)
class Genome:
    """Contigs and their sequence, without letter case. Threads may share one.

    Methods take a contig by its index in `contigs`. `digest` is equal for equal sequences and
    names, whatever file they came from.
    `get_chunk(i)` gives the planes of `GENOME_CHUNK_SIZE` bases of the axis.
    """

    contigs: tuple[str, ...]
    lengths: Ints
    digest: str
    get_chunk: Callable[[int], BitPlanes]

    @classmethod
    def from_sequences(cls, sequences: Mapping[str, str]) -> Self:
        """From text: `Genome.from_sequences({"chr1": "ACGT"})`."""
        return cls.from_text((name, [text.encode()]) for name, text in sequences.items())

    @classmethod
    def from_text(cls, contigs: Iterable[tuple[str, Iterable[bytes | memoryview]]]) -> Self:
        """From each contig's name and its letters, in blocks that may hold line ends."""
        packer, lengths = _Packer(), {}
        for name, blocks in contigs:
            if name in lengths:
                raise InputError(f"contig {name!r} appears twice; keep one copy")
            lengths[name] = length = sum(packer.add_block(block, name) for block in blocks)
            packer.add_block(b"N" * (WORD - length % WORD), name)
        if not any(lengths.values()):
            raise InputError("there is no sequence; give the reference genome")
        chunks = packer.finish()
        checks = [crc32(plane) for planes in chunks for plane in planes]
        digest = hashlib.sha256(ascii([lengths, checks]).encode()).hexdigest()[:16]
        return cls(tuple(lengths), np.array(list(lengths.values())), digest, chunks.__getitem__)

    @cached_property
    def offsets(self) -> Ints:
        """Where each contig starts on the axis, and last where the axis ends."""
        return np.concatenate([[0], np.cumsum((self.lengths // WORD + 1) * WORD)])

    @property
    def chunk_count(self) -> int:
        return -(-int(self.offsets[-1]) // GENOME_CHUNK_SIZE)

    def get_bit_planes(self, start: int, stop: int) -> BitPlanes:
        """The words that hold the bases from `start` to `stop` on the axis."""
        words = GENOME_CHUNK_SIZE // WORD
        first, last = start // WORD, -(-min(stop, int(self.offsets[-1])) // WORD)
        parts = [
            [plane[max(0, first - i * words) : last - i * words] for plane in self.get_chunk(i)]
            for i in range(first // words, max(first, last - 1) // words + 1)
        ]
        return BitPlanes(
            *(parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True)))
        )

    def get_contig_planes(self, contig: int) -> BitPlanes:
        """One contig, followed by unknown bases up to the end of a word."""
        return self.get_bit_planes(int(self.offsets[contig]), int(self.offsets[contig + 1]))

    def get_base_codes(
        self, contig: int, start: int = 0, stop: int | None = None
    ) -> NDArray[np.uint8]:
        """The sequence as `A`, `C`, `G`, `T` = 0, 1, 2, 3, and `N` = 4 for any other letter."""
        start, stop, _ = slice(start, stop).indices(int(self.lengths[contig]))
        offset = int(self.offsets[contig])
        low, high, gap = self.get_bit_planes(offset + start, offset + stop)
        codes = unpack_bits(low)
        codes += unpack_bits(high) * np.uint8(G)
        codes += unpack_bits(gap) * np.uint8(N)
        return codes[start % WORD :][: max(0, stop - start)]

    def find_pattern(self, contig: int, pattern: str = "CG", *, both_strands: bool = False) -> Ints:
        """The leftmost base of each match of an IUPAC pattern, sorted. Matches may overlap."""
        matches = [
            find_set_bits(
                planes.match_pattern(pattern, both_strands=both_strands)[
                    : GENOME_CHUNK_SIZE // WORD
                ]
            )
            + start
            for start, planes in self._iter_segments(contig)
        ]
        return np.concatenate(matches)

    def find_gaps(self, contig: int) -> tuple[Ints, Ints]:
        """The starts and ends of the runs of unknown bases."""
        gap = self.get_contig_planes(contig).gap
        edges = find_set_bits(gap ^ shift_bits(gap, 1)) + 1
        edges = np.concatenate([np.zeros(len(edges) % 2, np.int64), edges])
        starts, ends = edges[::2], np.minimum(edges[1::2], self.lengths[contig])
        return starts[starts < ends], ends[starts < ends]

    def count_bases(self, contig: int) -> Ints:
        """The numbers of A, C, G, T and unknown bases."""
        planes = self.get_contig_planes(contig)
        known = [count_bits(planes.match_base(letter)) for letter in "ACGT"]
        return np.array([*known, self.lengths[contig] - sum(known)])

    def _iter_segments(self, contig: int) -> Iterator[tuple[int, BitPlanes]]:
        """A contig in parts that fit the processor's cache, each with a word of the next."""
        offset, end = self.offsets[contig : contig + 2].tolist()
        for start in range(offset, end, GENOME_CHUNK_SIZE):
            yield (
                start - offset,
                self.get_bit_planes(start, min(start + GENOME_CHUNK_SIZE + WORD, end)),
            )


class _Packer:
    """Turns letters into chunks."""

    def __init__(self) -> None:
        self._chunks: list[BitPlanes] = []
        self._codes = np.empty(2 * GENOME_CHUNK_SIZE, np.uint8)
        self._filled = 0

    def add_block(self, block: bytes | memoryview, contig: str) -> int:
        """Append the bases of a block, and return their number."""
        text, added = np.frombuffer(block, np.uint8), 0
        for start in range(0, len(text), GENOME_CHUNK_SIZE):
            bases = _encode(
                text[start : start + GENOME_CHUNK_SIZE], _CODES, self._codes[self._filled :]
            )
            if bases < 0:
                letter = chr(text[np.argmax(_CODES[text] == _INVALID)])
                raise InputError(f"contig {contig!r} holds {letter!a}, which is no DNA base")
            added += bases
            self._filled += bases
            if self._filled >= GENOME_CHUNK_SIZE:
                self._close_chunk(GENOME_CHUNK_SIZE)
        return added

    def finish(self) -> list[BitPlanes]:
        if self._filled:
            self._close_chunk(self._filled)
        return self._chunks

    def _close_chunk(self, bases: int) -> None:
        low, high, gap = (pack_bits(self._codes[:bases] & np.uint8(bit)) for bit in (C, G, N))
        self._chunks.append(BitPlanes(low, high, gap if gap.any() else _NO_GAP[: len(gap)]))
        self._filled -= bases
        self._codes[: self._filled] = self._codes[bases : bases + self._filled]


@kernel
def _encode(text: In[np.uint8], table: In[np.uint8], codes: Out[np.uint8]) -> int:
    """Write each letter's code, and return their number, or -1 for an invalid letter."""
    filled, code_union = np.uint64(0), np.uint8(0)
    for letter in text:
        code = table[letter]
        codes[filled] = code
        filled += np.uint64(code != _SPACE)
        code_union |= code
    return -1 if code_union & _INVALID else int(np.int64(filled))
