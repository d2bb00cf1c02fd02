"""A stream of rows as arrays, with a vocabulary that grows as new columns and values turn up."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, CellFormat, Kind
from diav.core.column import Column
from diav.core.errors import DiavError, unknown
from diav.core.examples import Examples
from diav.core.schema.cells import cell_text, is_missing
from diav.core.schema.dates import DAY, DateFormat
from diav.core.schema.words import WordFormat
from diav.core.words import to_number
from diav.formation.days import days_in
from diav.formats.attribute_json import date_digits, format_entry, parse_format
from diav.formats.frames import column_from, column_names, field_of, named_series
from diav.formats.ids import is_id
from diav.formats.known_columns import read_as
from diav.jit.progress import report

Value = str | int | bool
Record = Mapping[Any, Any]
LARGEST = 1e150
"""Squares of numbers up to this can be summed. Infinite ones count as missing."""
MOST_VALUES = 1000
"""Every node has a count for every word, so a column of identifiers must stop adding them."""
COMMON, MOST_FEATURES = 5, 20_000
"""A further word is kept if so many rows of one table have it, up to so many words in all."""
_CELLS_AT_ONCE = 1 << 16


class Rows(NamedTuple):
    """Encoded rows. A cell is a feature, a number or neither."""

    features: NDArray[np.int32]
    """Shape (rows, attributes): the feature in each cell, or -1."""
    numbers: NDArray[np.float64]
    """Shape (rows, quantities): the number in each cell, or NaN."""

    def take(self, rows: NDArray[Any] | slice) -> "Rows":
        """Some of the rows."""
        return Rows(self.features[rows], self.numbers[rows])


@dataclass
class Field:
    """An attribute of the stream. It may hold words in some rows and numbers in others."""

    name: str
    index: int
    """Its column in `Rows.features`."""
    features: dict[str, int] = field(default_factory=dict)
    """The feature of each of its values, by the value's text."""
    quantity: int = -1
    """Its column in `Rows.numbers`, if it has held a measurement."""
    coded: bool | None = None
    """Whether its whole numbers are values like words. Its first numbers settle that."""
    grain: int = 0
    """If it holds dates, which count as days since 1970, the seconds that they are exact to."""
    format: CellFormat | None = None
    """How the table that it first came in wrote its cells."""
    is_id: bool = False
    """Whether it only names the rows, so that its cells are passed over."""

    def attribute(self) -> Attribute | None:
        """What reads its cells in a later table, if its format is known."""
        if self.format is None:
            return None
        if not isinstance(self.format, WordFormat):
            is_dated = isinstance(self.format, DateFormat)
            return Attribute(self.name, kind=Kind.NUMERIC, dated=is_dated, format=self.format)
        # A word that came too late to be a feature has no spellings either.
        known = {None, *self.features}
        spellings = tuple(pair for pair in self.format.spellings if pair[1] in known)
        blank = self.format.blank if self.format.blank in known else None
        return Attribute(
            self.name, (*self.features,), format=self.format._replace(spellings=spellings, blank=blank)
        )

    def refine(self, days: Any) -> None:
        """Note that it holds these dates."""
        self.grain = 1 if np.any(days % 1 > 0) else self.grain or DAY


class Encoder:
    """Numbers the attributes and the *features* (an attribute with one value) in order of arrival.

    Args:
        codes: Whether integers may be values like words: those in a dict, and a column of a few.
    """

    def __init__(self, codes: bool = True) -> None:
        self.codes = codes
        self.dates = True
        """Whether dates count as days."""
        self.date_digits = False
        """Whether they are otherwise numbers such as 20240131, as in a file of version 1."""
        self.learner = "the hierarchy"
        """Who messages say expects the columns."""
        self.fields: dict[str, Field] = {}
        self.values: list[Value] = []
        """The value of each feature."""
        self.owners: list[Field] = []
        """The attribute of each feature."""
        self.quantities: list[Field] = []

    def field(self, name: object) -> Field:
        """A known attribute."""
        if str(name) not in self.fields:
            raise unknown("an attribute", str(name), list(self.fields))
        return self.fields[str(name)]

    def pieces(self, count: int, activity: str) -> Iterator[slice]:
        """Slices of so many rows, each short enough for Ctrl-C however wide the rows are."""
        step = _CELLS_AT_ONCE // (len(self.fields) + len(self.values) // 64 + 4) + 1
        for start in range(0, max(count, 1), step):
            report(activity, start / max(count, 1))
            yield slice(start, start + step)

    def encode(self, X: Any, grow: bool) -> Rows:
        """A table, `Examples`, a dict or a list of dicts. Unless it may `grow`, what is new is missing."""
        records = as_records(X)
        return self._table(X, grow) if records is None else self._records(records, grow)

    def _records(self, records: Sequence[Record], grow: bool) -> Rows:
        cells = [self._cells(record, grow) for record in records]
        width, quantities = range(len(self.fields)), range(len(self.quantities))
        features = [[found.get(at, -1) for at in width] for found, _ in cells]
        numbers = [[found.get(at, math.nan) for at in quantities] for _, found in cells]
        return Rows(np.array(features, np.int32), np.array(numbers, np.float64))

    def _cells(self, record: Record, grow: bool) -> tuple[dict[int, int], dict[int, float]]:
        """A record's features by attribute, and its numbers by quantity."""
        features: dict[int, int] = {}
        numbers: dict[int, float] = {}
        for name, item in record.items():
            known = self.fields.get(name)
            if known and type(item) is str and item in known.features:
                features[known.index] = known.features[item]
                continue
            for flat_name, cell in flattened(name, item):
                if known := self._field(flat_name, grow):
                    features[known.index], number = self._cell(known, cell, grow)
                    if number == number:
                        numbers[known.quantity] = number
        return features, numbers

    def _field(self, name: str, grow: bool) -> Field | None:
        if grow and name not in self.fields:
            self.fields[name] = Field(name, len(self.fields))
        return self.fields.get(name)

    def _cell(self, known: Field, item: Any, grow: bool) -> tuple[int, float]:
        """A cell's feature and its number."""
        if known.is_id:
            return -1, math.nan
        if not is_number(item):
            if is_missing(item):
                return -1, math.nan
            if self._takes_dates(known, grow) and (days := days_in(item, bool(known.grain))) is not None:
                self._date(known, days, grow)
                return -1, days
            return self._feature(known, item, grow), math.nan
        if not abs(item) < LARGEST:
            return -1, math.nan
        if known.coded is None and grow:
            known.coded = self.codes and isinstance(item, int | np.integer)
        if (known.coded and item % 1 == 0) or (not grow and known.quantity < 0):
            return self._feature(known, item, grow), math.nan
        self._measure(known)
        return -1, float(item)

    def _feature(self, known: Field, item: Any, grow: bool, common: bool = False) -> int:
        text = cell_text(item)
        room = len(known.features) < MOST_VALUES or common
        if grow and room and text not in known.features:
            known.features[text] = len(self.values)
            whole = is_number(item) and item % 1 == 0
            self.values.append(
                bool(item) if isinstance(item, bool | np.bool_) else int(item) if whole else text
            )
            self.owners.append(known)
        return known.features.get(text, -1)

    def _takes_dates(self, known: Field, grow: bool) -> bool:
        return bool(known.grain) or (self.dates and grow and known.coded is None and not known.features)

    def _date(self, known: Field, days: Any, grow: bool) -> None:
        if grow:
            known.coded = False
            known.refine(days)
            self._measure(known)

    def _measure(self, known: Field) -> None:
        if known.quantity < 0:
            known.quantity = len(self.quantities)
            self.quantities.append(known)

    def _table(self, X: Any, grow: bool) -> Rows:
        columns = self.columns(X)
        encoded = []
        for at, (column, series) in enumerate(columns):
            report("encoding", at / len(columns))
            is_new = column.name not in self.fields
            if known := self._field(column.name, grow):
                if is_new:
                    known.format, known.is_id = (
                        column.attribute.format,
                        series is not None and is_id(known.name, column),
                    )
                encoded.append((known, *self._column(known, column, series, grow)))
        if columns and not encoded:
            self.field(columns[0][0].name)  # Raises: no column is known, so the table is the wrong one.
        count = len(columns[0][0]) if columns else len(X)
        rows = Rows(
            np.full((count, len(self.fields)), -1, np.int32), np.full((count, len(self.quantities)), np.nan)
        )
        for known, features, numbers in encoded:
            rows.features[:, known.index] = features
            if numbers is not None and known.quantity >= 0:
                rows.numbers[:, known.quantity] = numbers
        return rows

    def columns(self, X: Any) -> list[tuple[Column, Any]]:
        """A table's columns, each with the series it came from. An array's are the known ones in order."""
        if isinstance(X, Examples):
            return [(column, None) for column in (*X.columns, X.target) if column is not None]
        given, series = named_series(X)
        names = column_names(given, len(series))
        if given is None and self.fields:
            if len(series) != len(self.fields):
                raise DiavError(
                    f"X has {len(series)} features, but {self.learner} is expecting {len(self.fields)} "
                    "features as input. Give a table with named columns."
                )
            names = list(self.fields)
        if len(set(map(len, series))) > 1:
            raise DiavError("the columns differ in length. Fill the short ones with None.")
        return [self._read(name, values) for name, values in zip(names, series, strict=True)]

    def _read(self, name: str, series: Any) -> tuple[Column, Any]:
        attribute = self.fields[name].attribute() if name in self.fields else None
        if attribute is None:
            return column_from(name, series), series
        return read_as(attribute, field_of(name, series)), None

    def attributes(self) -> list[Attribute]:
        """The attributes by whose formats a later table is read."""
        return [*filter(None, map(Field.attribute, self.fields.values()))]

    def _column(self, known: Field, column: Column, series: Any, grow: bool) -> tuple[Any, Any]:
        """Each row's feature, and each row's number if any has one."""
        if known.is_id:
            return -1, None
        if column.is_numeric and column.attribute.dated and self.date_digits and not known.grain:
            column = Column.from_numbers(column.name, [*map(date_digits, column.data.tolist())])
        if column.is_numeric and column.attribute.dated and self._takes_dates(known, grow):
            self._date(known, days := column.data / DAY, grow)
            return -1, days
        if column.is_numeric and not known.coded and (grow or known.quantity >= 0):
            if grow and not column.gaps().all():
                known.coded = False
                self._measure(known)
            return -1, np.where(np.abs(column.data) < LARGEST, column.data, np.nan)
        column = column.discrete()
        counts = np.bincount(column.data + np.intp(1), minlength=len(column.attribute.values) + 1)[1:]
        items, declared = _distinct_cells(column, series)
        features, numbers = np.full(len(items) + 1, -1, np.int32), np.full(len(items) + 1, np.nan)
        # The commonest first, in case there are more values than an attribute may have.
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            if declared and known.quantity < 0:
                common = counts[code] >= COMMON and len(self.values) < MOST_FEATURES
                features[code] = self._feature(known, items[code], grow, common)
            else:
                features[code], numbers[code] = self._cell(known, items[code], grow)
        return features[column.data], numbers[column.data] if known.quantity >= 0 else None

    def state(self) -> dict[str, Any]:
        """The vocabulary as JSON."""
        return {
            "attributes": [[known.name, known.coded] for known in self.fields.values()],
            "features": [[known.name, value] for known, value in zip(self.owners, self.values, strict=True)],
            "quantities": [known.name for known in self.quantities],
            "dates": {known.name: known.grain for known in self.quantities if known.grain},
            "formats": {name: format_entry(own.format) for name, own in self.fields.items() if own.format},
            "ids": [name for name, known in self.fields.items() if known.is_id],
            "date_digits": self.date_digits,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up the vocabulary that `state` gave."""
        for name, coded in state["attributes"]:
            self.fields[name] = Field(name, len(self.fields), coded=coded)
        for name, value in state["features"]:
            self._feature(self.fields[name], value, grow=True, common=True)
        for name in state["quantities"]:
            self._measure(self.fields[name])
        for name, grain in state.get("dates", {}).items():
            self.fields[name].grain = int(grain)
        for name, entry in state.get("formats", {}).items():
            self.fields[name].format = parse_format(entry)
        for name in state.get("ids", ()):
            self.fields[name].is_id = True
        self.date_digits = bool(state.get("date_digits", not self.dates))


def _distinct_cells(column: Column, series: Any) -> tuple[Sequence[Any], bool]:
    """A discrete column's values in the types that they had, and whether they are declared categories."""
    words = column.attribute.values
    if not any(word in ("True", "False") or to_number(word) is not None for word in words):
        return words, True
    if series is None:
        numbers = column.attribute.numbers
        if numbers is None or column.attribute.kind is Kind.NOMINAL:
            return words, True
        return [int(number) if number % 1 == 0 else number for number in numbers.tolist()], False
    example_of = np.zeros(len(words) + 1, np.intp)
    example_of[column.data] = np.arange(len(column))
    cells = np.asarray(series, object if isinstance(series, list | tuple) else None)[example_of[:-1]].tolist()
    if column.gaps().any() and column.attribute.kind is Kind.ORDERED:  # A gap turns integers into floats.
        cells = [int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell for cell in cells]
    return cells, str(getattr(series, "dtype", "")).lower().startswith(("categor", "enum"))


def is_number(item: object) -> bool:
    """Whether a cell holds a number. A truth value is a word."""
    return type(item) is float or (isinstance(item, Real | Decimal) and not isinstance(item, bool))


def as_records(X: Any) -> Sequence[Record] | None:
    """The rows of a dict or a list of dicts. A table, which may be a dict of columns, has none."""
    if isinstance(X, Mapping) and not hasattr(X, "toarray"):  # Some sparse matrices are dicts.
        return None if X and all(map(_is_column, X.values())) else [X]
    return X if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X) else None


def _is_column(item: Any) -> bool:
    if isinstance(item, str | bytes | Mapping) or not hasattr(item, "__len__"):
        return False
    return not (isinstance(item, list | tuple) and item and isinstance(item[0], Mapping))


def components(name: object, item: Any) -> list[tuple[str, Record]] | None:
    """The named components in a cell that holds a dict or a list of dicts."""
    if isinstance(item, dict):
        return [(str(name), item)]
    if isinstance(item, list | tuple) and all(isinstance(part, dict) for part in item):
        return [(f"{name}{at}", part) for at, part in enumerate(item, 1)]
    return None


def flattened(name: object, item: Any) -> Iterator[tuple[str, Any]]:
    """A cell, or the cells of its components under names such as `head.radius`."""
    if isinstance(item, str | float | int) or item is None:
        yield str(name), item
    elif (parts := components(name, item)) is not None:
        for part_name, part in parts:
            for key, cell in part.items():
                yield from flattened(f"{part_name}.{key}", cell)
    elif hasattr(item, "__len__") and not isinstance(item, bytes):
        raise DiavError(
            f"{name!r} holds a {type(item).__name__}. Give a word, a number, or components as dicts."
        )
    else:
        yield str(name), item
