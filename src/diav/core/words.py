"""How names, values and numbers are spelled, compared and sorted."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import filterfalse, repeat

from diav.core.schema.cells import number_text as number_text

MISSING = "?"

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?inf")
_BARE_VALUE = re.compile(r"""(?![.'(]|or$|\?$)(?:(?!\.\.)[^\s,;\[\]"<>=≠≤≥])+(?<!\.)""")
_BARE_NAME = re.compile(r"""(?![\s'])[^\[\]"<>=!≠≤≥;,]+(?<!\s)""")
_PART_OF_WRITING = re.compile("[\u00a0\u2009\u202f\u3000\u200c\u200d]")
"""Spaces and joiners that French, Japanese, Persian and emoji need, though Python calls them unprintable."""


def to_number(text: str) -> float | None:
    """The number that the text spells, if it spells one."""
    return float(text) if _NUMBER.fullmatch(text) else None


def just_below(number: float) -> float:
    """The largest float under the number, so that `x < n` is `x <= just_below(n)`."""
    return math.nextafter(number, -math.inf)


def just_above(number: float) -> float:
    """The smallest float over the number."""
    return math.nextafter(number, math.inf)


def quoted(text: str) -> str:
    """The text in double quotes, with everything that a terminal would act on escaped."""
    spelled = json.dumps(text, ensure_ascii=False)
    if text.isprintable():
        return spelled
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in spelled)


def printable(text: str) -> str:
    """The user's text, with anything that a terminal or a file format would act on escaped."""
    plain = text.isprintable() or _PART_OF_WRITING.sub("", text).isprintable()
    return text if plain and text.strip() else quoted(text)


def value_text(value: str) -> str:
    """A value as rule text writes it: bare where that is unambiguous, else quoted."""
    return value if value.isprintable() and _BARE_VALUE.fullmatch(value) else quoted(value)


def name_text(name: str) -> str:
    """An attribute's name as rule text writes it. Unlike a value, it may hold bare spaces."""
    return name if name.isprintable() and _BARE_NAME.fullmatch(name) else quoted(name)


def natural_order(values: Iterable[str]) -> list[str]:
    """Numbers by size, then words by alphabet with `a2` before `a10`."""
    words = list(values)
    # All are padded in one pass. A capital can part them, since folding the case leaves none.
    parts = re.split(r"([0-9]+)", "A".join(map(str.casefold, words)))
    parts[1::2] = map(str.zfill, parts[1::2], repeat(24))
    keys = list(map("\0\0".join, zip("\0".join(parts).split("A"), words, strict=False)))
    words = [words[at] for at in sorted(range(len(words)), key=keys.__getitem__)]
    numerals = sorted(filter(_NUMBER.fullmatch, words), key=float)
    return [*numerals, *filterfalse(set(numerals).__contains__, words)]


class Vocabulary:
    """Finds a word among known ones: as written, else by the only match in other case or digits."""

    def __init__(self, known: Sequence[str]) -> None:
        self._exact = {word: index for index, word in enumerate(known)}
        self._loose: dict[str | float, int | None] | None = None

    @staticmethod
    def _essence(word: str) -> str | float:
        number = to_number(word.strip())
        # Long digit strings are codes, and two of them can round to one float.
        if number is not None and abs(number) < 2**53:
            return number
        return unicodedata.normalize("NFC", word.strip().casefold())

    def find(self, word: str) -> int | None:
        """The word's position among the known ones, if it is there."""
        if word in self._exact:
            return self._exact[word]
        if self._loose is None:
            loose: dict[str | float, int | None] = {}
            for known, index in self._exact.items():
                essence = self._essence(known)
                loose[essence] = None if essence in loose else index
            self._loose = loose
        return self._loose.get(self._essence(word))


def percent(share: float) -> str:
    """`97.2%`. Only a perfect score prints as 100%."""
    return "100%" if share == 1 else f"{min(share, 0.9999):.{2 if share > 0.999 else 1}%}"
