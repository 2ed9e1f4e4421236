"""The copies of X and Y in samples of unstated sex, from each sample's own counts."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from methquant.core.parallel import map_in_threads
from methquant.core.typing import Floats, Ints
from methquant.qsea.normalization.methylated_bins import classify_open_sea
from methquant.qsea.study import COPY_COLUMNS, Study, normalize_sex_contig_names

log = logging.getLogger(__name__)

_MAX_WINDOWS = 200_000  # Of the autosomes, of X and of Y.
_MIN_EXPECTED_READS = 100
# Depths relative to the autosomes. Methylation is lower on an inactive X, and much of Y is
# unmappable, so both lie below the nominal values.
_MAX_ONE_COPY_DEPTH, _MIN_Y_DEPTH, _MIN_Y_DEPTH_WITH_ONE_X = 0.7, 0.15, 0.05


def infer_sex_chromosome_copies(study: Study) -> Study:
    """Add `x_copies` and `y_copies` to `study.libraries`, for the samples without a `sex`.

    A value is NaN where it is not inferred: the study lacks the contig or reads, or the sample's
    copy-number calls already describe the contig.
    """
    names = normalize_sex_contig_names(study.windows.contigs)
    samples = np.flatnonzero(study.libraries["sex"] == "").tolist()
    if not samples or not np.isin(names, list(COPY_COLUMNS)).any():
        return study
    classes = classify_open_sea(study.density)
    rows = []
    for is_member in (~np.isin(names, list(COPY_COLUMNS)), names == "X", names == "Y"):
        members = np.flatnonzero(is_member[study.windows.contig] & (classes >= 0))
        rows.append(members[:: 1 + len(members) // _MAX_WINDOWS])

    def infer_copies(sample: int) -> Floats:
        x_depth, y_depth = _compute_depths(study.counts[:, sample], classes, rows)
        depths = np.array([x_depth, y_depth])
        copies = np.where(depths < _MAX_ONE_COPY_DEPTH, 1.0, 2.0)
        copies[1] *= y_depth > (_MIN_Y_DEPTH_WITH_ONE_X if copies[0] == 1 else _MIN_Y_DEPTH)
        dosages = [np.median(study.compute_dosage(r, sample)) if len(r) else 1 for r in rows[1:]]
        is_called = (np.array(dosages) < _MAX_ONE_COPY_DEPTH) & (copies > 0)
        return np.where(np.isnan(depths) | is_called, np.nan, copies)

    table = np.full((len(study.samples), 2), np.nan)
    table[samples] = list(map_in_threads(infer_copies, samples))
    log.info("inferred the copies of X and Y in %d samples that have no sex", len(samples))
    columns = dict(zip(COPY_COLUMNS.values(), table.T, strict=True))
    return replace(study, libraries=study.libraries.assign(**columns))


def _compute_depths(counts: Ints, classes: Ints, rows: Sequence[Ints]) -> list[float]:
    """The reads in each of `rows[1:]` over those of `rows[0]` at equal CpG density."""
    reference = rows[0]
    if not len(reference):
        return [np.nan] * 2
    cap = 3 * (np.quantile(counts[reference], 0.98) + 1)  # Limits collapsed repeats.
    class_count = int(classes.max()) + 1
    sums = np.bincount(classes[reference], np.minimum(counts[reference], cap), class_count)
    sizes = np.bincount(classes[reference], minlength=class_count)
    depths = []
    for members in rows[1:]:
        members = members[sizes[classes[members]] > 0]
        expected = (sums[classes[members]] / sizes[classes[members]]).sum()
        observed = np.minimum(counts[members], cap).sum()
        depths.append(observed / expected if expected >= _MIN_EXPECTED_READS else np.nan)
    return depths
