"""Pictures at and past their limits, under a cap on memory and time."""

import pytest
from capped import capped_python

START = """
import sys, numpy as np, diav
from diav.core.column import Column
def binary(width):
    return diav.Space.of({f"x{at}": "01" for at in range(width)})
"""


def test_thousands_of_classes_and_outlines_are_cut_short(tmp_path):
    code = """
space, random = binary(3), np.random.default_rng(0)
classes = Column.from_codes("y", [f"class {n}" for n in range(5000)], np.arange(5000))
many = diav.Examples.from_cells(space, random.integers(2, size=(5000, 3)), classes)
diav.Diagram(space, examples=many.take(np.arange(300)), outline=["[x0=1]"] * 3000).save(sys.argv[1])
print(diav.table_diagram(many).text(colour=False))
"""
    child = capped_python(START + code, tmp_path / "a.html", gigabytes=1)
    assert "and 4,800 more" in child.stdout, child.stderr
    assert "and 2,800 more rules, too many to outline" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("work", "remedy"),
    [
        ("diav.Diagram(binary(60), resolution=(10**9, 10**9)).scene()", "lower resolution"),
        ("diav.Diagram(binary(40)).save_pixels(sys.argv[1])", "Choose a window"),
        ("diav.KarnaughMap(binary(200))", "Draw the diagram"),
        ("binary(40).concept('[x0=1]').cells()", "Work with rules"),
    ],
)
def test_too_many_cells_or_pixels_are_refused(tmp_path, work, remedy):
    last = capped_python(START + work, tmp_path / "a.png", gigabytes=1).stderr.splitlines()[-1]
    assert "DiavError" in last and remedy in last
