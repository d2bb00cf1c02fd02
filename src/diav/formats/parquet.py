"""Parquet. Its columns are typed, so they are read as a data frame's are."""

import re
from collections.abc import Sequence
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
from diav.core.moments import moments_at
from diav.core.source import Source
from diav.formats import arrow
from diav.formats.cells import Field, Ids
from diav.formats.frames import LONG, column_from, column_names, from_arrow
from diav.formats.sheet import Sheet
from diav.jit.progress import report
from diav.jit.threads import parallel_map

MOST_CELLS = 2_000_000_000
"""A run of equal values takes a few bytes, so a short file can ask for more memory than there is."""
_CELLS_AT_ONCE = 1 << 20


def read_parquet(source: bytes | Path) -> Sheet:
    """Read a Parquet file or its content. Lists, records and a stored pandas index are left out."""
    try:
        with pa.BufferReader(source) if isinstance(source, bytes) else pa.OSFile(str(source)) as opened:
            return _read(opened)
    except (DiavError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DiavError(f"cannot be read as Parquet ({str(error).strip()}). Export it again.") from None


def _read(source: Any) -> Sheet:
    file = parquet.ParquetFile(source)
    schema, metadata = file.schema_arrow, file.metadata
    names = column_names(schema.names, len(schema))
    rows = sum(metadata.row_group(at).num_rows for at in range(metadata.num_row_groups))
    if rows * len(names) > MOST_CELLS:
        raise DiavError(f"the table has more than {MOST_CELLS:,} cells. Keep fewer rows or columns.")
    coded, types = _repetitive(file) if rows >= LONG else [], schema.types

    def reader() -> Any:
        """A reader is not to be shared between threads."""
        new = parquet.ParquetReader()
        new.open(source, metadata=metadata, read_dictionary=coded)
        return new

    def fields(start: int) -> list[Field]:
        report("reading", start / len(names))
        own, places = reader(), range(len(names))[start : start + step]
        return [_field(names[at], own.read_column(at), types[at]) for at in places]

    # Short columns spend their time in Python, where threads would only wait for one another.
    if rows < 8 * LONG and rows * len(names) < 50 * _CELLS_AT_ONCE:
        report("reading", 0)
        groups = [list(map(_field, names, reader().read_all().columns, types))]
    else:
        step = max(1, _CELLS_AT_ONCE // rows, len(names) // 32)
        groups = parallel_map(fields, range(0, len(names), step))
    read = dict(zip(names, chain.from_iterable(groups), strict=True))
    if len(set(map(len, read.values()))) > 1:
        raise ValueError("its columns differ in length")
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    nested = {name: "nested" for name, kind in zip(names, types, strict=True) if pa.types.is_nested(kind)}
    origin = Origin(left_out=nested | {name: "index" for name in names if name in index})
    return Sheet(read, origin, source=Source("parquet", dict(zip(names, schema.names, strict=True)), rows))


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


def _field(name: str, array: Any, declared: Any) -> Field:
    if pa.types.is_nested(declared):
        return Ids(
            len(array),
            lambda: column_from(name, [None if cell is None else str(cell) for cell in array.to_pylist()]),
        )
    if arrow.is_text(array) or pa.types.is_dictionary(array.type):
        array.validate(full=True)
    return from_arrow(name, array, pa.types.is_dictionary(declared))


def write_parquet(columns: Sequence[Column], file: BinaryIO) -> None:
    """Write quantities as numbers, dates as timestamps, and words as categories, which keep their order."""
    table = pa.Table.from_arrays([*map(_array, columns)], [column.name for column in columns])
    step = max(10_000, 8 * _CELLS_AT_ONCE // len(columns))
    words = [column.name for column in columns if not column.is_numeric]
    with parquet.ParquetWriter(file, table.schema, use_dictionary=words) as writer:
        for start in range(0, len(table), step):
            report("writing", start / len(table))
            writer.write_table(table.slice(start, step))


def _array(column: Column) -> Any:
    attribute, gaps = column.attribute, column.gaps()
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
