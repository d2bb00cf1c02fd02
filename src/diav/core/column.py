"""A column: one attribute's value in every example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.errors import DiavError, unknown
from diav.core.moments import quantity_text, read_moment
from diav.core.words import MISSING, natural_order, number_text, to_number

FEW_WHOLE_NUMBERS = 8
"""A column with no more distinct whole numbers than this gets a level for each."""
EXACT = 2**53
"""From here on, neighbouring integers can be one float."""

_BATCH = 1 << 15
_NO_QUANTITY = frozenset(["", MISSING, "nan", "nat", "na", "n/a", "<na>", "none", "null"])
_YES = ("true", "yes", "y", "t", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
_NO = ("false", "no", "n", "f", "0", "falsch", "faux", "falso", "onwaar")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
"""Excel writes booleans in the language of its user."""


@dataclass(frozen=True, eq=False)
class Column:
    """Values of one attribute.

    `data` holds floats with NaN for missing if the attribute is numeric, and otherwise positions
    in `attribute.values` with -1 for missing. So `table[data]` reads a table's last entry for a gap.
    """

    attribute: Attribute
    data: NDArray[Any]

    @classmethod
    def from_codes(
        cls, name: str, values: Sequence[str], codes: ArrayLike, kind: Kind = Kind.NOMINAL
    ) -> "Column":
        """A column from its values in order and each row's position among them, -1 if missing."""
        data = np.asarray(codes).astype(code_type(len(values)), copy=False)
        return cls(Attribute(name, tuple(values), kind, missing=bool(data.min(initial=0) < 0)), data)

    @classmethod
    def from_words(cls, name: str, words: Sequence[str | None], codes: ArrayLike | None = None) -> "Column":
        """A nominal column with its values in natural order. `None` is missing.

        The rows are `words` itself or, given `codes`, `words[code]`, where -1 is missing too.
        """
        values = natural_order({word for word in words if word is not None})
        position: dict[str | None, int] = {value: code for code, value in enumerate(values)}
        position[None] = -1
        table = np.array([*map(position.__getitem__, words), -1], code_type(len(values)))
        rows = table[:-1] if codes is None else looked_up(table, codes)
        return cls.from_codes(name, values, rows)

    @classmethod
    def from_numbers(cls, name: str, numbers: ArrayLike, dated: bool = False) -> "Column":
        """A column of quantities: ordered if it holds a few whole numbers, else numeric."""
        given = np.asarray(numbers)
        data = given if given.dtype.kind in "iu" else given.astype(np.float64, copy=False)
        if not dated and (few := _few_whole(data)):
            return cls.from_codes(name, [*map(number_text, few[0])], few[1], Kind.ORDERED)
        missing = bool(np.isnan(data.min(initial=0))) if data.dtype.kind == "f" else False
        attribute = Attribute(name, kind=Kind.NUMERIC, missing=missing, dated=dated)
        return cls(attribute, data.astype(np.float64, copy=False))

    @property
    def name(self) -> str:
        """The attribute's name."""
        return self.attribute.name

    @property
    def is_numeric(self) -> bool:
        """Whether `data` holds numbers rather than codes."""
        return self.attribute.kind is Kind.NUMERIC

    def __len__(self) -> int:
        return len(self.data)

    def gaps(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        return np.isnan(self.data) if self.is_numeric else self.data < 0

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        """The column at some rows, given as positions, a mask or a slice."""
        return Column(self.attribute, self.data[rows])

    def renamed(self, name: str) -> "Column":
        """The same values under another name."""
        return self if name == self.name else replace(self, attribute=replace(self.attribute, name=name))

    def numbers(self) -> NDArray[np.float64]:
        """Each row's value as a number, NaN if missing."""
        return self.data if self.is_numeric else looked_up(self.value_numbers(), self.data)

    def value_numbers(self) -> NDArray[np.float64]:
        """The number that each of a discrete column's values spells, then NaN for missing."""
        numbers = np.array([*map(to_number, self.attribute.values), None], dtype=np.float64)
        words = np.isnan(numbers)
        words[-1] = False
        if words.any() and len(rows := np.flatnonzero(words[self.data])):
            raise DiavError(
                f"{self.name!r} must hold numbers, but row {rows[0] + 1} has "
                f"{self.attribute.values[self.data[rows[0]]]!r}. Correct it, or leave it empty."
            )
        return numbers

    def words(self) -> list[str | None]:
        """Each row's value as text, `None` if missing."""
        discrete = self.discrete()
        words: list[str | None] = np.array([*discrete.attribute.values, None], object)[discrete.data].tolist()
        return words

    def discrete(self) -> "Column":
        """The column with a value for each distinct number, if it is numeric."""
        if not self.is_numeric:
            return self
        distinct = distinct_numbers(self.data)
        codes = np.where(self.gaps(), -1, np.searchsorted(distinct, self.data))
        return Column.from_codes(
            self.name,
            [quantity_text(number, self.attribute.dated) for number in distinct],
            codes,
            Kind.ORDERED,
        )

    def like(self, attribute: Attribute) -> "Column":
        """The column in the spelling and order of a known attribute. Unseen values come last."""
        if attribute.dated:
            return self._dates(attribute.name)
        if attribute.numbers is None:
            return self._recoded(attribute)
        column = self._recoded(attribute) if self.attribute.numbers is None and _answers(attribute) else self
        if column.attribute.dated and not column.gaps().all():
            raise DiavError(f"{self.name!r} must hold numbers, but it holds dates. Convert it, or rename it.")
        if column.attribute.numbers is None:
            column = column._as_quantities()
            column.value_numbers()  # A word among the numbers is an error, which names its row.
        if column.attribute.unit != attribute.unit:
            column._refuse_other_unit(attribute)
        return column.renamed(attribute.name)

    def _refuse_other_unit(self, known: Attribute) -> None:
        """Bare numbers pass for any unit, but a workbook holds 0.51 where its CSV file says 51%."""
        here, there = self.attribute.unit, known.unit
        bounds = np.abs(known.cuts)
        if here and there:
            differ = here.casefold() != there.casefold()
        elif "%" in (here, there) and len(bounds):
            sizes = distinct_numbers(np.abs(self.numbers()))
            if here:
                differ = bounds.max() < 1 < sizes.max(initial=0)
            else:
                differ = len(sizes) >= 3 and sizes[-1] <= 1 < bounds.min()
        else:
            differ = False
        if differ:
            now, then = (f"amounts in {unit!r}" if unit else "fractions" for unit in (here, there))
            raise DiavError(f"{self.name!r} holds {now}, but it had {then} in training. Convert it to those.")

    def _as_quantities(self) -> "Column":
        """A discrete column without what numbers and dates pick up as text: spaces, and words for gaps."""
        stripped = map(str.strip, self.attribute.values)
        words = [None if word.casefold() in _NO_QUANTITY else word for word in stripped]
        return (
            self if tuple(words) == self.attribute.values else Column.from_words(self.name, words, self.data)
        )

    def _dates(self, name: str) -> "Column":
        if self.attribute.dated:
            return self.renamed(name)
        discrete = self.discrete()._as_quantities()
        table = np.array([*map(read_moment, discrete.attribute.values), None], np.float64)
        numbers = table[discrete.data]
        if len(rows := np.flatnonzero(np.isnan(numbers) & ~discrete.gaps())):
            word = discrete.attribute.values[discrete.data[rows[0]]]
            raise DiavError(
                f"{self.name!r} must hold dates, but row {rows[0] + 1} has {word!r}. "
                "Write it as 2024-01-31, or leave it empty."
            )
        return Column.from_numbers(name, numbers, dated=True)

    def _recoded(self, attribute: Attribute) -> "Column":
        discrete = self.discrete()
        values = list(attribute.values)
        table = []
        answers = _answers(attribute)
        for value in discrete.attribute.values:
            if _answer(value) in answers:
                code: int | None = answers.index(_answer(value))
            elif (code := attribute.vocabulary.find(value)) is None:
                code = len(values)
                values.append(value)
            table.append(code)
        same = table == list(range(len(table)))
        codes = (
            discrete.data
            if same
            else looked_up(np.array([*table, -1], code_type(len(values))), discrete.data)
        )
        return Column.from_codes(attribute.name, values, codes, attribute.kind)

    def levels(self, attribute: Attribute | None = None) -> NDArray[np.intp]:
        """Each row's level of an attribute (by default its own). A row that has none is an error."""
        attribute = attribute or self.attribute
        if attribute.kind is Kind.NUMERIC:
            levels = np.searchsorted(attribute.cuts, self.numbers())
        else:
            recoded = self._recoded(attribute)
            levels = recoded.data.astype(np.intp)
            if levels.max(initial=-1) >= len(attribute.values):
                stranger = recoded.attribute.values[levels.max()]
                raise unknown(f"a value of {attribute.name!r}", stranger, attribute.labels)
        if (gaps := self.gaps()).any():
            if not attribute.missing:
                raise unknown(f"a value of {attribute.name!r}", MISSING, attribute.labels)
            levels[gaps] = attribute.known_size
        return levels

    @classmethod
    def at_levels(cls, attribute: Attribute, levels: ArrayLike) -> "Column":
        """A column with a typical value of each of the given levels."""
        levels = np.asarray(levels, np.intp)
        if attribute.kind is Kind.NUMERIC and attribute.numbers is not None:
            return cls(attribute, np.append(attribute.numbers, np.nan)[levels])
        codes = np.append(np.arange(attribute.known_size), -1)
        return cls(attribute, codes.astype(code_type(attribute.size))[levels])


def _answer(word: str) -> bool | None:
    return _ANSWERS.get(word.strip().casefold().removesuffix(".0"))


def _answers(attribute: Attribute) -> list[bool | None]:
    """What each value means, if they are a yes and a no. A file may have 1 and 0 for True and False."""
    answers = [*map(_answer, attribute.values[:3])]
    return answers if answers in ([False, True], [True, False]) else []


def distinct_numbers(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distinct known numbers, rising. (`np.unique` would import `numpy.ma` at start-up.)"""
    rising = np.sort(numbers[~np.isnan(numbers)])
    first = np.ones(len(rising), bool)
    first[1:] = rising[1:] != rising[:-1]
    return rising[first]


def _few_whole(numbers: NDArray[Any]) -> tuple[list[float], NDArray[np.int8]] | None:
    """The distinct numbers and each row's code, if they are few and whole."""
    found: set[float] = set()
    codes = np.empty(len(numbers), np.int8)
    # Comparing with each of a few numbers is several times faster than sorting them all.
    unplaced = numbers
    while len(unplaced):
        new = {number for number in unplaced[:24].tolist() if number == number}
        found |= new
        if len(found) > FEW_WHOLE_NUMBERS or not all(float(number).is_integer() for number in new):
            return None
        codes[:], placed = -1, numbers != numbers
        for rank, number in enumerate(sorted(found), 1):
            equal = numbers == number
            codes += equal.view(np.int8) * np.int8(rank)
            placed |= equal
        unplaced = numbers[:0] if placed.all() else numbers[~placed]
    return sorted(found), codes


def code_type(count: int) -> np.dtype[Any]:
    """The narrowest type for the codes of so many values, and for -1."""
    return np.min_scalar_type(-count - 2)


def looked_up(table: NDArray[Any], codes: ArrayLike) -> NDArray[Any]:
    """`table[codes]`, without the copy of all the codes as 64-bit integers that NumPy would make."""
    codes = np.asarray(codes, None if isinstance(codes, np.ndarray) else np.intp)
    if len(codes) > 1000 and codes.dtype == table.dtype == np.int8:
        translation = table[:255].tobytes().ljust(255, b"\0") + table[-1:].tobytes()
        return np.frombuffer(bytearray(np.ascontiguousarray(codes).data).translate(translation), np.int8)
    found = np.empty(len(codes), table.dtype)
    for at in range(0, len(codes), _BATCH):
        table.take(codes[at : at + _BATCH], out=found[at : at + _BATCH], mode="wrap")
    return found
