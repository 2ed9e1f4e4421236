from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.qsea.comparison import ComparingStage
from methquant.settings.base import declare_output_directory
from methquant.settings.dmr import DmrSettings

if TYPE_CHECKING:
    from methquant.io.stage_files.base import StageFile
    from methquant.qsea.dmr.find import GroupComparison


@dataclass(frozen=True, kw_only=True)
class QseaDmr(ComparingStage):
    """Find differentially methylated windows and regions.

    Each contrast gives NAME.windows.parquet and NAME.regions.tsv. With one group, or no
    replicates, the command says so and leaves the directory empty.

    Example:
      methquant qsea dmr --counts counts.parquet --profiles profiles.parquet \\
        --samples samples.csv --design '~ patient + group' --output dmr
    """

    settings: DmrSettings
    output: Path = declare_output_directory(
        ..., "Differential methylation", "Directory for the windows and regions.", file_name="dmr"
    )

    def compare(self, comparison: GroupComparison, counts: StageFile) -> None:
        from methquant.io.stage_files.tests import WINDOW_TESTS, write_differences
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.methylation.global_signal import compare_global_signal

        write_differences(
            self.output,
            comparison.contrasts,
            (
                comparison.test_contrast(contrast, self.settings)
                for contrast in comparison.contrasts
            ),
            WINDOW_TESTS,
            "windows",
            parameters=self.get_parameters(),
            grid=counts.metadata["grid"],
            study=counts.metadata["study"],
            samples=comparison.signal.samples,
        )
        if not (self.settings.published or self.settings.chip):
            signal = comparison.signal
            table = compare_global_signal(signal.study, signal.samples, comparison.contrasts)
            write_tsv(self.output / "global.tsv", table)
