"""How an exported Python function reads a row. It carries this source, so only the schema is imported."""

import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from diav.core.schema.cells import cell_text, is_missing


class Quantities(NamedTuple):
    """A column of numbers, dates or times. A missing one is NaN, which fails every comparison."""

    format: Any
    holds: str

    def read(self, cell: Any) -> float:
        """A cell's number, or its seconds."""
        if self.holds == "times" and isinstance(cell, Real) and not is_missing(cell):
            return float(self.format.rounded(float(cell)))
        number = self.format.read(cell)
        return math.nan if number is None else float(number)


class Words(NamedTuple):
    """A column of words. A missing one is None."""

    format: Any
    spellings: Mapping[str | None, str | None]
    """The value of each key that the rules tell from an unseen word."""
    other: str
    doubtful: tuple[float, ...] = ()
    """Numbers that could be either of two words, such as `01` and `1`, or a rounded serial."""
    holds: str = "words"

    def read(self, cell: Any) -> str | None:
        """A cell's value."""
        is_exact_serial = isinstance(cell, Integral) and abs(int(cell)) >= 2**53
        if isinstance(cell, Real) and not is_exact_serial and float(cell) in self.doubtful:
            raise ValueError("As a number it could be several of them. Read the column as text.")
        return self.spellings.get(self.format.key(cell), self.other)


class RowReader(NamedTuple):
    """Turns a row into the values of the columns that the rules test."""

    columns: Mapping[str, Quantities | Words]
    inputs: Sequence[str]
    """The columns that a row without names has, in order."""
    has_header: bool
    predict: Callable[[Any], Any]

    def __call__(self, row: Any) -> dict[str, Any]:
        """Each column's value. A `ValueError` names a column that is absent or cannot be read."""
        cells, values = self._cells(row), {}
        for name, column in self.columns.items():
            try:
                values[name] = column.read(cells[name])
            except (ValueError, OverflowError) as error:
                text = cell_text(cells[name])[:80]
                raise ValueError(f"{name!r} must hold {column.holds}, but has {text!r}. {error}") from None
        self._refuse_lost_words(cells)
        return values

    def _cells(self, row: Any) -> dict[str, Any]:
        """The tested cells: by their names, else by names in another case or spacing, else by position."""
        row = row._asdict() if isinstance(row, tuple) and hasattr(row, "_asdict") else row
        keys = row.keys() if hasattr(row, "keys") else ()
        found = {}
        for name in self.columns:
            matches = [name] if name in keys else [key for key in keys if _folded(key) == _folded(name)]
            if len(matches) == 1:
                found[name] = row[matches[0]]
        if len(found) == len(self.columns):
            return found
        is_named = any(isinstance(key, str) for key in keys)
        if not (is_named and self.has_header) and len(row) == len(self.inputs):
            by_position = dict(zip(self.inputs, [row[key] for key in keys] or row, strict=True))
            return {name: by_position[name] for name in self.columns}
        absent = ", ".join(repr(name) for name in self.columns if name not in found)
        raise ValueError(f"The row lacks {absent}. Add what is missing, or rename a column.")

    def _refuse_lost_words(self, cells: dict[str, Any]) -> None:
        """pandas reads `None` and `NA` as NaN. If training had them as values, a gap could be either."""
        gaps = {name: "" for name, cell in cells.items() if is_missing(cell) and self._lost_words(name)}
        for name in gaps:
            for word in self._lost_words(name):
                if self.predict(cells | gaps) != self.predict(cells | gaps | {name: word}):
                    raise ValueError(
                        f"The row has no {name!r}, and its answer would differ if that was {word!r}, "
                        'which pandas reads as missing. Give the word, or "" for a missing value.'
                    )

    def _lost_words(self, name: str) -> Sequence[str]:
        column = self.columns[name]
        return column.format.lost_in_pandas if isinstance(column, Words) else ()


def _folded(name: object) -> str:
    """A column's name without its case, its spacing, or the byte order mark that may start a file."""
    return " ".join(unicodedata.normalize("NFC", str(name).lstrip("\ufeff").casefold()).split())


def known(quantity: float) -> bool:
    """Whether a number, a date or a time is not missing."""
    return not math.isnan(quantity)
