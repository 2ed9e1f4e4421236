"""Every stage on a tiny study, and the most confined container that it must run in."""

from contextlib import chdir

from methquant.cli.main import run_command
from methquant.version import __version__
from tests.support.nextflow import simulate_study

IMAGE = f"localhost/methquant:{__version__}"

_SAMPLES = ("P1N", "P1T", "P2N", "P2T", "P3N", "P3T")
_LIBRARIES = [
    (f"{group}_{number}", assay)
    for group in ("control", "treated")
    for number in (1, 2)
    for assay in ("bs", "oxbs")
]


def _format_count_options(sample):
    files = f"--alignments qsea/{sample}.bam --genome genome.parquet --output {sample}.parquet"
    return f"{files} --sample {sample} --cnv-window 100000"


def _format_import_options(sample, assay):
    files = f"--calls oxbs/{sample}.{assay}.cov.gz --output {sample}.{assay}.parquet"
    return f"{files} --sample {sample} --assay {assay}"


_COHORT = "--samples qsea/samples.csv " + " ".join(f"--library {s}.parquet" for s in _SAMPLES)
_CALLS = " ".join(f"--calls {sample}.{assay}.parquet" for sample, assay in _LIBRARIES)
_STUDY = "--counts counts.parquet --profiles profiles.parquet"
_RESULTS = "--result counts.parquet --result methylation.parquet"
_COMPARISON = "dmr/Tumor_vs_Normal"
# Each reads what those before it wrote.
TINY_STAGES = {
    "genome": "--genome qsea/genome.fa --output genome.parquet",
    "qsea count": _format_count_options(_SAMPLES[0]),
    "qsea cnv": f"{_COHORT} --output cnv.tsv",
    "qsea normalize": f"{_COHORT} --genome genome.parquet --cnv cnv.tsv --output counts.parquet",
    "qsea calibrate": "--counts counts.parquet --output profiles.parquet",
    "qsea methylation": f"{_STUDY} --output methylation.parquet",
    "qsea dmr": f"{_STUDY} --samples qsea/samples.csv --output dmr",
    "qsea blocks": f"{_STUDY} --samples qsea/samples.csv --output blocks",
    "qsea panel": "--counts counts.parquet --output panel.parquet",
    "qsea outliers": "--counts counts.parquet --methylation methylation.parquet "
    "--panel panel.parquet --output outliers",
    "qsea deconvolve": "--counts counts.parquet --reference-counts counts.parquet "
    "--output fractions.tsv",
    "qsea fragments": f"{_COHORT} --output fragment_features.tsv",
    "qsea train": "--counts counts.parquet --samples qsea/samples.csv --outdir classifier",
    "qsea predict": "--counts counts.parquet --model classifier/model.parquet "
    "--output predictions.tsv",
    "oxbs import": _format_import_options(*_LIBRARIES[0]),
    "oxbs conversion": f"{_CALLS} --controls oxbs/controls.bed --output conversion.tsv",
    "oxbs estimate": f"{_CALLS} --controls oxbs/controls.bed --output levels.parquet",
    "oxbs diff": "--levels levels.parquet --samples oxbs/samples.csv --output diff",
    "annotate": f"--regions {_COMPARISON}.regions.tsv --tests {_COMPARISON}.windows.parquet "
    "--genes qsea/genes.gtf --genome genome.parquet --output regions.tsv --enrichment sets.tsv",
    "export": f"{_RESULTS} --tracks tracks",
    "compare": "--methylation methylation.parquet --expression qsea/expression.tsv "
    "--genes qsea/genes.gtf --output comparison",
    "report": f"{_RESULTS} --result profiles.parquet --result {_COMPARISON}.windows.parquet "
    "--result regions.tsv --output report.html --multiqc multiqc --workbook results.xlsx",
    "plot": f"{_RESULTS} --region chr1:10000-30000 --output region.png",
}


def prepare_tiny_stages(directory):
    """Write the inputs of TINY_STAGES, with all libraries but the first of each analysis."""
    simulate_study("oxbs", directory / "oxbs")
    sizes = "--genome-size 1000000 --fragments 20000 --input-fragments 0 --dmr-share 0.2"
    commands = [f"simulate qsea {sizes} --outdir qsea", f"genome {TINY_STAGES['genome']}"]
    commands += [f"qsea count {_format_count_options(sample)}" for sample in _SAMPLES[1:]]
    commands += [f"oxbs import {_format_import_options(*library)}" for library in _LIBRARIES[1:]]
    with chdir(directory):
        for command in commands:
            assert run_command(command.split()) == 0
    directory.chmod(0o777)


def build_confined_command(image, directory, *options):
    """Return the start of a command line: an unknown user, who can write only to `directory`."""
    limits = "--read-only --read-only-tmpfs=false --network none --cap-drop all --pull never"
    user = "--user 54321:54321 --env HOME=/nowhere --security-opt no-new-privileges"
    volume = ["--volume", f"{directory}:/data"]
    return ["podman", "run", "--rm", *limits.split(), *user.split(), *volume, *options, image]
