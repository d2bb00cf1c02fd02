"""Long columns of text in Arrow as numbers, dates or ids, with no Python string made for each cell.

Each function settles only the plain case. Where it gives up, `infer` decides word by word.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diav.core.words import to_number
from diav.formats import arrow, dates
from diav.formats.ids import DISTINCT_SHARE
from diav.formats.infer import is_gap
from diav.formats.numerals import is_code

_MOMENTS = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]


def parse_numbers(texts: Any, decimal: str | None) -> NDArray[np.float64] | None:
    """Text as numbers, if it is all gaps and plain numerals, none of them a code (see `is_code`)."""
    if decimal not in (None, "."):
        offsets, data = texts.buffers()[1], arrow.text_buffers(texts)[1]
        if (data == ord(".")).any():
            return None
        if decimal == ",":
            pointed = pa.py_buffer(data + (data == ord(",")) * np.uint8(ord(".") - ord(",")))
            texts = pa.Array.from_buffers(texts.type, len(texts), [None, offsets, pointed], 0, texts.offset)
    if (cells := _trimmed(texts)) is None:
        return np.full(len(texts), np.nan)
    if (known := cells.without_gaps(cells.last - np.uint8(ord("0")) > 9)) is None:
        return None
    try:
        numbers = arrow.to_numpy(known.cast(pa.float64()), np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
    zeros = np.flatnonzero((cells.first == ord("0")) & (cells.lengths > 1))
    long = np.flatnonzero(cells.lengths > 15)
    padded = zeros[cells.data[cells.starts[zeros] + 1] != ord(".")]
    return (
        None
        if any(map(is_code, cells.words(np.append(padded, long[abs(numbers[long]) >= 1e14]))))
        else numbers
    )


def parse_dates(texts: Any) -> NDArray[np.float64] | None:
    """Text as the numbers of moments, if it is all gaps and one form of ISO 8601."""
    if (cells := _trimmed(texts)) is None:
        return np.full(len(texts), np.nan)
    if (known := cells.without_gaps(cells.lengths < 10)) is not None:
        for kind in _MOMENTS:
            with suppress(pa.ArrowInvalid):
                known[:20].cast(kind)  # A cast goes on to the end after its first failure.
                return dates.date_numbers(arrow.to_numpy(known.cast(kind), f"datetime64[{kind.unit}]", "NaT"))
    return None


class _Ends:
    """The first and last byte of each cell, which mean nothing for an empty one."""

    def __init__(self, texts: Any) -> None:
        bounds, self.data = arrow.text_buffers(texts)
        self.texts, self.lengths, edges = texts, np.diff(bounds), bounds.astype(np.intp)
        self.starts = edges[:-1]
        self.first = self.data.take(self.starts, mode="clip")
        self.last = self.data.take(edges[1:] - 1, mode="clip")

    def words(self, rows: NDArray[np.intp]) -> list[str]:
        return self.texts.take(arrow.from_numpy(rows)).unique().to_pylist() if len(rows) else []

    def without_gaps(self, suspect: NDArray[np.bool_]) -> Any:
        """The text with nulls for its gaps, unless a suspect cell is neither a gap nor a number."""
        gaps = self.lengths == 0
        if len(rows := np.flatnonzero(suspect & ~gaps)):
            words, codes = arrow.coded(self.texts.take(arrow.from_numpy(rows)))
            if not all(is_gap(word) or to_number(word) is not None for word in words.to_pylist()):
                return None
            gaps[rows] = np.array([*map(is_gap, words.to_pylist())])[codes]
        return pa.Array.from_buffers(
            self.texts.type, len(gaps), [arrow.validity(gaps), *self.texts.buffers()[1:]]
        )


def _trimmed(texts: Any) -> _Ends | None:
    """The cells without spaces around them, or nothing if all are empty."""
    if not len(arrow.text_buffers(texts)[1]):
        return None
    cells = _Ends(pa.concat_arrays([texts]) if texts.offset else texts)
    if ord(" ") in (cells.first.min(), cells.last.min()):
        import pyarrow.compute as pc

        texts = pc.ascii_trim_whitespace(texts)
        return _Ends(texts) if len(arrow.text_buffers(texts)[1]) else None
    return cells


def fingerprints(texts: Any) -> NDArray[np.uint64]:
    """A hash of each cell's first and last 16 bytes."""
    bounds, data = arrow.text_buffers(texts)
    padded = np.concatenate([data[bounds[0] : bounds[-1]], np.zeros(8, np.uint8)])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
    starts, lengths = (bounds[:-1] - bounds[0]).astype(np.intp), np.diff(bounds).astype(np.intp)
    masks = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    hashes = eights[starts] & masks.take(lengths, mode="clip")
    if (long := lengths > 8).any():
        rest = np.maximum(lengths - 8, 0)
        for skipped in (rest, np.minimum(rest, 8), np.maximum(rest - 8, 0))[: 3 if rest.max() > 8 else 1]:
            hashes = (hashes ^ hashes >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            hashes += eights[starts + skipped] * long
    return np.asarray(hashes)


def are_ids(texts: Any) -> bool:
    """Whether a long column of words is nearly all different."""
    if len(texts[:64].unique()) < 60:
        return False
    pieces = (
        chunk[at : at + 32_768] for chunk in arrow.chunks_of(texts) for at in range(0, len(chunk), 32_768)
    )
    return nearly_distinct(np.concatenate([*map(fingerprints, pieces)]))


def nearly_distinct(hashes: NDArray[np.uint64]) -> bool:
    """Whether some fingerprints prove that their cells are ids. They are sorted in place."""
    hashes.sort()
    return bool(np.count_nonzero(hashes[1:] != hashes[:-1]) >= DISTINCT_SHARE * len(hashes))
