"""Each wrapper's <test>s, run by the code that `planemo test` runs them with."""

from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from client import SUITE
from galaxy.tool_util.verify import interactor

TESTS = [
    (path.stem, index)
    for path in sorted(SUITE.glob("methquant_*.xml"))
    for index, _ in enumerate(ElementTree.parse(path).findall("tests/test"))
]
CONCURRENT_TESTS = 3  # One more than the server's job workers, so that neither is idle.


def get_upload_key(file):
    return file["fname"], file["ftype"], file["dbkey"]


@pytest.fixture(scope="module")
def futures(galaxy, history, request):
    """Start the selected tests. They share one upload job, not one job per test and file."""
    selected = [
        (item.callspec.params["tool_id"], item.callspec.params["index"])
        for item in request.session.items
        if item.function is test_wrapper
    ]

    def create_interactor():
        return interactor.GalaxyInteractorApi(
            galaxy_url=galaxy.base_url, master_api_key=galaxy.key, api_key=galaxy.key
        )

    keys = {
        get_upload_key(file)
        for tool_id in dict(selected)
        for test in create_interactor().get_tool_tests(tool_id)
        for file in interactor.ToolTestDescription(test).test_data()
    }
    uploads = history.upload_files(
        {key: {"path": key[0], "ext": key[1], "dbkey": key[2]} for key in keys}
    )

    def use_uploads(api, _tool_id, files, **_):
        api.uploads = {file["fname"]: uploads[get_upload_key(file)] for file in files}

    def verify_tool(tool_id, index):
        api = create_interactor()
        interactor.verify_tool(tool_id, api, test_index=index, test_history=history.id, quiet=True)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(CONCURRENT_TESTS) as executor:
        patch.setattr(interactor, "stage_data_in_history", use_uploads)
        yield {test: executor.submit(verify_tool, *test) for test in selected}
        executor.shutdown(cancel_futures=True)


@pytest.mark.parametrize(("tool_id", "index"), TESTS)
def test_wrapper(tool_id, index, futures):
    futures[tool_id, index].result()
