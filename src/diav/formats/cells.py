"""A source's columns as they were written, before anything is decided about their types."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, code_type, looked_up
from diav.core.errors import CellError, DiavError
from diav.core.schema.cells import cell_text, is_missing

if TYPE_CHECKING:
    from diav.formats.arrow_column import ArrowColumn

MOST_COLUMNS = 500_000
MOST_EMPTY_CELLS = 30_000_000
"""Of those that a workbook or an Orange file leaves out. Tables are dense, so each takes memory."""
LONG = 4096
"""From this many rows on, Arrow's hashing and casting repay what they cost to start."""
BLANK = frozenset(["", "?"])

Rows = NDArray[Any] | slice


@dataclass(frozen=True, eq=False)
class Cells:
    """A column held as `items[code]` for each row, so that work is done once per item. Every item is used.

    An item is text or, from a workbook or a frame, any scalar.
    """

    items: list[Any]
    codes: NDArray[Any]
    untyped: bool = False
    """Whether it comes from a file of text, which cannot say whether `12` is a number."""

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Cells":
        """Cells from each row's item."""
        code = {item: code for code, item in enumerate(dict.fromkeys(cells))}
        return cls(list(code), np.fromiter(map(code.__getitem__, cells), code_type(len(code)), len(cells)))

    def __len__(self) -> int:
        return len(self.codes)

    def at(self, row: int) -> Any:
        """One row's cell."""
        return self.items[self.codes[row]]

    def cells(self) -> "Cells":
        """Itself, as an `ArrowColumn` would give it."""
        return self

    def respelled(self, items: Iterable[Any]) -> "Cells":
        """The cells with each item replaced. Those that become equal are merged."""
        new = list(items)
        if len(set(new)) == len(new):
            return replace(self, items=new)
        merged = Cells.of(new)
        return replace(self, items=merged.items, codes=looked_up(merged.codes, self.codes))

    def texts(self) -> "Cells":
        """The cells as text, empty where they are missing."""
        if set(map(type, self.items)) <= {str}:
            return self
        return self.respelled("" if is_missing(item) else cell_text(item) for item in self.items)

    def rows_as_text(self) -> list[str]:
        """Each row's cell as text."""
        texts = self.texts()
        return [texts.items[code] for code in texts.codes.tolist()]

    def tidied(self) -> "Cells":
        """The cells as text, without the differences that nobody can see."""
        texts = self.texts()
        return texts.respelled(tidy_all(texts.items))

    def take(self, rows: Rows) -> "Cells":
        """The cells of some rows."""
        codes = self.codes[rows]
        if np.bincount(codes[:LONG], minlength=len(self.items)).all():
            return replace(self, codes=codes)
        used = np.bincount(codes, minlength=len(self.items)) > 0
        items = [item for item, is_used in zip(self.items, used.tolist(), strict=True) if is_used]
        renumbered = (used.cumsum() - 1).astype(code_type(len(items)))
        return replace(self, items=items, codes=looked_up(renumbered, codes))

    def holds(self, item: object) -> NDArray[np.bool_]:
        """Which rows hold an item."""
        return np.asarray(self.codes == (self.items.index(item) if item in self.items else -1))

    def may_hold(self, word: str) -> NDArray[np.bool_]:
        """Which rows hold a word, with or without spaces around it."""
        codes = [code for code, item in enumerate(self.items) if type(item) is str and item.strip() == word]
        return np.isin(self.codes, codes) if codes else np.zeros(len(self), bool)

    def row_of(self, item: object) -> int:
        """The first row that holds an item."""
        return int(self.holds(item).argmax())

    def error(self, item: object, message: str) -> CellError:
        """An error at the first row that holds an item."""
        return CellError(message, self.row_of(item))


Written: TypeAlias = "Cells | ArrowColumn"
Field: TypeAlias = "Cells | ArrowColumn | Column"
"""A column of a source. It is a `Column` if the source declares its type."""


def cells_in(field: Field) -> Cells:
    """Any field's distinct cells."""
    if not isinstance(field, Column):
        return field.cells()
    discrete = field.discrete()
    items = [*discrete.attribute.values, None]
    return Cells(items, np.where(discrete.gaps(), len(items) - 1, discrete.data.astype(np.intp))).take(
        slice(None)
    )


def check_width(columns: int, line: int | None = None) -> None:
    """Refuse a table with too many columns."""
    if columns > MOST_COLUMNS:
        raise DiavError(
            f"there are {columns:,} columns, and a table can have {MOST_COLUMNS:,}. "
            "Put each example on a line of its own, or keep fewer columns.",
            line=line,
        )


def tidy(text: str) -> str:
    """Text without stray spaces or padding, and with plain newlines and composed accents."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", re.sub("[\xa0\u202f]", " ", text)))
    return text.strip()


def tidy_all(texts: Sequence[str]) -> list[str]:
    """The same for many texts, which seldom need more than stripping."""
    whole = "".join(texts)
    plain = whole.isascii() and "\0" not in whole and "\r" not in whole
    return list(map(str.strip if plain else tidy, texts))


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would take a cell of a CSV file for a formula, but for any `'` before it."""
    bare = text.lstrip("' \t\r\n")
    if len(bare) < 2 or bare[0] not in "=+-@":
        return False
    return not re.fullmatch(r"[+-](?:[0-9., ]+(?:%|[eE][+-]?[0-9]+)?|inf)|[+/-]+", bare)


def unguarded(text: str) -> str:
    """Text without the apostrophe that keeps a spreadsheet from running it."""
    return text[1:] if text.startswith("'") and is_formula(text) else text


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names, with `colN` for an empty one and `name_2` for a repeated one."""
    given = [name or f"col{position}" for position, name in enumerate(names, 1)]
    taken, repeats = set(given), dict.fromkeys(given, 0)
    distinct = []
    for name in given:
        repeats[name] += 1
        if repeats[name] > 1:
            while f"{name}_{repeats[name]}" in taken:
                repeats[name] += 1
            name = f"{name}_{repeats[name]}"
            taken.add(name)
        distinct.append(name)
    return distinct
