"""Reading the open table as the user says. A column that could be two things waits outside the examples."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from diav.core.column import Column
from diav.core.errors import CellError, DiavError, listing, located
from diav.core.examples import Examples
from diav.formats.column_types import AmbiguousColumn
from diav.learn.classes import MOST_CLASSES, check_not_measurement
from diav.workbench.workspace import File, Table

if TYPE_CHECKING:
    from diav.formats.sheet import Sheet, Target


class Doubt(NamedTuple):
    """Why a column could be two things, and the types that would settle it."""

    column: str
    text: str
    types: tuple[str, ...]
    line: int | None = None


class TableReading(NamedTuple):
    """A table's examples, which lack the columns in doubt. `table` is the one that leaves those out."""

    examples: Examples
    table: Table
    doubts: tuple[Doubt, ...]


@contextmanager
def staged(file: File, names: File | None = None) -> Iterator[Path]:
    """A path for a file in an empty private folder, where a reader can find no sibling but `names`."""
    ending = re.search(r"\.[A-Za-z0-9-]{1,12}\Z", file.name)
    with TemporaryDirectory(prefix="diav-") as folder:
        path = Path(folder, "table" + (ending.group() if ending else ""))
        if names is not None:
            path.with_suffix(".names").write_bytes(names.data)
        try:
            yield path
        except DiavError as error:
            error.source = file.name
            raise


@lru_cache(2)
def sheet_of(file: File, names: File | None) -> "Sheet":
    """Every column of a table."""
    from diav.formats.table import read_sheet

    with staged(file, names) as path:
        sheet = read_sheet(path, data=file.data)
    name = file.name.rsplit(".", 1)[0] if sheet.name == path.stem else sheet.name
    return replace(sheet, name=name, origin=replace(sheet.origin, source=file.name))


@lru_cache(4)
def read(table: Table) -> TableReading:
    """The table's examples, and every doubt about its columns."""
    doubts: dict[str, Doubt] = {}
    with located(table.file.name):
        sheet = sheet_of(table.file, table.names).with_types(dict(table.types))
        while True:
            try:
                examples = sheet.weighted(table.weights, table.counts).examples(_target(table), table.ignored)
            except AmbiguousColumn as error:
                if error.name in doubts:
                    raise
                # Reading stops at one doubt, and a wide table with many must not be read again for each.
                others = {} if doubts else _attribute_doubts(sheet, table)
                doubts |= {error.name: _doubt(error)} | others
                for name in doubts:
                    table = table.using(name, "ignored")
            else:
                return TableReading(
                    examples, table, tuple(doubts[name] for name in sheet.fields if name in doubts)
                )


def _target(table: Table) -> "Target":
    return False if table.target == "" else table.target


def _doubt(error: AmbiguousColumn) -> Doubt:
    return Doubt(error.name, error.doubt, error.types, error.line)


def _attribute_doubts(sheet: "Sheet", table: Table) -> dict[str, Doubt]:
    """The doubts about the columns that cannot be the class."""
    unused = {*sheet.origin.left_out, *table.ignored, table.weights, table.counts}
    *names, _ = [name for name in sheet.fields if name not in unused] or [""]
    doubts = {}
    for name in names:
        if name not in (table.target, sheet.declared_target):
            try:
                read_column(sheet, name)
            except AmbiguousColumn as error:
                doubts[name] = _doubt(error)
    return doubts


def read_column(sheet: "Sheet", name: str) -> Column | None:
    """One column as it is read for an attribute, or nothing if it is left out."""
    columns = replace(sheet, fields={name: sheet.fields[name]}, source=None).examples(False).columns
    return columns[0] if columns else None


def column_of_kind(sheet: "Sheet", name: str, kind: str) -> Column | None:
    """The column, if without any doubt it becomes an attribute of a kind."""
    try:
        column = read_column(sheet, name)
    except CellError:
        return None
    return column if column is not None and column.attribute.type_name == kind else None


def class_doubt(examples: Examples) -> Doubt | None:
    """The doubt about a class column that learners would refuse as a measurement."""
    if examples.target is None:
        return None
    try:
        check_not_measurement(examples)
    except DiavError:
        name, count = examples.target.name, int((examples.class_weights() > 0).sum())
        found = f"The class column {name!r} has {count:,} different values ({listing(examples.classes, 3)})"
        if count > MOST_CLASSES:
            return Doubt(name, f"{found}, and there can be at most {MOST_CLASSES:,} classes.", ())
        return Doubt(name, f"{found}, so it looks like a measurement or an id.", ("words",))
    return None


def python(table: Table) -> str:
    """Code that reads the same examples."""
    table = read(table).table
    return _text_code(table) if table.edited else _file_code(table)


def _file_code(table: Table) -> str:
    options = {"types": dict(table.types), "weights": table.weights, "counts": table.counts}
    given = (options | {"ignore": list(table.ignored)}).items()
    parts = [repr(table.file.name), repr(_target(table)), *(f"{key}={own!r}" for key, own in given if own)]
    return f"examples = diav.read_table({', '.join(parts)})"


def _text_code(table: Table) -> str:
    sheet = f"read_sheet({table.file.name!r}, data={table.file.data.decode(errors='replace')!r}.encode())"
    if table.types:
        sheet += f".with_types({dict(table.types)!r})"
    if table.weights or table.counts:
        sheet += f".weighted({table.weights!r}, {table.counts!r})"
    ignored = f", ignore={list(table.ignored)!r}" if table.ignored else ""
    return f"sheet = {sheet}\nexamples = sheet.examples({_target(table)!r}{ignored})"
