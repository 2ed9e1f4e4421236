"""A history on the server under test, accessed through Galaxy's API."""

import csv
import io
import time
from pathlib import Path

from bioblend.galaxy import GalaxyInstance

SUITE = Path(__file__).resolve().parent.parent
TEST_DATA = SUITE / "test-data"
JOB_TIMEOUT_SECONDS = 900
PATIENTS = ("P1N", "P1T", "P2N", "P2T")
CULTURES = ("control_1", "control_2", "treated_1", "treated_2")
_PENDING_STATES = ("new", "waiting", "queued", "running", "upload")


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as handle:
        csv.writer(handle).writerows(rows)
    return path


def wait_until(get_result):
    """Poll until `get_result` returns a true value, and return that."""
    deadline = time.monotonic() + JOB_TIMEOUT_SECONDS
    while not (result := get_result()):
        assert time.monotonic() < deadline, f"timeout after {JOB_TIMEOUT_SECONDS} s"
        time.sleep(1)
    return result


def import_workflow(galaxy, name):
    path = SUITE / "workflows" / name / f"{name}.ga"
    return galaxy.workflows.import_workflow_from_local_path(str(path))["id"]


class History:
    def __init__(self, galaxy: GalaxyInstance, name: str):
        self.galaxy = galaxy
        self.id = galaxy.histories.create_history(name)["id"]

    def upload_files(self, files):
        """Upload in one job, as each takes seconds. Values: a `path`, and Galaxy's attributes."""
        elements = [
            {"src": "path", "name": Path(file["path"]).name, "ext": "auto", "to_posix_lines": False}
            | file
            | {"path": str(TEST_DATA / file["path"])}
            for file in files.values()
        ]
        targets = [{"destination": {"type": "hdas"}, "elements": elements}]
        response = self.galaxy.make_post_request(
            f"{self.galaxy.url}/tools/fetch", {"history_id": self.id, "targets": targets}
        )
        assert self.wait_for_job(response["jobs"][0]["id"])["state"] == "ok"
        outputs = zip(files, response["outputs"], strict=True)
        return {key: {"src": "hda", "id": output["id"]} for key, output in outputs}

    def create_list(self, elements, tags=None, name="My samples"):
        """Create a list of uploaded data sets; the keys of `elements` are their identifiers."""
        identifiers = [
            dataset | {"name": key, "tags": (tags or {}).get(key, [])}
            for key, dataset in elements.items()
        ]
        payload = {
            "history_id": self.id,
            "name": name,
            "collection_type": "list",
            "element_identifiers": identifiers,
            "copy_elements": True,
        }
        response = self.galaxy.make_post_request(f"{self.galaxy.url}/dataset_collections", payload)
        return {"src": "hdca", "id": response["id"]}

    def run_tool(self, command, inputs):
        """Return the finished job. `inputs` are named as in `section|field`."""
        tool_id = "methquant_" + command.replace(" ", "_")
        response = self.galaxy.tools.run_tool(self.id, tool_id, inputs)
        return self.wait_for_job(response["jobs"][0]["id"])

    def run_workflow(self, name, inputs):
        """Return the invocation and its failed jobs, once it has completed or a job has failed."""
        invocation_id = self.galaxy.workflows.invoke_workflow(
            import_workflow(self.galaxy, name), inputs, history_id=self.id, inputs_by="name"
        )["id"]

        def get_final_state():
            invocation = self.galaxy.invocations.show_invocation(invocation_id)
            jobs = self.galaxy.jobs.get_jobs(invocation_id=invocation_id)
            failed_jobs = [self.wait_for_job(job["id"]) for job in jobs if job["state"] == "error"]
            if failed_jobs or invocation["state"] in ("failed", "completed"):
                return invocation, failed_jobs
            return None

        return wait_until(get_final_state)

    def complete_workflow(self, name, inputs):
        invocation, failed_jobs = self.run_workflow(name, inputs)
        assert not failed_jobs, [(job["tool_id"], job["stderr"]) for job in failed_jobs]
        assert invocation["state"] == "completed", invocation["messages"]
        return invocation

    def wait_for_job(self, job_id):
        wait_until(lambda: self.galaxy.jobs.show_job(job_id)["state"] not in _PENDING_STATES)
        return self.galaxy.jobs.show_job(job_id, full_details=True)

    def get_output(self, job, name):
        return self.galaxy.datasets.show_dataset(job["outputs"][name]["id"])

    def get_elements(self, job, name):
        collection = self.galaxy.dataset_collections.show_dataset_collection(
            job["output_collections"][name]["id"]
        )
        show = self.galaxy.datasets.show_dataset
        return {e["element_identifier"]: show(e["object"]["id"]) for e in collection["elements"]}

    def get_all_outputs(self, job):
        """Return each data set of a job or an invocation, including those in collections."""
        datasets = [self.get_output(job, name) for name in job["outputs"]]
        for name in job["output_collections"]:
            datasets += self.get_elements(job, name).values()
        return datasets

    def read_text(self, dataset):
        url = f"{self.galaxy.url}/datasets/{dataset['id']}/display"
        response = self.galaxy.make_get_request(url)
        response.raise_for_status()
        return response.content.decode()

    def read_rows(self, dataset):
        return list(csv.DictReader(io.StringIO(self.read_text(dataset)), delimiter="\t"))
