"""Attributes: the named dimensions of a space."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError, unknown
from diav.core.moments import moment_at, quantity_text, read_moment
from diav.core.words import MISSING, Vocabulary, just_above, number_text, to_number


class Kind(StrEnum):
    """What is known about an attribute's values."""

    NOMINAL = "nominal"
    ORDERED = "ordered"
    NUMERIC = "numeric"


@dataclass(frozen=True)
class Attribute:
    """A name and its *levels*, the bands that it splits a space into.

    A nominal or ordered attribute has a level for each of its `values`. A numeric one has a level
    up to and including each of its `cuts`, and one above the last. With `missing`, one more level
    at the end holds the examples whose value is not known.
    """

    name: str
    values: tuple[str, ...] = ()
    kind: Kind = Kind.NOMINAL
    cuts: tuple[float, ...] = ()
    missing: bool = False
    dated: bool = False
    """Whether its numbers stand for dates."""
    unit: str = field(default="", compare=False)
    """What its numbers were written with, such as `%` or `kg`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(map(str, self.values)))
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "cuts", tuple(sorted(set(map(float, self.cuts)))))
        if len(set(self.values)) < len(self.values):
            [(value, _)] = Counter(self.values).most_common(1)
            raise DiavError(f"{self.name!r} lists the value {value!r} twice. List each value once.")

    @classmethod
    def ordered(cls, name: str, values: Iterable[object]) -> "Attribute":
        """An attribute whose values run from low to high."""
        return cls(name, tuple(map(str, values)), Kind.ORDERED)

    @classmethod
    def numeric(cls, name: str, cuts: Iterable[float] = ()) -> "Attribute":
        """An attribute whose values are real numbers."""
        return cls(name, (), Kind.NUMERIC, tuple(cuts))

    @property
    def known_size(self) -> int:
        """The number of levels, without the one for missing values."""
        return len(self.cuts) + 1 if self.kind is Kind.NUMERIC else len(self.values)

    @property
    def size(self) -> int:
        """The number of levels."""
        return self.known_size + self.missing

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A name for each level."""
        known = _interval_labels(self.cuts, self.dated) if self.kind is Kind.NUMERIC else self.values
        return known + (MISSING,) * self.missing

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """A number inside each known level, if the attribute is a quantity.

        Numeric attributes are quantities, and so are ordered ones whose values are rising numerals,
        unless one has more digits than a float holds.
        """
        if self.kind is Kind.NUMERIC:
            return np.array([*self.cuts, just_above(self.cuts[-1]) if self.cuts else 0.0])
        if self.kind is Kind.NOMINAL or any(map(_loses_digits, self.values)):
            return None
        numbers = np.array([to_number(value) for value in self.values], dtype=np.float64)
        return numbers if not np.isnan(numbers).any() and (np.diff(numbers) > 0).all() else None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Looks values up, forgiving letter case and the spelling of numbers."""
        return Vocabulary(self.values)

    def number(self, word: str) -> float | None:
        """The quantity that a word spells, if any: a date for a dated attribute, else a number."""
        return read_moment(word) if self.dated else to_number(word)

    def level(self, value: object) -> int:
        """The level that holds a value. `None` or NaN stands for a missing one."""
        gap = value is None or (isinstance(value, float) and math.isnan(value))
        if gap and self.missing:
            return self.known_size
        text = MISSING if gap else str(value)
        if not gap and (found := self.vocabulary.find(text)) is not None:
            return found
        if self.kind is Kind.NUMERIC and (number := self.number(text)) is not None:
            return int(np.searchsorted(self.cuts, number))
        if not gap and text in self.labels:
            return self.labels.index(text)
        raise unknown(f"a value of {self.name!r}", text, self.labels)

    def cut_at(self, cuts: Iterable[float]) -> "Attribute":
        """The attribute with further cuts. Only a numeric one changes."""
        finite = (cut for cut in cuts if math.isfinite(cut))
        return replace(self, cuts=(*self.cuts, *finite)) if self.kind is Kind.NUMERIC else self


def _loses_digits(word: str) -> bool:
    digits = word.lstrip("+-0")
    return len(digits) > 15 and digits.isdecimal() and number_text(float(digits)) != digits


def spell_cut(cut: float) -> tuple[float, bool]:
    """A cut as people write it: the threshold, and whether the threshold itself lies below the cut."""
    above = just_above(cut)
    rounder = len(number_text(above)) + 4 < len(number_text(cut)) or moment_at(above) is not None
    return (above, False) if rounder else (cut, True)


def _interval_labels(cuts: tuple[float, ...], dated: bool) -> tuple[str, ...]:
    if not cuts:
        return ("any",)
    bounds = [(quantity_text(threshold, dated), below) for threshold, below in map(spell_cut, cuts)]
    inner = [
        low if low == high else f"{'(' if low_out else '['}{low}, {high}{']' if high_in else ')'}"
        for (low, low_out), (high, high_in) in pairwise(bounds)
    ]
    (first, first_in), (last, last_out) = bounds[0], bounds[-1]
    return ("≤" if first_in else "<") + first, *inner, (">" if last_out else "≥") + last
