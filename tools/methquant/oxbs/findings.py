"""QC findings, and the QC status that they add up to."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One failed check. A sample with the status `fail` joins no test."""

    status: Literal["warn", "fail"]
    reason: str


def check_threshold(
    label: str, value: float, *, minimum: float = float("-inf"), maximum: float = float("inf")
) -> Iterator[Finding]:
    """Yield a warning if the fraction `value` is out of range, never rounded onto its threshold."""
    if value < minimum:
        yield Finding("warn", f"{label} {min(value, minimum - 0.001):.1%} is below {minimum:.0%}")
    if value > maximum:
        yield Finding("warn", f"{label} {max(value, maximum + 0.001):.1%} is above {maximum:.0%}")


def build_qc_columns(findings: Sequence[Finding]) -> dict[str, str]:
    """Return `qc` and `qc_reason`, with failures before warnings."""
    findings = sorted(findings, key=lambda finding: finding.status != "fail")
    return {
        "qc": findings[0].status if findings else "pass",
        "qc_reason": "; ".join(finding.reason for finding in findings),
    }
