"""Write `test-data/`: two tiny simulated studies, and the stage files that tests start from."""

import gzip
import shutil
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import pandas as pd

from methquant.cli.main import run_command

TEST_DATA = Path(__file__).resolve().parent.parent / "test-data"
PATIENTS = ("P1N", "P1T", "P2N", "P2T")
CULTURES = ("control_1", "control_2", "treated_1", "treated_2")
SIMULATE_MEDIP = (
    "simulate qsea --genome-size 300000 --contigs 2 --fragments 7000 --dmr-share 0.1 --blocks 1 "
    "--variation 0.1"
)


def run_methquant(command: str) -> None:
    if exit_code := run_command([*command.split(), "--quiet"]):
        raise SystemExit(exit_code)


def repeat_option(flag: str, pattern: str, names: tuple[str, ...]) -> str:
    return " ".join(f"{flag} {pattern.format(name)}" for name in names)


def write_reference_cohort() -> None:
    """Four other patients on the same genome, for the panel, deconvolution and the classifier."""
    run_methquant(f"{SIMULATE_MEDIP} --outdir cohort --patients 6 --counts-only")
    sheet = pd.read_csv("cohort/samples.csv")[["sample_name", "group", "patient"]]
    sheet[~sheet["sample_name"].isin(PATIENTS)].to_csv("cohort.csv", index=False)
    for command in (
        "qsea normalize --samples cohort.csv --counts cohort/counts.tsv.gz --allow-subset"
        " --cnv cohort/cnv.tsv --output cohort.parquet",
        "qsea panel --counts cohort.parquet --output panel.parquet",
        "qsea train --counts cohort.parquet --samples cohort.csv --outdir classifier",
    ):
        run_methquant(command)
    shutil.copy("classifier/model.parquet", ".")


def write_fragment_library() -> None:
    """Fragments of which one in four is short."""
    starts = range(0, 140_000, 25)
    lines = (f"chr1\t{start}\t{start + (170 if start % 100 else 120)}\n" for start in starts)
    Path("plasma.bed").write_text("".join(lines))
    run_methquant(
        "qsea count --alignments plasma.bed --genome genome.fa --sample plasma "
        "--cnv-window 50000 --output plasma.library.parquet"
    )
    Path("plasma.csv").write_text("sample_name,group\nplasma,Tumor\n")


def write_medip_study() -> list[str]:
    write_reference_cohort()
    run_methquant(
        f"{SIMULATE_MEDIP} --outdir . --patients 2 --input-fragments 2000 --no-bases "
        "--bisulfite-depth 30"
    )
    write_fragment_library()
    for stem in (*PATIENTS, "P1N.input", "P1T.input"):
        run_methquant(
            f"qsea count --alignments {stem}.bam --genome genome.fa --sample {stem[:3]} "
            f"--cnv-window 50000 --output {stem}.library.parquet"
        )
    sheet = pd.read_csv("samples.csv")[["sample_name", "group", "patient"]]
    sheet.to_csv("samples.csv", index=False)
    libraries = repeat_option("--library", "{}.library.parquet", PATIENTS)
    inputs = repeat_option("--input-library", "{}.input.library.parquet", PATIENTS[:2])
    for command in (
        f"qsea cnv --samples samples.csv {libraries} {inputs} --output cnv.tsv",
        f"qsea normalize --samples samples.csv {libraries} --genome genome.fa --cnv cnv.tsv"
        " --output counts.parquet",
        "qsea calibrate --counts counts.parquet --output profiles.parquet",
        "qsea methylation --counts counts.parquet --profiles profiles.parquet"
        " --output methylation.parquet",
        "oxbs import --calls P1T.cov --sample P1T --assay bs --output P1T.calls.parquet",
    ):
        run_methquant(command)
    counts = pd.read_parquet("counts.parquet")[["chrom", "start", "end", "cpg_density", *PATIENTS]]
    counts.to_csv("counts.tsv", sep="\t", index=False, float_format="%.4g")
    Path("P1T.cov.gz").write_bytes(gzip.compress(Path("P1T.cov").read_bytes(), mtime=0))
    return [
        "P1T.cov.gz",
        "P??.bam",
        "P1?.input.bam",
        "*.parquet",
        "samples.csv",
        "cohort.csv",
        "plasma.csv",
        "counts.tsv",
        "expression.tsv",
        "genome.fa",
        "genes.gtf",
        "islands.bed",
    ]


def write_oxbs_study() -> list[str]:
    run_methquant(
        "simulate oxbs --outdir . --sites 300 --replicates 2 --depth 100 --dmr-share 0.15 "
        "--variation 0.1"
    )
    pd.read_csv("samples.csv")[["sample_name", "group"]].to_csv("cultures.csv", index=False)
    for sample, assay in product(CULTURES, ("bs", "oxbs")):
        run_methquant(
            f"oxbs import --calls {sample}.{assay}.cov.gz --sample {sample} --assay {assay} "
            f"--controls controls.bed --output {sample}.{assay}.parquet"
        )
    calls = repeat_option("--calls", "{0}.bs.parquet --calls {0}.oxbs.parquet", CULTURES)
    run_methquant(f"oxbs estimate {calls} --controls controls.bed --output levels.parquet")
    return ["*.cov.gz", "control_1.*.parquet", "levels.parquet", "cultures.csv", "controls.bed"]


if __name__ == "__main__":
    for write_study in (write_medip_study, write_oxbs_study):
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            for pattern in write_study():
                for path in Path().glob(pattern):
                    shutil.copy(path, TEST_DATA)
