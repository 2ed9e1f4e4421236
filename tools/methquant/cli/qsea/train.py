from dataclasses import dataclass
from pathlib import Path
from typing import Any

from methquant.cli.framework.shared_options import TABLE_FORMATS, declare_samples
from methquant.cli.framework.stage import Stage
from methquant.core.errors import add_error_context
from methquant.settings.base import declare_input_file, declare_output_directory
from methquant.settings.classification import TrainSettings


def declare_feature_matrix() -> Any:
    return declare_input_file(
        ...,
        "Counts or other features",
        "Output of `qsea normalize`, or a table of chrom, start, end and a column per sample.",
        formats=("parquet", *TABLE_FORMATS),
    )


def declare_fragment_features() -> Any:
    return declare_input_file(
        None,
        "Fragment features",
        "Output of `qsea fragments`, as further features. Give it to both train and predict.",
        formats=TABLE_FORMATS,
    )


@dataclass(frozen=True, kw_only=True)
class QseaTrain(Stage):
    """Train a classifier of samples, and measure it by nested cross-validation.

    Writes model.parquet, performance.tsv and cross_validation.tsv. For research use only.

    Example:
      methquant qsea train --counts counts.parquet --samples samples.csv --outdir classifier
    """

    counts: Path = declare_feature_matrix()
    samples: Path = declare_samples(
        ...,
        "A row per training sample, with the columns sample_name and group. Other columns are "
        "checked for confounding with the classes.",
    )
    fragment_features: Path | None = declare_fragment_features()
    settings: TrainSettings
    outdir: Path = declare_output_directory(
        ..., "Classifier", "Directory for the model and its validation.", file_name="classifier"
    )

    def run(self) -> None:
        from methquant.io.inputs.feature_matrix import read_feature_matrix
        from methquant.io.inputs.sample_sheet import read_sheet
        from methquant.io.stage_files.classifier import write_classifier
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.classification.train import train_classifier

        sheet = read_sheet(self.samples)
        matrix = read_feature_matrix(self.counts, sheet.samples)
        sheet.require_samples(matrix.samples, self.counts)
        fragment_features = None
        if self.fragment_features:
            fragment_features = read_feature_matrix(self.fragment_features, sheet.samples)
        with add_error_context(self.samples):
            classifier = train_classifier(
                matrix,
                sheet.covariates,
                fragment_features=fragment_features,
                **self.settings.get_values(),
            )
        write_classifier(self.outdir / "model.parquet", classifier, self.get_parameters())
        write_tsv(self.outdir / "performance.tsv", classifier.performance)
        write_tsv(self.outdir / "cross_validation.tsv", classifier.cross_validation)
