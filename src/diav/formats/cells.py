"""A column's cells as they were written, before anything is decided about their type."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, code_type, looked_up
from diav.core.errors import DiavError
from diav.formats import dates

MOST_COLUMNS = 500_000
MOST_EMPTY_CELLS = 30_000_000
"""Of those that a workbook or an Orange file leaves out. Tables are dense, so each takes memory."""

Rows = NDArray[Any] | slice


class CellError(DiavError):
    """A fault in one row of a column. Whoever knows the file turns the row into a line."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


@dataclass(frozen=True, eq=False)
class Cells:
    """Text held as `words[code]` for each row, so that work is done once per word. Every word is used."""

    words: list[str]
    codes: NDArray[Any]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        """Cells from each row's text."""
        code = {word: code for code, word in enumerate(dict.fromkeys(texts))}
        return cls(list(code), np.fromiter(map(code.__getitem__, texts), code_type(len(code)), len(texts)))

    def __len__(self) -> int:
        return len(self.codes)

    def respelled(self, words: Iterable[str]) -> "Cells":
        """The cells with each word replaced. Words that become equal are merged."""
        new = list(words)
        if new == self.words:
            return self
        merged = Cells.of(new)
        distinct = len(merged.words) == len(new)
        return Cells(merged.words, self.codes if distinct else looked_up(merged.codes, self.codes))

    def tidied(self) -> "Cells":
        """The cells without the differences that nobody can see."""
        return self.respelled(tidy_all(self.words))

    def take(self, rows: Rows) -> "Cells":
        """The cells of some rows."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.words)) > 0
        words = [word for word, is_used in zip(self.words, used.tolist(), strict=True) if is_used]
        return Cells(words, looked_up((used.cumsum() - 1).astype(code_type(len(words))), codes))

    def holds(self, word: str) -> NDArray[np.bool_]:
        """Which rows hold a word."""
        return np.asarray(self.codes == (self.words.index(word) if word in self.words else -1))

    def error(self, word: str, message: str) -> CellError:
        """An error at the first row that holds a word."""
        return CellError(message, int(self.holds(word).argmax()))


@dataclass(frozen=True, eq=False)
class Numerals:
    """Cells that are already known to be quantities. Their text is worked out only if it is asked for."""

    values: NDArray[Any]
    """Each row's number or, with `codes`, each word's. They are floats, or the integers of a typed source."""
    cells: Callable[[], Cells]
    note: str = ""
    texts: Callable[[], Any] | None = None
    """Gives each row's text as an Arrow array, if a long file holds it."""
    codes: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    @property
    def numbers(self) -> NDArray[Any]:
        """Each row's number."""
        return self.values if self.codes is None else looked_up(self.values, self.codes)

    def column(self, name: str) -> Column:
        """The cells as a column of numbers or of dates."""
        each = Column.from_numbers(name, self.values, self.note == dates.NOTE)
        return each if self.codes is None else Column(each.attribute, looked_up(each.data, self.codes))

    def take(self, rows: Rows) -> "Numerals":
        """The cells of some rows."""
        whole = self.texts
        texts = None if whole is None else lambda: whole().take(np.arange(len(self))[rows])
        return Numerals(self.numbers[rows], lambda: self.cells().take(rows), self.note, texts)


@dataclass(frozen=True, eq=False)
class Ids:
    """Many words that are known to be nearly all different. They are seldom wanted, so they wait too."""

    rows: int
    opened: Callable[[], Cells | Column]
    """Gives the cells of a text, or the column of a typed source."""
    last: str = ""

    def __len__(self) -> int:
        return self.rows

    def take(self, rows: Rows) -> "Ids":
        """The cells of some rows."""
        return Ids(len(np.empty(self.rows, bool)[rows]), lambda: self.opened().take(rows))

    def cells(self) -> Cells:
        """The cells, if the source is a text."""
        return cast(Cells, self.opened())


@dataclass(frozen=True, eq=False)
class Verbatim(Column):
    """A numeric column whose words are its source's own: `1.50`, or all the digits of a long integer."""

    spelled: Callable[[], Column]
    texts: Callable[[], Any] | None = None
    """As in `Numerals`."""

    def discrete(self) -> Column:
        return self.spelled().renamed(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its source stays behind when it is pickled."""
        return Column, (self.attribute, self.data)

    def take(self, rows: Rows) -> Column:
        return Verbatim(self.attribute, self.data[rows], lambda: self.spelled().take(rows))


Untyped = Cells | Numerals | Ids
Field = Untyped | Column
"""A column of a source. It is a `Column` if the source declares its type."""


def cells_in(source: Untyped) -> Cells:
    """A column's text."""
    return source if isinstance(source, Cells) else source.cells()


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
