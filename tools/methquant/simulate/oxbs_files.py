"""A simulated oxidative bisulfite study as the files that a facility would have."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from methquant.core.parallel import map_in_threads
from methquant.io.tables.large_writer import (
    TextColumn,
    make_coordinate_columns,
    make_decimal_column,
    make_label_column,
    write_large_table,
)
from methquant.simulate.oxbs import CONTROL_STATES, GROUPS, OxbsStudy
from methquant.stats.regions import Runs


def write_oxbs_study(study: OxbsStudy, directory: Path, *, truth: bool = True) -> None:
    """Write `samples.csv`, Bismark coverage files, `controls.bed` and the truth.

    Parameters
    ----------
    study
        The simulated study.
    directory
        An existing output directory.
    truth
        Whether to write the true levels too.
    """
    directory.mkdir(parents=True, exist_ok=True)
    names = {assay: [f"{s}.{assay}.cov.gz" for s in study.samples] for assay in study.assays}
    sheet = study.sheet.assign(**names)
    sheet.to_csv(directory / "samples.csv")

    def write_library(library: tuple[str, str]) -> None:
        path = directory / str(sheet.loc[library])
        write_large_table(path, (), _iter_coverage_columns(study, *library), gzip=True)

    list(
        map_in_threads(write_library, [(s, assay) for s in study.samples for assay in study.assays])
    )
    for block in study.iter_blocks():
        if block.is_control:
            states = [
                *make_coordinate_columns(block.sites),
                make_label_column(CONTROL_STATES, block.patch),
            ]
            write_large_table(directory / "controls.bed", (), [states])
    if truth:
        _write_truth(study, directory)


def _iter_coverage_columns(study: OxbsStudy, sample: str, assay: str) -> Iterator[list[TextColumn]]:
    for block in study.iter_blocks():
        unconverted, depth = study.simulate_counts(block, sample, assay)
        covered = depth > 0
        sites, unconverted, depth = block.sites[covered], unconverted[covered], depth[covered]
        position = make_decimal_column(sites.end)
        percent = make_decimal_column(100 * unconverted / depth, 12)
        counts = make_decimal_column(unconverted), make_decimal_column(depth - unconverted)
        yield [make_label_column(sites.contigs, sites.contig), position, position, percent, *counts]


def _write_truth(study: OxbsStudy, directory: Path) -> None:
    groups = GROUPS[: study.settings.groups]
    regions = []

    def iter_truth_columns() -> Iterator[list[TextColumn]]:
        for block in (block for block in study.iter_blocks() if not block.is_control):
            levels = [mark[g] for g in range(len(groups)) for mark in (block.mc, block.hmc)]
            levels += [
                mark for sample in study.samples for mark in study.simulate_levels(block, sample)
            ]
            changed = block.mc[len(groups) - 1] != block.mc[0]
            runs = Runs.from_labels(block.sites, np.where(changed, block.patch + 1, 0), gap=10**9)
            regions.append(runs.to_intervals(block.sites).to_frame())
            yield [
                *make_coordinate_columns(block.sites),
                *(make_decimal_column(level, 5) for level in levels),
            ]

    marks = [f"{name}_{mark}" for name in (*groups, *study.samples) for mark in ("5mc", "5hmc")]
    header = ["chrom", "start", "end", *marks]
    write_large_table(directory / "truth_levels.tsv.gz", header, iter_truth_columns(), gzip=True)
    pd.concat(regions).to_csv(directory / "truth_dmrs.bed", sep="\t", header=False, index=False)
