"""Options that several QSEA stages share."""

from typing import Any

from methquant.settings.base import declare_option


def declare_published() -> Any:
    return declare_option(
        False,
        "Use the published QSEA statistics",
        "Give the numbers of the QSEA paper and its R package, in place of the default models.",
    )


def declare_chip() -> Any:
    return declare_option(
        False,
        "ChIP-seq mode",
        "The pull-down does not depend on methylation: test counts corrected for copy number, "
        "and estimate no background, enrichment profile or levels.",
        section="Assay",
    )


def declare_pattern() -> Any:
    return declare_option(
        "CG",
        "Enriched sequence pattern",
        "The bases that the pull-down binds; IUPAC codes are allowed.",
        section="Assay",
    )
