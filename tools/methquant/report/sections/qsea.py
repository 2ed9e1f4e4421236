"""The report of an enrichment study."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from methquant.core.typing import Floats
from methquant.io.stage_files.profiles import read_profiles
from methquant.report.analysis import AnalysisContent
from methquant.report.document import (
    Block,
    Chart,
    Section,
    Table,
    Text,
    format_abbreviated,
    format_list,
    format_samples,
)
from methquant.report.figures import samples as sample_figures
from methquant.report.figures.palette import Palette
from methquant.report.figures.samples import Curves, plot_lines
from methquant.report.render import multiqc
from methquant.report.sections.informed_levels import InformedLevels, select_informed_levels
from methquant.report.sections.metrics import Metric, build_metric_table, select_measured_metrics
from methquant.report.sections.pca import PcaInput
from methquant.report.sections.qsea_metrics import DETAILS, get_qc_metrics
from methquant.report.sections.similarity import Subset, compute_correlations, compute_distribution
from methquant.report.sections.validation import build_validation_sections
from methquant.results.result_set import Results

_PROFILE_AXES = "CpG density (CpGs per fragment)", "Coverage if fully methylated (rpkm)"
_SIZE_AXES = "Fragment length (bp)", "Fragments per bp of length (%)"
_SATURATION_AXES = "Fragments in each half (millions)", "Correlation between halves"
_SIZE_POINTS = 150


class QseaReport:
    def __init__(self, results: Results, palette: Palette) -> None:
        self.results, self.palette, self.samples = results, palette, results.samples
        self.parameters = {} if results.counts is None else results.counts.metadata["parameters"]
        self.libraries = {s: f for s, f in results.libraries.items() if s in self.samples.index}
        self.groups = self.samples["group"].sort_values(
            key=lambda g: g.factorize()[0], kind="stable"
        )

    def build_content(self) -> AnalysisContent:
        is_chip = self.parameters.get("chip", False)
        libraries: list[Block] = [
            *self._build_profile_chart(),
            *self._build_library_charts(),
            *self._build_library_tables(),
        ]
        sections = [
            Section("Libraries", libraries),
            Section("Copy number", list(self._build_cnv_blocks())),
            Section("Samples compared", list(self._build_cohort_charts())),
        ]
        return AnalysisContent(
            "ChIP-seq report" if is_chip else "Methylation enrichment report",
            get_qc_metrics(self.parameters),
            list(self._iter_facts()),
            list(self._iter_findings()),
            sections,
            self._build_multiqc(),
            build_validation_sections(self.results),
            pca_inputs=self._list_pca_inputs(),
            detail_metrics=DETAILS,
        )

    def _build_library_tables(self) -> Iterator[Table]:
        if select_measured_metrics(self.samples, DETAILS):
            yield build_metric_table("Library details", self.samples, DETAILS)
        if self.libraries:
            fractions = (self._filter_counts / self._filter_counts.sum()).T
            table = self.samples[["qc", "qc_reason"]].join(fractions, how="inner")
            metrics = [Metric(reason, reason, ".1%", "") for reason in fractions.columns]
            yield replace(
                build_metric_table("Filter counts", table, metrics),
                note="A pair counts once.",
            )

    @cached_property
    def _filter_counts(self) -> pd.DataFrame:
        """Filter reasons × samples, without second mates, which are half of a library."""
        counts = pd.DataFrame({sample: file.ledger for sample, file in self.libraries.items()})
        counts = counts.drop(index="second_mate", errors="ignore").fillna(0).astype(int)
        return counts[counts.any(axis=1)].rename(index=_format_filter_reason)

    def _iter_facts(self) -> Iterator[tuple[str, str]]:
        if "fragments" in self.samples:
            yield (
                format_abbreviated(self.samples["fragments"].median()),
                "fragments per sample (median)",
            )
        if study := self.results.study:
            yield format_abbreviated(len(study.windows)), f"windows of {study.width:,} bp"

    def _iter_findings(self) -> Iterator[str]:
        if self._altered:
            altered = format_samples(self._altered)
            yield f"Copy number departs from normal in {altered}; counts are corrected for it."
        profiles = self.results.profiles
        if profiles is not None and not self.parameters.get("chip"):
            usable = self.samples.index[self.samples["usable"]]
            if unfitted := [sample for sample in usable if sample not in self._profile_curves[0]]:
                names = format_samples(unfitted)
                yield f"There are no levels for {names}: no enrichment profile fits."
        if (levels := self._levels) and levels.fraction is not None and levels.fraction < 0.995:
            yield (
                f"{levels.fraction:.0%} of the windows have enough CpGs and depth for reads "
                "to inform the level. The others are left out of figures, tracks and exports."
            )
        if profiles is not None and profiles.metadata["calibration"] == "blind":
            yield (
                "Levels were calibrated without bisulfite data, on the scale of a typical "
                "methylome. A proportional loss over the whole genome does not show in them."
            )
        for table in self.results.tables.get("global", []):
            for contrast, text in zip(table["contrast"], table["interpretation"], strict=True):
                yield f"{contrast}, genome-wide: {text}"

    @cached_property
    def _profile_curves(self) -> tuple[Curves, Curves]:
        """The fitted curves, and the points behind them."""
        if self.results.profiles is None:
            return {}, {}
        profiles = read_profiles(self.results.profiles.path)
        density = np.linspace(
            0, np.clip(profiles.bins["density"].to_numpy(float).max(initial=0), 15, 40), 41
        )
        fitted = zip(
            profiles.samples, profiles.evaluate_curve(density).T, profiles.usable, strict=True
        )
        curves = {sample: (density, curve) for sample, curve, usable in fitted if usable}
        points = {
            str(sample): (bins["density"].to_numpy(), bins["signal"].to_numpy())
            for sample, bins in profiles.bins.groupby("sample")
            if sample in curves
        }
        return curves, points

    def _build_profile_chart(self) -> Iterator[Chart]:
        curves, points = self._profile_curves
        if curves:
            yield Chart(
                "enrichment_profiles",
                "Enrichment profiles",
                "The reads that full methylation yields in each sample. A good pull-down rises "
                "steeply with CpG density and levels off.",
                plot_lines(curves, self.palette, *_PROFILE_AXES, points),
            )

    def _get_library_curves(self, name: str, x: str, y: str) -> dict[str, tuple[Floats, Floats]]:
        tables = {sample: file.curves.get(name) for sample, file in self.libraries.items()}
        return {
            sample: (np.array(table[x], float), np.array(table[y], float))
            for sample, table in tables.items()
            if table and len(table[x]) > 1
        }

    @cached_property
    def _size_curves(self) -> Curves:
        sizes = self._get_library_curves("fragment_sizes", "length", "fragments")
        ends = (x[np.searchsorted(y.cumsum(), 0.995 * y.sum())] for x, y in sizes.values())
        step = max(2, int(max(ends, default=0) // _SIZE_POINTS) + 1)
        edges = np.arange(_SIZE_POINTS + 1) * step
        return {
            sample: (
                edges[:-1] + step / 2,
                np.histogram(x, edges, weights=y)[0] * 100 / y.sum() / step,
            )
            for sample, (x, y) in sizes.items()
            if y.sum()
        }

    @cached_property
    def _saturation_curves(self) -> Curves:
        curves = self._get_library_curves("saturation", "fragments", "correlation")
        return {sample: (x / 1e6, y) for sample, (x, y) in curves.items()}

    def _build_library_charts(self) -> Iterator[Chart]:
        if self._size_curves:
            yield Chart(
                "fragment_sizes",
                "Fragment sizes",
                "Libraries that are to be compared should have like sizes. Cell-free DNA peaks "
                "near 167 bp.",
                plot_lines(self._size_curves, self.palette, *_SIZE_AXES),
            )
        if self._saturation_curves:
            yield Chart(
                "saturation",
                "Saturation",
                "How well random halves of a library agree as reads are added. A curve that still "
                "climbs would gain from deeper sequencing.",
                plot_lines(self._saturation_curves, self.palette, *_SATURATION_AXES),
            )
        if coverage := self._get_library_curves("cpg_coverage", "depth", "share"):
            cumulative = {
                s: (x[1:], 100 * y[::-1].cumsum()[::-1][1:]) for s, (x, y) in coverage.items()
            }
            yield Chart(
                "cpg_coverage",
                "CpG coverage",
                "Unmethylated CpGs are not pulled down, so this never reaches 100%.",
                plot_lines(cumulative, self.palette, "At least this many fragments", "CpGs (%)"),
            )

    @cached_property
    def _cnv(self) -> pd.DataFrame | None:
        return self.results.study.cnv if self.results.study else None

    @cached_property
    def _altered(self) -> list[str]:
        cnv = self._cnv
        return [] if cnv is None else [s for s in self.samples.index if cnv[s].fillna(0).any()]

    def _build_cnv_blocks(self) -> Iterator[Block]:
        if self._cnv is not None and not self._altered:
            yield Text(
                "No sample has a copy-number gain or loss on record: every log2 ratio is 0 or "
                "unknown, so no counts are corrected."
            )
        elif self._cnv is not None:
            yield Chart(
                "copy_number",
                "Copy number along the genome",
                "Red is gained DNA, blue is lost, and grey is unknown. Uncorrected, they would "
                "pass for changes in methylation.",
                sample_figures.plot_cnv(self._cnv, self.groups),
            )

    def _list_pca_inputs(self) -> list[PcaInput]:
        if (levels := self._levels) is not None and levels.values.size:
            autosomal = levels.values[:, levels.autosomal]
            return [PcaInput("pca", "methylation", autosomal, levels.samples, "window")]
        if self._coverage is None:
            return []
        usable = self.samples["usable"].to_numpy(bool)
        names = list(self.samples.index[usable])
        return [PcaInput("pca", "coverage", self._coverage[usable], names, "window")]

    def _build_cohort_charts(self) -> Iterator[Chart]:
        names, coverage, levels = list(self.samples.index), self._coverage, self._levels
        correlations = pd.DataFrame() if coverage is None else compute_correlations(coverage, names)
        if correlations.count().sum() > len(names):
            yield Chart(
                "correlation",
                "Correlation between samples",
                "Pearson's r of normalised coverage (square roots), without the sex chromosomes. "
                f"A dark row is a sample unlike the rest.{_format_outliers(correlations)}",
                sample_figures.plot_correlations(correlations, self.groups),
            )
        if levels is not None and levels.values.size:
            sample_levels = zip(levels.samples, levels.values, strict=True)
            curves = {
                sample: compute_distribution(values, 0, 1, 25) for sample, values in sample_levels
            }
            yield Chart(
                "levels",
                "Methylation levels",
                "In the windows whose reads inform their level. These are the richer in CpGs, "
                "so the curves are not those of the whole genome.",
                plot_lines(curves, self.palette, "Methylation level", "Windows (%)"),
            )

    @cached_property
    def _levels(self) -> InformedLevels | None:
        if (file := self.results.methylation) is None:
            return None
        return select_informed_levels(file, list(self.samples.index), self.results.min_evidence)

    @cached_property
    def _coverage(self) -> Floats | None:
        """Square roots of nrpkm, samples × evenly spaced autosomal windows."""
        if self.results.counts is None or not (study := self.results.study):
            return None
        subset = Subset(self.results.counts, len(study.samples))
        exposure = study.compute_exposure(subset.get_rows()).T
        coverage = subset.read_columns(study.samples) / np.where(exposure > 0, exposure, np.nan)
        return np.sqrt(coverage[:, subset.mask_autosomal()])

    def _build_multiqc(self) -> dict[str, multiqc.Content]:
        return {
            "filters": multiqc.build_bar_section(
                "Filter counts", "Reads or pairs", self._filter_counts
            ),
            "profiles": multiqc.build_line_section(
                "Enrichment profiles", *_PROFILE_AXES, self._profile_curves[0]
            ),
            "fragment_sizes": multiqc.build_line_section(
                "Fragment sizes", *_SIZE_AXES, self._size_curves
            ),
            "saturation": multiqc.build_line_section(
                "Saturation", *_SATURATION_AXES, self._saturation_curves
            ),
        }


def _format_outliers(correlations: pd.DataFrame) -> str:
    """Where the rows are too many to bear their names."""
    if len(correlations) <= sample_figures.NAMED_ROWS:
        return ""
    lowest = correlations.median().nsmallest(3)
    return f" Least alike are {format_list([f'{s} (median {r:.2f})' for s, r in lowest.items()])}."


def _format_filter_reason(reason: str) -> str:
    return reason.replace("_", " ").capitalize().replace("mapq", "MAPQ").replace("Qc ", "QC ")
