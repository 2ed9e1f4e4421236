from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.stage import Stage
from methquant.cli.qsea.train import declare_feature_matrix, declare_fragment_features
from methquant.core.errors import add_error_context
from methquant.settings.base import declare_input_file, declare_output_file


@dataclass(frozen=True, kw_only=True)
class QseaPredict(Stage):
    """Give each sample's class probabilities from a trained classifier. For research use only.

    Example:
      methquant qsea predict --counts counts.parquet --model classifier/model.parquet \\
        --output predictions.tsv
    """

    counts: Path = declare_feature_matrix()
    model: Path = declare_input_file(
        ..., "Classifier", "The model.parquet of `qsea train`.", formats=("parquet",)
    )
    fragment_features: Path | None = declare_fragment_features()
    output: Path = declare_output_file(
        ..., "Predictions", "A probability per sample and class.", file_name="predictions.tsv"
    )

    def run(self) -> None:
        from methquant.io.inputs.feature_matrix import read_feature_matrix
        from methquant.io.stage_files.classifier import read_classifier
        from methquant.io.tables.writer import write_tsv
        from methquant.qsea.classification.model import predict_classes

        classifier, matrix = read_classifier(self.model), read_feature_matrix(self.counts)
        fragment_features = None
        if self.fragment_features:
            fragment_features = read_feature_matrix(self.fragment_features, matrix.samples)
        with add_error_context(self.counts):
            predictions = predict_classes(classifier, matrix, fragment_features=fragment_features)
        write_tsv(self.output, predictions)
