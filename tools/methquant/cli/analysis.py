from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import declare_qsea_samples
from methquant.cli.framework.stage import Stage
from methquant.core.errors import InputError
from methquant.settings.assays import ASSAYS
from methquant.settings.base import declare_output_file


@dataclass(frozen=True, kw_only=True)
class DetectAnalysis(Stage):
    """Detect from a sample sheet's columns whether it is for qsea or for oxbs.

    Example:
      methquant analysis --samples samples.csv --output analysis.txt
    """

    samples: Path = declare_qsea_samples()
    output: Path = declare_output_file(
        ..., "Analysis", "The word qsea or oxbs.", file_name="analysis.txt"
    )

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import read_sheet

        columns = set(read_sheet(self.samples).table.columns)
        enriched = bool(columns & {"file_name", "fastq_1"})
        converted = bool(columns & set(ASSAYS))
        if enriched and converted:
            raise InputError(
                f"{self.samples} has columns for both analyses; keep file_name for qsea, or bs "
                "and oxbs for oxbs"
            )
        if not enriched and not converted:
            raise InputError(
                f"{self.samples} names no data; add a file_name or fastq_1 column for qsea, or "
                "bs and oxbs columns for oxbs"
            )
        self.output.write_text("qsea\n" if enriched else "oxbs\n")
