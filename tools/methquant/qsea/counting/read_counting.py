"""Window counts and QC metrics from aligned reads or fragments, in one pass over the files."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from methquant.core.errors import InputError
from methquant.core.jit import kernel
from methquant.core.typing import In, Ints, Out
from methquant.qsea.counting import metrics
from methquant.qsea.counting.fragment_length import (
    compute_median_length,
    estimate_fragment_length,
)
from methquant.qsea.counting.fragments import (
    POSITION_SHIFT,
    FragmentPool,
    decode_length,
    drop_duplicates,
    drop_rows,
    extend_reads,
    find_first_rows,
)
from methquant.qsea.counting.grid import Grid, raise_if_mostly_excluded
from methquant.qsea.counting.saturation import compute_saturation_curves
from methquant.qsea.counting.sequence_content import (
    DEPTH_CLASSES,
    SequenceContent,
    measure_sequence_content,
)
from methquant.qsea.counting.sources import ReadSource
from methquant.qsea.library import CountResult
from methquant.settings.count import DEFAULT_FRAGMENT_LENGTH, MAX_FRAGMENT_LENGTH, CountSettings

log = logging.getLogger(__name__)

_KEY_BYTES = 8
_MIN_EXTENDED_RECORD = 160  # Longer than the usual reads, so records were extended upstream.
_MAX_EXTENDED_FRACTION = 0.01  # Above it, the fragment lengths are not measurements.


class _Fragments(NamedTuple):
    """Sorted keys, and the length, fraction and `length_source` of the extended reads."""

    keys: Ints
    extended_length: int
    extended_fraction: float
    length_source: str


def count_reads(
    name: str, sources: Sequence[ReadSource], grid: Grid, settings: CountSettings
) -> tuple[CountResult, SequenceContent]:
    """Filter, deduplicate and count the records of `sources`. `name` is for messages."""
    pool = _collect_fragments(name, sources, grid, settings)
    filter_counts = pool.get_filter_counts()
    passed_reasons = ("spike_in", "other_contig", "outside_windows", "counted")
    passed_count = sum(filter_counts[reason] for reason in passed_reasons)
    stats = metrics.compute_spike_stats(pool.count_spikes(), passed_count)

    def record_dropped(reason: str, remaining_count: int) -> None:
        filter_counts[reason] += filter_counts["counted"] - remaining_count
        filter_counts["counted"] = remaining_count
        require_fragments(name, filter_counts)

    if settings.published and pool.paired and not settings.fragment_length:
        pool.single.clear()
    record_dropped("unpaired", (len(pool.paired) + len(pool.single)) // _KEY_BYTES)
    stats["paired"] = len(pool.paired) >= len(pool.single)
    keys, extended_length, extended_fraction, stats["length_source"] = _merge_fragments(name, pool)
    record_dropped("outside_windows", len(keys))

    stats["duplicates"] = policy = _resolve_duplicate_policy(settings, pool.is_deduplicated)
    if policy != "keep":
        total, keys = len(keys), keys[: drop_duplicates(keys, policy == "flag")]
        stats["duplicate_share"] = 1 - len(keys) / total
    record_dropped("duplicate", len(keys))
    if len(grid.blacklist):
        blacklisted_rows = (find_first_rows(keys, edge) for edge in grid.to_spans(grid.blacklist))
        keys = keys[: drop_rows(keys, *blacklisted_rows)]
    record_dropped("blacklisted", len(keys))

    counts, sizes = np.zeros(grid.size, np.int32), np.zeros(MAX_FRAGMENT_LENGTH + 1, np.int64)
    counted = _count_windows(keys, *grid.to_spans(grid.runs), grid.width, counts, sizes)
    record_dropped("outside_windows", counted)
    lengths = np.flatnonzero(sizes)
    sizes = sizes[: lengths[-1] + 1]
    content = measure_sequence_content(grid, settings.pattern, keys, sizes)
    curves = compute_saturation_curves(keys, grid)
    stats |= {curve: values["correlation"][-1] for curve, values in curves.items()}
    stats |= metrics.compute_size_stats(
        sizes, round(extended_fraction * len(keys)), extended_length
    )
    stats |= metrics.compute_enrichment_stats(content, len(keys), settings.pattern)
    curves["fragment_sizes"] = {"length": lengths.tolist(), "fragments": sizes[lengths].tolist()}
    fractions = content.depths / max(1, content.genome.sites)
    curves["cpg_coverage"] = {"depth": list(range(DEPTH_CLASSES)), "share": fractions.tolist()}
    first, stop = (find_first_rows(keys, edge) for edge in grid.to_spans(grid.bins))
    bin_counts = {"fragments": stop - first}
    if extended_fraction <= _MAX_EXTENDED_FRACTION:
        short, long = np.zeros((2, len(first)), np.int64)
        _count_size_classes(keys, first, stop, *metrics.SIZE_CLASS_EDGES, short, long)
        bin_counts |= {"short": short, "long": long}
        stats["short_fragment_share"] = metrics.compute_ratio(
            int(short.sum()), int((short + long).sum())
        )
    return CountResult(counts, bin_counts, filter_counts, stats, curves), content


def require_fragments(name: str, filter_counts: dict[str, int]) -> None:
    """Raise `InputError` if the filters leave no fragment."""
    if not filter_counts["counted"]:
        raise InputError(
            f"{name}: no fragment is left to count "
            f"({metrics.format_filter_counts(filter_counts) or 'no records'}); check the file, the "
            "genome and the read filters"
        )


def _collect_fragments(
    name: str, sources: Sequence[ReadSource], grid: Grid, settings: CountSettings
) -> FragmentPool:
    pool = FragmentPool(grid, settings)
    for source in sources:
        if not source.has_mapq and settings.min_mapq > CountSettings.min_mapq:
            log.warning("%s has no mapping qualities for --min-mapq to filter by", source.name)
        pool.add_reads(source)
    filter_counts = pool.get_filter_counts()
    passed_count = filter_counts["counted"] + filter_counts["outside_windows"]
    raise_if_mostly_excluded(name, pool.excluded_by_default_count, passed_count)
    proper_count = passed_count + sum(
        filter_counts[reason]
        for reason in ("low_mapq", "fragment_size", "spike_in", "other_contig")
    )
    if pool.same_strand_count > proper_count:
        raise InputError(
            f"{name}: in {pool.same_strand_count:,} pairs both mates are flagged forward, or both "
            "reverse, so they do not face each other; bedpeToBam writes such pairs from BEDPE "
            "without strands. Give that BEDPE file, or the aligner's output"
        )
    if filter_counts["improper_pair"] > proper_count > 0 and settings.pairs == "proper":
        log.warning("%s: most pairs lack the proper-pair flag; see --pairs oriented", name)
    return pool


def _merge_fragments(name: str, pool: FragmentPool) -> _Fragments:
    """Extend the single-end reads, and sort them together with the pairs."""
    length, length_source, fraction = 0, "pairs", 0.0
    if pool.single:
        reads = np.frombuffer(pool.single, np.int64)
        reads.sort()
        length, length_source = _choose_single_end_length(name, pool, reads)
        count = extend_reads(reads, length, pool.grid.offsets, pool.grid.lengths)
        fraction = count / max(1, count + len(pool.paired) // _KEY_BYTES)
        del reads  # A byte array cannot be resized while a view of it exists.
        del pool.single[count * _KEY_BYTES :]
    shorter, longer = sorted((pool.single, pool.paired), key=len)
    longer += shorter
    shorter.clear()
    keys = np.frombuffer(longer, np.int64)
    keys.sort()
    return _Fragments(keys, length, fraction, length_source)


def _choose_single_end_length(name: str, pool: FragmentPool, reads: Ints) -> tuple[int, str]:
    if pool.settings.fragment_length:
        return pool.settings.fragment_length, "given"
    if len(pool.paired) * 100 >= len(pool.single):
        return round(_compute_mean_length(np.frombuffer(pool.paired, np.int64))), "pairs"
    estimate, record_length = estimate_fragment_length(reads), compute_median_length(reads)
    if record_length >= (estimate or _MIN_EXTENDED_RECORD):
        log.info("%s: single-end records of %d bases, taken as fragments", name, record_length)
        return record_length, "records"
    if estimate:
        log.info("%s: single-end reads; the fragments are about %d bases long", name, estimate)
        return estimate, "estimated"
    log.warning(
        "%s: these single-end reads show no fragment length, so %d is assumed; that suffices for "
        "an input library, but otherwise give --fragment-length",
        name,
        DEFAULT_FRAGMENT_LENGTH,
    )
    return DEFAULT_FRAGMENT_LENGTH, "assumed"


def _resolve_duplicate_policy(settings: CountSettings, is_deduplicated: bool) -> str:
    if settings.duplicates != "auto":
        return settings.duplicates
    return "flag" if is_deduplicated and not settings.published else "position"


@kernel
def _compute_mean_length(keys: In[np.int64]) -> float:
    total = 0
    for key in keys:
        total += decode_length(key)
    return total / len(keys)


@kernel
def _count_windows(
    keys: In[np.int64],
    run_starts: In[np.int64],
    run_ends: In[np.int64],
    width: int,
    counts: Out[np.int32],
    sizes: Out[np.int64],
) -> int:
    """Count the sorted fragments by window and by length, and return how many are in a window."""
    counted = run = first_window = 0
    for key in keys:
        sizes[decode_length(key)] += 1
        center = key >> POSITION_SHIFT
        while center >= run_ends[run] and run + 1 < len(run_ends):
            first_window += (run_ends[run] - run_starts[run]) // width
            run += 1
        if run_starts[run] <= center < run_ends[run]:
            counts[first_window + (center - run_starts[run]) // width] += 1
            counted += 1
    return counted


@kernel
def _count_size_classes(
    keys: In[np.int64],
    first: In[np.int64],
    stop: In[np.int64],
    min_short: int,
    max_short: int,
    max_long: int,
    short: Out[np.int64],
    long: Out[np.int64],
) -> None:
    """Count the short and the long fragments in each row range of `keys`."""
    for index in range(len(first)):
        short_count = long_count = 0
        for key in keys[first[index] : stop[index]]:
            length = decode_length(key)
            short_count += (length >= min_short) & (length <= max_short)
            long_count += (length > max_short) & (length <= max_long)
        short[index], long[index] = short_count, long_count
