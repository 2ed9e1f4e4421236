"""What each analysis contributes to a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from methquant.report.document import Section
from methquant.report.sections.metrics import Metric
from methquant.report.sections.pca import PcaInput


@dataclass(frozen=True)
class AnalysisContent:
    """`metrics` go in the QC table, and `detail_metrics` join them in the workbook.

    `findings` are sentences for the summary. The PCA of `pca_inputs` follows `sections`.
    """

    title: str
    metrics: Sequence[Metric]
    facts: Sequence[tuple[str, str]]
    findings: Sequence[str]
    sections: Sequence[Section]
    multiqc: Mapping[str, Mapping[str, Any]]
    closing_sections: Sequence[Section] = ()
    pca_inputs: Sequence[PcaInput] = ()
    detail_metrics: Sequence[Metric] = ()
