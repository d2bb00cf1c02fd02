"""Weka's ARFF: dense and sparse rows, instance weights, and every attribute type but `relational`."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, quantities_at
from diav.core.errors import DiavError, unknown
from diav.core.moments import has_times, moment_number
from diav.core.schema.cells import MISSING_WORDS
from diav.core.words import to_number
from diav.formats.cells import BLANK, Cells, Field, Written, check_width, distinct_names, tidy
from diav.formats.declared import declared_numbers, declared_words
from diav.formats.java_dates import read_java_date
from diav.formats.join import joined_rows
from diav.formats.sheet import Sheet, at_lines
from diav.formats.split import Dialect, LineOf, Row, columns_of, line_start, lines_of, ragged, split
from diav.formats.word_inference import in_natural_order
from diav.jit.progress import report

MOST_SPARSE_CELLS = 2_000_000_000
"""Sparse rows are stored densely, so a short file can ask for more memory than there is."""

_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[{}]|%.*|[^\s,{}%'"][^\s,{}%]*|['"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_RARE_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "v": "\v", "u001E": "\x1e"}
_NUMERIC = ("numeric", "real", "integer")
_DAY, _MOMENT = "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss"
_EPOCH = "\ufdd2"
"""Stands for the date that a sparse row omits, whatever its pattern."""
_GAP = "\ufdd1"
"""Stands for a bare `?` once quotes are gone, since `'?'` is a word."""


@dataclass(frozen=True)
class _Declaration:
    name: str
    type: str
    details: list[str]
    """The values of a nominal attribute, or the format of a date."""


def is_arff(data: bytes) -> bool:
    """Whether text starts as an ARFF file does."""
    lines = (line.lstrip().lower() for line in lines_of(data))
    first = next((line for line in lines if line and not line.startswith(("%", "```"))), "")
    return re.match(r"@(relation|attribute)\s", first) is not None


def read_arff(data: bytes) -> Sheet:
    """Read UTF-8 text in ARFF."""
    relation, declarations, first_line = _header(data)
    columns, line_of, weights = _plain_rows(data, declarations, first_line) or _rows(
        data, declarations, first_line
    )
    names = distinct_names(declaration.name for declaration in declarations)
    with at_lines(line_of):
        fields = dict(zip(names, map(_field, declarations, columns), strict=True))
    return Sheet(fields, name=relation, weights=weights, line_of=line_of)


def _tokens(text: str, line: int) -> list[str]:
    tokens: list[str] = _TOKEN.findall(text)
    if tokens and tokens[-1].startswith(("%", "```")):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise DiavError("a quotation is never closed. Add the closing quote.", line=line)
    return tokens


def _word(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\([0-3][0-7]{2}|[0-7]{1,2}|u001E|.)", _unescaped, token[1:-1])


def _unescaped(match: re.Match[str]) -> str:
    """An escape as Java's tokenizer reads it, which allows octal codes."""
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else (_ESCAPES | _RARE_ESCAPES).get(code, code)


def _header(data: bytes) -> tuple[str, list[_Declaration], int]:
    relation, declarations = "", []
    lines = enumerate(lines_of(data), 1)
    for line, text in lines:
        tokens = _tokens(text, line)
        keyword = tokens[0].lower() if tokens else None
        if keyword == "@relation":
            relation = " ".join(map(_word, tokens[1:]))
        elif keyword == "@attribute":
            is_open = "{" in tokens and "}" not in tokens
            while is_open and (more := next(lines, None)):
                tokens += (added := _tokens(more[1], more[0]))
                is_open = "}" not in added
            declarations.append(_declaration(tokens[1:], line))
            check_width(len(declarations), line)
        elif keyword == "@data" and declarations:
            return relation, declarations, line + 1
        elif keyword:
            raise DiavError(
                f"expected @attribute, or @data after the last one, but found {tokens[0]!r}.", line=line
            )
    raise DiavError("there is no @data line. Put one between the attributes and the rows.")


def _declaration(tokens: list[str], line: int) -> _Declaration:
    # Weka lets an attribute have a weight, which only some of its own learners use.
    if len(tokens) > 4 and tokens[-3::2] == ["{", "}"] and to_number(tokens[-2]) is not None:
        tokens = tokens[:-3]
    if len(tokens) < 2 or (tokens[1] == "{" and ("}" not in tokens or tokens.count("{") > 1)):
        raise DiavError(
            "write an attribute as `@attribute NAME numeric` or `@attribute NAME {a, b}`.", line=line
        )
    name, kind = _word(tokens[0]), tokens[1].lower().partition("[")[0]
    if kind == "{":
        values = [_word(token) for token in tokens[2 : tokens.index("}", 2)]] if "}" in tokens[2:] else []
        return _Declaration(name, "nominal", list(dict.fromkeys(values)))
    if kind not in (types := (*_NUMERIC, "string", "date")):
        raise DiavError(unknown("a type that diav reads", tokens[1], (*types, "{a, b}")).message, line=line)
    return _Declaration(name, kind, [_word(token) for token in tokens[2:]])


_Body = tuple[Sequence[Written], LineOf, NDArray[np.float64] | None]


def _plain_rows(data: bytes, declarations: list[_Declaration], first_line: int) -> _Body | None:
    """Rows that are no more than CSV with single quotes, split the fast way."""
    start = line_start(data, first_line)
    if data.find(b"%", start) >= 0:
        data = data[:start] + re.sub(rb"%(?<![^\r\n]%)[^\r\n]*", b"", data[start:])
    if any(data.find(mark, start) >= 0 for mark in (b"{", b'"', b"\\", b"%")) or any(
        declaration.type == "string"
        or any(word in BLANK or word != word.strip() for word in declaration.details)
        for declaration in declarations
    ):
        return None
    with suppress(DiavError):
        return *split(data, Dialect(quote="'"), len(declarations), first_line), None
    return None


def _rows(data: bytes, declarations: list[_Declaration], first_line: int) -> _Body:
    width, weights, sparse = len(declarations), array("d"), _SparseRows(declarations)
    if (count := len(re.findall(rb"[\r\n][ \t]*\{", data))) * width > MOST_SPARSE_CELLS:
        raise DiavError(
            f"{count:,} sparse rows of {width:,} attributes make more than {MOST_SPARSE_CELLS:,} cells, "
            "the most that diav fills in. Keep fewer rows or attributes."
        )
    lines = array("q")

    def dense_rows() -> Iterator[Row]:
        for line, text in enumerate(islice(lines_of(data), first_line - 1, None), first_line):
            if tokens := _tokens(text, line):
                weights.append(_weight(tokens, line))
                words = [_GAP if token == "?" else _word(token) for token in tokens]
                if tokens[0] == "{":
                    sparse.add(len(lines), words, line)
                elif len(words) == width:
                    yield len(lines), words
                else:
                    raise ragged(line, len(words), width)
                lines.append(line)

    dense, row_of = columns_of(dense_rows(), width)
    rows = np.array([*map(row_of, range(len(dense[0])))], np.intp)
    columns = [sparse.column(at, cells, rows, len(lines)) for at, cells in enumerate(dense)]
    return columns, lines.__getitem__, np.array(weights) if set(weights) - {1.0} else None


def _weight(tokens: list[str], line: int) -> float:
    """A row's weight, which is taken off its tokens."""
    if len(tokens) <= 3 or tokens[-3] != "{" or tokens[-1] != "}":
        return 1.0
    weight = to_number(tokens[-2])
    if weight is None or not 0 <= weight < np.inf:
        raise DiavError(f"{tokens[-2]!r} is not a weight. Write a number such as {{2}}.", line=line)
    del tokens[-3:]
    return weight


class _SparseRows:
    """The cells that sparse rows list, by column, so that those they omit cost next to nothing."""

    def __init__(self, declarations: list[_Declaration]) -> None:
        self.declarations = declarations
        self.listed: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self.used = False

    def add(self, row: int, words: list[str], line: int) -> None:
        pairs, width, self.used = words[1:-1], len(self.declarations), True
        valid = all(index.isdecimal() and len(index) < 10 and int(index) < width for index in pairs[::2])
        if words[-1] != "}" or len(pairs) % 2 or not valid:
            raise DiavError(
                f"write a sparse row as {{INDEX VALUE, ...}}, with indices from 0 to {width - 1}.", line=line
            )
        for index, word in zip(pairs[::2], pairs[1::2], strict=True):
            self.listed[int(index)][row] = word

    def column(self, at: int, dense: Cells, dense_rows: NDArray[np.intp], rows: int) -> Cells:
        """A whole column, given the cells of the dense rows and their places."""
        if not self.used:
            return dense
        report("reading", at / len(self.declarations))
        known, listed = self.declarations[at], self.listed.pop(at, {})
        # A sparse row omits zeros, and a nominal attribute's zero is its first value.
        zero = known.details[0] if known.type == "nominal" and known.details else "0"
        zero = _EPOCH if known.type == "date" else zero
        omitted = [zero] * (len(listed) + len(dense) < rows)
        cells = Cells.of([*omitted, *dense.items, *listed.values()])
        codes = np.zeros(rows, cells.codes.dtype)
        codes[dense_rows] = cells.codes[len(omitted) :][dense.codes]
        codes[list(listed)] = cells.codes[len(omitted) + len(dense.items) :]
        return Cells(cells.items, codes)


def _field(declaration: _Declaration, source: Written) -> Field:
    name, pattern = declaration.name, " ".join(declaration.details)
    if not isinstance(source, Cells):
        if declaration.type in _NUMERIC:
            return declared_numbers(name, source)
        is_iso = declaration.type == "date" and pattern in ("", _DAY, _MOMENT)
        if is_iso and (seconds := source.plain_dates()) is not None:
            return Column.from_numbers(name, seconds, dated=True)
    cells = source.cells()
    if declaration.type == "string":
        return in_natural_order(name, [None if word == _GAP else word for word in cells.items], cells.codes)
    gap = next(
        word for word in ("?", *sorted(MISSING_WORDS), _GAP) if word not in map(tidy, declaration.details)
    )
    cells = replace(cells.respelled(gap if word == _GAP else word for word in cells.items), untyped=True)
    if declaration.type == "nominal":
        return declared_words(name, cells, declaration.details)
    if declaration.type in _NUMERIC:
        return declared_numbers(name, cells)
    moments = [_seconds(word, name, pattern, cells) for word in cells.items]
    return quantities_at(name, np.array([*moments, np.nan]), cells.codes, True, None)


def _seconds(word: str, name: str, pattern: str, cells: Cells) -> float:
    if word.strip() in ("?", _EPOCH):
        return 0.0 if word == _EPOCH else np.nan
    try:
        return moment_number(read_java_date(word.strip(), pattern))
    except (ValueError, OverflowError, re.error):
        expected = pattern or "yyyy-MM-dd'T'HH:mm:ss"
        raise cells.error(word, f"{word!r} in {name!r} is not a date like {expected}. Correct it.") from None


def _quoted(text: str) -> str:
    if re.fullmatch(r"[\w.+<>=/()-]+", text):
        return text
    escapes = {character: letter for letter, character in _ESCAPES.items()}
    return "'" + re.sub(r"[\\'\"%\n\r\t]", lambda match: "\\" + escapes.get(match[0], match[0]), text) + "'"


def _type_text(column: Column) -> str:
    attribute = column.attribute
    if attribute.dated:
        return f"date {_quoted(_MOMENT if has_times(column.data) else _DAY)}"
    if attribute.scale is not float:
        attribute = column.discrete().attribute
    return "{" + ",".join(map(_quoted, attribute.values)) + "}" if attribute.numbers is None else "numeric"


def arff_text(columns: Sequence[Column], relation: str, weights: NDArray[np.float64] | None) -> Iterator[str]:
    """An ARFF file, in pieces."""
    yield f"@relation {_quoted(relation)}\n\n"
    yield from (f"@attribute {_quoted(column.name)} {_type_text(column)}\n" for column in columns)
    yield "\n@data\n"
    pieces = joined_rows(columns, _quoted, gap="?")
    if weights is None:
        yield from pieces
    else:
        lines = (line for piece in pieces for line in piece[:-1].split("\n"))
        yield from (f"{line},{{{weight!r}}}\n" for line, weight in zip(lines, weights.tolist(), strict=True))
