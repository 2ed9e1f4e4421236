"""From a sample sheet, a formula and contrasts to the matrices that a test needs."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.names import match_spelling
from methquant.core.typing import Floats
from methquant.settings.design import MAX_PAIRWISE_GROUPS, DesignSettings
from methquant.stats.controls import is_control
from methquant.stats.formula import Formula

_FINITE_DIFFERENCE_STEP = 1e-4  # In standard deviations of a numeric column.


class NoContrastError(InputError):
    """The study has one group or no replicates. A run logs this and writes its other results."""


class Effect(NamedTuple):
    """`tested` minus `reference` in `column`. Both are None for the slope of a numeric column."""

    column: str
    tested: str | None = None
    reference: str | None = None

    @property
    def name(self) -> str:
        return self.column if self.tested is None else f"{self.tested}_vs_{self.reference}"


@dataclass(frozen=True)
class Contrast:
    """One comparison: an effect, or its interaction with a second effect.

    `matrix` (samples × coefficients, of full rank) is the design recoded so that its last
    coefficient is the contrast; without that column it is the reduced model. The effect is
    `tested` minus `reference`, or for a numeric column the change per unit. With an
    `interaction`, the contrast is the change of that effect under the second one.
    `weights @ values` is its least-squares estimate from one value per sample.
    """

    name: str
    column: str
    tested: str | None
    reference: str | None
    matrix: Floats
    interaction: Effect | None = None

    @property
    def is_numeric(self) -> bool:
        return self.tested is None

    @cached_property
    def weights(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.matrix)[-1])

    @property
    def span(self) -> float:
        """The range of the contrast's column: 1 for two groups."""
        return float(np.ptp(self.matrix[:, -1]))

    @property
    def expression(self) -> str:
        """The value of the `contrast` option that selects this contrast."""
        effects = [(self.column, self.tested, self.reference), self.interaction]
        return "*".join(":".join(filter(None, effect)) for effect in effects if effect)


# One effect, or the two effects of an interaction.
type _Request = tuple[Effect, ...]


def build_contrasts(sheet: pd.DataFrame, settings: DesignSettings) -> list[Contrast]:
    """Build the comparisons that `settings` request, over the rows of `sheet`.

    With no contrast given, each group is compared with the control group, if one is named like
    one, or else every pair of groups is. The design's two-way interactions with `group` are
    tested too. A design without `group` tests its last column in place of it.
    """
    formula = Formula(settings.design, sheet, _find_label_columns(settings.contrast, sheet))
    requested = [
        request for text in settings.contrast for request in _parse_contrast(text, formula)
    ]
    requests = list(dict.fromkeys(requested or _get_default_requests(formula)))
    design = formula.build_matrix(formula.data)
    recoded = [_recode_design(formula, design, request) for request in requests]
    contrasts = [contrast for contrast in recoded if contrast is not None]
    # Repeated measures confound `group` with the subjects, and still identify its interactions.
    is_optional = not requested and any(contrast.interaction for contrast in contrasts)
    for request, contrast in zip(requests, recoded, strict=True):
        if contrast is None and not is_optional and (requested or len(request) == 1):
            raise _make_confounding_error(formula, request)
    if contrasts[0].matrix.shape[1] >= len(sheet):
        raise NoContrastError(
            f"design '{settings.design}' leaves no replicates among the {len(sheet)} samples, so "
            "variation within groups cannot be measured"
        )
    return contrasts


def _make_confounding_error(formula: Formula, request: _Request) -> InputError:
    term = ":".join(effect.column for effect in request)
    return InputError(
        f"design '{formula.text}' is confounded: the effect of {term} cannot be separated from "
        "the other terms; drop the term that is collinear with it"
    )


def _find_label_columns(contrasts: Sequence[str], sheet: pd.DataFrame) -> list[str]:
    """The columns whose levels a contrast names. They are categorical even if they hold numbers."""
    columns = {str(column).casefold() for column in sheet.columns}
    parts = [part.split(":") for text in contrasts for part in text.split("*")]
    names = [fields[0].strip() for fields in parts if len(fields) > 2]
    return [name for name in names if name.casefold() in columns]


def _get_levels(formula: Formula, column: str) -> Sequence[str]:
    values = formula.data[column]
    return list(values.cat.categories) if values.dtype == "category" else []


def _get_default_requests(formula: Formula) -> list[_Request]:
    if formula.data.columns.empty:
        raise NoContrastError(f"design '{formula.text}' has no column to compare samples by")
    column = "group" if "group" in formula.data else str(formula.data.columns[-1])
    if formula.data[column].nunique() == 1:
        raise NoContrastError(f"all samples have the same {column}, so there is nothing to compare")
    if formula.data[column].is_unique and _get_levels(formula, column):
        raise NoContrastError(
            f"each sample has its own {column}, which leaves no replicates, so variation within "
            "groups cannot be measured"
        )
    effects = _get_default_effects(formula, column)
    requests: list[_Request] = [(effect,) for effect in effects]
    for other in formula.get_interacting_columns(column):
        if len(_get_levels(formula, other)) <= MAX_PAIRWISE_GROUPS:
            requests += itertools.product(effects, _get_default_effects(formula, other))
    return requests


def _get_default_effects(formula: Formula, column: str) -> list[Effect]:
    if not (levels := _get_levels(formula, column)):
        return [Effect(column)]
    if len(controls := list(filter(is_control, levels))) == 1:
        return [Effect(column, level, controls[0]) for level in levels if level != controls[0]]
    if len(levels) > MAX_PAIRWISE_GROUPS:
        raise InputError(
            f"give `contrast`, such as {column}:{levels[1]}:{levels[0]}: {column} has "
            f"{len(levels)} levels ({math.comb(len(levels), 2)} pairs) and no single control, "
            f"and all pairs are tested only for up to {MAX_PAIRWISE_GROUPS} levels"
        )
    return [Effect(column, later, level) for level, later in itertools.combinations(levels, 2)]


def _parse_contrast(text: str, formula: Formula) -> list[_Request]:
    """Parse EFFECT, EFFECT*EFFECT or COLUMN:COLUMN. A level may itself contain `:` or `*`."""
    if effects := _parse_effects(text, formula):
        return [(effect,) for effect in effects]
    for separator in re.finditer("[*:]", text):
        first = _parse_effects(text[: separator.start()], formula)
        second = _parse_effects(text[separator.end() :], formula)
        if not first or not second:
            continue
        column, other = first[0].column, second[0].column
        if other not in formula.get_interacting_columns(column):
            raise InputError(
                f"contrast '{text}': add the interaction {column} * {other} to the design "
                f"'{formula.text}'"
            )
        return list(itertools.product(first, second))
    raise InputError(f"contrast '{text}': {_suggest_correction(text, formula)}")


def _parse_effects(text: str, formula: Formula) -> list[Effect]:
    """Parse COLUMN or COLUMN:TESTED:REFERENCE. Any other text gives an empty list."""
    name, separator, rest = text.partition(":")
    column = _match_name(name, list(formula.data.columns))
    if column is None:
        return []
    if not separator:
        return _get_default_effects(formula, column)
    levels = _get_levels(formula, column)
    for colon in re.finditer(":", rest):
        tested = _match_name(rest[: colon.start()], levels)
        reference = _match_name(rest[colon.end() :], levels)
        if tested and reference and tested != reference:
            return [Effect(column, tested, reference)]
    return []


def _match_name(text: str, names: Sequence[str]) -> str | None:
    """The name that equals `text`, or else the one that differs from it only in case."""
    text = match_spelling(text.strip(), names)
    spellings = {name.casefold(): name for name in names} | {name: name for name in names}
    return spellings.get(text.strip(), spellings.get(text.strip().casefold()))


def _suggest_correction(text: str, formula: Formula) -> str:
    pair = re.split(r"(?:^|[\s_])(?:vs\.?|versus)[\s_]|[:,/]|\s-\s", text, flags=re.IGNORECASE)
    for column in formula.data.columns:
        levels = [_match_name(name, _get_levels(formula, column)) for name in pair]
        if len(levels) == 2 and all(levels):
            return f"write {column}:{levels[0]}:{levels[1]}"
    for part in text.split("*"):
        name, separator, rest = part.partition(":")
        if not separator and len(pair) == 2 and "*" not in text:
            return "write COLUMN:TESTED:REFERENCE, such as group:Tumor:Normal"
        column = formula.find_sheet_column(name.strip())
        if column not in formula.data:
            return f"add {column} to the design '{formula.text}'"
        if not _parse_effects(part, formula):
            if other := _match_name(rest, formula.sheet_columns):
                return f"add the interaction {column} * {other} to the design '{formula.text}'"
            if names := _get_levels(formula, column):
                return f"write {column}:TESTED:REFERENCE with two of {format_items(names, 12)}"
            return f"write {column} alone, as it is numeric"
    return "an interaction has exactly two effects, such as group*hours"


def _compute_contrast_vector(formula: Formula, data: pd.DataFrame, request: _Request) -> Floats:
    """The coefficients' weights in a finite difference along each effect of `request`.

    The mean over samples defines an effect when the design has interactions with it.
    """
    if not request:
        return np.asarray(formula.build_matrix(data).mean(axis=0))
    column, tested, reference = request[0]
    high, low, step = data.copy(), data.copy(), 1.0
    if tested is None:
        step = _FINITE_DIFFERENCE_STEP * (float(data[column].std()) or 1)
        high[column] += step
    else:
        high.loc[:, column], low.loc[:, column] = tested, reference
    vectors = [_compute_contrast_vector(formula, side, request[1:]) for side in (high, low)]
    return (vectors[0] - vectors[1]) / step


def _recode_design(formula: Formula, design: Floats, request: _Request) -> Contrast | None:
    """Return None if `request` is not estimable in `design`."""
    scale = np.linalg.norm(design, axis=0)
    scale[scale == 0] = 1
    vector = _compute_contrast_vector(formula, formula.data, request) / scale
    left, singular, right = np.linalg.svd(design / scale, full_matrices=False)
    rank = int((singular > 1e-9 * singular[0]).sum())
    projection = right[:rank] @ vector
    tolerance = 1e-6 * np.linalg.norm(vector)
    if not vector.any() or not np.allclose(right[:rank].T @ projection, vector, atol=tolerance):
        return None
    weights = left[:, :rank] @ (projection / singular[:rank])
    effect = weights / (weights @ weights)
    others = left[:, :rank] - np.outer(effect, weights @ left[:, :rank])
    reduced = np.linalg.svd(others, full_matrices=False)[0][:, : rank - 1] * np.sqrt(len(design))
    name = "_x_".join(part.name for part in request)
    interaction = request[1] if len(request) > 1 else None
    return Contrast(name, *request[0], np.column_stack([reduced, effect]), interaction)
