"""`make accuracy`: the default methods beside the published ones, as Markdown tables."""

import sys
from pathlib import Path

from methquant.io.inputs.sample_sheet import read_sheet
from methquant.qsea.dmr.find import find_dmrs
from tests.benchmarks import accuracy_cnv, accuracy_dmr, accuracy_levels

SEEDS, NULL_SEEDS = range(11, 21), range(100, 120)


def format_row(measure, published, default, format_spec=".1%"):
    return measure, format(published, format_spec), format(default, format_spec)


def score_reference_dmrs(directory, published):
    """With R's CNV calls, so that the two tests are given the same."""
    counts, cnv, truth = (
        accuracy_dmr.read_table(directory / name)
        for name in ("expected/counts.tsv.gz", "expected/cnv.tsv", "truth_methylation.tsv.gz")
    )
    sheet = read_sheet(directory / "samples.csv").covariates
    inputs = accuracy_dmr.prepare_study(counts, sheet, cnv, published)
    (result,) = find_dmrs(*inputs, published=published).values()
    return accuracy_dmr.score_calls(result.to_frame(), result.regions, truth)


def iter_reference_rows(data):
    directory = data / "simulated_study"
    recall = [score_reference_dmrs(directory, published)["found"] for published in (True, False)]
    yield format_row("Reference simulation: true windows called", *recall)
    scores = accuracy_cnv.score_study(directory)
    for source, from_inputs in (("inputs", True), ("CpG-free fragments", False)):
        altered, neutral = zip(scores[from_inputs, True], scores[from_inputs, False], strict=True)
        yield format_row(f"There, altered CNV bins within 0.25, from {source}", *altered)
        yield format_row(f"There, neutral bins within 0.25, from {source}", *neutral)
    calls, swapped = zip(
        *(accuracy_dmr.count_swapped_calls(data / "tumour_normal", p) for p in (True, False)),
        strict=True,
    )
    yield format_row("Real tumours, paired: windows called", *calls, ",")
    yield format_row("There, the most with two pairs swapped", *map(max, swapped), ",")


def iter_simulated_rows():
    scores = accuracy_dmr.score_simulations(SEEDS).sort_index(ascending=False)
    yield format_row("Our simulator: true windows called", *scores["found"])
    yield format_row("There, false windows", *scores["false_windows"])
    yield format_row("There, false regions", *scores["false_regions"])
    yield format_row("There, unchanged windows inside regions", *scores["unchanged_inside"])
    for patients in (3, 5):
        calls = accuracy_dmr.count_null_studies_with_calls(NULL_SEEDS, patients=patients)
        measure = f"Of {len(NULL_SEEDS)} studies of {patients} + {patients} with no difference"
        yield format_row(f"{measure}, those with a region", calls[True], calls[False], "d")


def main(data):
    data = Path(data) if Path(data).is_dir() else None
    if data:
        accuracy_levels.print_real_scores(data)
    else:
        print("No reference data: only our own simulator is scored.\n")
    rows = [*(iter_reference_rows(data) if data else ()), *iter_simulated_rows()]
    accuracy_levels.print_table(["Measure", "Published", "Default"], rows)
    accuracy_levels.print_simulated_scores(data)
    accuracy_dmr.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
