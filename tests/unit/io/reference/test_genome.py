import gzip
import re
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant import Genome, InputError
from methquant.core.genome import GENOME_CHUNK_SIZE, IUPAC
from methquant.io import read_genome
from tests.support.reads import compress_bgzf, format_fasta, generate_sequence

SEQUENCES = {
    "chr1": "NNN" + generate_sequence(500) + "N" * 70 + generate_sequence(130, 1) + "C",
    "chr2": "G" + generate_sequence(127, 2),
    "empty": "",
    "chr3": generate_sequence(90, 3) + "NN",
}
FASTA = format_fasta(SEQUENCES).encode()


def encode_two_bit(sequences):
    """As UCSC's format page describes it."""
    index, records = b"", b""
    offset = 16 + sum(5 + len(name) for name in sequences)
    for name, text in sequences.items():
        index += bytes([len(name)]) + name.encode() + struct.pack("<I", offset + len(records))
        gaps = [found.span() for found in re.finditer("N+", text)]
        numbers = [len(text), len(gaps), *(a for a, _ in gaps), *(b - a for a, b in gaps), 0, 0]
        codes = [max(0, "TCAG".find(base)) for base in text + "T" * (-len(text) % 4)]
        packed = np.reshape(codes, (-1, 4)) @ [64, 16, 4, 1]
        records += struct.pack(f"<{len(numbers)}I", *numbers) + packed.astype(np.uint8).tobytes()
    return struct.pack("<4I", 0x1A412743, 0, len(sequences), 0) + index + records


def matches(text, pattern):
    spelt = "".join(f"[{IUPAC[letter]}]" for letter in pattern)
    return [found.start() for found in re.finditer(f"(?={spelt})", text.upper())]


@given(
    st.lists(st.text("ACGTacgtNR", min_size=1, max_size=200), min_size=1, max_size=4),
    st.text("".join(IUPAC), min_size=1, max_size=4),
)
def test_a_genome_answers_as_its_text_does(texts, pattern):
    genome = Genome.from_sequences({f"c{i}": text for i, text in enumerate(texts)})
    for contig, text in enumerate(texts):
        plain = text.upper().replace("R", "N")
        assert "".join("ACGTN"[code] for code in genome.get_base_codes(contig)) == plain
        assert (
            "".join("ACGTN"[code] for code in genome.get_base_codes(contig, 65, 70)) == plain[65:70]
        )
        assert genome.find_pattern(contig, pattern).tolist() == matches(text, pattern)
        gaps = [found.span() for found in re.finditer("N+", plain)]
        assert list(zip(*genome.find_gaps(contig), strict=True)) == gaps
        assert genome.count_bases(contig).tolist() == [plain.count(base) for base in "ACGTN"]


def test_a_pattern_is_found_on_both_strands_when_asked():
    genome = Genome.from_sequences({"c": "CAATTGCG"})
    assert genome.find_pattern(0, "CA", both_strands=True).tolist() == [0, 4]
    assert genome.find_pattern(0, "CG", both_strands=True).tolist() == [6]


def test_sites_at_the_seams_of_pieces_survive_the_stage_file(cli, tmp_path):
    sequences = {
        "a": "CG" + "A" * (GENOME_CHUNK_SIZE - 3) + "CG" + "T" * 99,
        "b": "T" * (GENOME_CHUNK_SIZE - 1) + "CG",
    }
    (tmp_path / "g").write_text(format_fasta(sequences, width=10**7))
    cli("genome", genome=tmp_path / "g", output=tmp_path / "g.dat")
    genome = read_genome(tmp_path / "g.dat")
    assert [genome.find_pattern(i).tolist() for i in (0, 1)] == [
        [0, GENOME_CHUNK_SIZE - 1],
        [GENOME_CHUNK_SIZE - 1],
    ]
    assert genome.digest == Genome.from_sequences(sequences).digest


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(FASTA),
        compress_bgzf(FASTA, 100),
        format_fasta({name: text.lower() for name, text in SEQUENCES.items()}, 7).encode(),
        b"\xef\xbb\xbf\r\n" + FASTA.replace(b"\n", b"\r\n"),
        FASTA.replace(b"\n", b"\r"),
        FASTA.replace(b">chr2", b"\n> chr2 from A>B, complete").rstrip(),
    ],
    ids=["gzip", "bgzip", "soft-masked", "Windows", "old Mac", "descriptions"],
)
def test_fasta_as_people_keep_it(tmp_path, content):
    (path := tmp_path / "genome.dat").write_bytes(content)
    assert read_genome(path).digest == Genome.from_sequences(SEQUENCES).digest
    assert list(tmp_path.iterdir()) == [path]


def test_two_bit_gives_the_same_genome(tmp_path):
    sequences = {name: text for name, text in SEQUENCES.items() if text}
    (path := tmp_path / "genome.dat").write_bytes(encode_two_bit(sequences))
    assert read_genome(path).digest == Genome.from_sequences(sequences).digest


def test_one_changed_base_changes_the_digest():
    assert len({Genome.from_sequences({"c": f"AC{base}T"}).digest for base in "ACGTN"}) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"chr1\t1000\n", "is not FASTA, 2bit"),
        (b">a\n>b\n", "there is no sequence"),
        (b">a\nAC\n>a\nGT\n", "contig 'a' appears twice"),
        (b">a\nAC\n>\nGT\n", "contig 2 has no name"),
        (b">p53\nMEEPQSDPSV\n", "contig 'p53' holds 'E', which is no DNA base"),
        (gzip.compress(FASTA)[:-30], "truncated or corrupt"),
        (compress_bgzf(FASTA, 100)[:-28], "no end-of-file mark"),
        (encode_two_bit({"a": "ACGT" * 50})[:20], "truncated or corrupt"),
        (encode_two_bit({"a": "ACGT" * 50})[:-10], "truncated or corrupt"),
    ],
    ids=range(10),
)
def test_a_wrong_genome_is_refused(run_failing_command, tmp_path, content, message):
    (path := tmp_path / "genome.fa").write_bytes(content)
    line = run_failing_command("genome", genome=path, output=tmp_path / "out")
    assert message in line
    assert str(path) in line
    assert list(tmp_path.iterdir()) == [path]


def test_a_pattern_must_be_iupac():
    with pytest.raises(InputError, match="IUPAC letters, not 'CpG'"):
        Genome.from_sequences({"c": "ACGT"}).find_pattern(0, "CpG")
