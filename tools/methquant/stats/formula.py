"""Design formulas over a sample sheet. A formula can name columns and little else."""

import ast
import logging
import re
from collections.abc import Collection
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError

from methquant.core.errors import InputError, format_items
from methquant.core.typing import Floats

log = logging.getLogger(__name__)

_FUNCTIONS = ("C", "I", "factor", "center", "scale", "poly", "log", "log2", "log10", "sqrt")
_SYNTAX = (ast.Expression, ast.Name, ast.Load, ast.Call, ast.BinOp, ast.UnaryOp, ast.USub)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_MAX_LENGTH, _MAX_POWER, _MAX_CROSSINGS = 500, 9, 8
# Numbers in such columns are labels: patient 3 is not three times patient 1.
_LABEL_COLUMN = re.compile(
    r"(group|patient|subject|donor|individual|animal|mouse|pair|batch|block|family|litter|plate"
    r"|lane|run|slide|chip|rep|replicate|sex)([\s._-]?(id|no|nr|number))?|.*[\s._-]id",
    re.IGNORECASE,
)


class Formula:
    """A checked formula, bound to a sheet. `data` holds the columns that it uses, typed."""

    def __init__(self, text: str, sheet: pd.DataFrame, labels: Collection[str] = ()) -> None:
        """`labels` names columns to take as categories even if they hold numbers."""
        self.text = text
        self._sheet = sheet
        self._formula = self._parse_formula(text)
        self.columns: dict[str, str] = {}  # Maps names in the formula to names in the sheet.
        self._computed: list[str] = []
        self._term_columns = [
            {
                self.columns[name]
                for factor in term.factors
                for name in self._register_factor(factor)
            }
            for term in self._formula
        ]
        as_labels = {self.find_sheet_column(name) for name in labels}
        as_labels |= {
            self.columns[name]
            for name in re.findall(r"\b(?:C|factor)\(\s*`?([^`()]+?)`?\s*\)", text)
            if name in self.columns
        }
        typed = {
            c: self._convert_column(c, c in as_labels) for c in dict.fromkeys(self.columns.values())
        }
        self.data = pd.DataFrame(typed, index=sheet.index)
        self._spec: Any = self._formula
        for name in self._computed:
            if typed[self.columns[name]].dtype == "category":
                raise self._make_error(f"{name} holds labels, so nothing can be computed from it")

    def _make_error(self, problem: str) -> InputError:
        return InputError(f"design '{self.text[:80]}': {problem}")

    def _parse_formula(self, text: str) -> Any:
        if len(text) > _MAX_LENGTH or len(re.findall(r"[*^/]", text)) > _MAX_CROSSINGS:
            raise self._make_error("the formula is too long")
        if re.search(r"(\^|\*\*)(?!\s*[1-4](?![\d.e]))|[{}|'\"]", re.sub("`[^`]*`", "", text)):
            raise self._make_error("use column names with + * : and powers up to 4")
        try:
            formula = formulaic.Formula(text.strip().removeprefix("~"))
        except (FormulaicError, SyntaxError, ValueError) as error:
            raise self._make_error(
                f"{str(error).splitlines()[0]} Write it like '~ a + b'"
            ) from error
        if not isinstance(formula, formulaic.SimpleFormula):
            raise self._make_error("write nothing before the '~'")
        return formula

    @property
    def sheet_columns(self) -> list[str]:
        return list(map(str, self._sheet.columns))

    def get_interacting_columns(self, column: str) -> list[str]:
        """The other columns that share a term of the formula with `column`."""
        return [
            other
            for other in self.data.columns
            if other != column and any({column, other} <= term for term in self._term_columns)
        ]

    def find_sheet_column(self, name: str) -> str:
        columns = {column.casefold(): column for column in self.sheet_columns}
        if name.casefold() not in columns:
            available = format_items(self._sheet.columns, max_items=12)
            raise self._make_error(f"the sample sheet has no column '{name}', only {available}")
        return columns[name.casefold()]

    def _register_factor(self, factor: Any) -> list[str]:
        """Validate `factor`, add its columns to `columns`, and return their names.

        formulaic evaluates a call as Python, so every syntax node must be on the allowlist.
        """
        if factor.eval_method.value == "lookup":
            self.columns[factor.expr] = self.find_sheet_column(factor.expr)
            return [factor.expr]
        quoted = re.findall("`([^`]*)`", factor.expr)
        nodes = list(ast.walk(ast.parse(re.sub("`[^`]*`", "1", factor.expr), mode="eval")))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        if not all(map(_is_allowed_node, nodes)):
            raise self._make_error(
                f"'{factor.expr}' is not allowed; use columns, arithmetic and "
                f"{format_items(_FUNCTIONS, max_items=20)}"
            )
        names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
        self.columns |= {name: self.find_sheet_column(name) for name in [*names, *quoted]}
        if not re.fullmatch(r"(C|factor)\(\s*(\w+|`[^`]*`)\s*\)", factor.expr):
            self._computed += [*names, *quoted]
        return [*names, *quoted]

    def _convert_column(self, column: str, is_label: bool) -> pd.Series[Any]:
        text = self._sheet[column].astype(object).fillna("").astype(str)
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
        is_number = np.isfinite(numbers)
        is_label = is_label or bool(_LABEL_COLUMN.fullmatch(column))
        is_missing = (text == "") | (text.isin(["NA", "NaN", "N/A"]) & (column != "group"))
        if is_missing.any():
            raise self._make_error(
                f"'{is_missing.idxmax()}' has no {column}; fill it in or drop the sample"
            )
        if is_label or is_number.mean() <= 0.5:
            return text.astype(pd.CategoricalDtype(sorted(set(text))))
        if not is_number.all():
            raise self._make_error(
                f"{column} holds numbers, but '{text[~is_number].iloc[0]}' is not one; correct it, "
                f"or write factor({column}) if they are labels"
            )
        log.info("'%s' is taken as a quantity; write factor(%s) for labels", column, column)
        return numbers

    def build_matrix(self, data: pd.DataFrame) -> Floats:
        """The model matrix (samples × coefficients) for `data`, coded as in the first call."""
        renamed = pd.DataFrame({name: data[c] for name, c in self.columns.items()}, data.index)
        context = {"factor": lambda values: values, "sqrt": np.sqrt}
        try:
            with np.errstate(all="ignore"):
                built = self._spec.get_model_matrix(renamed, context=context, na_action="ignore")
            matrix = np.asarray(built, dtype=float)
        except (FormulaicError, TypeError, ValueError) as error:
            raise self._make_error(str(error).splitlines()[0]) from error
        if not np.isfinite(matrix).all():
            raise self._make_error(
                "a term is not a finite number for every sample; check log and /"
            )
        self._spec = built.model_spec
        return matrix


def _is_allowed_node(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        # Only a column may be raised, so that no tower of powers can be built.
        return isinstance(node.left, ast.Name) and _is_small_integer(node.right)
    if isinstance(node, ast.Call):
        is_allowed = isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS
        return is_allowed and all(map(_is_small_integer, node.args[1:]))
    return isinstance(node, (*_SYNTAX, *_ARITHMETIC, ast.Pow))


def _is_small_integer(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value in range(_MAX_POWER + 1)
