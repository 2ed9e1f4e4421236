"""Options for reading bisulfite data."""

from dataclasses import dataclass
from typing import Literal

from methquant.settings.base import Settings, declare_option

TapsCalls = Literal["c", "modified"]
AmbiguousFormat = Literal[
    "auto", "bismark-zero", "bismark-merged", "cytosine-report", "cytosine-report-zero"
]

CALLS_SECTION = "Methylation calls"
_ALIGNMENTS = "Bisulfite alignments"


@dataclass(frozen=True, kw_only=True)
class CallSettings(Settings):
    call_format: AmbiguousFormat = declare_option(
        "auto",
        "Format of the calls",
        "Which of two formats with equal columns a file has, where no genome decides: "
        "zero-based or merged Bismark coverage, or a cytosine report that counts from 1 or 0. "
        "Other files ignore it.",
        section=CALLS_SECTION,
    )
    keep_strands: bool = declare_option(
        False,
        "Keep the strands of a CpG apart",
        "Give each cytosine a row. Otherwise the two of a CpG are added up where strands are "
        "known.",
        section=CALLS_SECTION,
    )
    all_contexts: bool = declare_option(
        False,
        "Keep cytosines outside CpGs",
        "Keep CHG and CHH calls too.",
        section=CALLS_SECTION,
    )
    taps_calls: TapsCalls = declare_option(
        "c",
        "Methylated count of TAPS calls",
        "What the text files of TAPS, TAPSβ and CAPS count as methylated. c: reads that show C, "
        "as a bisulfite caller does. modified: reads that show T, as a TAPS caller does.",
        section=CALLS_SECTION,
    )
    min_mapq: int | None = declare_option(
        None,
        "Minimum mapping quality",
        "Drop reads of a lower mapping quality. Unset: 0 for reads with an XG tag (Bismark, "
        "DRAGEN) and 10 for others (bwa-meth), as in their usual callers.",
        section=_ALIGNMENTS,
        low=0,
        high=255,
    )
    min_base_quality: int | None = declare_option(
        None,
        "Minimum base quality",
        "Drop bases of a lower Phred quality. Unset: 0 for reads with an XG tag and 5 for others.",
        section=_ALIGNMENTS,
        low=0,
        high=93,
    )
    ignore_start: int = declare_option(
        0,
        "Bases to ignore at the start of a read",
        "Ignore this many bases at the 5' end of single-end reads and of read 1.",
        section=_ALIGNMENTS,
        low=0,
        high=10**6,
    )
    ignore_start_r2: int = declare_option(
        0,
        "Bases to ignore at the start of read 2",
        "Ignore this many bases at the 5' end of read 2, where end repair biases calls.",
        section=_ALIGNMENTS,
        low=0,
        high=10**6,
    )
    ignore_end: int = declare_option(
        0,
        "Bases to ignore at the end of a read",
        "Ignore this many bases at the 3' end of every read.",
        section=_ALIGNMENTS,
        low=0,
        high=10**6,
    )
