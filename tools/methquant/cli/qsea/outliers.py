from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.stage import Stage
from methquant.core.errors import add_error_context
from methquant.settings.base import declare_input_file, declare_output_directory
from methquant.settings.panel import OutlierSettings


@dataclass(frozen=True, kw_only=True)
class QseaOutliers(Stage):
    """Find the regions in which each sample departs from a panel of normals.

    Each sample that passes QC gives SAMPLE.regions.tsv.

    Example:
      methquant qsea outliers --counts counts.parquet --methylation methylation.parquet \\
        --panel panel.parquet --output outliers
    """

    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    methylation: Path = declare_input_file(
        ..., "Methylation levels", "Output of `qsea methylation`.", formats=("parquet",)
    )
    panel: Path = declare_input_file(
        ..., "Panel of normals", "Output of `qsea panel`.", formats=("parquet",)
    )
    settings: OutlierSettings
    output: Path = declare_output_directory(
        ..., "Outlier regions", "Directory for a table per sample.", file_name="outliers"
    )

    def run(self) -> None:
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.counts import STUDY, read_study
        from methquant.io.stage_files.methylation import METHYLATION
        from methquant.io.stage_files.panel import read_panel
        from methquant.io.tables.writer import make_unique_file_stems, write_tsv
        from methquant.qsea.panel.outliers import find_outliers

        stored, levels = StageFile(self.counts, STUDY), StageFile(self.methylation, METHYLATION)
        levels.require_same(stored, "study", "run `methquant qsea methylation` on these counts")
        study, panel = read_study(stored), read_panel(self.panel)
        stems = make_unique_file_stems(study.samples)
        for sample, stem, is_usable in zip(study.samples, stems, study.usable, strict=True):
            if is_usable:
                beta = levels.read_column(f"{sample}_beta")
                with add_error_context(self.panel):
                    table = find_outliers(study, panel, sample, beta, **self.settings.get_values())
                write_tsv(self.output / f"{stem}.regions.tsv", table)
