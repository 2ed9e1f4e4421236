from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.framework.stage import Stage
from methquant.core.errors import add_error_context
from methquant.settings.base import declare_input_file, declare_output_file
from methquant.settings.calibration import CalibrationSettings

if TYPE_CHECKING:
    from methquant.qsea.calibration.known_levels import KnownLevels
    from methquant.qsea.study import Study


@dataclass(frozen=True, kw_only=True)
class CalibrateOptions(CalibrationSettings):
    reference_levels: Path | None = declare_input_file(
        None,
        "Reference methylation levels",
        "Table of chrom, start, end and one or more columns of levels from 0 to 1, such as a "
        "public cohort's. Windows that are methylated throughout it calibrate the study.",
        formats=("tabular", "csv", "bed", "bedgraph"),
        section="Calibration",
    )


@dataclass(frozen=True, kw_only=True)
class QseaCalibrate(Stage):
    """Fit each sample's enrichment profile: the reads that full methylation yields, by CpG density.

    Example:
      methquant qsea calibrate --counts counts.parquet --output profiles.parquet
    """

    options: CalibrateOptions
    counts: Path = declare_input_file(
        ..., "Normalised counts", "Output of `qsea normalize`.", formats=("parquet",)
    )
    bisulfite: tuple[Path, ...] = declare_input_file(
        (),
        "Bisulfite calls",
        "Output of `oxbs import` for a sample of the study, under the same sample name.",
        formats=("parquet",),
        section="Calibration",
    )
    output: Path = declare_output_file(
        ..., "Enrichment profiles", "The fitted profiles.", file_name="profiles.parquet"
    )
    libraries: Path | None = declare_output_file(
        None,
        "Library table",
        "Size, background, curve and QC of each sample.",
        file_name="libraries.tsv",
    )

    def run(self) -> None:
        from methquant.io.stage_files.base import StageFile
        from methquant.io.stage_files.counts import STUDY, read_study
        from methquant.io.stage_files.profiles import write_profiles
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.calibration.calibrate import (
            build_library_table,
            calibrate,
            make_empty_profiles,
        )

        stored = StageFile(self.counts, STUDY)
        study = read_study(stored)
        known = None if self.options.chip else self._read_known_levels(study)
        if self.options.chip:
            profiles = make_empty_profiles(study)
        else:
            with add_error_context(self.counts):
                profiles = calibrate(
                    study,
                    known,
                    published=self.options.published,
                    spikes=self.options.calibration == "spikes",
                    spike_factor=self.options.spike_factor,
                )
            profiles = replace(profiles, control=self.options.sssi_sample)
        write_profiles(self.output, profiles, stored, self.get_parameters())
        if self.libraries:
            write_tsv(self.libraries, build_library_table(study, profiles))

    def _read_known_levels(self, study: Study) -> KnownLevels | None:
        from methquant.qsea.calibration import known_levels

        source = self.options.resolve_calibration_source(
            bool(self.bisulfite), bool(self.options.reference_levels)
        )
        if source == "sssi" and self.options.sssi_sample:
            with add_error_context(self.counts):
                return known_levels.sssi_levels(study, self.options.sssi_sample)
        if source in ("blind", "spikes"):
            return None
        from methquant.io.inputs.known_levels import read_bisulfite_levels, read_reference_chunks

        if source == "reference" and self.options.reference_levels:
            chunks = read_reference_chunks(self.options.reference_levels, study.windows.contigs)
            with add_error_context(self.options.reference_levels):
                return known_levels.reference_levels(study.windows, chunks)
        levels = read_bisulfite_levels(self.bisulfite, study.windows, study.samples)
        return known_levels.bisulfite_levels(levels)
