from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from methquant.cli.framework.result_options import ResultOptions
from methquant.cli.framework.stage import Stage
from methquant.settings.base import (
    Settings,
    declare_option,
    declare_output_directory,
    declare_output_file,
)


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Settings):
    title: str | None = declare_option(
        None, "Report title", "The study's name, to head the report.", section="Outputs"
    )
    excluded_sample: tuple[str, ...] = declare_option(
        (),
        "Excluded samples",
        "The name of a sample that was left out before the analysis, for the report to list.",
        section="Outputs",
    )


@dataclass(frozen=True, kw_only=True)
class Report(Stage):
    """Write one self-contained report of a study: QC, findings, figures and methods.

    It shows whatever its results hold, of either analysis.

    Example:
      methquant report --result counts.parquet --result profiles.parquet \\
        --result methylation.parquet --output report.html --multiqc multiqc
    """

    options: ReportOptions
    inputs: ResultOptions
    figure_format: Literal["svg", "png", "pdf"] = declare_option(
        "svg", "Figure format", "Format of the files in --figures.", section="Outputs"
    )
    output: Path = declare_output_file(
        ..., "Report", "The report as HTML.", file_name="report.html"
    )
    pdf: Path | None = declare_output_file(
        None, "Report as PDF", "The same report as PDF.", file_name="report.pdf"
    )
    figures: Path | None = declare_output_directory(
        None, "Figures", "Directory for each figure as a file.", file_name="figures"
    )
    multiqc: Path | None = declare_output_directory(
        None, "MultiQC content", "Directory for MultiQC custom content.", file_name="multiqc"
    )

    workbook: Path | None = declare_output_file(
        None,
        "Workbook",
        "QC, regions, genes, enrichment and PCA as an Excel workbook.",
        file_name="results.xlsx",
    )
    pca: Path | None = declare_output_file(
        None, "PCA coordinates", "Each sample's principal components.", file_name="pca.tsv"
    )

    def run(self) -> None:
        from methquant.io.tables.writer import write_tsv
        from methquant.report.build import build_document
        from methquant.report.render.html import write_html
        from methquant.report.render.multiqc import write_multiqc
        from methquant.results.result_set import Results

        document = build_document(
            Results(self.inputs.result, self.inputs.samples, min_evidence=self.inputs.min_evidence),
            title=self.options.title,
            excluded_samples=self.options.excluded_sample,
        )
        write_html(self.output, document)
        if self.figures:
            for chart in document.charts:
                figure = self.figures / f"{chart.name}.{self.figure_format}"
                figure.write_bytes(chart.figure.render_image(self.figure_format))
        if self.multiqc:
            write_multiqc(self.multiqc, document.multiqc)
        if self.pca:
            write_tsv(self.pca, document.pca_scores)
        if self.workbook:
            from methquant.report.render.workbook import write_workbook

            write_workbook(self.workbook, document)
        if self.pdf:
            from methquant.report.render.pdf import write_pdf

            write_pdf(self.pdf, document)
