"""Facts: what a panel's cells hold beyond their colours, for a reader who points at one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.bands import Bands
from diav.core.concept import Concept
from diav.core.errors import listing
from diav.core.examples import Examples
from diav.core.formula import Cubes
from diav.core.notation import parse_rules
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import printable
from diav.draw.layout import Layout

Flags = NDArray[np.bool_]
Answerer = Callable[[NDArray[Any]], Sequence[str]]
"""Gives a few words for each of some cells, shape (cells, attributes)."""

MOST_RULES = 200
_ROWS_LISTED = 8


class Rows(NamedTuple):
    """The rows of a table: the cell of each, shape (rows, attributes), and any classes."""

    cells: NDArray[Any]
    codes: NDArray[Any] | None = None
    classes: Sequence[str] = ()


class Traced(NamedTuple):
    """A rule, its cube in the space that is drawn, and the concept or model that it belongs to."""

    rule: Rule
    cube: Flags
    owner: str = ""


@dataclass(frozen=True, eq=False)
class Facts:
    """A panel's layout, and what concepts, rules and rows have to say about its cells."""

    layout: Layout
    answers: Mapping[str, Answerer] = field(default_factory=dict)
    rules: Sequence[Traced] = ()
    rows: Rows | None = None
    bands: Sequence[Bands] | None = None
    """Where the attributes that are drawn come from, if rules speak of others."""
    source: Space | None = None
    """The space that rules speak of, if there are bands."""

    def cubes(self, text: str) -> Flags:
        """The cells that each rule in some text reaches into, as cubes of the space that is drawn."""
        source = self.layout.space if self.source is None else self.source
        rules = parse_rules(text, source)
        cut = source.cut_by(rules)
        parts = zip(source, cut, cut.parts, strict=True)
        fine = cut.cubes(rules)
        cubes = np.hstack([fine[:, :0], *(_uncut(old, new, fine[:, part]) for old, new, part in parts)])
        return cubes if self.bands is None else touched(source, self.bands, cubes)

    def cards(self, cells: NDArray[Any]) -> list[dict[str, Any]]:
        """For each of the cells, its `answers` as (name, words) pairs, and its `rows`."""
        said = [(name, answerer(cells)) for name, answerer in self.answers.items()]
        return [
            {"answers": [[name, words[at]] for name, words in said], "rows": rows}
            for at, rows in enumerate(self._rows_in(cells))
        ]

    def _rows_in(self, cells: NDArray[Any]) -> list[dict[str, Any] | None]:
        if (rows := self.rows) is None:
            return [None] * len(cells)
        if len(cells) == 1:
            return [_described(rows, np.flatnonzero((rows.cells == cells).all(axis=1)))]
        offsets = self.layout.offsets(rows.cells)
        order = np.argsort(offsets, kind="stable")
        ends = np.searchsorted(offsets[order], self.layout.offsets(cells)[:, None] + (0, 1))
        held, levels = list(self.layout.fixed), list(self.layout.fixed.values())
        inside = (rows.cells[:, held] == levels).all(axis=1)
        return [_described(rows, order[start:stop][inside[order[start:stop]]]) for start, stop in ends]


def touched(source: Space, bands: Sequence[Bands], cubes: Flags) -> Flags:
    """Cubes of the source as cubes of the bands that they reach into."""
    parts = (each.touched(cubes[:, source.parts[source.index(each.source.name)]]) for each in bands)
    return np.hstack([cubes[:, :0], *parts])


def _uncut(old: Attribute, new: Attribute, flags: Flags) -> Flags:
    """Flags for the levels of an attribute with further cuts, merged into the levels that it had."""
    if old == new:
        return flags
    starts = [0, *(new.cuts.index(cut) + 1 for cut in old.cuts), *range(len(new.cuts) + 1, new.size)]
    merged: Flags = np.logical_or.reduceat(flags, starts, axis=1)
    return merged


def rows_of(space: Space, examples: Examples | None) -> Rows | None:
    """Where any examples lie."""
    if examples is None:
        return None
    # A picture keeps them as long as it is shown, and the workbench keeps many pictures.
    cells = space.cells_of(examples).astype(np.min_scalar_type(max(space.sizes, default=0)))
    return Rows(cells) if examples.target is None else Rows(cells, examples.target.data, examples.classes)


def _described(rows: Rows, members: NDArray[Any]) -> dict[str, Any]:
    """Their count, the count in each class, and the first few of their numbers, counted from 1."""
    counts = Counter(() if rows.codes is None else rows.codes[members].tolist())
    classes = [[printable(rows.classes[code]), count] for code, count in counts.most_common() if code >= 0]
    return {"count": len(members), "classes": classes, "numbers": (members[:_ROWS_LISTED] + 1).tolist()}


def membership(concept: Concept) -> Answerer:
    """Says whether cells are inside a concept."""
    return lambda cells: ["yes" if inside else "no" for inside in concept.holds(cells)]


def claims(classes: Sequence[str], flags: Callable[[NDArray[Any]], Flags]) -> Answerer:
    """Names the classes that are flagged for each cell, given flags of shape (cells, classes)."""
    return lambda cells: [
        listing((printable(classes[at]) for at in np.flatnonzero(row).tolist()), 4) or "none"
        for row in flags(cells)
    ]


def traced(space: Space, rules: Sequence[Rule], owner: str = "") -> list[Traced]:
    """The first of some rules, with their cubes."""
    rules = rules[:MOST_RULES]
    return [Traced(rule, cube, owner) for rule, cube in zip(rules, space.cubes(rules), strict=True)]


def own_rules(concept: Concept, owner: str) -> list[Traced]:
    """The rules that a concept was made of, if it was made of a readable number."""
    if not isinstance(concept.formula, Cubes) or len(concept.formula.cubes) > MOST_RULES:
        return []
    cubes = concept.formula.cubes
    possible = (cube for cube in cubes if all(cube[part].any() for part in concept.space.parts))
    return [Traced(concept.space.rule(cube), cube, owner) for cube in possible]
