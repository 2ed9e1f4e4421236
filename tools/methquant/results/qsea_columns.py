"""The values of an enrichment study."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from methquant.core.typing import Floats
from methquant.io.stage_files.base import StageFile
from methquant.qsea.methylation.evidence import mask_uninformed
from methquant.qsea.methylation.relative_score import CpgClasses
from methquant.qsea.study import Study
from methquant.results.columns import ResultColumn
from methquant.settings.calibration import DEFAULT_MIN_EVIDENCE

LEVEL_VALUES = ("beta", "lower", "upper", "evidence")
COUNT_VALUES = ("counts", "rpm", "rpkm", "nrpm", "nrpkm", "rms")
_AMOUNTS = ("counts", "rpm", "nrpm")


def build_level_columns(
    file: StageFile, value: str, samples: Sequence[str], min_evidence: float = DEFAULT_MIN_EVIDENCE
) -> list[ResultColumn]:
    """A column per sample, in which a level or bound is NaN below `min_evidence`."""
    return [_build_level_column(file, value, sample, min_evidence) for sample in samples]


def _build_level_column(
    file: StageFile, value: str, sample: str, min_evidence: float
) -> ResultColumn:
    column, evidence_column = f"{sample}_{value}", f"{sample}_evidence"
    if value == "evidence" or evidence_column not in file.columns:
        return ResultColumn.from_file(sample, value, file, column)

    def read_rows(rows: slice) -> Floats:
        evidence = file.read_column(evidence_column, rows)
        return mask_uninformed(file.read_column(column, rows), evidence, min_evidence)

    return ResultColumn.from_rate(sample, value, file, read_rows)


def build_count_columns(
    file: StageFile, study: Study, value: str, samples: Sequence[str]
) -> list[ResultColumn]:
    columns = {sample: column for column, sample in enumerate(study.samples)}
    if value == "rms":
        classes = CpgClasses(study.density)
        return [
            _build_score_column(file, study, classes, sample, columns[sample]) for sample in samples
        ]
    return [_build_count_column(file, study, value, sample, columns[sample]) for sample in samples]


def _build_score_column(
    file: StageFile, study: Study, classes: CpgClasses, sample: str, column: int
) -> ResultColumn:
    scale = cache(lambda: classes.fit_scale(study.counts[:, column]))

    def read_rows(rows: slice) -> Floats:
        return scale().compute_scores(study.counts[rows, column], study.density[rows])

    return ResultColumn.from_rate(sample, "rms", file, read_rows)


def _build_count_column(
    file: StageFile, study: Study, value: str, sample: str, column: int
) -> ResultColumn:
    millions, kilobases = study.libraries["fragments"].iloc[column] / 1e6, study.width / 1e3

    def read_rows(rows: slice) -> Floats:
        if value.startswith("n"):
            divisor = study.compute_exposure(rows, column) / (kilobases if value == "nrpm" else 1)
        else:
            divisor = {"counts": 1, "rpm": millions, "rpkm": millions * kilobases}[value]
        return np.asarray(study.counts[rows, column] / np.where(divisor > 0, divisor, np.nan))

    if value in _AMOUNTS:
        return ResultColumn(
            sample, value, file, read_rows, lambda regions: regions.compute_total(read_rows)
        )
    return ResultColumn.from_rate(sample, value, file, read_rows)
