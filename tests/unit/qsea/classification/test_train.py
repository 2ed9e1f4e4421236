import numpy as np
import pandas as pd
import pytest

from methquant import io, qsea
from methquant.core.errors import InputError, OptionError
from methquant.qsea.classification import features
from methquant.qsea.classification.performance import compute_auc_interval


def make_frame(values, samples):
    start = 1000 * np.arange(len(values))
    regions = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 500})
    return regions.join(pd.DataFrame(values, columns=samples))


def simulate_cohort(seed, classes=("Normal", "Cancer"), size=48, fold_change=2.5):
    """Return 600 regions of counts, of which each class but the first raises 10, and the sheet."""
    rng, labels = np.random.default_rng(seed), np.arange(size) % len(classes)
    is_raised = (np.arange(600)[:, None] // 10 == labels) & (labels > 0)
    means = 10 * np.where(is_raised, fold_change, 1) * rng.uniform(0.5, 2, size)
    sheet = pd.DataFrame({"group": np.array(classes)[labels]}, [f"s{i:02}" for i in range(size)])
    return make_frame(rng.poisson(means), sheet.index), sheet


def train_on_frame(frame, sheet, **options):
    matrix = qsea.FeatureMatrix.from_frame(frame)
    return qsea.train_classifier(matrix, sheet, **{"permutations": 0} | options)


def predict_on_frame(classifier, frame, **options):
    return qsea.predict_classes(classifier, qsea.FeatureMatrix.from_frame(frame), **options)


@pytest.fixture(scope="module")
def classifier():
    return train_on_frame(*simulate_cohort(0))


def test_real_plasma_cohort(reference_data, cli, tmp_path):
    directory = reference_data / "gastric_cfmedip"
    counts, samples = directory / "pileups.tsv.gz", directory / "samples.csv"
    cli("qsea train", counts=counts, samples=samples, outdir=tmp_path, permutations=4)
    table = pd.read_csv(tmp_path / "performance.tsv", sep="\t").set_index(["column", "level"])
    overall = table.loc["all", "all"]
    assert overall["auc_lower"] < overall["auc"] < overall["auc_upper"]
    assert overall["auc"] >= 0.97
    assert overall["specificity"] >= 0.95
    assert overall["permuted_auc"] == pytest.approx(0.5, abs=0.06)
    assert table.loc[("series", "BL"), "auc"] >= 0.97
    predictions = pd.read_csv(tmp_path / "cross_validation.tsv", sep="\t")
    assert predictions["Cancer_probability"].mean() == pytest.approx(119 / 196, abs=0.03)


def test_three_classes_of_new_samples():
    classes = ("Normal", "Lung", "Colon")
    model = train_on_frame(*simulate_cohort(1, classes))
    frame, sheet = simulate_cohort(2, classes)
    table = predict_on_frame(model, frame)
    assert (table["predicted_class"].to_numpy() == sheet["group"]).mean() > 0.9
    assert table.filter(like="_probability").sum(axis=1).to_numpy() == pytest.approx(1)
    assert list(model.performance["class"]) == sorted(classes)


def test_noise_gives_chance_performance(monkeypatch):
    monkeypatch.setattr(features, "MAX_FEATURES", 300)
    models = [train_on_frame(*simulate_cohort(seed, fold_change=1)) for seed in range(6)]
    assert np.mean([model.performance["auc"][0] for model in models]) == pytest.approx(0.5, abs=0.1)


def test_screening_keeps_the_variable_regions(monkeypatch):
    monkeypatch.setattr(features, "MAX_FEATURES", 50)
    (block,) = train_on_frame(*simulate_cohort(0)).blocks
    assert len(block.regions) == 50
    assert set(range(10_000, 20_000, 1000)) <= set(block.regions.start)


def test_replicates_of_a_patient_do_not_leak():
    frame, sheet = simulate_cohort(3, fold_change=1)
    copies = frame[sheet.index].add_suffix("_copy")
    sheet["Patient ID"] = sheet.index
    frame, sheet = frame.join(copies), pd.concat([sheet, sheet.set_axis(copies.columns)])
    assert train_on_frame(frame, sheet).performance["auc"][0] < 0.7
    assert train_on_frame(frame, sheet[["group"]]).performance["auc"][0] > 0.85
    sheet = sheet.rename(columns={"Patient ID": "origin"})
    classifier = train_on_frame(frame, sheet, patient_column="origin", folds=3)
    folds = classifier.cross_validation.set_index("sample")["fold"]
    assert folds.nunique() == 3
    assert (folds.groupby(sheet["origin"]).nunique() == 1).all()


def test_batch_effect_is_exposed():
    frame, sheet = simulate_cohort(4, ("first", "second"), size=80)
    is_swapped = np.arange(80) % 10 < 2
    is_cancer = (sheet["group"] == "second") ^ is_swapped
    sheet = pd.DataFrame(
        {"batch": sheet["group"], "group": np.where(is_cancer, "Cancer", "Normal")}
    )
    aucs = train_on_frame(frame, sheet).performance.set_index("level")["auc"]
    assert aucs["all"] > 0.7
    assert aucs[["first", "second"]].mean() < 0.65
    folds = train_on_frame(frame, sheet, batch_column="batch").cross_validation["fold"]
    assert folds.groupby(sheet["batch"].to_numpy()).nunique().tolist() == [1, 1]


def test_sheet_order_does_not_matter(classifier):
    frame, sheet = simulate_cohort(0)
    pd.testing.assert_frame_equal(
        train_on_frame(frame, sheet[::-1]).cross_validation,
        classifier.cross_validation,
        check_exact=True,
    )


def test_prediction_depends_on_the_sample_alone(classifier, tmp_path):
    frame, _ = simulate_cohort(5)
    io.write_classifier(tmp_path / "model.parquet", classifier)
    alone = frame[["chrom", "start", "end", "s00"]][::-1].assign(chrom="1")
    pd.testing.assert_frame_equal(
        predict_on_frame(io.read_classifier(tmp_path / "model.parquet"), alone),
        predict_on_frame(classifier, frame)[:1],
        check_exact=True,
    )
    deeper = predict_on_frame(classifier, alone.assign(s00=3 * alone["s00"], empty=0))[
        "Cancer_probability"
    ]
    assert deeper[0] == pytest.approx(
        predict_on_frame(classifier, alone)["Cancer_probability"][0], rel=1e-3
    )
    assert np.isnan(deeper[1])


def test_fragment_features_with_missing_values():
    frame, sheet = simulate_cohort(6, fold_change=1)
    rng = np.random.default_rng(0)
    values = rng.normal(0.2 + 0.02 * (sheet["group"] == "Cancer"), 0.02, (30, len(sheet)))
    values[rng.random(values.shape) < 0.05] = np.nan
    fragments = qsea.FeatureMatrix.from_frame(make_frame(values, sheet.index))
    model = train_on_frame(frame, sheet, fragment_features=fragments)
    assert model.performance["auc"][0] > 0.95
    predicted = predict_on_frame(model, frame, fragment_features=fragments)["predicted_class"]
    assert list(predicted) == list(sheet["group"])
    with pytest.raises(OptionError, match="trained with fragment features"):
        predict_on_frame(model, frame)


def test_auc_interval_has_nominal_coverage():
    rng, true_auc = np.random.default_rng(0), 0.8556  # Normal scores, 1.5 SD apart.
    differences = rng.normal(1.5, 1, (400, 20, 1)) - rng.normal(0, 1, (400, 1, 30))
    bounds = np.array(
        [compute_auc_interval(a, 20, 30) for a in (differences > 0).mean(axis=(1, 2))]
    )
    assert 0.93 <= np.mean((bounds[:, 0] <= true_auc) & (true_auc <= bounds[:, 1])) <= 0.99
    assert compute_auc_interval(1.0, 5, 5) == pytest.approx((0.64, 1), abs=0.03)


def test_invalid_training_data(classifier):
    frame, sheet = simulate_cohort(0)
    for invalid, options, message in (
        (sheet.assign(group="all"), {}, "only the class 'all'"),
        (sheet[:5], {}, "class 'Cancer' has samples of 2 patient"),
        (sheet.assign(stage=""), {"label_column": "stage"}, "column 'stage' is empty for 's00'"),
        (sheet, {"batch_column": "run"}, "'run' is not among the columns"),
        (sheet, {"batch_column": "group"}, "one fold holds nearly all of class"),
        (sheet.rename({"s00": "other"}), {}, "no column for 'other'"),
    ):
        with pytest.raises(InputError, match=message):
            train_on_frame(frame, invalid, **options)
    with pytest.raises(InputError, match="no data for 's03'"):
        train_on_frame(frame.assign(s03=0), sheet)
    with pytest.raises(InputError, match="no region on an autosome"):
        train_on_frame(frame.assign(chrom="chrX"), sheet)
    with pytest.raises(InputError, match="300 of the model's 600 regions are not in the matrix"):
        predict_on_frame(classifier, frame[:300])
    with pytest.raises(InputError, match="negative values"):
        predict_on_frame(classifier, frame.assign(s00=-1))


def test_matrix_with_region_names(tmp_path):
    path = tmp_path / "matrix.csv"
    path.write_text(",a,b,gene\nchr1:10-20,1,NA,TP53\nchrUn_gl1_30_45,2.5,4,EGFR\n")
    matrix = io.read_feature_matrix(path)
    assert matrix.samples == ("a", "b")
    assert matrix.regions.to_frame().to_numpy().tolist() == [
        ["chr1", 10, 20],
        ["chrUn_gl1", 30, 45],
    ]
    np.testing.assert_array_equal(matrix.values, [[1, np.nan], [2.5, 4]])
    for text, message in (
        ("id,a\nchr1:1-2,1\nchr1:1-2,2\n", "line 3: this region is listed twice"),
        ("id,a\nTP53,1\n", "is not a region such as"),
        ("chrom,start,end,gene\n1,1,2,TP53\n", "no numeric column"),
    ):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            io.read_feature_matrix(path)
