"""Filling the gaps of a table, which keeps its type."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.examples import Examples
from diav.core.moments import moment_number
from diav.core.schema.cells import cell_text, is_missing
from diav.formation.days import like
from diav.formation.hierarchy import Hierarchy
from diav.formation.stream import Record, as_records, components, is_number
from diav.formats.frames import column_from, library_of

Filling = tuple[NDArray[np.intp], list[Any]]


def impute(tree: Hierarchy, X: Any, node: int | None = None) -> Any:
    """A copy of a table, a dict or a list of dicts with each gap filled, and absent attributes added."""
    if (records := as_records(X)) is not None:
        filled = _records(tree, records, node)
        return filled[0] if isinstance(X, Mapping) else filled
    columns = {column.name: (column, series) for column, series in tree.encoder.columns(X)}
    changes = {}
    for name, (rows, values) in tree.fillings(X, node).items():
        # A value that is new to the hierarchy is no gap.
        wanted = columns[name][0].gaps()[rows] if name in columns else np.ones(len(rows), bool)
        wanted &= np.array([value is not None for value in values])
        series = columns[name][1] if name in columns else None
        if tree.encoder.fields[name].grain:
            values = _dates(values, [] if series is None else _listed(series))
        elif _holds_times(series):
            continue
        if wanted.any():
            changes[name] = rows[wanted], [values[at] for at in np.flatnonzero(wanted).tolist()]
    if isinstance(X, Examples):
        return _examples(X, changes)
    if library_of(X) == "pandas":
        return _pandas(X, list(columns), changes)
    length = max((len(column) for column, _ in columns.values()), default=0)
    cells = {
        name: _put(_listed(columns[name][1]) if name in columns else [None] * length, change)
        for name, change in changes.items()
    }
    return _other(X, list(columns), cells)


def _dates(values: list[Any], cells: Iterable[Any]) -> list[Any]:
    """Guessed dates in the type of a column's other cells."""
    sample = next((cell for cell in cells if not is_missing(cell)), None)
    return [like(value, sample) if isinstance(value, datetime) else value for value in values]


def _holds_times(series: Any) -> bool:
    """Whether a column's type has no room for the plain number that would be guessed."""
    kind = str(getattr(series, "dtype", getattr(series, "type", ""))).lower()
    return kind.startswith(("date", "time", "duration"))


def _records(tree: Hierarchy, records: Sequence[Record], node: int | None) -> list[dict[Any, Any]]:
    filled = [copy.copy(r) if isinstance(r, dict) else dict(r) for r in tree.matched(records)]
    for name, (rows, values) in tree.fillings(filled, node).items():
        dated = _dates(values, (record.get(name) for record in records))
        for row, value in zip(rows.tolist(), dated, strict=True):
            _set(filled[row], name, value)
    return list(map(dict, filled))


def _set(record: dict[Any, Any], name: str, value: Any) -> None:
    """Fill a gap in a record, or in a copy of its component."""
    for key, item in record.items():
        if str(key) == name:
            record[key] = value if is_missing(item) else item
            return
        parts = components(key, item) or []
        for at, (part_name, part) in enumerate(parts):
            if name.startswith(f"{part_name}."):
                filled = dict(part)
                _set(filled, name.removeprefix(f"{part_name}."), value)
                record[key] = filled if isinstance(item, dict) else [*item[:at], filled, *item[at + 1 :]]
                return
    if value is not None:
        record[name] = value


def _listed(series: Any) -> list[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(series, method):
            return list(getattr(series, method)())
    return list(series)


def _put(cells: list[Any], change: Filling) -> list[Any]:
    for row, value in zip(change[0].tolist(), change[1], strict=True):
        cells[row] = value
    return cells


def _examples(examples: Examples, changes: dict[str, Filling]) -> Examples:
    def filled(column: Column) -> Column:
        if column.name not in changes:
            return column
        rows, values = changes[column.name]
        if column.attribute.dated and all(isinstance(value, datetime) for value in values):
            numbers = _put(column.numbers().tolist(), (rows, list(map(moment_number, values))))
            return Column.from_numbers(column.name, numbers, dated=True)
        if column.attribute.numbers is not None and all(map(is_number, values)):
            return column_from(column.name, _put(column.numbers().tolist(), (rows, values)))
        words = _put(column.words(), (rows, list(map(cell_text, values))))
        return Column.from_words(column.name, words).like(column.attribute)

    given = {column.name for column in (*examples.columns, examples.target) if column is not None}
    added = [
        column_from(name, _put([None] * len(examples), changes[name]))
        for name in changes
        if name not in given
    ]
    target = None if examples.target is None else filled(examples.target)
    return replace(examples, columns=(*map(filled, examples.columns), *added), target=target)


def _pandas(frame: Any, names: list[str], changes: dict[str, Filling]) -> Any:
    import pandas

    frame = frame.copy()
    for name, (rows, values) in changes.items():
        if name not in names:
            frame[name] = _put([None] * len(frame), (rows, values))
            continue
        series = frame.iloc[:, names.index(name)].copy()
        if series.dtype.name == "category":
            new = [value for value in dict.fromkeys(values) if value not in series.cat.categories]
            series = series.cat.add_categories(new)
        elif series.dtype.kind in "iu" and all(map(is_number, values)):
            values = list(map(round, values))
        elif series.dtype.kind == "M":
            zoned = isinstance(series.dtype, pandas.DatetimeTZDtype)
            values = pandas.array(pandas.to_datetime(values, utc=zoned).astype(series.dtype))
        elif series.dtype.kind == "f" and all(map(is_number, values)):
            values = pandas.array(values, series.dtype)
        elif not (isinstance(series.dtype, pandas.StringDtype) and all(type(v) is str for v in values)):
            series = series.astype(series.dtype if series.dtype.kind == "b" else object)
        series.iloc[rows] = values
        frame.isetitem(names.index(name), series)
    return frame


def _other(X: Any, names: list[str], cells: dict[str, list[Any]]) -> Any:
    """A dict of columns, an array, a list of rows or a frame that narwhals knows, with new columns."""
    if isinstance(X, Mapping):
        keys = dict(zip(names, X, strict=True))
        return {**X, **{keys.get(name, name): column for name, column in cells.items()}}
    if isinstance(X, np.ndarray | list | tuple):
        numeric = all(is_number(cell) for column in cells.values() for cell in column)
        array = np.array(X, None if isinstance(X, np.ndarray) and numeric else object)
        for name, column in cells.items():
            array[:, names.index(name)] = column
        return array if isinstance(X, np.ndarray) else array.tolist()
    import narwhals

    frame = narwhals.from_native(X)
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    for name, column in cells.items():
        kind = frame.schema.get(name)
        if kind is not None and kind.is_integer() and all(map(is_number, column)):
            column = list(map(round, column))
        elif any(isinstance(cell, float) for cell in column):
            column = [float(cell) if is_number(cell) else cell for cell in column]
        series = narwhals.new_series(name, column, backend=frame.implementation)
        keeps = kind is not None and frame[name].null_count() < len(frame)
        frame = frame.with_columns(series.cast(kind) if keeps and kind else series)
    return frame.to_native()
