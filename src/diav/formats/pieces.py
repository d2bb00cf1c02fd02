"""Splitting long separated text with pyarrow, a few megabytes at a time on each core.

A piece becomes codes and numbers while it is still in the processor's cache, and its text is dropped.
pyarrow gets only regular text: `csv` first rewrites any other piece, or names the line at fault.
"""

import csv
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from diav.core.column import FEW_WHOLE_NUMBERS
from diav.core.errors import DiavError
from diav.formats import arrow, arrow_text, dates, numerals
from diav.formats.cells import Cells, Ids, Numerals, Untyped
from diav.formats.infer import is_gap
from diav.formats.split import LINE_END, Columns, Dialect, first_rows, line_start, of_width, rows_of
from diav.jit.progress import report
from diav.jit.threads import parallel_map, thread_count

T = TypeVar("T")

_PIECE = 4 << 20
_MANY_WORDS = 500
"""With more distinct words than this, a column that started with few is tried as numbers in Arrow."""


def split_in_pieces(data: bytes, dialect: Dialect, width: int, first_line: int) -> Columns | None:
    """The columns of the text from a line on, unless it is too irregular to be cut into pieces."""
    sample = first_rows(of_width(rows_of(data, dialect, first_line), width))
    if not sample:
        return None
    text = _Text(data, dialect, width, list(pairwise(_cuts(data, dialect, width, first_line))))
    kinds = [_kind(cells) for cells in zip(*(cells for _, cells in sample), strict=True)]
    try:
        pieces = text.each_piece(lambda columns: list(map(text.converted, kinds, columns)))
    except (DiavError, pa.ArrowInvalid):
        # The fault may be a cut inside a quotation, and a piece does not know its lines.
        deque(of_width(rows_of(data, dialect, first_line), width), 0)
        return None
    parts = dict(enumerate(zip(*pieces, strict=True)))
    pieces.clear()
    return parallel_map(lambda at: text.column(at, kinds[at], parts.pop(at)), range(width), width < 100)


def _cuts(data: bytes, dialect: Dialect, width: int, first_line: int) -> Iterator[int]:
    """Where pieces start, and the last ends: at ends of lines, if possible after an even number of quotes."""
    start = line_start(data, first_line)
    # Each column of each piece costs some microseconds, so wide rows need larger pieces.
    size = min(max(_PIECE, width << 14), 16 * _PIECE, len(data) // thread_count() + 1)
    quote = (dialect.quote or "").encode()
    while start < len(data):
        yield start
        ends = (end.end() for end in LINE_END.finditer(data, start + size))
        cut = first = next(ends, len(data))
        if quote and data.find(quote, start, cut) >= 0:
            odd = np.count_nonzero(np.frombuffer(data, np.uint8)[start:cut] == ord(quote)) % 2
            for end in islice(ends, 1000 if odd else 0):
                if data.count(quote, cut, cut := end) % 2:
                    break
            else:
                cut = first
        start = cut
    yield len(data)


def _kind(sample: Sequence[str]) -> str:
    """What a column starts as. Measurements, times and ids hardly repeat, so hashing them would be wasted."""
    distinct = set(map(str.strip, sample))
    if len(distinct) <= max(FEW_WHOLE_NUMBERS + 2, len(sample) // 2):
        return "words"
    return _kind_of([word for word in distinct if not is_gap(word)], len(distinct) == len(sample))


def _kind_of(words: list[str], all_different: bool) -> str:
    if len(words) <= FEW_WHOLE_NUMBERS:
        return "words"
    if numerals.plain_numbers([word.replace(",", ".") for word in words]) is not None:
        if not any(map(numerals.is_code, words)):
            return "numbers"
    elif all(map(dates.read_date, words[:20])):
        return "dates"
    return "ids" if all_different and _are_no_quantities(words) else "words"


def _are_no_quantities(words: list[str]) -> bool:
    if numerals.are_codes(words):
        return True
    return not any(
        numerals.is_number(w) or dates.read_date(w) or numerals.without_unit([w]) for w in words[:50]
    )


@dataclass(eq=False)
class _Text:
    data: bytes
    dialect: Dialect
    width: int
    spans: list[tuple[int, int]]
    _texts: list[Any] = field(default_factory=list)

    def each_piece(self, convert: Callable[[list[Any]], T]) -> list[T]:
        def task(span: tuple[int, int]) -> T:
            report("reading", span[0] / len(self.data))
            columns = self._regular(*span)
            return convert(self._rewritten(*span) if columns is None else columns)

        return parallel_map(task, self.spans)

    def converted(self, kind: str, texts: Any) -> Any:
        """A piece of a column: numbers, fingerprints or codes, as its kind says. `None` if it is not that."""
        if kind == "numbers":
            return arrow_text.parse_numbers(texts, self.dialect.decimal)
        if kind == "dates":
            return arrow_text.parse_dates(texts)
        if kind == "ids":
            return arrow_text.fingerprints(texts), texts[-1:].to_pylist()
        return arrow.coded(texts)

    def column(self, at: int, kind: str, parts: Sequence[Any]) -> Untyped:
        """A column from its converted pieces."""
        report("reading")
        texts = partial(self.texts, at)

        def cells() -> Cells:
            return _cells(*arrow.coded(texts()))

        if kind == "ids":
            hashes = np.concatenate([part for part, _ in parts])
            last = [word for _, words in parts for word in words][-1].strip()
            return Ids(len(hashes), cells, last) if arrow_text.nearly_distinct(hashes) else cells()
        if any(part is None for part in parts):
            return cells()
        if kind != "words":
            numbers = np.concatenate(parts, out=arrow.empty(sum(map(len, parts)), np.float64))
            return Numerals(numbers, cells, dates.NOTE * (kind == "dates"), texts)
        words, codes = arrow.merged(parts)
        if len(words) > _MANY_WORDS:
            kind = _kind_of(
                [word for word in map(str.strip, words[:30].to_pylist()) if not is_gap(word)], False
            )
            if kind != "words" and (table := self.converted(kind, words)) is not None:
                return Numerals(table, cells, dates.NOTE * (kind == "dates"), texts, codes)
        return _cells(words, codes)

    def texts(self, at: int) -> Any:
        """A column's text. Whoever wants one usually wants all, so all are split again and kept."""
        if not self._texts:
            self._texts = list(map(pa.chunked_array, zip(*self.each_piece(list), strict=True)))
        return self._texts[at]

    def _regular(self, start: int, stop: int) -> list[Any] | None:
        """The columns of a piece, unless pyarrow would split it otherwise than `csv` does."""
        dialect, piece = self.dialect, memoryview(self.data)[start:stop]
        quoted = dialect.quote and self.data.find(dialect.quote.encode(), start, stop) >= 0
        if quoted and _indents_a_quotation(piece, dialect):
            return None
        if dialect.separator == " " and self._has_runs(start, stop):
            return None
        with suppress(pa.ArrowInvalid):
            columns = _parsed(piece, dialect, self.width)
            # pyarrow lets a quotation run to the end, which `csv` reports.
            if quoted and len(columns[0]) and _is_open(piece, columns[-1][-1].as_py(), dialect):
                return None
            return _without_empty_rows(columns)
        return None

    def _has_runs(self, start: int, stop: int) -> bool:
        text = b"\n" + self.data[start:stop] + b"\n"
        return any(mark in text for mark in (b"\t", b"  ", b" \n", b" \r", b"\n ", b"\r "))

    def _rewritten(self, start: int, stop: int) -> list[Any]:
        text = io.StringIO("\n")
        rows = of_width(rows_of(self.data[start:stop], self.dialect), self.width)
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells for _, cells in rows)
        return _parsed(text.getvalue().encode(), Dialect(), self.width)


def _parsed(piece: bytes | memoryview, dialect: Dialect, width: int) -> list[Any]:
    types = dict.fromkeys(map(str, range(width)), pa.string())
    table = arrow_csv.read_csv(
        pa.BufferReader(piece),
        arrow_csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(piece) + 1),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
        ),
        arrow_csv.ConvertOptions(column_types=types, check_utf8=np.frombuffer(piece, np.uint8).max() > 127),
    )
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
    ]


def _indents_a_quotation(piece: memoryview, dialect: Dialect) -> bool:
    text = np.frombuffer(piece, np.uint8)
    spaces = np.flatnonzero((text[:-1] == ord(" ")) & (text[1:] == ord(str(dialect.quote))))
    before = text[spaces - 1].tobytes()
    return dialect.separator != " " and any(mark in before for mark in f"{dialect.separator} \r\n".encode())


def _is_open(piece: memoryview, last: str, dialect: Dialect) -> bool:
    """Whether the last cell could be a quotation that is not closed."""
    quote = str(dialect.quote)
    opened = (quote + last.replace(quote, 2 * quote)).encode()
    return piece[-len(opened) :] == opened


def _without_empty_rows(columns: list[Any]) -> list[Any] | None:
    """The columns without rows of bare separators, or `None` if a row may hold nothing but blanks."""
    rows: Any = None
    bare = True
    for column in columns:
        bounds, data = arrow.text_buffers(column)
        starts, ends = (bounds[:-1], bounds[1:]) if rows is None else (bounds[rows], bounds[rows + 1])
        blank = starts == ends
        if len(data) and data.view(np.int8).min() <= ord(" "):
            last = data.take(ends - 1, mode="clip")
            spaced = ((last <= ord(" ")) | (last == 0xA0)) & ~blank  # A no-break space ends in A0.
            blank, bare = blank | spaced, bare and not spaced.any()
        rows = np.flatnonzero(blank) if rows is None else rows[blank]
        if not len(rows):
            return columns
    kept = arrow.from_numpy(np.delete(np.arange(len(columns[0])), rows))
    return [column.take(kept) for column in columns] if bare else None


def _cells(words: Any, codes: Any) -> Cells:
    return Cells(words.to_pylist(), codes).tidied()
