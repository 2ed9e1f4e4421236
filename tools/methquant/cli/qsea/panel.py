from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.base import (
    Settings,
    declare_input_file,
    declare_option,
    declare_output_file,
    get_options,
)
from methquant.settings.count import CountSettings
from methquant.settings.normalize import NormalizeSettings
from methquant.settings.panel import declare_panel

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet
    from methquant.qsea.methylation.estimate import WindowPrior
    from methquant.qsea.profiles import Profiles
    from methquant.qsea.study import Study


def read_panel_prior(path: Path, study: Study, profiles: Profiles) -> WindowPrior:
    """Read a panel as the prior of `qsea methylation`, and check that it fits `study`."""
    from methquant.io.stage_files.panel import read_panel
    from methquant.qsea.panel.panel import require_same_windows

    if profiles.published:
        raise OptionError("--panel needs the default model; calibrate without --published")
    panel = read_panel(path)
    require_same_windows(study, panel.windows, panel.density, str(path))
    return panel.compute_prior


@dataclass(frozen=True, kw_only=True)
class PanelOptions(Settings):
    """What `qsea normalize` needs to treat samples against a panel."""

    panel: Path | None = declare_panel()
    cnv_window: int = field(
        default=CountSettings.cnv_window,
        metadata={"option": get_options(CountSettings)["cnv_window"]},
    )

    def normalize_study(
        self,
        study: Study,
        sheet: Sheet,
        settings: NormalizeSettings,
        libraries: tuple[Sequence[Path], Sequence[Path]],
        library_factors: Mapping[str, float] | None,
        *,
        call_cnv: bool,
    ) -> Study:
        """Read the panel and the enriched and input `libraries`, and normalise `study`."""
        from methquant.io.stage_files.cohort import open_libraries
        from methquant.io.stage_files.panel import read_panel
        from methquant.qsea.panel.cnv import call_panel_cnv
        from methquant.qsea.panel.normalize import normalize_against_panel

        assert self.panel
        panel = read_panel(self.panel)
        if call_cnv:
            enriched, inputs = (
                {sample: file.read_bins() for sample, file in files.items()}
                for files in open_libraries(sheet, *libraries)
            )
            cnv = call_panel_cnv(
                study, panel, libraries=enriched, inputs=inputs, cnv_window=self.cnv_window
            )
            study = replace(study, cnv=cnv)
        return normalize_against_panel(study, panel, settings, library_factors=library_factors)


@dataclass(frozen=True, kw_only=True)
class QseaPanel(Stage):
    """Freeze normal samples as a panel, against which `qsea run --panel` treats each sample alone.

    Example:
      methquant qsea panel --counts normals/counts.parquet --output panel.parquet
    """

    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    normal_group: tuple[str, ...] = declare_option(
        (),
        "Group of normal samples",
        "The group that makes up the panel. By default, groups named like 'normal' or 'control'; "
        "with none, all samples.",
    )
    output: Path = declare_output_file(
        ..., "Panel of normals", "The frozen panel.", file_name="panel.parquet"
    )

    def run(self) -> None:
        from methquant.io.stage_files.counts import read_study
        from methquant.io.stage_files.panel import write_panel
        from methquant.qsea.panel.build import build_panel

        study = read_study(self.counts)
        with add_error_context(self.counts):
            panel = build_panel(study, normal_group=self.normal_group)
        write_panel(self.output, panel, self.get_parameters())
