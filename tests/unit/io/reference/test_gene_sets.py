import gzip

import pytest

from methquant import InputError
from methquant.io.reference.gene_sets import read_gene_sets

CLEAN = "PRC2 targets\tabout\tSIM2\tPAX1\nother\t\tTBX1\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\t\t\n\n")
        .replace("SIM2", " SIM2 ")
        .replace("PAX1", '"PAX1"')
        .encode(),
        f"My sets\n# name\tdescription\tgenes\n{CLEAN}{CLEAN}".strip().encode(),
        CLEAN.replace("about", '5" long').encode(),
    ],
    ids=["clean", "gzip", "windows", "cr", "padded", "title-and-repeats", "quote"],
)
def test_saved_forms_give_the_same_sets(tmp_path, content):
    (tmp_path / "sets").write_bytes(content)
    assert read_gene_sets(tmp_path / "sets") == {
        "PRC2 targets": ["SIM2", "PAX1"],
        "other": ["TBX1"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\t", ",").encode(), "separated by tabs"),
        (CLEAN.encode("utf-16"), "not UTF-8 text"),
        (f"{CLEAN}other\t\tSIM2\n".encode(), "line 3: an earlier gene set is also named 'other'"),
        (f"{CLEAN}\t\tSIM2\n".encode(), "line 3: the gene set has no name"),
        (b'a\t"about\tSIM2\tPAX1\nb\t\tTBX1\n', "line 1: a quote is not closed"),
    ],
)
def test_an_invalid_file_names_its_cause(tmp_path, content, message):
    (tmp_path / "sets").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_gene_sets(tmp_path / "sets")
