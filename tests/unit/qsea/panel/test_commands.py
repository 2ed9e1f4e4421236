import pandas as pd
import pytest


def read_table(path):
    return pd.read_csv(path, sep="\t")


@pytest.fixture(scope="module")
def directory(cli, small_study, tmp_path_factory):
    """The results of a cohort, its panel and classifier, and sheets of one and of three samples."""
    directory = tmp_path_factory.mktemp("panel")
    sheet = pd.read_csv(small_study / "samples.csv")
    for column in ("file_name", "input_file"):
        sheet[column] = [str(small_study / name) for name in sheet[column]]
    sheet.loc[sheet["sample_name"] == "P3T", "input_file"] = ""
    sheet.query("sample_name == 'P3T'").to_csv(directory / "alone.csv", index=False)
    sheet[-3:].to_csv(directory / "batch.csv", index=False)
    samples, counts = small_study / "samples.csv", directory / "counts.parquet"
    options = {"genome": small_study / "genome.fa", "no_report": True, "no_tracks": True}
    cli("qsea run", samples=samples, outdir=directory, short_fragments=True, **options)
    cli("qsea panel", counts=counts, output=directory / "panel.parquet")
    features = directory / "fragment_features.tsv"
    options = {"fragment_features": features, "permutations": 1}
    cli("qsea train", counts=counts, samples=samples, outdir=directory / "classifier", **options)
    return directory


@pytest.mark.parametrize("source", ["genome", "counts"])
def test_results_are_identical_alone_and_in_a_batch(cli, small_study, directory, tmp_path, source):
    options = {"panel": directory / "panel.parquet", "no_tracks": True, "cnv_window": 100_000}
    options["reference_counts"] = directory / "counts.parquet"
    if source == "genome":
        options |= {"genome": small_study / "genome.fa", "short_fragments": True}
        options["model"] = directory / "classifier/model.parquet"
    else:
        options["counts"] = directory / "counts.parquet"
    alone, batch = tmp_path / "alone", tmp_path / "batch"
    cli("qsea run", samples=directory / "alone.csv", outdir=alone, **options)
    cli("qsea run", samples=directory / "batch.csv", outdir=batch, no_report=True, **options)
    for name in ("counts.parquet", "methylation.parquet", "cnv.tsv", "outliers/P3T.regions.tsv"):
        read = pd.read_parquet if name.endswith("parquet") else read_table
        expected = read(alone / name)
        assert len(expected)
        pd.testing.assert_frame_equal(
            read(batch / name)[expected.columns], expected, check_exact=True
        )
    for name in ["libraries.tsv", "fractions.tsv", *["predictions.tsv"] * (source == "genome")]:
        header, *lines = (alone / name).read_text().splitlines()
        assert {header, *lines} <= set((batch / name).read_text().splitlines())
    report = (alone / "report.html").read_text()
    assert "P3T departs from the panel of normals" in report
    assert "P3T is estimated to hold" in report
    assert ("The classifier predicts Tumor for P3T" in report) == (source == "genome")
    assert "research use" in report


def test_min_outlier_delta_filters_regions(cli, directory, tmp_path):
    inputs = {name: directory / f"{name}.parquet" for name in ("counts", "methylation", "panel")}
    cli("qsea outliers", **inputs, output=tmp_path / "default")
    cli("qsea outliers", **inputs, output=tmp_path / "large", min_outlier_delta=0.5)
    default, large = (read_table(tmp_path / d / "P3T.regions.tsv") for d in ("default", "large"))
    assert default["delta_beta"].abs().min() < 0.5 <= large["delta_beta"].abs().min()


def test_report_shows_the_validation(cli, directory, tmp_path):
    results = [directory / "counts.parquet", directory / "classifier/performance.tsv"]
    cli("report", result=results, output=tmp_path / "report.html")
    assert "Nested cross-validation of the classifier" in (tmp_path / "report.html").read_text()


def test_invalid_options(run_failing_command, small_study, directory, tmp_path):
    counts, panel = directory / "counts.parquet", directory / "panel.parquet"
    run = {"samples": directory / "alone.csv", "outdir": tmp_path / "out"}
    for options, message in (
        ({"genome": small_study / "genome.fa", "panel": panel, "window": 500}, "another window"),
        ({"counts": counts, "panel": counts}, "give the output of `methquant qsea panel`"),
        ({"counts": counts, "panel": panel, "published": True}, "combined with --published"),
        ({"counts": counts, "panel": panel, "sssi_sample": "P3T"}, "sssi calibration"),
        ({"counts": counts, "short_fragments": True}, "--short-fragments needs alignments"),
        ({"counts": counts, "reference_counts": counts, "chip": True}, "with --chip"),
        ({"counts": counts, "atlas": counts, "reference_counts": counts}, "not both"),
        ({"counts": counts, "background_group": "Normal"}, "needs --reference-counts"),
    ):
        assert message in run_failing_command("qsea run", **run, **options)
    error = run_failing_command("qsea deconvolve", counts=counts, output=tmp_path / "out.tsv")
    assert "either --reference-counts, or --atlas and --profiles" in error
