"""Each sample's QC status (pass, warn or fail), with the reasons."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from methquant.settings.normalize import NormalizeSettings

log = logging.getLogger(__name__)

_SEVERITY = ("pass", "warn", "fail")


class Check(NamedTuple):
    column: str
    label: str
    option: str  # Starts with `min_` or `max_`.
    needs_methylation: bool = True


HYPER_STABLE = Check("hyper_stable", "hyper-stable fraction", "min_hyper_stable")
CHECKS = (
    HYPER_STABLE,
    Check("enrichment", "CpG enrichment", "min_enrichment"),
    Check("spike_specificity", "spike-in specificity", "min_specificity"),
    Check("relh", "relH", "min_relh"),
    Check("goge", "GoGe", "min_goge"),
    Check("background_share", "background share", "max_background"),
    Check("saturation", "saturation", "min_saturation", needs_methylation=False),
    Check("depth", "fragments per Mb", "min_depth", needs_methylation=False),
    Check("duplicate_share", "duplicate share", "max_duplicates", needs_methylation=False),
)


def evaluate_qc(libraries: pd.DataFrame, settings: NormalizeSettings) -> pd.DataFrame:
    """Add `qc`, `qc_reason` and `usable`. A metric that is absent or NaN is skipped."""
    evaluated = libraries.assign(qc="pass", qc_reason="")
    empty = libraries["fragments"] == 0
    evaluated = add_finding(evaluated, libraries.index[empty], "fail", "no usable fragments")
    for check in CHECKS:
        if check.column in libraries and not (settings.chip and check.needs_methylation):
            evaluated = apply_check(evaluated, check, getattr(settings, check.option))
    if not settings.chip:
        # A genome with little methylation has a low mean enrichment, and still has peaks.
        highest = libraries[["enrichment", "peak_enrichment"]].max(axis=1)
        unenriched = libraries.index[(highest < settings.min_enrichment) & ~empty]
        evaluated = add_finding(evaluated, unenriched, "fail", "no windows are enriched")
        unknown = libraries.index[libraries["enrichment"].isna() & ~empty]
        reason = "CpG enrichment is unknown, as too few windows are poor or rich in CpGs"
        evaluated = add_finding(evaluated, unknown, "warn", reason)
    if "inferred_sex" in libraries:
        assumed = libraries.index[libraries["length_source"] == "assumed"]
        reason = "the fragment length could not be estimated; give it in the sheet"
        evaluated = add_finding(evaluated, assumed, "warn", reason)
        for stated, inferred in (("male", "female"), ("female", "male")):
            is_mismatch = (libraries["sex"] == stated) & (libraries["inferred_sex"] == inferred)
            reason = f"the sheet says {stated} but the reads look {inferred}"
            evaluated = add_finding(evaluated, libraries.index[is_mismatch], "warn", reason)
    evaluated["usable"] = ((evaluated["qc"] != "fail") | settings.keep_failed) & ~empty
    if evaluated["usable"].any():
        for sample, reason in evaluated.loc[~evaluated["usable"], "qc_reason"].items():
            log.warning("'%s' fails QC, so it gets no levels and joins no test: %s", sample, reason)
    return evaluated


def apply_check(libraries: pd.DataFrame, check: Check, limit: float) -> pd.DataFrame:
    values = libraries[check.column].astype(float)
    is_floor = check.option.startswith("min_")
    for sample, value in values[values < limit if is_floor else values > limit].items():
        reason = f"{check.label} {value:.3g} is {'below' if is_floor else 'above'} {limit:g}"
        libraries = add_finding(libraries, [str(sample)], "warn", reason)
    return libraries


def add_finding(
    libraries: pd.DataFrame, samples: Iterable[str], status: str, reason: str
) -> pd.DataFrame:
    """Add a reason to these samples, and raise their QC status to `status` if it is less severe."""
    libraries = libraries.copy()
    for sample in samples:
        previous, reasons = (str(libraries.loc[sample, name]) for name in ("qc", "qc_reason"))
        libraries.loc[sample, "qc"] = max(previous, status, key=_SEVERITY.index)
        libraries.loc[sample, "qc_reason"] = f"{reasons}; {reason}" if reasons else reason
    return libraries
