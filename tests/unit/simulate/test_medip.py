import numpy as np
import pandas as pd
import pysam
import pytest

from methquant import simulate
from methquant.core.errors import InputError
from methquant.simulate import MedipStudy

TINY = {"genome_size": 200_000, "fragments": 3000, "input_fragments": 500, "patients": 1}


def test_a_seed_gives_one_study_at_any_thread_count(cli, tmp_path):
    for name, seed, threads in (("a", 1, 1), ("b", 1, 3), ("c", 2, 1)):
        cli("simulate qsea", outdir=tmp_path / name, seed=seed, threads=threads, **TINY)
    a, b, c = ({p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in "abc")
    assert a == b
    assert a["P1T.bam"] != c["P1T.bam"]


@pytest.mark.parametrize("single_end", [False, True])
def test_htslib_finds_sorted_reads_that_match_the_genome(cli, tmp_path, single_end):
    cli("simulate qsea", outdir=tmp_path, single_end=single_end, **TINY)
    pysam.index(str(tmp_path / "P1T.bam"))
    with (
        pysam.AlignmentFile(tmp_path / "P1T.bam") as reads,
        pysam.FastaFile(tmp_path / "genome.fa") as genome,
    ):
        found = list(reads.fetch("chr2"))
        assert len(found) > 400
        for read in found:
            assert read.is_paired != single_end
            assert read.query_sequence == genome.fetch("chr2", read.pos, read.reference_end)


@pytest.mark.parametrize("capture", ["antibody", "mbd"])
def test_capture_follows_methylated_cpgs(capture):
    study = simulate.MedipStudy(genome_size=2_000_000, capture=capture, patients=1)
    counts, level = study.counts(), study.truth()["P1N"]
    dense = counts["cpg_density"] > 8
    open_, closed = (counts["P1N"][dense & side].mean() for side in (level < 0.1, level > 0.8))
    assert closed > 2.5 * open_


def test_planted_shifts_are_the_only_differences_between_groups():
    truth = simulate.MedipStudy(genome_size=1_000_000, variation=0, blocks=1).truth().dropna()
    change = truth["P1T"] - truth["P1N"]
    assert (np.sign(change) == np.sign(truth["logit_shift"])).mean() > 0.995
    assert 0.05 < (change != 0).mean() < 0.3


def test_the_counts_route_feeds_a_run(cli, tmp_path):
    cli("simulate qsea", outdir=tmp_path, counts_only=True, genome_size=1_000_000)
    files = {"counts": tmp_path / "counts.tsv.gz", "cnv": tmp_path / "cnv.tsv"}
    cli("qsea normalize", samples=tmp_path / "samples.csv", **files, output=tmp_path / "out")
    stored = pd.read_parquet(tmp_path / "out")
    assert stored["P3T"].tolist() == pd.read_csv(files["counts"], sep="\t")["P3T"].tolist()


def test_focal_gains_differ_between_patients():
    study = MedipStudy(genome_size=1_500_000, contigs=1, patients=6, focal_gains=10, dmr_share=0)
    spans = study.get_spans("focal_gains")[["start", "end"]].to_numpy()
    bounds = np.searchsorted(study.contigs[0].cpgs, spans)
    site_levels = np.array([study.simulate_levels(sample, 0) for sample in study.samples])
    levels = np.array([site_levels[:, first:stop].mean(axis=1) for first, stop in bounds])
    normals, tumours = levels[:, ::2], levels[:, 1::2]
    assert len(spans) == 10
    assert normals.max() < 0.25
    assert 0.5 < (tumours > 0.2).mean() < 0.9
    assert np.median(np.ptp(tumours, axis=1)) > 0.4
    with pytest.raises(InputError, match="`focal_gains` requires 99 unmethylated islands"):
        MedipStudy(genome_size=100_000, contigs=1, focal_gains=99)


def test_a_real_methylome_gives_the_cpgs_and_their_levels(cli, tmp_path):
    rng = np.random.default_rng(1)
    starts = 2000 + np.cumsum(np.r_[0, rng.integers(2, 200, 300), [8] * 50, [100] * 300])
    table = pd.DataFrame({"chrom": "7", "start": starts, "end": starts + 2})
    table["level"] = np.where(np.diff(starts, append=0) == 8, 0.05, 0.9)
    table.to_csv(tmp_path / "methylome", sep="\t", index=False)
    options = {"genome_size": 200_000, "contigs": 1, "patients": 1, "variation": 0}
    inputs = {"methylome": tmp_path / "methylome", "counts_only": True, "fragments": 1000}
    cli("simulate qsea", outdir=tmp_path / "study", **inputs, **options)
    sequence = "".join((tmp_path / "study/genome.fa").read_text().split()[1:])
    cpgs = [position for position in range(starts[-1] + 2) if sequence.startswith("CG", position)]
    assert cpgs == starts.tolist()
    truth = pd.read_csv(tmp_path / "study/truth_methylation.tsv.gz", sep="\t")
    assert (truth["P1N"].min(), truth["P1N"].max()) == (0.05, 0.9)
    island_count = len((tmp_path / "study/islands.bed").read_text().splitlines())
    assert island_count == 3  # The methylome repeats three times.
