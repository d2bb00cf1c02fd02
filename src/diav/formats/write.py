"""Writing a table in the format that its file's ending names."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from diav.core.column import Column
from diav.core.errors import DiavError, listing, located
from diav.core.examples import Examples
from diav.formats.cells import distinct_names
from diav.formats.delimited import delimited_text
from diav.formats.files import STANDARD_INPUT, FilePath, check_writable, writing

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
    if ending not in ENDINGS:
        check_table_path(path)
        ending = Path(path).suffix.lower()
    examples = table if isinstance(table, Examples) else Examples(tuple(table))
    parts = [*examples.columns, *([] if examples.target is None else [examples.target])]
    columns = list(map(Column.renamed, parts, distinct_names(part.name for part in parts)))
    with located(str(path)):
        if not columns:
            raise DiavError("the table has no columns, so there is nothing to write.")
        if ending != ".arff" and examples.weights is not None and (examples.weights != 1).any():
            raise DiavError("the examples have weights, which only ARFF keeps. Use the ending .arff.")
        if path == STANDARD_INPUT:
            sys.stdout.flush()
            pieces = delimited_text(columns, ",")
            _put(map(_harmless, pieces) if sys.stdout.isatty() else pieces, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif ending in (".names", ".data"):
            _write_c45(columns, Path(path))
        else:
            with writing(path) as file:
                _write(columns, examples, ending, file)


def _write(columns: list[Column], examples: Examples, ending: str, file: BinaryIO) -> None:
    if ending == ".parquet":
        from diav.formats.parquet import write_parquet

        write_parquet(columns, file)
    elif ending == ".xlsx":
        from diav.formats.spreadsheet import write_workbook

        write_workbook(columns, file)
    elif ending == ".arff":
        from diav.formats.arff import arff_text

        _put(arff_text(columns, examples.name or "table", examples.weights), file)
    else:
        _put(delimited_text(columns, "\t" if ending == ".tsv" else ","), file)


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
