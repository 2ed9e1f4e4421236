"""Differential 5mC and 5hmC on data frames."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, format_items
from methquant.oxbs.chemistry import Chemistry
from methquant.oxbs.chunks import Chunk, assign_library_rows
from methquant.oxbs.differential.batches import StudyLevels
from methquant.oxbs.differential.driver import MarkResult, build_site_frame, compare_samples
from methquant.oxbs.estimation.estimate import (
    collect_assays,
    select_chemistry,
    split_nanopore_counts,
)
from methquant.oxbs.estimation.single_sample import CallTable, to_calls
from methquant.oxbs.sequencing.study import SequencedStudy
from methquant.settings.oxbs import DiffSettings, GlobalMode
from methquant.stats.design import build_contrasts

type AssayData = pd.DataFrame | tuple[pd.DataFrame, ...] | Mapping[str, CallTable]

_DEFAULTS = DiffSettings()


class OxbsDifferences(NamedTuple):
    """The result of one contrast.

    Attributes
    ----------
    sites
        A row for each locus, with `5mc_delta`, `5mc_pvalue`, `5mc_fdr` and the same for `5hmc`;
        NaN where too few samples have data.
    regions
        The rows of the `.regions.tsv` files of both marks.
    global_levels
        The rows of `global.tsv`, indexed by mark.
    """

    sites: pd.DataFrame
    regions: pd.DataFrame
    global_levels: pd.DataFrame


def compare_groups(
    sheet: pd.DataFrame,
    assays: Mapping[str, AssayData],
    *,
    chemistry: Mapping[str, Chemistry] | None = None,
    design: str = _DEFAULTS.design,
    contrast: Sequence[str] = (),
    fdr: float = _DEFAULTS.fdr,
    merge_gap: int = _DEFAULTS.merge_gap,
    global_5hmc: GlobalMode = _DEFAULTS.global_5hmc,
) -> dict[str, OxbsDifferences]:
    """Test sites, regions and global levels for differences in 5mC and 5hmC.

    Parameters
    ----------
    sheet
        Indexed by sample, or with the column `sample_name`.
    assays
        By assay name, all in one form: each sample's calls by name; or two frames of loci ×
        samples, the calls that read as C and all calls (for `nanopore` three: 5mC, 5hmC, all);
        or, for arrays, one such frame of beta values. Only calls have coordinates, so only they
        give regions of several sites.
    chemistry
        Each sample's rates; by default, perfect.
    design, contrast, fdr, merge_gap, global_5hmc
        As for `oxbs diff`.

    Returns
    -------
    dict
        The `OxbsDifferences` of each contrast, by name.
    """
    settings = DiffSettings(
        design=design,
        contrast=tuple(contrast),
        fdr=fdr,
        merge_gap=merge_gap,
        global_5hmc=global_5hmc,
    )
    sheet = sheet.set_index("sample_name") if "sample_name" in sheet else sheet
    given = collect_assays(assays)
    if chemistry is not None:
        _require_samples(sheet.index, chemistry, "chemistry")
    rates = {s: select_chemistry((chemistry or {}).get(s), given) for s in sheet.index}
    chunk, index, is_array = _build_chunk(given, sheet.index)
    study = StudyLevels([chunk], len(chunk), assign_library_rows(rates), is_array, "site")
    parts: dict[str, list[OxbsDifferences]] = {}
    for result in compare_samples(study, sheet, build_contrasts(sheet, settings), settings):
        parts.setdefault(result.contrast.name, []).append(_build_frames(result, index))
    return {
        name: OxbsDifferences(
            pd.concat([mark.sites for mark in marks], axis=1),
            pd.concat([mark.regions for mark in marks], ignore_index=True),
            pd.concat([mark.global_levels for mark in marks]),
        )
        for name, marks in parts.items()
    }


def find_differences(
    sheet: pd.DataFrame,
    *,
    bs: AssayData | None = None,
    oxbs: AssayData | None = None,
    tab: AssayData | None = None,
    chemistry: Mapping[str, Chemistry] | None = None,
    design: str = _DEFAULTS.design,
    contrast: Sequence[str] = (),
    global_5hmc: GlobalMode = _DEFAULTS.global_5hmc,
) -> dict[str, pd.DataFrame]:
    """Return the `sites` of `compare_groups` for each contrast, from BS, oxBS and TAB-seq.

    Parameters
    ----------
    sheet, chemistry, design, contrast, global_5hmc
        As for `compare_groups`.
    bs, oxbs, tab
        The data of each assay, as in the `assays` of `compare_groups`.
    """
    results = compare_groups(
        sheet,
        collect_assays(bs=bs, oxbs=oxbs, tab=tab),
        chemistry=chemistry,
        design=design,
        contrast=contrast,
        global_5hmc=global_5hmc,
    )
    return {name: result.sites for name, result in results.items()}


def _build_frames(result: MarkResult, index: pd.Index) -> OxbsDifferences:
    tests = build_site_frame(list(result.sites)).set_axis(index)
    names = {"delta_beta": "delta", "pvalue": "pvalue", "fdr": "fdr"}
    return OxbsDifferences(
        tests[list(names)].rename(columns=names).add_prefix(f"{result.mark}_").astype(float),
        result.regions.assign(mark=result.mark),
        pd.DataFrame([result.global_difference]).set_index("mark"),
    )


def _require_samples(samples: pd.Index, present: Container[object], parameter: str) -> None:
    if absent := [sample for sample in samples if sample not in present]:
        raise InputError(
            f"{parameter} lacks {format_items(absent)}; give every sample of the sheet"
        )


def _build_chunk(assays: dict[str, Any], samples: pd.Index) -> tuple[Chunk, pd.Index, bool]:
    """Return the chunk, the labels of its rows, and whether it holds arrays."""
    forms = {(isinstance(d, pd.DataFrame), isinstance(d, Mapping)) for d in assays.values()}
    (is_array, is_calls), *others = forms
    if others:
        raise InputError("give every assay in one form")
    if is_calls:
        return *_join_calls(assays, samples), False
    counts = {assay: (data, data * 0 + 1) if is_array else data for assay, data in assays.items()}
    return *_stack_frames(split_nanopore_counts(counts), samples), is_array


def _join_calls(
    assays: dict[str, Mapping[str, CallTable]], samples: pd.Index
) -> tuple[Chunk, pd.Index]:
    for assay, tables in assays.items():
        _require_samples(samples, tables, assay)
    libraries = {
        s: {assay: to_calls(tables[s], f"the {assay} of '{s}'") for assay, tables in assays.items()}
        for s in samples
    }
    chunk = Chunk.from_chunks(list(SequencedStudy(libraries)))
    assert chunk.loci is not None
    return chunk, pd.MultiIndex.from_frame(chunk.loci.to_frame())


def _stack_frames(
    pairs: dict[str, tuple[pd.DataFrame, ...]], samples: pd.Index
) -> tuple[Chunk, pd.Index]:
    loci = next(iter(pairs.values()))[0].index
    for assay, frame in ((assay, frame) for assay, pair in pairs.items() for frame in pair):
        if not frame.index.equals(loci):
            raise InputError("give every frame the same loci in the same order")
        _require_samples(samples, frame.columns, assay)
    unconverted, total = (
        np.stack([f[samples].to_numpy(float, na_value=np.nan).T for f in frames], 1)
        for frames in zip(*pairs.values(), strict=True)
    )
    unconverted, total = (values.reshape(-1, len(loci)) for values in (unconverted, total))
    if ((unconverted < 0) | (unconverted > total)).any():
        raise InputError("betas must lie from 0 to 1, and unconverted calls from 0 to all calls")
    return Chunk(None, unconverted, np.nan_to_num(total), {"locus": loci.to_numpy()}), loci
