import numpy as np
import pandas as pd
import pytest

from methquant import InputError, Intervals, qsea
from methquant.io.inputs.cnv import read_cnv
from methquant.qsea.library import CoarseBins
from tests.benchmarks.accuracy_cnv import score_cnv, score_study

BINS = Intervals.from_contig_bins(
    ["1", "2", "X", "Y"], [10**8, 10**8, 4 * 10**7, 10**7], 10**6, tails=True
)
SHEET = pd.DataFrame(
    {"group": ["Normal", "Normal", "abnormal"], "sex": ["male", "female", "male"]}, [*"ABT"]
)
TRUTH = pd.DataFrame(
    [["1", 20e6, 45e6, "T", 0.585], ["1", 70e6, 71e6, "T", 2], ["2", 50e6, 100e6, "T", -1]],
    columns=["chrom", "start", "end", "sample", "log2_ratio"],
)


def make_bins(fragments, gc, cpg_free_fraction=0.2, bins=BINS):
    """A fifth of randomly placed fragments would be free of CpGs."""
    usable = bins.end - bins.start
    cpg_free = {"cpg_free": fragments * cpg_free_fraction, "cpg_free_positions": 0.2 * usable}
    return CoarseBins(bins, {"fragments": fragments, "gc": gc, "usable": usable} | cpg_free)


def simulate_inputs(seed, *, mappability=0.0, gc_slope=0.0, depth=500):
    """Input libraries of SHEET's samples; only the tumour has the GC bias."""
    rng = np.random.default_rng(seed)
    gc = 0.42 + 0.02 * np.sin(np.arange(len(BINS)) / 9) + rng.normal(0, 0.02, len(BINS))
    shared = depth * np.exp(rng.normal(0, mappability, len(BINS)))
    male, female = (np.array(c)[BINS.contig] for c in ([1, 1, 0.5, 0.5], [1, 1, 1, 0]))
    tumour = male * np.exp(gc_slope * (gc - 0.42))
    tumour[20:45] *= 1.5
    tumour[70] *= 4
    tumour[150:200] /= 2
    return {
        name: make_bins(rng.poisson(shared * copies), gc)
        for name, copies in zip("ABT", (male, female, tumour), strict=True)
    }


@pytest.mark.parametrize("published", [False, True])
def test_normals_remove_what_all_samples_share(published):
    calls = qsea.call_cnv({}, SHEET, simulate_inputs(1, mappability=0.25), published=published)
    altered, neutral = score_cnv(calls, TRUTH)
    assert altered >= 0.95
    assert neutral >= 0.98
    assert calls.loc[calls["chrom"] == "Y", "B"].isna().all()


@pytest.mark.parametrize("published", [False, True])
def test_a_lone_sample_is_called_by_gc_correction(published):
    lone = {"T": simulate_inputs(2, gc_slope=10)["T"]}
    calls = qsea.call_cnv({}, SHEET.loc[["T"]], lone, published=published)
    assert min(score_cnv(calls, TRUTH)) >= 0.98


def test_normal_samples_get_no_segments_at_any_depth():
    called = [
        qsea.call_cnv({}, SHEET, simulate_inputs(seed, depth=depth))[["A", "B"]].fillna(0).any()
        for seed, depth in enumerate([10, 100, 10_000, 10**6] * 5)
    ]
    assert np.sum(called) <= 2


def test_a_short_last_bin_is_not_a_segment_of_its_own():
    bins = Intervals.from_contig_bins(["1"], [4_033_333], 100_000, tails=True)
    fragments, gc = np.random.default_rng(0).poisson(600, len(bins)), np.full(len(bins), 0.42)
    fragments[[10, -1]] = 300, 120
    calls = qsea.call_cnv({}, SHEET.loc[["T"]], {"T": make_bins(fragments, gc, bins=bins)})
    assert np.flatnonzero(calls["T"]).tolist() == [10]


def test_an_enriched_library_is_refused_as_an_input():
    libraries = simulate_inputs(1)
    with pytest.raises(InputError, match=r"input library of 'B' is enriched.*same counts.*'T'"):
        qsea.call_cnv(libraries, SHEET, simulate_inputs(2) | {"B": libraries["T"]})
    values = libraries["T"].values
    enriched = make_bins(values["fragments"], values["gc"], cpg_free_fraction=0.02)
    with pytest.raises(InputError, match=r"input library of 'T' is enriched.*10% of the CpG-free"):
        qsea.call_cnv({}, SHEET, {"T": enriched})


def test_without_a_sex_the_calls_correct_x():
    calls = qsea.call_cnv({}, SHEET.assign(sex=""), simulate_inputs(3))
    on_x = calls[calls["chrom"] == "X"]
    np.testing.assert_allclose(on_x[[*"ABT"]], [[-1, 0, -1]] * len(on_x), atol=0.1)


@pytest.mark.parametrize("from_inputs", [True, False])
def test_the_reference_study_is_called_correctly(reference_data, from_inputs):
    altered, neutral = score_study(reference_data / "simulated_study")[from_inputs, False]
    assert altered >= 0.95
    assert neutral >= 0.98


def test_a_seg_file_is_cut_at_every_breakpoint(tmp_path):
    (tmp_path / "seg").write_text(
        "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\nT\t1\t1\t100\t9\t0.5\n"
        "B\t1\t51\t200\t9\t-1\nT\t2\t11\t20\t9\t1\n"
    )
    assert read_cnv(tmp_path / "seg", [*"ABT"]).to_numpy().tolist() == [
        ["1", 0, 50, 0, 0, 0.5],
        ["1", 50, 100, 0, -1, 0.5],
        ["1", 100, 200, 0, -1, 0],
        ["2", 10, 20, 0, 0, 1],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chrom,start,end,A\n1,0,9,0\n", "no column for sample 'T'"),
        ("chrom,start,end,T\n1,0,9,0\n1,5,20,0\n", "line 3: overlaps line 2"),
        ("chrom,start,end,T\nI,0,9,0\n", "use a file for the same genome"),
        ("chrom,start,end,sample,log2\n1,0,9,other,0\n", "has segments of 'other'"),
        ("chrom,start,end,T\n" + "".join(f"1,{i},{i + 1},2\n" for i in range(20)), "give log2"),
    ],
)
def test_invalid_calls_are_refused(tmp_path, text, message):
    (tmp_path / "cnv.csv").write_text(text)
    with pytest.raises(InputError, match="cnv.csv.*" + message):
        read_cnv(tmp_path / "cnv.csv", ["T"], ["chr1"])
