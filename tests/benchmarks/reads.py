"""`genome` and `qsea count`, on libraries large enough to hide start-up."""

from tests.benchmarks.harness import CORE_COUNT, format_row


def prepare_library(bench, name, bases, contigs, fragments):
    """A directory with genome.fa, genome.parquet and the paired-end library P1N.bam."""

    def write_files(directory):
        sizes = f"--genome-size {bases} --contigs {contigs} --fragments {fragments}"
        options = f"{sizes} --patients 1 --input-fragments 0 --window 100000"
        bench.time_methquant(f"simulate qsea --outdir {directory} {options}", repeats=1)
        (directory / "P1T.bam").unlink()
        bench.time_methquant(format_genome_command(directory), repeats=1)

    return bench.prepare_input(name, write_files)


def format_genome_command(directory):
    return f"genome --genome {directory}/genome.fa --output {directory}/genome.parquet"


def time_count(bench, directory, reads, threads):
    files = f"--alignments {reads} --genome {directory}/genome.parquet --output {directory}/library"
    return bench.time_methquant(f"qsea count {files} --sample s --threads {threads}")


def time_samtools(bench, directory, arguments, threads):
    # REF_PATH keeps htslib from looking for a reference online.
    pool = threads if threads > 1 else 0
    return bench.time_shell(
        f"REF_PATH={directory} samtools view -@ {pool} -T {directory}/genome.fa {arguments}"
    )


def run_count_case(bench, directory, reads, work, threads):
    baseline = time_samtools(bench, directory, f"-c {reads}", threads)
    work = f"`qsea count`, {work}, {threads} thread{'s' * (threads > 1)}"
    return format_row(
        work, time_count(bench, directory, reads, threads), baseline, "`samtools view -c`"
    )


def run_cases(bench):
    directory = prepare_library(bench, "reads", 500_000_000, 8, 15_000_000)
    bam, cram = directory / "P1N.bam", directory / "P1N.cram"
    if not cram.exists():
        bench.time_shell(f"samtools view -C -T {directory}/genome.fa -o {cram} {bam}", repeats=1)
    for threads in sorted({1, CORE_COUNT}):
        yield run_count_case(bench, directory, bam, "BAM on 500 Mb", threads)
    yield run_count_case(bench, directory, cram, "the same as CRAM", CORE_COUNT)
    if bench.large:
        directory = prepare_library(bench, "reads-human", 3_100_000_000, 24, 40_000_000)
        bam = directory / "P1N.bam"
        yield format_row(
            "`genome`, 3.1 Gb", bench.time_methquant(format_genome_command(directory), repeats=1)
        )
        yield format_row("`qsea count`, 3.1 Gb", time_count(bench, directory, bam, CORE_COUNT))
        yield run_count_case(bench, directory, bam, "BAM on 3.1 Gb", CORE_COUNT)
