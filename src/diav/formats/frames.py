"""Data frames and arrays: pandas, polars, Arrow, NumPy and lists. Their text is taken as it is."""

import datetime
import numbers
import sys
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from itertools import chain
from typing import Any, cast
from uuid import UUID

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.attribute import Kind
from diav.core.column import EXACT, FEW_WHOLE_NUMBERS, Column, code_type, distinct_numbers, looked_up
from diav.core.errors import DiavError
from diav.core.examples import Examples, Origin
from diav.core.moments import in_utc
from diav.core.words import number_text
from diav.formats import dates
from diav.formats.cells import Cells, Ids, Numerals, Verbatim, check_width, distinct_names
from diav.formats.infer import in_natural_order
from diav.formats.sheet import Sheet, class_column
from diav.jit.progress import report
from diav.jit.threads import parallel_map

LONG = 4096
"""From this many rows on, Arrow's hashing repays what it costs to start."""

Typed = Column | Numerals | Ids


class CellTypeError(DiavError, TypeError):
    """A cell that is neither text nor a number. scikit-learn expects a `TypeError` for it."""


def from_frame(
    X: Any, y: Any = None, weights: ArrayLike | None = None, names: Sequence[object] | None = None
) -> Examples:
    """Examples with every column of `X` as an attribute, and the classes `y`.

    `names` replace the frame's own. An array's columns are otherwise `x0`, `x1` and so on.
    """
    own_names, series = named_series(X)
    if names is not None and len(names) != len(series):
        raise DiavError(f"the table has {len(series)} columns, but {len(names)} are expected.")
    given = own_names if names is None else names
    labels = column_names(given, len(series))
    columns = _each(column_from, labels, series)
    target = None
    if y is not None:
        name = str(getattr(y, "name", None) or "class")
        target, _ = class_column(name, _typed(name, y))
    return Examples(
        tuple(columns),
        target,
        None if weights is None else np.asarray(weights, np.float64),
        origin=Origin(columns=tuple(labels), has_header=given is not None),
    )


def column_from(name: str, values: Any) -> Column:
    """A column from a series, an array or a list."""
    typed = _typed(name, values)
    if isinstance(typed, Ids):
        return cast(Column, typed.opened())
    return typed if isinstance(typed, Column) else typed.column(name)


def frame_sheet(frame: Any) -> Sheet:
    """A frame or an array as a sheet."""
    own_names, series = named_series(frame)
    names = column_names(own_names, len(series))
    fields = dict(zip(names, _each(_typed, names, series), strict=True))
    return Sheet(
        fields,
        Origin(has_header=own_names is not None),
        header=[*map(str, () if own_names is None else own_names)],
    )


def column_names(given: Sequence[object] | None, count: int) -> list[str]:
    """Distinct names as text, made up from positions if none are given."""
    check_width(count)
    return [f"x{at}" for at in range(count)] if given is None else distinct_names(map(str, given))


def _each(convert: Any, names: list[str], series: list[Any]) -> list[Any]:
    def task(at: int) -> Any:
        if long:
            report("reading", at / len(names))
        return convert(names[at], series[at])

    long = bool(series) and len(series[0]) >= LONG
    return parallel_map(task, range(len(names)), long and len(series[0]) >= 8 * LONG)


def library_of(value: object) -> str:
    """The library that a table or a column comes from."""
    known = ("pandas", "polars", "pyarrow", "numpy", "builtins")
    libraries = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next(library for library in libraries if library in known)


def named_series(table: Any) -> tuple[Sequence[object] | None, list[Any]]:
    """A table's column names, if it has any, and its columns."""
    library = library_of(table)
    # narwhals refuses the repeated names that pandas allows, and has no type for its mixed columns.
    if library == "pandas" and table.ndim == 2:
        return list(table.columns), [series for _, series in table.items()]
    if library == "pyarrow" and hasattr(table, "column_names"):
        return table.column_names, table.columns
    if hasattr(table, "toarray"):
        raise CellTypeError("sparse matrices are not supported. Convert with .toarray().")
    if isinstance(table, list) and table and all(isinstance(row, dict) for row in table):
        table = {name: [row.get(name) for row in table] for name in dict.fromkeys(chain.from_iterable(table))}
    if isinstance(table, dict):
        if not all(hasattr(values, "__len__") and not isinstance(values, str) for values in table.values()):
            raise DiavError('a dict must hold a list for each column. Write one row as {"age": [31]}.')
        return list(table), list(table.values())
    if library != "numpy" and not isinstance(table, list | tuple):
        import narwhals

        frame = narwhals.from_native(table, pass_through=True)
        frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
        if isinstance(frame, narwhals.DataFrame):
            return frame.columns, [series.to_native() for series in frame.iter_columns()]
    array = _array(table)
    if array.dtype.names:
        return array.dtype.names, [array[name] for name in array.dtype.names]
    if array.ndim != 2:
        raise DiavError(
            f"expected a 2D table with rows of equal length, but its shape is {array.shape}. "
            "Reshape your data."
        )
    return None, list(array.T)


def _array(values: Any) -> NDArray[Any]:
    if hasattr(values, "mask") and isinstance(values, np.ndarray):
        values = values.tolist()
    # Left to itself, NumPy would turn the numbers of a mixed list into text.
    return np.asarray(values, object if isinstance(values, list | tuple) else None)


def _typed(name: str, values: Any) -> Typed:
    library = library_of(values)
    if library == "pandas" and values.ndim == 1:
        return _from_pandas(name, getattr(values, "array", values))
    if library == "polars" and hasattr(values, "dtype") and str(values.dtype) != "Object":
        # The order of a polars Categorical is an accident of its rows. An Enum's is declared.
        return from_arrow(name, values.to_arrow(), declared=str(values.dtype).startswith("Enum"))
    if library == "pyarrow" and hasattr(values, "type"):
        return from_arrow(name, values)
    array = _array(values)
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        raise DiavError(
            f"{name!r} should be a 1d array with one value a row, but its shape is {array.shape}."
        )
    return _from_numpy(name, array.reshape(-1))


def _from_pandas(name: str, array: Any) -> Typed:
    dtype = array.dtype
    if dtype.name == "category":
        return _categories(name, dtype.categories.tolist(), array.codes, dtype.ordered)
    if hasattr(dtype, "numpy_dtype") and dtype.name == dtype.numpy_dtype.name:
        return _from_numpy(name, np.asarray(array))
    if getattr(dtype, "storage", None) == "python":
        return _from_numpy(name, np.asarray(array))
    if dtype.name.startswith(("period", "interval")):
        return _from_pandas(name, array.astype("category").as_ordered())
    if dtype.kind in "Mm" or hasattr(array, "__arrow_array__"):
        import pyarrow

        return from_arrow(name, pyarrow.array(array))
    return _from_numpy(name, np.asarray(array))


def from_arrow(name: str, array: Any, declared: bool = True) -> Typed:
    """An Arrow array as a field. A dictionary keeps its order if that is `declared`."""
    import pyarrow as pa

    from diav.formats import arrow, arrow_text

    def items() -> tuple[list[Any], NDArray[Any]]:
        values, codes = arrow.coded(array)
        return values.to_pylist(), codes

    kind = array.type
    if pa.types.is_dictionary(kind) and declared:
        return _categories(name, *items(), kind.ordered)
    # Integers that are short or few are quickest as they are. Others become floats in Arrow's memory.
    whole = pa.types.is_integer(kind) and not array.null_count
    if whole and (len(array) < 8 * LONG or len(array[:64].unique()) <= FEW_WHOLE_NUMBERS):
        return _from_numpy(name, arrow.to_numpy(array, arrow.layout(kind)))
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        floats = arrow.to_numpy(array, arrow.layout(kind), np.nan, np.float64)
        if pa.types.is_integer(kind) and _are_long(floats):
            return _long_integers(name, arrow.to_numpy(array, arrow.layout(kind)), np.isnan(floats))
        return Numerals(floats, lambda: _cells(*items()))
    if pa.types.is_date32(kind):
        return from_arrow(name, array.cast(pa.timestamp("s")))
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        layout = f"{'datetime' if pa.types.is_timestamp(kind) else 'timedelta'}64[{kind.unit}]"
        return _from_numpy(name, arrow.to_numpy(array, layout, "NaT"))
    if arrow.is_text(array):
        if len(array) >= LONG and arrow_text.are_ids(array):
            return Ids(len(array), lambda: in_natural_order(name, *items()))
        return in_natural_order(name, *items())
    try:
        return _from_objects(name, *items())
    except pa.ArrowNotImplementedError:
        return _from_objects(name, array.to_pylist(), np.arange(len(array)))


def _are_long(numbers: NDArray[Any]) -> bool:
    return bool(np.fmax.reduce(numbers, initial=0) >= EXACT or np.fmin.reduce(numbers, initial=0) <= -EXACT)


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
    return Verbatim(Column.from_numbers(name, floats).attribute, floats, spelled)


def _from_numpy(name: str, array: NDArray[Any]) -> Typed:
    kind = array.dtype.kind
    if kind == "c":
        raise DiavError(f"Complex data not supported: {name!r}. Split it into two real columns.")
    if kind in "iuf":
        array = np.ascontiguousarray(array)
        if kind != "f" and array.itemsize == 8 and _are_long(array):
            return _long_integers(name, array, np.zeros(len(array), bool))
        return Numerals(array, lambda: _cells(*_distinct(array)))
    if kind == "M":
        return Numerals(dates.date_numbers(array), lambda: _cells(*_distinct(array)), dates.NOTE)
    if kind == "m":
        return _from_numpy(name, array / np.timedelta64(1, "s"))
    if kind not in "bUS":
        array = array.astype(object, copy=False)
        if len(array) >= LONG and len(set(map(id, array[:LONG:4]))) > LONG // 16:
            return _from_unshared_objects(name, array)
    return _from_objects(name, *_distinct(array))


def _from_unshared_objects(name: str, array: NDArray[Any]) -> Typed:
    import pyarrow as pa

    try:
        return from_arrow(name, pa.array(array, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return _from_objects(name, array.tolist(), np.arange(len(array)))


def _distinct(array: NDArray[Any]) -> tuple[list[Any], NDArray[Any]]:
    """Distinct items and each row's position among them. Objects are told apart by their addresses."""
    keys = np.frombuffer(array.tobytes(), np.intp) if array.dtype == object else array
    codes: NDArray[Any]
    if len(array) < LONG:
        _, rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    else:
        from diav.formats.arrow import hashed

        distinct, codes = hashed(keys)
        rows = np.empty(len(distinct), np.intp)
        early = codes[:LONG] if codes[:LONG].max() == len(rows) - 1 else codes
        rows[early] = np.arange(len(early))
    return list(array[rows]), codes


def _from_objects(name: str, items: list[Any], codes: NDArray[Any]) -> Typed:
    if set(map(type, items)) <= {str}:
        return in_natural_order(name, items, codes)
    known = [None if is_missing(item) else item for item in items]
    kinds = set(map(type, known)) - {type(None)}
    if kinds and all(issubclass(kind, numbers.Real | Decimal) for kind in kinds) and bool not in kinds:
        return _from_numbers(name, [*known, None], codes)
    if kinds and all(issubclass(kind, datetime.date | np.datetime64) for kind in kinds):
        moments = [in_utc(item) if isinstance(item, datetime.datetime) else item for item in known]
        return Numerals(dates.date_numbers([*moments, None])[codes], lambda: _cells(known, codes), dates.NOTE)
    for kind in kinds:
        if not issubclass(kind, _SCALARS):
            raise CellTypeError(
                f"{name!r} holds a {kind.__name__}, but each argument must be a string or a number. "
                "Convert the column, or leave it out."
            )
    return in_natural_order(name, [None if item is None else cell_text(item) for item in known], codes)


def _from_numbers(name: str, items: list[Any], codes: NDArray[Any]) -> Typed:
    """Python's numbers, the last of which is `None`."""
    if any(isinstance(item, int | np.integer) and not -EXACT < item < EXACT for item in items):
        if all(item is None or item % 1 == 0 for item in items):
            gaps = np.array([item is None for item in items])
            return _long_integers(
                name, np.array([int(item or 0) for item in items], object)[codes], gaps[codes]
            )
        items = [
            float(Decimal(item)) if isinstance(item, int) else item for item in items
        ]  # May be infinite.
    return Numerals(looked_up(np.array(items, np.float64), codes), lambda: _cells(items[:-1], codes))


_SCALARS = (
    str,
    bytes,
    numbers.Real,
    Decimal,
    np.bool_,
    np.datetime64,
    datetime.date,
    datetime.time,
    datetime.timedelta,
    Enum,
    UUID,
)


def is_missing(item: object) -> bool:
    """Whether a cell holds None, NaN or one of their like."""
    if isinstance(item, float | np.floating | np.datetime64):
        return bool(item != item)
    if isinstance(item, Decimal):
        return item.is_nan()
    pandas = sys.modules.get("pandas")
    return item is None or (pandas is not None and (item is pandas.NA or item is pandas.NaT))


def _categories(name: str, categories: list[Any], codes: NDArray[Any], ordered: bool) -> Column:
    merged = Cells.of([cell_text(category) for category in categories])
    if len(merged.words) < len(categories):
        codes = looked_up(np.append(merged.codes, -1).astype(code_type(len(categories))), codes)
    return Column.from_codes(name, merged.words, codes, Kind.ORDERED if ordered else Kind.NOMINAL)


def _cells(items: list[Any], codes: NDArray[Any]) -> Cells:
    words = ["" if is_missing(item) else cell_text(item) for item in items]
    if (codes < 0).any():
        words, codes = [*words, ""], np.where(codes < 0, np.int32(len(words)), codes)
    merged = Cells.of(words)
    return Cells(merged.words, merged.codes[codes])


def cell_text(item: object) -> str:
    """A typed cell as a person would write it."""
    if isinstance(item, float | np.floating):
        return number_text(float(item))
    if type(item) is int and item.bit_length() > 2000:  # `str` refuses thousands of digits.
        return str(Decimal(item))
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace")
    if isinstance(item, np.datetime64):
        item = item.astype("datetime64[us]").item()
    return str(item).removesuffix(" 00:00:00") if isinstance(item, datetime.datetime) else str(item)
