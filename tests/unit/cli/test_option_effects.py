"""No option is accepted and ignored: each changes the results of a run, or has a test elsewhere."""

import re
from pathlib import Path

import pandas as pd
import pytest

from methquant.cli.framework import registry
from methquant.settings.base import get_options
from tests.conftest import ROOT

# A value for each option that must change the results of the simulated study.
CHANGED_VALUES = {
    "qsea": {
        "promoter_upstream": 50_000, "promoter_downstream": 50_000, "pattern": "CGG",
        "published": True, "window": 300, "duplicates": "keep", "min_fragment": 190,
        "max_fragment": 210, "contigs": "chr1", "cnv_window": 20_000,
        "design": "~ patient + group", "contrast": "group:Normal:Tumor", "fdr": 0.5, "chip": True,
        "per_cpg": True, "min_delta_beta": 0.6, "min_evidence": 0.6, "normal_group": "Tumor",
        "min_relh": 100, "min_goge": 100, "min_saturation": 1,
        "min_depth": 1e6, "max_duplicates": 0, "max_background": 0, "sequence_preference": True,
        "background_density": 0.5, "calibration": "blind", "pair_by": "patient", "min_calls": 60,
        "short_fragments": True,
    },
    "oxbs": {
        "conversion": 0.9, "over_conversion": 0.1, "oxidation": 0.7, "method": "subtract",
        "window": 2000, "contrast": "group:control:treated", "fdr": 0.5, "merge_gap": 1,
        "global_5hmc": "absolute",
    },
}  # fmt: skip
CASES = [(analysis, name) for analysis, values in CHANGED_VALUES.items() for name in values]


def read_result_tables(directory):
    """Return the rows of every table, without the metadata that records the options."""
    paths = (path for pattern in ("[!.]*", "[!.]*/*") for path in directory.glob(pattern))
    return {
        path.relative_to(directory): (
            pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()
        )
        for path in paths
        if path.suffix in (".parquet", ".tsv")
    }


@pytest.fixture(scope="module")
def run_analysis(cli, tmp_path_factory):
    root = tmp_path_factory.mktemp("options")
    sizes = {"genome_size": 600_000, "fragments": 15_000, "input_fragments": 6000, "patients": 2}
    cli(
        "simulate qsea",
        outdir=root / "qsea",
        **sizes,
        no_bases=True,
        bisulfite_depth=10,
        dmr_share=0.1,
    )
    cli("simulate oxbs", outdir=root / "oxbs", sites=3000, no_controls=True)
    reference = {"genome": root / "qsea/genome.fa", "genes": root / "qsea/genes.gtf"}
    defaults = {"qsea": reference | {"cnv_window": 10_000}, "oxbs": {}}

    def run(analysis, **options):
        outdir, samples = tmp_path_factory.mktemp("results"), root / analysis / "samples.csv"
        options = defaults[analysis] | options | {"no_report": True, "no_tracks": True}
        cli(f"{analysis} run", samples=samples, outdir=outdir, **options)
        return read_result_tables(outdir)

    return run


@pytest.fixture(scope="module")
def default_results(run_analysis):
    return {analysis: run_analysis(analysis) for analysis in CHANGED_VALUES}


@pytest.mark.parametrize("analysis", CHANGED_VALUES)
def test_equal_options_give_equal_results(run_analysis, default_results, analysis):
    assert run_analysis(analysis) == default_results[analysis]


@pytest.mark.parametrize(("analysis", "name"), CASES)
def test_an_option_changes_the_results(run_analysis, default_results, analysis, name):
    results = run_analysis(analysis, **{name: CHANGED_VALUES[analysis][name]})
    is_unchanged = results == default_results[analysis]
    assert not is_unchanged


def test_min_enrichment_sets_the_qc_status(run_analysis):
    results = run_analysis("qsea", min_enrichment=1000, keep_failed=True)
    assert results[Path("libraries.tsv")].count("no windows are enriched") == 4


def test_min_specificity_sets_the_qc_status(run_analysis):
    spikes = {"methylated_spikes": "chr1", "unmethylated_spikes": "chr2"}
    tables = [
        run_analysis("qsea", **spikes, min_specificity=limit)[Path("libraries.tsv")]
        for limit in (0, 1)
    ]
    assert ["spike-in specificity" in table for table in tables] == [False, True]


def test_every_other_option_is_set_by_a_test():
    """These need other input, such as IDAT files or single-end reads."""
    paths = (ROOT / "tests/unit").rglob("test_*.py")
    source = "\n".join(path.read_text() for path in paths)
    names = {
        name
        for command in registry.RUNS + registry.STAGES
        for name, option in get_options(registry.load_stage_class(command)).items()
        if option.role == "value" and name not in CHANGED_VALUES["qsea"] | CHANGED_VALUES["oxbs"]
    }
    untested = [
        n for n in names if not re.search(rf'\b{n}=|"{n}"|--{n.replace("_", "-")}\b', source)
    ]
    assert sorted(untested) == []
