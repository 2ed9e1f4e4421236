"""The probability that each cytosine state is counted in each library, stated or measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from methquant.core.errors import InputError
from methquant.core.typing import Floats, Ints
from methquant.settings.assays import (
    ASSAYS,
    CHANNELS,
    MARKS,
    NANOPORE_CHANNELS,
    describe_invalid_combination,
    list_channels,
    list_identified_marks,
)
from methquant.settings.oxbs import RateSettings

STATES = ("c", "5mc", "5hmc")
MIN_CONTROL_CALLS = 50
Z_95 = 1.959964
# Below this contrast between the states, a correction would mostly amplify noise.
_MIN_CONTRAST = 0.15
_PARTNERS = {"bs": "oxbs", "oxbs": "bs", "taps": "tapsb", "tapsb": "taps"}


class Rates(NamedTuple):
    """The probability that C, 5mC and 5hmC each read as C. NaN where it is unknown."""

    c: float = np.nan
    mc: float = np.nan
    hmc: float = np.nan


class RateEstimate(NamedTuple):
    """One library's rates and their standard errors, which are 0 for a rate taken as exact."""

    rates: Rates = Rates()
    errors: Rates = Rates(0, 0, 0)

    @classmethod
    def from_controls(cls, unconverted: Ints | Floats, calls: Ints, purity: float = 1) -> Self:
        """Estimate from the calls at the controls of each state. Too few calls give NaN."""
        total = np.where(np.asarray(calls) >= MIN_CONTROL_CALLS, calls, np.nan)
        c, mc, hmc = rates = unconverted / total
        pure_hmc = np.clip((hmc - (1 - purity) * np.nan_to_num(c)) / purity, 0, 1)
        errors = compute_rate_errors(rates, total) / [1, 1, purity]
        return cls(Rates(float(c), float(mc), float(pure_hmc)), Rates(*errors.tolist()))

    def fill_missing(self, other: RateEstimate) -> RateEstimate:
        """Return a copy with each NaN rate, and its error, taken from `other`."""
        return RateEstimate(*map(Rates._make, np.where(np.isnan(self.rates), other, self).tolist()))


type SampleRates = Mapping[str, RateEstimate]


def compute_rate_errors(rates: Floats, calls: Floats) -> Floats:
    """Return Agresti-Coull standard errors, which are not 0 at a rate of 0 or 1; 0 for NaN."""
    adjusted = (rates * calls + 2) / (calls + 4)
    return np.nan_to_num(np.sqrt(adjusted * (1 - adjusted) / (calls + 4)))


@dataclass(frozen=True)
class Chemistry:
    """One sample's rates. `Chemistry.from_rates(oxidation=0.85)` makes one.

    Attributes
    ----------
    rates
        The `Rates` of each assay.
    errors
        For each assay, measurements × states: the change of its rates when one independently
        measured rate moves by its standard error. Empty for exact rates.
    has_5hmc_rate
        Whether the efficiency at 5hmC was measured or stated, rather than assumed perfect.
    """

    rates: Mapping[str, Rates]
    errors: Mapping[str, Floats] = field(default_factory=dict, compare=False)
    has_5hmc_rate: bool = field(default=True, compare=False)

    @classmethod
    def from_rates(
        cls,
        measured: Mapping[str, Rates] | None = None,
        *,
        assays: Sequence[str] = ASSAYS,
        conversion: float = 1,
        over_conversion: float = 0,
        oxidation: float = 1,
    ) -> Self:
        """Complete the `measured` rates from the stated ones; by default, perfect chemistry.

        Parameters
        ----------
        measured
            Rates by assay, NaN where unknown. They are taken as exact.
        assays
            The assays to include.
        conversion, over_conversion
            The fraction that reads as T, of the states that an assay converts and protects.
        oxidation
            The fraction of 5hmC that oxBS oxidises.
        """
        stated = RateSettings(
            conversion=conversion, over_conversion=over_conversion, oxidation=oxidation
        )
        estimates = {assay: RateEstimate(rates) for assay, rates in (measured or {}).items()}
        return cls.from_estimates(estimates, list_channels(assays), stated)

    @classmethod
    def from_estimates(
        cls, estimates: SampleRates, assays: Sequence[str], stated: RateSettings
    ) -> Self:
        """Complete `estimates` from `stated`, and propagate their errors to the derived rates."""
        measured = {assay: estimate.rates for assay, estimate in estimates.items()}

        def build_matrix(rates: Mapping[str, Rates]) -> Floats:
            return np.array([_complete_rates(assay, rates, stated) for assay in assays])

        matrix = build_matrix(measured)
        changes = [
            build_matrix(measured | {assay: Rates(*(rates + step))}) - matrix
            for assay, (rates, errors) in estimates.items()
            for step in np.diag(errors)
            if step.any()
        ]
        has_5hmc_rate = stated.oxidation < 1 or any(
            not np.isnan(rates.hmc) for rates in measured.values()
        )
        return cls(
            dict(zip(assays, map(Rates._make, matrix.tolist()), strict=True)),
            dict(zip(assays, np.stack(changes, axis=1), strict=True)) if changes else {},
            has_5hmc_rate,
        )

    def select_assays(self, assays: Iterable[str]) -> Chemistry:
        """Return the chemistry of `assays`, with perfect rates for those that this one lacks."""
        rates = Chemistry.from_rates(self.rates, assays=list(assays)).rates
        exact = np.zeros_like(next(iter(self.errors.values()), ()))
        errors = {assay: self.errors.get(assay, exact) for assay in rates} if self.errors else {}
        return Chemistry(rates, errors, self.has_5hmc_rate)

    @property
    def assays(self) -> tuple[str, ...]:
        """The keys of `rates`; nanopore has two."""
        return tuple(self.rates)

    @cached_property
    def marks(self) -> tuple[str, ...]:
        """The marks that the assays identify."""
        return list_identified_marks(self.assays)

    @property
    def is_multinomial(self) -> bool:
        """Whether the two channels count the same reads."""
        return self.assays == NANOPORE_CHANNELS

    @cached_property
    def matrix(self) -> Floats:
        """Assays × states. With one mark identified, the other two states share a mean rate."""
        return self._merge_background(np.array(list(self.rates.values()), float))

    @cached_property
    def matrix_errors(self) -> Floats:
        """Independent errors × assays × states: one standard error of `matrix` each.

        With one mark identified, the last spans the rates of the two states that share a mean.
        """
        errors: Floats = np.zeros((0, *self.matrix.shape))
        if self.errors:
            errors = self._merge_background(np.stack(list(self.errors.values()), axis=1))
        if len(self.marks) == 1:
            half_range = (np.array(list(self.rates.values())) - self.matrix)[:, :1]
            errors = np.concatenate([errors, [half_range * self._is_background / Z_95]])
        return errors[errors.any(axis=(1, 2))]

    @property
    def _is_background(self) -> list[bool]:
        return [state not in self.marks for state in STATES]

    def _merge_background(self, rates: Floats) -> Floats:
        background = rates[..., self._is_background].mean(axis=-1, keepdims=True)
        return np.where(self._is_background, background, rates)

    @property
    def slopes(self) -> Floats:
        """Assays × marks: the change of each beta value per unit of 5mC and of 5hmC."""
        return self.matrix[:, 1:] - self.matrix[:, :1]

    @cached_property
    def is_perfect(self) -> bool:
        """Whether every rate is exactly 0 or 1, as the assay intends."""
        return all(rates == CHANNELS[assay].ideal_rates for assay, rates in self.rates.items())

    @property
    def is_identifiable(self) -> bool:
        """Whether the rates differ enough between the states to estimate `marks`."""
        slopes = self.slopes[:, [mark in self.marks for mark in MARKS]]
        return bool(np.linalg.det(slopes.T @ slopes) >= _MIN_CONTRAST**2)

    def require_usable(self) -> None:
        """Raise `InputError` unless these assays, at these rates, identify a mark."""
        if problem := describe_invalid_combination(self.assays):
            raise InputError(problem)
        if not self.is_identifiable:
            raise InputError("at these rates the libraries cannot tell 5hmC from 5mC; check them")


def _complete_rates(assay: str, measured: Mapping[str, Rates], stated: RateSettings) -> Rates:
    """Fill each missing rate from the partner library, a state that reads alike, or `stated`.

    Partners share a rate of C or 5mC that only one has: a difference would be read as 5hmC.
    """
    ideal = CHANNELS[assay].ideal_rates
    rates = np.array(measured.get(assay, Rates()))
    if assay in NANOPORE_CHANNELS:
        return Rates(*np.where(np.isnan(rates), ideal, rates))
    partner = measured.get(_PARTNERS.get(assay, assay), Rates())
    rates = np.where(np.isnan(rates), Rates(partner.c, partner.mc), rates)
    for state in np.flatnonzero(np.isnan(rates)):
        if assay == "oxbs" and STATES[state] == "5hmc":
            rates[state] = rates[1] - stated.oxidation * (rates[1] - rates[0])
        elif (first := ideal.index(ideal[state])) < state:
            rates[state] = rates[first]
        else:
            rates[state] = 1 - (stated.over_conversion if ideal[state] else stated.conversion)
    return Rates(*rates)


def compute_oxidation_rate(estimates: SampleRates) -> float:
    """Return the fraction of the 5hmC that BS protects and oxBS does not; NaN if not measured."""
    bs, oxbs = (estimates.get(assay, RateEstimate()).rates for assay in ("bs", "oxbs"))
    protected = next(rate for rate in (bs.hmc, oxbs.mc, 1) if not np.isnan(rate))
    return (protected - oxbs.hmc) / max(protected - float(np.nan_to_num(oxbs.c)), 0.01)


def compute_median_rates(samples: Sequence[SampleRates]) -> dict[str, RateEstimate]:
    """Return each rate's median over the samples that have it, as a prediction for another.

    Its error is the larger of the standard deviation between samples and their median error.
    """
    medians = {}
    for assay in {assay for sample in samples for assay in sample}:
        table = np.array([sample[assay] for sample in samples if assay in sample])
        rates, errors = np.ma.masked_invalid(table[:, 0]), table[:, 1]
        median_error = np.ma.median(np.ma.masked_where(rates.mask, errors), axis=0)
        medians[assay] = RateEstimate(
            Rates(*np.ma.median(rates, axis=0).filled(np.nan).tolist()),
            Rates(*np.ma.maximum(rates.std(axis=0), median_error).filled(0).tolist()),
        )
    return medians
