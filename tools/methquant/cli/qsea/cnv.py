from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import (
    declare_allow_subset,
    declare_cnv,
    declare_qsea_samples,
    get_cnv_file,
)
from methquant.cli.framework.stage import Stage
from methquant.core.errors import OptionError
from methquant.settings.base import Settings, declare_input_file, declare_output_file
from methquant.settings.cnv import CnvSettings
from methquant.settings.normalize import SUBSET_HELP


@dataclass(frozen=True, kw_only=True)
class CohortOptions(Settings):
    samples: Path = declare_qsea_samples()
    library: tuple[Path, ...] = declare_input_file(
        (), "Counted libraries", "An enriched library from `qsea count`.", formats=("parquet",)
    )
    input_library: tuple[Path, ...] = declare_input_file(
        (),
        "Counted input libraries",
        "An input library from `qsea count`, under the name of its sample.",
        formats=("parquet",),
    )


@dataclass(frozen=True, kw_only=True)
class CnvOptions(CnvSettings):
    cnv: Path | None = declare_cnv()
    allow_subset: bool = declare_allow_subset(SUBSET_HELP)


@dataclass(frozen=True, kw_only=True)
class QseaCnv(Stage):
    """Call copy number from input libraries or CpG-free fragments.

    A sample without an input library is called from those fragments of its enriched library
    that hold no CpG. The bins are those of `qsea count --cnv-window`.

    Example:
      methquant qsea cnv --samples samples.csv --library N.parquet --library T.parquet \\
        --output cnv.tsv
    """

    cohort: CohortOptions
    options: CnvOptions
    output: Path = declare_output_file(
        ..., "Copy number", "A log2 ratio per bin and sample.", file_name="cnv.tsv"
    )

    def run(self) -> None:
        from methquant.io.inputs.cnv import read_cnv
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.cohort import find_excluded_samples, open_libraries
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.cnv.call import call_cnv, make_neutral_cnv

        sheet = read_sheet(self.cohort.samples)
        if cnv_file := get_cnv_file(self.options.cnv):
            write_tsv(self.output, read_cnv(cnv_file, sheet.samples))
            return
        if not self.cohort.library and not self.cohort.input_library:
            raise OptionError("give --library or --input-library, or calls with --cnv")
        enriched, inputs = (
            {sample: file.read_bins() for sample, file in files.items()}
            for files in open_libraries(sheet, self.cohort.library, self.cohort.input_library)
        )
        paths = [*self.cohort.library, *self.cohort.input_library]
        find_excluded_samples(sheet, paths, allow_subset=self.options.allow_subset)
        if self.options.cnv:
            calls = make_neutral_cnv(enriched | inputs, sheet.samples)
        else:
            options = CnvSettings.from_settings(self).get_parameters()
            calls = call_cnv(enriched, sheet.covariates, inputs, **options)
        write_tsv(self.output, calls)
