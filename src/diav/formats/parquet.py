"""Parquet. Its columns are typed, so they are read as a data frame's are."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from diav.core.attribute import Kind
from diav.core.column import EXACT, Column
from diav.core.errors import DiavError
from diav.core.examples import Origin
from diav.core.moments import Clock, moments_at
from diav.core.schema.cells import is_missing
from diav.core.source import Source
from diav.formats import arrow
from diav.formats.arrow_column import ArrowColumn
from diav.formats.carried import with_plain_numbers
from diav.formats.cells import LONG, Cells, Field
from diav.formats.frames import column_names
from diav.formats.inference import Context
from diav.formats.sheet import Sheet
from diav.jit.progress import report
from diav.jit.threads import parallel_map

MOST_CELLS = 2_000_000_000
"""A run of equal values takes a few bytes, so a short file can ask for more memory than there is."""
_CELLS_AT_ONCE = 1 << 20


def read_parquet(source: bytes | Path) -> Sheet:
    """Read a file, its content or a folder of parts. Lists, records and pandas' index are left out."""
    try:
        if isinstance(source, Path) and source.is_dir():
            parts = parquet.ParquetDataset(source)
            _check_size(sum(part.count_rows() for part in parts.fragments), len(parts.schema))
            table = parts.read()
            return _sheet(table.schema, _validated(table.columns))
        with pa.BufferReader(source) if isinstance(source, bytes) else pa.OSFile(str(source)) as opened:
            return _read(opened)
    except (DiavError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DiavError(f"cannot be read as Parquet ({str(error).strip()}). Export it again.") from None


def _read(source: Any) -> Sheet:
    file = parquet.ParquetFile(source)
    schema, metadata = file.schema_arrow, file.metadata
    width = len(column_names(schema.names, len(schema)))
    rows = sum(metadata.row_group(at).num_rows for at in range(metadata.num_row_groups))
    _check_size(rows, width)
    coded = _repetitive(file) if rows >= LONG else []

    def reader() -> Any:
        """A reader is not to be shared between threads."""
        new = parquet.ParquetReader()
        new.open(source, metadata=metadata, read_dictionary=coded)
        return new

    def arrays(start: int) -> list[Any]:
        report("reading", start / width)
        return _validated(map(reader().read_column, range(width)[start : start + step]))

    # Short columns spend their time in Python, where threads would only wait for one another.
    if rows < 8 * LONG and rows * width < 50 * _CELLS_AT_ONCE:
        report("reading", 0)
        return _sheet(schema, _validated(reader().read_all().columns))
    step = max(1, _CELLS_AT_ONCE // rows, width // 32)
    return _sheet(schema, [*chain.from_iterable(parallel_map(arrays, range(0, width, step)))])


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise DiavError(f"the table has more than {MOST_CELLS:,} cells. Keep fewer rows or columns.")


def _validated(arrays: Iterable[Any]) -> list[Any]:
    """Damaged text or codes would otherwise be read out of bounds."""
    checked = list(arrays)
    for array in checked:
        if arrow.is_text(array) or pa.types.is_dictionary(array.type):
            array.validate(full=True)
    return checked


def _sheet(schema: Any, arrays: list[Any]) -> Sheet:
    if len(set(map(len, arrays))) > 1:
        raise ValueError("its columns differ in length")
    names = column_names(schema.names, len(schema))
    columns = (ArrowColumn(array, declaration=own) for array, own in zip(arrays, schema, strict=True))
    fields = dict(zip(names, columns, strict=True))
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    left_out = {name: "nested" for name, field in fields.items() if field.is_nested}
    left_out |= {name: "index" for name in names if name in index}
    source = Source("parquet", dict(zip(names, schema.names, strict=True)), len(arrays[0]) if arrays else 0)
    context = Context(typed=True)
    return Sheet(fields, Origin(left_out=left_out), context=context, metadata=schema.metadata, source=source)


def _repetitive(file: Any) -> list[int]:
    """The columns of words whose first rows repeat. The file most likely holds them as a dictionary.

    Its metadata would tell, but pyarrow ends the process on looking at a damaged column's.
    """
    leaves = enumerate(map(file.schema.column, range(len(file.schema))))
    texts = [at for at, leaf in leaves if leaf.physical_type == "BYTE_ARRAY" and leaf.path == leaf.name]
    groups = range(file.num_row_groups)
    batch = next(file.reader.iter_batches(64, groups, texts, use_threads=False), None) if texts else None
    columns = [] if batch is None else batch.columns
    return [
        at for at, own in zip(texts, columns, strict=False) if arrow.is_text(own) and len(own.unique()) < 60
    ]


def write_parquet(sheet: Sheet, file: BinaryIO) -> None:
    """Write quantities as numbers, dates as timestamps, and words as categories, which keep their order.

    A column that came from Parquet keeps its very type.
    """
    declarations, arrays = zip(*map(_declared, sheet.fields, sheet.fields.values()), strict=True)
    table = pa.Table.from_arrays(list(arrays), schema=pa.schema(declarations, sheet.metadata))
    step = max(10_000, 8 * _CELLS_AT_ONCE // len(arrays))
    words = [own.name for own in declarations if not pa.types.is_floating(own.type)]
    with parquet.ParquetWriter(file, table.schema, use_dictionary=words) as writer:
        for start in range(0, len(table), step):
            report("writing", start / len(table))
            writer.write_table(table.slice(start, step))


def _declared(name: str, field: Field) -> tuple[Any, Any]:
    """A field's Arrow declaration and its array."""
    field = with_plain_numbers(field)
    if isinstance(field, ArrowColumn) and field.declaration is not None:
        return field.declaration.with_name(name), field.array.cast(field.declaration.type)
    if isinstance(field, ArrowColumn):
        array = field.array
    else:
        array = _array(field) if isinstance(field, Column) else _cells_array(field)
    return pa.field(name, array.type), array


def _cells_array(cells: Cells) -> Any:
    """Cells in the one type that they have, or else as text."""
    items = [None if is_missing(item) or item == "" else item for item in cells.items]
    kinds = set(map(type, items)) - {type(None)}
    if kinds == {float} and all(item is None or (item.is_integer() and abs(item) < EXACT) for item in items):
        items = [None if item is None else int(item) for item in items]
    elif kinds == {date, datetime}:  # A workbook gives a midnight as a date.
        items = [datetime.combine(item, time()) if type(item) is date else item for item in items]
    elif len(kinds) != 1 or kinds == {str}:
        texts = cells.texts()
        words = arrow.from_words(texts.items).cast(pa.string())
        return words.take(arrow.from_numpy(texts.codes, gaps=texts.holds("")))
    return pa.array(items).take(arrow.from_numpy(cells.codes))


def _array(column: Column) -> Any:
    if column.attribute.scale is Clock:
        column = column.discrete()
    attribute, gaps = column.attribute, column.gaps()
    if attribute.numbers is None and attribute.word_format.label_type:
        return pa.array(attribute.typed_values).take(arrow.from_numpy(column.data, gaps=gaps))
    if attribute.kind is Kind.ORDERED and _are_long_integers(attribute.values):
        return _integers(column)
    if attribute.numbers is None:
        codes = arrow.from_numpy(column.data.astype(np.int32), gaps=gaps)
        values = arrow.from_words(attribute.values).cast(pa.string())
        return pa.DictionaryArray.from_arrays(codes, values, ordered=attribute.kind is Kind.ORDERED)
    if attribute.dated:
        return arrow.from_numpy(moments := moments_at(column.data), gaps=np.isnat(moments))
    numbers = np.where(gaps, 0, column.numbers())
    if (numbers != np.floor(numbers)).any() or (largest := np.abs(numbers).max(initial=0)) >= 2**63:
        return arrow.from_numpy(numbers, gaps=gaps)
    if largest < EXACT:
        return arrow.from_numpy(numbers.astype(np.int64), gaps=gaps)
    discrete = column.discrete()
    if not all(word.lstrip("-").isdigit() for word in discrete.attribute.values):
        return arrow.from_numpy(numbers, gaps=gaps)
    return _integers(discrete)


def _are_long_integers(words: Sequence[str]) -> bool:
    whole = all(re.fullmatch(r"-?[1-9][0-9]{0,18}|0", word) for word in words)
    return whole and EXACT <= max((abs(int(word)) for word in words), default=0) < 2**63


def _integers(column: Column) -> Any:
    return arrow.from_numpy(
        np.array([*map(int, column.attribute.values), 0])[column.data], gaps=column.gaps()
    )
