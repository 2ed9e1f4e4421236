"""Copy number of one sample at a time, with the panel as its baseline."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats, Ints
from methquant.qsea.cnv.call import call_cnv
from methquant.qsea.library import CoarseBins
from methquant.qsea.panel.panel import Panel, mask_autosomes, require_same_windows
from methquant.qsea.study import Study
from methquant.settings.count import CountSettings

# In denser windows, a tumour's hypomethylated blocks would be called as losses.
_MAX_DENSITY = 0.1


def call_panel_cnv(
    study: Study,
    panel: Panel,
    *,
    libraries: Mapping[str, CoarseBins] | None = None,
    inputs: Mapping[str, CoarseBins] | None = None,
    cnv_window: int = CountSettings.cnv_window,
) -> pd.DataFrame:
    """Call each sample's copy number independently of the other samples.

    Parameters
    ----------
    study, panel
        The counts, and the panel whose nearly CpG-free windows give the baseline.
    libraries, inputs
        The `bins` of the enriched and input libraries. A sample is called from its input if it
        has one, else from its CpG-free fragments, else from its nearly CpG-free windows.
    cnv_window
        The bin width in bases, if there are no `libraries`.

    Returns
    -------
    pandas.DataFrame
        `chrom`, `start`, `end` and a log2 ratio per sample. X and Y are 0 for an unknown sex.
    """
    require_same_windows(study, panel.windows, panel.density, "the panel")
    if libraries:
        first = next(iter(libraries.values()))
        bins, gc = first.intervals, first.values["gc"]
    else:
        ends = np.zeros(len(study.windows.contigs), np.int64)
        np.maximum.at(ends, study.windows.contig, study.windows.end)
        bins = Intervals.from_contig_bins(study.windows.contigs, ends, cnv_window, tails=True)
        gc = np.full(len(bins), np.nan)
    rows = np.flatnonzero(panel.density <= _MAX_DENSITY)
    bin_indices = bins.find_overlaps(study.windows[rows])[0]

    def bin_counts(counts: Ints) -> CoarseBins:
        sums: Floats = np.bincount(bin_indices, counts[rows], len(bins)).astype(float)
        positions = np.bincount(bin_indices, minlength=len(bins)) * study.width
        values = {"fragments": sums, "cpg_free": sums, "cpg_free_positions": positions, "gc": gc}
        return CoarseBins(bins, values)

    baseline, calls = bin_counts(panel.count), {}
    for index, sample in enumerate(study.samples):
        sex = study.libraries["sex"].iloc[index]
        enriched = {sample: libraries[sample] if libraries else bin_counts(study.counts[:, index])}
        if baseline.values["cpg_free"].any():
            enriched[f"{sample} baseline"] = baseline
        records = [("case", sex), ("normal", "")][: len(enriched)]
        sheet = pd.DataFrame(records, list(enriched), ["group", "sex"])
        sample_input = {sample: inputs[sample]} if inputs and sample in inputs else None
        ratios = call_cnv(enriched, sheet, sample_input)[sample]
        calls[sample] = ratios if sex else ratios.where(mask_autosomes(bins), 0.0)
    return bins.to_frame().join(pd.DataFrame(calls))
