"""QC of arrays: each fault is flagged with its cause, and sound arrays pass."""

import numpy as np
import pandas as pd
import pytest

from methquant import io
from methquant.io.arrays.idat import read_idat
from tests.support.idat import encode_idat

QUICK = {"no_tracks": True, "no_report": True}
CHROM = np.repeat(["1", "X", "Y", ""], [1500, 200, 40, 60])
PROBES = pd.Index([f"{'cg' if c else 'rs'}{row:08}" for row, c in enumerate(CHROM)], name="probe")
FAULTS = {
    "different": ("fail", "different individuals"),
    "unrelated": ("fail", "look unrelated"),
    "missing": ("fail", "70% of the oxbs probes are missing"),
    "unoxidised": ("fail", "oxidation may have failed"),
    "unconverted": ("fail", "looks unconverted"),
    "mislabelled": ("warn", "male in the sample sheet, but its arrays look female"),
    "outlier": ("warn", "is an outlier"),
}


def simulate_pair(rng, modified, sex):
    """Return the BS and oxBS beta values of one individual."""
    modified = modified.copy()
    modified[CHROM == ""] = rng.choice([0.05, 0.5, 0.95], 60)
    if sex == "female":
        modified[CHROM == "X"] = (modified[CHROM == "X"] + 0.8) / 2
        modified[CHROM == "Y"] = np.nan
    mc = np.where(CHROM == "", modified, modified * rng.normal(0.85, 0.02))
    return rng.normal([modified, mc], 0.02).clip(0, 1)


@pytest.fixture(scope="module")
def cohort(cli, tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("array_qc"), np.random.default_rng(1)
    modified = rng.beta(0.3, 0.3, len(CHROM))
    sexes = {f"sound{k}": ("male", "female")[k % 2] for k in range(8)}
    sexes |= dict.fromkeys(FAULTS, "male")
    pairs = {name: simulate_pair(rng, modified, sex) for name, sex in sexes.items()}
    pairs["different"][1] = pairs["sound0"][1]
    pairs["unrelated"][1, :1500] = rng.permutation(pairs["unrelated"][1, :1500])
    pairs["missing"][1, :1190] = np.nan
    pairs["unoxidised"][1] = rng.normal(pairs["unoxidised"][0], 0.005).clip(0, 1)
    pairs["unconverted"][:, :1740] = rng.beta(40, 3, (2, 1740))
    pairs["mislabelled"] = simulate_pair(rng, modified, "female")
    pairs["outlier"] = simulate_pair(rng, np.r_[1 - modified[:300], modified[300:]], "male")
    tables = {
        f"{assay}_beta": pd.DataFrame({name: pair[k] for name, pair in pairs.items()}, PROBES)
        for k, assay in enumerate(("bs", "oxbs"))
    }
    tables["manifest"] = pd.DataFrame({"chr": CHROM, "pos": np.arange(len(CHROM)) + 1}, PROBES)
    tables["samples"] = pd.Series(sexes, name="sex").rename_axis("sample_name")
    for name, table in tables.items():
        table.to_csv(directory / name)
    cli(
        "oxbs run", **{name: directory / name for name in tables}, outdir=directory / "out", **QUICK
    )
    return directory / "out"


def read_summary(directory):
    return pd.read_csv(directory / "summary.tsv", sep="\t", index_col="sample")


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_flagged_with_its_cause(cohort, fault):
    row, (status, reason) = read_summary(cohort).loc[fault], FAULTS[fault]
    assert row["qc"] == status
    assert reason in row["qc_reason"]


def test_sound_arrays_pass_and_snp_probes_get_no_level(cohort):
    sound = read_summary(cohort).filter(like="sound", axis=0)
    assert sound["qc"].tolist() == ["pass"] * 8
    assert sound["bs_sex"].tolist() == ["male", "female"] * 4
    assert pd.read_parquet(cohort / "levels.parquet")["probe"].tolist() == list(PROBES[:1740])
    detection = pd.read_csv(cohort / "detection.tsv.gz", sep="\t")
    assert (detection.query("all_5hmc > 0.08")["all_5hmc_fdr"] <= 0.05).mean() > 0.95


def test_the_report_has_a_figure_for_each_check(cli, cohort, tmp_path):
    cli(
        "report",
        result=cohort / "levels.parquet",
        output=tmp_path / "report",
        figures=tmp_path / "f",
    )
    figures = {path.stem for path in (tmp_path / "f").iterdir()}
    assert figures >= {"failed_probes", "correlation_within_pairs", "identity_within_pairs"}
    assert figures >= {"outliers", "x_inactivation"}


def test_the_broken_arrays_of_the_reference_cohort_are_flagged(cli, reference_data, tmp_path):
    data = reference_data / "failing_inputs/array_qc"
    files = {f"{assay}_beta": data / f"{assay}_beta.tsv.gz" for assay in ("bs", "oxbs")}
    cli("oxbs run", **files, samples=data / "samples.csv", outdir=tmp_path, **QUICK)
    reasons = read_summary(tmp_path)["qc_reason"].dropna()
    assert list(reasons.index) == ["s1", "s3", "s4"]
    for reason, cause in zip(reasons, ("oxidation", "missing", "unrelated"), strict=True):
        assert cause in reason


def test_real_replicates_pass(cli, reference_data, tmp_path):
    files = {f"{a}_beta": reference_data / f"oxbs_array/{a}_beta.tsv" for a in ("bs", "oxbs")}
    cli("oxbs run", **files, outdir=tmp_path, **QUICK)
    assert read_summary(tmp_path)["qc"].tolist() == ["pass"] * 4


def test_a_real_450k_array_equals_minfi_and_shows_its_conversion(reference_data, tmp_path):
    data, stem = reference_data / "arrays", "5723646052_R02C02"
    expected = pd.read_csv(data / f"{stem}_expected_chr21_22.tsv.gz", sep="\t", index_col=0)
    controls = pd.read_csv(data / "HM450_controls.csv")
    probes = expected[["channel", "address_a", "address_b", "start", "chromosome"]]
    manifest = f"{probes.to_csv()}[Controls]\n{controls.to_csv(header=False, index=False)}"
    (tmp_path / "manifest").write_text(manifest)
    # In the oxBS copy, the conversion controls show the other colour, as unconverted DNA does.
    scans = [read_idat(data / f"{stem}_{colour}.idat.gz")[0] for colour in ("Red", "Grn")]
    addresses = scans[0].addresses
    is_control = np.isin(addresses, controls.query("Type == 'BISULFITE CONVERSION II'")["Address"])
    for colour, scan, other in zip(("Red", "Grn"), scans, scans[::-1], strict=True):
        copies = {"BS": scan.means, "oxBS": np.where(is_control, other.means, scan.means)}
        for assay, means in copies.items():
            content = encode_idat(addresses, means, "", "")
            (tmp_path / f"a_{assay}_{colour}.idat").write_bytes(content)
    files = {"idat": list(tmp_path.glob("*.idat")), "manifest": tmp_path / "manifest"}

    raw = io.read_arrays(**files, idat_correction="none", detection_p=1)
    expected = expected.loc[raw.probes]
    np.testing.assert_allclose(raw.bs_total[:, 0], expected["M"] + expected["U"] + 100)
    np.testing.assert_allclose(raw.bs_beta[:, 0] * raw.bs_total[:, 0], expected["M"], rtol=1e-6)
    assert raw.qc_metrics["a"]["bs_conversion_control"] > 0.9
    assert raw.qc_metrics["a"]["oxbs_conversion_control"] < 0.1

    def compute_type_gap(arrays):
        """Return the distance between the two probe types' high beta values."""
        beta = pd.Series(arrays.bs_beta[:, 0]).groupby(expected["type"].to_numpy())
        return np.ptp(beta.quantile(0.95))

    corrected = io.read_arrays(**files, probe_type_correction="rcp")
    assert compute_type_gap(corrected) < 0.01 < 0.04 < compute_type_gap(io.read_arrays(**files))
    np.testing.assert_array_equal(corrected.bs_beta, corrected.oxbs_beta)


def test_real_mammalian_arrays_are_read_with_sesames_manifest(reference_data, tmp_path):
    data = reference_data / "arrays"
    (tmp_path / "samples").write_text("sample,bs,oxbs\na,GSM4411953,GSM4411982\n")
    files = {"manifest": data / "Mammal40.hg38.manifest.tsv.gz", "samples": tmp_path / "samples"}
    arrays = io.read_arrays(idat=list(data.glob("GSM*")), **files)
    assert len(arrays) == 37_362
    assert {probe[:2] for probe in arrays.probes} <= {"cg", "ch"}
    for assay in ("bs", "oxbs"):
        assert arrays.qc_metrics["a"][f"{assay}_failed_fraction"] < 0.1
        assert arrays.qc_metrics["a"][f"{assay}_conversion_control"] > 0.95
