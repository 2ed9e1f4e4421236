"""Galaxy's web interface, operated through the labels that a user sees."""

import csv
import json
import os
import re
from pathlib import Path
from urllib.parse import urljoin

from client import JOB_TIMEOUT_SECONDS, TEST_DATA
from playwright.sync_api import Locator, Page, expect

JOB_TIMEOUT_MS = 1000 * JOB_TIMEOUT_SECONDS


def match_history_name(name):
    """Galaxy puts the history index before a name."""
    return re.compile(rf"^\s*\d+:\s*{re.escape(name)}")


class GalaxyPage:
    def __init__(self, page: Page):
        self.page = page

    def click_button(self, name):
        buttons = self.page.get_by_role("button", name=re.compile(rf"^{name}\b"))
        buttons.filter(visible=True).first.click()

    def save_screenshot(self, name):
        """Write an image of the tutorial, if GALAXY_SCREENSHOTS names a directory."""
        if directory := os.environ.get("GALAXY_SCREENSHOTS"):
            self.page.mouse.move(0, 0)
            self.page.wait_for_timeout(3000)
            self.page.screenshot(path=Path(directory, f"galaxy-{name}.png"))

    def create_history(self):
        with self.page.expect_response(re.compile("create_new_current")):
            self.click_button("Create new history")
        expect(self.page.get_by_text("This history is empty")).to_be_visible()

    def switch_history(self, history_id):
        self.page.request.get(urljoin(self.page.url, f"/history/set_as_current?id={history_id}"))
        self.page.reload()

    def upload_files(self, names):
        self.page.get_by_role("link", name="Upload", exact=True).click()
        with self.page.expect_file_chooser() as chooser:
            self.click_button("Choose local file")
        chooser.value.set_files([TEST_DATA / name for name in names])
        self.click_button("Start")
        uploaded = self.page.locator(".content-item[data-state=ok]")
        expect(uploaded).to_have_count(len(names), timeout=JOB_TIMEOUT_MS)
        self.click_button("Close")

    def get_history_item(self, pattern) -> Locator:
        """The newest item whose name starts with a match of `pattern`."""
        title = self.page.locator(".content-title", has_text=re.compile(f"^{pattern}"))
        return self.page.locator("#right .content-item").filter(has=title).first

    def wait_for_history_item(self, pattern, state="ok") -> Locator:
        item = self.get_history_item(pattern)
        final_state = re.compile("^(ok|error|paused)$")
        expect(item).to_have_attribute("data-state", final_state, timeout=JOB_TIMEOUT_MS)
        assert item.get_attribute("data-state") == state
        return item

    def build_flat_list(self, list_name, names):
        self.click_button("Select Items")
        for name in names:
            self.get_history_item(name).locator(".selector").click()
        self.page.get_by_text(re.compile(rf"{len(names)} of \d+ selected")).click()
        self.page.get_by_role("menuitem", name="Advanced Build List").click()
        self.page.get_by_text("Flat List", exact=True).click()
        self.save_screenshot("list")
        self.click_button("Next")
        self.page.get_by_placeholder("Enter a name for your new list").fill(list_name)
        self.click_button("Build")
        self.wait_for_history_item(list_name)
        self.click_button("Select Items")

    def open_tool(self, name):
        self.page.get_by_placeholder("search tools").fill(name)
        self.page.get_by_role("link", name=name).first.click()
        expect(self.page.locator("#center").get_by_text(name, exact=True).first).to_be_visible()

    def open_workflow(self, name):
        self.page.get_by_role("link", name="Workflows", exact=True).click()
        card = self.page.locator(".workflow-card", has_text=name).first
        card.get_by_role("link", name="Run workflow").click()
        expect(self.page.get_by_role("button", name="Run Workflow")).to_be_visible()

    def get_field(self, label) -> Locator:
        title = self.page.locator(".ui-form-title-text").get_by_text(label, exact=True)
        return self.page.locator(".ui-form-element").filter(has=title).last

    def expand_section(self, title):
        self.page.locator(".portlet-title-text").get_by_text(title, exact=True).click()

    def fill_field(self, label, text):
        self.get_field(label).locator("input:not([type=range])").first.fill(text)

    def select_option(self, label, text):
        """`label` is that of a field, or the heading of the fields that depend on one."""
        heading = self.page.locator(".portlet-header").get_by_text(label, exact=True)
        group = self.page.locator(".ui-portlet-section").filter(has=heading)
        field = self.get_field(label).or_(group).last
        field.locator(".multiselect__select").first.click()
        field.get_by_role("option").filter(has_text=text).first.click()

    def select_datasets(self, label, names, *, as_list=False):
        field = self.get_field(label)
        if as_list:
            field.get_by_role("button", name="Dataset collection").click()
        for name in names:
            option = field.get_by_role("option").filter(has_text=match_history_name(name)).first
            if not option.is_visible():
                field.locator(".multiselect__select").first.click()
            option.click()
            expect(field.locator(".multiselect__tags")).to_contain_text(name)
        self.page.keyboard.press("Escape")

    def get_selected_datasets(self):
        selected = self.page.locator(".form-data .multiselect__tags").all_inner_texts()
        return [text for text in selected if re.match(r"\s*\d+:", text)]

    def display_dataset(self, item: Locator) -> bytes:
        """Click the eye icon, and return the content that Galaxy displays."""
        with self.page.expect_response(re.compile(r"/datasets/\w+/display")) as response:
            item.locator(".display-btn").click()
        return self.page.request.get(response.value.url).body()

    def download_dataset(self, item: Locator) -> bytes:
        path = item.get_by_role("link", name="View").get_attribute("href")
        return self.page.request.get(urljoin(self.page.url, f"/api{path}/display")).body()

    def read_table(self, item: Locator):
        lines = json.loads(self.display_dataset(item))["ck_data"].splitlines()
        return list(csv.DictReader(lines, delimiter="\t"))

    def read_list_element(self, list_name, element_name):
        self.wait_for_history_item(list_name).click()
        return self.read_table(self.get_history_item(element_name))

    def close_list(self):
        self.page.locator("#right").get_by_text("History:").click()
