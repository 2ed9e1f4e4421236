"""`qsea run --published` against R qsea, from the first stage to the last."""

import numpy as np
import pandas as pd
import pytest

from methquant.io import read_study

COORDINATES = ["chrom", "start", "end"]


def read_table(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path, sep="\t", dtype={"chrom": str})


@pytest.fixture(scope="module", params=["simulated_study", "tumour_normal"])
def run(request, cli, reference_data, tmp_path_factory):
    data, out = reference_data / request.param, tmp_path_factory.mktemp("published")
    if request.param == "simulated_study":
        given = {"genome": data / "genome.fa.gz", "cnv": data / "expected/cnv.tsv"}
    else:
        given = {"counts": data / "counts.tsv.gz", "cnv": data / "cnv.tsv"}
        given["design"] = "~ patient + group"
    flags = {"published": True, "no_tracks": True, "no_report": True}
    cli("qsea run", samples=data / "samples.csv", outdir=out, **given, **flags)
    return out, data / "expected", given.get("counts", data / "expected/counts.tsv.gz")


def read_aligned_tables(ours, theirs):
    ours, theirs = (read_table(path).set_index(COORDINATES).sort_index() for path in (ours, theirs))
    assert ours.index.equals(theirs.index)
    return ours, theirs


def test_counts_and_density(run):
    out, _, counts = run
    ours, theirs = read_aligned_tables(out / "counts.parquet", counts)
    np.testing.assert_allclose(ours.pop("cpg_density"), theirs.pop("cpg_density"), 0, 1e-4)
    np.testing.assert_array_equal(ours[theirs.columns], theirs)


def evaluate_sigmoid(density, a, b, c):
    def g(x):
        return x / np.sqrt(1 + x**2)

    return b * (g(density / c - a) - g(-a)) / (1 - g(-a))


def test_libraries_and_enrichment_curves(run):
    out, expected, _ = run
    ours, theirs = (read_table(directory / "libraries.tsv") for directory in (out, expected))
    assert ours["sample"].tolist() == theirs["sample"].tolist()
    scalars = theirs.columns.drop(["sample", "a", "b", "c"])
    np.testing.assert_allclose(ours[scalars], theirs[scalars], rtol=1e-5)
    density = np.arange(1, 41)[:, None]
    curves = [evaluate_sigmoid(density, *t[["a", "b", "c"]].to_numpy().T) for t in (ours, theirs)]
    np.testing.assert_allclose(*curves, rtol=0.002)


def test_levels_and_intervals(run):
    out, expected, _ = run
    ours, theirs = read_aligned_tables(out / "methylation.parquet", expected / "methylation.tsv.gz")
    study = read_study(out / "counts.parquet")
    curve = evaluate_sigmoid(
        study.density[:, None], *read_table(out / "libraries.tsv")[[*"abc"]].T.values
    )
    coordinates = pd.MultiIndex.from_frame(study.windows.to_frame())
    full = pd.DataFrame(study.compute_exposure() * curve, coordinates, study.samples).sort_index()
    for column in theirs:
        # A level is withheld below 3 expected reads; within 0.01% of that, either may be.
        at_limit = (full[column.rsplit("_", 1)[0]] / 3 - 1).abs() < 1e-4
        compared = ~(at_limit & (ours[column].isna() != theirs[column].isna()))
        np.testing.assert_allclose(ours[column][compared], theirs[column][compared], 0, 0.002)


def test_window_tests(run):
    out, expected, _ = run
    (path,) = (out / "dmr").glob("Tumo*r_vs_Normal.windows.parquet")
    ours, theirs = read_aligned_tables(path, expected / "dmr.tsv.gz")
    assert np.mean(np.abs(ours["log2fc"] - theirs["log2fc"]) <= 0.01) >= 0.999
    assert np.mean(np.abs(np.log10(ours["pvalue"] / theirs["pvalue"])) <= 0.01) >= 0.999


def test_the_lung_study_agrees_with_the_authors_stored_fit(cli, reference_data, tmp_path):
    """Their qsea version is unknown, so curves and tests are compared at wider tolerances."""
    data = reference_data / "nsclc"
    inputs = {"counts": data / "counts.tsv.gz", "cnv": data / "cnv.tsv"}
    inputs |= {"samples": data / "samples.csv", "reference_levels": data / "tcga_levels.tsv"}
    cli("qsea run", outdir=tmp_path, published=True, no_tracks=True, no_report=True, **inputs)
    ours, theirs = (read_table(path / "libraries.tsv") for path in (tmp_path, data / "expected"))
    scalars, density = ["library_factor", "offset"], np.arange(1, 41)[:, None]
    np.testing.assert_allclose(ours[scalars], theirs[scalars], rtol=1e-5)
    curves = [evaluate_sigmoid(density, *t[[*"abc"]].to_numpy().T) for t in (ours, theirs)]
    np.testing.assert_allclose(*curves, rtol=0.02)

    expected = read_table(data / "expected/dmr_chr20.tsv.gz")
    windows = read_table(tmp_path / "dmr/Tumor_vs_Normal.windows.parquet").query("chrom == 'chr20'")
    np.testing.assert_array_equal(windows["start"], expected["start"])
    assert np.corrcoef(windows["log2fc"], expected["effect"])[0, 1] >= 0.98
    assert np.corrcoef(np.log(windows["pvalue"]), np.log(expected["p"]))[0, 1] >= 0.98
    is_hypermethylated = ((expected["padj"] < 0.01) & (expected["effect"] > 0)).to_numpy()
    assert np.mean(windows["fdr"][is_hypermethylated] <= 0.01) >= 0.9
