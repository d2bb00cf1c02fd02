"""Where examples stand in the file or the frame that they were read from.

diav tidies cells as it reads them, but another library's model must get them as its user read them.
With these records, `audit.user_frame` has pandas read the same rows again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """A table that pandas can read, and how diav found it laid out."""

    format: Literal["text", "workbook", "parquet", "frame"]
    places: Mapping[str, int | str]
    """For each of diav's column names, its position in the table or, in Parquet, its name there."""
    n_rows: int
    """The rows that diav kept."""
    content: Any = None
    """The file's absolute `Path`, the bytes of a pipe, or the frame."""
    stamp: tuple[int, ...] = ()
    """The sizes and times of change that the path's files had when they were read."""
    width: int = 0
    """The columns of a text or a worksheet, empty ones included."""
    first_line: int = 1
    """The line of the header or, without one, of the first row. Titles stand above it."""
    has_header: bool = True
    skipped: tuple[int, ...] = ()
    """The rows of units, totals and repeated headers, counted from 0 among the filled rows of the body."""
    separator: str = ","
    decimal: str | None = None
    sheet: str = ""
    first_column: int = 0
    """The empty columns to the left of a worksheet's table."""

    def renamed(self, names: Mapping[str, str]) -> "Source":
        """The same source, after diav has given its columns other names."""
        return replace(self, places={names[name]: place for name, place in self.places.items()})


class SourceRows(NamedTuple):
    """The rows of a source that some examples are."""

    source: Source
    columns: Mapping[str, Column]
    """All its rows as diav read them, to tell which of the examples' columns have been changed since."""
    rows: NDArray[np.intp] | None = None
    """Positions in those columns, or `None` for all."""

    def __repr__(self) -> str:
        return f"<rows of a {self.source.format} source>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled model or a job must not carry the whole table along, so this unpickles as `None`."""
        return type(None), ()

    @property
    def n_rows(self) -> int:
        """How many they are."""
        return self.source.n_rows if self.rows is None else len(self.rows)

    def take(self, rows: NDArray[Any] | slice) -> "SourceRows":
        """Some of them, given as positions, a mask or a slice."""
        if self.rows is not None:
            return self._replace(rows=self.rows[rows])
        if isinstance(rows, slice):
            return self._replace(rows=np.arange(*rows.indices(self.n_rows)))
        given = np.asarray(rows)
        return self._replace(rows=np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp))

    def holds(self, column: Column) -> bool:
        """Whether a column still has the values that were read from these rows."""
        read = self.columns.get(column.name)
        if read is None or read.is_numeric != column.is_numeric:
            return False
        data = read.data if self.rows is None else read.data[self.rows]
        if read.attribute.values != column.attribute.values:  # A space may list them in another order.
            codes = map(column.attribute.vocabulary.find, read.attribute.values)
            data = np.array([*(-2 if code is None else code for code in codes), -1])[data]
        return np.array_equal(data, column.data, equal_nan=True)
