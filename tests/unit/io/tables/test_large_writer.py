import gzip

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from methquant.io.tables.large_writer import (
    encode_rows,
    make_decimal_column,
    make_label_column,
    make_scientific_column,
    write_large_table,
)


def cells(column):
    return encode_rows([column]).decode().split()


def test_decimals_are_rounded_and_trimmed():
    values = np.array([0, 1, 0.5, 0.99996, 0.00004, -0.00004, -0.25, 1234.05, np.nan, -np.inf])
    assert " ".join(cells(make_decimal_column(values, 4))) == "0 1 0.5 1 0 0 -0.25 1234.05 NA -Inf"
    assert cells(make_decimal_column(np.array([0, 9, 10, 2**40]))) == [
        "0",
        "9",
        "10",
        "1099511627776",
    ]


def test_significant_digits_follow_the_magnitude():
    values = np.array([0, 1, 0.12345, 0.012345, 0.0012345, 1.2345e-40, 12.345, 12345.6, 2e300])
    expected = "0 1 0.123 0.0123 0.00123 1.23e-40 12.3 12346 2e300"
    assert cells(make_scientific_column(values)) == expected.split()


@given(st.floats(-1e300, 1e300, allow_subnormal=False), st.integers(1, 10))
def test_any_number_reads_back_within_its_precision(value, digits):
    row = encode_rows(
        [
            make_decimal_column(np.array([value]), digits),
            make_scientific_column(np.array([value]), digits),
        ]
    )
    fixed, scaled = map(float, row.split())
    assert fixed == pytest.approx(value, abs=0.51 * 10.0**-digits, rel=1e-11)
    assert scaled == pytest.approx(value, abs=0, rel=5.1 * 10.0**-digits)


def test_chunks_join_into_one_gzip_file(tmp_path):
    probes = pa.array(["skipped", "cg1", "Müller"]).slice(1)
    chunk = [
        make_label_column(["chr1", "chrX"], np.array([1, 0])),
        make_label_column(probes),
        make_decimal_column(np.arange(2)),
    ]
    write_large_table(tmp_path / "table", ["chrom", "probe", "=1+1"], [chunk, chunk], gzip=True)
    rows = "chrX\tcg1\t0\nchr1\tMüller\t1\n"
    text = gzip.decompress((tmp_path / "table").read_bytes()).decode()
    assert text == "chrom\tprobe\t'=1+1\n" + 2 * rows


def test_a_code_without_a_label_never_reaches_the_kernel():
    with pytest.raises(IndexError):
        encode_rows([make_label_column(["chr1"], np.array([1]))])
