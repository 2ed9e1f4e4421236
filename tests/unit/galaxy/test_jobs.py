"""How a Galaxy form becomes a command line and a sample sheet. No Galaxy server is needed."""

import importlib
import json
import shlex
import sys
from pathlib import Path

import pytest

from galaxy_wrappers.generate import SUITE
from methquant.cli.framework.registry import load_stage_class
from methquant.cli.main import run_command
from methquant.core.errors import InputError
from methquant.io.inputs.sample_sheet import read_sheet
from methquant.settings.base import get_options


@pytest.fixture
def run_job(tmp_path, monkeypatch):
    """The job's script, imported again in an empty job directory."""
    monkeypatch.syspath_prepend(SUITE / "scripts")
    monkeypatch.chdir(tmp_path)
    yield importlib.import_module("run_job")
    for script in SUITE.glob("scripts/*.py"):
        del sys.modules[script.stem]


def create_dataset(name, content=None, groups=()):
    """A data set as the form describes it. Its default content is its name."""
    path = Path(f"dataset_{len(list(Path().glob('*.dat')))}.dat").absolute()
    path.write_bytes((name if content is None else content).encode())
    return {"path": str(path), "name": name, "groups": list(groups)}


def dump_job(form, sheet=None, required=None):
    return json.dumps(
        {"form": form, "sheet": sheet or {}, "required": required or {}, "build": "?"}
    )


def resolve_options(run_job, form, sheet, command="oxbs run"):
    job = json.loads(dump_job(form, sheet), object_hook=run_job.decode_object)
    return run_job.resolve_options(job, get_options(load_stage_class(command)))


def build_sheet(run_job, table, **fields):
    files = {column: list(map(create_dataset, names)) for column, names in fields.items()}
    form = {"samples": create_dataset("table.csv", table)}
    required = [column for column in files if column != "input_file"]
    options = resolve_options(run_job, form, {"files": files, "required_columns": required})
    return read_sheet(options["samples"])


def read_contents(sheet, column):
    return {
        sample: [(sheet.path.parent / name).read_text() for name in names]
        for sample, names in sheet.get_file_names(column).items()
    }


def run_main(run_job, command, *job):
    Path("job.json").write_text(dump_job(*job))
    return run_job.main("job.json", str(Path(sys.executable).with_name("methquant")), *command)


@pytest.mark.parametrize(
    "name",
    ["a b", "it's", "$(x)", "a/b", "../..", "..", "a;b", "NA", "~/a", "肝", "a\u2028b", "é" * 200],
)
def test_any_name_resolves_to_its_file(name, run_job):
    elements = [create_dataset(name, "first", ["A"]), create_dataset(f"{name}2", "second", ["A"])]
    sheet = {"groups": "tags", "elements": elements, "files": {"bs": elements}}
    written = read_sheet(resolve_options(run_job, {}, sheet)["samples"])
    assert list(read_contents(written, "bs").values()) == [["first"], ["second"]]


def test_data_sets_with_equal_names_get_distinct_links(run_job):
    form = {"library": [create_dataset("same", "first"), create_dataset("same", "second")]}
    paths = resolve_options(run_job, form, {})["library"]
    assert [Path(path).read_text() for path in paths] == ["first", "second"]


def test_zero_and_false_are_values(run_job):
    form = {"a": 0, "b": False, "c": None, "d": "", "e": [None, ""]}
    assert resolve_options(run_job, form, {}) == {"a": 0, "b": False}


def test_arguments_omit_defaults(run_job):
    options = {"window": 250, "fdr": 0.0, "published": True, "chip": False, "contrast": ["a", "-b"]}
    arguments = run_job.build_arguments(options, get_options(load_stage_class("qsea run")))
    assert arguments == ["--fdr", "0.0", "--published", "--contrast", "a", "--contrast", "-b"]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("", ["liver"]),
        ("", ["liver.cov.gz"]),
        ("", ["liver.oxbs.cov"]),
        ("", ["liver.oxbs.parquet"]),
        ("", ["liver_oxBS"]),
        ("run7.cov.gz", ["run7"]),
        (r"D:\data\run7.cov", ["run7.cov"]),
        ("data/a.cov; data/b.cov", ["a", "b"]),
    ],
)
def test_data_sets_match_by_cell_or_by_sample_name(cell, names, run_job):
    table = f"sample_name,group,oxbs\nliver,A,{cell}\nliver2,A,\n"
    sheet = build_sheet(run_job, table, oxbs=["liver2", *names])
    assert read_contents(sheet, "oxbs") == {"liver": names, "liver2": ["liver2"]}


def test_table_cannot_name_files_of_the_server(run_job):
    other = create_dataset("not in the form")["path"]
    table = f"sample_name,group,file_name,input_file\nliver,A,{other},{other}\n"
    sheet = build_sheet(run_job, table, file_name=["liver"], input_file=[])
    assert read_contents(sheet, "file_name") == {"liver": ["liver"]}
    assert read_contents(sheet, "input_file") == {}


@pytest.mark.parametrize(
    ("cell", "names", "message"),
    [
        ("", [], "choose data sets for “oxBS libraries”"),
        ("", ["brain"], "line 3: no data set in “oxBS libraries” is named after 'liver'.*brain"),
        ("", ["liver", "brain"], "no row for .*brain.* of “oxBS libraries”.*--allow-subset"),
        ("", ["liver.bs.cov"], "in “oxBS libraries”, but its name assigns it to “BS libraries”"),
        ("", ["run1.cov"], "in “oxBS libraries”, but its name assigns it to “BS libraries”"),
        ("", ["liver.cov", "liver.bam"], "'liver' could be any of"),
        ("a;b", ["a"], "line 3: 'b' is not in “oxBS libraries”"),
    ],
)
def test_mismatched_data_sets(cell, names, message, run_job):
    table = f"sample_name,group,bs,oxbs\n\nliver,A,run1,{cell}\n"
    with pytest.raises(InputError, match=message):
        build_sheet(run_job, table, bs=["run1"], oxbs=names)


@pytest.mark.parametrize("columns", [("bs", "oxbs"), ("file_name", "input_file")])
def test_one_data_set_in_two_fields(columns, run_job):
    liver = create_dataset("liver")
    files = {columns[0]: [liver], columns[1]: [liver | {"name": "renamed"}]}
    form = {"samples": create_dataset("table.csv", "sample_name,group\nliver,A\n")}
    with pytest.raises(InputError, match="renamed is in both"):
        resolve_options(run_job, form, {"files": files})


def create_stage_dataset(name, file_name):
    return {"path": str(SUITE / "test-data" / file_name), "name": name, "groups": []}


def test_earlier_batches_are_assigned_by_stored_sample_name(run_job):
    earlier = [
        create_stage_dataset("x.library", "P1N.library.parquet"),
        create_stage_dataset("x.input_library", "P1N.input.library.parquet"),
    ]
    form = {"samples": create_dataset("t", "sample_name,file_name\nP1N,deleted.bam\nnew,\n")}
    files = {"file_name": [create_dataset("new.bam")], "input_file": []}
    sheet = read_sheet(
        resolve_options(run_job, form, {"files": files, "earlier": earlier})["samples"]
    )
    assert sheet.get_file_names("file_name") == {"P1N": ["./x.library"], "new": ["./new.bam"]}
    assert sheet.get_file_names("input_file") == {"P1N": ["./x.input_library"]}


@pytest.mark.parametrize("file_name", ["counts.parquet", "control_1.bs.parquet"])
def test_other_stage_files_are_not_earlier_batches(file_name, run_job):
    sheet = {"files": {"file_name": []}, "earlier": [create_stage_dataset("x", file_name)]}
    with pytest.raises(InputError, match="is not a library of this analysis"):
        resolve_options(run_job, {}, sheet)


def test_subset_passes_excluded_names_to_the_report(run_job):
    form = {"samples": create_dataset("t", "sample_name\na\n"), "excluded_sample": None}
    files = {assay: [create_dataset("a"), create_dataset("b")] for assay in ("bs", "oxbs")}
    options = resolve_options(run_job, form, {"files": files, "allow_subset": True})
    assert options["excluded_sample"] == ["b"]


def test_rows_keep_line_numbers_and_table_is_unchanged(run_job):
    table = "\nsample_name;group\na;A\n\nb;B\n"
    assert build_sheet(run_job, table, bs=["a", "b"]).lines == {"a": 3, "b": 5}
    assert table in [path.read_text() for path in Path().glob("*.dat")]


def test_tags_fill_columns_and_bs_names_match_oxbs_names(run_job):
    tagged = [create_dataset("a.bs.cov", groups=["Tumor", "patient:P1"])]
    files = {"bs": tagged, "oxbs": [create_dataset("a.oxbs.cov")]}
    options = resolve_options(run_job, {}, {"groups": "tags", "elements": tagged, "files": files})
    sheet = read_sheet(options["samples"])
    assert sheet.covariates.to_dict("index") == {"a.bs.cov": {"group": "Tumor", "patient": "P1"}}
    assert read_contents(sheet, "oxbs") == {"a.bs.cov": ["a.oxbs.cov"]}


@pytest.mark.parametrize(("tags", "message"), [([], "no group tag"), (["A", "B"], "two values")])
def test_invalid_tags(tags, message, run_job):
    sheet = {"groups": "tags", "elements": [create_dataset("a", groups=tags)]}
    with pytest.raises(InputError, match=message):
        resolve_options(run_job, {}, sheet)


def resolve_library(run_job, name):
    table = "sample_name,file_name,input_file,fragment_length\na,1.bam,3.bam,180\nb,2.bam,3.bam,"
    sheet = {"table": create_dataset("t", table), "columns": ["file_name", "input_file"]}
    form = {"sample": create_dataset(name), "fragment_length": 250}
    options = resolve_options(run_job, form, sheet)
    return options["sample"], options["fragment_length"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a", ("a", 180)), ("1", ("a", 180)), ("b.input.bam", ("b", 250)), ("c", ("c", 250))],
)
def test_library_matches_its_row(name, expected, run_job):
    assert resolve_library(run_job, name) == expected


def test_library_of_two_samples(run_job):
    with pytest.raises(InputError, match="“3” belongs to 'a', 'b'"):
        resolve_library(run_job, "3")


@pytest.mark.parametrize(
    ("command", "required", "label"),
    [
        ("qsea calibrate", {}, "Normalised counts"),
        ("oxbs run", {"samples": True}, "Sample table"),
    ],
)
def test_empty_required_field(command, required, label, run_job, capsys):
    assert run_main(run_job, command.split(), {}, {}, required) == 65
    assert capsys.readouterr().err == f"Error: choose a data set for “{label}”\n"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("use --allow-swapped", "use “Trust the BS and oxBS labels” (section Chemistry)"),
        ("summary.tsv says why", "“Sample summary” says why"),
        ("give --method mle.", "give “oxBS-MLE” for “"),
        ("history/a_b, line 2: the sheet", "“a/b”, line 2: the table"),
        ("'history/a_b' and history/a_b 2", "“a/b” and “a/b 2”"),
        ("history/--genome", "“--genome”"),
        ("no sample '--genome' or 'the sheet'", "no sample '--genome' or 'the sheet'"),
        ("the output of `oxbs import`", "the output of “methquant oxbs import”"),
        ("--sssi-sample of another tool", "“"),
    ],
)
def test_messages_use_form_labels_and_history_names(message, expected, run_job):
    for name in ("a/b", "a/b 2", "--genome"):
        run_job.decode_object(create_dataset(name))
    assert run_job.translate_message(message, "oxbs run").startswith(expected)


def test_printed_command_reproduces_the_output(run_job, capsys):
    genome = create_dataset("it's my $genome", ">chr1\n" + "ACGT" * 100)
    assert run_main(run_job, ["genome", "--output", "results/out"], {"genome": genome}) == 0
    last_line = capsys.readouterr().out.splitlines()[-1]
    content = Path("results/out").read_bytes()
    Path("results/out").unlink()
    assert run_command(shlex.split(last_line.removeprefix("Command: "))[1:]) == 0
    assert Path("results/out").read_bytes() == content


@pytest.mark.parametrize(
    ("output", "exit_code", "first_line", "expected"),
    [
        ("read\nWarning: w\nError: e", 1, "Error: e", 65),
        ("Error: out of memory", 75, "Error: out of memory", 75),
        ("Traceback", 1, "Traceback", 1),
        ("read", -9, "read", 137),
        ("read\nWarning: w", 0, "Warning: w", 0),
    ],
)
def test_message_order_and_exit_codes(output, exit_code, first_line, expected, run_job, capsys):
    assert run_job.print_output(output, exit_code, ["methquant"]) == expected
    captured = capsys.readouterr()
    lines = (captured.err if exit_code else captured.out).splitlines()
    assert (lines[0], lines[-1]) == (first_line, "Command: methquant")
