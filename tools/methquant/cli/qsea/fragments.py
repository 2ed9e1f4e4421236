from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.shared_options import declare_qsea_samples
from methquant.cli.framework.stage import Stage
from methquant.settings.base import declare_input_file, declare_output_file
from methquant.settings.classification import FragmentSettings


@dataclass(frozen=True, kw_only=True)
class QseaFragments(Stage):
    """Tabulate the short-fragment fraction in large bins, as features for `qsea train`.

    Example:
      methquant qsea fragments --samples samples.csv --library N.parquet --library T.parquet \\
        --output fragment_features.tsv
    """

    samples: Path = declare_qsea_samples()
    library: tuple[Path, ...] = declare_input_file(
        ..., "Counted libraries", "An enriched library from `qsea count`.", formats=("parquet",)
    )
    settings: FragmentSettings
    output: Path = declare_output_file(
        ...,
        "Fragment features",
        "A fraction per bin and sample.",
        file_name="fragment_features.tsv",
    )

    def run(self) -> None:
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.cohort import open_libraries
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.classification.fragments import compute_fragment_features

        files, _ = open_libraries(read_sheet(self.samples), self.library)
        bins = {sample: file.read_bins() for sample, file in files.items()}
        write_tsv(self.output, compute_fragment_features(bins, **self.settings.get_values()))
