"""Drives the workbench as a user does: `from driver import bench`, beside the fixtures of `browser`."""

import json
import os
import re
import subprocess
import sys

import pytest

LOCATE = """async (canvas, cell) => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    return canvas.locate(...cell);
}"""


class Bench:
    """A `diav open` of its own, and a page that shows it."""

    def __init__(self, page, folder):
        self.page, self.folder, self.server = page, folder, None
        self.errors = []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def start(self, *words):
        command = [sys.executable, "-m", "diav", "open", "--no-browser", "--json", *map(str, words)]
        environment = {**os.environ, "XDG_STATE_HOME": str(self.folder / "state")}
        self.server = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=subprocess.PIPE)
        self.page.goto(json.loads(self.server.stdout.readline())["address"])
        self.page.locator("main:visible").wait_for()

    def stop(self):
        if self.server:
            self.server.terminate()
            self.server.communicate()
            self.server = None

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def menu(self, name, entry):
        self.click(name)
        self.click(entry, "menuitem")

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input, select, textarea"))

    def figure(self, name):
        return self.page.locator("dd").and_(self.page.get_by_label(name, exact=True))

    def open(self, entry, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.menu("Open", entry)
        chooser.value.set_files(paths)

    def download(self, act):
        with self.page.expect_download() as started:
            act()
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def settle(self):
        """Wait until the server has answered and the diagrams show its answer."""
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
        self.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")

    def spot(self, row, column):
        canvas = self.page.locator(".diagram[aria-current=true] canvas.cells")
        self.page.locator("body[aria-busy=false]").wait_for()
        spot = canvas.evaluate(LOCATE, [row, column])
        return spot["x"], spot["y"]

    def click_cell(self, row, column):
        self.page.mouse.click(*self.spot(row, column))

    def drag_cells(self, first, last):
        self.page.mouse.move(*self.spot(*first))
        self.page.mouse.down()
        self.page.mouse.move(*self.spot(*last), steps=3)
        self.page.mouse.up()


@pytest.fixture
def bench(page, tmp_path):
    """Any error in the console fails the test, except the browser's own note of refused or cancelled work."""
    driver = Bench(page, tmp_path)
    yield driver
    page.goto("about:blank")
    driver.stop()
    assert [error for error in driver.errors if not re.search("status of 40[09]", error)] == []
