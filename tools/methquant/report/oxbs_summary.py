"""The closing summary of `oxbs run` and its stages."""

from pathlib import Path
from typing import TYPE_CHECKING

from methquant.io.stage_files.base import StageFile
from methquant.io.stage_files.levels import SITE_TESTS, LevelsFile
from methquant.settings.assays import MARK_TITLES

if TYPE_CHECKING:
    import pandas as pd


def describe_mean_levels(summary: pd.DataFrame) -> str:
    """Return the mean levels of the samples that do not fail QC, for the log and the report."""
    usable = summary[summary["qc"] != "fail"]
    means = {title: usable[f"mean_{mark}"].dropna() for mark, title in MARK_TITLES.items()}
    parts = [f"{title} {values.mean():.1%}" for title, values in means.items() if len(values)]
    return f"mean {' and '.join(parts)}" if parts else "no usable levels"


def summarize_levels(path: Path) -> list[str]:
    levels = LevelsFile(path)
    summary = levels.summary
    corrected = "corrected" if summary["corrected"].any() else "not corrected"
    counts = summary["qc"].value_counts()
    statuses = ", ".join(f"{counts[s]} {s}" for s in ("pass", "warn", "fail") if s in counts)
    return [
        f"{_format_count(len(summary), 'sample')}, "
        f"{_format_count(levels.estimated_count, levels.unit)}: "
        f"{describe_mean_levels(summary)}, {corrected} for chemistry",
        f"QC: {statuses}" + ("" if set(counts.index) == {"pass"} else "; summary.tsv says why"),
    ]


def summarize_differences(directory: Path, fdr: float) -> list[str]:
    lines = []
    for path in sorted(directory.glob("*.sites.parquet")):
        tests = StageFile(path, SITE_TESTS)
        metadata, difference = tests.metadata, tests.metadata["global"]
        lines.append(
            f"{metadata['contrast']}, {MARK_TITLES[metadata['mark']]}: {metadata['calls']:,} of "
            f"{_format_count(len(tests), metadata['unit'])} and "
            f"{_format_count(metadata['regions'], 'region')} differ at FDR {fdr:g}; global "
            f"difference {difference['delta_beta']:+.2g} (p = {difference['pvalue']:.2g})"
        )
    return lines


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else noun + 's'}"
