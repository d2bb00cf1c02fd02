"""Draws the pictures of the manual: `python -m docs.gallery [FOLDER]`, from the top of the checkout.

A page that shows `pictures/NAME.png` and has code that writes `NAME.png` is run, so a picture is
always what its page's code gives.
"""

import contextlib
import io
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from diav.cli import main as command_line
from diav.draw.figure import write_picture
from docs.showpieces import maze, occam_against_vapnik

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
SHOWPIECES = {"maze.png": maze, "occam-against-vapnik.png": occam_against_vapnik}
SCREENSHOTS = "workbench.png", "workbench-projector.png", "workbench-projection.png", "workbench-star.png"
WIDEST, COLOURS = 1500, 96


def blocks(page):
    """The language and the text of each block of code that is meant to run."""
    return re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text("utf-8"))


def drawn_by(page):
    """The pictures that a page both shows and makes."""
    code = "".join(text for _, text in blocks(page))
    shown = re.findall(r"\(pictures/(.+?)\)", page.read_text("utf-8"))
    return [name for name in shown if re.search(rf'[ "]{re.escape(name)}', code)]


def run_page(page):
    namespace = {"__name__": "page"}
    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, str(page), "exec"), namespace)
            continue
        for line in re.findall(r"(?m)^diav (.*)", text.replace("\\\n", " ")):
            if command_line.run(shlex.split(line, comments=True)):
                raise SystemExit(f"{page.name}: diav {line} failed.")


@contextlib.contextmanager
def scratch():
    """A working folder like the one that the manual assumes, with the examples in it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
        shutil.copytree(EXAMPLES, "examples")
        yield Path(folder)


def from_pages():
    for page in sorted(DOCS.glob("*.md")):
        if names := drawn_by(page):
            with scratch(), contextlib.redirect_stdout(io.StringIO()):
                run_page(page)
                made = {name: Path(name).read_bytes() for name in names}
            yield from made.items()


def showpieces():
    for name, scene in SHOWPIECES.items():
        write_picture(scene(), file := io.BytesIO(), "png")
        yield name, file.getvalue()


def screenshots():
    if not (chromium := shutil.which("chromium")):
        print("chromium is not on PATH, so the pictures of the workbench stay as they are.")
        return
    from playwright.sync_api import sync_playwright

    from tests.browser import FLAGS
    from tests.driver import Bench

    with sync_playwright() as playwright, scratch() as folder:
        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        bench = Bench(page, folder)
        try:
            for name, (width, height) in zip(SCREENSHOTS, _poses(bench), strict=True):
                page.set_viewport_size({"width": width, "height": height})
                bench.settle()
                yield name, page.screenshot()
        finally:
            bench.stop()


def _poses(bench):
    """Bring the workbench to each of `SCREENSHOTS` in turn, and give the size of its window."""
    laptop, page = (1366, 768), bench.page
    page.set_viewport_size({"width": laptop[0], "height": laptop[1]})
    bench.start("--fresh")
    bench.menu("Open", "Robots")
    bench.click("Learn", "tab")
    bench.click("Learn")
    page.get_by_label("Learned rules").get_by_role("listitem").first.focus()
    yield laptop
    bench.click("Undo")
    bench.click("Concepts", "tab")
    bench.click("Place")
    yield 1024, 768
    bench.click("Explore")
    bench.click("Project")
    for name in ("bs", "sm", "ti"):
        bench.field(name).uncheck()
    page.get_by_role("dialog").get_by_role("button", name="Project").click()
    bench.click("Show or hide the right panel")
    yield laptop
    bench.click("Undo")
    bench.click("Show or hide the right panel")
    bench.click("STAR", "tab")
    bench.click("Start")
    bench.click("Next frame")
    yield laptop


def shrunk(data):
    """A picture no wider than a page, in a palette. Maximum coverage keeps the colour of a lone mark."""
    image = Image.open(io.BytesIO(data)).convert("RGB")
    image.thumbnail((WIDEST, image.height), Image.Resampling.LANCZOS)
    return image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)


def main(folder):
    for source in (from_pages, showpieces, screenshots):
        for name, data in source():
            shrunk(data).save(folder / name, optimize=True)
            print(f"Drew {name}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else DOCS / "pictures")
