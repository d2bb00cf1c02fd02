"""Frame times of the interactive view in headless Chromium with no GPU, at 1366 by 768 pixels."""

import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.diagrams import diagram_of, random_rules
from benchmarks.measure import MISSING, print_table
from diav.draw import live
from diav.draw.webpage import view_script
from tests.browser import FLAGS

# A frame is timed from when it was due, so whatever delays it counts.
# Reading a pixel back makes the canvas finish its work within the frame that is timed.
_WALK = """async (doublings) => {
  const canvas = document.querySelector(".diav-view").shadowRoot.querySelector(".cells");
  const box = canvas.getBoundingClientRect(), times = [], steps = doublings * 8;
  const at = { clientX: box.left + box.width * 0.57, clientY: box.top + box.height * 0.43 };
  const turns = [...Array(steps).fill({ deltaY: -25 }), ...Array(90).fill({ deltaX: 25 }),
    ...Array(steps).fill({ deltaY: 25 })];
  await new Promise(requestAnimationFrame);
  for (const turn of turns) {
    await new Promise((done) => setTimeout(done));
    canvas.dispatchEvent(new WheelEvent("wheel", { ...at, ...turn, cancelable: true }));
    const started = await new Promise(requestAnimationFrame);
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
    times.push(performance.now() - started);
  }
  return times;
}"""
# Answers travel as text, as in the workbench. Playwright's own encoding of an object costs several frames.
_SHOW = """async ([script, description]) => {
  const module = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  document.body.style = "margin: 0; height: 100vh";
  const ask = async (request) => JSON.parse(await window.ask(request));
  await module.createView(document.body, { ask }).show(JSON.parse(description));
}"""


def _walk(browser: Any, width: int, offline: bool, ratio: int, folder: Path) -> list[str]:
    diagram = diagram_of(width, random_rules(width, 20, 0), random_rules(width, 20, 1))
    page = browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=ratio)
    waits = []

    def ask(request: dict[str, Any]) -> str:
        started = time.perf_counter()
        reply = json.dumps(live.answer(diagram, request))
        waits.append(1000 * (time.perf_counter() - started))
        return reply

    if offline:
        diagram.save(folder / "view.html")
        page.goto((folder / "view.html").as_uri())
    else:
        page.expose_function("ask", ask)
        page.evaluate(_SHOW, [view_script(), json.dumps(live.describe(diagram))])
    page.wait_for_selector(".cells")
    frames = np.percentile(page.evaluate(_WALK, width // 2 - 4), (50, 95, 100))
    page.close()
    tiles = f"{np.median(waits):.0f}" if waits else ""
    return [f"2^{width}", "file" if offline else "live", f"{ratio}x", *(f"{t:.1f}" for t in frames), tiles]


def run() -> None:
    if not (path := shutil.which("chromium")):
        print(f"chromium is {MISSING}")
        return
    from playwright.sync_api import sync_playwright

    cases = (25, True, 1), (25, True, 2), (25, False, 1), (40, False, 1), (60, False, 1)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        print_table(
            ["cells", "host", "density", "median frame ms", "95th percentile", "worst", "median tile ms"],
            (_walk(browser, *case, Path(folder)) for case in cases),
        )
