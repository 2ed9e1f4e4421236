from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.annotate import GeneOptions
from methquant.cli.framework.shared_options import (
    TABLE_FORMATS,
    declare_samples,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import InputError, OptionError, add_error_context, format_items
from methquant.settings.base import (
    declare_input_file,
    declare_option,
    declare_output_directory,
)

if TYPE_CHECKING:
    import pandas as pd

    from methquant.io.inputs.sample_sheet import Sheet
    from methquant.io.stage_files.base import StageFile

_SECTION = "Other measurements"


@dataclass(frozen=True, kw_only=True)
class CompareOptions(GeneOptions):
    expression: Path | None = declare_input_file(
        None,
        "Gene expression",
        "Table with a column of gene names or identifiers, and a column per sample, to "
        "correlate with the methylation of promoters. Needs --genes.",
        formats=TABLE_FORMATS,
        section=_SECTION,
    )
    pair_by: str | None = declare_option(
        None,
        "Column that pairs samples",
        "A column of the sheet, such as patient. Differences between samples that share its "
        "value are compared with the bisulfite data too.",
        section=_SECTION,
    )
    min_calls: int = declare_option(
        20,
        "Least bisulfite depth",
        "Calls that a window needs to be compared with bisulfite data.",
        section=_SECTION,
        low=1,
    )

    def check_comparison(self, sheet: Sheet | None) -> dict[str, str]:
        """Refuse options that do not go together, and return each sample's value of --pair-by."""
        from methquant.io.tables.reader import normalize_column_name

        if self.expression and not self.genes:
            raise OptionError("--expression needs --genes, which places the promoters")
        if not self.pair_by:
            return {}
        if sheet is None:
            raise OptionError("--pair-by needs --samples")
        for column in sheet.covariates:
            if normalize_column_name(str(column)) == normalize_column_name(self.pair_by):
                return dict(zip(sheet.samples, sheet.table[column], strict=True))
        raise OptionError(
            f"--pair-by: {sheet.path} has no column '{self.pair_by}', only "
            f"{format_items(sheet.covariates)}"
        )


@dataclass(frozen=True, kw_only=True)
class Compare(Stage):
    """Compare methylation levels with bisulfite data, or with the expression of genes.

    Example:
      methquant compare --methylation methylation.parquet --bisulfite P1T.calls.parquet \\
        --output comparison
    """

    options: CompareOptions
    methylation: Path = declare_input_file(
        ..., "Methylation levels", "Output of `qsea methylation`.", formats=("parquet",)
    )
    bisulfite: tuple[Path, ...] = declare_input_file(
        (),
        "Bisulfite calls",
        "Output of `oxbs import` for a sample of the study, under the same sample name.",
        formats=("parquet",),
    )
    samples: Path | None = declare_samples(None, "Needed only to find the pairs of --pair-by.")
    output: Path = declare_output_directory(
        ...,
        "Comparison",
        "Gets agreement.tsv for --bisulfite, and expression.tsv for --expression.",
        file_name="comparison",
    )

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.methylation import METHYLATION
        from methquant.io.tables.writer import write_tsv

        if not self.bisulfite and not self.options.expression:
            raise OptionError("give --bisulfite or --expression, to compare the levels with")
        pairs = self.options.check_comparison(read_sheet(self.samples) if self.samples else None)
        stored = StageFile(self.methylation, METHYLATION)
        if self.bisulfite:
            write_tsv(self.output / "agreement.tsv", self._compare_bisulfite(stored, pairs))
        if self.options.expression:
            write_tsv(
                self.output / "expression.tsv",
                self._compare_expression(stored, self.options.expression),
            )

    def _compare_bisulfite(self, stored: StageFile, pairs: dict[str, str]) -> pd.DataFrame:
        from methquant.io.inputs.known_levels import read_bisulfite_levels
        from methquant.qsea.validation import agreement

        samples = stored.metadata["samples"]
        truth = read_bisulfite_levels(
            self.bisulfite, stored.read_intervals(), samples, self.options.min_calls
        )
        return agreement({s: stored.read_column(f"{s}_beta") for s in truth}, truth, pairs)

    def _compare_expression(self, stored: StageFile, path: Path) -> pd.DataFrame:
        from functools import partial

        import pandas as pd

        from methquant.io.inputs.expression import read_expression
        from methquant.qsea.validation import compute_promoter_levels, expression_links

        samples = stored.metadata["samples"]
        genes = self.options.read_genes(tuple(stored.metadata["contigs"]))
        assert genes
        expression = read_expression(path, samples, genes)
        rows = expression.index.to_numpy()
        promoters = genes.get_promoters(self.options)[rows]
        chunks = ((part, stored.read_intervals(part)) for part in stored.list_row_groups())
        readers = {sample: partial(stored.read_column, f"{sample}_beta") for sample in samples}
        levels = compute_promoter_levels(promoters, chunks, readers)
        with add_error_context(path):
            links = expression_links(levels, expression)
        if not links["samples"].any():
            raise InputError(
                f"no promoter of {self.options.genes} has a level; check its genome build"
            )
        names = pd.DataFrame({"gene": genes.name[rows], "gene_id": genes.id[rows]})
        table = names.join([promoters.to_frame(), links])
        return table.sort_values(["pvalue", "beta_range"], ascending=[True, False], kind="stable")
