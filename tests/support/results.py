"""Finished runs and their files, for the tests of export, report and plot."""

import base64
import os
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest


def list_results(directory):
    """Every file of a run that `--result` takes."""
    patterns = ("*.parquet", "*.tsv", "dmr/*", "diff/*")
    return sorted(path for pattern in patterns for path in directory.glob(pattern))


def read_tsv(path):
    return pd.read_csv(path, sep="\t", dtype={"chrom": str, "name": str})


def write_bed(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def write_sheet_subset(study, path, rows=slice(None), **columns):
    """A simulated study's sheet, elsewhere, with some of its rows and other columns."""
    sheet = pd.read_csv(study / "samples.csv").iloc[rows]
    for column in {"file_name", "input_file", "bs", "oxbs"} & set(sheet):
        sheet[column] = [study / name for name in sheet[column]]
    sheet.assign(**columns).to_csv(path, index=False)
    return path


def extract_svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


class Page(HTMLParser):
    """A report as a browser parses it: `tables` and `figures` go by their titles."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.tables, self.figures = set(), [], {}, {}
        self._texts, self._tag, self._title, self._rows = [], "", "", {}
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self._texts).split())
        for title, (header, *rows) in self._rows.items():
            self.tables[title] = pd.DataFrame(rows, columns=header).set_index(header[0])

    def handle_starttag(self, tag, attrs):
        attributes, self._tag = dict(attrs), tag
        self.tags.add(tag)
        self.links += [attributes[key] for key in ("src", "href") if key in attributes]
        if tag == "img":
            self.figures[attributes["alt"]] = base64.b64decode(attributes["src"].split(",")[1])
        elif tag == "table":
            self._rows[self._title] = []
        elif tag == "tr":
            self._rows[self._title].append([])

    def handle_endtag(self, tag):
        self._tag = ""

    def handle_data(self, data):
        if self._tag != "style":
            self._texts.append(data)
        if self._tag == "h3":
            self._title = data
        elif self._tag in ("th", "td"):
            self._rows[self._title][-1].append(data)


def write_random_regions(path, tests_path, count):
    """Write `count` annotated regions at random tested windows, for a report at scale."""
    rng = np.random.default_rng(1)
    windows = pd.read_parquet(tests_path, columns=["chrom", "start"])
    regions = windows.iloc[rng.integers(0, len(windows), count)]
    genes = [f"GENE{number}" for number in rng.integers(0, 20_000, count)]
    pvalues = 10 ** -rng.uniform(3, 12, count)
    regions.assign(
        end=regions["start"] + 250 + rng.permutation(count) // 25,
        delta_beta=rng.normal(0, 0.2, count),
        pvalue=pvalues,
        fdr=pvalues * 50,
        contrast=tests_path.name.removesuffix(".windows.parquet"),
        gene_context=rng.choice(["promoter", "exon", "intron", "intergenic"], count),
        genes=genes,
        nearest_gene=genes,
        cpg_context=rng.choice(["CpG island", "CpG shore", "open sea"], count),
    ).to_csv(path, sep="\t", index=False)
    return path


def require_program(name):
    """Return the path of a program that `make test` installs. Without it, skip, or fail in CI."""
    path = shutil.which(name)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{name} is not on PATH; `make test-unit` installs it")
    return path


def read_code_blocks(page, language):
    """Return the fenced code blocks of `language` in a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
