"""Options of classifier training."""

from dataclasses import dataclass

from methquant.settings.base import Settings, declare_option
from methquant.settings.panel import LIQUID_BIOPSY_SECTION

_SECTION = "Cross-validation"


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    label_column: str = declare_option(
        "group", "Column of classes", "The sheet column that the classifier predicts."
    )
    patient_column: str | None = declare_option(
        None,
        "Column of patients",
        "Samples of one patient stay in one fold. By default, a column named patient, donor or "
        "subject.",
        section=_SECTION,
    )
    batch_column: str | None = declare_option(
        None,
        "Column of batches",
        "Hold out whole batches, to measure performance on a batch that was not trained on.",
        section=_SECTION,
    )
    folds: int = declare_option(
        5, "Folds", "Outer folds of the nested cross-validation.", section=_SECTION, low=2, high=100
    )
    permutations: int = declare_option(
        20,
        "Label permutations",
        "Repeats of the whole validation on permuted labels, which give the chance baseline.",
        section=_SECTION,
        low=0,
        high=10_000,
    )
    seed: int = declare_option(
        1,
        "Random seed",
        "Seeds the folds and the permutations.",
        section=_SECTION,
        low=0,
        high=2**31 - 1,
    )


@dataclass(frozen=True, kw_only=True)
class FragmentSettings(Settings):
    fragment_bin: int = declare_option(
        5_000_000,
        "Bin of the fragment features",
        "Width in bases. Use a multiple of the --cnv-window of `qsea count`.",
        section=LIQUID_BIOPSY_SECTION,
        low=1000,
        high=10**10,
    )
