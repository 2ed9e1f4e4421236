"""Principal components, their association with the sample sheet, and possible batch effects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from methquant.core.typing import Floats
from methquant.report.document import (
    MISSING_TEXT,
    Block,
    Cell,
    Chart,
    Section,
    Table,
    TableColumn,
    format_list,
    format_pvalue,
)
from methquant.report.figures.palette import Palette
from methquant.report.figures.samples import plot_pca
from methquant.results.result_set import Results
from methquant.stats import pca
from methquant.stats.fdr import adjust_pvalues

_LEADING_COMPONENTS, _TABLE_COMPONENTS = 3, 5
_MAX_FDR, _MIN_R_SQUARED, _MIN_VARIANCE_FRACTION = 0.05, 0.25, 0.05
_MAX_BATCH_CHARTS = 3


class PcaInput(NamedTuple):
    """`values` (samples × loci) of a `measure` such as 5hmC. `name` is its figure's file stem."""

    name: str
    measure: str
    values: Floats
    samples: Sequence[str]
    unit: str


class PcaReport:
    """The PCA of one measure. `associations` has a `role` for each column of the sheet."""

    def __init__(
        self, source: PcaInput, components: pca.PrincipalComponents, results: Results
    ) -> None:
        self.source, self.components = source, components
        self.covariates = pca.parse_covariates(results.covariates.loc[list(source.samples)])
        self._tested = {c.tests.metadata["column"] for c in results.comparisons}
        designs = " ".join(c.parameters["design"] for c in results.comparisons) or "group"
        terms = {term.strip("`").casefold() for term in re.findall(r"`[^`]*`|[\w.]+", designs)}
        self._design = [name for name in self.covariates if str(name).casefold() in terms]
        table = pca.compute_associations(components.scores, self.covariates)
        table.insert(1, "variance_fraction", table["component"].map(components.variance_fraction))
        roles = {name: self._classify_column(str(name)) for name in self.covariates}
        self.associations = table.assign(role=table["column"].map(roles))
        self._batch_effects = self._select_batch_effects()

    def _select_batch_effects(self) -> pd.DataFrame:
        """Select the associations of leading components with columns that the design ignores."""
        table = self.associations
        fractions = self.components.variance_fraction.head(_LEADING_COMPONENTS)
        leading = fractions.index[fractions >= min(_MIN_VARIANCE_FRACTION, fractions.max() / 2)]
        columns = [name for name in self.covariates if not self._is_adjusted(str(name))]
        table = table[table["component"].isin(leading) & table["column"].isin(columns)]
        is_significant = adjust_pvalues(table["pvalue"].to_numpy(float)) <= _MAX_FDR
        selected = table[is_significant & (table["r_squared"] >= _MIN_R_SQUARED)]
        return selected.sort_values("component", kind="stable")

    def _find_enclosing_factors(self, name: str) -> list[str]:
        """Return the design columns within whose levels the column `name` is constant."""
        column = self.covariates[name]
        return [str(f) for f in self._design if pca.is_nested(column, self.covariates[f])]

    def _is_adjusted(self, name: str) -> bool:
        return name in self._design or bool(set(self._find_enclosing_factors(name)) - self._tested)

    def _find_confounded_factors(self, name: str) -> list[str]:
        """Return the tested columns that determine the column `name`, or that it determines."""
        column = self.covariates[name]
        tested = self.covariates[[factor for factor in self._design if factor in self._tested]]
        return [
            str(factor)
            for factor, values in tested.items()
            if pca.is_nested(column, values) or pca.is_nested(values, column)
        ]

    def _classify_column(self, name: str) -> str:
        if name in self._design:
            return "in the design"
        if self._is_adjusted(name):
            return f"covered by {format_list(self._find_enclosing_factors(name))}"
        if confounded := self._find_confounded_factors(name):
            return f"confounded with {format_list(confounded)}"
        return "outside the design"

    def describe_findings(self) -> Iterator[str]:
        for row in self._batch_effects.drop_duplicates("column").to_dict("records"):
            if confounded := self._find_confounded_factors(row["column"]):
                advice = (
                    f"It is confounded with {format_list(confounded)}, so the comparison cannot "
                    "separate their effects."
                )
            else:
                advice = "If it is a technical or nuisance factor, add it to the design."
            yield (
                f"Possible batch effect: {row['column']} is outside the design but explains "
                f"{row['r_squared']:.0%} of {row['component']}, which holds "
                f"{row['variance_fraction']:.0%} of the variance in {self.source.measure} "
                f"(p = {format_pvalue(row['pvalue'])}). {advice}"
            )

    def build_charts(self, palette: Palette) -> Iterator[Chart]:
        source, components = self.source, self.components
        colorings = palette.build_colorings(self.covariates)
        yield Chart(
            source.name,
            f"Principal components of {source.measure}",
            f"Similar samples lie close together. From the {source.unit}s that vary most (up to "
            f"{pca.MAX_LOCI:,}), without the sex chromosomes.",
            plot_pca(components, colorings, "PC2"),
        )
        by_name = {coloring.name: coloring for coloring in colorings}
        effects = self._batch_effects.drop_duplicates("column").head(_MAX_BATCH_CHARTS)
        for number, row in enumerate(effects.to_dict("records"), 1):
            y_component = "PC2" if row["component"] == "PC1" else row["component"]
            yield Chart(
                f"{source.name}.covariate_{number}",
                f"Principal components of {source.measure} by {row['column']}",
                f"{row['column']} is outside the design, and explains {row['r_squared']:.0%} of "
                f"{row['component']}.",
                plot_pca(components, [by_name[row["column"]]], y_component),
            )

    def build_tables(self) -> Iterator[Block]:
        if self.associations.empty:
            return
        fractions = self.components.variance_fraction.head(_TABLE_COMPONENTS)
        columns = [TableColumn("Column", False), TableColumn("Role", False)]
        columns += [TableColumn(f"{name} ({value:.0%})") for name, value in fractions.items()]
        rows = []
        for name, tests in self.associations.groupby("column", sort=False):
            cells = [Cell(str(name)), Cell(tests["role"].iloc[0])]
            for index, row in tests.head(_TABLE_COMPONENTS).iterrows():
                text = f"{row['r_squared']:.2f}{' *' if row['fdr'] <= _MAX_FDR else ''}"
                status = "warn" if index in self._batch_effects.index else None
                cells.append(Cell(MISSING_TEXT if pd.isna(row["r_squared"]) else text, status))
            rows.append(cells)
        yield Table(
            f"Association of the sample sheet with the components of {self.source.measure}",
            columns,
            rows,
            "Each value is the fraction of a component's variance that a column explains (R²); "
            f"* marks an FDR of {_MAX_FDR:.0%} or less, and yellow a possible batch effect. A "
            "column with many levels has a high R² by chance. Percentages are shares of the total "
            "variance.",
        )


def build_pca_reports(sources: Sequence[PcaInput], results: Results) -> list[PcaReport]:
    """Return a report for each of `sources` that has principal components."""
    return [
        PcaReport(source, components, results)
        for source in sources
        if (components := pca.compute_pca(source.values, source.samples)) is not None
    ]


def build_pca_section(reports: Sequence[PcaReport], palette: Palette) -> Section:
    blocks: list[Block] = [chart for report in reports for chart in report.build_charts(palette)]
    blocks += [table for report in reports for table in report.build_tables()]
    return Section("PCA and batch effects", blocks)


def concatenate_scores(reports: Sequence[PcaReport]) -> pd.DataFrame:
    """Return the table of pca.tsv: `sample`, `measure` and a column per component."""
    tables = [
        report.components.scores.assign(measure=report.source.measure).reset_index()
        for report in reports
    ]
    table = (
        pd.concat(tables) if tables else pd.DataFrame(columns=["sample", "PC1", "PC2", "measure"])
    )
    return table[["sample", "measure", *table.columns.drop(["sample", "measure"])]]


def concatenate_associations(reports: Sequence[PcaReport]) -> pd.DataFrame:
    tables = {report.source.measure: report.associations for report in reports}
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=["measure"]).reset_index("measure")
