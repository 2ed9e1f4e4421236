"""Any set of stage outputs, identified by content, as input to export, report and plot."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.io.inputs.sample_sheet import ONE_GROUP, read_sheet
from methquant.io.stage_files.base import FileFormat, StageFile, is_parquet, unpack_frame
from methquant.io.stage_files.counts import STUDY, read_study
from methquant.io.stage_files.library import LIBRARY, LibraryFile
from methquant.io.stage_files.methylation import METHYLATION
from methquant.io.stage_files.profiles import PROFILES
from methquant.qsea.study import Study
from methquant.results.comparison import ComparisonResult, open_comparison
from methquant.results.result_tables import read_header, read_result_table
from methquant.settings.calibration import DEFAULT_MIN_EVIDENCE

if TYPE_CHECKING:
    from methquant.io.stage_files.levels import LevelsFile

# The first set of columns that a table has says what it is.
_TABLE_COLUMNS = {
    "enrichment": {"feature", "fold_enrichment"},
    "blocks": {"chrom", "contrast", "block_size"},
    "agreement": {"measure", "spearman", "rmse"},
    "expression": {"gene", "spearman", "fdr"},
    "genes": {"gene", "promoter_regions"},
    "gene_sets": {"gene_set", "fold_enrichment"},
    "global": {"contrast", "mark", "ratio"},
    "outliers": {"panel_beta", "expected_fragments"},
    "fractions": {"component", "detection_limit"},
    "predictions": {"sample", "predicted_class"},
    "performance": {"auc", "permuted_auc"},
    "regions": {"fdr", "contrast"},
}
# Copy number, levels as text, and the tables of samples repeat what a stage file holds.
_REDUNDANT_TABLE_COLUMNS = (
    {"chrom", "start", "end"},
    {"probe"},
    {"sample", "library_factor"},
    {"sample", "mean_5hmc"},
    {"sample", "assay"},
    {"sample", "PC1"},
)


class Results:
    """The outputs of one run. A stage file that was not given is None.

    Parameters
    ----------
    paths
        Stage files and result tables, in any order. Files of different studies raise an error.
    sheet
        A sample sheet, for the samples' groups and covariates.
    min_evidence
        QSEA levels of lower evidence are left out of exports, group means and figures.
    """

    def __init__(
        self,
        paths: Iterable[Path | str],
        sheet: Path | str | None = None,
        *,
        min_evidence: float = DEFAULT_MIN_EVIDENCE,
    ) -> None:
        self.min_evidence = min_evidence
        self._sheet = read_sheet(sheet) if sheet else None
        self._files: dict[str, list[StageFile]] = {}
        self.tables: dict[str, list[pd.DataFrame]] = {}
        for path in {path.resolve(): path for path in map(Path, paths)}.values():
            if is_parquet(path):
                stored = StageFile(path)
                self._files.setdefault(stored.kind, []).append(stored)
            else:
                self._add_table(path)
        self.counts, self.profiles = self._select_file(STUDY), self._select_file(PROFILES)
        self.methylation = self._select_file(METHYLATION)
        self.levels = self._open_oxbs_levels()
        self.comparisons = self._collect_comparisons()
        self._require_one_study()

    def _add_table(self, path: Path) -> None:
        columns = set(read_header(path)[0])
        kind = next(
            (name for name, required in _TABLE_COLUMNS.items() if required <= columns), None
        )
        if kind:
            self.tables.setdefault(kind, []).append(read_result_table(path))
        elif not any(required <= columns for required in _REDUNDANT_TABLE_COLUMNS):
            raise InputError(f"{path} is not a result of methquant; give the files that it wrote")

    def _select_file(self, kind: FileFormat) -> StageFile | None:
        """Return the one file of a format. Window levels take precedence over per-CpG levels."""
        files = self._files.get(kind.name, [])
        files = [file for file in files if file.metadata.get("grid")] or files
        if len(files) > 1:
            raise InputError(f"{files[0].path} and {files[1].path} both hold {kind.name}; give one")
        if files and files[0].metadata["format"] > kind.version:
            return StageFile(files[0].path, kind)  # Raises the error for a newer format.
        return files[0] if files else None  # Not opened again: a cohort's footer is large.

    def _open_oxbs_levels(self) -> LevelsFile | None:
        if not any(kind.startswith("oxbs") for kind in self._files):
            return None
        from methquant.io.stage_files.levels import (  # Here: it loads the compiler.
            LEVELS,
            LevelsFile,
        )

        file = self._select_file(LEVELS)
        return None if file is None else LevelsFile(file.path)

    def _collect_comparisons(self) -> list[ComparisonResult]:
        comparisons: dict[str, ComparisonResult] = {}
        for file in (
            f for files in self._files.values() for f in files if "contrast" in f.metadata
        ):
            comparison = open_comparison(file.path)
            if (first := comparisons.setdefault(comparison.name, comparison)) is not comparison:
                raise InputError(
                    f"{first.tests.path} and {file.path} both hold {comparison.name!r}; give one"
                )
        for kind in ("regions", "enrichment", "blocks", "genes", "gene_sets"):
            # The narrowest come first, so that annotated regions replace the plain ones.
            tables = sorted(self.tables.get(kind, []), key=lambda table: table.shape[1])
            for table in tables:
                matches = [c for c in comparisons.values() if len(c.select_rows(table))]
                if len(table) and not matches:
                    raise InputError(
                        f"the {kind} of {format_items(table['contrast'].unique())} come without "
                        "their tests; add that comparison's Parquet file to `result`"
                    )
                # A table without rows names no comparison, and stands for all that have none.
                for match in matches or [
                    c for c in comparisons.values() if getattr(c, kind) is None
                ]:
                    setattr(match, kind, match.select_rows(table))
        return [comparisons[name] for name in sorted(comparisons)]

    def _require_one_study(self) -> None:
        given = [self.counts, self.profiles, self.methylation, self.levels]
        files = [file for file in given if file is not None] + [c.tests for c in self.comparisons]
        for file in files[1:]:
            files[0].require_same(file, "study", "give the results of one run")

    @property
    def versions(self) -> list[str]:
        """Of the methquant that wrote the files."""
        return sorted({f.metadata["version"] for files in self._files.values() for f in files})

    @cached_property
    def study(self) -> Study | None:
        return None if self.counts is None else read_study(self.counts)

    @cached_property
    def libraries(self) -> dict[str, LibraryFile]:
        """By sample. An input library has its sample's name too, but a lower relH."""
        files = [LibraryFile(file.path) for file in self._files.get(LIBRARY.name, [])]
        files.sort(key=lambda file: (file.sample, file.stats.get("relh") or 0))
        return {file.sample: file for file in files}

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Indexed by sample: `group`, `qc` ("" if not evaluated), `qc_reason`, `usable` and QC."""
        table = self._read_sample_table()
        defaults: dict[str, str | bool] = {
            "group": ONE_GROUP,
            "qc": "",
            "qc_reason": "",
            "usable": True,
        }
        table = table.assign(**{k: v for k, v in defaults.items() if k not in table})
        if self._sheet and len(table):
            groups = self._sheet.table["group"]
            if groups.index.intersection(table.index).empty:
                raise InputError(
                    f"{self._sheet.path} names {format_items(groups.index, 3)}, but the results "
                    f"hold {format_items(table.index, 3)}; give the sheet of this study"
                )
            table["group"] = groups.reindex(table.index).fillna(table["group"])
        return table.fillna({"qc_reason": ""})

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """Indexed as `samples`: `group` and the sheet's other descriptive columns, as text."""
        if self._sheet is None:
            return self.samples.filter(["group", "sex"]).fillna("").astype(str)
        table = self._sheet.covariates.reindex(self.samples.index).fillna("")
        return table.assign(group=self.samples["group"])

    def list_excluded_samples(self) -> list[str]:
        """Return the samples that were given, but that the analysis does not include."""
        files = [file for file in (self.counts, self.levels) if file is not None]
        given = [name for file in files for name in file.metadata.get("excluded_samples", ())]
        given += [*self.libraries, *(self._sheet.samples if self._sheet else ())]
        return [name for name in dict.fromkeys(given) if name not in self.samples.index]

    def _read_sample_table(self) -> pd.DataFrame:
        if self.counts is not None:
            return unpack_frame(self.counts.metadata["libraries"]).set_index("sample")
        if self.levels is not None:
            return self.levels.summary.assign(usable=lambda table: table["qc"] != "fail")
        for file in (self.methylation, self.profiles):
            if file is not None:
                return pd.DataFrame(index=file.metadata["samples"])
        stats = {sample: file.stats for sample, file in self.libraries.items()}
        return pd.DataFrame(list(stats.values()), index=list(stats))
