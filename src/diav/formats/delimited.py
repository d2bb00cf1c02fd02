"""CSV, TSV and other text with a row on each line."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from diav.core.errors import DiavError
from diav.core.words import Vocabulary
from diav.formats.cells import Cells, unguarded
from diav.formats.inference import Context
from diav.formats.layout import Layout, find_layout, sheet_from
from diav.formats.number_inference import TableMark
from diav.formats.orange import find_headings, read_orange
from diav.formats.sheet import Hints, Sheet
from diav.formats.split import LINE_END, LONGEST_LINE, Dialect, Row, first_rows, line_start, rows_of, split

HEADERLESS_ENDINGS = (".data", ".test", ".train", ".cases")


def read_delimited(data: bytes, hints: Hints, ending: str = "") -> Sheet:
    """Read UTF-8 text whose separator and header are still to be found."""
    announced = re.match(rb'"?sep=([ -~\t])"?[,;]*[\r\n]', data)
    first_line = 2 if announced else 1
    # A long preamble would fill the sample. Its last line stays, since it may be the header.
    if preamble := re.match(rb"(?:#[# \t\r].*\n|#\n){30,}+(?=.)", data):
        first_line = preamble[0].count(b"\n")
    separator = hints.separator or (
        announced[1].decode() if announced else _separator(data, first_line, hints.needed)
    )
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise DiavError(f"{separator!r} cannot separate cells. Give one character, such as ; or a tab.")
    dialect = Dialect(separator)
    sample = first_rows(rows_of(data, dialect, first_line))
    if hints.header is None and (headings := find_headings(sample)):
        return read_orange(data, dialect, headings)
    if data.startswith(b'"') and _lacks_index_name([cells for _, cells in sample]):
        sample[0][1].insert(0, "")
    layout = find_layout(sample, hints, ending not in HEADERLESS_ENDINGS)
    body_line = _body_line(layout, sample, hints)
    columns, line_of = split(data, dialect, layout.width, body_line, sample[layout.start :])
    if not len(columns[0]):
        raise DiavError("the table has a header but no rows. Add a row for each example.", line=sample[-1][0])
    if layout.header:
        layout = replace(layout, header=list(map(unguarded, layout.header)))
    last = columns[-1]
    # C4.5 lets a row end in a period.
    if ending in HEADERLESS_ENDINGS and isinstance(last, Cells):
        words = [word.rstrip() for word in last.items]
        if all(word.endswith(".") for word in words):
            columns[-1] = last.respelled(word[:-1] for word in words)
    context = _context(layout.proven_decimal, separator)
    return sheet_from(layout, columns, line_of, hints, context, format="text", separator=separator)


def _body_line(layout: Layout, sample: Sequence[Row], hints: Hints) -> int:
    """The line at which the rows start. Among rows to predict, one with no value counts too."""
    if layout.start < len(sample) and not (hints.every_row and layout.header):
        return sample[layout.start][0]
    line, cells = sample[layout.start - 1]
    return line + 1 + len(LINE_END.findall(" ".join(cells).encode()))


def _context(proven_decimal: str | None, separator: str) -> Context:
    """Where commas part the cells, one column's decimal comma says little of another's `1,234`."""
    if proven_decimal == "." or (proven_decimal and separator != ","):
        return Context(mark=TableMark(proven_decimal, proven=True))
    return Context(mark=TableMark("" if separator == ";" or proven_decimal else "."))


def _separator(data: bytes, first_line: int, needed: Sequence[str]) -> str:
    """The separator under which a header has the needed names, or else that splits most rows alike."""
    start = line_start(data, first_line)
    data = data[start : start + LONGEST_LINE] if start else data
    widths = {separator: _header_width(data, separator, needed) for separator in ",;\t|" if needed}
    if any(widths.values()):
        return max(widths, key=widths.__getitem__)
    # Commas and spaces are common inside cells, so they lose ties.
    shares = {separator: _regularity(data, separator) for separator in "\t;,|"}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.5 and _regularity(data, " ") > max(0.5, 2 * shares[best]):
        return " "
    return best if shares[best] else ","


def _header_width(data: bytes, separator: str, needed: Sequence[str]) -> int:
    """The width of the widest of the first rows that have some names, or 0."""
    width = 0
    with suppress(DiavError):
        for _, cells in islice(rows_of(data, Dialect(separator)), 10):
            if None not in map(Vocabulary(cells).find, needed):
                width = max(width, len(cells))
    return width


def _regularity(data: bytes, separator: str) -> float:
    if data.find(separator.encode(), 0, 1 << 20) < 0:
        return 0.0
    widths: Counter[int] = Counter()
    with suppress(DiavError):
        widths.update(len(cells) for _, cells in first_rows(islice(rows_of(data, Dialect(separator)), 60)))
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0.0)


def _lacks_index_name(rows: Sequence[list[str]]) -> bool:
    """R's `write.table` gives the row names no cell in the header."""
    body = rows[1:]
    longer = (
        len(body) > 1
        and len(rows[0]) > 1
        and all(len(row) == len(rows[0]) + 1 and row[-1] for row in body[:5])
    )
    return longer and len({row[0] for row in body}) == len(body)
