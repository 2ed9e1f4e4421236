"""From counts to a `Study`: library sizes, library factors, background and QC status."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.genome import Genome
from methquant.core.intervals import Intervals
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.cnv.input_libraries import validate_input_libraries
from methquant.qsea.library import Library
from methquant.qsea.normalization.assemble import assemble_study
from methquant.qsea.normalization.methylated_bins import ISLAND_DENSITY, compute_library_factors
from methquant.qsea.normalization.qc import evaluate_qc
from methquant.qsea.normalization.sequence_preference import estimate_sequence_preference
from methquant.qsea.normalization.sex_chromosomes import infer_sex_chromosome_copies
from methquant.qsea.normalization.tmm import compute_tmm_factors
from methquant.qsea.study import CountMatrix, Study, describe_samples
from methquant.settings.normalize import NormalizeSettings

log = logging.getLogger(__name__)

MIN_BACKGROUND_WINDOWS = 100
_POOR_DENSITY, _RICH_DENSITY, _MIN_ENRICHMENT_WINDOWS = 1.0, 3.0, 30
_PEAK_QUANTILE, _MAX_PEAK_WINDOWS = 0.98, 200_000
_LEADING_COLUMNS = ["fragments", "library_factor", "fragment_length", "fragment_sd", "offset"]


class InputCounts(NamedTuple):
    """The window counts (windows × `samples`) of the input libraries."""

    samples: list[str]
    counts: CountMatrix


def normalize(
    counts: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    cnv: pd.DataFrame | None = None,
    library_factors: Mapping[str, float] | None = None,
    hyper_stable: Intervals | None = None,
    published: bool = False,
    chip: bool = False,
    keep_failed: bool = False,
    background_density: float = NormalizeSettings.background_density,
    min_enrichment: float = NormalizeSettings.min_enrichment,
    min_depth: float = NormalizeSettings.min_depth,
    max_background: float = NormalizeSettings.max_background,
    min_hyper_stable: float = NormalizeSettings.min_hyper_stable,
) -> Study:
    """Normalise a table of counts.

    Parameters
    ----------
    counts
        `chrom start end cpg_density`, and a column of fragment counts per sample.
    samples
        Indexed by sample; may give `group` and `sex`. By default, every other column of `counts`.
    cnv
        `chrom start end` and a log2 ratio per sample.
    library_factors
        A factor for each sample, in place of the estimated ones.
    hyper_stable
        Regions that are methylated in every tissue, for the QC metric of that name.
    published, chip, keep_failed, background_density
        The options of `methquant qsea normalize`.
    min_enrichment, min_depth, max_background, min_hyper_stable
        The QC thresholds whose metrics a table of counts provides.
    """
    settings = NormalizeSettings(
        published=published,
        chip=chip,
        keep_failed=keep_failed,
        background_density=background_density,
        min_enrichment=min_enrichment,
        min_depth=min_depth,
        max_background=max_background,
        min_hyper_stable=min_hyper_stable,
    )
    if samples is None:
        samples = pd.DataFrame(index=counts.columns.drop(["chrom", "start", "end", "cpg_density"]))
    windows = Intervals.from_frame(counts)
    order = windows.get_sort_order()
    density = counts["cpg_density"].to_numpy(float)[order]
    matrix = counts[list(samples.index)].to_numpy(np.int32)[order]
    study = Study(windows[order], density, matrix, describe_samples(samples), cnv)
    study = normalize_study(study, settings, library_factors)
    return add_hyper_stable_qc(study, hyper_stable, settings)


def normalize_libraries(
    libraries: Mapping[str, Library],
    genome: Genome,
    samples: pd.DataFrame | None = None,
    *,
    cnv: pd.DataFrame | None = None,
    library_factors: Mapping[str, float] | None = None,
    hyper_stable: Intervals | None = None,
    inputs: Mapping[str, Library] | None = None,
    sequence_preference: bool = False,
    pattern: str = NormalizeSettings.pattern,
    published: bool = False,
    chip: bool = False,
    keep_failed: bool = False,
    min_specificity: float = NormalizeSettings.min_specificity,
    min_relh: float = NormalizeSettings.min_relh,
    min_goge: float = NormalizeSettings.min_goge,
    min_saturation: float = NormalizeSettings.min_saturation,
    max_duplicates: float = NormalizeSettings.max_duplicates,
    background_density: float = NormalizeSettings.background_density,
    min_enrichment: float = NormalizeSettings.min_enrichment,
    min_depth: float = NormalizeSettings.min_depth,
    max_background: float = NormalizeSettings.max_background,
    min_hyper_stable: float = NormalizeSettings.min_hyper_stable,
) -> Study:
    """Normalise each sample's counted library, with CpG density computed from `genome`.

    Parameters
    ----------
    libraries
        The enriched library of each sample, all on the same windows.
    samples, cnv, library_factors, hyper_stable
        As for `normalize`.
    inputs
        Input libraries by sample, which `sequence_preference` requires.

    The other parameters are the options of `methquant qsea normalize`.
    """
    settings = NormalizeSettings(
        sequence_preference=sequence_preference,
        pattern=pattern,
        published=published,
        chip=chip,
        keep_failed=keep_failed,
        min_specificity=min_specificity,
        min_relh=min_relh,
        min_goge=min_goge,
        min_saturation=min_saturation,
        max_duplicates=max_duplicates,
        background_density=background_density,
        min_enrichment=min_enrichment,
        min_depth=min_depth,
        max_background=max_background,
        min_hyper_stable=min_hyper_stable,
    )
    samples = pd.DataFrame(index=list(libraries)) if samples is None else samples
    if missing := [name for name in samples.index if name not in libraries]:
        raise InputError(f"`libraries` has no entry for {format_items(missing)} of `samples`")
    selected = [libraries[name] for name in samples.index]
    inputs = {name: library for name, library in (inputs or {}).items() if name in samples.index}
    if bool(inputs) != sequence_preference:
        raise OptionError("give `sequence_preference` and `inputs` together")
    if len({library.windows.compute_digest() for library in [*selected, *inputs.values()]}) > 1:
        raise InputError("the libraries are on different windows; count all with the same options")
    validate_input_libraries(
        *({name: library.bins for name, library in group.items()} for group in (libraries, inputs))
    )
    counts = np.array([library.counts for library in selected]).T
    stats = {name: library.stats for name, library in libraries.items()}
    study = assemble_study(selected[0].windows, counts, stats, samples, genome, settings)
    input_counts = InputCounts(list(inputs), np.array([i.counts for i in inputs.values()]).T)
    study = normalize_study(
        replace(study, cnv=cnv), settings, library_factors, input_counts if inputs else None
    )
    return add_hyper_stable_qc(study, hyper_stable, settings)


def normalize_study(
    study: Study,
    settings: NormalizeSettings,
    library_factors: Mapping[str, float] | None = None,
    inputs: InputCounts | None = None,
) -> Study:
    """Complete `study.libraries`, which holds each sample's description and read-level QC.

    With `inputs`, the study is corrected for sequence preference.
    """
    if np.isnan(study.density).all():
        raise InputError("no window has a CpG density; check the genome or the cpg_density column")
    if not settings.published:
        study = infer_sex_chromosome_copies(study)
    if inputs is not None:
        libraries = study.libraries.loc[inputs.samples]
        input_study = replace(study, counts=inputs.counts, libraries=libraries, preference=None)
        study = replace(study, preference=estimate_sequence_preference(input_study))
    libraries, background_means = _measure_libraries(study, settings)
    study = replace(study, libraries=evaluate_qc(libraries, settings))
    if not study.usable.any():
        reason = study.libraries["qc_reason"].iloc[0]
        raise InputError(
            f"every sample fails QC ('{study.samples[0]}': {reason}); check that these are the "
            "enriched libraries, or give `chip` for ChIP-seq, or `keep_failed`"
        )
    factors = _get_library_factors(study, settings, library_factors)
    sizes = libraries["fragments"].to_numpy(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        offsets = np.nan_to_num(background_means / (sizes * factors / 1e6 * study.width / 1e3))
    libraries = study.libraries.assign(library_factor=factors, offset=offsets)
    columns = [*_LEADING_COLUMNS, *libraries.columns.drop(_LEADING_COLUMNS)]
    return replace(study, libraries=libraries[columns])


def add_hyper_stable_qc(
    study: Study, hyper_stable: Intervals | None, settings: NormalizeSettings
) -> Study:
    """Add the `hyper_stable` metric and its QC finding, if regions are given."""
    if hyper_stable is None:
        if settings.min_hyper_stable != NormalizeSettings.min_hyper_stable:
            raise OptionError("`min_hyper_stable` needs `hyper_stable`, the regions to measure")
        return study
    if settings.chip:
        raise OptionError("`hyper_stable` measures methylation, and cannot be used with `chip`")
    from methquant.qsea.methylation.hyper_stable import evaluate_hyper_stable

    return evaluate_hyper_stable(study, hyper_stable, settings.min_hyper_stable)


def _measure_libraries(study: Study, settings: NormalizeSettings) -> tuple[pd.DataFrame, Floats]:
    """`study.libraries` with the window-level metrics, and the mean background counts."""
    background = np.empty(0, np.int64) if settings.chip else _select_background(study, settings)
    poor, rich = _select_enrichment_windows(study.density)

    def measure_sample(sample: int) -> list[float]:
        counts, dosage = study.counts[:, sample], study.compute_dosage(sample=sample)
        return [
            counts.sum(dtype=float),
            float(np.nansum(dosage[~np.isnan(study.density)])),
            _compute_mean(counts[background] / dosage[background], not settings.published),
            *(_compute_mean(counts[rows] / dosage[rows], True) for rows in (poor, rich)),
            *(_compute_peak_mean(counts, dosage, rows) for rows in (poor, rich)),
        ]

    measures = np.array(list(map_in_threads(measure_sample, range(len(study.samples)))))
    sizes, total_dosage, background_means, poor_mean, rich_mean, poor_peak, rich_peak = measures.T
    with np.errstate(divide="ignore", invalid="ignore"):
        poor_mean = np.maximum(poor_mean, 1 / max(1, len(poor)))
        libraries = study.libraries.assign(
            fragments=sizes.astype(np.int64),
            depth=sizes / (len(study.windows) * study.width / 1e6),
            enrichment=rich_mean / poor_mean,
            peak_enrichment=rich_peak / np.maximum(poor_peak, poor_mean),
        )
        if "background_share" not in libraries:  # Counting measures it from CpG-free fragments.
            libraries["background_share"] = np.minimum(1, background_means * total_dosage / sizes)
    return libraries, background_means


def _compute_mean(values: Floats, is_capped: bool) -> float:
    """Capping keeps collapsed repeats out of the background."""
    values = values[~np.isnan(values)]
    if not len(values):
        return np.nan
    subsample = values[:: 1 + len(values) // 20_000]
    cap = 3 * (np.quantile(subsample, 0.98) + 1) if is_capped else np.inf
    return float(np.minimum(values, cap).mean())


def _compute_peak_mean(counts: Ints, dosage: Floats, rows: Ints) -> float:
    """The mean corrected count in the 2% of `rows` whose two neighbours have the most reads."""
    rows = rows[:: 1 + len(rows) // _MAX_PEAK_WINDOWS]
    rows = rows[(rows > 0) & (rows < len(counts) - 1) & ~np.isnan(dosage[rows])]
    neighbors = np.minimum(counts[rows - 1], counts[rows + 1]) / dosage[rows]
    peak_count = max(round(len(rows) * (1 - _PEAK_QUANTILE)), _MIN_ENRICHMENT_WINDOWS)
    peaks = rows[np.argsort(neighbors, kind="stable")[-peak_count:]]
    return _compute_mean(counts[peaks] / dosage[peaks], True)


def _select_enrichment_windows(density: Floats) -> tuple[Ints, Ints]:
    """CpG-poor and CpG-rich windows, or none if either are few. Islands are seldom methylated.

    The fixed bounds keep the two sets apart in a study of CpG-rich regions, such as promoters.
    """
    quartile, median = np.nanquantile(density, [0.25, 0.5])
    poor = np.flatnonzero(density <= min(quartile, _POOR_DENSITY))
    rich = np.flatnonzero((density > min(median, _RICH_DENSITY)) & (density <= ISLAND_DENSITY))
    if min(len(poor), len(rich)) < _MIN_ENRICHMENT_WINDOWS:
        return poor[:0], rich[:0]
    return poor, rich


def _select_background(study: Study, settings: NormalizeSettings) -> Ints:
    rows = np.flatnonzero(study.density <= settings.background_density)
    if len(rows) >= MIN_BACKGROUND_WINDOWS:
        return rows
    if settings.published:
        raise InputError(
            f"only {len(rows)} windows are free of CpGs, and the published background needs "
            f"{MIN_BACKGROUND_WINDOWS}; raise `background_density`, or omit `published`"
        )
    densities = np.sort(study.density[~np.isnan(study.density)])
    window_count = min(MIN_BACKGROUND_WINDOWS, max(1, len(densities) // 20))
    limit = max(densities[window_count - 1], settings.background_density)
    if limit > 1:
        log.warning(
            "no windows are poor in CpGs, so the background is taken as 0 and low levels may "
            "be overestimated"
        )
        return rows[:0]
    log.info("Few windows are free of CpGs; the background comes from densities up to %.2g", limit)
    return np.flatnonzero(study.density <= limit)


def _get_library_factors(
    study: Study, settings: NormalizeSettings, imported: Mapping[str, float] | None
) -> Floats:
    if imported is not None:
        if missing := [sample for sample in study.samples if sample not in imported]:
            raise InputError(f"no library factor is given for {format_items(missing)}")
        return np.array([imported[sample] for sample in study.samples], float)
    usable = study.libraries.reset_index()[study.usable]
    # The paper's reference is the first sample; the deepest does not depend on the sheet's order.
    ranked = usable if settings.published else usable.sort_values(["fragments", "sample"])[::-1]
    if settings.published or settings.chip:
        return compute_tmm_factors(study, int(ranked.index[0]), published=settings.published)
    return compute_library_factors(study, int(ranked.index[0]))
