from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from methquant.cli.annotate import GeneOptions
from methquant.cli.framework.result_options import ResultOptions
from methquant.cli.framework.stage import Stage
from methquant.settings.base import declare_option, declare_output_file


@dataclass(frozen=True, kw_only=True)
class Plot(Stage):
    """Draw the levels, coverage, called regions and genes in one region of the genome.

    Example:
      methquant plot --result counts.parquet --result methylation.parquet \\
        --region chr22:19,710,000-19,725,000 --output region.png
    """

    gene_options: GeneOptions
    inputs: ResultOptions
    region: str = declare_option(
        ...,
        "Region",
        "CONTIG:START-END as a genome browser shows it, a whole contig, or a gene of --genes.",
    )
    format: Literal["png", "pdf", "svg"] = declare_option("png", "Format", "Format of the figure.")
    output: Path = declare_output_file(..., "Region plot", "The figure.", file_name="region.png")

    def run(self) -> None:
        from methquant.report.region_plot import list_contigs, plot_region
        from methquant.results.result_set import Results

        results = Results(
            self.inputs.result, self.inputs.samples, min_evidence=self.inputs.min_evidence
        )
        genes = self.gene_options.read_genes(list_contigs(results))
        figure = plot_region(results, self.region, genes=genes)
        self.output.write_bytes(figure.render_image(self.format))
