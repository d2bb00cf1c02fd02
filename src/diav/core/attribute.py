"""Attributes: the named dimensions of a space."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError, unknown
from diav.core.moments import Clock, Moment, quantity_text, read_clock, read_moment
from diav.core.schema.dates import ClockFormat, DateFormat
from diav.core.schema.numerals import NumberFormat
from diav.core.schema.words import WordFormat
from diav.core.spellings import loosest_format, spelling_table
from diav.core.words import MISSING, Vocabulary, just_above, number_text, to_number

QuantityFormat = NumberFormat | DateFormat | ClockFormat
CellFormat = QuantityFormat | WordFormat

OTHER = "(other)"
_QUANTITY_TYPES = {float: "number", Moment: "date", Clock: "time"}
_LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "": str,
    "int": int,
    "float": float,
    "bool": lambda word: word.lower() == "true",
}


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
    """Whether its numbers stand for dates, as seconds since 1970."""
    format: CellFormat | None = field(default=None, compare=False, repr=False)
    """How cells become its values, as decided in training. A declared attribute has none."""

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
        known = _interval_labels(self.cuts, self.scale) if self.kind is Kind.NUMERIC else self.values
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

    @property
    def scale(self) -> type[float]:
        """The type that prints its numbers: `Moment`, `Clock` or plain `float`."""
        if self.dated:
            return Moment
        return Clock if isinstance(self.format, ClockFormat) else float

    @property
    def type_name(self) -> str:
        """What it holds, as a user states that: `words`, `number`, `date` or `time`."""
        return "words" if self.numbers is None else _QUANTITY_TYPES[self.scale]

    @cached_property
    def quantity_format(self) -> QuantityFormat:
        """How cells become its numbers."""
        if isinstance(self.format, QuantityFormat):
            return self.format
        if self.dated:
            return DateFormat(settled=False)
        return NumberFormat(boolean=self.values == ("0", "1"), settled=False)

    @cached_property
    def word_format(self) -> WordFormat:
        """How cells become its words."""
        return self.format if isinstance(self.format, WordFormat) else loosest_format(self.values)

    @cached_property
    def spellings(self) -> dict[str | None, int]:
        """For the key of each known cell, the position of its value, or -1 if it means a missing one."""
        return spelling_table(self.values, self.word_format, usual_missing=self.format is not None)

    @property
    def typed_values(self) -> list[Any]:
        """Its values in the type that they had: a class of 0 and 1 as numbers."""
        kind = self.format.label_type if isinstance(self.format, WordFormat) else ""
        return [*map(_LABEL_TYPES[kind], self.values)]

    def formatted(self, format: CellFormat) -> "Attribute":
        """The attribute with a format. For speed, its other fields are not checked again."""
        new = object.__new__(Attribute)
        vars(new).update({name: vars(self)[name] for name in self.__dataclass_fields__}, format=format)
        return new

    def with_format(self) -> "Attribute":
        """The attribute as it reads a user's table, which for a declared one is by the usual formats."""
        if self.format is not None:
            return self
        return replace(self, format=self.word_format if self.numbers is None else self.quantity_format)

    def restricted(self, kept: Collection[str]) -> "Attribute":
        """The nominal attribute with some of its values, and one more that stands for every other word."""
        old = self.with_format()
        # Once another program has read it as a number, `3.1` could be `3.10`, so both must be known.
        numbers = {*map(to_number, kept)} - {None}
        kept = {*kept, *(value for value in self.values if to_number(value) in numbers)}
        other = old.word_format.other or OTHER
        while other in kept and other != old.word_format.other:
            other = f"({other})"
        values = (*(value for value in self.values if value in kept and value != other), other)

        def renamed(value: str | None) -> str | None:
            return value if value is None or value in kept else other

        format = old.word_format._replace(
            spellings=tuple(pair for pair in old.word_format.spellings if renamed(pair[1]) != other),
            blank=renamed(old.word_format.blank),
            other=other,
            other_digits=old.word_format.other_digits
            or any(map(str.isdigit, "".join({*self.values} - {*kept}))),
        )
        # A key such as `1.0` or `NA` must not pass from a value that is dropped to one that is left.
        corrections = []
        for key, code in spelling_table(values, format, usual_missing=True).items():
            before = old.spellings.get(key)
            meant = other if before is None else renamed(None if before < 0 else self.values[before])
            if key is not None and meant != (None if code < 0 else values[code]):
                corrections.append((key, meant))
        format = format._replace(spellings=(*format.spellings, *sorted(corrections, key=str)))
        return replace(self, values=values, format=format)

    def number(self, word: str) -> float | None:
        """The quantity that a word of rule text spells, if any: a date, a time or a number."""
        if self.dated:
            return read_moment(word)
        return read_clock(word) if self.scale is Clock else to_number(word)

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
    rounder = len(number_text(above)) + 4 < len(number_text(cut))
    return (above, False) if rounder else (cut, True)


def _interval_labels(cuts: tuple[float, ...], scale: type[float]) -> tuple[str, ...]:
    if not cuts:
        return ("any",)
    bounds = [(quantity_text(scale(threshold)), below) for threshold, below in map(spell_cut, cuts)]
    inner = [
        low if low == high else f"{'(' if low_out else '['}{low}, {high}{']' if high_in else ')'}"
        for (low, low_out), (high, high_in) in pairwise(bounds)
    ]
    (first, first_in), (last, last_out) = bounds[0], bounds[-1]
    return ("≤" if first_in else "<") + first, *inner, (">" if last_out else "≥") + last
