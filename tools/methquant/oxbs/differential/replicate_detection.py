"""The test of 5hmC > 0 across replicate arrays, whose intensities allow no test in one sample."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from methquant.core.errors import InputError
from methquant.oxbs.arrays.paired_arrays import PairedArrays
from methquant.oxbs.chemistry import Chemistry
from methquant.oxbs.chunks import Chunk, assign_library_rows
from methquant.oxbs.differential.batches import StudyLevels, iter_batches, select_training_rows
from methquant.oxbs.differential.site_test import MarkLevels, MarkTest, measure_marks
from methquant.oxbs.estimation.detection import MIN_PVALUE
from methquant.oxbs.estimation.estimate import select_chemistry
from methquant.stats.fdr import adjust_pvalues
from methquant.stats.least_squares import LinearModel


def detect_5hmc(arrays: PairedArrays, *, chemistry: Chemistry | None = None) -> pd.DataFrame:
    """Test each probe for 5hmC > 0, with the samples of `arrays` as replicates.

    Returns
    -------
    pandas.DataFrame
        Indexed by probe: the mean `5hmc`, its one-sided `5hmc_pvalue` and `5hmc_fdr`. The last
        two are NaN where fewer than two samples have data.
    """
    if len(arrays.samples) < 2:
        raise InputError("arrays must hold at least two samples, as replicates")
    rates = dict.fromkeys(arrays.samples, select_chemistry(chemistry, ("bs", "oxbs")))
    chunk = Chunk.from_arrays(arrays, range(len(rates)))
    study = StudyLevels([chunk], len(chunk), assign_library_rows(rates), True, "probe")
    return _test_replicates(study).set_axis(pd.Index(arrays.probes, name="probe"))


def detect_5hmc_in_groups(groups: Mapping[str, StudyLevels]) -> pd.DataFrame:
    """Return the columns of `detect_5hmc` for at least one group, prefixed by its name."""
    frames = [_test_replicates(study).add_prefix(f"{name}_") for name, study in groups.items()]
    return pd.concat(frames, axis=1)


def _test_replicates(study: StudyLevels) -> pd.DataFrame:
    def measure_5hmc(chunk: Chunk) -> MarkLevels:
        # Array noise depends on the beta value. Classes of 5hmC would depend on the tested effect.
        mc, hmc = measure_marks(chunk, study.samples, is_array=True)
        return hmc._replace(mean=mc.mean + hmc.mean / 2)

    sample_count = len(study.samples)
    model = LinearModel(np.full(sample_count, -1), np.ones((1, sample_count)))
    test = MarkTest(model, measure_5hmc(select_training_rows(study)))
    means, pvalues = [], []
    for batch in iter_batches(study, overlap=0):
        fit, two_sided = test.test_loci(measure_5hmc(batch.chunk))
        means.append(np.where(fit.df > 0, fit.effect.clip(0, 1), np.nan))
        pvalues.append(np.where(fit.effect > 0, two_sided / 2, 1 - two_sided / 2))
    pvalue = np.maximum(np.concatenate(pvalues), MIN_PVALUE)
    return pd.DataFrame(
        {"5hmc": np.concatenate(means), "5hmc_pvalue": pvalue, "5hmc_fdr": adjust_pvalues(pvalue)}
    )
