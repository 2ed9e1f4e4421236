"""The pipelines through kills, resumes, retries and mistakes, on a real engine."""

import gzip
import os
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
import pytest

from methquant.cli.main import run_command
from methquant.io.tables.writer import make_unique_file_stems
from tests.support import bisulfite, calls, idat
from tests.support.nextflow import (
    ROOT,
    SPECIAL_NAMES,
    assert_as_command_line,
    assert_equal_results,
    list_result_files,
    read_result,
    read_run_record,
    read_tasks,
    run_pipeline,
    simulate_special_names,
    start_pipeline,
)


@pytest.fixture
def repository(tmp_path):
    """The pipelines of the work tree, behind a git URL."""
    source, bare = tmp_path / "source", tmp_path / "methquant.git"
    shutil.copytree(ROOT / "nextflow", source / "nextflow")
    for name in ("main.nf", "nextflow.config", "nextflow_schema.json"):
        shutil.copy(ROOT / name, source)
    commit = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -mx"
    for command in ("init -b main", "add .", commit, f"clone --bare . {bare}"):
        subprocess.run(["git", *command.split()], cwd=source, check=True, capture_output=True)
    env = {"NXF_OFFLINE": "false", "NXF_ASSETS": str(tmp_path / "assets")}
    return {"pipeline": f"file:{bare}", "env": env}


def test_a_run_from_a_git_url_survives_a_kill_and_takes_a_second_batch(tmp_path, repository):
    study, directory = tmp_path / "study", tmp_path / "run"
    parameters = [*simulate_special_names("qsea", study), "--no_report"]
    outdir, sheet = directory / "results", pd.read_excel(study / "samples.xlsx", dtype=str)
    arguments = ["--samples", study / "samples.xlsx", "--genome", study / "genome.fa"]
    arguments += [
        "--cnv-window",
        100000,
        "--no-report",
        "--no-tracks",
        "--outdir",
        tmp_path / "all",
    ]
    assert run_command(["qsea", "run", *map(str, arguments)]) == 0
    sheet[1:].to_excel(study / "samples.xlsx", index=False)

    with start_pipeline(directory, *parameters, start_new_session=True, **repository) as process:
        assert any("QSEA_NORMALIZE" in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGKILL)
    assert not list_result_files(outdir)

    run_pipeline(directory, *parameters, "-resume", **repository)
    assert set(read_tasks(directory).query("process == 'QSEA_COUNT'")["status"]) == {"CACHED"}
    assert_as_command_line("qsea", outdir)
    assert (outdir / "tracks").is_dir()
    assert len(read_run_record(outdir)["revision"]) == 40

    for path in (directory / "work", outdir / ".methquant"):
        shutil.rmtree(path)
    for row, stem in enumerate(make_unique_file_stems(SPECIAL_NAMES[1:]), 1):
        (study / sheet.loc[row, "file_name"]).unlink()
        sheet.loc[row, "file_name"] = f"../run/results/libraries/{stem}.library.parquet"
    sheet.to_excel(study / "samples.xlsx", index=False)
    (outdir / "notes.txt").write_text("mine")
    run_pipeline(directory, *parameters, "--no_tracks", **repository)
    (outdir / "notes.txt").unlink()
    assert list(read_result(outdir / "counts.parquet").columns[4:]) == SPECIAL_NAMES
    assert_equal_results(outdir, tmp_path / "all")
    assert sum(entry.get("reused", False) for entry in read_run_record(outdir)["outputs"]) == 3


def test_the_output_of_methylseq_and_bisulfite_cram_are_imported(tmp_path):
    """The names are those that nf-core/methylseq 5.0 publishes. Each caller has the same reads."""
    genome = calls.write_genome(tmp_path)
    coverage = "bismark/methylation_calls/methylation_coverage"
    layouts = {
        "cram": "cram/{}.cram",
        "bam": "bismark/deduplicated/{}.deduplicated.sorted.bam",
        "cov": coverage + "/{}_1_val_1_bismark_bt2_pe.deduplicated.bismark.cov.gz",
        "methyldackel": "methyldackel/{}.markdup.sorted_CpG.bedGraph",
    }
    for seed, assay in enumerate(("bs", "oxbs")):
        paths = {name: tmp_path / layout.format(assay) for name, layout in layouts.items()}
        for path in paths.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        reads = bisulfite.simulate_reads("bismark", 1500, paired=False, seed=seed)
        bisulfite.write_reads(paths["bam"], reads)
        pysam.view(
            "-C", "-T", str(genome), "-o", str(paths["cram"]), str(paths["bam"]), catch_stdout=False
        )
        counts = Counter()
        with pysam.AlignmentFile(str(paths["bam"])) as records:
            for read in records:
                for offset, position in read.get_aligned_pairs(matches_only=True):
                    counts[read.reference_name, position, read.get_tag("XM")[offset]] += 1
        cov, bedgraph = "", 'track type="bedGraph" description="liver CpG methylation levels"\n'
        for chrom, start in sorted({key[:2] for key in counts if key[2] in "Zz"}):
            methylated, unmethylated = (counts[chrom, start, call] for call in "Zz")
            percent, cells = (
                100 * methylated / (methylated + unmethylated),
                f"{methylated}\t{unmethylated}\n",
            )
            cov += f"{chrom}\t{start + 1}\t{start + 1}\t{percent:.15g}\t{cells}"
            bedgraph += f"{chrom}\t{start}\t{start + 1}\t{int(percent)}\t{cells}"
        paths["cov"].write_bytes(gzip.compress(cov.encode()))
        paths["methyldackel"].write_text(bedgraph)
    rows = [
        f"{name},{layout.format('bs')},{layout.format('oxbs')}" for name, layout in layouts.items()
    ]
    (tmp_path / "samples.csv").write_text("\n".join(["sample_name,bs,oxbs", *rows]))
    genome = genome.rename(tmp_path / "moved.fa")  # The CRAM header's path must not be needed.

    options = ["--genome", genome, "--no_report", "--no_tracks", "--outdir", "results"]
    run_pipeline(tmp_path, "--input", "samples.csv", *options)
    expected, *others = (
        read_result(tmp_path / f"results/calls/{n}.oxbs.calls.parquet") for n in layouts
    )
    assert expected["methylated"].sum() == sum(n for key, n in counts.items() if key[2] == "Z")
    for table in others:
        pd.testing.assert_frame_equal(
            table.sort_values(["chrom", "start"], ignore_index=True).astype(str),
            expected.sort_values(["chrom", "start"], ignore_index=True).astype(str),
        )


def test_single_end_fastq_with_a_given_index_and_incomplete_mates(tmp_path):
    rng = np.random.default_rng(0)
    sequence = "".join(rng.choice(list("ACGT"), 20_000))
    (tmp_path / "genome.fa").write_text(f">chr1\n{sequence}\n")
    (tmp_path / "index").mkdir()
    subprocess.run(["bwa", "index", "-p", "index/genome", "genome.fa"], cwd=tmp_path, check=True)
    # Each position has two molecules, one of them with a PCR duplicate.
    records = [
        f"@M1:{start}:{copy}:{umi} 1:N:0\n{sequence[start : start + 50]}\n+\n{'I' * 50}\n"
        for start in range(0, 19_000, 100)
        for copy, umi in enumerate(["ACGT+TTGA", "ACGT+TTGA", "GGCA+TTGA"])
    ]
    (tmp_path / "reads.txt").write_text("".join(records))
    (tmp_path / "short.fq").write_text("".join(records[:-1]))
    (tmp_path / "cut.fq.gz").write_bytes(gzip.compress("".join(records).encode())[:-4])
    rows = ["sample_name,fastq_1,fastq_2,file_name", "single,reads.txt,,", "cut,cut.fq.gz,,"]
    rows += ["unequal,mate.fq,short.fq,", "aligned,deleted.fq,,genome.fa"]
    shutil.copy(tmp_path / "reads.txt", tmp_path / "mate.fq")
    (tmp_path / "samples.csv").write_text("\n".join(rows))
    (tmp_path / "align.config").write_text(
        "process { withName: FASTP { errorStrategy = 'ignore' }\n"
        "withName: 'GENOME|QSEA_(?!CHECK).*|REPORT|EXPORT' { ext.when = false } }"
    )
    options = ["--genome", "genome.fa", "--bwa_index", "index", "--umi_location", "name"]
    options += ["--save_alignments", "--analysis", "qsea", "--no_multiqc", "-c", "align.config"]
    run_pipeline(tmp_path, "--input", "samples.csv", *options, "--outdir", "results")
    tasks = read_tasks(tmp_path)
    assert not {"BWA_INDEX", "GENOME"} & set(tasks["process"])
    failed = tasks.query("process == 'FASTP' and status == 'FAILED'")
    assert set(failed["tag"]) == {"cut_L1", "unequal_L1"}
    for directory in failed["workdir"]:
        assert "must be complete FASTQ files" in Path(directory, ".command.err").read_text()
    with pysam.AlignmentFile(str(tmp_path / "results/alignments/single.bam")) as reads:
        assert Counter(read.is_duplicate for read in reads) == {False: 380, True: 190}


def test_a_new_oxbs_sample_is_the_only_one_imported(tmp_path):
    parameters = [*simulate_special_names("oxbs", tmp_path / "study"), "--no_report", "--no_tracks"]
    sheet, directory = tmp_path / "study/samples.xlsx", tmp_path / "run"
    samples = pd.read_excel(sheet, dtype=str)
    samples[1:].to_excel(sheet, index=False)
    run_pipeline(directory, *parameters, "-stub")
    samples.to_excel(sheet, index=False)
    run_pipeline(directory, *parameters, "-stub", "-resume")
    imported = read_tasks(directory).query("process == 'OXBS_IMPORT' and status != 'CACHED'")
    assert sorted(imported["tag"]) == ["TGFb+vc_2_bs", "TGFb+vc_2_oxbs"]


def test_optional_inputs_and_outputs_reach_their_stages(tmp_path, cli):
    sizes = {"patients": 2, "genome_size": 1_000_000, "fragments": 15_000, "input_fragments": 8000}
    cli("simulate qsea", outdir=tmp_path / "study", bisulfite_depth=20, no_bases=True, **sizes)
    options = {
        "genome": "study/genome.fa",
        "genes": "study/genes.gtf",
        "features": "study/islands.bed;study/truth_dmrs.bed",
        "expression": "study/expression.tsv",
        "cnv_window": 100_000,
        "design": "~ patient + group",
        "contrast": "group:Tumor:Normal; group:Normal:Tumor",
        "title": 'Müller\'s "$HOME" `id`',
        "per_cpg": "true",
        "pdf_report": "true",
        "no_multiqc": "true",
    }
    arguments = [argument for name, value in options.items() for argument in (f"--{name}", value)]
    run_pipeline(tmp_path, "--input", "study/samples.csv", "--outdir", "results", *arguments)
    assert read_run_record(tmp_path / "results")["parameters"]["title"] == options["title"]
    assert list_result_files(tmp_path / "results") >= {
        "comparison/agreement.tsv",
        "comparison/expression.tsv",
        "cpg_methylation.parquet",
        "dmr/Normal_vs_Tumor.enrichment.tsv",
        "report.pdf",
    }
    assert_as_command_line("qsea", tmp_path / "results")


def test_the_liquid_biopsy_stages_give_the_results_of_the_command(tmp_path, cli):
    sizes = {"genome_size": 1_000_000, "fragments": 20_000, "input_fragments": 0, "dmr_share": 0.2}
    cli("simulate qsea", outdir=tmp_path, no_bases=True, **sizes)
    options = {"samples": tmp_path / "samples.csv", "genome": tmp_path / "genome.fa"}
    cli("qsea run", **options, no_report=True, no_tracks=True, outdir=tmp_path / "reference")
    counts = tmp_path / "reference/counts.parquet"
    cli("qsea panel", counts=counts, output=tmp_path / "panel.parquet")
    cli("qsea train", counts=counts, samples=options["samples"], outdir=tmp_path / "classifier")
    (tmp_path / "new.csv").write_text("sample_name,file_name\nP1T,P1T.bam\n")
    files = ["--input", "new.csv", "--genome", "genome.fa", "--panel", "panel.parquet"]
    files += ["--reference_counts", counts, "--model", "classifier/model.parquet"]
    switches = ["--short_fragments", "--no_tracks", "--no_multiqc"]
    run_pipeline(tmp_path, *files, *switches, "--outdir", "results")
    assert list_result_files(tmp_path / "results") >= {
        "cnv.tsv",
        "fractions.tsv",
        "fragment_features.tsv",
        "outliers/P1T.regions.tsv",
        "predictions.tsv",
    }
    assert_as_command_line("qsea", tmp_path / "results")


def test_a_table_of_counts_with_a_sheet_from_a_spreadsheet(tmp_path, cli):
    cli("simulate qsea", outdir=tmp_path, patients=2, genome_size=2_000_000, counts_only=True)
    rows = ["Our study;;", ";;", "Sample Name;Group;Age", "P1N;001;50,5", " P1T ;002;50,5", ";;"]
    rows += ["P2N;001;61", "P2T;002;61"]
    (tmp_path / "Blatt 1.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    files = ["--input", "Blatt 1.csv", "--counts", "counts.tsv.gz", "--cnv", "cnv.tsv"]
    run_pipeline(tmp_path, *files, "--normal_group", "001", "--no_report", "--outdir", "2024.10")
    assert read_run_record(tmp_path / "2024.10")["parameters"]["normal_group"] == ["001"]
    assert "dmr/002_vs_001.regions.tsv" in list_result_files(tmp_path / "2024.10")
    assert_as_command_line("qsea", tmp_path / "2024.10")


def test_a_kill_and_a_resource_failure_are_retried_with_more_memory_up_to_the_limit(tmp_path):
    (tmp_path / "kill.config").write_text(
        "process { withName: OXBS_ESTIMATE {\n"
        "ext.memory = 1.GB\n"
        "beforeScript = { ['exit 137', 'exit 75', ''][task.attempt - 1] } } }"
    )
    options = ["--analysis", "oxbs", "--max_memory", "2500.MB", "-c", "kill.config"]
    run_pipeline(tmp_path, "-profile", "test", "-stub", *options)
    attempts = read_tasks(tmp_path).query("process == 'OXBS_ESTIMATE'")
    assert list(attempts["memory"] // 2**20) == [1024, 2048, 2500]
    assert list(attempts["status"]) == ["FAILED", "FAILED", "COMPLETED"]


def test_idats_beside_an_illumina_sheet_are_staged(tmp_path):
    (tmp_path / "scans/2001").mkdir(parents=True)
    rows = ["[Data]", "Sample_Name,Sentrix_ID,Sentrix_Position"]
    for name, position, level in (("liver_BS", "R01C01", 0.8), ("liver_oxBS", "R02C01", 0.5)):
        idat.write_array(tmp_path / "scans/2001", "2001", position, np.full(idat.PROBES, level))
        rows.append(f"{name},2001,{position}")
    (tmp_path / "scans/sheet.csv").write_text("\n".join(rows))
    (tmp_path / "manifest.csv").write_text(idat.format_manifest())
    files = ["--idat_sheet", "scans/sheet.csv", "--manifest", "manifest.csv"]
    run_pipeline(tmp_path, *files, "--no_report", "--outdir", "results")
    levels = read_result(tmp_path / "results/levels.parquet")
    assert levels["liver_5hmc"].median() == pytest.approx(0.3, abs=0.03)
    assert_as_command_line("oxbs", tmp_path / "results")


@pytest.fixture
def arrays(tmp_path):
    values = {"bs_beta": 0.8, "oxbs_beta": 0.5, "bs_total": 5000, "oxbs_total": 4000}
    for name, value in values.items():
        (tmp_path / name).write_text(f"probe\tliver\ncg01\t{value}\ncg02\t{value}\n")
    return [argument for name in values for argument in (f"--{name}", name)]


def test_finished_results_survive_a_stub_run_bad_data_and_a_user_edit(tmp_path, arrays):
    outdir, parameters = tmp_path / "results", [*arrays, "--outdir", "results", "--no_report"]
    run_pipeline(tmp_path, *parameters, "-stub")
    run_pipeline(tmp_path, *parameters)
    assert list(read_result(outdir / "levels.parquet")["liver_5hmc"]) == pytest.approx([0.3] * 2)
    expected = {path: path.read_bytes() for path in outdir.rglob("*") if path.is_file()}

    run_pipeline(tmp_path, *parameters, "-stub")
    assert {path: path.read_bytes() for path in outdir.rglob("*") if path.is_file()} == expected

    original = (tmp_path / "bs_beta").read_text()
    (tmp_path / "bs_beta").write_text("probe\tliver\ncg01\t80\ncg02\t80\n")
    output = run_pipeline(tmp_path, *parameters, exit_code=1)
    assert "bs_beta" in output.split("Error: ")[-1].splitlines()[0]
    assert list(read_tasks(tmp_path)["status"]) == ["FAILED"]
    assert {path: path.read_bytes() for path in expected} == expected

    # Each engine takes over the other's results, and repeats its run.
    (tmp_path / "bs_beta").write_text(original)
    assert run_command(["oxbs", "run", "--params", str(outdir / "run.yaml")]) == 0
    repeat = ["-params-file", "results/run.yaml", "--outdir", "results", "--method", "subtract"]
    run_pipeline(tmp_path, *repeat)
    assert read_run_record(outdir)["parameters"]["method"] == "subtract"
    assert read_run_record(outdir)["parameters"]["no_report"]

    (outdir / "summary.tsv").write_text("edited")
    assert "summary.tsv would be replaced" in run_pipeline(tmp_path, *parameters, exit_code=1)
    assert read_tasks(tmp_path).empty
    assert (outdir / "summary.tsv").read_text() == "edited"


def test_another_pipeline_can_include_an_analysis(tmp_path, arrays):
    run_pipeline(tmp_path, pipeline=ROOT / "tests/workflows/including.nf")
    assert list(read_result(tmp_path / "levels.parquet")["liver_5hmc"]) == pytest.approx([0.3] * 2)


def test_mistakes_in_parameters_and_files_are_named(tmp_path):
    (tmp_path / "a.bam").touch()
    (tmp_path / "link.bam").symlink_to("a.bam")
    for name in (
        "user_record/run.yaml",
        "user_track/tracks/H3K27ac.bw",
        "user_track/tracks/T1.beta.bw",
        "version_0_1/counts.parquet",
        "version_0_1/report.html",
        "version_0_1/run.yaml",
        "version_0_1/.methquant/results.json",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('["counts.parquet", "report.html"]')
    os.utime(tmp_path / "version_0_1/report.html", (2**31, 2**31))
    output = run_pipeline(
        tmp_path, "--fdr", "0.1", "--fdr", "0.2", pipeline=ROOT / "tests/workflows/mistakes.nf"
    )
    for message in (
        "there is no parameter --cnvWindow; did you mean --cnv_window?",
        "--fdr is given twice; give it once, with ';' between several values",
        "--input and --samples are synonyms; give one",
        "--max_memory needs a unit, as in 16.GB",
        "--outdir is required",
        "--input is required",
        "--bs_beta is not an option of qsea",
        "--published must be true or false, not 'maybe'",
        "--design needs one value",
        "--duplicates must be one of auto, position, flag, keep, not 'drop'",
        "--window must be an integer, not '2.5'",
        "--fdr must be a number, not '0,05'",
        "--fdr must be at least 0, not '-1'",
        "--fdr must be at most 1, not '5'",
        f"--genome: {tmp_path}/absent.fa does not exist",
        f"--genome: {tmp_path} is not a regular file",
        f"line 3: {tmp_path}/link.bam is also the file_name of 'A'; give each its own file",
        f"{tmp_path}/a.bam is an input and would be overwritten; choose another --outdir",
        f"line 2: {tmp_path}/absent1.bam does not exist",
        f"line 3: {tmp_path}/absent2.bam does not exist",
        "--umi_length and --umi_skip go with --umi_location",
        f"--bwa_index: {tmp_path}/a.bam must be the prefix or the directory of one bwa index",
        f"\n{tmp_path}/link.bam would be replaced",
        f"\n{tmp_path}/user_record/run.yaml would be replaced",
        f"\n{tmp_path}/user_track/tracks/T1.beta.bw would be replaced",
        f"\n{tmp_path}/version_0_1/report.html would be replaced",
        "http://127.0.0.1/study/bam/a.bam",
    ):
        assert message in output


@pytest.mark.parametrize(
    ("profiles", "settings"),
    [
        ("docker,awsbatch", ["docker.enabled = true", "process.executor = 'awsbatch'"]),
        ("podman,googlebatch", ["podman.enabled = true", "process.executor = 'google-batch'"]),
        ("apptainer,k8s", ["apptainer.enabled = true", "process.executor = 'k8s'"]),
        ("singularity,slurm", ["singularity.enabled = true", "process.executor = 'slurm'"]),
        ("conda,test", ["conda.enabled = true", "params.demo = true"]),
    ],
)
def test_profiles_parse_and_keep_the_base_settings(tmp_path, profiles, settings):
    command = ["nextflow", "config", "-flat", "-profile", profiles, ROOT]
    env = os.environ | {"NXF_OFFLINE": "true"}
    lines = subprocess.check_output(command, cwd=tmp_path, env=env, text=True).splitlines()
    assert {*settings, "process.maxRetries = 3"} <= set(lines)
