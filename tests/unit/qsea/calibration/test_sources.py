"""What ties reads to levels: the blind rule, bisulfite calls, a reference table, an SssI sample."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from methquant import Intervals, qsea
from methquant.io import read_profiles, read_study
from methquant.oxbs.sequencing.calls import Calls
from methquant.qsea.normalization.cpg_density import compute_contig_density
from methquant.simulate import MedipStudy, landscape, medip
from methquant.simulate.capture import compute_binding_probability

SIZE = {"genome_size": 8_000_000, "fragments": 200_000, "patients": 2, "seed": 12}
DENSITIES = np.array([3.0, 5, 8, 12])


def make_windows(count):
    return Intervals.from_contig_bins(["chr1"], [100 * count], 100, tails=False)


def test_calls_are_pooled_in_the_window_of_their_cytosine():
    rows = [
        ("1", 10, 12, 9, 10),
        ("1", 99, 101, 1, 30),
        ("1", 150, 152, 19, 19),
        ("2", 0, 1, 0, 50),
    ]
    frame = pd.DataFrame(rows, columns=["chrom", "start", "end", "methylated", "total"])
    levels = qsea.pool_calls(make_windows(3), Calls.from_frame(frame).chunks())
    np.testing.assert_allclose(levels, [10 / 40, np.nan, np.nan])


def test_bisulfite_windows_follow_the_papers_rule():
    known = qsea.bisulfite_levels(
        {"a": np.array([0.9, 0.9, 0.6, np.nan, 0.8]), "b": np.array([0.6, 0.3, 0.6, 0.2, np.nan])}
    )
    assert known.rows.tolist() == [0, 1, 4]
    np.testing.assert_allclose(known.get_sample_levels("b"), [0.6, np.nan, np.nan])
    np.testing.assert_allclose(known.get_sample_levels("without data"), [0.75, 0.6, 0.8])


def test_reference_windows_are_methylated_and_stable():
    levels = np.array([[0.95] * 20, [0.85] * 20, [1.0] * 18 + [0.1] * 2, [np.nan] * 20])
    known = qsea.reference_levels(make_windows(5), [(make_windows(4), levels)])
    assert known.rows.tolist() == [0]
    np.testing.assert_allclose(known.shared, [0.95])


@pytest.fixture(scope="module")
def directory(cli, tmp_path_factory):
    directory = tmp_path_factory.mktemp("calibration")
    with pytest.MonkeyPatch.context() as patch:
        # A control stands for the other samples only if they were pulled down alike.
        patch.setattr(
            medip,
            "compute_binding_probability",
            lambda capture, _, background: compute_binding_probability(capture, 1, background),
        )
        cli(
            "simulate qsea",
            outdir=directory,
            counts_only=True,
            sssi=True,
            bisulfite_depth=15,
            **SIZE,
        )
    inputs = {"samples": directory / "samples.csv", "counts": directory / "counts.tsv.gz"}
    cli("qsea normalize", **inputs, cnv=directory / "cnv.tsv", output=directory / "counts.parquet")
    for sample in ("P1N", "P1T", "P2N"):
        calls = {"calls": directory / f"{sample}.cov", "output": directory / f"{sample}.parquet"}
        cli("oxbs import", **calls, sample=sample, assay="bs")
    cohort = MedipStudy(**SIZE | {"patients": 4}).truth()
    cohort[["chrom", "start", "end", "P3N", "P4N"]].assign(probe="cg1").to_csv(
        directory / "reference.csv", index=False
    )
    return directory


def compute_curve_ratio(profiles, study, truth, sample):
    """The truth is what the sample yields in methylated windows, per unit of their level."""
    level, column = truth[sample].to_numpy(), study.samples.index(sample)
    signal = study.counts[:, column] / study.compute_exposure(sample=column) - study.offsets[column]
    masks = [(level > 0.85) & (np.abs(study.density / d - 1) < 0.15) for d in DENSITIES]
    true_curve = [signal[rows].sum() / level[rows].sum() for rows in masks]
    return profiles.evaluate_curve(DENSITIES, column) / true_curve


class BlindRuleStudy(MedipStudy):
    """Segments are methylated or not, with the probability that the blind rule gives."""

    def simulate_levels(self, sample, index):
        cpgs, length = self.contigs[index].cpgs, self.lengths[index]
        tiles = Intervals.from_contig_bins(["any"], [length], 250, tails=True)
        density = compute_contig_density(tiles, cpgs, np.empty((0, 2)), 207, 35)[cpgs // 250]
        probability = 0.25 + 0.55 * (15 - np.minimum(density, 15)) / 15
        scores = landscape.simulate_patch_noise(self.make_rng(99, index), cpgs, length, 5000)
        return (stats.norm.cdf(scores) < probability).astype(float)


def test_blind_calibration_recovers_the_curve_where_its_rule_holds():
    simulated = BlindRuleStudy(**SIZE)
    study, truth = simulated.build_study(), simulated.truth()
    profiles = qsea.calibrate(study, published=True)
    for sample in study.samples:
        np.testing.assert_allclose(
            compute_curve_ratio(profiles, study, truth, sample), 1, atol=0.15
        )


@pytest.mark.parametrize("published", [True, False])
@pytest.mark.parametrize("source", ["bisulfite", "reference", "sssi"])
def test_each_calibration_recovers_the_enrichment_curve(
    cli, directory, tmp_path, source, published
):
    options = {
        "bisulfite": [directory / f"{sample}.parquet" for sample in ("P1N", "P1T", "P2N")],
        "reference_levels": directory / "reference.csv",
        "sssi_sample": "SssI",
        "output": tmp_path / "profiles",
    }
    counts = directory / "counts.parquet"
    cli("qsea calibrate", counts=counts, calibration=source, published=published, **options)
    profiles = read_profiles(tmp_path / "profiles")
    assert (profiles.calibration, profiles.control) == (source, "SssI")
    study, truth = read_study(counts), pd.read_csv(directory / "truth_methylation.tsv.gz", sep="\t")
    for sample in ("P1N", "P2T"):
        np.testing.assert_allclose(
            compute_curve_ratio(profiles, study, truth, sample), 1, atol=0.15
        )


class TestInvalidInput:
    @pytest.fixture
    def run_failing_calibration(self, run_failing_command, directory, tmp_path):
        files = {"counts": directory / "counts.parquet", "output": tmp_path / "profiles"}
        return lambda **options: run_failing_command("qsea calibrate", **files, **options)

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("chr1\t0\t500\t95\n", "line 1: '95' in column 'level' is above 1; give fractions"),
            ("chr1\t0\t500\n", "has no levels"),
            ("2L\t0\t500\t0.95\n", "use a file for the same genome"),
            ("chr1\t0\t500\t0.2\n", "reference.tsv"),
        ],
    )
    def test_a_wrong_reference(self, run_failing_calibration, tmp_path, text, message):
        (tmp_path / "reference.tsv").write_text(text)
        assert message in run_failing_calibration(reference_levels=tmp_path / "reference.tsv")

    def test_a_calibration_without_its_data(self, run_failing_calibration):
        assert "needs --sssi-sample" in run_failing_calibration(calibration="sssi")
        assert "'sssi' is not among" in run_failing_calibration(sssi_sample="sssi")

    def test_calls_of_another_sample_or_too_shallow(
        self, cli, run_failing_calibration, directory, tmp_path
    ):
        (tmp_path / "a.cov").write_text("chr1\t5\t5\t100\t3\t0\nchr1\t90\t90\t50\t1\t1\n")
        for sample, message in (("Q", "holds sample 'Q'"), ("P1N", "20 calls in no window")):
            calls = tmp_path / sample
            cli("oxbs import", calls=tmp_path / "a.cov", sample=sample, assay="bs", output=calls)
            assert message in run_failing_calibration(bisulfite=calls)
        assert "are both of 'P1N'" in run_failing_calibration(
            bisulfite=[directory / "P1N.parquet"] * 2
        )


def test_the_hyper_stable_fraction_tells_a_sample_that_lost_those_regions(cli, directory, tmp_path):
    counts = pd.read_csv(directory / "counts.tsv.gz", sep="\t")
    truth = pd.read_csv(directory / "truth_methylation.tsv.gz", sep="\t")
    stable = (truth[["P1N", "P1T", "P2N", "P2T"]].min(axis=1) > 0.92) & (counts.index % 7 == 0)
    counts.loc[stable, "P2T"] //= 4
    counts.to_csv(tmp_path / "counts.csv", index=False)
    truth[stable].iloc[:, :3].to_csv(tmp_path / "stable.bed", sep="\t", header=False, index=False)
    inputs = {"samples": directory / "samples.csv", "counts": tmp_path / "counts.csv"}
    inputs |= {"hyper_stable": tmp_path / "stable.bed", "min_hyper_stable": 0.1}
    inputs |= {"calibration": "blind", "published": True}
    cli("qsea run", **inputs, outdir=tmp_path, no_report=True, no_tracks=True)
    libraries = pd.read_csv(tmp_path / "libraries.tsv", sep="\t", index_col="sample")
    levels = pd.read_parquet(tmp_path / "methylation.parquet")[stable & (counts.cpg_density >= 5)]
    direct = [(levels[f"{sample}_beta"] >= 0.8).mean() for sample in libraries.index]
    np.testing.assert_allclose(libraries["hyper_stable"], direct)
    warned = libraries["qc_reason"].fillna("").str.contains("hyper-stable fraction")
    assert warned["P2T"]
    assert not warned["P1N"]
