from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.shared_options import TABLE_FORMATS
from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError, add_error_context
from methquant.settings.base import (
    Settings,
    declare_input_file,
    declare_option,
    declare_output_file,
)
from methquant.settings.panel import LIQUID_BIOPSY_SECTION

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class DeconvolveOptions(Settings):
    reference_counts: Path | None = declare_input_file(
        None,
        "Reference samples for deconvolution",
        "The counts.parquet of samples in at least two groups, such as tumours and normals. "
        "Gives each sample's fraction of each group.",
        formats=("parquet",),
        section=LIQUID_BIOPSY_SECTION,
    )
    background_group: str | None = declare_option(
        None,
        "Background group of the reference",
        "The group that the others are mixed into. By default, the one named like 'normal' or "
        "'control', or else the largest.",
        section=LIQUID_BIOPSY_SECTION,
    )
    atlas: Path | None = declare_input_file(
        None,
        "Methylation atlas",
        "Table of chrom, start, end and a column of beta values per cell type. Gives each "
        "sample's fraction of each cell type.",
        formats=TABLE_FORMATS,
        section=LIQUID_BIOPSY_SECTION,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reference_counts and self.atlas:
            raise OptionError("give either --reference-counts or --atlas, not both")
        if self.background_group and not self.reference_counts:
            raise OptionError("--background-group needs --reference-counts")


@dataclass(frozen=True, kw_only=True)
class QseaDeconvolve(Stage):
    """Estimate tumour or cell-type fractions, with 95% intervals and detection limits.

    Give reference samples, or an atlas and the samples' profiles. For research use only.

    Example:
      methquant qsea deconvolve --counts counts.parquet \\
        --reference-counts reference/counts.parquet --output fractions.tsv
      methquant qsea deconvolve --counts counts.parquet --atlas atlas.tsv \\
        --profiles profiles.parquet --output fractions.tsv
    """

    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    options: DeconvolveOptions
    profiles: Path | None = declare_input_file(
        None,
        "Enrichment profiles",
        "Output of `qsea calibrate`. Only --atlas needs it.",
        formats=("parquet",),
    )
    output: Path = declare_output_file(
        ..., "Fractions", "A fraction per sample and component.", file_name="fractions.tsv"
    )

    def run(self) -> None:
        from methquant.io.tables.writer import write_tsv

        if self.options.reference_counts:
            fractions = self._deconvolve_reference(self.options.reference_counts)
        elif self.options.atlas and self.profiles:
            fractions = self._deconvolve_atlas(self.options.atlas, self.profiles)
        else:
            raise OptionError("give either --reference-counts, or --atlas and --profiles")
        write_tsv(self.output, fractions)

    def _deconvolve_reference(self, reference_path: Path) -> pd.DataFrame:
        from methquant.io.stage_files.counts import read_study
        from methquant.qsea.deconvolution.reference import deconvolve_reference

        study, reference = read_study(self.counts), read_study(reference_path)
        group = self.options.background_group
        with add_error_context(reference_path):
            return deconvolve_reference(study, reference, background_group=group)

    def _deconvolve_atlas(self, atlas_path: Path, profiles_path: Path) -> pd.DataFrame:
        from methquant.io.inputs.atlas import read_atlas
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.counts import STUDY, read_study
        from methquant.io.stage_files.profiles import read_profiles
        from methquant.qsea.deconvolution.atlas import deconvolve_atlas

        stored = StageFile(self.counts, STUDY)
        study, profiles = read_study(stored), read_profiles(profiles_path, stored)
        atlas = read_atlas(atlas_path)
        with add_error_context(atlas_path):
            return deconvolve_atlas(study, profiles, atlas)
