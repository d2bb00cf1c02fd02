"""Diagrams that lay themselves out: of a learned model, and of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.bands import Bands
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, located, plural
from diav.core.examples import Examples
from diav.core.grid import Axis
from diav.core.model import Model
from diav.core.ruleset import RuleSet
from diav.core.schema.dates import DateFormat
from diav.core.space import Space
from diav.draw import selection
from diav.draw.arrange import arrangement, class_shares
from diav.draw.diagram import Diagram, Look, Rules, rules_of
from diav.draw.facts import Traced, touched, traced
from diav.draw.layers import Flags
from diav.draw.layout import Names, attribute_indices
from diav.draw.predictions import predictions
from diav.draw.rulelist import overview, rule_sections, speaker
from diav.draw.scene import Marks, Panel, Section, entry, sample_mark
from diav.draw.summary import Summary, banded
from diav.draw.theme import BLANK
from diav.draw.view import View

MOST_WHOLE = 2048
"""A discrete space with no more cells than this is drawn whole."""
MOST_PINNED = 4096
_SHEET_BUDGET = 72
_RING = "○"


def model_diagram(
    model: Model,
    examples: Examples | None = None,
    *,
    rows: Names = None,
    columns: Names = None,
    theme: str = "colour",
    grid: bool = True,
    outline: Rules = (),
    title: str | None = None,
) -> Diagram:
    """What a model predicts, with the examples if given.

    A small discrete space is drawn whole. Any other is summarised on the attributes and value
    groups that the rules use most. Attributes named in `rows` or `columns` are always shown, and
    if both are given no others are.
    """
    space = model.space
    if examples is not None:
        examples = _conformed(examples, model)
        space = replace(examples.space, name=examples.name or space.name).cut_by(model.rules)
    if title is None:
        title = f"{'rules for' if isinstance(model, RuleSet) else 'a model of'} {model.target.name}"
        title = f"{space.name}: {title}" if space.name else title[0].upper() + title[1:]
    return _automatic(
        space, examples, model, Look(rules_of(space, outline), rows, columns, grid, theme, title)
    )


def table_diagram(
    examples: Examples,
    *,
    rows: Names = None,
    columns: Names = None,
    theme: str = "colour",
    grid: bool = True,
    outline: Rules = (),
    title: str | None = None,
) -> Diagram:
    """A table with no model: whole if it is small, else on the attributes that best separate its classes."""
    space, title = examples.space, examples.name if title is None else title
    return _automatic(
        space, examples, None, Look(rules_of(space, outline), rows, columns, grid, theme, title)
    )


def typical(examples: Examples) -> Examples:
    """A table as one example for each occupied cell of its summary, in the commonest class there."""
    examples = examples.labelled()
    _, bands = _chosen(examples.space, examples, None, [], False, _SHEET_BUDGET)
    if (rows := banded(examples, bands)) is None:
        raise DiavError("no column tells any two rows apart. Open a table with values that differ.")
    space, kinds = rows.space, len(rows.classes)
    slots = Axis.of_cells(space.cells_of(rows)).offsets(space.strides) * kinds + rows.labels.data
    table = np.bincount(slots, rows.total_weights, space.n_cells * kinds).reshape(-1, kinds)
    occupied = np.flatnonzero(table.any(axis=1))
    target = Column.from_codes(rows.labels.name, rows.classes, table[occupied].argmax(axis=1))
    return Examples.from_cells(space, space.cells_at(occupied), target)


class Whole(Diagram):
    """Every cell of a space, in the class that any model gives it, with a ring around its mistakes."""

    def __init__(self, space: Space, examples: Examples | None, model: Model | None, look: Look) -> None:
        classes = None if model is None else {name: model.concept(name, space) for name in model.classes}
        super().__init__(space, examples=examples, classes=classes, **look._asdict())
        self.model = model

    def _rules(self, concepts: Mapping[str, Concept]) -> list[Traced]:
        return traced(self.space, () if self.model is None else self.model.rules)

    def _closing(self) -> tuple[Section, ...]:
        return rule_sections(self.model, self.theme)

    def _subtitle(self) -> str:
        return f"{overview(self.model, self.examples)} · all {plural(self.space.n_cells, 'cell')} shown"

    def _cells(self, view: View) -> tuple[Panel, list[Section]]:
        panel, (classes, *scale, keys) = super()._cells(view)
        if self.model is not None and (examples := self.examples) and examples.target is not None:
            actual = examples.target.data
            wrong = examples.take((actual >= 0) & (actual != predictions(self.model, examples)))
            if len(wrong):
                cells = np.setdiff1d(view.offsets(self.space.cells_of(wrong)), -1)
                ring = Marks(_RING, cells, 1.15, colour=self.theme.alert, bold=False)
                sample = sample_mark(_RING, 1.0, self.theme.alert, bold=False)
                key = entry(f"{speaker(self.model, 'get')} it wrong ({len(wrong):,})", BLANK, [sample])
                panel = replace(panel, marks=(*panel.marks, ring))
                keys = replace(keys, entries=(*keys.entries, key))
        return panel, [
            replace(classes, heading=speaker(self.model, "say").removeprefix("the ").capitalize()),
            *scale,
            keys,
        ]


def _conformed(examples: Examples, model: Model) -> Examples:
    """The examples in the model's spelling and order, which may not be those it learned from."""
    known = [a for a in model.space if a.name in examples.space or a.name in model.tested]
    # A scikit-learn model of format version 1 holds dates as digits, but they are drawn as dates.
    dates = {a.name: a for a in examples.space if a.dated}
    known = [dates.get(a.name, a) if isinstance(a.format, DateFormat) and not a.dated else a for a in known]
    with located(examples.origin.source):
        examples = examples.like(known)
    return (
        examples if examples.target is None else replace(examples, target=examples.target.like(model.target))
    )


def diagrams_alike(models: Sequence[Model], examples: Examples, look: Look) -> list[Diagram]:
    """Models on one layout: a small space whole, or the attributes that best separate the classes."""
    first = _automatic(examples.space, examples, None, look, _SHEET_BUDGET)
    look = look._replace(rows=first.layout.rows, columns=first.layout.columns)
    if isinstance(first, Summary):
        return [Summary(first.source, first.bands, examples, _Closed(model), look) for model in models]
    return [Whole(first.space, examples, _Closed(model), look) for model in models]


class _Closed(Model):
    """A model that is only asked, so that it can be drawn on bands which its rules cut across."""

    def __init__(self, model: Model) -> None:
        self.model, self.rules = model, ()
        self.space, self.target, self.origin = model.space, model.target, model.origin

    @property
    def policy(self) -> str:
        return self.model.policy

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        return self.model.predict_proba(examples)

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        return predictions(self.model, examples)


def _automatic(
    space: Space, examples: Examples | None, model: Model | None, look: Look, budget: int = selection.BUDGET
) -> Diagram:
    indices = attribute_indices(space, look.rows) + attribute_indices(space, look.columns)
    pinned = [space.names[index] for index in dict.fromkeys(indices)]
    closed = look.rows is not None and look.columns is not None
    space = space.cut_by(look.outline)
    small = space.n_cells <= MOST_WHOLE and all(attribute.kind is not Kind.NUMERIC for attribute in space)
    if not small or (closed and len(pinned) < len(space)):
        space, bands = _chosen(space, examples, model, pinned, closed, budget)
    elif space.n_cells <= selection.BUDGET and examples is not None and _crowded(space, examples):
        bands = [Bands.whole(attribute) for attribute in space]
    else:
        cubes = space.cubes(model.rules) if model is not None and _ruled(model) else None
        return Whole(space, examples, model, _arranged(look, space, cubes, examples, wordy=False))
    shown = Space(tuple(each.attribute for each in bands))
    cubes = touched(space, bands, space.cubes(model.rules)) if model is not None and _ruled(model) else None
    some = None if examples is None or cubes is not None else banded(selection.sample(examples), bands)
    return Summary(space, bands, examples, model, _arranged(look, shown, cubes, some, wordy=True))


def _ruled(model: Model) -> bool:
    return bool(model.rules) or isinstance(model, RuleSet)


def _arranged(look: Look, space: Space, cubes: Flags | None, examples: Examples | None, wordy: bool) -> Look:
    """The user's rows and columns or, if there are none, those that suit the rules, or else the examples."""
    if look.rows is not None or look.columns is not None:
        return look
    values = class_shares(space, examples) if cubes is None and examples is not None else None
    rows, columns = arrangement(space, cubes, values, wordy)
    return look._replace(rows=rows, columns=columns)


def _crowded(space: Space, examples: Examples) -> bool:
    """Whether rows share cells, so that a symbol in each would hide how many there are."""
    return len(examples) > space.n_cells or len(np.unique(space.cells_of(examples), axis=0)) < len(examples)


def _chosen(
    space: Space, examples: Examples | None, model: Model | None, pinned: list[str], closed: bool, budget: int
) -> tuple[Space, list[Bands]]:
    """The bands to show, most telling first, and the space with any cuts that they needed."""
    some = None if examples is None else selection.sample(examples)
    ruled = {name for rule in (() if model is None else model.rules) for name in rule.attributes}
    tested = [name for name in space.names if name in ruled]
    free = [name for name in (pinned if tested or closed else space.names) if name not in tested]
    if some is not None:
        cut = selection.cut_at_quartiles(space.select(free), some)
        space = Space(tuple(cut[a.name] if a.name in cut.names else a for a in space), space.name)
    splits = list(selection.table_splits(space.select(free), some))
    outcomes = np.zeros(len(some or ()), np.intp)
    if model is not None and tested:
        splits += selection.rule_splits(
            space, model.rules, [rule.t * (rule.points or 1) or 1e-9 for rule in model.rules]
        )
        some = some or selection.imagined(space.select(dict.fromkeys([*model.tested.names, *free])), model)
        outcomes = predictions(model, some)
    elif model is not None and not _ruled(model):
        some = some or selection.imagined(space, model)
        outcomes, budget = predictions(model, some), min(budget, max(len(some) // 2, 16))
    elif some is not None:
        outcomes = outcomes if some.target is None else some.target.data.astype(np.intp) + 1
        # With few rows to a cell, the choice would follow noise.
        budget = min(budget, max(len(some) // 8, 16))
    chooser = selection.Chooser(some, outcomes)
    for name in pinned:
        chooser.pin(space[name], [split for split in splits if split.attribute.name == name])
        if chooser.n_cells > MOST_PINNED:
            raise DiavError(
                f"the rows and columns make more than {MOST_PINNED:,} cells. Name fewer attributes."
            )
    chooser.spend([split for split in splits if not closed or split.attribute.name in pinned], budget)
    if model is None and outcomes.any():
        chooser.prune(pinned)
    return space, list(chooser.chosen.values())
