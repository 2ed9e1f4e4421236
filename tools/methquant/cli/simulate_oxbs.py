from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.stage import Stage
from methquant.settings.base import declare_output_directory
from methquant.settings.simulate_oxbs import OxbsStudySettings


@dataclass(frozen=True, kw_only=True)
class SimulateOxbs(Stage):
    """Simulate paired BS and oxBS sequencing of control and treated samples.

    Writes samples.csv, a Bismark coverage file for each library, controls.bed and the truth.

    Example:
      methquant simulate oxbs --outdir study --sites 100000 --depth 30
    """

    settings: OxbsStudySettings
    outdir: Path = declare_output_directory(
        ..., "Study", "Directory for the study.", file_name="study"
    )

    def run(self) -> None:
        from methquant.simulate.oxbs import OxbsStudy
        from methquant.simulate.oxbs_files import write_oxbs_study

        write_oxbs_study(OxbsStudy(self.settings), self.outdir)
