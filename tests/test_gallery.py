"""The gallery's code draws every picture. tests/test_docs.py runs the part of it that stands in pages."""

import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = list((ROOT / "docs").glob("*.md"))


@pytest.fixture
def gallery(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("docs.gallery")


def test_every_picture_is_shown_and_has_one_source(gallery):
    made = [name for page in PAGES for name in gallery.drawn_by(page)]
    made += [*gallery.SHOWPIECES, *gallery.SCREENSHOTS, "accuracy.png"]
    shown = {name for page in PAGES for name in re.findall(r"\(pictures/(.+?)\)", page.read_text("utf-8"))}
    assert sorted(made) == sorted(shown) == sorted(path.name for path in (ROOT / "docs/pictures").iterdir())


def test_showpieces_fit_a_page(gallery):
    images = [gallery.shrunk(data) for _, data in gallery.showpieces()]
    assert [500 < image.width <= gallery.WIDEST for image in images] == [True, True]
