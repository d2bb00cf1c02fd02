"""Names and values that look like formulas, markup or escapes stay text in every picture and page."""

# ruff: noqa: F401, F811

import csv
import itertools
import json
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import chromium, page
from driver import bench
from PIL import Image

import diav
from diav.core.errors import listing
from diav.core.words import printable, quoted

NAMES, TARGET = ("=SUM(A1)", "$x_1$"), "a'b"
VALUES = ("</script>", "<b>&amp;"), ("C:\\new", "\x1b[31m\u202e")
# The first would run if it became markup, and the second is not valid as matplotlib's mathematics.
CLASSES = "<img/src/onerror=ran=1>", "$\\frac{$"
COLUMNS, TABLE = (*NAMES, *VALUES[0], *VALUES[1]), (*NAMES, *VALUES[0], *VALUES[1], *CLASSES)
LABELS = NAMES[1], VALUES[0][0], *CLASSES
ATOMS = "a$x_1$", CLASSES[0]  # Prolog keeps the names that start with $ for itself.
COMMANDS = {
    "show odd.csv": TABLE,
    "show odd.csv --view karnaugh": TABLE,
    "show odd.csv --view marquand": TABLE,
    "concept odd.csv odd.rules --not": COLUMNS,
    "learn odd.csv": (*TABLE, TARGET),
    "learn odd.csv --learner tree --view model": (*NAMES, *CLASSES, TARGET),
    "learn odd.csv --learner fringe --view model": TABLE,
    "learn odd.csv --learner inverted --view model": (*NAMES, CLASSES[0]),
    "learn odd.csv --learner psop --view model": COLUMNS,
    "star odd.csv --frames 1-2": COLUMNS,
    "evaluate odd.csv --cv 2 --rank": (*NAMES, *CLASSES),
    "compare odd.csv --learners aq,tree --cv 2": TABLE,
    "explain odd.json odd.csv": COLUMNS,
    "gaps odd.csv": (NAMES[0], *CLASSES),
    "cluster odd.csv": NAMES,
    "cluster odd.csv --view diagram": NAMES,
    "progol task.pl": ATOMS,
    "rincon seen.pl": ATOMS,
    "subdue odd.g": LABELS,
    "subdue odd.g --view instances": LABELS,
    "subdue odd.g --view hierarchy": LABELS,
}
RECORD_CANVAS = """window.painted = [];
const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  painted.push(text);
  fillText.call(this, text, ...place);
};"""
ALL_TEXT = """async () => {
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  const views = [...document.querySelectorAll(".diav-view")].map((view) => view.shadowRoot);
  const folded = [...views, ...document.querySelectorAll("details")].map((part) => part.textContent);
  return [document.body.innerText, ...folded, ...painted].join("");
}"""
WIDGET = """async ([script, state]) => {
  const module = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  module.default.render({ el: document.body, model: { get: (name) => state[name], on() {}, send() {} } });
}"""


def write_inputs(folder):
    with (folder / "odd.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (a, b, CLASSES[(a, b) != (VALUES[0][0], VALUES[1][0])]) for a, b in itertools.product(*VALUES)
        ]
        csv.writer(file).writerows([(*NAMES, TARGET), *rows * 20])
    (folder / "odd.rules").write_text(f"[{quoted(NAMES[0])}={quoted(VALUES[0][0])}]", "utf-8")
    graph = "XP\nv 1 {}\nv 2 {}\nv 3 {}\nd 1 2 {}\nd 2 3 next\n".format(*LABELS)
    (folder / "odd.g").write_text(graph * 3, "utf-8")
    head, body = (f"'{atom}'" for atom in ATOMS)
    modes = f":- modeh(1, {head}(+t))?\n:- modeb(1, {body}(+t))?\nt(a). t(b). t(c). t(d).\n"
    facts = "".join(f"{body}({each}). {head}({each}).\n" for each in "abc")
    (folder / "task.pl").write_text(f"{modes}{facts}:- {head}(d).\n", "utf-8")
    seen = (f"{head}({each}) :- {body}({each}), p({each}), q{each}({each}).\n" for each in "abc")
    (folder / "seen.pl").write_text("".join(seen), "utf-8")


def missing(words, text):
    """The words that a text has neither as a label nor as a rule quotes them, wherever its lines break."""
    text = "".join(text.split())
    spellings = {word: {printable(word), quoted(word), listing([word])} for word in words}
    return [word for word in words if not any(each in text for each in spellings[word])]


def svg_text(data):
    return "".join(each.text or "" for each in ElementTree.fromstring(data).findall(".//{*}text"))


@pytest.fixture
def odd(cli, tmp_path):
    write_inputs(tmp_path)
    cli("learn odd.csv --save odd.json")
    return cli


@pytest.fixture(scope="module")
def unguarded(chromium):
    """A page without the policy, which would stop a script and so hide that it had got in."""
    opened = chromium.new_page(bypass_csp=True, viewport={"width": 1600, "height": 1000})
    opened.add_init_script(RECORD_CANVAS)
    return opened


def shown_by(page):
    text = page.evaluate(ALL_TEXT)
    assert page.evaluate("window.ran") is None
    sources = page.locator("img:not([src='logo.svg'])").evaluate_all("all => all.map((each) => each.src)")
    return text + "".join(svg_text(b64decode(each.partition("base64,")[2])) for each in sources)


@pytest.mark.parametrize("line", COMMANDS)
def test_still_pictures_and_the_terminal(odd, line):
    printed = odd(f"{line} -o a.svg")
    assert not missing(COMMANDS[line], svg_text(Path("a.svg").read_bytes()))
    printed += "" if line.startswith("subdue") else odd(f"{line} -o -")
    assert printed.replace("\n", "").isprintable()
    odd(f"{line} -o a.png")
    assert Image.open("a.png").getcolors(3) is None
    odd(f"{line} -o a.pdf")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("line", COMMANDS)
def test_pages(odd, unguarded, line):
    odd(f"{line} -o a.html")
    unguarded.goto(Path("a.html").resolve().as_uri())
    unguarded.locator(".cells, h1").first.wait_for()
    assert not missing(COMMANDS[line], shown_by(unguarded))


def test_the_widget(odd, unguarded):
    pytest.importorskip("anywidget")
    state = diav.table_diagram(diav.read_table("odd.csv")).widget().get_state()
    unguarded.goto("about:blank")
    unguarded.evaluate(WIDGET, [state["_esm"], json.loads(json.dumps(state))])
    unguarded.locator(".cells").wait_for()
    assert not missing(TABLE, shown_by(unguarded))


def test_the_workbench_its_downloads_and_its_script(bench, page, tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    page.add_init_script(RECORD_CANVAS)
    named = Path("odd.rules").rename("&amp; $x_1$ a'b.rules")
    bench.start("odd.csv", named)
    presses = {"Learn": "Learn", "STAR": "Start", "Cluster": "Find clusters", "Explain": "Find gaps"}
    for tab, button in presses.items():
        bench.click(tab, "tab")
        bench.click(button)
        bench.settle()
        assert not missing((*TABLE, TARGET), shown_by(page))
    bench.click("Concepts", "tab")
    assert named.stem in shown_by(page)

    def exported(entry):
        return bench.download(lambda: bench.menu("Export", entry))

    assert not missing(TABLE, svg_text(exported("SVG drawing").read_bytes()))
    table = exported("Examples")
    assert not table.read_text("utf-8-sig").lstrip('"').startswith("=")
    assert (space := diav.read_table(table).space).names == NAMES
    assert diav.read_concept(exported("Rules"), space).count() == 2
    exec(exported("Python script").read_text("utf-8"), names := {})
    assert set(names["model"].classes) == set(CLASSES)
    assert names["concepts"][named.stem].count() == 2
