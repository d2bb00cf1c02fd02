"""Reading a table of examples from any source that diav knows."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from diav.core.attribute import Attribute
from diav.core.errors import DiavError, located
from diav.core.examples import Examples, Origin
from diav.formats.cells import distinct_names
from diav.formats.delimited import HEADERLESS_ENDINGS, read_delimited
from diav.formats.files import STANDARD_INPUT, FilePath, read_bytes, source_name
from diav.formats.number_inference import TableMark
from diav.formats.sheet import Choice, Hints, Sheet, Target, Types
from diav.formats.sources import with_file, with_frame
from diav.formats.split import lines_of
from diav.formats.text import to_utf8

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEAD = 1 << 16
"""So many bytes are enough to tell one text format from another."""


def read_table(
    source: Any,
    target: Target = None,
    *,
    like: Any = None,
    ignore: Iterable[Choice] = (),
    keep: Iterable[Choice] = (),
    types: Types | None = None,
    weights: Choice | None = None,
    counts: Choice | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: Choice | None = None,
) -> Examples:
    """Read examples from a file, standard input (`-`), a data frame or an array.

    Columns are given by name, in any letter case, or by position counted from 1.

    Args:
        target: The class column, or `False` for none. By default it is the one that the file declares,
            else the last. A file without a header has no default.
        like: A model, a fitted estimator, the training examples or their `origin`, if this table is to be
            predicted. Its cells are then read as in training, every row is kept, and the class may be absent.
        ignore: Columns to leave out.
        keep: Columns to keep, even if they look like ids or mix numbers with words.
        types: The types of some columns, such as `{"zip": "words", "born": "date:dmy"}`.
        weights: The column that says how much each row matters.
        counts: The column that says how often each row was seen.
        header: Whether the first row holds names. By default the rows decide.
        separator: The character between cells. By default the rows decide.
        decimal: `.` or `,`, for a table whose numbers could have either as their decimal mark.
        sheet: The sheet of a workbook.
    """
    _, needed, known_target = _training(like)
    target = known_target if target is None else target
    layout: dict[str, Any] = {"header": header, "separator": separator, "decimal": decimal, "sheet": sheet}
    table = read_sheet(source, target, like=like, types=types, **layout)
    return table.weighted(weights, counts).examples(target, ignore, keep, needed)


def _training(like: Any) -> tuple[Origin | None, list[Attribute], Target]:
    """The origin of a training table, the attributes that a later table needs, and the name of the class."""
    like = getattr(like, "model_", like)
    if like is None or isinstance(like, Origin):
        return like, [], None
    if isinstance(like, Examples):
        needed, target = list(like.space), None if like.target is None else like.target.attribute
    else:
        needed, target = list(like.tested), like.target
    if target is not None and target.name in like.space.names:  # Then a table's column is the attribute.
        target = None
    classes = [] if target is None else [target]
    attributes = (*like.space, *classes)
    names = like.origin.columns or tuple(attribute.name for attribute in attributes)
    origin = replace(like.origin, columns=names, attributes=attributes)
    return origin, needed + classes, False if target is None else target.name


def read_sheet(
    source: Any,
    target: Target = None,
    *,
    like: Any = None,
    types: Types | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: Choice | None = None,
    data: bytes | None = None,
    every_row: bool = True,
) -> Sheet:
    """Read every column of a table as it is written. Most arguments are those of `read_table`.

    `data` is the file's content if that was read already, since a pipe cannot be read twice.
    Without `every_row`, a table that is `like` another loses its totals and empty rows as that one did.
    """
    if decimal not in (None, ".", ","):
        raise DiavError(f"{decimal!r} is not a decimal mark. Give . or , instead.")
    is_path = isinstance(source, str | os.PathLike)
    like, attributes, known_target = _training(like)
    needed = tuple(attribute.name for attribute in attributes if attribute.name != known_target)
    with located(source_name(source) if is_path else None):
        if is_path:
            hints = Hints(like, target, header, separator, decimal, sheet, every_row and bool(like), needed)
            table = _read_file(source, hints, data)
            name = table.name or ("" if source == STANDARD_INPUT else Path(source).stem)
            table = replace(table, name=name, origin=replace(table.origin, source=source_name(source)))
        else:
            from diav.formats.frames import frame_sheet

            table = with_frame(frame_sheet(source), source)
        if not len(table):
            raise DiavError("the table has no rows. Add a row for each example.")
        if decimal:
            mark = TableMark(decimal, proven=True, stated=True)
            table = replace(table, context=replace(table.context, mark=mark))
        return (table if like is None else table.named_like(like, target)).with_types(types)


def _read_file(source: FilePath, hints: Hints, data: bytes | None = None) -> Sheet:
    path = Path(source)
    ending = path.suffix.lower()
    is_parts = os.path.isdir(path) and (ending == ".parquet" or any(path.rglob("*.parquet")))
    if data is None and (is_parts or (ending == ".parquet" and os.path.isfile(path))):
        from diav.formats.parquet import read_parquet

        return with_file(read_parquet(path), source)
    data = read_bytes(source) if data is None else data
    if not data:
        raise DiavError("the file is empty. Give a table with a row for each example.")
    if data.startswith(_WORKBOOK_SIGNATURES):
        from diav.formats.spreadsheet import read_workbook

        return with_file(read_workbook(data, hints), source, data)
    if ending == ".parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        from diav.formats.parquet import read_parquet

        return with_file(read_parquet(data), source, data)
    if ending.endswith("names"):
        from diav.formats.c45 import data_beside

        with located(source_name(rows := data_beside(path))):
            return _read_file(rows, hints)
    return with_file(_read_text(to_utf8(data), path, hints), source, data)


def _read_text(data: bytes, path: Path, hints: Hints) -> Sheet:
    head, ending = data[:_HEAD], path.suffix.lower()
    if ending in (".json", ".jsonl") or re.match(rb'\s*(\[?\s*\{\s*"|<(!doctype|html|\?xml))', head.lower()):
        raise DiavError("this is JSON, HTML or XML, not a table that diav reads. Save it as CSV or Parquet.")
    if ending == ".pla" or head.lstrip().startswith((b".", b"#")):
        from diav.formats.pla import is_pla, parse_pla

        if is_pla(text := "".join(lines_of(data))) or ending == ".pla":
            return _sheet_of(parse_pla(text).examples(hints.target or None))
    if ending == ".arff" or b"@" in head:
        from diav.formats.arff import is_arff, read_arff

        if is_arff(data):
            return read_arff(data)
    if ending in HEADERLESS_ENDINGS and not hints.header:
        from diav.formats.c45 import names_beside, read_c45

        if found := names_beside(path):
            return read_c45(data, found[1], hints)
    # A class name stands alone on its line, so most tables need not be decoded to rule that out.
    if not re.match(rb"[^\r\n]*[,;\t] *[\w\"]", head):
        from diav.formats.manual_examples import is_classed_examples, parse_examples

        if is_classed_examples(text := "".join(lines_of(data))):
            return _sheet_of(parse_examples(text))
    return read_delimited(data, hints, ending)


def _sheet_of(examples: Examples) -> Sheet:
    columns = (*examples.columns, examples.labels)
    names = distinct_names(column.name for column in columns)
    fields = dict(zip(names, columns, strict=True))
    return Sheet(fields, examples.origin, examples.name, names[-1], examples.weights, counts=examples.counts)
