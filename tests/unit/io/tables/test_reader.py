"""Tables as people save them give the clean table's values, or a message with the cause."""

import contextlib
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant import InputError
from methquant.io.streams import BGZF_END
from methquant.io.tables.bed import read_bed
from methquant.io.tables.reader import CHROM, read_table
from methquant.io.tables.writer import (
    escape_formula,
    make_unique_file_stems,
    unescape_formula,
    write_tsv,
)

CLEAN = "chrom,start,end,level\n22,0,250,0.25\n22,250,500,NA\nX,0,250,1\n"


def encode_workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons, decimal comma": CLEAN.replace(",", ";").replace("0.25", "0,25"),
    "tabs, decimal comma": CLEAN.replace(",", "\t").replace("0.25", "0,25"),
    "aligned by spaces": CLEAN.replace(",", "   "),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "letter case": CLEAN.replace("chrom,start,end,level", "Chr,START,End,Level"),
    "stray spaces": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\nX", "\n\n,,,\n  \nX") + ",,,\n",
    "title": "Study 7, second batch\n\n" + CLEAN,
    "title, as Excel pads it": "Study 7,,,\n,,,\n" + CLEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "R's row names": 'chrom start end level\n"1" 22 0 250 0.25\n"2" 22 250 500 NA\n"3" X 0 250 1\n',
    "whole numbers as floats": CLEAN.replace("22,", "22.0,").replace("500", "5e2"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "xlsx": encode_workbook(
        [["Study 7"], ["chrom", "start", "end", "level"], [22, 0, 250, 0.25], [22, 250, 500], [],
         ["X", 0, 250, 1]]
    ),
}  # fmt: skip


def write_table(directory, content):
    path = directory / "table.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load_levels(path):
    table = read_table(path, expect=CHROM)
    return table.parse_intervals().to_frame(), table.parse_numbers(
        table.require_column("level"), 0, 1
    )


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_same_values(tmp_path, form):
    intervals, levels = load_levels(write_table(tmp_path, SAVED[form]))
    assert intervals.to_numpy().tolist() == [["22", 0, 250], ["22", 250, 500], ["X", 0, 250]]
    np.testing.assert_array_equal(levels, [0.25, np.nan, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n# nothing\n", "holds no table"),
        ("chrom,start,end,level\n", "has a header but no rows"),
        (CLEAN.replace("level", "value"), "has no 'level' column"),
        (CLEAN.replace("level", "end"), "line 1: column 'end' appears twice"),
        (CLEAN.replace("0.25", "25"), "line 2: '25' .* not percentages"),
        (CLEAN.replace("0.25", "-1"), "line 2: '-1' .* is below 0"),
        (CLEAN.replace("0.25", "inf"), "line 2: 'inf' .* not a finite number"),
        ("Title\n\n" + CLEAN.replace("\nX,0", "\n\nX,zero"), "line 7: 'zero' .* not a number"),
        (CLEAN.replace("X,0", "X,0.5"), "line 4: '0.5' .* not a whole number"),
        (CLEAN.replace("X,0", "X,300"), "line 4: '250' .* before its start"),
        (CLEAN.replace("X,0", ",0"), "line 4: '' .* not a contig name"),
        (CLEAN.replace("X,0,", "X,"), "line 4: 3 cells where the table has 4"),
        (CLEAN.replace("500", '"1,500"'), "line 3: '1,500' .* decimal comma or a thousands"),
        (CLEAN.replace("NA", '"0,5"'), "line 2: '0.25' .* has a point where"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("X", "ü").encode("cp1252"), "not UTF-8"),
        (SAVED["gzip"][:-9], "truncated or corrupt"),
        (SAVED["xlsx"][:-99], "not a complete .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_wrong_tables_are_refused_with_the_line(tmp_path, content, message):
    with pytest.raises(InputError, match="table.dat.*" + message):
        load_levels(write_table(tmp_path, content))


def test_bgzip_cut_between_blocks_is_refused(tmp_path):
    with pysam.BGZFile(str(tmp_path / "whole"), "wb") as handle:
        handle.write(CLEAN.encode())
    assert len(load_levels(tmp_path / "whole")[1]) == 3
    with pytest.raises(InputError, match="no end-of-file mark"):
        load_levels(write_table(tmp_path, (tmp_path / "whole").read_bytes().removesuffix(BGZF_END)))


def test_a_line_without_end_is_refused(tmp_path):
    with pytest.raises(InputError, match="a line of over 64 MB"):
        load_levels(write_table(tmp_path, gzip.compress(b"a" * (90 << 20), compresslevel=1)))


def test_millions_settle_what_a_comma_means(tmp_path):
    table = read_table(write_table(tmp_path, "name\tstart\na\t1,500\nb\t16,440,000\n"))
    assert table.parse_integers("start").tolist() == [1500, 16_440_000]


def test_bed_needs_no_header_and_follows_the_contig_names_of_the_study(tmp_path):
    path = write_table(
        tmp_path, "track name=x\n# note\nchr2\t5\t9\ta\nchrM\t1\t2\tb\nchrUn\t1\t2\tc\n"
    )
    found = read_bed(path, ("1", "2", "MT")).to_frame()
    assert found.to_numpy().tolist() == [["2", 5, 9], ["MT", 1, 2]]
    with pytest.raises(InputError, match="use a file for the same genome"):
        read_bed(path, ("I", "II"))


@given(st.sampled_from(sorted(set(SAVED) - {"xlsx"})), st.data())
def test_damaged_tables_load_or_are_refused_clearly(tmp_path_factory, form, data):
    content = bytearray(
        write_table(directory := tmp_path_factory.mktemp("t"), SAVED[form]).read_bytes()
    )
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        junk = st.sampled_from([b'"', b",", b"\n", b"\r", b"\t", b"#", b" ", b"-", b""])
        content[at : at + data.draw(st.integers(0, 9))] = data.draw(junk | st.binary(max_size=3))
    with contextlib.suppress(InputError):
        intervals, levels = load_levels(write_table(directory, bytes(content)))
        assert (intervals["start"] <= intervals["end"]).all()
        assert not ((levels < 0) | (levels > 1)).any()


@given(st.text("'=+-@1a. ", max_size=6))
def test_names_stay_text_in_spreadsheets_and_come_back(name):
    assert unescape_formula(escape_formula(name)) == name
    assert not escape_formula(name).startswith(("=", "@", "+a", "-a"))


def test_file_names_are_safe_and_distinct():
    names = ["Müller 2", "a/b", "a b", "A_b", "..", "-rf", "$(x)"]
    assert make_unique_file_stems(names) == [
        "Müller_2",
        "a_b",
        "a_b_2",
        "A_b_3",
        "_.",
        "_rf",
        "__x_",
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3,356.5", "12"], [3356.5, 12]),
        (["1,234", "356.5"], [1234, 356.5]),
        (["3.356,5", "1.200", "0,5"], [3356.5, 1200, 0.5]),
        (["3 356,5", "1\u202f200"], [3356.5, 1200]),
        (["3'356.5", "NA"], [3356.5, np.nan]),
    ],
)
def test_digit_grouping_is_removed(tmp_path, cells, expected):
    text = "name\tvalue\n" + "".join(f"a\t{cell}\n" for cell in cells)
    values = read_table(write_table(tmp_path, text)).parse_numbers("value")
    np.testing.assert_array_equal(values, expected)


def test_another_column_settles_what_a_comma_means(tmp_path):
    table = read_table(write_table(tmp_path, "name\tm\tu\na\t1,500\t3,356.5\n"))
    assert table.parse_numbers("m").tolist() == [1500]


def test_a_contig_that_looks_like_a_formula_is_read_back(tmp_path):
    frame = pd.DataFrame({"chrom": ["=2+2"], "start": [0], "end": [9]})
    write_tsv(tmp_path / "table", frame)
    assert read_table(tmp_path / "table").parse_intervals().contigs == ("=2+2",)


@pytest.mark.parametrize(
    ("sample", "column"),
    [
        ("M\u00fcller", "Mu\u0308ller"),
        ("Mu\u0308ller", "M\u00fcller"),
        ("1-a", "X1.a"),
        ("_a", "X_a"),
    ],
)
def test_a_sample_column_is_found_under_other_spellings(tmp_path, sample, column):
    table = read_table(write_table(tmp_path, f"chrom,{column}\nc,1\n"))
    assert table.find_sample_columns([sample]) == {sample: column}
