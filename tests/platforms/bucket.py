"""`make test-bucket`: both pipelines read from and publish to the S3 server of with-s3.sh."""

import os

import boto3
import pandas as pd
import pytest

from methquant.cli.main import run_command
from tests.support.nextflow import (
    assert_equal_results,
    read_run_record,
    run_pipeline,
    simulate_study,
)


class Bucket:
    def __init__(self, name):
        endpoint = os.environ["AWS_ENDPOINT_URL"]
        assert endpoint.startswith("http://127.0.0.1:")
        self.objects = (
            boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket=name).objects
        )
        self.url = f"{endpoint.replace('http', 's3x')}/{name}"
        self._client, self._name = boto3.client("s3", endpoint_url=endpoint), name

    def write_object(self, key, content):
        self._client.put_object(Bucket=self._name, Key=key, Body=content)

    def download_results(self, directory):
        for item in self.objects.filter(Prefix="results/"):
            if not item.key.endswith("/"):
                path = directory / item.key.removeprefix("results/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(item.get()["Body"].read())
        return directory


def upload_study(analysis, directory):
    """Return a bucket with the study, whose sheet has `./` and `../` in its paths."""
    simulate_study(analysis, directory)
    bucket = Bucket(analysis)
    for path in directory.iterdir():
        bucket.write_object(f"study/data/{path.name}", path.read_bytes())
    sheet = pd.read_csv(directory / "samples.csv")
    for column in sheet.columns.intersection(["file_name", "bs", "oxbs"]):
        sheet[column] = ["./data/", "../study/data/", "data/../data/", "data/"] + sheet[column]
    bucket.write_object("study/samples.csv", sheet.to_csv(index=False).encode())
    return bucket


@pytest.mark.parametrize(
    ("analysis", "option", "file_name"),
    [("qsea", "--genome", "genome.fa"), ("oxbs", "--controls", "controls.bed")],
)
def test_a_pipeline_reads_from_and_publishes_to_a_bucket(analysis, option, file_name, tmp_path):
    study = tmp_path / "study"
    bucket = upload_study(analysis, study)
    parameters = ["--input", f"{bucket.url}/study/samples.csv", "--analysis", analysis]
    parameters += [option, f"{bucket.url}/study/data/{file_name}", "--no_report", "-resume"]
    parameters += ["--outdir", f"{bucket.url}/results"]
    run_pipeline(tmp_path, *parameters, engine="nextflow-s3")

    arguments = ["--samples", study / "samples.csv", option, study / file_name, "--no-report"]
    arguments += ["--outdir", tmp_path / "expected"]
    assert run_command([analysis, "run", *map(str, arguments)]) == 0
    outdir = bucket.download_results(tmp_path / "first")
    assert_equal_results(outdir, tmp_path / "expected")
    assert list(outdir.glob("pipeline_info/execution_timeline_*.html"))
    inputs = {entry["path"]: entry["sha256"] for entry in read_run_record(outdir)["inputs"]}
    for entry in read_run_record(tmp_path / "expected")["inputs"]:
        if not entry["path"].endswith("samples.csv"):
            assert (
                inputs[entry["path"].replace(str(study), f"{bucket.url}/study/data")]
                == entry["sha256"]
            )

    if analysis == "oxbs":
        run_pipeline(tmp_path, *parameters, "--no_tracks", engine="nextflow-s3")
        assert not (bucket.download_results(tmp_path / "second") / "tracks").exists()
        bucket.write_object("results/summary.tsv", b"edited")
        output = run_pipeline(tmp_path, *parameters, engine="nextflow-s3", exit_code=1)
        assert "results/summary.tsv would be replaced" in output
        assert (bucket.download_results(tmp_path / "third") / "summary.tsv").read_text() == "edited"
