"""The report of a 5hmC study. Nothing here averages levels that were constrained site by site."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, Floats
from methquant.io.stage_files.levels import LevelsFile
from methquant.oxbs.chunks import Chunk
from methquant.oxbs.signal import estimate_unconstrained
from methquant.report.analysis import AnalysisContent
from methquant.report.document import (
    Block,
    Cell,
    Chart,
    Section,
    Table,
    TableColumn,
    Text,
    format_abbreviated,
    format_number,
)
from methquant.report.figures.comparison import plot_density
from methquant.report.figures.palette import Palette
from methquant.report.figures.samples import plot_dots, plot_lines
from methquant.report.oxbs_summary import describe_mean_levels
from methquant.report.render import multiqc
from methquant.report.sections.metrics import Metric, build_metric_table, select_measured_metrics
from methquant.report.sections.oxbs_amplicons import build_amplicon_charts
from methquant.report.sections.oxbs_metrics import (
    ARRAY_METRICS,
    CONVERSION_METRICS,
    LEVEL_METRICS,
    OXIDATION_METRIC,
    SEQUENCING_METRICS,
    SEX_METRICS,
)
from methquant.report.sections.pca import PcaInput
from methquant.report.sections.similarity import Subset, compute_distribution
from methquant.results.result_set import Results
from methquant.settings.assays import MARK_TITLES, MARKS

_MAX_DEPTH_POINTS = 60
_MIN_HISTOGRAM_LOCI = 50
# The keys of a global difference, with their headings and number formats.
_GLOBAL_COLUMNS = {
    "reference_level": ("Reference", ".2%"),
    "delta_beta": ("Difference", "+.2%"),
    "lower": ("From", "+.2%"),
    "upper": ("To", "+.2%"),
    "ratio": ("Ratio", ".2f"),
    "pvalue": ("p", ".2g"),
}


class _Subsample(NamedTuple):
    """Evenly spaced rows without the controls: each sample's assays × rows, and marks × rows."""

    beta: dict[str, Floats]
    depth: dict[str, Floats]
    levels: dict[str, Floats]
    is_autosomal: Bools


class OxbsReport:
    def __init__(self, results: Results, file: LevelsFile, palette: Palette) -> None:
        self.results, self.file, self.palette = results, file, palette
        self.samples = results.samples.assign(sex=results.covariates.get("sex", ""))
        self.data = _subsample_rows(file)
        self.marks = [m for m in MARKS if any(m in c.marks for c in file.chemistry.values())]

    def build_content(self) -> AnalysisContent:
        file = self.file
        hmc = self.samples.loc[self.samples["usable"], "mean_5hmc"].dropna()
        spread = f"; 5hmC ranges from {hmc.min():.2%} to {hmc.max():.2%}" if len(hmc) > 1 else ""
        findings = [f"The samples have {describe_mean_levels(self.samples)}{spread}."]
        if not self.samples["corrected"].any():
            findings.append(
                "The levels assume perfect conversion and oxidation. Incomplete oxidation makes "
                "5hmC read low."
            )
        facts = [(format_abbreviated(file.estimated_count), f"{file.unit}s")]
        facts += [(format_number(hmc.mean(), ".1%"), "mean 5hmC")] if len(hmc) else []
        array_metrics = [*(m for metrics in ARRAY_METRICS.values() for m in metrics), *SEX_METRICS]
        blocks: dict[str, list[Block]] = {
            "Array QC": list(self._build_array_blocks(array_metrics)),
            "Chemistry": list(self._build_chemistry_blocks()),
            "Levels": [*self._plot_levels(), *self._plot_distributions(), *self._plot_depth()],
            "Amplicons": list(build_amplicon_charts(self.results, file, self.palette)),
            "Global differences": list(self._build_global_table()),
        }
        rates = select_measured_metrics(self.samples, CONVERSION_METRICS)
        rate_table = self.samples[[metric.column for metric in rates]]
        return AnalysisContent(
            "5mC and 5hmC report",
            [*LEVEL_METRICS, *(() if file.is_array else SEQUENCING_METRICS), OXIDATION_METRIC],
            facts,
            findings,
            [Section(title, content) for title, content in blocks.items() if content],
            {"conversion": multiqc.build_table_section("Conversion rates", rate_table, rates)}
            if rates
            else {},
            pca_inputs=self._list_pca_inputs(),
            detail_metrics=[*CONVERSION_METRICS, *array_metrics],
        )

    def _plot_metrics(
        self, name: str, title: str, caption: str, metrics: Sequence[Metric]
    ) -> Iterator[Chart]:
        """Yield a dot plot of those of `metrics` that were measured, with the first's threshold."""
        if not (metrics := select_measured_metrics(self.samples, metrics)):
            return
        first = metrics[0]
        scale, label = (100, "%") if first.is_fraction else (1, first.title)
        values = scale * self.samples[[metric.column for metric in metrics]].astype(float)
        values.columns = [metric.title.split(":")[0] for metric in metrics]
        limit = next((scale * x for x in (first.minimum, first.maximum) if math.isfinite(x)), None)
        caption += "" if limit is None else " The dashed line is the QC threshold."
        yield Chart(name, title, caption, plot_dots(values, self.palette, label, limit))

    def _build_array_blocks(self, all_metrics: Sequence[Metric]) -> Iterator[Block]:
        if select_measured_metrics(self.samples, all_metrics):
            for title, metrics in ARRAY_METRICS.items():
                name = title.lower().replace(" ", "_")
                yield from self._plot_metrics(name, title, metrics[0].description, metrics)
            yield build_metric_table("Array metrics", self.samples, all_metrics)

    def _build_chemistry_blocks(self) -> Iterator[Block]:
        rates = select_measured_metrics(self.samples, [OXIDATION_METRIC, *CONVERSION_METRICS])
        if not rates:
            is_stated = self.samples["corrected"].any()
            yield Text(
                "No spike-in controls were measured, so conversion and oxidation are unknown"
                + ("; the levels are corrected for the stated rates." if is_stated else ".")
            )
            return
        yield from self._plot_metrics(
            "conversion",
            "Conversion of unmodified C",
            "C that escapes conversion reads as methylation. Each point is a library.",
            [m for m in rates if m.column.endswith("_c") and math.isfinite(m.minimum)],
        )
        yield from self._plot_metrics(
            "oxidation",
            "Oxidation of 5hmC",
            "5hmC that escapes oxidation reads as 5mC. Each point is a sample.",
            [OXIDATION_METRIC],
        )
        yield build_metric_table("Conversion of the controls", self.samples, rates)

    def _plot_levels(self) -> Iterator[Chart]:
        mark, groups = self.marks[-1], self.samples["group"]
        means = 100 * self.samples[f"mean_{mark}"].astype(float)
        by_group = pd.DataFrame({group: means.where(groups == group) for group in groups.unique()})
        yield Chart(
            f"mean_{mark}",
            f"Mean {MARK_TITLES[mark]}",
            "Each point is a sample, with all its sites pooled.",
            plot_dots(by_group, self.palette, f"{MARK_TITLES[mark]} (%)", None),
        )
        pairs = [
            self.data.beta[sample][[chemistry.assays.index(assay) for assay in ("bs", "oxbs")]]
            for sample, chemistry in self.file.chemistry.items()
            if {"bs", "oxbs"} <= set(chemistry.assays)
        ]
        if pairs:
            bs, oxbs = np.hstack(pairs)
            is_finite = np.isfinite(bs + oxbs)
            yield Chart(
                "bs_against_oxbs",
                "BS against oxBS",
                f"The {self.file.unit}s of all samples. 5hmC puts a point below the line; points "
                "above it show the noise.",
                plot_density(bs[is_finite], oxbs[is_finite], "BS: 5mC + 5hmC", "oxBS: 5mC"),
            )

    def _plot_distributions(self) -> Iterator[Chart]:
        if (locus_count := len(self.data.is_autosomal)) < _MIN_HISTOGRAM_LOCI:
            return
        label, levels = f"{self.file.unit.capitalize()}s (%)", self.data.levels.items()
        if "5mc" in self.marks:
            bins = 20 if locus_count > 200 else 10
            curves = {s: compute_distribution(v[0].clip(0, 1), 0, 1, bins) for s, v in levels}
            yield Chart(
                "5mc_levels",
                "5mC levels",
                "Most CpGs of a genome are either unmethylated or largely methylated.",
                plot_lines(curves, self.palette, "5mC", label),
            )
        if "5hmc" in self.marks:
            curves = {s: compute_distribution(v[1], -0.525, 0.725, 25) for s, v in levels}
            yield Chart(
                "5hmc_levels",
                "5hmC levels, with their noise",
                "Before negative values are set to 0. Noise spreads to both sides, and real 5hmC "
                "only to the right.",
                plot_lines(curves, self.palette, "5hmC", label),
            )

    def _plot_depth(self) -> Iterator[Chart]:
        if self.file.is_array or not len(self.data.is_autosomal):
            return
        depths = {sample: np.sort(depth.min(axis=0)) for sample, depth in self.data.depth.items()}
        max_depth = max(10, *(float(np.quantile(depth, 0.98)) for depth in depths.values()))
        steps = np.unique(np.linspace(1, max_depth, _MAX_DEPTH_POINTS).round())
        curves = {
            s: (steps, 100 - 100 * np.searchsorted(d, steps) / len(d)) for s, d in depths.items()
        }
        label = f"{self.file.unit.capitalize()}s (%)"
        yield Chart(
            "depth",
            "Depth",
            "A sample's shallowest library limits its precision. Where depth is low, pool sites "
            "into regions.",
            plot_lines(curves, self.palette, "At least this depth in every library", label),
        )

    def _build_global_table(self) -> Iterator[Table]:
        metadata = (comparison.tests.metadata for comparison in self.results.comparisons)
        rows = [
            [Cell(row["contrast"]), Cell(MARK_TITLES[row["mark"]]), Cell(row["local_tests"])]
            + [Cell(format_number(row[key], form)) for key, (_, form) in _GLOBAL_COLUMNS.items()]
            for row in (entries["global"] for entries in metadata if "global" in entries)
        ]
        description = (
            "Relative: sites and regions are departures from each sample's global 5hmC. Oxidation "
            "was not measured, so a global difference may be technical."
        )
        columns = [TableColumn("Contrast", False), TableColumn("Mark", False)]
        columns.append(TableColumn("Local tests", False, description))
        columns += [TableColumn(title) for title, _ in _GLOBAL_COLUMNS.values()]
        if rows:
            yield Table("Mean levels, with 95% confidence intervals", columns, rows)

    def _list_pca_inputs(self) -> list[PcaInput]:
        usable = list(self.samples.index[self.samples["usable"]])
        levels = np.array([self.data.levels[s][:, self.data.is_autosomal] for s in usable])
        return [
            PcaInput(f"pca_{mark}", title, levels[:, index], usable, self.file.unit)
            for index, (mark, title) in enumerate(MARK_TITLES.items())
            if usable and mark in self.marks
        ]


def _subsample_rows(file: LevelsFile) -> _Subsample:
    subset = Subset(file, 4 * len(file.samples))

    def read_rows(rows: slice) -> Chunk:
        return file.read_chunk(rows)[subset.get_chunk_rows(rows)]

    chunk = Chunk.from_chunks(list(map_in_threads(read_rows, subset.chunks)))
    sites = chunk.drop_controls()
    signals = {sample.name: sites.get_signal(sample) for sample in file.get_layout()}
    return _Subsample(
        {name: signal.beta for name, signal in signals.items()},
        {name: signal.total for name, signal in signals.items()},
        {name: estimate_unconstrained(s, file.chemistry[name]) for name, s in signals.items()},
        subset.mask_autosomal()[~chunk.is_control],
    )
