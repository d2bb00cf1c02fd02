"""Finds an installed font for each character, and measures text in it."""

import re
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FAMILY = "DejaVu Sans"
"""It comes with matplotlib, so a picture looks the same everywhere."""
_REGULAR, _MEDIUM, _BOLD = 400, 500, 700
_WEIGHT_NAMES = {_REGULAR: "normal", _MEDIUM: "medium", _BOLD: "bold"}
"""Before 3.10.9, matplotlib's SVG backend knows a weight only by its name."""
_LEFTWARD = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LEFTWARD_PHRASE = re.compile(f"[{_LEFTWARD}](?:[{_LEFTWARD}\u200c0-9 ,.'/_-]*[{_LEFTWARD}0-9])?")
_RIGHTWARD_MARK = "\u200e"


@cache
def _font(family: str) -> FT2Font:
    wanted = font_manager.FontProperties(family=[family], style="normal", weight=_installed()[family])
    return font_manager.get_font(font_manager.findfont(wanted))


@cache
def _installed() -> dict[str, int]:
    """The weight of each family's regular face, in the order that they are tried."""
    weights: dict[str, int] = {}
    for face in sorted(
        font_manager.fontManager.ttflist, key=lambda face: ("Sans" not in face.name, face.name)
    ):
        # Last Resort has a box for every character, and the TeX fonts have their own encodings.
        usable = face.style == "normal" and not face.name.startswith(("Last Resort", "cm", "STIX"))
        if usable and face.weight in (_REGULAR, _MEDIUM):
            weights[face.name] = min(int(face.weight), weights.get(face.name, _MEDIUM))
    return {FAMILY: _REGULAR, **weights}


@cache
def _family(character: str) -> str | None:
    for family in _installed():
        try:
            if _font(family).get_char_index(ord(character)):
                return family
        except (OSError, RuntimeError):  # a font that was removed, or one of bitmaps
            continue
    return None


def typeface(text: str, bold: bool) -> tuple[list[str], str]:
    """The families that a text needs and a weight that they have, since matplotlib complains otherwise."""
    families = list(dict.fromkeys([FAMILY, *filter(None, map(_family, text))]))
    if len(families) == 1:
        return [FAMILY, "sans-serif"], _WEIGHT_NAMES[_BOLD if bold else _REGULAR]
    for family in families[1:]:
        if _installed()[family] != _REGULAR and all(_font(family).get_char_index(ord(c)) for c in text):
            return [family], _WEIGHT_NAMES[_installed()[family]]
    return families, _WEIGHT_NAMES[_REGULAR]


def drawable(text: str) -> str:
    """The text with each character that no font has written as its escape, such as `\\u4e2d`."""
    return "".join(c if _family(c) else ascii(c)[1:-1] for c in text)


def left_to_right(text: str) -> str:
    """The text with each Arabic or Hebrew phrase fenced in, or it would turn a rule around it backwards."""
    if _LEFTWARD_PHRASE.fullmatch(text):
        return text
    fenced, count = _LEFTWARD_PHRASE.subn(rf"\g<0>{_RIGHTWARD_MARK}", text)
    return _RIGHTWARD_MARK + fenced if count else text


@cache
def _advance(character: str) -> float:
    if (family := _family(character)) is None:
        return 1.0
    font = _font(family)
    font.set_size(100, 72)
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536 / 100


def width(text: str) -> float:
    """The width at a font size of 1, with a little to spare for hinting."""
    return 1.02 * sum(map(_advance, text))
