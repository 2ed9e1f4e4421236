"""The parameters that the Nextflow pipelines add to the options of the `run` commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from methquant.settings.base import Settings, declare_input_file, declare_option
from methquant.version import __version__

IMAGE = f"localhost/methquant:{__version__}"
READS_IMAGE = f"localhost/methquant-reads:{__version__}"
_FASTQ_SECTION = "FASTQ files"


def _declare_platform(default: Any, label: str, help: str, **limits: int) -> Any:
    return declare_option(default, label, help, section="Platform", **limits)


def _declare_fastq(default: Any, label: str, help: str, **limits: int) -> Any:
    return declare_option(default, label, help, section=_FASTQ_SECTION, **limits)


@dataclass(frozen=True, kw_only=True)
class PipelineParameters(Settings):
    input: Path | None = declare_input_file(
        None, "Sample sheet", "The same as --samples.", formats=()
    )
    outdir: str = declare_option(..., "Results", "Directory or bucket path for the results.")
    analysis: Literal["qsea", "oxbs"] | None = declare_option(
        None, "Analysis", "By default, inferred from the input files or the sheet's columns."
    )
    demo: bool = declare_option(False, "Demo", "With no input, analyse a small simulated study.")
    help: bool = declare_option(False, "Help", "Show the parameters and stop.")
    no_multiqc: bool = declare_option(
        False, "Skip MultiQC", "Do not run MultiQC.", section="Outputs"
    )
    image: str = _declare_platform(
        IMAGE, "Image", "The container image, or the absolute path of a SIF file."
    )
    reads_image: str = _declare_platform(
        READS_IMAGE, "Image for FASTQ files", "The same for fastp, bwa and samtools."
    )
    threads: int | None = _declare_platform(
        None, "Cores", "Cores for each task, in place of its label's.", low=1
    )
    max_cpus: int | None = _declare_platform(
        None, "Maximum cores", "The maximum number of cores for a task.", low=1
    )
    max_memory: str | None = _declare_platform(
        None, "Maximum memory", "The maximum memory for a task, such as 16.GB."
    )
    max_time: str | None = _declare_platform(
        None, "Maximum time", "The maximum time for a task, such as 12.h."
    )
    queue: str | None = _declare_platform(None, "Queue", "The Slurm partition or AWS Batch queue.")
    cloud_region: str | None = _declare_platform(
        None, "Region", "The AWS region or Google Cloud location."
    )
    aws_cli: str | None = _declare_platform(
        None, "AWS CLI", "Path of the aws command on the Batch hosts."
    )
    google_project: str | None = _declare_platform(None, "Project", "The Google Cloud project.")
    k8s_claim: str | None = _declare_platform(
        None, "Volume", "The Kubernetes volume claim, mounted at /workspace."
    )


@dataclass(frozen=True, kw_only=True)
class ReadParameters(Settings):
    """For the rows of an enrichment sheet that name FASTQ files."""

    bwa_index: str | None = _declare_fastq(
        None, "Index", "Prefix or directory of the bwa index of --genome. Built if not given."
    )
    host_genome: Path | None = declare_input_file(
        None,
        "Host genome",
        "FASTA of a xenograft's host. Read pairs that align to it are removed first.",
        formats=(),
        section=_FASTQ_SECTION,
    )
    host_index: str | None = _declare_fastq(
        None, "Host index", "Prefix or directory of the host's bwa index, in place of its FASTA."
    )
    umi_location: Literal["read1", "read2", "per_read", "name"] | None = _declare_fastq(
        None,
        "UMI location",
        "At the start of read 1, of read 2 or of both, or already at the end of the read name.",
    )
    umi_length: int | None = _declare_fastq(
        None, "UMI length", "Bases of the UMI at the start of a read.", low=1, high=100
    )
    umi_skip: int = _declare_fastq(
        0, "UMI spacer", "Bases to discard after the UMI.", low=0, high=100
    )
    save_alignments: bool = _declare_fastq(
        False, "Save alignments", "Publish the BAM files in alignments/."
    )
    save_index: bool = _declare_fastq(
        False, "Save indexes", "Publish the built indexes in genome_index/ and host_index/."
    )
