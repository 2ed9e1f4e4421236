"""The summary that `qsea run` prints at its end."""

from pathlib import Path

import numpy as np

from methquant.core.errors import format_items
from methquant.io.stage_files.base import StageFile, unpack_frame


def format_closing_summary(counts: Path, comparisons: Path, fdr: float) -> list[str]:
    study = StageFile(counts)
    libraries = unpack_frame(study.metadata["libraries"]).set_index("sample")
    status_counts = libraries["qc"].value_counts()
    lines = [
        f"Samples: {len(libraries)}, with {libraries['fragments'].sum():,} fragments in "
        f"{len(study):,} windows",
        "QC: "
        + ", ".join(
            f"{status_counts.get(status, 0)} {status}" for status in ("pass", "warn", "fail")
        ),
    ]
    if (libraries["qc"] != "pass").any():
        lines[-1] += " (libraries.tsv gives the reasons)"
    if not libraries["usable"].all():
        lines.append(f"Left out: {format_items(libraries.index[~libraries['usable']])}")
    for path in sorted(comparisons.glob("*.windows.parquet")):
        tests = StageFile(path)
        table = path.with_name(path.name.replace(".windows.parquet", ".regions.tsv"))
        regions = len(table.read_bytes().splitlines()) - 1
        called = np.count_nonzero(tests.read_column("fdr") <= fdr)
        lines.append(
            f"{tests.metadata['contrast']}: {regions:,} DMRs; {called:,} of {len(tests):,} tested "
            f"windows differ at an FDR of {fdr:g}"
        )
    if not any(comparisons.iterdir()):
        lines.append("No DMRs were tested: that needs two groups, and replicates")
    return lines
