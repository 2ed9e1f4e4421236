import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from methquant import InputError
from methquant.settings.design import DesignSettings
from methquant.stats.controls import is_control
from methquant.stats.design import NoContrastError, build_contrasts
from methquant.stats.fdr import adjust_pvalues

SHEET = pd.DataFrame(
    {
        "group": ["Normal", "Tumor"] * 4,
        "patient": [*"11223344"],
        "tissue": ["lung"] * 4 + ["colon"] * 4,
        "age": ["30", "31,5", "50", "52", "41", "47", "66", "70"],
        "dose level": [*"12213113"],
        "batch": ["a", "b"] * 4,
        "stage": ["1", "2", "3", "4", "5", "6", "7", "late"],
        "smoker": ["yes", "no", "", "no"] * 2,
    },
    index=[*"ABCDEFGH"],
)


def make_contrasts(design="~ group", *expressions, sheet=SHEET):
    return build_contrasts(sheet, DesignSettings(design=design, contrast=expressions))


@pytest.mark.parametrize(
    ("design", "coefficients"),
    [
        ("~ group", 2),
        ("Group", 2),
        ("~ 0 + group", 2),
        ("~ patient + group", 5),
        ("~ tissue + patient + group", 5),
        ("~ tissue * group", 4),
        ("~ (tissue + group)^2", 4),
    ],
)
def test_the_effect_is_tested_minus_reference_under_any_coding(design, coefficients):
    contrast = make_contrasts(design)[0]
    assert contrast.name == "Tumor_vs_Normal"
    assert contrast.matrix.shape == (8, coefficients)
    np.testing.assert_allclose(contrast.weights, [-0.25, 0.25] * 4, atol=1e-9)


def test_a_numeric_contrast_is_the_slope():
    (contrast,) = make_contrasts("~ group + log(`dose level`) + age", "age")
    age = np.array([30, 31.5, 50, 52, 41, 47, 66, 70])
    assert contrast.is_numeric
    assert contrast.weights @ (5 + 0.3 * age + np.tile([0, 9], 4)) == pytest.approx(0.3)


def test_factor_makes_numbers_labels():
    assert make_contrasts("~ `dose level` + group")[0].matrix.shape[1] == 3
    assert make_contrasts("~ factor(`dose level`) + group")[0].matrix.shape[1] == 4


def test_the_reduced_model_merges_only_the_two_compared_groups():
    sheet = pd.DataFrame({"group": ["a:1", "a:1", "b", "b", "c", "c"]})
    (contrast,) = make_contrasts("~ group", "group:B:a:1", sheet=sheet)
    reduced = contrast.matrix[:, :-1]
    fitted = reduced @ np.linalg.lstsq(reduced, [1, 1, 3, 3, 7, 7])[0]
    np.testing.assert_allclose(fitted, [2, 2, 2, 2, 7, 7])


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        (["WT", "KO"], ["KO_vs_WT"]),
        (["b", "a"], ["b_vs_a"]),
        (["x", "control", "a"], ["a_vs_control", "x_vs_control"]),
        (["c", "b", "a"], ["b_vs_a", "c_vs_a", "c_vs_b"]),
    ],
)
def test_groups_need_no_contrast(groups, names):
    assert [c.name for c in make_contrasts(sheet=pd.DataFrame({"group": groups * 2}))] == names


def test_many_groups_without_a_control_require_a_contrast():
    sheet = pd.DataFrame({"group": [*"abcdefg"] * 2})
    with pytest.raises(InputError, match=r"give `contrast`, such as group:b:a.*21 pairs"):
        make_contrasts(sheet=sheet)
    assert len(make_contrasts(sheet=sheet[sheet["group"] != "g"])) == 15
    assert len(make_contrasts(sheet=sheet.replace("g", "control"))) == 6
    assert len(make_contrasts("~ group", "group:b:a", sheet=sheet)) == 1


TIME_COURSE = pd.DataFrame(
    {
        "group": ["Control"] * 6 + ["Treated"] * 6,
        "hours": ["0", "6", "24"] * 4,
        "mouse": [*"aaabbbcccddd"],
    }
)


@pytest.mark.parametrize(
    ("expression", "name", "expected"),
    [
        ("group*hours", "Treated_vs_Control_x_hours", 0.5),
        ("group:hours", "Treated_vs_Control_x_hours", 0.5),
        ("hours:group", "hours_x_Treated_vs_Control", 0.5),
        ("group:Control:Treated * hours", "Control_vs_Treated_x_hours", -0.5),
        ("group:Treated:Control*hours:24:6", "Treated_vs_Control_x_24_vs_6", 9),
    ],
)
def test_an_interaction_is_the_difference_between_two_effects(expression, name, expected):
    hours, is_treated = TIME_COURSE["hours"].astype(float), TIME_COURSE["group"] == "Treated"
    values = 3 + 2 * is_treated + 0.1 * hours + 0.5 * hours * is_treated
    (contrast,) = make_contrasts("~ group * hours", expression, sheet=TIME_COURSE)
    assert contrast.name == name
    assert contrast.weights @ values == pytest.approx(expected)
    assert make_contrasts("~ group * hours", contrast.expression, sheet=TIME_COURSE)[0].name == name


@pytest.mark.parametrize(
    ("design", "names"),
    [
        ("~ group + hours", ["Treated_vs_Control"]),
        ("~ group * hours", ["Treated_vs_Control", "Treated_vs_Control_x_hours"]),
        ("~ mouse + group * hours", ["Treated_vs_Control_x_hours"]),
    ],
)
def test_estimable_interactions_of_the_design_are_tested_by_default(design, names):
    assert [contrast.name for contrast in make_contrasts(design, sheet=TIME_COURSE)] == names


def test_controls_are_known_by_whole_words():
    assert all(map(is_control, ["Normal", "adjacent_normal", "CTRL1", "wild-type", "Controls"]))
    assert not any(map(is_control, ["abnormal", "non-normal", "uncontrolled", "Tumor"]))


@pytest.mark.parametrize(
    ("design", "groups"), [("~ group", "aaa"), ("~ group", "ab"), ("~ 1", "aabb")]
)
def test_one_group_or_no_replicates_is_nothing_to_test(design, groups):
    with pytest.raises(NoContrastError):
        make_contrasts(design, sheet=pd.DataFrame({"group": [*groups]}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["~ batch + group"], "is confounded"),
        (["~ group", "group:Tumour:Normal"], "with two of 'Normal', 'Tumor'"),
        (["~ group", "group:Tumor:Tumor"], "with two of"),
        (["~ group", "tissue:lung:colon"], "add tissue to the design"),
        (["~ group", "Tumor vs Normal"], "write group:Tumor:Normal"),
        (["~ group", "tumor:normal"], "write group:Tumor:Normal"),
        (["~ group", "Tumour vs Normal"], "write COLUMN:TESTED:REFERENCE"),
        (["~ group + age", "group*age"], r"add the interaction group \* age"),
        (["~ group", "group:age"], r"add the interaction group \* age"),
        (["~ group + age", "age:40"], "write age alone"),
        (["~ group * age * tissue", "group*age*tissue"], "exactly two effects"),
        (["~ sex + group"], "no column 'sex'"),
        (["~ smoker + group"], "'C' has no smoker"),
        (["~ stage + group"], "'late' is not one"),
        (["~ log(age - 30) + group"], "not a finite number"),
        (["~ group +"], "Write it like"),
        (["age ~ group"], "nothing before the '~'"),
        (["~ " + "age + " * 200 + "group"], "too long"),
        (["~ (age + group)^999999999"], "powers up to 4"),
    ],
)
def test_wrong_designs_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_contrasts(*arguments)


@pytest.mark.parametrize(
    "term",
    [
        "open('{path}', 'w')",
        "I(__import__('pathlib').Path('{path}').touch())",
        "{{open('{path}', 'w')}}",
        "I(age.to_csv(`{path}`))",
        "I(age.__class__)",
        "np.log(age)",
        "I([x for x in age])",
        "I(lambda: 1)",
        "I(exit())",
        "I(eval(group))",
        "I((9**4)**4)",
        "poly(age, 99999999)",
        "C(group, levels=age)",
        "I(age + `a)` + exit() + `(b`)",
        "I(group * 999999999999)",
    ],
)
def test_a_formula_cannot_run_code(tmp_path, term):
    with pytest.raises(InputError):
        make_contrasts("~ group + " + term.format(path=tmp_path / "touched"))
    assert not list(tmp_path.iterdir())


def test_adjusted_p_values_match_statsmodels_and_skip_missing_tests():
    pvalues = np.random.default_rng(1).random(200).round(2) ** 3
    adjusted = adjust_pvalues(np.r_[np.nan, pvalues])
    assert np.isnan(adjusted[0])
    np.testing.assert_allclose(adjusted[1:], multipletests(pvalues, method="fdr_bh")[1])
