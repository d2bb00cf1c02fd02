"""A table's rows as examples in a space that is already known."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import DiavError, listing, located
from diav.core.examples import Examples
from diav.core.space import Space
from diav.core.words import Vocabulary, just_below
from diav.formats.cells import BLANK, Cells, Field
from diav.formats.sheet import Sheet

TWO_CLASSES = {"p": "n", "positive": "negative", "+": "-", "1": "0", "yes": "no", "true": "false"}
"""The names of a class that is a concept, each with the name of the rest."""
_SAMPLE = 200
_BOUND = re.compile(r"([≤<>≥])(\S+)")
_INTERVAL = re.compile(r"([(\[])(\S+), (\S+)([)\]])")


def banded(space: Space, fields: Mapping[str, Field]) -> dict[str, Attribute]:
    """The numeric attributes whose columns hold bands such as `(2, 3]`, each cut as its column is."""
    found = {}
    for name, column in _columns(space, fields).items():
        attribute = space[name]
        words = _words(fields[column]) if attribute.kind is Kind.NUMERIC else ()
        if any(
            word == "any" or (attribute.number(word) is None and _cuts(word, attribute)) for word in words
        ):
            found[name] = replace(
                attribute, cuts=tuple(cut for word in words for cut in _cuts(word, attribute))
            )
    return found


def with_attributes(space: Space, changed: Mapping[str, Attribute]) -> Space:
    """The space with some attributes replaced."""
    return Space(tuple(changed.get(attribute.name, attribute) for attribute in space), space.name)


def sheet_examples(sheet: Sheet, space: Space) -> tuple[Space, Examples]:
    """A table's rows, and the space cut as the table is."""
    columns = _columns(space, sheet.fields)
    others = [name for name in sheet.fields if name not in columns.values()]
    if absent := [name for name in space.names if name not in columns]:
        with suppress(IndexError):
            Space(tuple(map(Attribute, absent))).index(others[0])  # Raises, and suggests a spelling.
        raise DiavError(f"the table lacks the attributes {listing(absent)}. Add a column for each.")
    target = _class_column(sheet, others)
    bands = banded(space, sheet.fields)
    space = with_attributes(space, bands)
    spelled = [_as_words(a) if a.name in bands else a for a in space]
    examples = sheet.examples(
        target or False, [name for name in others if name != target], attributes=spelled
    )
    placed = []
    for attribute, words in zip(space, spelled, strict=True):
        column = examples[columns[attribute.name]].renamed(attribute.name)
        if words.kind is not Kind.NUMERIC:
            column = Column.at_levels(attribute, _levels(sheet, column, words))
        placed.append(column)
    return space, replace(examples, columns=tuple(placed), origin=replace(examples.origin, declared=True))


def _class_column(sheet: Sheet, others: list[str]) -> str | None:
    """Of the columns that are no attributes: the declared one, `class`, one of yes and no, or the last."""

    def rank(name: str) -> tuple[bool, bool, bool]:
        words = {word.casefold() for word in _words(sheet.fields[name])} - BLANK
        two = bool(words) and any(words <= set(pair) for pair in TWO_CLASSES.items())
        return name == sheet.declared_target, name.casefold().rstrip("_") == "class", two

    return max(reversed(others), key=rank, default=None)


def _words(field: Field) -> Sequence[str]:
    """A column's distinct words. Measurements have none."""
    if isinstance(field, Column):
        return field.attribute.values
    first = field if isinstance(field, Cells) else field.take(slice(_SAMPLE)).cells()
    is_measured = len(first.items) > _SAMPLE // 2 and not isinstance(field, Cells)
    return () if is_measured else field.cells().tidied().items


def _columns(space: Space, names: Iterable[str]) -> dict[str, str]:
    """The column of each attribute that has one."""
    names = list(names)
    vocabulary = Vocabulary(names)
    return {name: names[at] for name in space.names if (at := vocabulary.find(name)) is not None}


def _cuts(label: str, attribute: Attribute) -> list[float]:
    """The cuts at the ends of a band."""
    if match := _INTERVAL.fullmatch(label):
        ends = [(match[1], match[2]), (match[4], match[3])]
    elif match := _BOUND.fullmatch(label):
        ends = [(match[1], match[2])]
    else:
        ends = [("[", label), ("]", label)]
    numbers = ((mark, attribute.number(text)) for mark, text in ends)
    return [
        just_below(number) if mark in "<≥[)" else number for mark, number in numbers if number is not None
    ]


def _as_words(attribute: Attribute) -> Attribute:
    return Attribute(attribute.name, attribute.labels[: attribute.known_size], missing=attribute.missing)


def _levels(sheet: Sheet, column: Column, attribute: Attribute) -> NDArray[np.intp]:
    """Each row's level. The first row that has none is an error at its line."""
    column = column.discrete()
    known = [attribute.vocabulary.find(value) is not None for value in column.attribute.values]
    for row in np.flatnonzero(~np.array([*known, attribute.missing])[column.data])[:1].tolist():
        with located(sheet.origin.source, sheet.line_of(row)):
            column.take(slice(row, row + 1)).levels(attribute)
    return column.levels(attribute)
