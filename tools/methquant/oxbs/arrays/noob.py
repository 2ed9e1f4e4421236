"""From an Infinium array's two colour channels to methylated and unmethylated intensities.

The correction is single-sample noob, and detection is tested on M + U, both as minfi does them.
Raw intensities are 16-bit integers, so statistics come from histograms and the correction from a
lookup table.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfcx, ndtri

from methquant.core.errors import InputError
from methquant.core.typing import Floats, Ints

RED, GREEN = 0, 1

_MISSING = 1 << 16  # The raw intensity of a bead that the array lacks.
_RAW_VALUES = np.append(np.arange(_MISSING), np.nan)
_NOOB_OFFSET = 15
_MIN_MEAN_SIGNAL = 10
_HUBER_K = 1.5
_MAD_TO_SD = 1.4826


class ControlBeads(NamedTuple):
    """The addresses of each kind of control; any may be empty.

    `converted` and `unconverted` are the C and U beads of the type I conversion controls.
    """

    negative: Ints
    red_norm: Ints
    green_norm: Ints
    converted: Ints
    unconverted: Ints
    conversion_type_two: Ints


@dataclass(frozen=True)
class ProbeDesign:
    """(Methylated, unmethylated) × probes: bead addresses, -1 for none, and their channels.

    A type I probe has two addresses in one channel, and a type II probe one address in both.
    """

    addresses: Ints
    channels: Ints
    controls: ControlBeads


class Scan(NamedTuple):
    """One channel of one array: the mean intensity of each bead address."""

    addresses: Ints
    means: NDArray[np.uint16]


class BeadLayout:
    """Where the beads of `design` are in scans with these `addresses`. One serves every array."""

    def __init__(self, design: ProbeDesign, addresses: Ints) -> None:
        self.addresses = addresses
        order = np.argsort(addresses)

        def find_beads(queries: Ints) -> Ints:
            """Return indices into a scan, or one past its end for a missing address."""
            flat, query_order = queries.ravel(), np.argsort(queries, axis=None)
            ranks = np.searchsorted(addresses[order], flat[query_order]).clip(max=len(order) - 1)
            indices = np.empty(len(flat), np.intp)
            indices[query_order] = order[ranks]
            return np.where(addresses[indices] == flat, indices, len(order)).reshape(queries.shape)

        beads = find_beads(design.addresses)
        is_present = beads < len(addresses)
        self.present_fraction = is_present[1].sum() / max(1, (design.addresses[1] >= 0).sum())
        self.channels = design.channels
        self.signal = beads + design.channels * (len(addresses) + 1)
        is_type_one = design.channels[0] == design.channels[1]
        self.in_band = [beads[is_present & (design.channels == c)] for c in (RED, GREEN)]
        self.type_one = [
            beads[is_present & is_type_one & (design.channels == c)] for c in (RED, GREEN)
        ]
        controls = map(find_beads, design.controls)
        self.controls = ControlBeads(*(indices[indices < len(addresses)] for indices in controls))

    def compute_red_ratio(self, scan: Scan) -> float:
        """Return how much brighter red type I probes are than green ones; NaN without both."""
        red, green = (scan.means[beads] for beads in self.type_one)
        return float((red.mean() + 1) / (green.mean() + 1)) if len(red) and len(green) else np.nan


class Intensities(NamedTuple):
    """One value per probe, NaN where the array lacks its beads; `methylated` also if undetected.

    `conversion` is the converted fraction of the conversion controls' signal, or NaN.
    """

    methylated: Floats
    unmethylated: Floats
    conversion: float


def extract_probe_intensities(
    red: Scan, green: Scan, layout: BeadLayout, *, noob: bool, detection_p: float
) -> Intensities:
    """Return the intensities, with noob's correction on request."""
    means: tuple[Ints, Ints] = (red.means, green.means)
    # A type I probe's beads show only background in the other channel.
    out_of_band = [means[c][layout.type_one[1 - c]] for c in (RED, GREEN)]
    negative = [values[layout.controls.negative] for values in means]
    raw = np.concatenate([red.means, [_MISSING], green.means, [_MISSING]], dtype=np.int32)
    codes = raw[layout.signal] + layout.channels * np.int32(len(_RAW_VALUES))
    tables = np.array([_RAW_VALUES, _RAW_VALUES])
    if noob:
        tables = _build_noob_tables(means, layout, _select_available(out_of_band, negative))
    methylated, unmethylated = tables.take(codes)
    conversion = np.nan
    if (background := _select_available(negative, out_of_band)) is not None:
        medians, spreads = np.array([_Histogram(v).compute_spread() for v in background]).T
        thresholds = medians - ndtri(detection_p) * spreads
        margins = (_RAW_VALUES - thresholds[:, None]).take(codes)
        methylated[margins[0] + margins[1] < 0] = np.nan
        conversion = _measure_conversion(means, layout.controls, medians)
    return Intensities(methylated, unmethylated, conversion)


def _select_available(*choices: list[Ints]) -> list[Ints] | None:
    return next((channels for channels in choices if all(map(len, channels))), None)


class _Histogram:
    """Robust statistics of at least one raw intensity."""

    def __init__(self, intensities: Ints) -> None:
        counts = np.bincount(intensities)
        self._values = np.flatnonzero(counts).astype(float)
        self._counts = counts[counts > 0]

    def compute_spread(self) -> tuple[float, float]:
        """Return the median, and the median absolute deviation as a standard deviation."""
        median = self._compute_median(self._values)
        return median, max(1.0, _MAD_TO_SD * self._compute_median(np.abs(self._values - median)))

    def compute_huber_mean(self) -> tuple[float, float]:
        """Return Huber's mean, and the spread that sets its scale."""
        mean, spread = self.compute_spread()
        while True:
            deviations = np.clip(self._values - mean, -_HUBER_K * spread, _HUBER_K * spread)
            step = float(np.average(deviations, weights=self._counts))
            mean += step
            if abs(step) < 1e-6 * spread:
                return mean, spread

    def _compute_median(self, values: Floats) -> float:
        order = np.argsort(values, kind="stable")
        ranks = self._counts[order].cumsum()
        middle = np.searchsorted(ranks, [(ranks[-1] - 1) // 2, ranks[-1] // 2], side="right")
        return float(values[order[middle]].mean())


class SignalModel(NamedTuple):
    """An intensity is normal background plus an exponential signal."""

    background: float
    spread: float
    mean_signal: float

    @classmethod
    def from_intensities(cls, observed: Ints, background: Ints) -> Self:
        mean, spread = _Histogram(background).compute_huber_mean()
        excess = _Histogram(observed).compute_huber_mean()[0] - mean if len(observed) else 0
        return cls(mean, spread, max(excess, _MIN_MEAN_SIGNAL))

    def estimate_signal(self, observed: Floats) -> Floats:
        """Return the expected signal, the mean of a normal truncated at 0, plus noob's offset."""
        centre = observed - self.background - self.spread**2 / self.mean_signal
        mills_ratio = np.sqrt(2 / np.pi) / erfcx(-centre / (self.spread * np.sqrt(2)))
        return np.asarray(centre + self.spread * mills_ratio + _NOOB_OFFSET)


def _build_noob_tables(
    means: tuple[Ints, Ints], layout: BeadLayout, background: list[Ints] | None
) -> Floats:
    """Return channels × raw intensities: the corrected values, with red scaled to green."""
    if background is None:
        raise InputError(
            "noob needs type I probes of both colours or negative controls, and the manifest "
            "has neither; give the whole manifest, or `idat_correction` none"
        )
    models = [
        SignalModel.from_intensities(np.maximum(means[c][layout.in_band[c]], 1), background[c])
        for c in (RED, GREEN)
    ]
    tables = np.array([model.estimate_signal(np.maximum(_RAW_VALUES, 1)) for model in models])
    norm = [layout.controls.red_norm, layout.controls.green_norm]
    if (beads := _select_available(norm, layout.type_one)) is not None:
        red, green = (tables[c, means[c][beads[c]]].mean() for c in (RED, GREEN))
        tables[RED] *= green / red
    return tables


def _measure_conversion(means: tuple[Ints, Ints], beads: ControlBeads, background: Floats) -> float:
    """Return the lower of the type I and type II controls' converted fractions.

    Converted DNA lights the C beads of type I, and the red channel of type II.
    """

    def measure_signal(indices: Ints) -> Floats:
        """Return the mean above background, in each channel."""
        if not len(indices):
            return np.full(2, np.nan)
        return np.maximum([values[indices].mean() for values in means] - background, 1)

    converted, unconverted = (measure_signal(b).sum() for b in (beads.converted, beads.unconverted))
    red, green = measure_signal(beads.conversion_type_two)
    return float(np.fmin(converted / (converted + unconverted), red / (red + green)))
