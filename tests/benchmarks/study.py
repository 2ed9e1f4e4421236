"""Whole enrichment studies, from BAM files to DMRs, beside `samtools view -c`."""

from functools import partial
from pathlib import Path

from methquant import io, qsea
from methquant.core.parallel import map_in_threads
from tests.benchmarks.harness import CORE_COUNT, NO_PRESENTATION, format_row, has_r_package

SAMTOOLS = "`samtools view -c`"


def simulate_study(bench, name, *, bases, fragments, patients=5, contigs=8):
    """Return a directory of paired-end BAM files with bases and qualities, two per patient."""
    sizes = f"--genome-size {bases} --fragments {fragments} --contigs {contigs}"
    command = f"simulate qsea {sizes} --patients {patients} --input-fragments 0 --seed 11 --outdir"
    return bench.prepare_input(
        name, lambda directory: bench.time_methquant(f"{command} {directory}", repeats=1)
    )


def time_run(bench, study, options="", *, sheet="samples.csv"):
    outdir = bench.scratch / "out"
    inputs = f"--samples {study}/{sheet} --genome {study}/genome.fa"
    return bench.time_methquant(f"qsea run {inputs} --outdir {outdir} {options}", outdir=outdir)


def time_samtools(bench, study):
    return bench.time_on_files("samtools view -c", f"{study}/*.bam")


def run_python_api(study):
    sheet, genome = io.read_sheet(study / "samples.csv"), io.read_genome(study / "genome.fa")
    files = sheet.files("file_name")

    def count_sample(sample):
        return qsea.count_library(list(map(io.open_reads, files[sample])), genome)

    libraries = dict(zip(files, map_in_threads(count_sample, list(files)), strict=True))
    cnv = qsea.call_cnv({s: library.bins for s, library in libraries.items()}, sheet.covariates)
    normalized = qsea.normalize_libraries(libraries, genome, sheet.covariates, cnv=cnv)
    profiles = qsea.calibrate(normalized)
    return qsea.estimate_methylation(normalized, profiles), qsea.find_dmrs(normalized, profiles)


def time_r_qsea(bench, study):
    script = f"Rscript {Path(__file__).with_name('qsea.R')}"
    library = bench.prepare_input(
        "r-library",
        lambda directory: bench.time_shell(f"{script} prepare {study} {directory}", repeats=1),
    )
    return bench.time_shell(f"{script} run {study} {library} {CORE_COUNT}", repeats=1)


def run_panel_case(bench, study, work):
    """Time the tumour P1T against a panel of the study whose results `time_run` left."""
    header, *rows = (study / "samples.csv").read_text().splitlines()
    (study / "one.csv").write_text(f"{header}\n{next(r for r in rows if r.startswith('P1T'))}\n")
    counts, panel = bench.scratch / "out/counts.parquet", study / "panel.parquet"
    bench.time_methquant(f"qsea panel --counts {counts} --output {panel}", repeats=1)
    samtools, timing = bench.alternate_cases(
        lambda once: once.time_shell(f"samtools view -c -@ {CORE_COUNT} {study}/P1T.bam"),
        lambda once: time_run(once, study, f"--panel {panel}", sheet="one.csv"),
    )
    return format_row(work, timing, samtools, SAMTOOLS)


def run_cases(bench):
    study = simulate_study(bench, "study", bases=100_000_000, fragments=1_350_000)
    published = f"--published {NO_PRESENTATION}"
    cases = {
        f"`qsea run {published}`": partial(time_run, study=study, options=published),
        f"`qsea run {NO_PRESENTATION}`": partial(time_run, study=study, options=NO_PRESENTATION),
        "The same through the Python API, once loaded": lambda once: once.time_call(
            lambda: run_python_api(study)
        ),
        "`qsea run`": partial(time_run, study=study),
    }
    samtools, *timings = bench.alternate_cases(partial(time_samtools, study=study), *cases.values())
    yield format_row(f"{SAMTOOLS} on 10 samples, 28 million reads", samtools)
    for work, timing in zip(cases, timings, strict=True):
        yield format_row(work, timing, samtools, SAMTOOLS)
    yield run_panel_case(bench, study, "`qsea run --panel`, one of those samples")
    small = simulate_study(bench, "tenth", bases=10_000_000, fragments=135_000)
    yield format_row("`qsea run`, a tenth of the genome and reads", time_run(bench, small))
    if has_r_package("qsea"):
        peer = time_r_qsea(bench, study)
        yield format_row("R qsea", peer, time_run(bench, study, published), "`--published`")
