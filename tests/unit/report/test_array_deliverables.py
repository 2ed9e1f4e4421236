"""Array probes without positions, in the region explorer and in AnnData."""

import anndata
import numpy as np
import pandas as pd

from methquant.report import build_document
from methquant.report.document import RegionExplorer
from methquant.results import Results
from tests.support.results import list_results


def test_probes_keep_their_values(cli, tmp_path):
    rng = np.random.default_rng(1)
    samples, probes = [f"S{index}" for index in range(8)], [f"cg{index}" for index in range(300)]
    oxbs = rng.uniform(0.2, 0.5, (300, 1)) + rng.normal(0, 0.01, (300, 8))
    bs = oxbs + 0.1 + rng.normal(0, 0.01, (300, 8))
    bs[100:110, 4:] += 0.3
    totals = rng.uniform(4000, 6000, (2, 300, 8))
    matrices = {"bs_beta": bs, "oxbs_beta": oxbs, "bs_total": totals[0], "oxbs_total": totals[1]}
    for name, values in matrices.items():
        pd.DataFrame(values, pd.Index(probes, name="probe"), samples).to_csv(tmp_path / name)
    sheet = pd.DataFrame({"sample_name": samples, "group": list("aaaabbbb")})
    sheet.to_csv(tmp_path / "samples", index=False)
    inputs = {name: tmp_path / name for name in (*matrices, "samples")}
    cli("oxbs run", outdir=tmp_path / "run", no_report=True, **inputs)
    levels = pd.read_parquet(tmp_path / "run/levels.parquet").set_index("probe")
    expected = levels[[f"{sample}_5hmc" for sample in samples]]

    document = build_document(Results(list_results(tmp_path / "run")))
    blocks = [block for section in document.sections for block in section.blocks]
    data = next(block for block in blocks if isinstance(block, RegionExplorer)).build_data(1)
    assert set(probes[100:110]) <= set(data["columns"]["probe"])
    (measure,) = data["measures"]
    np.testing.assert_allclose(measure["values"], expected.loc[data["columns"]["probe"]], atol=6e-4)

    cli("export", result=tmp_path / "run/levels.parquet", format="h5ad", output=tmp_path / "out")
    exported = anndata.read_h5ad(tmp_path / "out")
    assert list(exported.var_names) == list(levels.index)
    np.testing.assert_array_equal(exported.layers["5hmc"].T, expected.astype(np.float32))
