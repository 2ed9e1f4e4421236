import os
import shutil

import pytest
from bioblend.galaxy import GalaxyInstance
from browser import GalaxyPage
from client import History
from playwright.sync_api import expect, sync_playwright

UI_TIMEOUT_MS = 120_000


@pytest.fixture(scope="session")
def galaxy():
    return GalaxyInstance(os.environ["GALAXY_URL"], os.environ["GALAXY_API_KEY"])


@pytest.fixture(scope="module")
def history(galaxy, request):
    return History(galaxy, request.module.__name__)


@pytest.fixture
def page(galaxy):
    """Galaxy's start page with a new history. The browser resolves no other host."""
    executable = shutil.which("chromium")
    assert executable, "the browser tests need `chromium` on the PATH"
    expect.set_options(timeout=UI_TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        tab = browser.new_page(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        tab.set_default_timeout(UI_TIMEOUT_MS)
        # The server would look up each form's DOIs online.
        tab.route("**/api/tools/*/citations", lambda route: route.fulfill(json=[]))
        tab.goto(galaxy.base_url)
        galaxy_page = GalaxyPage(tab)
        galaxy_page.create_history()
        yield galaxy_page
        browser.close()
