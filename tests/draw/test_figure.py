from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import diav
from diav.core.errors import DiavError
from diav.core.space import Space
from diav.draw import fonts
from diav.draw.diagram import Diagram

pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = Space.of(
    {
        "$x_1$": ["$a_b$", "</svg>&", "\x1b[31m", ""],
        "颜色": ["红色", "绿色"],
        "a name that goes on " * 9: ["x" * 300 + "1", "x" * 300 + "2", "many small words " * 9],
        "z": ["W" * 40, "b", "c", "d", "e"],
    },
    "A long title " * 20,
)


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_files_are_the_same_whatever_the_style(robots, concepts, tmp_path, ending, start):
    diagram, path = Diagram(robots, **concepts, outline="[sm=no]"), tmp_path / f"robots.{ending}"
    diagram.save(path)
    first = path.read_bytes()
    with matplotlib.rc_context({"font.style": "italic", "savefig.bbox": "tight"}):
        diagram.save(path)
        assert matplotlib.rcParams["font.style"] == "italic"
    assert first.startswith(start)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("name", "message"), [("a.jpg", r"\.svg, \.png, \.pdf or \.html"), ("no/a.png", "not exist")]
)
def test_bad_paths(robots, tmp_path, name, message):
    with pytest.raises(DiavError, match=message):
        Diagram(robots).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_users_text_stays_text(tmp_path):
    Diagram(AWKWARD).save(tmp_path / "a.svg")
    assert {"$x_1$", "$a_b$", "</svg>&", "红色"} <= set(
        ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    )


@pytest.mark.parametrize(
    ("space", "inches"),
    [
        (AWKWARD, (12, 12)),
        (AWKWARD.select(AWKWARD.names[::-1]), (7, 5)),
        (Space.of({f"flag{index}": ["off", "on"] for index in range(14)}), (12, 12)),
        (Space.of({"a": "abc", "n": range(900)}), (10, 4)),
    ],
)
def test_no_text_collides_or_is_clipped(space, inches):
    figure = Figure(figsize=inches, dpi=150)
    classes = {f"class number {index}": [] for index in range(19)}
    ax = Diagram(space, classes=classes).plot(figure.add_subplot())
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert all(ax.bbox.contains(*box.p0) and ax.bbox.contains(*box.p1) for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_cells_smaller_than_pixels_are_averaged(tmp_path):
    space = Space.of({f"x{index}": "01" for index in range(14)})
    Diagram(space, truth="[x13=1]", rows=[], theme="grey", grid=False).save(tmp_path / "a.png")
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("L"))
    # Every other cell is covered, so the band has the one grey between "none" and "all".
    middle = pixels[:, pixels.shape[1] // 2, None]
    assert ((pixels == middle) & (middle > 0x80) & (middle < 0xC0)).mean(axis=1).max() > 0.9


def test_notebooks_get_a_picture(robots):
    assert Diagram(robots)._repr_png_()[0].startswith(b"\x89PNG")


def test_a_right_to_left_phrase_does_not_turn_the_rule_around_it():
    assert fonts.left_to_right("[a=לא יודע] → כן (12)") == "\u200e[a=לא יודע\u200e] → כן\u200e (12)"
    assert [fonts.left_to_right(text) for text in ("לא יודע", "[a=1]")] == ["לא יודע", "[a=1]"]


def test_spaces_and_joiners_of_ordinary_writing_are_drawn_and_only_controls_escaped(tmp_path):
    diav.Diagram(diav.Space.of({"a": ["10\u00a0€", "می\u200cروم", "é\x07"]})).save(tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text("utf-8")
    assert all(word in drawn for word in ("10\u00a0€", "می\u200cروم", "é\\u0007"))
