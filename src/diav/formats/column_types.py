"""The types that a user can state for a column, and the error that asks for one."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from diav.core.errors import CellError, unknown

TYPES = {
    "words": "words, whatever they look like",
    "number": "numbers",
    "number:point": "numbers such as 1,234.5",
    "number:comma": "numbers such as 1.234,5",
    "date": "dates",
    "date:dmy": "dates with the day first",
    "date:mdy": "dates with the month first",
    "date:ymd": "dates with the year first",
    "time": "times, or durations",
    "time:hm": "times in which 02:55 is hours and minutes",
    "time:ms": "times in which 02:55 is minutes and seconds",
}
"""Each type with its meaning. In `date:dmy:1920`, years of two digits run from 1920 to 2019."""
_DECIMAL_MARKS = {"point": ".", "comma": ","}


class ColumnType(NamedTuple):
    """What a user says that a column holds. Whatever is left empty is inferred."""

    kind: str = ""
    """`words`, `number`, `date` or `time`."""
    decimal: str = ""
    order: str = ""
    first_year: int = 0

    @classmethod
    def parse(cls, text: object) -> "ColumnType":
        """The type that text such as `date:dmy` names."""
        name, first_year = str(text).strip().lower(), 0
        if century := re.fullmatch(r"(date.*):([12][0-9]{3})", name):
            name, first_year = century[1], int(century[2])
        if name not in TYPES:
            raise unknown("a type of column", str(text), list(TYPES))
        kind, _, detail = name.partition(":")
        if kind == "number":
            return cls(kind, decimal=_DECIMAL_MARKS.get(detail, ""))
        return cls(kind, order=detail, first_year=first_year)


class AmbiguousColumn(CellError):
    """A column that could be read in several ways. Stating one of the `types` for it settles that."""

    def __init__(self, doubt: str, row: int = 0, name: str = "", types: Sequence[str] = ()) -> None:
        flags = " or ".join(f"--type {shlex.quote(f'{name}={type}')}" for type in types)
        remedy = f" Say which with {flags} (types= in Python), or leave the column out." if types else ""
        super().__init__(doubt + remedy, row)
        self.doubt, self.name, self.types = doubt, name, tuple(types)
