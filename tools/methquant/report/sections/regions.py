"""The called regions of a comparison with their samples' values: the explorer and the heat map."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from methquant.core.typing import Floats
from methquant.report.document import Chart, format_region
from methquant.report.figures.heatmap import plot_clustered_heatmap
from methquant.report.figures.interactive import escape_text, escape_texts, round_values
from methquant.report.figures.palette import Palette
from methquant.report.figures.region import VALUE_LABELS
from methquant.results.comparison import ComparisonResult
from methquant.results.region_values import read_region_values
from methquant.results.result_set import Results
from methquant.results.values import build_sample_columns, list_available_values
from methquant.stats.pca import parse_covariates

ANNOTATION_TITLES = {
    "probe": "Probe",
    "name": "Name",
    "genes": "Genes",
    "nearest_gene": "Nearest gene",
    "gene_context": "Gene context",
    "cpg_context": "CpG context",
}
_DETAIL_TITLES = {
    "tss_distance": "Distance to its TSS (bp)",
    "concordant_samples": "Concordant samples",
    "features": "Features",
}
# Limits for all comparisons together.
_MAX_TABLE_ROWS, _MAX_DETAIL_CELLS = 100_000, 400_000
_MIN_TABLE_ROWS = 100
_HEATMAP_ROWS, _HEATMAP_STRIPS = 50, 8
_COVERAGE_VALUES = ("nrpkm", "depth")


class RegionLabels(NamedTuple):
    """The names of the effect, and of its positive and negative direction."""

    effect: str
    directions: tuple[str, str]


class RegionReport:
    """`regions` are those of `comparison`, strongest first."""

    def __init__(
        self,
        results: Results,
        comparison: ComparisonResult,
        labels: RegionLabels,
        palette: Palette,
        comparison_count: int,
    ) -> None:
        self._results, self._comparison = results, comparison
        self._labels, self._palette = labels, palette
        self._samples = list(results.samples.index[results.samples["usable"]])
        self.regions = comparison.sort_regions()
        self._row_count = min(len(self.regions), _MAX_TABLE_ROWS // comparison_count)
        cell_limit = _MAX_DETAIL_CELLS // comparison_count // max(1, len(self._samples))
        self._detail_count = min(self._row_count, max(_HEATMAP_ROWS, cell_limit))

    @cached_property
    def _values(self) -> dict[str, Floats]:
        """The level, then the coverage, each with shape (detailed regions, samples)."""
        level = self._comparison.identity.get("mark", "beta")
        available = list_available_values(self._results) if self._samples else []
        regions = self.regions.head(self._detail_count)
        return {
            value: read_region_values(
                build_sample_columns(self._results, value, self._samples), regions
            ).T
            for value in (level, *_COVERAGE_VALUES)
            if value in available
        }

    def build_heatmap(self, name: str) -> Iterator[Chart]:
        if not self._values or len(self._samples) < 2:
            return
        value, matrix = next(iter(self._values.items()))
        top = self.regions.head(_HEATMAP_ROWS).to_dict("records")
        locations = [
            format_region(row["chrom"], row["start"], row["end"])
            if "chrom" in row
            else row["probe"]
            for row in top
        ]
        genes = [row.get("genes") or "" for row in top]
        tooltips = [
            f"{location} {gene}".strip() for location, gene in zip(locations, genes, strict=True)
        ]
        values = pd.DataFrame(matrix[: len(top)], tooltips, self._samples)
        label, limits = VALUE_LABELS[value], (0.0, 1.0)
        if value == "5hmc":
            limits = 0.0, max(0.1, float(np.ceil(values.max().max() * 10)) / 10)
        elif value in _COVERAGE_VALUES:
            logs = pd.DataFrame(np.log2(values + 0.1))
            values = logs.sub(logs.mean(axis=1), axis=0)
            label, limits = "log2 coverage, centred", (-2.0, 2.0)
        covariates = parse_covariates(self._results.covariates.loc[self._samples])
        colorings = self._palette.build_colorings(covariates)
        caption = (
            f"Up to {_HEATMAP_ROWS} regions with the lowest FDR, named by any genes they overlap. "
            "Samples and regions are clustered by Ward's method; grey is missing. The regions were "
            "selected for their difference, so separation of the groups here is no independent "
            "evidence."
        )
        if len(colorings) > _HEATMAP_STRIPS:
            caption += f" The first {_HEATMAP_STRIPS} columns of the sample sheet are shown."
        row_labels = [gene or location for location, gene in zip(locations, genes, strict=True)]
        figure = plot_clustered_heatmap(
            values, row_labels, colorings[:_HEATMAP_STRIPS], label, limits
        )
        yield Chart(name, "Heat map of the strongest regions", caption, figure)

    def build_explorer_data(self, fraction: float) -> dict[str, Any]:
        """Return the input of `activateExplorer` in report.js, with `fraction` of the rows."""
        row_count, detail_count = (
            max(int(count * fraction), min(count, _MIN_TABLE_ROWS))
            for count in (self._row_count, self._detail_count)
        )
        rows = self.regions.head(row_count)
        titles = {name: title for name, title in ANNOTATION_TITLES.items() if name in rows}
        columns = {name: rows[name].fillna("").tolist() for name in titles}
        columns["effect"] = _round_significant(rows[self._comparison.change])
        columns["fdr"] = _round_significant(rows["fdr"])
        if "chrom" in rows:
            columns |= {
                "chrom": rows["chrom"].tolist(),
                "contigIndex": pd.Index(self._comparison.contigs)
                .get_indexer(pd.Index(rows["chrom"]))
                .tolist(),
                "start": rows["start"].astype(int).tolist(),
                "size": (rows["end"] - rows["start"]).astype(int).tolist(),
            }
        return {
            "columns": columns,
            "annotationTitles": titles,
            "effectLabel": self._labels.effect,
            "directionLabels": self._labels.directions,
            "note": self._describe_limits(row_count, detail_count),
            "missingDetailNote": (
                f"This report holds the samples' values for the {detail_count:,} strongest "
                "regions only. `methquant plot` draws any region."
            ),
            "detailCount": detail_count,
            "details": {
                title: _format_details(rows[name].head(detail_count))
                for name, title in _DETAIL_TITLES.items()
                if name in rows
            },
            "samples": escape_texts(self._samples),
            "groups": self._build_groups(),
            "measures": [
                {
                    "label": VALUE_LABELS[value],
                    "range": (-0.03, 1.03) if value in ("beta", "5mc") else None,
                    "values": round_values(matrix[:detail_count], 3 if value == "5hmc" else 2),
                }
                for value, matrix in self._values.items()
            ],
        }

    def _build_groups(self) -> list[dict[str, Any]]:
        groups = self._results.samples.loc[self._samples, "group"]
        return [
            {
                "name": escape_text(group),
                "color": self._palette.get_group_color(group),
                "indices": np.flatnonzero(groups == group).tolist(),
            }
            for group in groups.unique()
        ]

    def _describe_limits(self, row_count: int, detail_count: int) -> str:
        sentences = ["Click a region to see its genes and the values of each sample."]
        if row_count < len(self.regions):
            sentences.append(
                f"Only the {row_count:,} strongest of {len(self.regions):,} regions are in this "
                "table; the workbook and the regions file hold all of them."
            )
        if detail_count < row_count:
            sentences.append(
                f"The samples' values are included for the {detail_count:,} strongest."
            )
        if "chrom" in self.regions:
            sentences.append("Positions count from 1, as in a genome browser.")
        return " ".join(sentences)


def _round_significant(values: pd.Series[float]) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values.tolist()]


def _format_details(values: pd.Series[Any]) -> Sequence[str]:
    if values.dtype.kind == "f":
        return ["" if np.isnan(value) else f"{value:,.0f}" for value in values.tolist()]
    return values.astype(str).tolist()
