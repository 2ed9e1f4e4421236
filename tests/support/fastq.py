"""A simulated xenograft study as FASTQ files, and the checks of its results.

`python -m tests.support.fastq DIRECTORY` writes it, with the pipeline's params.yaml.
"""

import gzip
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
import yaml

from methquant.cli.main import run_command
from tests.support.nextflow import read_result

FASTQ_SAMPLES = ("P1N", "P1T", "P2T")  # P2N keeps its BAM file.
_READ_LENGTH = 76
_HOST_DIVERGENCE = 0.12  # Close enough for bwa mem to align most host reads to the graft.
_HOST_FRAGMENT_COUNT = 3000
_BASES = np.frombuffer(b"ACGT", np.uint8)
_COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


def simulate_fastq_study(directory):
    """Write reads named ORIGIN_MOLECULE_COPY, with inline UMIs, in two lanes for each sample."""
    sizes = "--patients 2 --genome-size 400000 --contigs 2 --fragments 9000 --input-fragments 0"
    arguments = f"simulate qsea {sizes} --capture mbd --dmr-share 0.1 --no-cnv --no-bases"
    assert run_command([*arguments.split(), "--outdir", str(directory)]) == 0
    rng = np.random.default_rng(1)
    with pysam.FastxFile(str(directory / "genome.fa")) as records:
        graft = {record.name: record.sequence.upper().encode() for record in records}
    host = {name: _mutate_sequence(rng, sequence) for name, sequence in graft.items()}
    records = (b">%s\n%s\n" % (name.encode(), sequence) for name, sequence in host.items())
    (directory / "host.fa").write_bytes(b"".join(records))

    rows = [{"sample_name": "P2N", "group": "Normal", "file_name": "P2N.bam"}]
    for sample in FASTQ_SAMPLES:
        with pysam.AlignmentFile(str(directory / f"{sample}.bam")) as reads:
            fragments = [
                (
                    "graft",
                    graft[read.reference_name][read.pos : read.pos + read.tlen],
                    read.is_read2,
                )
                for read in reads
                if read.tlen > 0
            ]
        for path in directory.glob(f"{sample}.bam*"):
            path.unlink()
        if sample.endswith("T"):  # Counting these would make a false DMR.
            starts = rng.integers(50_000, 70_000, _HOST_FRAGMENT_COUNT)
            fragments += [("host", host["chr1"][start : start + 200], False) for start in starts]
        group = "Tumor" if sample.endswith("T") else "Normal"
        for lane, pairs in enumerate(_sequence_fragments(rng, fragments), 1):
            rows.append({"sample_name": sample, "group": group})
            for mate, records in enumerate(zip(*pairs, strict=True), 1):
                rows[-1][f"fastq_{mate}"] = name = f"{sample} L{lane}_R{mate}.fastq.gz"
                (directory / name).write_bytes(gzip.compress(b"".join(records), 1))
    pd.DataFrame(rows).to_csv(directory / "samples.csv", index=False)
    files = {"input": "samples.csv", "genome": "genome.fa", "host_genome": "host.fa"}
    parameters = {name: str(directory / file_name) for name, file_name in files.items()}
    parameters |= {"umi_location": "read1", "umi_length": 8, "umi_skip": 2, "cnv": "none"}
    parameters |= {"save_alignments": True, "no_tracks": True, "threads": 1}
    (directory / "params.yaml").write_text(yaml.safe_dump(parameters))


def _mutate_sequence(rng, sequence):
    bases = np.frombuffer(sequence, np.uint8).copy()
    mask = rng.random(len(bases)) < _HOST_DIVERGENCE * 4 / 3
    bases[mask] = rng.choice(_BASES, mask.sum())
    return bases.tobytes()


def _sequence_fragments(rng, fragments):
    """Return two lanes of record pairs. A third of the molecules have a PCR duplicate."""
    lanes = [], []
    for molecule, (origin, sequence, is_reverse) in enumerate(fragments):
        ends = [sequence[:_READ_LENGTH], sequence[-_READ_LENGTH:][::-1].translate(_COMPLEMENT)]
        first, second = ends[::-1] if is_reverse else ends
        reads = rng.choice(_BASES, 8).tobytes() + b"AT" + first, second
        for copy in range(1 + (molecule % 3 == 0)):
            name = f"@{origin}_{molecule}_{copy}".encode()
            lanes[rng.integers(2)].append(
                [
                    b"%s/%d\n%s\n+\n%s\n" % (name, mate, read, b"I" * len(read))
                    for mate, read in enumerate(reads, 1)
                ]
            )
    return lanes


def assert_fastq_results(directory):
    """Check `directory`/results against the truth in `directory`/study."""
    study, outdir = directory / "study", directory / "results"
    libraries = read_result(outdir / "libraries.tsv").set_index("sample")
    for sample in FASTQ_SAMPLES:
        molecules = set()
        for path in study.glob(f"{sample} L?_R1.fastq.gz"):
            with pysam.FastxFile(str(path)) as records:
                molecules |= {record.name.rpartition("_")[0] for record in records}
        graft_count = sum(name.startswith("graft") for name in molecules)
        with pysam.AlignmentFile(str(outdir / f"alignments/{sample}.bam")) as reads:
            first_mates = [r for r in reads if r.is_read1 and r.is_proper_pair]
        aligned = {read.query_name.rpartition("_")[0] for read in first_mates}
        unmarked = Counter(
            r.query_name.rpartition("_")[0] for r in first_mates if not r.is_duplicate
        )
        assert not any(name.startswith("host") for name in aligned)
        # Exactly one copy of each molecule is left, also where two share their coordinates.
        assert unmarked == dict.fromkeys(aligned, 1)
        assert 0.97 * graft_count < libraries.loc[sample, "fragments"] <= graft_count

    truth = pd.read_csv(study / "truth_dmrs.bed", sep="\t", header=None, usecols=[0, 1, 2])
    regions = read_result(outdir / "dmr/Tumor_vs_Normal.regions.tsv")
    overlaps = np.array(
        [
            (truth[0] == region.chrom) & (truth[1] < region.end) & (truth[2] > region.start)
            for region in regions.itertuples()
        ]
    )
    assert overlaps.any(axis=1).mean() >= 0.9
    assert overlaps.any(axis=0).mean() >= 0.4

    report = (outdir / "multiqc/multiqc_report.html").read_text(encoding="utf-8")
    for section in ("Host read removal", "fastp", "Samtools", "Software Versions"):
        assert section in report
    versions = (outdir / "multiqc/multiqc_data/multiqc_software_versions.txt").read_text().lower()
    assert all(tool in versions for tool in ("methquant", "bwa", "fastp", "samtools", "nextflow"))


if __name__ == "__main__":
    simulate_fastq_study(Path(sys.argv[1]))
