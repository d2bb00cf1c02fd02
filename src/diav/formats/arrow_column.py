"""A column that stays in Arrow until it is wanted, and the plain cases that need no Python object a cell.

`plain_numbers` and `plain_dates` give just what the schema's formats would, or else nothing.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diav.core.column import code_type, looked_up
from diav.core.errors import extra
from diav.core.moments import moment_numbers
from diav.core.schema.cells import means_no_quantity
from diav.core.schema.dates import split_date
from diav.core.words import to_number
from diav.formats import arrow
from diav.formats.cells import Cells, Rows

_PIECE = 1 << 16
"""So many cells are converted at a time, which stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class ArrowColumn:
    """An Arrow array, which is written back just as it is."""

    array: Any
    untyped: bool = False
    """Whether it comes from a file of text, which cannot say whether `12` is a number."""
    declaration: Any = None
    """The Arrow field that its source declares. That tells categories from a file whose repetitive text was
    read as a dictionary."""

    def __len__(self) -> int:
        return len(self.array)

    def at(self, row: int) -> Any:
        """One row's cell."""
        return self.array[row].as_py()

    def take(self, rows: Rows) -> "ArrowColumn":
        """The cells of some rows, given as a slice or as positions."""
        some = self.array[rows] if isinstance(rows, slice) else self.array.take(arrow.from_numpy(rows))
        return replace(self, array=some)

    def cells(self) -> Cells:
        """Its distinct items, and each row's."""
        if self.is_nested:
            return Cells.of([None if cell is None else str(cell) for cell in self.array.to_pylist()])
        array = self.array
        if isinstance(array.type, pa.BaseExtensionType):
            if not self.period:
                return Cells.of(array.to_pylist())
            array = array.cast(array.type.storage_type)
        values, codes = arrow.coded(array)
        items = values.to_pylist()
        if frequency := self.period:
            items = [extra("pandas", "pandas").Period(ordinal=item, freq=frequency) for item in items]
        if codes.min(initial=0) < 0:
            items.append(None)
            codes = looked_up(np.arange(len(items), dtype=code_type(len(items))), codes)
        cells = Cells(items, codes, self.untyped)
        return cells.take(slice(None)) if pa.types.is_dictionary(array.type) else cells  # Some may be unused.

    @property
    def is_nested(self) -> bool:
        """Whether it holds lists or records."""
        return bool(pa.types.is_nested(self.array.type))

    @property
    def is_category(self) -> bool:
        """Whether its source declares it as a dictionary, whose values have an order."""
        return self.declaration is not None and bool(pa.types.is_dictionary(self.declaration.type))

    @property
    def period(self) -> str:
        """Its frequency, if its integers are pandas' periods. Arrow knows those once pandas has used them."""
        if getattr(self.array.type, "extension_name", "") == "pandas.period":
            return str(self.array.type.freq)
        metadata = (self.declaration is not None and self.declaration.metadata) or {}
        if metadata.get(b"ARROW:extension:name") == b"pandas.period":
            return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
        return ""

    @property
    def is_text(self) -> bool:
        """Whether it holds strings, one after another."""
        return arrow.is_text(self.array)

    def hashed(self) -> "Cells | ArrowColumn":
        """Its cells, unless they are so many different ones that Arrow had better go on holding them."""
        values, codes = arrow.coded(self.array)
        return (
            self
            if len(values) > max(500, len(self) // 50)
            else Cells(values.to_pylist(), codes, self.untyped)
        )

    def may_hold(self, word: str) -> NDArray[np.bool_]:
        """The rows of text that could hold a word, going by their last byte, which is quick to look at."""
        ending = word.encode()[-1:] or b"\xa0"  # A no-break space ends in that byte.

        def ends_so(texts: Any) -> NDArray[np.bool_]:
            bounds, data = arrow.text_buffers(texts)
            last = data.take(bounds[1:] - 1, mode="clip") if len(data) else np.zeros(len(texts), np.uint8)
            return np.asarray((bounds[1:] == bounds[:-1]) | (last == ending[0]) | (last <= ord(" ")))

        return np.concatenate([np.zeros(0, bool), *map(ends_so, arrow.chunks_of(self.array))])

    def plain_numbers(self, decimal: str) -> NDArray[np.float64] | None:
        """Its text as numbers, if each cell is missing or a numeral with no mark but `decimal`.

        Digits that would lose something as a number, such as `007`, are not plain.
        """
        return self._converted(lambda texts: _numbers(texts, decimal))

    def plain_dates(self) -> NDArray[np.float64] | None:
        """Its text as seconds since 1970, if each cell is missing or in the first one's form of ISO 8601."""
        return self._converted(_dates)

    def _converted(self, convert: Callable[[Any], NDArray[np.float64] | None]) -> NDArray[np.float64] | None:
        numbers, start = arrow.empty(len(self), np.float64), 0
        for texts in self._pieces():
            try:
                converted = convert(texts)
            except pa.ArrowInvalid:
                return None
            if converted is None:
                return None
            numbers[start : start + len(texts)] = converted
            start += len(texts)
        return numbers

    def _pieces(self) -> list[Any]:
        chunks = arrow.chunks_of(self.array)
        return [chunk[at : at + _PIECE] for chunk in chunks for at in range(0, len(chunk), _PIECE)]

    def count_distinct(self) -> int:
        """At least how many different cells its text has, going by their first and last 16 bytes."""
        hashes = np.sort(np.concatenate([*map(_fingerprints, self._pieces())]))
        return int(np.count_nonzero(hashes[1:] != hashes[:-1])) + 1


class _Ends:
    """Text without spaces around it, and each cell's first and last byte (arbitrary if it is empty)."""

    def __init__(self, texts: Any) -> None:
        self._look_at(texts)
        if ord(" ") in (self.first.min(), self.last.min()):
            import pyarrow.compute as pc

            self._look_at(pc.ascii_trim_whitespace(texts))

    def _look_at(self, texts: Any) -> None:
        self.texts, (self.bounds, data) = texts, arrow.text_buffers(texts)
        self.data = data if len(data) else np.zeros(1, np.uint8)
        edges = self.bounds.astype(np.intp)
        self.starts, self.lengths = edges[:-1], np.diff(self.bounds)
        self.first = self.data.take(self.starts, mode="clip")
        self.last = self.data.take(edges[1:] - 1, mode="clip")

    def words(self, rows: NDArray[np.intp]) -> list[str]:
        return self.texts.take(arrow.from_numpy(rows)).unique().drop_null().to_pylist() if len(rows) else []

    def with_nulls(self, suspect: NDArray[np.bool_]) -> Any:
        """The text with nulls for missing values, unless a suspect cell is neither missing nor a number."""
        missing = (self.lengths == 0) | arrow.nulls(self.texts)
        if len(rows := np.flatnonzero(suspect & ~missing)):
            distinct, codes = arrow.coded(self.texts.take(arrow.from_numpy(rows)))
            words = distinct.to_pylist()
            if not all(means_no_quantity(word) or to_number(word) is not None for word in words):
                return None
            missing[rows] = np.array([*map(means_no_quantity, words)])[codes]
        buffers = [arrow.validity(missing), pa.py_buffer(self.bounds), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(self.texts.type, len(missing), buffers)


def _numbers(texts: Any, decimal: str) -> NDArray[np.float64] | None:
    if decimal != ".":
        bounds, data = arrow.text_buffers(texts)
        own = data[bounds[0] : bounds[-1]]
        if (own == ord(".")).any():
            return None
        pointed = own + (own == ord(",")) * np.uint8(ord(".") - ord(",")) if decimal == "," else own
        buffers = [arrow.validity(arrow.nulls(texts)), *map(pa.py_buffer, (bounds - bounds[0], pointed))]
        texts = pa.Array.from_buffers(texts.type, len(texts), buffers)
    cells = _Ends(texts)
    if (known := cells.with_nulls(cells.last - np.uint8(ord("0")) > 9)) is None:
        return None
    numbers = arrow.to_numpy(known.cast(pa.float64()), np.float64, np.nan)
    zeros = np.flatnonzero((cells.first == ord("0")) & (cells.lengths > 1))
    padded = zeros[cells.data[cells.starts[zeros] + 1] != ord(".")]
    long = np.flatnonzero(cells.lengths > 15)
    suspects = cells.words(np.append(padded, long[abs(numbers[long]) >= 1e14]))
    return None if any(word.lstrip("+-").isdigit() for word in suspects) else numbers


def _dates(texts: Any) -> NDArray[np.float64] | None:
    cells = _Ends(texts)
    if (known := cells.with_nulls(cells.lengths < len("2024-01-31"))) is None:
        return None
    if known.null_count == len(known):
        return np.full(len(known), np.nan)
    first = known[int(arrow.nulls(known).argmin())].as_py()
    if (written := split_date(first)) is None:
        return None
    has_zone = "zones" in written.forms or first.endswith("Z")
    moments = known.cast(pa.timestamp("us", "UTC" if has_zone else None))
    return moment_numbers(arrow.to_numpy(moments, "datetime64[us]", "NaT"))


def _fingerprints(texts: Any) -> NDArray[np.uint64]:
    """A hash of each cell's first and last 16 bytes."""
    bounds, data = arrow.text_buffers(texts)
    padded = np.concatenate([data[bounds[0] : bounds[-1]], np.zeros(8, np.uint8)])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
    starts, lengths = (bounds[:-1] - bounds[0]).astype(np.intp), np.diff(bounds).astype(np.intp)
    masks = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    hashes = eights[starts] & masks.take(lengths, mode="clip")
    if (long := lengths > 8).any():
        rest = np.maximum(lengths - 8, 0)
        for skipped in (rest, np.minimum(rest, 8), np.maximum(rest - 8, 0))[: 3 if rest.max() > 8 else 1]:
            hashes = (hashes ^ hashes >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            hashes += eights[starts + skipped] * long
    return np.asarray(hashes)
