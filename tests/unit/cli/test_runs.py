"""The guarantees of a `run`: resuming, ownership of files, the record, faults and locking."""

import errno
import fcntl
import hashlib
import json
import logging
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
import yaml

from methquant.cli.framework import output_directory
from methquant.cli.framework.lock import lock_directory
from methquant.cli.genome import IndexGenome
from methquant.cli.main import run_command
from methquant.cli.qsea.count import QseaCount
from methquant.cli.qsea.methylation import QseaMethylation
from methquant.io import checksums
from tests.conftest import build_arguments

FAST_OPTIONS = {"no_tracks": True, "no_report": True, "published": True}


def read_results(directory):
    """Return the content of each file by name, except for the cache and the audit trail."""
    names = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {
        str(name): (directory / name).read_bytes()
        for name in names
        if name.parts[0] not in (".methquant", "pipeline_info", "run.yaml")
    }


def read_run_record(directory):
    return yaml.safe_load((directory / "run.yaml").read_text())


def compute_sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def edit_sheet(options, transform):
    transform(pd.read_csv(options["samples"])).to_csv(options["samples"], index=False)


@pytest.fixture
def options(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    paths = {"samples": study / "samples.csv", "genome": study / "genome.fa"}
    return paths | {"outdir": tmp_path / "out"} | FAST_OPTIONS


@pytest.fixture
def oxbs_options(cli, tmp_path):
    """Options of the fastest kind of run, for the rules that both analyses share."""
    cli("simulate oxbs", outdir=tmp_path / "study", replicates=2, sites=500)
    paths = {"samples": tmp_path / "study/samples.csv", "controls": tmp_path / "study/controls.bed"}
    return paths | {"outdir": tmp_path / "out", "no_tracks": True, "no_report": True}


@pytest.fixture
def counted_samples(monkeypatch):
    """The samples that `qsea count` has been run on."""
    samples, run = [], QseaCount.run
    monkeypatch.setattr(QseaCount, "run", lambda self: (samples.append(self.sample), run(self)))
    return samples


def test_only_new_or_changed_libraries_are_counted_again(cli, options, counted_samples):
    complete_sheet = options["samples"].read_text()
    edit_sheet(options, lambda sheet: sheet[:-1])
    cli("qsea run", **options)
    counted_samples.clear()
    options["samples"].write_text(complete_sheet)
    cli("qsea run", **options)
    assert counted_samples == ["P3T", "P3T"]  # Its enriched library and its input.
    counted_samples.clear()
    cli("qsea run", **options, fdr=0.2)
    assert counted_samples == []
    study = options["samples"].parent
    shutil.copyfile(study / "P2N.input.bam", study / "P1N.input.bam")
    cli("qsea run", **options)
    assert counted_samples == ["P1N"]
    inputs = {entry["path"]: entry for entry in read_run_record(options["outdir"])["inputs"]}
    assert len(inputs) == 14
    assert all(entry["sha256"] == compute_sha256(Path(path)) for path, entry in inputs.items())


def test_a_second_run_leaves_what_a_fresh_one_would(cli, options, tmp_path):
    cli("qsea run", **options)
    (options["outdir"] / "notes.txt").write_text("mine")
    (options["outdir"] / "cnv.tsv").unlink()
    cli("qsea run", **options, contrast="group:Normal:Tumor")
    cli("qsea run", **options | {"outdir": tmp_path / "fresh"}, contrast="group:Normal:Tumor")
    expected = read_results(tmp_path / "fresh") | {"notes.txt": b"mine"}
    assert read_results(options["outdir"]) == expected


@pytest.mark.parametrize(
    "name", ["report.html", "libraries.tsv", "run.yaml", "tracks/P1N.beta.bw", "dmr"]
)
def test_a_file_of_the_user_stops_the_run_before_any_stage(
    run_failing_command, options, monkeypatch, name
):
    monkeypatch.delattr(IndexGenome, "run")
    path = options["outdir"] / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    message = run_failing_command("qsea run", **options | {"no_tracks": False, "no_report": False})
    assert f"{path} would be replaced" in message
    assert path.read_text() == "mine"


def test_files_that_the_run_does_not_write_are_no_obstacle(cli, oxbs_options):
    names = ["report.html", "cnv.tsv", "tracks/H3K27ac.bw", "diff/notes.txt"]
    for path in (oxbs_options["outdir"] / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    for no_tracks in (False, True):
        cli("oxbs run", **oxbs_options | {"no_tracks": no_tracks})
    assert {read_results(oxbs_options["outdir"])[name] for name in names} == {b"mine"}


@pytest.mark.parametrize("name", ["summary.tsv", "conversion.tsv", "run.yaml"])
def test_an_edited_result_is_neither_replaced_nor_deleted(
    cli, run_failing_command, oxbs_options, name
):
    cli("oxbs run", **oxbs_options)
    path = oxbs_options["outdir"] / name
    status, edited = path.stat(), path.read_bytes().replace(b"control_1", b"control_9")
    path.write_bytes(edited)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert str(path) in run_failing_command("oxbs run", **oxbs_options | {"controls": None})
    assert path.read_bytes() == edited


def test_a_file_that_appears_during_the_run_is_not_replaced(
    run_failing_command, options, monkeypatch
):
    path, run = options["outdir"] / "libraries.tsv", IndexGenome.run
    monkeypatch.setattr(IndexGenome, "run", lambda self: (path.write_text("mine"), run(self)))
    assert f"{path} would be replaced" in run_failing_command("qsea run", **options)
    assert read_results(options["outdir"]) == {"libraries.tsv": b"mine"}


def test_stale_results_are_deleted_without_the_cache(cli, oxbs_options):
    outdir = oxbs_options["outdir"]
    cli("oxbs run", **oxbs_options | {"no_tracks": False})
    shutil.rmtree(outdir / ".methquant")
    cli("oxbs run", **oxbs_options | {"controls": None})
    assert not (outdir / "conversion.tsv").exists()
    assert not (outdir / "tracks").exists()


def test_an_interrupted_publication_is_completed_by_the_next_run(cli, oxbs_options, monkeypatch):
    outdir, write_record = oxbs_options["outdir"], output_directory.write_record

    def interrupt_at_record(path, record):
        if path.name == "run.yaml":
            raise KeyboardInterrupt
        write_record(path, record)

    cli("oxbs run", **oxbs_options)
    expected = read_results(outdir)
    with monkeypatch.context() as patch:
        patch.setattr(output_directory, "write_record", interrupt_at_record)
        assert run_command(build_arguments("oxbs run", oxbs_options | {"window": 1000})) == 130
    assert not (outdir / "run.yaml").exists()
    cli("oxbs run", **oxbs_options)
    assert read_results(outdir) == expected


def test_a_directory_of_version_0_1_is_taken_over_unless_edited(
    cli, run_failing_command, oxbs_options
):
    outdir = oxbs_options["outdir"]
    (outdir / ".methquant").mkdir(parents=True)
    for name in ("summary.tsv", "report.html", "run.yaml"):
        (outdir / name).write_text("from version 0.1")
    (outdir / ".methquant/results.json").write_text(json.dumps(["report.html", "summary.tsv"]))
    os.utime(outdir / "report.html", (time.time() + 60,) * 2)
    assert "report.html would be replaced" in run_failing_command("oxbs run", **oxbs_options)
    os.utime(outdir / "report.html", (0, 0))
    cli("oxbs run", **oxbs_options)
    assert not (outdir / "report.html").exists()
    assert "control_1" in (outdir / "summary.tsv").read_text()


def test_the_record_describes_the_run_and_repeats_it(cli, oxbs_options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("METHQUANT_CONTAINER", "localhost/methquant:test")
    command = "oxbs run --samples study/samples.csv --no-report --fdr 0.2 --outdir out"
    assert run_command(command.split()) == 0
    outdir = tmp_path / "out"
    record, expected = read_run_record(outdir), read_results(outdir)
    assert record["command"] == f"methquant {command}"
    assert datetime.now(UTC) - datetime.fromisoformat(record["started"]) < timedelta(hours=1)
    assert record["image"] == "localhost/methquant:test"
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent)
    assert record["revision"].removesuffix("-dirty") == commit.decode().strip()
    assert len(record["inputs"]) == 9
    for entry in (*record["inputs"], *record["outputs"]):
        assert entry["sha256"] == compute_sha256(outdir / entry["path"])
    info = {"pipeline_info/methquant.log", "pipeline_info/samples.csv"}
    assert {entry["path"] for entry in record["outputs"]} == expected.keys() | info
    assert (outdir / "pipeline_info/samples.csv").read_text() == oxbs_options["samples"].read_text()

    monkeypatch.chdir(outdir)
    cli("oxbs run", params="run.yaml", outdir=tmp_path / "repeated")
    cli("oxbs run", params="run.yaml")
    for directory in (tmp_path / "repeated", outdir):
        assert read_results(directory) == expected
        assert read_run_record(directory)["parameters"] == record["parameters"]
        assert "control_1, bs: " in (directory / "pipeline_info/methquant.log").read_text()


def test_a_params_file_in_the_output_directory_is_kept(run_failing_command, oxbs_options):
    path = oxbs_options["outdir"] / "run.yaml"
    path.parent.mkdir()
    path.write_text("fdr: 0.1\n")
    assert f"{path} would be replaced" in run_failing_command(
        "oxbs run", **oxbs_options, params=path
    )
    assert path.read_text() == "fdr: 0.1\n"


def test_a_file_that_was_read_in_full_is_not_read_again_for_its_checksum(tmp_path, monkeypatch):
    path = tmp_path / "reads.bam"
    path.write_bytes(bytes(range(256)) * 5000)
    with checksums.open_checksummed(path) as handle:
        handle.seek(-28, os.SEEK_END)
        handle.read()
        handle.seek(0)
        handle.read(300_000)
        handle.seek(100)
        while handle.read(70_000):
            pass
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert checksums.get_sha256(path) == compute_sha256(path)
    path.write_bytes(b"replaced")
    assert checksums.get_sha256(path) == compute_sha256(path)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_fault_keeps_the_earlier_results_and_the_finished_stages(
    cli, options, counted_samples, monkeypatch, capsys, fault
):
    def raise_fault(stage):
        stage.output.write_text("partial")
        raise fault

    cli("qsea run", **options)
    expected = read_results(options["outdir"])
    with monkeypatch.context() as patch:
        patch.setattr(QseaMethylation, "run", raise_fault)
        assert run_command(build_arguments("qsea run", options | {"window": 500})) in (75, 130)
    assert capsys.readouterr().err.splitlines()[-1].startswith("Error: ")
    assert read_results(options["outdir"]) == expected
    counted_samples.clear()
    cli("qsea run", **options, window=500)
    assert counted_samples == []
    assert pd.read_parquet(options["outdir"] / "methylation.parquet")["end"][0] == 500


def start_run(options, **keywords):
    command = [sys.executable, "-m", "methquant", *build_arguments("qsea run", options)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **keywords)


@pytest.mark.parametrize(
    ("signal_number", "exit_code"),
    [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)],
)
def test_a_killed_run_resumes_to_the_same_results(cli, options, tmp_path, signal_number, exit_code):
    # A shell starts background jobs with SIGINT ignored, and their children inherit that.
    with start_run(options, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        while run.poll() is None and not list(options["outdir"].glob("*/*/QseaCount*.json")):
            time.sleep(0.002)
        run.send_signal(signal_number)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == exit_code
    assert read_results(options["outdir"]) == {}
    cli("qsea run", **options)
    cli("qsea run", **options | {"outdir": tmp_path / "fresh"})
    assert read_results(options["outdir"]) == read_results(tmp_path / "fresh")
    assert not list(options["outdir"].rglob(".partial*"))


def test_a_failed_write_gives_one_line_and_no_result(options):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with start_run(options | {"quiet": True}, preexec_fn=limit_file_size) as run:
        (line,) = run.communicate()[1].splitlines()
    assert run.returncode == 75
    assert "File too large" in line
    assert str(options["outdir"]) in line
    assert read_results(options["outdir"]) == {}


@pytest.mark.parametrize("flock_errno", [None, errno.ENOSYS, errno.ENOLCK])
def test_runs_exclude_each_other_with_or_without_flock(
    cli, run_failing_command, oxbs_options, monkeypatch, flock_errno
):
    def raise_unsupported(*_):
        raise OSError(flock_errno, os.strerror(flock_errno))

    if flock_errno:
        monkeypatch.setattr(fcntl, "flock", raise_unsupported)
    cache = oxbs_options["outdir"] / ".methquant"
    cache.mkdir(parents=True)
    with lock_directory(oxbs_options["outdir"], cache / "lock"):
        assert "in use by another run" in run_failing_command("oxbs run", **oxbs_options)
    if flock_errno:
        with subprocess.Popen(["true"]) as ended:
            pass
        (cache / "lock.pid").write_text(f"{ended.pid}@node2")
        assert f"delete {cache / 'lock.pid'}" in run_failing_command("oxbs run", **oxbs_options)
        (cache / "lock.pid").write_text(f"{ended.pid}@{socket.gethostname()}")
    cli("oxbs run", **oxbs_options)
    assert not (cache / "lock.pid").exists()


def test_an_input_in_the_output_directory_is_never_overwritten(cli, run_failing_command, options):
    cli("qsea run", **options)
    path = options["outdir"] / "cnv.tsv"
    expected = path.read_bytes()
    assert "is an input and would be overwritten" in run_failing_command(
        "qsea run", **options, cnv=path
    )
    assert path.read_bytes() == expected


def test_a_bad_last_file_stops_the_run_before_any_counting(
    run_failing_command, options, counted_samples
):
    last = options["samples"].with_name("P3T.input.bam")
    last.write_bytes(last.read_bytes()[:-28])
    assert "P3T.input.bam is truncated" in run_failing_command("qsea run", **options)
    assert counted_samples == []


def test_an_input_library_cannot_be_an_enriched_one_too(run_failing_command, options):
    edit_sheet(options, lambda sheet: sheet.assign(input_file="P1N.bam"))
    assert "is also the file_name of 'P1N'" in run_failing_command("qsea run", **options)


@pytest.mark.parametrize("published", [False, True])
def test_results_do_not_depend_on_threads(cli, options, tmp_path, published):
    for threads in (1, 3):
        overrides = {"outdir": tmp_path / str(threads), "published": published, "no_tracks": False}
        cli("qsea run", **options | overrides, threads=threads)
    assert read_results(tmp_path / "1") == read_results(tmp_path / "3")


@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 2, 4]], ids=["one", "pair", "one group"])
def test_with_nothing_to_test_the_other_results_are_written(cli, options, caplog, rows):
    edit_sheet(options, lambda sheet: sheet.loc[rows])
    with caplog.at_level(logging.WARNING):
        cli("qsea run", **options | dict.fromkeys(FAST_OPTIONS, False))
    assert "nothing is tested" in caplog.text
    assert {"methylation.parquet", "report.html"} <= set(read_results(options["outdir"]))
    assert not (options["outdir"] / "dmr").exists()


def test_special_names_pass_through_every_stage_unchanged(cli, options):
    names = ["001", "NA", "Müller 2", "a/b $(x) 'q\"", "=1+1", "<b>P.1"]
    groups = ["<i>no", "a/b: 1"] * 3
    edit_sheet(options, lambda sheet: sheet.assign(sample_name=names, group=groups))
    cli("qsea run", **options | dict.fromkeys(FAST_OPTIONS, False))
    outdir = options["outdir"]
    assert list(pd.read_parquet(outdir / "counts.parquet").columns[4:]) == names
    assert {f"{n}_beta" for n in names} <= set(pd.read_parquet(outdir / "methylation.parquet"))
    libraries = pd.read_csv(outdir / "libraries.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert libraries["sample"].tolist() == [name.replace("=", "'=") for name in names]
    assert "<b>P.1" not in (outdir / "report.html").read_text()
    assert len(list(outdir.glob("dmr/*.windows.parquet"))) == 1


def test_genes_are_parsed_once_for_all_contrasts(cli, options, monkeypatch):
    from methquant.io.reference import genes

    paths, read_genes = [], genes.read_genes
    monkeypatch.setattr(genes, "read_genes", lambda path: paths.append(path) or read_genes(path))
    gtf = options["genome"].with_name("genes.gtf")
    options |= {"genes": gtf, "contrast": ["group:Tumor:Normal", "group:Normal:Tumor"]}
    cli("qsea run", **options)
    assert len(list(options["outdir"].glob("dmr/*.genes.tsv"))) == 2
    assert paths == [gtf]
    gtf.write_text(gtf.read_text().replace("GENE", "EDITED"))
    cli("qsea run", **options)
    assert "EDITED" in (options["outdir"] / "dmr/Tumor_vs_Normal.regions.tsv").read_text()
