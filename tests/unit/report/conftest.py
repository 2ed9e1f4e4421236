import pandas as pd
import pytest

from tests.support.results import write_sheet_subset


@pytest.fixture(scope="session")
def annotated_run(cli, small_study, tmp_path_factory):
    """A finished run with genes and gene sets, whose names a spreadsheet or a page could misread.

    Its sheet, genes and gene sets are in the parent directory.
    """
    directory = tmp_path_factory.mktemp("annotated")
    names = ["P1N", "<b>P1T</b>", "=1+1", "001", "<r>x</r>", "P3T"]
    sheet = write_sheet_subset(
        small_study, directory / "samples.csv", sample_name=names, batch=list("aabbba")
    )
    genes = pd.DataFrame(
        [(f"chr{n}", start, start + 8000) for n in "123" for start in range(0, 600_000, 12_000)]
    )
    gene_names = [f"MARCH{index}" for index in range(len(genes))]
    genes.assign(name=gene_names, score=0, strand="+").to_csv(
        directory / "genes.bed", sep="\t", header=False, index=False
    )
    sets = {"=SUM(1)": gene_names[::2], "<i>odd</i>": gene_names[1::2], "small": gene_names[:2]}
    lines = ["\t".join([name, "", *members]) for name, members in sets.items()]
    (directory / "sets.gmt").write_text("\n".join(lines))
    cli(
        "qsea run",
        samples=sheet,
        genome=small_study / "genome.fa",
        genes=directory / "genes.bed",
        gene_sets=directory / "sets.gmt",
        cnv="none",
        excluded_sample="P4T",
        outdir=directory / "run",
    )
    return directory / "run"
