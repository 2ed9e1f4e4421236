from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from methquant import InputError, Intervals, qsea, simulate
from methquant.io import read_study
from methquant.io.stage_files.counts import write_study
from methquant.qsea.normalization.cpg_density import (
    compute_contig_density,
    get_median_fragment_size,
)
from methquant.qsea.normalization.sequence_preference import estimate_sequence_preference
from methquant.qsea.study import Study, describe_samples


@pytest.fixture(scope="module")
def simulated():
    return simulate.MedipStudy(genome_size=1_000_000, fragments=20_000, patients=2, no_cnv=True)


@pytest.fixture(scope="module")
def counts(simulated):
    return simulated.counts()


def test_density_is_the_expected_number_of_cpgs_under_a_fragment():
    rng = np.random.default_rng(0)
    sites = np.sort(rng.choice(3000, 150, replace=False))
    windows = Intervals.from_contig_bins(["1"], [3000], 250, tails=False)
    distance = np.abs(np.arange(3000)[:, None] - sites)
    direct = norm.sf(2 * distance, 200, 20).sum(axis=1).reshape(-1, 250).mean(axis=1)
    actual = compute_contig_density(windows, sites, np.empty((0, 2), int), 200, 20)
    np.testing.assert_allclose(actual, direct, rtol=0.02)


def test_a_window_half_in_a_gap_has_no_density():
    windows = Intervals.from_contig_bins(["1"], [400], 100, tails=False)
    gaps = np.array([[50, 149], [200, 230], [240, 270], [330, 380]])
    density = compute_contig_density(windows, np.array([160]), gaps, 100, 0)
    assert np.isnan(density).tolist() == [True, False, False, True]


def test_the_typical_fragment_follows_the_sheet_only_as_published():
    lengths, sds = np.array([100.0, 300, 200]), np.zeros(3)
    assert get_median_fragment_size(lengths, sds, by_sheet_order=True) == (100, 0)
    assert get_median_fragment_size(lengths[::-1], sds, by_sheet_order=True) == (200, 0)
    assert get_median_fragment_size(lengths, sds, by_sheet_order=False) == (200, 0)


def test_dosage_has_copy_number_ploidy_and_preference():
    windows = Intervals.from_contig_bins(
        ["chr1", "chrX", "chrY"], [300, 100, 100], 100, tails=False
    )
    libraries = describe_samples(pd.DataFrame({"sex": ["male", "female"]}, ["m", "f"]))
    cnv = pd.DataFrame([["1", 0, 150, 1.0, 0], ["1", 150, 200, -1, np.nan], ["9", 0, 9, 3, 3]])
    cnv.columns = ["chrom", "start", "end", "m", "f"]
    study = Study(windows, np.ones(5), np.ones((5, 2), int), libraries, cnv, np.r_[0, 0, 2, 0, 0])
    expected = [[2, 1], [2, 1], [4, 4], [0.5, 1], [0.5, np.nan]]
    np.testing.assert_array_equal(study.compute_dosage(), expected)


def test_library_factors_undo_reads_lost_to_a_few_windows():
    simulation = simulate.MedipStudy(
        genome_size=4_000_000, fragments=80_000, patients=1, no_cnv=True
    )
    counts = simulation.counts()
    with_repeats = counts.assign(P1T=counts["P1T"] + 1000 * (counts.index % 200 == 50))
    before, after = (qsea.normalize(table).libraries for table in (counts, with_repeats))
    sizes = [t["fragments"] * t["library_factor"] for t in (before, after)]
    assert after["fragments"]["P1T"] > 1.7 * before["fragments"]["P1T"]
    assert sizes[1]["P1T"] / sizes[1]["P1N"] == pytest.approx(
        sizes[0]["P1T"] / sizes[0]["P1N"], 0.02
    )


def test_defaults_do_not_depend_on_the_order_of_the_sheet(simulated, counts):
    sheets = simulated.sheet, simulated.sheet[::-1]
    first, second = (qsea.normalize(counts, sheet).libraries.sort_index() for sheet in sheets)
    pd.testing.assert_frame_equal(first, second, rtol=1e-12)


def test_an_input_given_as_enriched_fails_qc(simulated, counts):
    flat = np.random.default_rng(0).poisson(5, len(counts))
    mixed = counts.assign(P2T=flat, P2N=0)
    study = qsea.normalize(mixed)
    assert study.libraries["qc"].tolist() == ["pass", "pass", "fail", "fail"]
    assert "no usable fragments" in study.libraries["qc_reason"]["P2N"]
    assert "CpG enrichment" in study.libraries["qc_reason"]["P2T"]
    assert study.usable.tolist() == [True, True, False, False]
    assert qsea.normalize(mixed, keep_failed=True).usable.tolist() == [True, True, False, True]
    assert qsea.normalize(mixed, chip=True).usable.tolist() == [True, True, False, True]
    with pytest.raises(InputError, match="every sample fails QC"):
        qsea.normalize(mixed, simulated.sheet.loc[["P2T"]])


def test_a_genome_with_little_methylation_is_usable_with_a_warning(counts):
    rng, density = np.random.default_rng(1), counts["cpg_density"].fillna(0)
    is_methylated = counts.index % 250 < 10
    mosaic = rng.poisson(3 * (1 + 15 * is_methylated * density / (density + 5)))
    library = qsea.normalize(counts.assign(P1T=mosaic)).libraries.loc["P1T"]
    assert library["enrichment"] < 2 < library["peak_enrichment"]
    assert library["usable"]
    assert library["qc"] == "warn"


def test_library_factors_stay_centred_when_half_of_the_genome_loses_methylation(counts):
    is_lost = counts.index // 200 % 2 == 1
    rng = np.random.default_rng(2)
    first = rng.binomial(pooled := counts.iloc[:, 4:].sum(axis=1), 0.5)
    table = counts.iloc[:, :4].assign(N=first, T=rng.binomial(pooled - first, 1 - is_lost / 2))
    libraries = qsea.normalize(table).libraries
    sizes = libraries["fragments"] * libraries["library_factor"]
    assert sizes["T"] / sizes["N"] == pytest.approx(1, abs=0.06)


def test_copies_of_x_and_y_are_inferred_where_the_sheet_has_no_sex(counts):
    rng, names = np.random.default_rng(3), ["male", "female", "stated", "called"]
    chrom = np.select([counts.index < 2800, counts.index < 3500], ["1", "X"], "Y")
    male, female = np.where(chrom == "1", 1, 0.5), np.where(chrom == "Y", 0.01, 1)
    table = counts.assign(chrom=chrom, start=counts.index * 250, end=counts.index * 250 + 250)
    for name, copies in zip(names, (male, female, male, male), strict=True):
        table[name] = rng.binomial(counts["P1N"], copies)
    sheet = pd.DataFrame({"sex": ["", "", "female", ""]}, names)
    cnv = pd.DataFrame([["X", 0, 10**7, 0, 0, 0, -1.0]], columns=["chrom", "start", "end", *names])
    dosage = qsea.normalize(table, sheet, cnv=cnv).compute_dosage(np.array([0, 3000, 3600]))
    expected = [[1, 1, 1, 1], [0.5, 1, 1, 0.5], [0.5, np.nan, np.nan, 0.5]]
    np.testing.assert_array_equal(dosage, expected)
    assert "x_copies" not in qsea.normalize(table, sheet, published=True).libraries


def test_cut_offs_can_be_edited(counts):
    libraries = qsea.normalize(counts, min_depth=1e6).libraries
    assert set(libraries["qc"]) == {"warn"}
    assert "fragments per Mb" in libraries["qc_reason"].iloc[0]


def test_few_cpg_free_windows_stop_only_the_published_method(counts):
    few = counts[(counts["cpg_density"] > 0.01) | (counts.index < 200)]
    with pytest.raises(InputError, match="published background needs 100"):
        qsea.normalize(few, published=True)
    ratio = qsea.normalize(few).offsets / qsea.normalize(counts).offsets
    assert 0.7 < ratio.mean() < 1.5
    with pytest.raises(InputError, match="no window has a CpG density"):
        qsea.normalize(counts.assign(cpg_density=np.nan))


def test_preference_marks_only_windows_that_stand_out(simulated):
    study = simulated.build_study()
    rate = np.full(len(study.windows), 25.0)
    rate[[100, 200, 300]] = 100, 5, 1000
    inputs = np.random.default_rng(0).poisson(rate[:, None] * study.compute_dosage())
    preference = estimate_sequence_preference(replace(study, counts=inputs))
    np.testing.assert_allclose(preference[[100, 200]], np.log2([405 / 105, 25 / 105]), atol=0.5)
    assert np.isnan(preference[300])
    assert np.mean(preference == 0) > 0.92


class TestCountTables:
    @pytest.fixture
    def normalized(self, cli, run_failing_command, simulated, tmp_path):
        simulated.sheet.rename_axis("sample_name").to_csv(tmp_path / "samples.csv")
        paths = {"samples": tmp_path / "samples.csv", "counts": tmp_path / "counts.txt"}

        def run(table, *, refused=False, writing=None, **options):
            table.to_csv(paths["counts"], **({"sep": "\t", "index": False} | (writing or {})))
            command = run_failing_command if refused else cli
            message = command("qsea normalize", **paths, output=tmp_path / "out", **options)
            return message or read_study(tmp_path / "out")

        return run

    @pytest.mark.parametrize("form", ["shuffled", "makeTable", "one-based", "with a tail"])
    def test_forms_give_one_study(self, normalized, simulated, counts, form):
        table, writing = counts, None
        if form == "shuffled":
            table = pd.concat([counts[:1], counts[1:].sample(frac=1, random_state=0)])
        elif form == "with a tail":
            table = pd.concat([counts, counts[-1:].assign(start=10**7, end=10**7 + 9)])
        else:
            table = counts.assign(start=counts["start"] + 1)
        if form == "makeTable":
            names = ["chr", "window_start", "window_end", "CpG_density"]
            table = table.set_axis([*names, *(f"{s}_counts" for s in simulated.samples)], axis=1)
            writing = {"sep": " ", "index": True, "index_label": False, "na_rep": "NA"}
        actual = normalized(table, writing=writing).to_frame().sort_values(["chrom", "start"])
        pd.testing.assert_frame_equal(actual.reset_index(drop=True), counts, check_dtype=False)

    @pytest.mark.parametrize(
        ("column", "value", "message"),
        [
            ("P1T", -1, "line 7: '-1' in column 'P1T' is below 0"),
            ("P1T", 0.5, "line 7: '0.5' in column 'P1T' is not a whole number"),
            ("end", 1490, "line 7: this window is 240 bases wide and most are 250"),
            (["start", "end"], [1200, 1450], "line 7: this window overlaps the one on line 6"),
        ],
    )
    def test_invalid_cells_are_refused(self, normalized, counts, column, value, message):
        table = counts.astype(object)
        table.loc[5, column] = value
        assert message in normalized(table, refused=True)

    def test_missing_columns_are_refused(self, normalized, counts):
        assert "no column for sample 'P2N'" in normalized(counts.drop(columns="P2N"), refused=True)
        no_density = counts.drop(columns="cpg_density")
        assert "no 'cpg_density' column" in normalized(no_density, refused=True)
        assert normalized(no_density, chip=True).offsets.tolist() == [0] * 4

    def test_a_stored_study_keeps_its_copy_number_and_sex(self, cli, simulated, counts, tmp_path):
        cnv = pd.DataFrame({"chrom": [counts["chrom"][0]], "start": [0], "end": [50_000]})
        cnv[simulated.samples] = [[0, 1.0, 0, -1]]
        stored = qsea.normalize(counts, simulated.sheet, cnv=cnv)
        write_study(tmp_path / "stored", stored, {})
        (tmp_path / "subset.csv").write_text("sample_name,group\nP2T,a\nP1T,b\n")
        paths = {"samples": tmp_path / "subset.csv", "counts": tmp_path / "stored"}
        cli("qsea normalize", **paths, output=tmp_path / "kept")
        study = read_study(tmp_path / "kept")
        np.testing.assert_array_equal(study.compute_dosage(), stored.compute_dosage()[:, [3, 1]])
        assert study.libraries["group"].tolist() == ["a", "b"]
        cli("qsea normalize", **paths, cnv="none", output=tmp_path / "dropped")
        assert read_study(tmp_path / "dropped").cnv is None

    def test_library_factors_can_be_imported(self, normalized, counts, tmp_path):
        path = tmp_path / "factors.csv"
        path.write_text("sample,library_factor\nP2T,4\nP2N,3\nP1T,2\nP1N,1\n")
        study = normalized(counts, library_factors=path)
        assert study.libraries["library_factor"].tolist() == [1, 2, 3, 4]
        path.write_text("sample,library_factor\nP2T,0\n")
        assert "not a positive number" in normalized(counts, refused=True, library_factors=path)


def test_a_study_of_islands_and_their_shores_does_not_fail_for_being_unmethylated():
    simulated = simulate.MedipStudy(genome_size=3_000_000, fragments=60_000, patients=1)
    counts = simulated.counts()
    near_islands = counts["cpg_density"].rolling(9, center=True).max() > 14
    assert (qsea.normalize(counts[near_islands]).libraries["enrichment"] > 2).all()
    islands_alone = qsea.normalize(counts[counts["cpg_density"] > 8]).libraries
    assert islands_alone["usable"].all()
    assert islands_alone["qc_reason"].str.contains("CpG enrichment is unknown").all()
