"""Accuracy and CPU time of the liquid biopsy stages.

python -m tests.benchmarks.liquid_biopsy accuracy REFERENCE_DATA
python -m tests.benchmarks.liquid_biopsy speed
"""

import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from methquant import qsea
from tests.support.liquid_biopsy import (
    PlasmaSimulator,
    count_leave_one_out_outliers,
    deconvolve_thinned_mixtures,
    list_normals,
    make_study,
    read_counts,
)


def report_accuracy(directory):
    for name in ("tumour_normal", "nsclc"):
        counts = read_counts(directory / name)
        print(name, "outlier regions (normal, tumour):", count_leave_one_out_outliers(counts))
        tables = [
            deconvolve_thinned_mixtures(counts, normal, np.random.default_rng(seed)).assign(
                normal=normal
            )
            for normal in list_normals(counts)
            for seed in range(100, 103)
        ]
        table = pd.concat(tables)
        table["within"] = (table["fraction"] - table["truth"]).abs() <= 0.02 + 0.2 * table["truth"]
        table["covered"] = table["truth"].between(table["lower"], table["upper"])
        print(table.pivot_table("fraction", "normal", "truth").round(3))
        print(table.groupby("normal")[["markers", "within", "covered"]].mean().round(2))
    simulator = PlasmaSimulator(np.random.default_rng(100))
    table = simulator.deconvolve_mixtures(simulator.make_reference(10), [0, 0.001, 0.003] * 40)
    threshold = table.loc[table["truth"] == 0, "fraction"].quantile(0.95)
    table = table.assign(above_normals=table["fraction"] > threshold, detected=table["lower"] > 0)
    columns = ["fraction", "detection_limit", "detected", "above_normals"]
    print(table.groupby("truth")[columns].mean())


@contextmanager
def print_cpu_time(label):
    start = time.process_time()
    yield
    print(f"{label}: {time.process_time() - start:.1f} CPU s", flush=True)


def report_speed():
    """Time one sample of 12 million windows against five normals, with the counts in memory."""
    simulator = PlasmaSimulator(np.random.default_rng(0), bulk_windows=12_000_000)
    reference = simulator.make_reference(5)
    study = make_study(simulator.windows, {"plasma": simulator.simulate_counts(0.05)})
    del simulator
    with print_cpu_time("deconvolve"):
        qsea.deconvolve_reference(study, reference)
    with print_cpu_time("panel"):
        panel = qsea.build_panel(reference)
    with print_cpu_time("outliers"):
        qsea.find_outliers(study, panel, "plasma", panel.beta)


if __name__ == "__main__":
    report_accuracy(Path(sys.argv[2])) if sys.argv[1] == "accuracy" else report_speed()
