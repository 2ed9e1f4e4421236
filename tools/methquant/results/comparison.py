"""The files of a comparison between samples, read back, for either analysis."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.core.typing import Floats
from methquant.io.stage_files.base import StageFile, is_parquet
from methquant.io.stage_files.tests import WINDOW_TESTS

_IDENTITY = ("mark", "contrast")


@dataclass
class ComparisonResult:
    """One contrast, of one mark in oxBS. A table that was not given is None."""

    tests: StageFile
    regions: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None
    blocks: pd.DataFrame | None = None
    genes: pd.DataFrame | None = None
    gene_sets: pd.DataFrame | None = None

    @property
    def identity(self) -> dict[str, str]:
        """The columns by which a table says what it belongs to."""
        return {key: self.tests.metadata[key] for key in _IDENTITY if key in self.tests.metadata}

    @property
    def name(self) -> str:
        return ".".join(reversed(self.identity.values()))

    @property
    def contigs(self) -> tuple[str, ...]:
        return tuple(self.tests.metadata.get("contigs", ()))

    @property
    def parameters(self) -> Mapping[str, Any]:
        return dict(self.tests.metadata.get("parameters", {}))

    @property
    def change(self) -> str:
        """The name of the column that holds the effect. ChIP-seq has no levels."""
        return "log2fc" if self.parameters.get("chip") else "delta_beta"

    @property
    def unit(self) -> str:
        """What was tested."""
        return str(self.tests.metadata.get("unit", "window"))

    def select_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        mask = np.ones(len(table), bool)
        for key, name in self.identity.items():
            if key in table:
                mask &= (table[key] == name).to_numpy(bool)
        return table[mask]

    def sort_regions(self) -> pd.DataFrame:
        """Return the regions, which must have been given, by increasing FDR and p-value."""
        assert self.regions is not None
        return self.regions.sort_values(["fdr", "pvalue"], kind="stable", ignore_index=True)

    def get_effects(self, regions: pd.DataFrame) -> Floats:
        """Return the effect in each of these regions, which must have come from these tests."""
        if len(self.select_rows(regions)) < len(regions):
            raise InputError(
                f"these are not the regions of {format_items([self.name])}, which "
                f"{self.tests.path} holds; give the two files of one comparison"
            )
        if self.change not in regions:
            raise InputError(f"there is no '{self.change}' column to tell gains from losses")
        return pd.to_numeric(regions[self.change], errors="coerce").to_numpy(float)


def open_comparison(path: Path) -> ComparisonResult:
    if is_parquet(path) and "mark" in StageFile(path).metadata:
        from methquant.io.stage_files.levels import SITE_TESTS  # Here, since it loads the compiler.

        return ComparisonResult(StageFile(path, SITE_TESTS))
    return ComparisonResult(StageFile(path, WINDOW_TESTS))
