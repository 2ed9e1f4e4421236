"""Resource limits: compressed inputs that would fill the memory, and exhausted resources."""

import gzip
import re
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from methquant import InputError
from methquant.cli.main import run_command
from methquant.io import read_sheet
from tests.conftest import build_arguments

MEMORY = 3 << 30


def run_with_limit(command, limit, size, **options):
    return subprocess.run(
        [sys.executable, "-m", "methquant", *build_arguments(command, options | {"threads": 1})],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )


def get_sheet_error(sheet):
    options = {"samples": sheet, "genome": "g", "output": f"{sheet}.json"}
    result = run_with_limit("qsea check", resource.RLIMIT_DATA, MEMORY, **options)
    (line,) = result.stderr.splitlines()
    assert result.returncode in (1, 2)
    return line


def write_workbook(path, **cells):
    book = openpyxl.Workbook()
    for row in (["sample_name", "group"], ["a", "x"], ["b", "y"]):
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
    book.save(path)
    return path


@pytest.mark.parametrize(("chunk", "message"), [(b"a,b\n", "over 20,000 rows"), (b"a", "line")])
def test_a_sheet_that_inflates_to_ten_gigabytes(tmp_path, chunk, message):
    member = gzip.compress(chunk * (10**7 // len(chunk)))
    (tmp_path / "sheet").write_bytes(gzip.compress(b"sample_name,group\n") + member * 1000)
    assert message in get_sheet_error(tmp_path / "sheet")


def test_a_workbook_with_a_cell_in_its_far_corner(tmp_path):
    assert "too large a workbook" in get_sheet_error(
        write_workbook(tmp_path / "s.xlsx", XFD1048576="x")
    )


def rewrite_worksheet(path, change):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(f"{path}.2", "w") as target:
        for name in source.namelist():
            target.writestr(name, (change if "sheet1" in name else bytes)(source.read(name)))
    return f"{path}.2"


def test_the_size_that_a_workbook_states_is_not_trusted(tmp_path):
    path = write_workbook(tmp_path / "s.xlsx")
    understated = rewrite_worksheet(path, lambda xml: re.sub(rb'ref="A1:B3"', b'ref="A1:B2"', xml))
    assert read_sheet(understated).samples == ["a", "b"]
    with pytest.raises(InputError, match="is not a complete"):
        read_sheet(rewrite_worksheet(path, lambda xml: xml[:-200]))


@pytest.mark.parametrize(
    ("limit", "megabytes"),
    [(resource.RLIMIT_AS, 200), (resource.RLIMIT_AS, 400), (resource.RLIMIT_DATA, 100)],
)
def test_exhausted_memory_gives_one_line_and_a_retryable_code(
    small_study, tmp_path, limit, megabytes
):
    inputs = {"samples": small_study / "samples.csv", "genome": small_study / "genome.fa"}
    result = run_with_limit("qsea run", limit, megabytes << 20, **inputs, outdir=tmp_path)
    assert result.returncode == 75
    assert "Traceback" not in result.stderr
    assert result.stderr.endswith("out of memory or threads; allow more, or lower --threads\n")


def test_a_native_crash_under_a_memory_limit_is_retryable():
    script = (
        "import os; from methquant.cli import main\n"
        "main.run_command = lambda _: os.abort(); main.main()"
    )
    result = subprocess.run(
        ["sh", "-c", 'ulimit -c 0; ulimit -v 4000000; exec "$0" -c "$1"', sys.executable, script],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 75
    assert result.stderr.startswith("Error: crashed under a memory limit")


def test_a_failed_write_is_retryable_and_leaves_no_file(small_study, tmp_path):
    paths = {"genome": small_study / "genome.fa", "output": tmp_path / "genome.parquet"}
    result = run_with_limit("genome", resource.RLIMIT_FSIZE, 100_000, **paths)
    assert (result.returncode, list(tmp_path.iterdir())) == (75, [])
    assert result.stderr.endswith(f"Error: {paths['output']}: File too large\n")


def test_a_bug_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr("methquant.cli.compile.Compile.run", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_command(["compile"])
