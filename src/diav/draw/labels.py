"""Fits text into the room that it has: wrapped, turned, shortened with a key, or thinned out."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from diav.core.errors import listing
from diav.draw.scene import Strip

Measure = Callable[[str], float]
"""The width of a line of text at a font size of 1."""

LEADING = 1.2
BOLD_WIDTH = 1.16
"""Room for the bold face, relative to the regular one."""
PAD = 2.0
SIZES = (9.0, 8.0, 7.0)
SMALLEST = 5.0
LONGEST = 118.0
"""The longest line of a label that runs across its strip, in points."""

# Where a line may break, best first: after a word or a condition, inside a compound, anywhere.
_BREAKS = tuple(
    map(re.compile, (r".+?(?:\](?=\[)| +(?![ ?])|$)", r".+?(?:[_/]+|,(?![0-9]{3}) *|(?<=[^\W\d])-|$)", "."))
)


class Lettering(NamedTuple):
    """How a strip is labelled."""

    lines: list[list[str]]
    """For each of its labels."""
    size: float
    along: bool
    """Whether the text runs along the strip rather than across it."""
    thickness: float
    step: int = 1
    """One run in this many is labelled, or none if it is 0."""


def wrap(text: str, room: float, measure: Measure, split_words: bool = True) -> list[str]:
    """Lines no wider than `room` at size 1. Without `split_words`, a long word sticks out."""
    lines = [""]

    def add(piece: str, breaks: Sequence[re.Pattern[str]]) -> None:
        if breaks and measure(piece.rstrip()) > room:
            for part in breaks[0].findall(piece):
                add(part, breaks[1:])
        elif lines[-1] and measure((lines[-1] + piece).rstrip()) > room:
            lines.append(piece)
        else:
            lines[-1] += piece

    add(text, _BREAKS if split_words else _BREAKS[:-1])
    return [line.rstrip() for line in lines]


def clipped(text: str, room: float, most: int, measure: Measure, ending: str = "…") -> list[str]:
    """At most so many lines of the text, with an ending that shows if there was more."""
    lines = wrap(text[: math.ceil(4 * room * (most + 1))], room, measure)
    if len(lines) > most:
        last = lines[most - 1]
        while last and measure(last + ending) > room:
            last = last[:-1]
        lines[most - 1 :] = [last + ending]
    return lines


def abridged(text: str, room: float, most: int, measure: Measure) -> list[str]:
    """The same with the middle left out, for a text whose end matters: a branch's value, a rule's class."""
    longest = math.ceil(4 * room * (most + 1))
    lines = wrap(text if len(text) <= 2 * longest else text[:longest] + text[-longest:], room, measure)
    if len(lines) <= most:
        return lines
    return [*clipped(text, room, most // 2, measure), *lines[most // 2 - most :]]


class Letterer:
    """Labels the strips of one page, and collects the notes that explain what it shortened."""

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self._notes: list[str] = []
        self._keys: dict[str, int] = {}
        self._repeating: dict[str, list[str]] = {}

    def notes(self) -> list[str]:
        """What the labels so far could not say."""
        repeating = self._repeating.items()
        return [
            *dict.fromkeys(self._notes),
            *(f"Too fine to label: {', '.join(dict.fromkeys(names))} ({v})." for v, names in repeating),
        ]

    def widest(self, lines: Sequence[str]) -> float:
        """The width of the longest line at size 1."""
        return max(map(self.measure, lines), default=0.0)

    def keyed(self, text: str, room: float, most: int) -> list[str]:
        """The text in at most so many lines, cut short and explained in a note if need be."""
        number = self._keys.get(text, len(self._keys) + 1)
        lines = clipped(text, room, most, self.measure, f"… ({number})")
        if lines != clipped(text, room, most + 1, self.measure) and text not in self._keys:
            self._keys[text] = number
            self._notes.append(f"({number}) {text}")
        return lines

    def strip(self, strip: Strip, cell: float, level: bool) -> Lettering:
        """Label a strip whose cells are `cell` points long. A `level` strip runs from left to right."""
        span = float(np.diff(strip.edges).max()) * cell
        if span < SMALLEST * LEADING:
            return self._thinned(strip, span)
        if level and (fitted := self._along(strip.labels, span)):
            return fitted
        return self._across(strip.labels, span)

    def _along(self, labels: Sequence[str], span: float) -> Lettering | None:
        room = span - 1.5 * PAD
        for most, size in [(1, 9.0), (1, 8.0), (2, 8.0), (1, 7.0), (3, 8.0), (4, 7.0), (1, 6.0)]:
            lines = [wrap(label, room / size, self.measure, split_words=False) for label in labels]
            if all(len(label) <= most and self.widest(label) * size <= room for label in lines):
                return Lettering(lines, size, True, max(map(len, lines)) * size * LEADING + 3 * PAD)
        return None

    def _across(self, labels: Sequence[str], span: float) -> Lettering:
        """The largest size, and then the shortest lines, at which every label is whole."""
        sizes = [min(size, span / LEADING) for size in SIZES]
        for size, room in [(size, room) for size in sizes for room in (0.65 * LONGEST, LONGEST)]:
            most = max(1, min(int(span / (size * LEADING)), 5))
            lines = [wrap(label, room / size, self.measure, split_words=False) for label in labels]
            if all(len(label) <= most and self.widest(label) * size <= LONGEST for label in lines):
                break
        else:
            lines = [self.keyed(label, LONGEST / size, most) for label in labels]
        return Lettering(lines, size, False, max(map(self.widest, lines)) * size + 4 * PAD)

    def _thinned(self, strip: Strip, span: float) -> Lettering:
        """Runs too thin for a label each: one in several if they never repeat, else a note."""
        if len(strip.levels) > len(strip.labels):
            self._repeating.setdefault(listing(strip.labels), []).append(strip.name)
            return Lettering([], SIZES[-1], False, SIZES[-1] * LEADING + PAD, 0)
        size = SIZES[-1]
        step = math.ceil(2 * size / span)
        self._notes.append(f"{strip.name} has {len(strip.labels):,} values; one in {step:,} is labelled.")
        lines: list[list[str]] = [[]] * len(strip.labels)
        for level in strip.levels[::step]:
            lines[level] = clipped(strip.labels[level], LONGEST / size, 1, self.measure)
        return Lettering(lines, size, False, max(map(self.widest, lines)) * size + 4 * PAD, step)
