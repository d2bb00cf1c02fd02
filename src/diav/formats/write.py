"""Writing a table in the format that its file's ending names."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from diav.core.column import Column
from diav.core.errors import DiavError, listing, located
from diav.core.examples import Examples
from diav.formats.carried import as_written
from diav.formats.cells import distinct_names
from diav.formats.delimited_writer import delimited_text
from diav.formats.files import STANDARD_INPUT, FilePath, check_writable, writing
from diav.formats.sheet import Sheet

ENDINGS = (".csv", ".tsv", ".parquet", ".xlsx", ".arff", ".names", ".data")


def check_table_path(path: FilePath) -> None:
    """Refuse a path that `write_table` would refuse, before any work is spent on it."""
    if path == STANDARD_INPUT:
        return
    if Path(path).suffix.lower() not in ENDINGS:
        raise DiavError(f"its ending names no format of tables. Use one of {listing(ENDINGS)}.", str(path))
    check_writable(path)


def write_table(table: Examples | Sequence[Column], path: FilePath, ending: str | None = None) -> None:
    """Write examples, with their class last, or some columns. `-` is CSV on standard output.

    `ending` picks the format in place of the path's own.
    """
    examples = table if isinstance(table, Examples) else Examples(tuple(table))
    columns = [*examples.columns, *([] if examples.target is None else [examples.target])]
    fields = dict(zip(distinct_names(column.name for column in columns), columns, strict=True))
    write_sheet(Sheet(fields, name=examples.name, weights=examples.total_weights), path, ending)


def write_beside(sheet: Sheet, added: Sequence[Column], path: FilePath) -> None:
    """Write a table that was read, with every cell as it was, and some more columns after its own."""
    names = distinct_names([*sheet.fields, *(column.name for column in added)])
    fields = dict(zip(names, [*sheet.fields.values(), *added], strict=True))
    has_own_column = "weight" in sheet.origin.left_out.values()
    keeps_weights = Path(path).suffix.lower() == ".arff" and not has_own_column
    write_sheet(replace(sheet, fields=fields, weights=sheet.weights if keeps_weights else None), path)


def write_sheet(sheet: Sheet, path: FilePath, ending: str | None = None) -> None:
    """Write every field of a sheet."""
    if ending not in ENDINGS:
        check_table_path(path)
        ending = Path(path).suffix.lower()
    with located(str(path)):
        if not sheet.fields:
            raise DiavError("the table has no columns, so there is nothing to write.")
        if ending != ".arff" and sheet.weights is not None and (sheet.weights != 1).any():
            raise DiavError("the examples have weights, which only ARFF keeps. Use the ending .arff.")
        if path == STANDARD_INPUT:
            sys.stdout.flush()
            pieces = delimited_text(sheet.fields, ",", sheet.header)
            _put(map(_harmless, pieces) if sys.stdout.isatty() else pieces, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif ending in (".names", ".data"):
            _write_c45(_columns(sheet), Path(path))
        else:
            with writing(path) as file:
                _write(sheet, ending, file)


def _columns(sheet: Sheet) -> list[Column]:
    return [as_written(name, field) for name, field in sheet.fields.items()]


def _write(sheet: Sheet, ending: str, file: BinaryIO) -> None:
    if ending == ".parquet":
        from diav.formats.parquet import write_parquet

        write_parquet(sheet, file)
    elif ending == ".xlsx":
        from diav.formats.workbook_writer import write_workbook

        write_workbook(sheet.fields, file)
    elif ending == ".arff":
        from diav.formats.arff import arff_text

        _put(arff_text(_columns(sheet), sheet.name or "table", sheet.weights), file)
    else:
        _put(delimited_text(sheet.fields, "\t" if ending == ".tsv" else ",", sheet.header), file)


def _write_c45(columns: list[Column], path: Path) -> None:
    from diav.formats.c45 import data_text, names_text

    with writing(path.with_suffix(".names")) as names, writing(path.with_suffix(".data")) as data:
        _put([names_text(columns)], names)
        _put(data_text(columns), data)


def _harmless(text: str) -> str:
    """The text with what a terminal would act on escaped."""
    return re.sub("[\0-\b\v-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def _put(pieces: Iterable[str], file: BinaryIO) -> None:
    file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
