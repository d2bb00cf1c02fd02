"""Arrow arrays as NumPy arrays, straight from their buffers: pyarrow's own conversions import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from diav.core.column import code_type, looked_up

_TEXTS = (pa.string().id, pa.large_string().id)


def chunks_of(array: Any) -> list[Any]:
    """The pieces of an array that are not empty."""
    return [*filter(len, array.chunks if isinstance(array, pa.ChunkedArray) else [array])]


def to_numpy(array: Any, dtype: DTypeLike, gap: object = 0, into: DTypeLike | None = None) -> NDArray[Any]:
    """The values of an array whose type is laid out as `dtype`, with `gap` for a null."""
    chunks, into = chunks_of(array), np.dtype(into or dtype)
    views = [
        np.frombuffer(part.buffers()[1], dtype, part.offset + len(part))[part.offset :] for part in chunks
    ]
    if len(views) == 1 and not array.null_count and (into == dtype or len(array) < 100_000):
        return views[0].astype(into, copy=False)
    values, start = empty(len(array), into), 0
    for chunk, view in zip(chunks, views, strict=True):
        place = values[start : (start := start + len(chunk))]
        place[:] = view
        if chunk.null_count:
            place[np.flatnonzero(nulls(chunk))] = gap
    return values


def nulls(array: Any) -> NDArray[np.bool_]:
    """Which rows of an array of one piece are null."""
    if not array.null_count:
        return np.zeros(len(array), bool)
    first_byte, skipped = divmod(array.offset, 8)
    valid = np.frombuffer(array.buffers()[0], np.uint8)[first_byte : first_byte + len(array) // 8 + 2]
    return np.unpackbits(~valid, bitorder="little").view(bool)[skipped : skipped + len(array)]


def empty(length: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array in Arrow's memory, which reuses what reading has just freed."""
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype, length)


def layout(kind: Any) -> str:
    """NumPy's name for a type of integers or floats."""
    return (
        f"{'f' if pa.types.is_floating(kind) else 'iu'[pa.types.is_unsigned_integer(kind)]}{kind.byte_width}"
    )


def from_numpy(values: NDArray[Any], kind: Any = None, gaps: NDArray[np.bool_] | None = None) -> Any:
    """An Arrow array over the same memory, by default of the same type."""
    data = pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
    return pa.Array.from_buffers(
        kind or pa.from_numpy_dtype(values.dtype), len(values), [validity(gaps), data]
    )


def validity(gaps: NDArray[np.bool_] | None) -> Any:
    """The buffer that marks some rows as null."""
    return None if gaps is None or not gaps.any() else pa.py_buffer(~np.packbits(gaps, bitorder="little"))


def from_words(words: Sequence[str]) -> Any:
    """Words as an Arrow array. Half a surrogate pair, which UTF-8 cannot hold, is escaped."""
    encoded = [word.encode(errors="backslashreplace") for word in words]
    offsets = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int64))
    return pa.LargeStringArray.from_buffers(len(words), offsets, pa.py_buffer(b"".join(encoded)))


def text_buffers(texts: Any) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Where each string starts and the last one ends, and the bytes of them all."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets or bytes(8), np.int32 if texts.type.id == _TEXTS[0] else np.int64)
    return bounds[texts.offset : texts.offset + len(texts) + 1], np.frombuffer(data or b"", np.uint8)


def is_text(array: Any) -> bool:
    """Whether `text_buffers` can read an array's pieces."""
    return array.type.id in _TEXTS


Coded = tuple[Any, NDArray[Any]]
"""Distinct values in Arrow, and each row's position among them, -1 for a null."""


def coded(array: Any) -> Coded:
    """Any array as codes."""
    if pa.types.is_dictionary(array.type):
        return merged([_parts(chunk) for chunk in chunks_of(array)] or [_parts(pa.nulls(0, array.type))])
    if (letters := _short_codes(array)) is not None:
        used, codes = hashed(letters)
        offsets = pa.py_buffer(np.arange(len(used) + 1, dtype=np.int32) * letters.itemsize)
        return pa.StringArray.from_buffers(len(used), offsets, used.buffers()[1]).cast(array.type), codes
    one = array.chunk(0) if getattr(array, "num_chunks", 0) == 1 else array
    if isinstance(encoded := one.dictionary_encode(), pa.Array):
        return _parts(encoded)
    chunks = chunks_of(encoded)  # They share one dictionary.
    values = chunks[0].dictionary if chunks else array
    indices = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
    return values, to_numpy(indices, np.int32, -1, code_type(len(values)))


def _parts(array: Any) -> Coded:
    return array.dictionary, to_numpy(
        array.indices, layout(array.indices.type), -1, code_type(len(array.dictionary))
    )


def merged(pieces: Sequence[Coded]) -> Coded:
    """Consecutive pieces of a column as one."""
    if len(pieces) == 1:
        return pieces[0]
    values, table = coded(pa.chunked_array([own for own, _ in pieces]))
    tables = np.split(table, np.cumsum([len(own) for own, _ in pieces[:-1]]))
    gap = np.array([-1], table.dtype)
    return values, np.concatenate(
        [looked_up(np.concatenate([own, gap]), codes) for own, (_, codes) in zip(tables, pieces, strict=True)]
    )


def _short_codes(array: Any) -> NDArray[Any] | None:
    """A column of flags or codes of one length as integers, which hash faster than strings."""
    if len(array) < 1000 or not is_text(array) or array.null_count:
        return None
    buffers = list(map(text_buffers, chunks_of(array)))
    width = int(buffers[0][0][1] - buffers[0][0][0])
    if width not in (1, 2, 4, 8) or any(
        bounds[-1] - bounds[0] != width * (len(bounds) - 1) or (np.diff(bounds) != width).any()
        for bounds, _ in buffers
    ):
        return None
    return np.concatenate([data[bounds[0] : bounds[-1]] for bounds, data in buffers]).view(f"u{width}")


def hashed(values: NDArray[Any]) -> Coded:
    """A NumPy array's items told apart by their bytes."""
    kind = {1: pa.uint8(), 2: pa.uint16(), 4: pa.int32(), 8: pa.int64()}.get(values.itemsize) or pa.binary(
        values.itemsize
    )
    return coded(from_numpy(values, kind))
