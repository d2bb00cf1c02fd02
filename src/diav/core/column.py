"""A column: one attribute's value in every example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.attribute import Attribute, CellFormat, Kind, QuantityFormat
from diav.core.errors import CellError, DiavError, unknown
from diav.core.moments import quantity_text
from diav.core.schema.cells import PADDING, cell_text
from diav.core.schema.dates import ClockFormat
from diav.core.schema.numerals import NumberFormat
from diav.core.words import MISSING, natural_order, number_text, to_number
from diav.jit.progress import report

FEW_WHOLE_NUMBERS = 8
"""A column with no more distinct whole numbers than this gets a level for each."""
EXACT = 2**53
"""From here on, neighbouring integers can be one float."""

_BATCH = 1 << 15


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
    def from_numbers(
        cls, name: str, numbers: ArrayLike, dated: bool = False, format: QuantityFormat | None = None
    ) -> "Column":
        """A column of quantities: ordered if it holds a few whole numbers, else numeric."""
        given = np.asarray(numbers)
        data = given if given.dtype.kind in "iu" else given.astype(np.float64, copy=False)
        if not dated and not isinstance(format, ClockFormat) and (few := _few_whole(data)):
            return cls.from_codes(name, [*map(number_text, few[0])], few[1], Kind.ORDERED).formatted(format)
        missing = bool(np.isnan(data.min(initial=0))) if data.dtype.kind == "f" else False
        attribute = Attribute(name, kind=Kind.NUMERIC, missing=missing, dated=dated, format=format)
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

    def formatted(self, format: CellFormat | None) -> "Column":
        """The same values, with a note of how they were written."""
        return self if format is None else Column(self.attribute.formatted(format), self.data)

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
            [*map(quantity_text, map(self.attribute.scale, distinct))],
            codes,
            Kind.ORDERED,
        )

    def like(self, attribute: Attribute) -> "Column":
        """The column as a known attribute reads it, in its spelling and order. Unseen words come last."""
        own = self.attribute
        if attribute.numbers is None:
            was_read = own.format is not None and own.format is attribute.format
            extends = own.name == attribute.name and own.values[: len(attribute.values)] == attribute.values
            if was_read and extends and not attribute.word_format.other:
                return self
            return self._as_words(attribute)
        if own.numbers is None or own.scale is not attribute.scale:
            clock = attribute.format
            if self.is_numeric and own.scale is float and isinstance(clock, ClockFormat):  # Bare seconds.
                return Column.from_numbers(attribute.name, clock.rounded(self.data), format=clock)
            discrete = self.discrete()
            return read_cells(attribute, discrete.attribute.values, discrete.data)
        if own.format is not attribute.format and isinstance(attribute.format, NumberFormat):
            self._check_unit(attribute.name, attribute.format)
        return self.renamed(attribute.name)

    def _check_unit(self, name: str, format: NumberFormat) -> None:
        """Refuse numbers that the format would refuse one by one, for their unit or for the lack of one."""
        own = self.attribute.format
        unit = own.unit if isinstance(own, NumberFormat) else ""
        if unit == format.unit or not (unit or format.largest_fraction()):
            return
        numbers = self.numbers()
        suspects = ~self.gaps() if unit else (numbers != 0) & (np.abs(numbers) <= format.largest_fraction())
        for row in np.flatnonzero(suspects)[:1].tolist():
            try:
                format.in_unit(numbers[row], unit)
            except ValueError as error:
                raise _unreadable(name, "numbers", row, number_text(numbers[row]) + unit, error) from None

    def _as_words(self, attribute: Attribute) -> "Column":
        discrete = self.discrete()
        is_declared = attribute.format is None and not (self.is_numeric and (abs(self.data) >= EXACT).any())
        if self.attribute.numbers is None or self.attribute.scale is not float or is_declared:
            return _read_words(attribute, discrete.attribute.values, discrete.data)
        # As a number, `1.10` has lost what told it from `1.1`.
        numbers = [*map(float, discrete.attribute.values)]
        return _read_words(attribute, numbers, discrete.data)

    def levels(self, attribute: Attribute | None = None) -> NDArray[np.intp]:
        """Each row's level of an attribute (by default its own). A row that has none is an error."""
        attribute = attribute or self.attribute
        if attribute.kind is Kind.NUMERIC:
            levels = np.searchsorted(attribute.cuts, self.numbers())
        else:
            recoded = self._as_words(attribute)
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


def read_cells(attribute: Attribute, cells: Sequence[Any], codes: NDArray[Any]) -> Column:
    """The column of the rows `cells[code]`, each read by the attribute's format. The code -1 is missing."""
    if attribute.numbers is None:
        return _read_words(attribute, cells, codes)
    format, numbers = attribute.quantity_format, np.full(len(cells) + 1, np.nan)
    for code, cell in enumerate(cells):
        try:
            numbers[code] = format.read(cell)
        except (ValueError, OverflowError) as error:
            for row in np.flatnonzero(codes == code)[:1].tolist():  # A category may have no row.
                raise _unreadable(attribute.name, f"{attribute.type_name}s", row, cell, error) from None
        if code % 4096 == 4095:
            report("reading")
    return quantities_at(attribute.name, numbers, codes, attribute.dated, format)


def quantities_at(
    name: str, numbers: NDArray[np.float64], codes: NDArray[Any], dated: bool, format: QuantityFormat | None
) -> Column:
    """The column of the rows `numbers[code]`. The last number is NaN, for the code -1."""
    used = numbers if codes.min(initial=0) < 0 else numbers[:-1]
    each = Column.from_numbers(name, used, dated, format)
    return Column(each.attribute, looked_up(each.data, codes))


def _unreadable(name: str, holds: str, row: int, cell: object, reason: Exception) -> CellError:
    text = cell_text(cell)[:80]
    return CellError(f"{name!r} must hold {holds}, but row {row + 1} has {text!r}. {reason}", row)


def _read_words(attribute: Attribute, cells: Sequence[Any], codes: NDArray[Any]) -> Column:
    format = attribute.word_format
    position = {value: code for code, value in enumerate(attribute.values)}
    known = position.copy()
    unseen: dict[str | None, str] = {}
    table = []
    for cell in [*cells, None]:
        code = known.get(cell) if isinstance(cell, str) else None
        if cell is None and format.blank is None:
            code = -1
        elif code is None:
            code = attribute.spellings.get(format.key(cell))
        if code is None:
            word = cell_text(cell).strip(PADDING) if format.trim else cell_text(cell)
            word = unseen.setdefault(format.key(cell), word)
            code = position.setdefault(format.other or word, len(position))
        table.append(code)
    _refuse_lost_digits(attribute, cells, codes)
    if table != [*range(len(cells)), -1]:
        codes = looked_up(np.array(table, code_type(len(position))), codes)
    return Column.from_codes(attribute.name, list(position), codes, attribute.kind).formatted(
        attribute.format
    )


def _refuse_lost_digits(attribute: Attribute, cells: Sequence[Any], codes: NDArray[Any]) -> None:
    """A number cannot say which of two words it was, such as `01` and `1`, or two long serials."""
    numbers = {cell: code for code, cell in enumerate(cells) if isinstance(cell, float | int)}
    spelled: dict[float | None, str] = {}
    for value in attribute.values if numbers else ():
        number = to_number(value)
        if number not in numbers:
            continue
        code = numbers[number]
        is_rounded = isinstance(cells[code], float) and abs(cells[code]) >= EXACT
        if is_rounded or (number in spelled and abs(cells[code]) < EXACT):
            for row in np.flatnonzero(codes == code)[:1].tolist():
                raise CellError(
                    f"{attribute.name!r} had words in training, and the number in row {row + 1} could be "
                    f"{value!r} or another. Read the column as text (dtype=str in pandas).",
                    row,
                )
        spelled[number] = value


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
