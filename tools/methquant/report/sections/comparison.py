"""What a comparison found: its findings, figures and top regions."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.features.annotation import FEATURES
from methquant.features.gene_sets import MIN_SET_SIZE
from methquant.features.overlaps import OverlapIndex, expand_intervals
from methquant.report.document import (
    MISSING_TEXT,
    Block,
    Cell,
    Chart,
    RegionExplorer,
    Section,
    Table,
    TableColumn,
    Text,
    format_count,
    format_length,
    format_list,
    format_number,
    format_pvalue,
    format_region,
)
from methquant.report.figures import comparison as figures
from methquant.report.figures.palette import Palette
from methquant.report.figures.region import plot_regions
from methquant.report.figures.region_views import MAX_SAMPLES, build_region_views
from methquant.report.sections.difference_summary import TestSummary, summarize_tests
from methquant.report.sections.regions import ANNOTATION_TITLES, RegionLabels, RegionReport
from methquant.results.comparison import ComparisonResult
from methquant.results.result_set import Results
from methquant.settings.assays import MARK_TITLES

_DIRECTIONS = {
    "beta value": ("hypermethylated", "hypomethylated"),
    "5mC": ("hypermethylated", "hypomethylated"),
    "5hmC": ("hyperhydroxymethylated", "hypohydroxymethylated"),
    "signal": ("increased", "decreased"),
}
_TOP_ROWS, _TOP_PLOTS, _TOP_SETS = 15, 3, 10
_MIN_FLANK = 1500
_MATCHED_FOLD = "matched_fold_enrichment"
_MATCHED_BACKGROUND = "windows of similar CpG density and depth"
_MAX_LISTED_GENES = 6
_FEATURE_PLURALS = {
    "gene body": "gene bodies",
    "intergenic": "intergenic DNA",
    "open sea": "the open sea",
    **{name: f"{name}s" for name in ("promoter", "exon", "intron", "CpG island", "CpG shore")},
}


class ComparisonReport:
    """The section of one comparison. `stem` starts the names of its figures' files."""

    def __init__(self, comparison: ComparisonResult, stem: str) -> None:
        self.comparison, self._stem = comparison, stem
        metadata = comparison.tests.metadata
        self.fdr: float = comparison.parameters.get("fdr", 0.05)
        is_fold_change = comparison.change == "log2fc"
        measure = MARK_TITLES.get(
            metadata.get("mark", ""), "signal" if is_fold_change else "beta value"
        )
        tested, reference = metadata.get("tested"), metadata.get("reference")
        self.title = f"{tested} vs {reference}" if tested else f"Effect of {metadata['column']}"
        self._condition = f"in {tested}" if tested else f"with {metadata['column']}"
        effect = "log2 fold change" if is_fold_change else f"Change in {measure}"
        self._labels = RegionLabels(
            effect if tested else f"{effect} per unit", _DIRECTIONS[measure]
        )
        if interaction := metadata.get("interaction"):
            self.title += f" × {interaction}"
            self._condition = f"in the interaction with {interaction}"
            self._labels = RegionLabels(f"{effect} (interaction)", ("positive", "negative"))
        if "mark" in metadata:
            self.title += f" ({measure})"
        self._directions = dict(zip(("gained", "lost"), self._labels.directions, strict=True))

    @cached_property
    def _summary(self) -> TestSummary:
        return summarize_tests(self.comparison, self.fdr)

    def describe_finding(self) -> str:
        return f"{self.title}: {self._describe_outcome()}"

    def _describe_outcome(self) -> str:
        regions, unit = self.comparison.regions, self.comparison.unit
        tested = format_count(self._summary.tested_count, unit)
        level = f"at a false discovery rate of {100 * self.fdr:g}%"
        if regions is None:
            return f"{self._summary.significant_count:,} of {tested} differ {level}."
        if regions.empty:
            text = f"No region differs {level}, in {tested} tested."
        else:
            higher_count = int((self.comparison.get_effects(regions) > 0).sum())
            counts = zip(
                (higher_count, len(regions) - higher_count), self._labels.directions, strict=True
            )
            directions = format_list([f"{count:,} {name}" for count, name in counts if count])
            noun = "region" if "chrom" in regions else unit
            differ = format_count(len(regions), f"{noun} differs", f"{noun}s differ")
            text = f"{differ} {level}: {directions} {self._condition}."
        details = (
            *self._describe_enrichment(),
            *self._describe_gene_sets(),
            *self._describe_blocks(),
        )
        return " ".join([text, *details])

    def _describe_enrichment(self) -> Iterator[str]:
        if (table := self.comparison.enrichment) is None:
            return
        table = _add_matched_fold(table)
        enriched = table[(table["fdr"] <= self.fdr) & (table[_MATCHED_FOLD] > 1)]
        background = f", over {_MATCHED_BACKGROUND}" if _is_matched(table) else ""
        for direction, name in self._directions.items():
            top = enriched[enriched["direction"] == direction].sort_values("pvalue").head(3)
            features = [
                f"{_FEATURE_PLURALS.get(feature, feature)} ({fold:.1f}-fold)"
                for feature, fold in zip(top["feature"], top[_MATCHED_FOLD], strict=True)
            ]
            if features:
                yield f"The {name} regions are enriched in {format_list(features)}{background}."

    def _describe_gene_sets(self) -> Iterator[str]:
        if (table := self.comparison.gene_sets) is None:
            return
        if table.empty:
            yield f"No gene set has {MIN_SET_SIZE} or more testable genes."
            return
        enriched = table[table["fdr"] <= self.fdr]
        if enriched.empty:
            yield f"No gene set is enriched, of {table['gene_set'].nunique():,} tested."
        for direction, rows in enriched.groupby("direction"):
            count = format_count(len(rows), "gene set")
            names = format_list(rows["gene_set"].tolist(), 3)
            yield f"The {self._directions[str(direction)]} genes are enriched in {count}: {names}."

    def _describe_blocks(self) -> Iterator[str]:
        if (blocks := self.comparison.blocks) is not None and len(blocks):
            size = format_length((blocks["end"] - blocks["start"]).sum())
            count = format_count(len(blocks), "large block is", "large blocks are")
            yield f"{count} hypomethylated, {size} in all."

    def build_section(self, results: Results, palette: Palette, comparison_count: int) -> Section:
        """Build the section, with its share of the limits for `comparison_count` sections."""
        blocks: list[Block] = [
            Text(self._describe_outcome()),
            *self._build_test_charts(),
            *self._build_enrichment_chart(),
        ]
        if self.comparison.regions is not None and len(self.comparison.regions):
            report = RegionReport(results, self.comparison, self._labels, palette, comparison_count)
            table = self._build_region_table("Strongest regions", report.regions)
            blocks += [
                *report.build_heatmap(f"{self._stem}.heatmap"),
                *self._build_region_chart(report.regions.head(_TOP_ROWS), results, palette),
                RegionExplorer(table, report.build_explorer_data),
            ]
        blocks += self._build_gene_set_table()
        if (large_blocks := self.comparison.blocks) is not None and len(large_blocks):
            by_size = large_blocks.sort_values("block_size", ascending=False)
            blocks.append(self._build_region_table("Largest hypomethylated blocks", by_size))
        return Section(self.title, blocks)

    def _build_test_charts(self) -> Iterator[Chart]:
        summary, units = self._summary, self.comparison.unit + "s"
        if not summary.tested_count:
            return
        labels = (*self._labels.directions, "not significant")
        caption = f"Effect size against significance. Coloured {units} are significant."
        volcano_labels, regions = labels, self.comparison.regions
        if regions is not None and "chrom" in regions:
            volcano_labels = (*self._labels.directions, f"other {units}")
            caption = (
                "Effect size against significance. Each coloured point is a called region, with "
                f"the region's p-value; grey points are single {units} outside those regions."
            )
        volcano = figures.plot_point_cloud(
            summary.volcano,
            self._labels.effect,
            "−log10 p-value",
            volcano_labels,
            centered=True,
            call_size=3.4,
        )
        yield Chart(f"{self._stem}.volcano", "Volcano plot", caption, volcano)
        if summary.by_depth.size:
            yield Chart(
                f"{self._stem}.ma",
                "MA plot",
                "Fold change in reads against depth, for each window. The points should be "
                "centred on 0, unless methylation shifts across the genome.",
                figures.plot_point_cloud(
                    summary.by_depth, "log2 mean fragments", "log2 fold change", labels
                ),
            )
        yield Chart(
            f"{self._stem}.pvalues",
            "P-values",
            "Chance alone gives the dashed line, and true differences a peak on the left. Low "
            "counts give a rise on the right.",
            figures.plot_pvalue_histogram(summary.histogram, units),
        )

    def _build_enrichment_chart(self) -> Iterator[Chart]:
        if (table := self.comparison.enrichment) is None:
            return
        table = _add_matched_fold(table).dropna(subset="fold_enrichment")
        is_set = table["category"] == FEATURES
        sets = table[is_set].sort_values("pvalue")["feature"].drop_duplicates()
        rows = pd.concat(
            [table[~is_set], *(table[is_set & (table["feature"] == f)] for f in sets[:_TOP_SETS])]
        )
        if rows.empty:
            return
        caption = (
            f"How much more often a called {self.comparison.unit} lies in each feature than a "
            "tested one does. Pale bars are not significant."
        )
        if _is_matched(table):
            caption += f" Bars compare with {_MATCHED_BACKGROUND}, and circles with all windows."
        if len(sets) > _TOP_SETS:
            caption += f" The {_TOP_SETS} most significant of {len(sets):,} sets are shown."
        figure = figures.plot_enrichment(rows, self._labels.directions, self.fdr)
        yield Chart(f"{self._stem}.enrichment", "Feature enrichment", caption, figure)

    def _build_region_chart(
        self, top: pd.DataFrame, results: Results, palette: Palette
    ) -> Iterator[Chart]:
        if "chrom" not in top:
            return
        regions = Intervals.from_frame(top)
        flank = np.maximum(regions.end - regions.start, _MIN_FLANK)
        spans = expand_intervals(regions, flank, flank)
        # A region that is visible in the view of a stronger region is not plotted again.
        view, visible = OverlapIndex(regions).find_pairs(spans)
        selected = np.setdiff1d(view, visible[view < visible])[:_TOP_PLOTS]
        titles = [
            (f"near {row['nearest_gene']}\n" if row.get("nearest_gene") else "")
            + format_region(row["chrom"], row["start"], row["end"])
            for row in top.iloc[selected].to_dict("records")
        ]
        views = build_region_views(results, spans[selected], titles, [self.comparison])
        if views[0].profiles:
            limit = f" (up to {MAX_SAMPLES})" if len(results.samples) > MAX_SAMPLES else ""
            yield Chart(
                f"{self._stem}.top_regions",
                "The strongest regions, close up",
                f"Thin lines are samples{limit}, and thick lines whole groups. Called regions are "
                "shaded.",
                plot_regions([view.trim_flanks() for view in views], palette, panel_height=1.1),
            )

    def _build_region_table(self, title: str, regions: pd.DataFrame) -> Table:
        """Build a table of the first of `regions`."""
        names = [name for name in ANNOTATION_TITLES if name in regions and name != "genes"]
        effect_format = "+.2f" if self.comparison.tests.metadata.get("tested") else "+.2g"
        columns = [TableColumn(self._labels.effect), TableColumn("FDR")]
        columns += [TableColumn(ANNOTATION_TITLES[name], numeric=False) for name in names]
        notes = []
        if len(regions) > _TOP_ROWS:
            notes.append(f"The first {_TOP_ROWS} of {len(regions):,}.")
        if "chrom" in regions:
            columns = [TableColumn("Region", numeric=False), TableColumn("Size"), *columns]
            notes.append("Positions count from 1, as in a genome browser.")
        rows = []
        for row in regions.head(_TOP_ROWS).to_dict("records"):
            texts = [
                format_number(row[self.comparison.change], effect_format),
                format_pvalue(row["fdr"]),
            ]
            texts += [row[n] if isinstance(row[n], str) and row[n] else MISSING_TEXT for n in names]
            if "chrom" in row:
                location = format_region(row["chrom"], row["start"], row["end"])
                texts = [location, format_length(row["end"] - row["start"]), *texts]
            rows.append(list(map(Cell, texts)))
        return Table(title, columns, rows, " ".join(notes))

    def _build_gene_set_table(self) -> Iterator[Table]:
        if (table := self.comparison.gene_sets) is None or not table["called_genes"].any():
            return
        columns = [
            TableColumn("Gene set", numeric=False),
            TableColumn("Direction", numeric=False),
            TableColumn("Tested", description="The set's genes that overlap a tested locus."),
            TableColumn("Called", description="Those that overlap a region of this direction."),
            TableColumn("Expected", description="Given their tested loci, length and CpG content."),
            TableColumn("P-value"),
            TableColumn("FDR"),
            TableColumn("Genes", numeric=False),
        ]
        rows = [
            [
                Cell(row["gene_set"]),
                Cell(self._directions[row["direction"]]),
                *(Cell(f"{row[name]:,.0f}") for name in ("tested_genes", "called_genes")),
                Cell(format_number(row["expected_genes"], ",.1f")),
                *(Cell(format_pvalue(row[name])) for name in ("pvalue", "fdr")),
                Cell(format_list(row["genes"].split(","), _MAX_LISTED_GENES)),
            ]
            for row in table[table["called_genes"] > 0].head(_TOP_ROWS).to_dict("records")
        ]
        note = (
            f"The lowest p-values among {format_count(table['gene_set'].nunique(), 'gene set')}. "
            f"Only those with an FDR of {self.fdr:g} or less are significant."
        )
        yield Table("Gene set enrichment", columns, rows, note)


def _add_matched_fold(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with the fold that is tested. Tables of version 0.1 have only one fold."""
    if _MATCHED_FOLD in table:
        return table
    return table.assign(**{_MATCHED_FOLD: table["fold_enrichment"]})


def _is_matched(table: pd.DataFrame) -> bool:
    """Return whether an enrichment table's background was matched on any covariate."""
    folds = table[["fold_enrichment", _MATCHED_FOLD]].to_numpy(float).T
    return not np.allclose(folds[0], folds[1], equal_nan=True)
