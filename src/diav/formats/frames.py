"""Data frames and arrays as fields: pandas, polars, Arrow, NumPy and lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.column import Column, looked_up
from diav.core.errors import DiavError, listing
from diav.core.examples import Examples, Origin
from diav.formats.cells import LONG, Cells, Field, check_width, distinct_names
from diav.formats.inference import Context, infer_classes
from diav.formats.sheet import Sheet
from diav.formats.typed_columns import CellTypeError, are_long, array_column, as_it_is, category_column
from diav.jit.progress import report
from diav.jit.threads import parallel_map

T = TypeVar("T")


def from_frame(
    X: Any, y: Any = None, weights: ArrayLike | None = None, names: Sequence[object] | None = None
) -> Examples:
    """Examples with every column of `X` as an attribute, just as it is, and the classes `y`.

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
        name = class_name_of(y)
        target = infer_classes(name, field_of(name, y), Context(typed=True)).column
    return Examples(
        tuple(columns),
        target,
        None if weights is None else np.asarray(weights, np.float64),
        origin=Origin(columns=tuple(labels), has_header=given is not None),
    )


def class_name_of(y: Any) -> str:
    """The name of a class column: a series' own, if it has one."""
    return str(getattr(y, "name", None) or "class")


def training_rows(X: Any, types: Mapping[str, str] | None = None, class_name: str = "class") -> Examples:
    """The rows that an estimator learns from, read as a table is: without ids, and with dates as dates.

    `types` may also say that the class, which is no column of `X`, holds words.
    """
    sheet, types = frame_sheet(X), dict(types or {})
    if not sheet.fields:
        raise DiavError("X has 0 feature(s) (shape=(0, 0)) while a minimum of 1 is required. Add a column.")
    stated = [class_name] if class_name not in sheet.fields and types.pop(class_name, "") == "words" else []
    examples = sheet.with_types(types).examples(False)
    if not examples.columns:
        reasons = listing(f"{name!r} ({why})" for name, why in examples.origin.left_out.items())
        raise DiavError(f"every column is left out: {reasons}. Add another, or state one's type with types=.")
    origin = examples.origin
    return replace(examples, origin=replace(origin, inputs=origin.columns, stated=(*origin.stated, *stated)))


def column_from(name: str, values: Any) -> Column:
    """A column from a series, an array or a list."""
    return as_it_is(name, field_of(name, values))


def frame_sheet(frame: Any) -> Sheet:
    """A frame or an array as a sheet."""
    own_names, series = named_series(frame)
    names = column_names(own_names, len(series))
    fields = dict(zip(names, _each(field_of, names, series), strict=True))
    return Sheet(
        fields,
        Origin(has_header=own_names is not None),
        header=[*map(str, () if own_names is None else own_names)],
        context=Context(typed=True),
    )


def column_names(given: Sequence[object] | None, count: int) -> list[str]:
    """Distinct names as text, made up from positions if none are given."""
    check_width(count)
    return [f"x{at}" for at in range(count)] if given is None else distinct_names(map(str, given))


def _each(convert: Callable[[str, Any], T], names: list[str], series: list[Any]) -> list[T]:
    def task(at: int) -> T:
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


def field_of(name: str, values: Any) -> Field:
    """A series, an array or a list as a field."""
    library = library_of(values)
    if library == "pandas" and values.ndim == 1:
        return _from_pandas(name, getattr(values, "array", values))
    if library == "polars" and hasattr(values, "dtype"):
        kind = str(values.dtype)
        if kind == "Object" or kind.endswith("Int128"):  # Arrow has no such types.
            return _from_numpy(name, np.fromiter(values, object, len(values)))
        # The order of a polars Categorical is an accident of its rows. An Enum's is declared.
        return _from_arrow(values.to_arrow(), declared=kind.startswith("Enum"))
    if library == "pyarrow" and hasattr(values, "type"):
        return _from_arrow(values)
    array = _array(values)
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        raise DiavError(
            f"{name!r} should be a 1d array with one value a row, but its shape is {array.shape}."
        )
    return _from_numpy(name, array.reshape(-1))


def _from_pandas(name: str, array: Any) -> Field:
    dtype = array.dtype
    if dtype.name == "category":
        return category_column(name, dtype.categories.tolist(), array.codes, dtype.ordered)
    if hasattr(dtype, "numpy_dtype") and dtype.name == dtype.numpy_dtype.name:
        return _from_numpy(name, np.asarray(array))
    if getattr(dtype, "storage", None) == "python":
        return _from_numpy(name, np.asarray(array))
    if dtype.name.startswith(("period", "interval")):
        return _from_pandas(name, array.astype("category").as_ordered())
    if dtype.kind in "Mm" or hasattr(array, "__arrow_array__"):
        import pyarrow

        return _from_arrow(pyarrow.array(array))
    return _from_numpy(name, np.asarray(array))


def _from_arrow(array: Any, declared: bool = True) -> Field:
    """A dictionary keeps its order if that is `declared`."""
    import pyarrow as pa

    from diav.formats.arrow_column import ArrowColumn

    if pa.types.is_nested(array.type):
        return Cells(array.to_pylist(), np.arange(len(array)))
    if pa.types.is_string_view(array.type):
        array = array.cast(pa.large_string())
    return ArrowColumn(array, declaration=pa.field("", array.type) if declared else None)


def _from_numpy(name: str, array: NDArray[Any]) -> Field:
    kind = array.dtype.kind
    if kind == "c":
        raise DiavError(f"Complex data not supported: {name!r}. Split it into two real columns.")
    if kind in "iu" and array.itemsize == 8 and are_long(array):
        from diav.formats import arrow

        return _from_arrow(arrow.from_numpy(array))
    if kind in "iufMm":
        return array_column(name, array)
    if kind not in "bUS":
        array = array.astype(object, copy=False)
        if len(array) >= LONG and len(set(map(id, array[:LONG:4]))) > LONG // 16:
            return _from_unshared_objects(array)
    return _distinct(array)


def _from_unshared_objects(array: NDArray[Any]) -> Field:
    import pyarrow as pa

    try:
        return _from_arrow(pa.array(array, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return _with_text_merged(array.tolist(), np.arange(len(array)))


def _distinct(array: NDArray[Any]) -> Cells:
    """Objects are first told apart by their addresses, which is quick, and needs none to be hashable."""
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
    # In the order of their rows, which unlike that of their addresses is the same in every run.
    order = rows.argsort()
    return _with_text_merged(
        array[rows[order]].tolist(), looked_up(order.argsort().astype(codes.dtype), codes)
    )


def _with_text_merged(items: list[Any], codes: NDArray[Any]) -> Cells:
    """Cells in which equal text is one item. `True` and `1` are equal too, but stay apart."""
    keys = Cells.of([item if isinstance(item, str) else at for at, item in enumerate(items)])
    if len(keys.items) == len(items):
        return Cells(items, codes)
    return Cells(
        [key if isinstance(key, str) else items[key] for key in keys.items], looked_up(keys.codes, codes)
    )
