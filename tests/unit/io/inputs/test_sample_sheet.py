import json

import pytest

from methquant import InputError
from methquant.io.inputs.sample_sheet import read_sheet


def sheet(directory, text):
    (directory / "samples.csv").write_text(text, encoding="utf-8")
    return read_sheet(directory / "samples.csv")


def test_names_are_kept_as_typed(tmp_path):
    names = ["001", "NA", "1e3", "Müller 2", "TGFb+vc 2", "$(x)", "it's", "true"]
    found = sheet(tmp_path, "sample_name,group\n" + "".join(f"{name},NA\n" for name in names))
    assert found.samples == names
    assert set(found.table["group"]) == {"NA"}


def test_headers_and_sex_are_understood_in_any_spelling(tmp_path):
    text = "Sample Name;GROUP;Gender;Fragment.Length\na;N;Male;180,0\nb;T; F ;\nc;T;NA;200\n"
    found = sheet(tmp_path, text)
    assert found.covariates.to_dict("list") == {"group": [*"NTT"], "sex": ["male", "female", ""]}
    assert [found.get_fragment_length(name) for name in "abc"] == [180, None, 200]


def test_paths_start_at_the_sheet_and_a_sample_may_have_several(tmp_path):
    for name in ("1.bam", "2.bam", "3.bam"):
        (tmp_path / name).touch()
    found = sheet(tmp_path, "sample_name,file_name,input_file\na,1.bam; 2.bam,\nb,3.bam,NA\n")
    assert found.files("file_name")["a"] == (tmp_path / "1.bam", tmp_path / "2.bam")
    assert found.files("input_file") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,group\na,N\n", "no 'sample_name' column"),
        ("sample_name,group\na,N\na,T\n", "line 3: sample 'a' is on line 2 too"),
        ("sample_name,group\n,N\n", "line 2: the sample has no name"),
        ("sample_name,group\nstart,N\n", "line 2: 'start' names a column of the results"),
        ("sample_name,group\na,N\nb,\n", "line 3: 'b' has no group"),
        ("sample_name,group\na,Tumor\nb,tumor\n", "line 3: .* differ only in case"),
        ("sample_name,sex\na,1\n", "line 2: sex '1' is not understood"),
        ("sample_name,age,Age\na,1,2\n", "columns 'age', 'Age' have one name"),
        ("sample_name,group\na,N\n", "no 'file_name' column"),
        ("sample_name,file_name\na,1.bam\nb,\n", "line 3: 'b' has no file_name"),
        ("sample_name,file_name\na,9.bam\n", "line 2: .*9.bam does not exist"),
        ("sample_name,file_name\na,1.bam\nb,link.bam\n", "line 3: .* also the file_name of 'a'"),
    ],
)
def test_wrong_sheets_are_refused(tmp_path, text, message):
    (tmp_path / "1.bam").touch()
    (tmp_path / "link.bam").symlink_to("1.bam")
    with pytest.raises(InputError, match="samples.csv.*" + message):
        sheet(tmp_path, text).files("file_name", required=True)


def test_check_lists_files_without_opening_them(tmp_path, cli):
    path = sheet(tmp_path, "sample_name,file_name,group\nT 1,s3://b/1.bam;2.bam,T\n").path
    cli("qsea check", samples=path, genome="g.fa", output=tmp_path / "out.json")
    (sample,) = json.loads((tmp_path / "out.json").read_text())["samples"]
    assert (sample["name"], sample["id"]) == ("T 1", "T_1")
    assert sample["files"]["file_name"] == ["s3://b/1.bam", "2.bam"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genome": None}, "give --genome"),
        ({"genome": None, "counts": "c.tsv", "per_cpg": True}, "--per-cpg needs --genome"),
        ({"sequence_preference": True}, "input_file column"),
        ({"sssi_sample": "x"}, "'x' is not in"),
        ({"normal_group": "Healthy"}, "'Healthy' is not among 'N', 'T'"),
        ({"contrast": "group:T:X"}, "samples.csv: contrast 'group:T:X'"),
    ],
)
def test_check_refuses_options_that_do_not_fit_the_sheet(
    tmp_path, run_failing_command, options, message
):
    path = sheet(tmp_path, "sample_name,file_name,group\na,1,N\nb,2,N\nc,3,T\n").path
    options = {"samples": path, "genome": "g.fa", "output": tmp_path / "out.json"} | options
    assert message in run_failing_command("qsea check", **options)
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        '#!genome\nchr1\tx\texon\t1\t9\t.\t+\t.\tgene_id "a";\n',
        "track name=x\nchr1\t0\t9\tname\n",
        "chrom,start,end,name\nchr1,0,9,a\n",
        ">chr1\nACGT\n",
    ],
)
def test_another_format_is_named_as_no_sample_sheet(tmp_path, text):
    (tmp_path / "sheet").write_text(text)
    with pytest.raises(InputError, match="is not a sample sheet, but"):
        read_sheet(tmp_path / "sheet")


def test_all_missing_files_are_named_at_once(tmp_path):
    (tmp_path / "sheet").write_text("sample_name,file_name,input_file\na,a.bam,\nb,b.bam,c.bam\n")
    with pytest.raises(InputError, match=r"line 2: .*a\.bam.*line 3: .*b\.bam.*line 3: .*c\.bam"):
        read_sheet(tmp_path / "sheet").files("file_name")


def test_both_unicode_forms_are_one_name(tmp_path):
    composed, decomposed = "contr\u00f4le", "contro\u0302le"
    (tmp_path / decomposed).touch()
    path = tmp_path / "sheet"
    path.write_text(f"sample_name,group,file_name\na,{composed},{composed}\nb,{decomposed},\n")
    assert read_sheet(path).table["group"].tolist() == [composed] * 2
    assert read_sheet(path).files("file_name") == {"a": (tmp_path / decomposed,)}
    path.write_text(f"sample_name\n{composed}\n{decomposed}\n")
    with pytest.raises(InputError, match="is on line 2 too"):
        read_sheet(path)
