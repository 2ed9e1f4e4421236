import pandas as pd
import pytest

from methquant.qsea.dmr.breakpoints import mask_breakpoint_artifacts
from methquant.settings.design import DesignSettings
from methquant.stats.design import build_contrasts

SHEET = pd.DataFrame({"group": ["Normal"] * 2 + ["Tumor"] * 2}, index=["N1", "N2", "T1", "T2"])


@pytest.mark.parametrize(
    ("ends", "expected"),
    [([100, 200, 300, 400], [True, False, False, True, False]), ([90, 200, 320, 400], [False] * 5)],
    ids=["bins", "segments"],
)
def test_only_effects_that_the_adjacent_bin_explains_are_masked(ends, expected):
    gain = [0.6, 0.6, 0, 0]
    cnv = pd.DataFrame({"chrom": "1", "start": [0, *ends[:-1]], "end": ends})
    cnv = cnv.assign(N1=0.0, N2=0.0, T1=gain, T2=gain)
    rows = [(170, -0.5), (170, -2), (170, 0.5), (210, 0.5), (10, -0.5)]
    regions = pd.DataFrame(rows, columns=["start", "log2fc"])
    regions = regions.assign(chrom="1", end=regions["start"] + 10)
    (contrast,) = build_contrasts(SHEET, DesignSettings())
    assert mask_breakpoint_artifacts(regions, cnv, SHEET.index, contrast).tolist() == expected
