from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import (
    declare_controls,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.base import declare_input_file, declare_output_file
from methquant.settings.oxbs import declare_allow_swapped, declare_control_purity


@dataclass(frozen=True, kw_only=True)
class OxbsConversion(Stage):
    """Measure conversion, over-conversion and oxidation in each library, from --controls.

    Give the libraries of one sample or of many. BS and oxBS labels that look swapped stop it.

    Example:
      methquant oxbs conversion --calls liver.bs.parquet --calls liver.oxbs.parquet \\
        --controls controls.bed --output conversion.tsv
    """

    controls: Path | None = declare_controls()
    control_purity: float = declare_control_purity()
    allow_swapped: bool = declare_allow_swapped()
    calls: tuple[Path, ...] = declare_input_file(
        ..., "Imported calls", "A library from `oxbs import`.", formats=("parquet",)
    )
    output: Path = declare_output_file(
        ..., "Conversion rates", "A row of rates for each library.", file_name="conversion.tsv"
    )

    def run(self) -> None:
        from methquant.io.inputs.conversion_rates import write_rates
        from methquant.io.stage_files.oxbs_inputs import open_libraries, read_control_counts
        from methquant.oxbs.estimation.qc import raise_if_controls_swapped
        from methquant.oxbs.sequencing.study import estimate_control_rates, list_source_files

        if self.controls is None:
            raise OptionError("give --controls: a BED file with C, 5mC or 5hmC in column 4")
        libraries = open_libraries(self.calls)
        _, counts = read_control_counts(libraries, self.controls)
        rates = estimate_control_rates(counts, self.control_purity)
        if not self.allow_swapped:
            for sample, measured in rates.items():
                with add_error_context(list_source_files(libraries[sample])):
                    raise_if_controls_swapped(sample, measured)
        write_rates(self.output, rates, counts)
