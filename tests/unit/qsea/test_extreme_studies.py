"""Studies at the edges of the ordinary, through the whole of `qsea run` with every default."""

import gzip

import numpy as np
import pandas as pd
import pytest

from methquant.simulate import MedipStudy
from tests.support.reads import format_fasta


@pytest.fixture(scope="module")
def counts():
    return MedipStudy(genome_size=600_000, fragments=12_000, contigs=1, no_cnv=True).counts()


@pytest.fixture
def run(cli, tmp_path):
    """Run on a table of counts or on BED files, check the invariants, and return the levels."""

    def run(sheet, table=None, **options):
        sheet.to_csv(tmp_path / "samples.csv", index=False)
        if table is not None:
            table.to_csv(tmp_path / "counts.csv", index=False)
            options["counts"] = tmp_path / "counts.csv"
        cli("qsea run", samples=tmp_path / "samples.csv", outdir=tmp_path / "out", **options)
        assert (tmp_path / "out/report.html").stat().st_size > 1000
        levels = pd.read_parquet(tmp_path / "out/methylation.parquet")
        lower, beta, upper = (
            levels.filter(like=f"_{n}").to_numpy() for n in ("lower", "beta", "upper")
        )
        known = ~np.isnan(beta)
        assert ((lower >= 0) & (lower <= upper) & (upper <= 1))[known].all()
        assert ((beta >= 0) & (beta <= 1))[known].all()
        return levels

    return run


def sheet_of(names, **columns):
    groups = ["Tumor" if "T" in name else "Normal" for name in names]
    return pd.DataFrame({"sample_name": names, "group": groups, **columns})


def test_one_normal(run, counts, tmp_path):
    run(sheet_of(["P1N", "P1T", "P2T", "P3T"]), counts)
    assert len(pd.read_parquet(tmp_path / "out/dmr/Tumor_vs_Normal.windows.parquet")) > 100


def test_two_hundred_samples_without_a_difference(run, counts, tmp_path):
    names = [f"{'NT'[number % 2]}{number}" for number in range(200)]
    draws = np.random.default_rng(1).poisson(counts["P1N"], (200, len(counts)))
    table = counts.iloc[:, :4].join(pd.DataFrame(draws.T, columns=names))
    levels = run(sheet_of(names), table, no_tracks=True)
    assert levels.filter(like="_beta").shape[1] == 200
    assert pd.read_csv(tmp_path / "out/dmr/Tumor_vs_Normal.regions.tsv", sep="\t").empty


def test_thirty_windows(run, counts):
    levels = run(sheet_of(list(counts.columns[4:])), counts[counts["cpg_density"] > 4].head(30))
    assert levels["P1N_beta"].notna().sum() == 30


def test_a_lone_window_is_tested_as_chip_seq_but_cannot_be_calibrated(
    cli, run_failing_command, counts, tmp_path
):
    files = {"samples": tmp_path / "samples.csv", "counts": tmp_path / "counts.csv"}
    sheet_of(list(counts.columns[4:])).to_csv(files["samples"], index=False)
    counts.nlargest(1, "P1N").to_csv(files["counts"], index=False)
    assert "too few to calibrate" in run_failing_command("qsea run", **files, outdir=tmp_path)
    cli("qsea run", **files, outdir=tmp_path, chip=True)
    assert len(pd.read_parquet(tmp_path / "dmr/Tumor_vs_Normal.windows.parquet")) == 1


@pytest.fixture(scope="module")
def fragments():
    """A genome of one contig, and each sample's fragments on it."""
    study = MedipStudy(genome_size=1_000_000, fragments=20_000, contigs=1, patients=2, no_cnv=True)
    libraries = {sample: study.simulate_library(sample)[0] for sample in study.samples}
    return study.contigs[0].sequence.tobytes().decode(), libraries


def write_study(directory, fragments, other_contigs, *, extra="", prefix="chr"):
    sequence, libraries = fragments
    text = format_fasta({"chr1": sequence} | other_contigs)
    (directory / "genome.fa").write_bytes(gzip.compress(text.encode(), 1))
    for sample, (start, length) in libraries.items():
        rows = "".join(f"{prefix}1\t{a}\t{b}\n" for a, b in zip(start, start + length, strict=True))
        (directory / f"{sample}.bed").write_text(rows + extra)
    return sheet_of(list(libraries), file_name=[f"{sample}.bed" for sample in libraries])


def test_contigs_with_no_read_one_read_no_window_or_one(run, fragments, tmp_path):
    part = fragments[0].replace("N", "")[:3000]
    others = {"chr2": part, "chr3": part.lower(), "chr4": part[:100], "chr5": "N" * 3000}
    others["chr6"] = part[:250]
    sheet = write_study(tmp_path, fragments, others, extra="3\t100\t300\n", prefix="")
    levels = run(sheet, genome=tmp_path / "genome.fa")
    given = levels["P1N_beta"].notna().groupby(levels["chrom"]).sum()
    assert given[["chr2", "chr3", "chr5", "chr6"]].tolist() == [12, 12, 0, 1]
    assert "chr4" not in given


def test_a_hundred_thousand_contigs(run, fragments, tmp_path):
    bases = fragments[0].replace("N", "")
    others = {f"s{n}": bases[n : n + (260 if n % 50 == 0 else 40)] for n in range(100_000)}
    levels = run(write_study(tmp_path, fragments, others), genome=tmp_path / "genome.fa")
    assert levels["chrom"].nunique() == 2001


def test_positions_beyond_two_to_the_31st(run, counts, tmp_path):
    sheet = sheet_of(list(counts.columns[4:]))
    near = run(sheet, counts)
    far = counts.assign(start=counts["start"] + 3 * 10**9, end=counts["end"] + 3 * 10**9)
    levels = run(sheet, far)
    assert levels["start"].tolist() == far["start"].tolist()
    np.testing.assert_allclose(levels["P1T_beta"], near["P1T_beta"], atol=1e-6)
