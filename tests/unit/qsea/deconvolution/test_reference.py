import numpy as np
import pandas as pd
import pytest

from methquant import qsea
from methquant.core.errors import InputError, OptionError
from tests.support.liquid_biopsy import (
    PlasmaSimulator,
    deconvolve_thinned_mixtures,
    make_study,
    read_counts,
)


@pytest.fixture(scope="module")
def simulator():
    return PlasmaSimulator(np.random.default_rng(2))


@pytest.fixture(scope="module")
def reference(simulator):
    return simulator.make_reference(10)


@pytest.mark.parametrize(
    ("data_set", "normal"),
    [
        *(("tumour_normal", f"{patient}_N") for patient in ("Colon1", "Colon2", "Lung2")),
        *(("nsclc", f"{patient}N") for patient in "123"),
    ],
)
def test_real_tumor_in_its_own_normal(reference_data, data_set, normal):
    counts = read_counts(reference_data / data_set)
    table = deconvolve_thinned_mixtures(counts, normal, np.random.default_rng(0))
    assert ((table["fraction"] - table["truth"]).abs() <= 0.02 + 0.2 * table["truth"]).all()
    assert table["lower"].iloc[0] == 0
    assert table["lower"].iloc[-1] > 0.1


@pytest.mark.parametrize("normal", ["Lung1_N", "Lung3_N"])
def test_interval_covers_a_tumor_with_few_markers(reference_data, normal):
    counts = read_counts(reference_data / "tumour_normal")
    table = deconvolve_thinned_mixtures(counts, normal, np.random.default_rng(0))
    assert (table["markers"] < 30).all()
    assert table["truth"].between(table["lower"], table["upper"]).all()


def test_own_tumor_is_selected_from_its_group(reference_data):
    counts = read_counts(reference_data / "nsclc")
    table = deconvolve_thinned_mixtures(counts, "1N", np.random.default_rng(0), all_tumors=True)
    assert list(table["template"].iloc[1:]) == ["1T"] * 3
    assert ((table["fraction"] - table["truth"]).abs() <= 0.02 + 0.2 * table["truth"]).all()


def test_detection_of_three_per_mille(simulator, reference):
    table = simulator.deconvolve_mixtures(reference, [0] * 20 + [0.003] * 20)
    normals, mixtures = table[table["truth"] == 0], table[table["truth"] > 0]
    assert (normals["lower"] > 0).mean() <= 0.05
    assert (mixtures["lower"] > 0).mean() >= 0.9
    assert (mixtures["fraction"] > normals["fraction"].quantile(0.95)).mean() >= 0.95
    assert mixtures["fraction"].mean() == pytest.approx(0.003, rel=0.2)
    assert normals["detection_limit"].between(0.001, 0.005).all()


def test_result_is_independent_of_the_batch(simulator):
    reference = simulator.make_reference(2)
    columns = {"a": simulator.simulate_counts(0.1), "b": simulator.simulate_counts(0.5)}
    batch = qsea.deconvolve_reference(make_study(simulator.windows, columns), reference)
    alone = qsea.deconvolve_reference(make_study(simulator.windows, {"a": columns["a"]}), reference)
    pd.testing.assert_frame_equal(batch.iloc[:2], alone, check_exact=True)
    assert pd.Series([0.1, 0.9, 0.5, 0.5]).between(batch["lower"], batch["upper"]).all()


def test_three_groups_and_a_failed_sample(simulator):
    size = len(simulator.is_marker)
    normal, first = simulator.simulate_counts(), simulator.simulate_counts(1.0)
    second = np.r_[np.roll(first[:size], 8), first[size:]]
    columns = {"n1": normal, "n2": simulator.simulate_counts(), "a": first, "b": second}
    reference = make_study(simulator.windows, columns, ["Blood", "Blood", "A", "B"])
    mixed = simulator.rng.poisson(0.2 * first + 0.05 * second + 0.75 * simulator.simulate_counts())
    study = make_study(simulator.windows, {"mixed": mixed, "empty": 0 * mixed})
    table = qsea.deconvolve_reference(study, reference)
    assert list(table["component"][:3]) == ["A", "B", "Blood"]
    assert list(table["fraction"][:3]) == pytest.approx([0.2, 0.05, 0.75], abs=0.02)
    assert table["fraction"][3:].isna().all()


def test_invalid_references(simulator):
    windows, counts = simulator.windows, simulator.simulate_counts()
    study = make_study(windows, {"plasma": counts})
    identical = make_study(windows, {"n": counts, "t": counts}, ["Normal", "Tumor"])
    with pytest.raises(InputError, match="only in group 'Normal'"):
        qsea.deconvolve_reference(study, make_study(windows, {"n": counts}))
    with pytest.raises(InputError, match="no window separates 'Tumor' from 'Normal'"):
        qsea.deconvolve_reference(study, identical)
    with pytest.raises(OptionError, match="'Blood' is not among"):
        qsea.deconvolve_reference(study, identical, background_group="Blood")
    with pytest.raises(InputError, match="another window grid"):
        qsea.deconvolve_reference(make_study(windows[1:], {"plasma": counts[1:]}), identical)
