"""Array matrices, signal tables, manifests and IDATs."""

import gzip

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from methquant import InputError
from methquant.io import read_arrays
from methquant.io.arrays.idat import read_idat
from methquant.oxbs.arrays.noob import SignalModel
from tests.support import idat

QUICK = {"no_tracks": True, "no_report": True}
PROBES = pd.Index(["cg01_BC11", "cg01_BC12", "cg02"], name="probe")
BS_M = pd.DataFrame({"liver": [900, 700, 100], "2 days": [500, 800, 300]}, PROBES)
BS_U, OX_M = 1900 - BS_M, BS_M - 100
OX_U = 900 - OX_M
INTENSITIES = {"bs_methylated": BS_M, "bs_unmethylated": BS_U}
INTENSITIES |= {"oxbs_methylated": OX_M, "oxbs_unmethylated": OX_U}
BETAS = {"bs_beta": BS_M / 2000, "oxbs_beta": OX_M / 1000}
ENMIX = BETAS | {"bs_total": BS_M * 0 + 2000, "oxbs_total": BS_M * 0 + 1000}


@pytest.fixture
def save(tmp_path):
    """Write frames or texts, and give their paths under the same names."""

    def write(contents, **csv_options):
        for name, content in contents.items():
            text = content if isinstance(content, str) else content.to_csv(**csv_options)
            (tmp_path / name).write_text(text)
        return {name: tmp_path / name for name in contents}

    return write


def assert_holds(arrays, expected):
    result = arrays.frames()
    assert result.keys() == expected.keys()
    for name, frame in expected.items():
        pd.testing.assert_frame_equal(result[name], frame, check_dtype=False)


@pytest.mark.parametrize(
    "csv_options",
    [
        {},
        {"sep": "\t", "index_label": False},
        {"sep": " ", "index_label": False, "quoting": 2},
        {"index_label": "", "quoting": 2},
        {"sep": ";", "decimal": ",", "lineterminator": "\r\n"},
    ],
)
def test_matrices_as_r_and_spreadsheets_save_them(save, csv_options):
    assert_holds(read_arrays(**save(ENMIX, **csv_options)), ENMIX)
    assert_holds(read_arrays(**save(INTENSITIES, **csv_options)), ENMIX)
    assert_holds(read_arrays(**save(BETAS, **csv_options)), BETAS)


def test_rows_and_columns_are_matched_by_name(save):
    reversed_matrices = {name: ENMIX[name].iloc[::-1, ::-1] for name in ("oxbs_beta", "bs_total")}
    assert_holds(read_arrays(**save(ENMIX | reversed_matrices)), ENMIX)


def build_signal_table(unmethylated, methylated, detection):
    columns = {}
    for sample in BS_M:
        for treatment, m, u in (("BS", BS_M, BS_U), ("oxBS", OX_M, OX_U)):
            array = f"{sample}_{treatment}"
            columns |= {array + unmethylated: u[sample], array + methylated: m[sample]}
            columns[array + detection] = [0, 0.2 * (array == "liver_oxBS"), 0.001]
    return pd.DataFrame(columns)


GEO = build_signal_table(" Unmethylated signal", " Methylated signal", " Detection Pval")
GENOME_STUDIO = (
    "[Header]\nGSGX Version\t1.9.0\n\n[Sample Methylation Profile]\n"
    + build_signal_table(".Signal_A", ".Signal_B", ".Detection Pval")
    .to_csv(sep="\t", index_label="TargetID")
    .replace("\n", "\t\r\n")
)


@pytest.mark.parametrize(
    "content", [GEO.rename_axis("ID_REF"), GEO.iloc[:, ::-1], GENOME_STUDIO], ids=range(3)
)
def test_signal_tables_give_the_same_and_drop_undetected_probes(save, content):
    path = save({"table": content})["table"]
    unfiltered = read_arrays(array_table=[path], detection_p=1).frames()
    for name, frame in ENMIX.items():
        pd.testing.assert_frame_equal(unfiltered[name], frame, check_dtype=False, check_like=True)
    missing = read_arrays(array_table=[path]).frames()["oxbs_beta"].isna()
    assert missing.sum(axis=None) == missing["liver"]["cg01_BC12"] == 1


@pytest.mark.parametrize("second", ["Detection Pval", "Detection.Pval.1"])
def test_a_detection_column_without_a_name_belongs_to_the_array_before_it(save, second):
    text = f"ID_REF,a_BS,Detection Pval,a_oxBS,{second}\ncg1,0.5,0,0.25,0.2\ncg2,0.75,0,0.5,0\n"
    arrays = read_arrays(array_table=[save({"table": text})["table"]])
    np.testing.assert_array_equal(arrays.bs_beta, [[0.5], [0.75]])
    np.testing.assert_array_equal(arrays.oxbs_beta, [[np.nan], [0.5]])


def test_a_series_matrix_is_paired_by_the_sheet(save):
    betas = pd.concat(BETAS.values(), axis=1).set_axis([f"GSM{n}" for n in range(4)], axis=1)
    text = '!Series_title\t"A study"\n!series_matrix_table_begin\n'
    text += betas.to_csv(sep="\t", index_label="ID_REF", quoting=2) + "!series_matrix_table_end\n"
    files = save({"table": text, "sheet": "sample,oxbs,bs\nliver,GSM2,GSM0\n2 days,GSM3,GSM1\n"})
    assert_holds(read_arrays(array_table=[files["table"]], samples=files["sheet"]), BETAS)


def test_the_sheet_finds_the_names_that_r_has_changed(save):
    files = save(
        {name: frame.rename(columns={"2 days": "X2.days"}) for name, frame in BETAS.items()}
    )
    assert_holds(
        read_arrays(**files, **save({"samples": "sample,group\nliver,a\n2 days,b"})), BETAS
    )


def test_real_intensities_are_paired_by_position_only_when_asked(reference_data):
    files = {
        f"{treatment.lower()}_{signal.lower()}": reference_data
        / f"oxbs_array/mlml2r_{signal}{treatment}.tsv.gz"
        for treatment in ("BS", "OxBS")
        for signal in ("Methylated", "UnMethylated")
    }
    with pytest.raises(InputError, match=r"cannot be paired .* `pair_by` position"):
        read_arrays(**files)
    arrays = read_arrays(**files, pair_by="position")
    m, u = (pd.read_csv(files[f"oxbs_{s}methylated"], sep="\t", index_col=0) for s in ("", "un"))
    np.testing.assert_allclose(arrays.oxbs_beta, m / (m + u + 100), rtol=1e-6)


def test_a_real_geo_table(reference_data, save):
    path = reference_data / "formats/geo_GSE72120_signal_intensities.txt.gz"
    arrays = read_arrays(array_table=[path], **save({"samples": "sample,bs,oxbs\na,2963,2691\n"}))
    table = pd.read_csv(path, sep="\t")
    assert list(arrays.probes) == table["ID_REF"].tolist()
    m, u, p = (
        table[f"2691 {c}"] for c in ("Methylated signal", "Unmethylated signal", "Detection Pval")
    )
    np.testing.assert_allclose(arrays.oxbs_beta[:, 0], (m / (m + u + 100)).where(p <= 0.01), 1e-6)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (ENMIX | {"bs_beta": BS_M / 20}, "bs_beta, line 2: .* not percentages"),
        (BETAS | {"bs_beta": np.log2(BS_M / BS_U)}, "bs_beta, line 2: .* not M-values"),
        (ENMIX | {"bs_total": BETAS["bs_beta"]}, "bs_total has no value above 1"),
        (ENMIX | {"bs_total": BS_M[:2]}, "differ in the probes 'cg02'"),
        (ENMIX | {"bs_total": BS_M.add_prefix("x")}, "differ in the columns"),
        (ENMIX | {"bs_total": "probe;a\ncg1;928\ncg2;1.946\n"}, "line 3: .* thousands separator"),
        (BETAS | {"bs_total": BS_M}, "both totals or neither"),
        (BETAS | {"bs_beta": BETAS["bs_beta"].iloc[[0, 0]]}, "line 3: .* appears twice"),
        (BETAS | {"bs_beta": BETAS["bs_beta"].add_prefix("x", axis=0)}, "share no probe"),
        (BETAS | {"bs_beta": "cg01,0.1,0.2\ncg02,0.3,0.4\n"}, "lacks its header or its probe IDs"),
        (BETAS | {"samples": "sample,group\nbrain,a\n"}, "line 2: 'brain' is not among"),
        (BETAS | {"samples": "sample,bs,oxbs\na,liver,x\n"}, "'x' is not the name of one array"),
        (BETAS | {"samples": "sample,bs,oxbs\na,liver,liver\nb,liver,2 days\n"}, "is both the bs"),
        (BETAS | {"manifest": "Name,chr,pos\ncg09,1,5\n"}, "no position for 3 of the 3 probes"),
    ],
)
def test_invalid_arrays_are_rejected(save, files, message):
    with pytest.raises(InputError, match=message):
        read_arrays(**save(files))


@pytest.mark.parametrize(
    "manifest",
    [
        "IlmnID,Name,CHR,MAPINFO\ncg02,cg02,2,11\ncg01_BC11,cg01,10,101\ncg01_BC12,cg01,10,101\n",
        "CpG_chrm CpG_beg Probe_ID\n10 100 cg01_BC11\n10 100 cg01_BC12\n2 10 cg02\nNA NA rs1\n",
        '"","chr","pos"\n"cg02",2,11\n"cg01_BC11",10,101\n"cg01_BC12",10,101\n',
        "seqnames;start;Name\n2;11;cg02\n10;101;cg01_BC11\n10;101;cg01_BC12\n",
    ],
)
def test_a_manifest_locates_and_sorts_the_probes(save, manifest):
    arrays = read_arrays(**save(BETAS | {"manifest": manifest}))
    assert list(arrays.probes) == ["cg02", "cg01_BC11", "cg01_BC12"]
    assert arrays.sites.to_frame().to_numpy().tolist() == [["2", 10, 12], *[["10", 100, 102]] * 2]


def test_what_arrays_cannot_do_is_rejected(save, run_failing_command, tmp_path):
    options = save(BETAS) | {"outdir": tmp_path / "out", "allow_swapped": True}
    assert "needs each probe's intensities" in run_failing_command(
        "oxbs run", **options, method="oxybs"
    )
    assert "give the array's --manifest" in run_failing_command("oxbs run", **options, window=1000)
    controls = save({"controls": "lambda\tC\n"})
    assert "--controls is for sequencing" in run_failing_command("oxbs run", **options, **controls)


def test_real_arrays_with_their_labels_swapped_are_rejected(
    reference_data, run_failing_command, tmp_path
):
    bs, ox = (reference_data / f"oxbs_array/{name}_beta.tsv" for name in ("bs", "oxbs"))
    line = run_failing_command("oxbs run", bs_beta=ox, oxbs_beta=bs, outdir=tmp_path)
    assert "oxbs_beta.tsv" in line
    assert "look swapped; swap them back, or give --allow-swapped (oxbs reads" in line


MC = np.random.default_rng(0).uniform(0.02, 0.7, idat.PROBES)
MC[7] = np.nan
GAINED = np.arange(idat.PROBES) >= idat.PROBES - 30  # Of 5hmC, in the treated.


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    directory = tmp_path_factory.mktemp("idats")
    (directory / "manifest.csv").write_text(idat.format_manifest())
    sheet = ["[Header],,", "Date,17-Feb-11,", "[Data],,", "Sample_Name,Sentrix_ID,Sentrix_Position"]
    samples = ["sample_name,group"]
    for number in range(6):
        group = ("control", "treated")[number // 3]
        samples.append(f"s{number},{group}")
        for column, assay in enumerate(("BS", "oxBS"), 1):
            position = f"R0{number + 1}C0{column}"
            levels = MC + (assay == "BS") * (0.1 + 0.15 * GAINED * (group == "treated"))
            idat.write_array(directory, "200001", position, levels, seed=len(sheet))
            sheet.append(f"s{number}_{assay},200001,{position}")
    (directory / "sheet.csv").write_text("\n".join(sheet))
    (directory / "samples.csv").write_text("\n".join(samples))
    return directory


def test_noob_takes_out_background_and_dye_bias(scans):
    files = {"idat": list(scans.glob("*.idat")), "idat_sheet": scans / "sheet.csv"}
    errors = {}
    for correction in ("noob", "none"):
        arrays = read_arrays(**files, manifest=scans / "manifest.csv", idat_correction=correction)
        betas = arrays.frames()["oxbs_beta"].loc[idat.NAMES]
        assert betas.index[betas.isna().all(axis=1)].tolist() == [idat.NAMES[7]]
        errors[correction] = betas.sub(MC, axis=0).abs().mean(axis=None)
    assert errors["noob"] < 0.008
    assert errors["none"] > 0.03


@pytest.mark.parametrize("observed", [50, 400, 500, 3000])
def test_the_expected_signal_equals_its_integral(observed):
    signal = np.linspace(0, 5000, 200_001)
    density = stats.expon.pdf(signal, scale=2000) * stats.norm.pdf(observed - signal, 400, 80)
    expected = integrate.simpson(signal * density) / integrate.simpson(density)
    assert SignalModel(400, 80, 2000).estimate_signal(np.array(observed)) == pytest.approx(
        expected + 15
    )


@pytest.mark.parametrize("window", [None, 1000])
def test_idats_run_through_to_differences(cli, scans, tmp_path, window):
    files = {name: scans / f"{name}.csv" for name in ("manifest", "samples")}
    cli(
        "oxbs run", **files, idat_sheet=scans / "sheet.csv", window=window, outdir=tmp_path, **QUICK
    )
    summary = pd.read_csv(tmp_path / "summary.tsv", sep="\t")
    np.testing.assert_allclose(summary["mean_5hmc"], [0.1] * 3 + [0.1075] * 3, atol=0.004)
    regions = pd.read_csv(tmp_path / "diff/treated_vs_control.5hmc.regions.tsv", sep="\t")
    best = regions.nsmallest(1, "pvalue").iloc[0]
    assert best["start"] <= 100
    assert 3000 <= best["end"] <= 4000
    assert best["delta_beta"] == pytest.approx(0.15, abs=0.04)


def test_renamed_idats_pair_by_barcode_and_show_their_colour(scans, tmp_path):
    paths = sorted(scans.glob("*R01C0*.idat"))
    renamed = [tmp_path / f"{number}.dat" for number in range(len(paths))]
    for path, copy in zip(paths, renamed, strict=True):
        copy.write_bytes(gzip.compress(path.read_bytes()))
    (tmp_path / "sheet").write_text("sample,bs,oxbs\na,200001_R01C01,200001_R01C02\n")
    files = {"manifest": scans / "manifest.csv", "samples": tmp_path / "sheet"}
    assert_holds(read_arrays(idat=renamed, **files), read_arrays(idat=paths, **files).frames())


def test_invalid_idats_are_rejected(scans, tmp_path):
    inputs = {"idat": sorted(scans.glob("*.idat")), "idat_sheet": scans / "sheet.csv"}
    inputs["manifest"], (first, *rest) = scans / "manifest.csv", inputs["idat"]
    truncated, other, rounded = tmp_path / first.name, tmp_path / "manifest", tmp_path / "sheet"
    truncated.write_bytes(first.read_bytes()[:5000])
    other.write_text(idat.format_manifest().replace(",1", ",91"))
    rounded.write_text(inputs["idat_sheet"].read_text().replace("200001", "2.00001E+05"))
    for change, message in [
        ({"manifest": None}, "give the array's `manifest`"),
        ({"manifest": other}, "give the manifest of this type of array"),
        ({"idat": rest}, "needs one red and one green IDAT"),
        ({"idat": rest[1:]}, "'200001_R01C01', whose IDATs were not found"),
        ({"idat": [truncated, *rest]}, "truncated or corrupt"),
        ({"idat": [other, *rest]}, "is not the IDAT file"),
        ({"idat_sheet": rounded}, "rounded by a spreadsheet"),
    ]:
        with pytest.raises(InputError, match=message):
            read_arrays(**inputs | change)


def test_a_real_27k_array_and_a_real_illumina_sheet(reference_data, tmp_path):
    directory, paths = reference_data / "formats", []
    for position in ("R02C02", "R04C01"):
        for colour in ("Red", "Grn"):
            paths.append(tmp_path / f"5723646052_{position}_{colour}.idat")
            paths[-1].write_bytes((directory / f"4207113116_A_{colour}.idat").read_bytes())
    rows = (directory / "illumina_SampleSheet_minfiData.csv").read_text().splitlines()
    (tmp_path / "illumina").write_text("\n".join(rows[:10]))
    (tmp_path / "samples").write_text("sample,bs,oxbs\na,GroupA_3,GroupA_2\n")
    manifest = directory / "HM27_probe_addresses.tsv.gz"
    files = {"idat": paths, "idat_sheet": tmp_path / "illumina", "samples": tmp_path / "samples"}
    raw = read_arrays(**files, manifest=manifest, idat_correction="none", detection_p=1)
    probes = pd.read_csv(manifest, sep="\t")
    red, green = (pd.Series(scan.means, scan.addresses) for scan, _ in map(read_idat, paths[:2]))
    m, u = (np.where(probes["col"] == "R", red[probes[c]], green[probes[c]]) for c in "MU")
    np.testing.assert_allclose(raw.bs_beta[:, 0], m / (m + u + 100), rtol=1e-6)
    # As the reader of mepylome 0.10.1 has them.
    assert (len(red), red.sum(), green.sum()) == (55_300, 69_722_171, 181_881_835)
    corrected = read_arrays(**files, manifest=manifest).bs_beta
    assert raw.bs_total[np.isnan(corrected)].max() < np.quantile(raw.bs_total, 0.25)
    assert np.nanmedian(corrected) < np.median(raw.bs_beta)


def test_index_columns_are_skipped_and_m_and_u_columns_are_intensities(save):
    files = save(
        {
            "geo": ",Unnamed: 0,ID_REF,a_BS,a_oxBS\n0,1,cg1,0.75,0.5\n1,2,cg2,0.5,0.25\n",
            "sesame": '"",a_BS.M,a_BS.U,a_oxBS.M,a_oxBS.U\n'
            "cg1,750,150,500,400\ncg2,500,400,250,650\n",
            "males": "probe,a_BS_M,a_oxBS_M\ncg1,0.75,0.5\ncg2,0.5,0.25\n",
        }
    )
    for path in files.values():
        arrays = read_arrays(array_table=[path])
        assert list(arrays.probes) == ["cg1", "cg2"]
        np.testing.assert_allclose(
            np.c_[arrays.bs_beta, arrays.oxbs_beta], [[0.75, 0.5], [0.5, 0.25]]
        )


EPICV2_MANIFEST = """IlmnID,Name,CHR,MAPINFO,MASK_general
cg01_BC11,cg01,chr0,0,FALSE
cg01_BC12,cg01,chr1,101,FALSE
cg02_TC21,cg02,chr1,301,TRUE
"""


def test_ids_without_suffixes_match_the_manifests_names(save):
    betas = {name: frame[1:].rename(lambda probe: probe[:4]) for name, frame in BETAS.items()}
    files = save(betas | {"manifest": EPICV2_MANIFEST})
    assert list(read_arrays(**files).probes) == ["cg01"]
    assert read_arrays(**files, keep_masked=True).sites.start.tolist() == [100, 300]


@pytest.mark.parametrize(
    "mask",
    [
        "cg01\n",
        "cg01_BC11\r\ncg01_BC12\r\n",
        '"x"\n"cg01"\n',
        "Probe_ID\tM_general\ncg01_BC11\tTRUE\ncg01_BC12\tTRUE\ncg02\tFALSE\n",
        "TargetID,reason\ncg01,cross-reactive\ncg99,SNP\n",
    ],
)
def test_a_mask_file_leaves_probes_out(save, mask):
    assert list(read_arrays(**save(BETAS | {"probe_mask": mask})).probes) == ["cg02"]


def test_replicate_probes_are_collapsed_on_request(save):
    bs = BETAS["bs_beta"].copy()
    bs.loc["cg01_BC12", "2 days"] = np.nan
    arrays = read_arrays(**save(BETAS | {"bs_beta": bs}), collapse_replicates=True)
    assert list(arrays.probes) == ["cg01", "cg02"]
    np.testing.assert_allclose([arrays.bs_beta[0], arrays.oxbs_beta[0]], [[0.4, 0.25], [0.7, 0.4]])


def test_processing_that_lacks_its_inputs_is_rejected(save):
    manifest = "Name,chr,pos,type\ncg01_BC11,1,5,I\ncg01_BC12,1,9,II\ncg02,1,90,II\n"
    for files, options, message in [
        ({"probe_mask": "cg77\n"}, {}, "names none of the probes"),
        ({"probe_mask": "cg01\ncg02\n"}, {}, "every probe is masked"),
        ({"probe_mask": "probe,mask\ncg02,maybe\n"}, {}, "line 2: .* is not TRUE or FALSE"),
        ({}, {"probe_type_correction": "rcp"}, "needs a `manifest`"),
        ({"manifest": manifest}, {"probe_type_correction": "rcp"}, "has 1 pairs of type I and II"),
    ]:
        with pytest.raises(InputError, match=message):
            read_arrays(**save(BETAS | files), **options)


def test_a_pair_without_a_row_in_the_sheet_needs_allow_subset(save):
    files = save(BETAS | {"samples": "sample,group\nliver,a\n"})
    with pytest.raises(InputError, match="has no row for '2 days'"):
        read_arrays(**files)
    arrays = read_arrays(**files, allow_subset=True)
    assert (arrays.samples, arrays.excluded_samples) == (["liver"], ["2 days"])
