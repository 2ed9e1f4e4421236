"""Normalisation from counted libraries, through the API and the stages."""

import pytest

from methquant import InputError, io, qsea
from methquant.io.stage_files.base import StageFile
from methquant.io.stage_files.library import write_library


@pytest.fixture(scope="module")
def genome(small_study):
    return io.read_genome(small_study / "genome.fa")


@pytest.fixture(scope="module")
def libraries(small_study, genome):
    """The enriched and the input libraries of one patient."""
    return [
        {
            sample: qsea.count_library(
                [io.open_reads(small_study / f"{sample}{suffix}")], genome, cnv_window=100_000
            )
            for sample in ("P1N", "P1T")
        }
        for suffix in (".bam", ".input.bam")
    ]


@pytest.fixture
def stage_options(small_study, genome, libraries, tmp_path):
    options = {"library": [], "input_library": []}
    for (option, paths), group in zip(options.items(), libraries, strict=True):
        for sample, library in group.items():
            paths.append(tmp_path / f"{sample}.{option}")
            write_library(paths[-1], library, sample=sample, genome=genome.digest, parameters={})
    (tmp_path / "samples.csv").write_text("sample_name,group\nP1N,Normal\nP1T,Tumor\n")
    options |= {"samples": tmp_path / "samples.csv", "output": tmp_path / "out"}
    return {"qsea cnv": options, "qsea normalize": options | {"genome": small_study / "genome.fa"}}


def test_the_api_corrects_sequence_preference(libraries, genome):
    enriched, inputs = libraries
    study = qsea.normalize_libraries(enriched, genome, inputs=inputs, sequence_preference=True)
    assert study.preference.any()
    with pytest.raises(InputError, match="`sequence_preference` and `inputs` together"):
        qsea.normalize_libraries(enriched, genome, sequence_preference=True)


def test_the_api_applies_the_hyper_stable_threshold(libraries, genome):
    enriched, _ = libraries
    options = {"hyper_stable": enriched["P1N"].windows}
    for threshold, is_reported in ((0, False), (1, True)):
        study = qsea.normalize_libraries(enriched, genome, min_hyper_stable=threshold, **options)
        assert (study.libraries["qc_reason"].str.contains("hyper-stable") == is_reported).all()
    with pytest.raises(InputError, match="`min_hyper_stable` needs `hyper_stable`"):
        qsea.normalize_libraries(enriched, genome, min_hyper_stable=1)
    with pytest.raises(InputError, match="cannot be used with `chip`"):
        qsea.normalize_libraries(enriched, genome, chip=True, **options)


@pytest.mark.parametrize("command", ["qsea cnv", "qsea normalize"])
def test_an_enriched_library_is_refused_as_an_input(run_failing_command, stage_options, command):
    options = stage_options[command]
    message = run_failing_command(command, **options | {"input_library": options["library"]})
    assert "the input library of 'P1N' is enriched" in message


@pytest.mark.parametrize("command", ["qsea cnv", "qsea normalize"])
def test_a_library_without_a_row_needs_allow_subset(
    cli, run_failing_command, stage_options, command
):
    options = stage_options[command]
    options["samples"].write_text("sample_name,group\nP1N,Normal\n")
    message = run_failing_command(command, **options)
    assert "no row for the library of 'P1T'" in message
    assert "--allow-subset" in message
    cli(command, **options, allow_subset=True)
    if command == "qsea normalize":
        assert StageFile(options["output"]).metadata["excluded_samples"] == ["P1T"]
