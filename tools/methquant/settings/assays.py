"""The assays of the 5hmC analysis, as data."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Assay = Literal["bs", "emseq", "taps", "oxbs", "tapsb", "tab", "ace", "caps", "nanopore"]
ASSAYS: tuple[Assay, ...] = get_args(Assay)
TAPS_ASSAYS = ("taps", "tapsb", "caps")
MARKS = ("5mc", "5hmc")
MARK_TITLES = {"5mc": "5mC", "5hmc": "5hmC"}


class Channel(NamedTuple):
    """One binomial count per site. Nanopore has two channels, and every other assay has one.

    `ideal_rates` are the probabilities that C, 5mC and 5hmC are counted under perfect chemistry:
    read as C or, for nanopore, called with the channel's modification code. `min_conversion` is
    the QC threshold of the conversion rate.
    """

    title: str
    ideal_rates: tuple[int, int, int]
    min_conversion: float = 0.98

    @property
    def is_inverted(self) -> bool:
        """Whether modified cytosines read as T, as in TAPS."""
        return self.ideal_rates[0] == 1

    @property
    def marks(self) -> tuple[str, ...]:
        """The marks whose sum this channel measures."""
        unmodified, *modified = self.ideal_rates
        return tuple(m for m, rate in zip(MARKS, modified, strict=True) if rate != unmodified)


# Channels that measure both marks come first: a sample's others are compared with its first.
CHANNELS = {
    "bs": Channel("BS", (0, 1, 1)),
    "emseq": Channel("EM-seq", (0, 1, 1)),
    "taps": Channel("TAPS", (1, 0, 0), 0.9),
    "oxbs": Channel("oxBS", (0, 1, 0)),
    "tapsb": Channel("TAPSβ", (1, 0, 1), 0.9),
    "tab": Channel("TAB-seq", (0, 0, 1)),
    "ace": Channel("ACE-seq", (0, 0, 1)),
    "caps": Channel("CAPS", (1, 1, 0), 0.75),
    "nanopore_m": Channel("nanopore 5mC", (0, 1, 0), 0.9),
    "nanopore_h": Channel("nanopore 5hmC", (0, 0, 1), 0.9),
}
NANOPORE_CHANNELS = ("nanopore_m", "nanopore_h")


def list_channels(assays: Iterable[str]) -> tuple[str, ...]:
    """Return the channels of `assays`, in the order of `CHANNELS`."""
    names = set(assays)
    names |= set(NANOPORE_CHANNELS if "nanopore" in names else ())
    return tuple(channel for channel in CHANNELS if channel in names)


def list_identified_marks(assays: Iterable[str]) -> tuple[str, ...]:
    """Return the marks whose levels `assays` determine: both, one or none."""
    measured = {CHANNELS[channel].marks for channel in list_channels(assays)}
    if len(measured) > 1:
        return MARKS
    return next((marks for marks in measured if len(marks) == 1), ())


def describe_invalid_combination(assays: Iterable[str]) -> str | None:
    """Return why one sample's `assays` cannot be estimated, or None if they can."""
    channels = list_channels(assays)
    if set(channels) & set(NANOPORE_CHANNELS) and channels != NANOPORE_CHANNELS:
        return "nanopore calls cannot be combined with another assay; give them their own sample"
    if not channels:
        return f"no assay is given; give data for {', '.join(ASSAYS[:-1])} or {ASSAYS[-1]}"
    if not list_identified_marks(channels):
        return (
            f"{' and '.join(channels)} alone cannot tell 5hmC from 5mC; "
            "add oxbs, tapsb, tab, ace or caps"
        )
    return None
