import re

import numpy as np
import pandas as pd
import pysam
import pytest

from methquant import Genome
from methquant.core.genome import GENOME_CHUNK_SIZE
from methquant.core.intervals import Intervals
from methquant.io import open_reads, read_genome
from methquant.qsea import count_fragments, count_library
from methquant.qsea.counting.sources import Reads, ReadSource
from tests.support.reads import format_pair, generate_fragments, generate_sequence, write_alignments

BIN = 5000


def generate_cpg_poor_sequence(length, seed):
    text = generate_sequence(length, seed)
    return re.sub("CG", lambda found: "TG" if found.start() % 7 else "CG", text)


SEQUENCES = {
    "1": generate_cpg_poor_sequence(9000, 1) + "N" * 700 + generate_cpg_poor_sequence(12_345, 2),
    "2": generate_cpg_poor_sequence(8000, 3),
}
LENGTHS = {name: len(text) for name, text in SEQUENCES.items()}
FRAGMENTS = generate_fragments(LENGTHS, 900)
UNDER = [SEQUENCES[contig][start : start + size] for contig, start, size, _ in FRAGMENTS]


def make_table(fragments):
    rows = [(c, start, start + size, "+-"[reverse]) for c, start, size, reverse in fragments]
    return pd.DataFrame(rows, columns=["chrom", "start", "end", "strand"])


@pytest.fixture(
    scope="module", params=[0, GENOME_CHUNK_SIZE - 6000], ids=["one chunk", "across chunks"]
)
def library(request):
    genome = Genome.from_sequences({"chrM": "CG" * (request.param // 2)} | SEQUENCES)
    return count_fragments(make_table(FRAGMENTS), genome, cnv_window=BIN, contigs="1,2")


def test_relh_and_goge(library):
    def count_bases(texts):
        return [sum(text.count(x) for text in texts) for x in ("CG", "C", "G")] + [
            sum(map(len, texts))
        ]

    cg, c, g, bases = np.divide(count_bases(UNDER), count_bases(SEQUENCES.values()))
    assert library.stats["relh"] == pytest.approx(cg / bases)
    assert library.stats["goge"] == pytest.approx(cg * bases / (c * g))


def test_cpg_coverage(library):
    depths = [
        sum(c == contig and start <= site.start() <= start + n - 2 for c, start, n, _ in FRAGMENTS)
        for contig, text in SEQUENCES.items()
        for site in re.finditer("CG", text)
    ]
    shares = np.bincount(np.minimum(depths, 6)) / len(depths)
    assert library.curves["cpg_coverage"]["share"] == pytest.approx(shares)
    assert library.stats["cpg_coverage"] == pytest.approx(1 - shares[0])


def test_fragment_sizes(library):
    sizes = pd.Series(list(map(len, UNDER)))
    histogram = library.curves["fragment_sizes"]
    assert dict(zip(*histogram.values(), strict=True)) == sizes.value_counts().to_dict()
    assert library.stats["fragment_length"] == pytest.approx(sizes.mean())
    assert library.stats["fragment_sd"] == pytest.approx(sizes.std())


def test_coarse_bins(library):
    bins = library.bins.to_frame()
    assert bins["end"].tolist() == [5000, 10000, 15000, 20000, 22045, 5000, 8000]
    for row in bins.itertuples():
        text = SEQUENCES[row.chrom][row.start : row.end].replace("N", "")
        inside = [
            bases
            for (contig, start, size, _), bases in zip(FRAGMENTS, UNDER, strict=True)
            if contig == row.chrom and row.start <= start + round(size / 2) < row.end
        ]
        assert (row.fragments, row.usable) == (len(inside), len(text))
        assert row.cpg_free == sum("CG" not in bases for bases in inside)
        assert row.gc == pytest.approx((text.count("C") + text.count("G")) / len(text))


def test_cpg_free_and_background_shares(library):
    free = np.mean(["CG" not in bases for bases in UNDER])
    segments = [len(s) for text in SEQUENCES.values() for s in re.split("(?<=C)(?=G)|N+", text)]
    positions = np.maximum(0, np.subtract.outer(segments, list(map(len, UNDER))) + 1).sum(0).mean()
    assert library.stats["cpg_free_share"] == pytest.approx(free)
    assert library.bins.values["cpg_free_positions"].sum() == pytest.approx(positions, abs=0.5)
    expected = free / (positions / (sum(LENGTHS.values()) - 700))
    assert library.stats["background_share"] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "copies"), [("saturation", 1), ("estimated_saturation", 2)])
def test_saturation_is_the_mean_of_random_draws(name, copies):
    lengths = {"a": 900_000, "b": 600_100}
    fragments = make_table(generate_fragments(lengths, 8000))
    library = count_fragments(
        fragments, Genome.from_sequences({c: "A" * n for c, n in lengths.items()})
    )
    shift = np.where(fragments["chrom"] == "b", 3000, 0)
    overlaps = np.tile(
        [fragments["start"] // 300 + shift, (fragments["end"] - 1) // 300 + shift], copies
    ).T

    def counts(rows):
        opened, closed = (np.bincount(rows[:, i] + i, minlength=5002) for i in (0, 1))
        return np.cumsum(opened - closed)[:-1]

    random, curve = np.random.default_rng(0), library.curves[name]
    for step in (3, -1):
        size = curve["fragments"][step]
        draws = (overlaps[random.permutation(len(overlaps))] for _ in range(200))
        drawn = [np.corrcoef(counts(d[:size]), counts(d[-size:]))[0, 1] for d in draws]
        assert curve["correlation"][step] == pytest.approx(np.mean(drawn), abs=0.003)
    assert curve["fragments"][-1] == len(overlaps) / 2
    assert library.stats[name] == curve["correlation"][-1]


def test_another_pattern_takes_the_place_of_cpg():
    library = count_fragments(
        make_table(FRAGMENTS), Genome.from_sequences(SEQUENCES), pattern="CACT"
    )
    free = np.mean([not re.search("CACT|AGTG", bases) for bases in UNDER])
    assert library.stats["cpg_free_share"] == pytest.approx(free)
    assert library.stats["goge"] is None


def test_depth_of_the_sex_chromosomes():
    genome = Genome.from_sequences(dict.fromkeys(["chr1", "chrX", "chrY"], "ACGT" * 1000))
    rows = [("chr1", s, 50, 0) for s in range(40)] + [("chrX", s, 50, 0) for s in range(20)]
    stats = count_fragments(make_table(rows), genome).stats
    assert (stats["x_depth"], stats["y_depth"]) == (0.5, 0)


def test_spike_ins_need_not_be_in_the_genome_and_keep_their_duplicates(tmp_path):
    lines = format_pair("1", 0, 200) + format_pair("mC_a", 0, 80) * 3 + format_pair("plain", 0, 80)
    path = write_alignments(tmp_path / "a", LENGTHS | {"mC_a": 80, "plain": 80}, lines)
    genome = Genome.from_sequences(SEQUENCES)
    assert count_library([open_reads(path)], genome).stats["spike_specificity"] is None
    names = {"methylated_spikes": "mC_*", "unmethylated_spikes": "plain"}
    library = count_library([open_reads(path)], genome, **names)
    assert (library.stats["spike_specificity"], library.stats["spike_share"]) == (0.75, 0.8)
    assert library.ledger["spike_in"] == 4


@pytest.mark.parametrize(
    ("reads", "fasta", "methylated"),
    [
        ("medipipe_A_L001_BACs.bam", "arabidopsis_BACs.fa", "AC011717.6"),
        ("spiky_cfmedip_spikes.bam", "spiky_spike_contigs.fa", "_meth"),
    ],
)
def test_specificity_of_real_spike_ins(reference_data, reads, fasta, methylated):
    directory = reference_data / "cfmedip_reads"
    with pysam.AlignmentFile(directory / reads) as file:
        kept = (r for r in file if r.flag & 0xB4E == 0x42 and r.mapping_quality)
        expected = np.mean([r.reference_name.endswith(methylated) for r in kept])
    library = count_library([open_reads(directory / reads)], read_genome(directory / fasta))
    assert library.stats["spike_specificity"] == pytest.approx(expected)
    assert expected > 0.98


def test_an_input_library_shows_no_enrichment(reference_data):
    study = reference_data / "simulated_study"
    genome = read_genome(study / "genome.fa.gz")
    enriched, plain = (
        count_library([open_reads(study / name)], genome).stats
        for name in ("P1N.bam", "P1N.input.bam")
    )
    assert plain["relh"] < 1.1 < 1.5 < enriched["relh"]
    assert enriched["background_share"] < 0.3 < 0.9 < plain["background_share"]


def make_single_reads(centres, length, random):
    sizes = random.normal(length, length / 8, len(centres)).astype(int)
    reverse = random.random(len(centres)) < 0.5
    start = np.where(reverse, centres + sizes // 2 - 36, centres - sizes // 2)
    spans = Intervals(("c",), np.zeros(len(start), np.int32), start, start + 36)
    return [ReadSource("reads", None, [Reads.from_intervals(spans, reverse, are_fragments=False)])]


@pytest.mark.parametrize("length", [120, 200, 350])
def test_the_length_of_single_end_fragments_is_estimated(length):
    random, genome = np.random.default_rng(0), Genome.from_sequences({"c": "ACGT" * 500_000})
    sites = random.choice(random.integers(1000, 1_999_000, 2000), 40_000)
    centres = sites + random.integers(-length // 2, length // 2, len(sites))
    stats = count_library(make_single_reads(centres, length, random), genome).stats
    assert stats["length_source"] == "estimated"
    assert stats["fragment_length"] == pytest.approx(length, rel=0.05)


def test_reads_without_enrichment_show_no_length(caplog):
    random, genome = np.random.default_rng(0), Genome.from_sequences({"c": "ACGT" * 500_000})
    reads = make_single_reads(random.integers(1000, 1_999_000, 40_000), 300, random)
    assert count_library(reads, genome).stats["length_source"] == "assumed"
    assert "give --fragment-length" in caplog.text
