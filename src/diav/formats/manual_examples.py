"""The manual's example files: a table, or tables that each stand under a class name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import DiavError, listing, located, plural
from diav.core.examples import NEGATIVE, POSITIVE, Examples, Origin
from diav.core.space import Space
from diav.core.words import MISSING, Vocabulary, to_number
from diav.formats.manual_lines import Line, lines_of, name_in, token_for, tokens, word

_TWO_CLASSES = {"positive": POSITIVE, "p-events": POSITIVE, "negative": NEGATIVE, "n-events": NEGATIVE}
_FILLED = re.compile(r"(?m)^(?:[^\S\n]|[,;()])*+\S.*")
_MOST_LOOKS = 100
"""How many lines that start like the line of names are examined, so that a large table costs little."""
_PADDED = re.compile(r"[+-]?0[0-9]")


@dataclass
class _Table:
    label: str | None
    header: Line
    rows: list[Line] = field(default_factory=list)


def class_name(text: str) -> str:
    """The class that a heading or a label names. The two-class mode's names have several spellings."""
    return _TWO_CLASSES.get(text.casefold(), text)


def is_classed_examples(text: str) -> bool:
    """Whether the text is tables under class names, and not one table under a title.

    It is if `Positive` or `Negative` heads it, or its line of names comes again under another heading.
    """
    start = [line.group() for line in islice(_FILLED.finditer(text), 2)]
    try:
        return len(start) == 2 and _heads_classes(start[0], start[1], text)
    except DiavError:
        return False


def _heads_classes(heading: str, header: str, text: str) -> bool:
    names = _names(header)
    if _label(heading) in (POSITIVE, NEGATIVE):
        return _label(header) not in (POSITIVE, NEGATIVE)
    # A heading must not pass for a row, nor for the title of a spreadsheet's page.
    longest = min(1, len(names) - 1) if re.search(r"[,;\t]", header) else len(names) - 1
    if len(tokens(heading)) > longest:
        return False
    any_name = "|".join(map(re.escape, names))
    again = re.compile(rf"""\n[ \t("']*(?:{any_name})(?![^\s,;:=)"']).*""", re.IGNORECASE)
    vocabulary = Vocabulary(names)
    for match in islice(again.finditer(text, text.index(header) + len(header)), _MOST_LOOKS):
        if {vocabulary.find(name) for name in _names(match.group())} == set(range(len(names))):
            above = text[: match.start()].rstrip(" \t\r\n,;").rpartition("\n")[2]
            if len(tokens(above)) <= longest and _label(above) != _label(heading):
                return True
    return False


def parse_examples(text: str, space: Space | None = None) -> Examples:
    """Read a bare table, or tables under class names. With a space, names and values are checked."""
    return examples_in(lines_of(text), space)


def examples_in(lines: Sequence[Line], space: Space | None) -> Examples:
    """The examples in some lines of a file."""
    if not lines:
        raise DiavError("there are no examples. Give a line of attribute names, then one example a line.")
    tables = list(_tables(lines, space))
    with located(None, tables[0].header.number):
        known = space if space is not None else Space(tuple(map(Attribute, _names(tables[0].header.text))))
    rows = [row for table in tables for row in _rows(table, known)]
    numbers = [line.number for table in tables for line in table.rows]
    cells = [[row[at] for row in rows] for at in range(len(known))]
    columns = tuple(
        _column(attribute.name, own) if space is None else _column_of(attribute, own, numbers)
        for attribute, own in zip(known, cells, strict=True)
    )
    if tables[0].label is None:
        return Examples(columns, name=known.name, origin=Origin(columns=known.names, declared=True))
    classes = list(dict.fromkeys(str(table.label) for table in tables))
    codes = np.repeat([classes.index(str(t.label)) for t in tables], [len(t.rows) for t in tables])
    name = "class"
    while name in known:
        name += "_"
    origin = Origin(columns=(*known.names, name), why_target="the headings above the tables", declared=True)
    return Examples(columns, Column.from_codes(name, classes, codes), name=known.name, origin=origin)


def examples_text(examples: Examples) -> str:
    """The examples as a file, with a table for each class. The format has no place for weights or counts."""
    if examples.target is None:
        return _table_text(examples)
    if examples.target.gaps().any():
        raise DiavError("this format needs a class for every example. Keep those with one: .labelled().")
    return "\n".join(
        f"{token_for(label)}\n{_table_text(examples.of_class(label))}" for label in examples.classes
    )


def _table_text(examples: Examples) -> str:
    columns = []
    for column in map(Column.discrete, examples.columns):
        spelled = np.array([*map(token_for, column.attribute.values), MISSING], object)
        columns.append([token_for(column.name), *spelled[column.data]])
    return "".join(" ".join(row) + "\n" for row in zip(*columns, strict=True))


def _label(heading: str) -> str:
    return class_name(name_in(heading))


def _names(header: str) -> list[str]:
    return [name_in(token) for token in tokens(header) if token not in (":", "=")]


def _is_classed(lines: Sequence[Line], space: Space | None) -> bool:
    if len(lines) < 2:
        return False
    with located(None, lines[0].number):
        first = _names(lines[0].text)
    with located(None, lines[1].number):
        second = _names(lines[1].text)
    if space is not None:
        return sum(name in space for name in second) > sum(name in space for name in first)
    return len(first) == 1 < len(second) or is_classed_examples("\n".join(line.text for line in lines))


def _tables(lines: Sequence[Line], space: Space | None) -> Iterator[_Table]:
    """Split at the headings. A heading is the line above a line of names, or a two-class name."""
    if not _is_classed(lines, space):
        yield _Table(None, lines[0], list(lines[1:]))
        return
    names = _names(lines[1].text)
    vocabulary, heading_size = Vocabulary(names), len(tokens(lines[0].text))
    with located(None, lines[0].number):
        table = _Table(_label(lines[0].text), lines[1])
    for line, below in zip_longest(lines[2:], lines[3:]):
        if line is table.header:
            continue
        size = len(tokens(line.text))
        with located(None, line.number):
            if size == len(names) != heading_size:
                table.rows.append(line)
            elif below and _is_mostly(below, vocabulary) and not _are_rows(line, below, table, space):
                yield table
                table = _Table(_label(line.text), below)
            elif size == 1 < len(names) and _label(line.text) in (POSITIVE, NEGATIVE):
                yield table
                table = _Table(_label(line.text), table.header)
            else:
                table.rows.append(line)
    yield table


def _are_rows(line: Line, below: Line, table: _Table, space: Space | None) -> bool:
    """Whether two lines are examples, though the second spells the name of a space's only attribute."""
    if space is None or len(space) > 1:
        return False
    label = _label(line.text)
    if label in (POSITIVE, NEGATIVE) and label != table.label and table.label in (POSITIVE, NEGATIVE):
        return False
    try:
        for token in (*tokens(line.text), *tokens(below.text)):
            space.attributes[0].level(_value(token))
    except DiavError:
        return False
    return True


def _is_mostly(line: Line, names: Vocabulary) -> bool:
    """Whether half a line is attribute names. One misspelt name must not hide a header."""
    with located(None, line.number):
        given = _names(line.text)
    return 2 * len({names.find(name) for name in given} - {None}) >= len(given)


def _rows(table: _Table, space: Space) -> Iterator[list[str]]:
    """Each row's tokens, in the order of the space."""
    with located(None, table.header.number):
        given = space.select(_names(table.header.text)).names
        if absent := [name for name in space.names if name not in given]:
            raise DiavError(f"the line of attribute names lacks {listing(absent)}. Add a column for each.")
    position = {name: at for at, name in enumerate(given)}
    order = [position[name] for name in space.names]
    for line in table.rows:
        row = tokens(line.text)
        if len(row) != len(order):
            raise DiavError(
                f"this example has {plural(len(row), 'value')}, but line {table.header.number} names "
                f"{plural(len(order), 'attribute')}. Give one value for each, with {MISSING} for a gap and "
                "quotes around a value with spaces. A class name needs the attribute names under it.",
                line=line.number,
            )
        if '"' in line.text:
            with located(None, line.number):
                for token in row:
                    word(token)
        yield [row[at] for at in order]


def _value(token: str) -> str | None:
    return None if token == MISSING else word(token)


def _column(name: str, cells: list[str]) -> Column:
    """A column of numbers if it holds nothing else, and no codes such as `01`."""
    column = Column.from_words(name, [_value(token) for token in cells])
    if any(to_number(value) is None or _PADDED.match(value) for value in column.attribute.values):
        return column
    return Column.from_numbers(name, column.numbers())


def _column_of(attribute: Attribute, cells: list[str], line_numbers: list[int]) -> Column:
    levels: dict[str, int] = {}
    for token, number in zip(cells, line_numbers, strict=True):
        if token not in levels:
            with located(None, number):
                levels[token] = attribute.level(_value(token))
    column = Column.at_levels(attribute, [levels[token] for token in cells])
    if attribute.kind is not Kind.NUMERIC:
        return column
    written = np.array([to_number(word(token)) for token in cells], np.float64)
    return Column(attribute, np.where(np.isnan(written), column.data, written))
