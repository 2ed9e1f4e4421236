"""The options with which `qsea run` analyses each sample against frozen references."""

from dataclasses import dataclass
from pathlib import Path

from methquant.cli.qsea.deconvolve import DeconvolveOptions
from methquant.core.errors import OptionError
from methquant.settings.base import Settings, declare_input_file, declare_option
from methquant.settings.classification import FragmentSettings
from methquant.settings.normalize import NormalizeSettings
from methquant.settings.panel import LIQUID_BIOPSY_SECTION, OutlierSettings, declare_panel


@dataclass(frozen=True, kw_only=True)
class LiquidBiopsyOptions(Settings):
    panel: Path | None = declare_panel()
    outliers: OutlierSettings
    deconvolve: DeconvolveOptions
    model: Path | None = declare_input_file(
        None,
        "Classifier",
        "The model.parquet of `qsea train`. Gives each sample's class probabilities.",
        formats=("parquet",),
        section=LIQUID_BIOPSY_SECTION,
    )
    short_fragments: bool = declare_option(
        False,
        "Fragment features",
        "Write the short-fragment fraction in large bins, for a classifier that uses it. Needs "
        "paired-end reads.",
        section=LIQUID_BIOPSY_SECTION,
    )
    fragments: FragmentSettings

    def validate_combination(
        self, normalize: NormalizeSettings, cohort_calibration: str | None, *, has_counts: bool
    ) -> None:
        """Raise for conflicting options, and for a panel or model of the wrong file type.

        `cohort_calibration` names the run's calibration if it depends on several samples.
        """
        if self.short_fragments and has_counts:
            raise OptionError("--short-fragments needs alignments, not --counts")
        inputs = self.deconvolve.reference_counts, self.deconvolve.atlas, self.model
        if normalize.chip and (any(inputs) or self.short_fragments):
            raise OptionError("the liquid biopsy options cannot be combined with --chip")
        if self.model:
            from methquant.io.stage_files.classifier import read_classifier

            if len(read_classifier(self.model).blocks) > 1 and not self.short_fragments:
                raise OptionError(f"{self.model} uses fragment features; give --short-fragments")
        if self.panel:
            from methquant.io.stage_files.base import StageFile
            from methquant.io.stage_files.panel import PANEL
            from methquant.qsea.panel.normalize import validate_panel_settings

            StageFile(self.panel, PANEL)
            validate_panel_settings(normalize)
            if cohort_calibration:
                raise OptionError(
                    f"{cohort_calibration} calibration depends on the other samples of the sheet, "
                    "so it cannot be combined with --panel; use blind or reference calibration, "
                    "or spikes with --spike-factor"
                )
