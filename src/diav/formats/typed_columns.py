"""Columns of a source that has types of its own: a frame, Parquet or a workbook. Nothing is inferred."""

import datetime
import numbers
from decimal import Decimal
from enum import Enum
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import (
    EXACT,
    FEW_WHOLE_NUMBERS,
    Column,
    code_type,
    distinct_numbers,
    looked_up,
    quantities_at,
)
from diav.core.errors import DiavError
from diav.core.moments import in_utc, moment_numbers
from diav.core.schema.cells import cell_text, is_missing
from diav.formats.cells import LONG, Cells, Field, cells_in
from diav.formats.word_inference import in_natural_order

if TYPE_CHECKING:
    from diav.formats.arrow_column import ArrowColumn

_SCALARS = (
    *(str, bytes, numbers.Real, Decimal, np.bool_, np.datetime64),
    *(datetime.date, datetime.time, datetime.timedelta, Enum, UUID),
)


class CellTypeError(DiavError, TypeError):
    """A cell that is neither text nor a number. scikit-learn expects a `TypeError` for it."""


def as_it_is(name: str, field: Field) -> Column:
    """The column in its declared type, or else as words."""
    declared = declared_column(name, field)
    return words_column(name, cells_in(field)) if declared is None else declared


def declared_column(name: str, field: Field) -> Column | None:
    """The numbers, dates or categories that a source declares. Text and mixtures give nothing."""
    if isinstance(field, Column):
        return field.renamed(name)
    if field.untyped:
        return None
    return _from_items(name, field) if isinstance(field, Cells) else _from_arrow(name, field)


def has_zones(field: Field) -> bool:
    """Whether a source declares a time zone for a column's moments."""
    if isinstance(field, Cells):
        return any(getattr(item, "tzinfo", None) for item in field.items)
    return not isinstance(field, Column) and getattr(field.array.type, "tz", None) is not None


def words_column(name: str, cells: Cells) -> Column:
    """A column with a word for each different cell."""
    if set(map(type, cells.items)) <= {str, type(None)}:
        return in_natural_order(name, cells.items, cells.codes)
    words = [None if is_missing(item) else cell_text(item) for item in cells.items]
    for item, word in zip(cells.items, words, strict=True):
        if word is not None and not isinstance(item, _SCALARS):
            raise CellTypeError(
                f"{name!r} holds a {type(item).__name__}, but each argument must be a string or a number. "
                "Convert the column, or leave it out."
            )
    return in_natural_order(name, words, cells.codes)


def category_column(name: str, categories: list[Any], codes: NDArray[Any], ordered: bool) -> Column:
    """A column with its categories in their declared order."""
    words = [None if is_missing(category) else cell_text(category) for category in categories]
    position = {word: at for at, word in enumerate(dict.fromkeys(word for word in words if word is not None))}
    if len(position) < len(words):
        table = [-1 if word is None else position[word] for word in [*words, None]]
        codes = looked_up(np.array(table, code_type(len(position))), codes)
    return Column.from_codes(name, list(position), codes, Kind.ORDERED if ordered else Kind.NOMINAL)


def are_long(numbers: NDArray[Any]) -> bool:
    """Whether floats might not hold some integers exactly."""
    return bool(np.fmax.reduce(numbers, initial=0) >= EXACT or np.fmin.reduce(numbers, initial=0) <= -EXACT)


def array_column(name: str, array: NDArray[Any]) -> Column:
    """A NumPy array of numbers, moments or durations as a column. Durations are seconds."""
    if array.dtype.kind == "M":
        return Column.from_numbers(name, moment_numbers(array), dated=True)
    if array.dtype.kind == "m":
        return Column.from_numbers(name, array / np.timedelta64(1, "s"))
    return Column.from_numbers(name, np.ascontiguousarray(array))


def _from_arrow(name: str, field: "ArrowColumn") -> Column | None:
    import pyarrow as pa

    from diav.formats import arrow

    array, kind = field.array, field.array.type
    if field.is_category:
        values, codes = arrow.coded(array)
        return category_column(name, values.to_pylist(), codes, kind.ordered)
    is_coded_text = pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string())
    if field.is_text or is_coded_text or field.is_nested:
        return None
    if field.period:
        return _from_items(name, field.cells())
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        # Integers that are short or few are quickest as they are. Others become floats in Arrow's memory.
        is_whole = pa.types.is_integer(kind) and not array.null_count
        stays_whole = is_whole and (len(array) < 8 * LONG or len(array[:64].unique()) <= FEW_WHOLE_NUMBERS)
        values = arrow.to_numpy(array, arrow.layout(kind), np.nan, None if stays_whole else np.float64)
        if pa.types.is_integer(kind) and kind.byte_width == 8 and are_long(values):
            return _long_integers(name, arrow.to_numpy(array, arrow.layout(kind)), np.isnan(values))
        return array_column(name, values)
    if pa.types.is_date(kind):
        array = array.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(array.type) or pa.types.is_duration(kind):
        layout = f"{'timedelta' if pa.types.is_duration(kind) else 'datetime'}64[{array.type.unit}]"
        return array_column(name, arrow.to_numpy(array, layout, "NaT"))
    return _from_items(name, field.cells())


def _from_items(name: str, cells: Cells) -> Column | None:
    if set(map(type, cells.items)) <= {str, type(None)}:
        return None
    items = [None if is_missing(item) or (type(item) is str and not item) else item for item in cells.items]
    kinds = set(map(type, items)) - {type(None)}

    def are_all(kind: Any) -> bool:
        return bool(kinds) and all(issubclass(own, kind) for own in kinds)

    if are_all(numbers.Real | Decimal) and bool not in kinds:
        return _from_numbers(name, items, cells.codes)
    if are_all(datetime.date | np.datetime64):
        moments = [in_utc(item) if isinstance(item, datetime.datetime) else item for item in items]
        seconds = moment_numbers(np.array([*moments, None], "datetime64[s]"))
        return quantities_at(name, seconds, cells.codes, True, None)
    if are_all(datetime.timedelta):
        durations = [None if item is None else item.total_seconds() for item in items]
        return _from_numbers(name, durations, cells.codes)
    if {kind.__name__ for kind in kinds} == {"Period"}:
        periods = sorted(filter(None, items))
        rank = {period: at for at, period in enumerate(periods)}
        ranks = np.array([rank.get(item, -1) for item in items], code_type(len(periods)))
        return category_column(name, periods, looked_up(ranks, cells.codes), ordered=True)
    return None


def _from_numbers(name: str, items: list[Any], codes: NDArray[Any]) -> Column:
    """Python's numbers, with `None` for a missing one."""
    exact = (item for item in items if isinstance(item, int | np.integer | Decimal))
    if any(not -EXACT < item < EXACT for item in exact):
        if all(item is None or (abs(item) != float("inf") and item == int(item)) for item in items):
            gaps = np.array([item is None for item in items])
            return _long_integers(
                name, np.array([int(item or 0) for item in items], object)[codes], gaps[codes]
            )
        # An integer too large for a float becomes infinite.
        items = [float(Decimal(item)) if isinstance(item, int) else item for item in items]
    return quantities_at(name, np.array([*items, None], np.float64), codes, False, None)


def _long_integers(name: str, integers: NDArray[Any], gaps: NDArray[np.bool_]) -> Column:
    """Integers that floats cannot hold: words if rounding would merge any, unless they are measurements."""

    def spelled() -> Column:
        distinct, places = np.unique(integers[~gaps], return_inverse=True)
        codes = np.full(len(gaps), -1)
        codes[~gaps] = places
        return Column.from_codes(name, [*map(cell_text, distinct.tolist())], codes, Kind.ORDERED)

    try:
        floats = np.where(gaps, np.nan, integers.astype(np.float64))
    except OverflowError:
        return spelled()
    count = len(distinct_numbers(floats))
    # Times in nanoseconds hardly repeat, and lose nothing that matters if two close ones become equal.
    measured = count > max(100, np.count_nonzero(~gaps) / 2)
    if not measured and not FEW_WHOLE_NUMBERS < count == len(set(integers[~gaps].tolist())):
        return spelled()
    return Column.from_numbers(name, floats)
