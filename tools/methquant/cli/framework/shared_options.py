"""Options that several commands take. A command adds only its own help text."""

from pathlib import Path
from typing import Any

from methquant.settings.base import declare_input_file, declare_option

TABLE_FORMATS = ("tabular", "csv", "xlsx", "txt", "tabular.gz")
GENOME_FORMATS = ("fasta", "fasta.gz", "twobit", "parquet")
NO_CNV = "none"


def declare_genome(default: Any, help: str, *, section: str | None = None) -> Any:
    return declare_input_file(
        default, "Reference genome", help, formats=GENOME_FORMATS, section=section
    )


def declare_samples(default: Any, help: str, *, section: str | None = None) -> Any:
    return declare_input_file(default, "Sample sheet", help, formats=TABLE_FORMATS, section=section)


def declare_qsea_samples() -> Any:
    return declare_samples(
        ...,
        "A row per sample, with the columns sample_name and group; sex, if known, sets the "
        "copies of X and Y.",
    )


def declare_oxbs_samples() -> Any:
    return declare_samples(
        None,
        "A row per sample, with the columns sample_name, group, bs and oxbs; then, if you have "
        "them, tab and any covariates.",
    )


def declare_allow_subset(help: str) -> Any:
    return declare_option(False, "Analyse a subset of the samples", help)


def declare_controls() -> Any:
    return declare_input_file(
        None,
        "Spike-in controls",
        "BED file of control cytosines or spans, with C, 5mC or 5hmC in column 4; or a table of "
        "whole control contigs and their states.",
        formats=("bed", "interval", "tabular"),
    )


def declare_cnv() -> Any:
    return declare_input_file(
        None,
        "Copy-number calls",
        "Calls to use as they are: chrom, start, end and a log2 ratio per sample, or a SEG "
        "file. 'none' takes every copy number as normal.",
        formats=TABLE_FORMATS,
        section="Copy number",
        words=(NO_CNV,),
    )


def get_cnv_file(cnv: Path | None) -> Path | None:
    """Return the path given as `--cnv`, or None if the option is unset or `NO_CNV`."""
    return None if str(cnv) == NO_CNV else cnv
