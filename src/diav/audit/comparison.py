"""Several models on one space, against a true concept or against each other.

The errors of omission and commission are those of the DIAV 2.0 manual (Wnek, 1995), which draws one
learner at a time and needs its concept as a file.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from diav.audit.comparison_points import Points, narrowed, points_of, too_wide, with_bands
from diav.audit.comparison_sheet import Sheet, rule_lines
from diav.audit.outcomes import ErrorTable, Outcome, aligned
from diav.audit.templates import table_of
from diav.audit.verdicts import Codes, Verdict, agreed, judge_of
from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, listing, located, plural
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.projection import Projection
from diav.core.recipes import Definable
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import printable
from diav.draw.diagram import Look, rules_of
from diav.draw.layout import Layout, Names, attribute_indices
from diav.draw.picture import Picture
from diav.draw.scene import Scene
from diav.draw.theme import theme_named
from diav.jit.jobs import using_jobs

MOST_MODELS = 48
_RULES_PRINTED = 10
_MANY_IDS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Picture):
    """What `compare` returns. It prints as a table, and `comparison["tree"]` is one model's `Outcome`."""

    reference: Outcome
    """The truth or, without one, the first model."""
    models: dict[str, Outcome]
    examples: Examples | None
    error_table: ErrorTable | None
    notes: tuple[str, ...]
    look: Look

    @property
    def space(self) -> Space:
        """The space that is drawn, with numeric attributes cut into bands."""
        return self.reference.space

    @property
    def has_truth(self) -> bool:
        """Whether the models are measured against a truth."""
        return self.reference not in self.models.values()

    @property
    def outcomes(self) -> list[Outcome]:
        """The reference, then the other models."""
        return list(dict.fromkeys([self.reference, *self.models.values()]))

    def __getitem__(self, name: str) -> Outcome:
        return self.models[name]

    def disagreements(self) -> dict[str, dict[str, int]]:
        """For each pair of models, the cells to which they give different classes."""
        return {
            name: {key: replace(one, reference=other.cells).errors for key, other in self.models.items()}
            for name, one in self.models.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """Every count and rule, ready for JSON."""
        return {
            "cells": self.space.n_cells,
            "classes": list(self.reference.classes),
            "against": self.reference.name,
            "truth": self.reference.to_dict() if self.has_truth else None,
            "models": {name: outcome.to_dict() for name, outcome in self.models.items()},
            "disagreements": self.disagreements(),
            "projected": self.error_table and self.error_table.to_dict(),
        }

    def scene(self) -> Scene:
        """Everything that is drawn, as plain data."""
        return Sheet(self).scene()

    def __str__(self) -> str:
        parts = [f"{Sheet(self).subtitle()}\n{self._counts()}"]
        if not self.has_truth and len(self.models) > 2:
            pairs = [[name, *row.values()] for name, row in self.disagreements().items()]
            parts.append(f"Cells in which two models differ:\n{aligned([['', *self.models], *pairs])}")
        if self.error_table is not None:
            parts.append(
                "\n".join(["Errors by group:", str(self.error_table), *self.error_table.definitions])
            )
        for outcome in self.outcomes:
            parts.append(f"{printable(outcome.name)}: " + "\n  ".join(rule_lines(outcome, _RULES_PRINTED)))
        return "\n\n".join([*parts, *self.notes])

    __repr__ = __str__

    def _counts(self) -> str:
        two = len(self.reference.classes) == 2
        keys = ["omission", "commission"] * two + ["errors", "rules", "conditions"]
        keys += ["mixed"] * any(outcome.mixed for outcome in self.outcomes)
        keys += ["wrong_examples"] * any(outcome.wrong_rows is not None for outcome in self.outcomes)
        words = {"wrong_examples": "wrong examples"}
        if not self.has_truth:
            words |= {"omission": "fewer", "commission": "more", "errors": "differences"}
        rows: list[list[object]] = [["", *(words.get(key, key) for key in keys)]]
        for outcome in self.outcomes:
            counts = outcome.to_dict() | {"rules": len(outcome.rules)}
            if outcome is self.reference:
                counts |= dict.fromkeys(("omission", "commission", "errors"), "")
            rows.append([outcome.name, *("" if counts[key] is None else counts[key] for key in keys)])
        return aligned(rows)


def compare(
    models: Mapping[str, Any] | Iterable[Any],
    truth: Any = None,
    examples: Any = None,
    *,
    space: Space | Names = None,
    positive: object = None,
    project: Projection | Mapping[str, Definable] | Names = None,
    n_jobs: int | None = None,
    rows: Names = None,
    columns: Names = None,
    theme: str = "colour",
    grid: bool = True,
    title: str | None = None,
) -> Comparison:
    """Put every cell of a space to several models, and count where they differ from the truth.

    Args:
        models: By name: fitted models, functions of a table or of a row, concepts, rule text, rules
            for each class, classed `Examples`, or lists of predictions for the examples.
        truth: Any of the same. Without it, the models are measured against the first.
        examples: `(X, y)`, `X` alone or `Examples`. Models are called with tables like this `X`.
        space: A space, or the columns of the examples to draw. By default, the space of the truth,
            of the examples or of a diav model. A table with too many cells is drawn on the columns
            that best tell the models' answers apart.
        positive: The class that is the concept. Any others become one.
        project: Groups to count the errors by: attributes, definitions of new ones, or a projection.
        n_jobs: The processes that ask the models, or -1 for one on each core.

    >>> space = Space.of({"a": "xy", "b": "xy"})
    >>> compare({"guess": lambda row: row.a == "x"}, truth="[a=x][b=x]", space=space)["guess"]
    <guess: omission 0, commission 1>
    """
    named = _named(models)
    given = [("truth", truth)] * (truth is not None) + list(named.items())
    if not 2 <= len(given) <= MOST_MODELS:
        raise DiavError(f"a comparison needs a truth and a model, or from 2 to {MOST_MODELS} models.")
    theme_named(theme)
    like, table = _table(examples)
    chosen = _space(space, [each for _, each in given], table)
    if table is not None and not table.origin.has_header and not set(chosen.names) <= set(table.space.names):
        table = _renamed(table, chosen)
    given = [(name, _as_concepts(name, each, chosen)) for name, each in given]
    projection = _projection(project, chosen)
    parts = [c.space for _, each in given for c in _concepts_in(each)] + (
        [projection.source] if projection else []
    )
    fixed = isinstance(space, Space) and all(a.cuts for a in space if a.kind is Kind.NUMERIC)
    chosen = reduce(_cut_like, parts, chosen)
    with using_jobs(n_jobs):
        judges = [judge_of(name, each, table, chosen if like is None else like) for name, each in given]
        if table is not None and space is None and projection is None and too_wide(chosen):
            pinned = [chosen.names[at] for side in (rows, columns) for at in attribute_indices(chosen, side)]
            chosen = narrowed(chosen, table, [each.rows for each in judges if each.rows is not None], pinned)
        points = points_of(chosen if fixed else with_bands(chosen, table), table)
        Layout(points.space, rows, columns)
        verdicts = [judge.verdict(points) for judge in judges]
    target = None if table is None else table.target
    classes, verdicts, labels = agreed(verdicts, target, positive, truth is not None)
    outcomes = _outcomes(verdicts, points.space, labels)
    if table is not None and labels is not None:
        table = replace(table, target=Column.from_codes("class", classes, labels))
    return Comparison(
        outcomes[0],
        {outcome.name: outcome for outcome in outcomes[truth is not None :]},
        table,
        None if projection is None else ErrorTable(projection, outcomes[0], outcomes[1:]),
        _notes(points),
        Look([], rows, columns, grid, theme, chosen.name if title is None else title),
    )


def _outcomes(verdicts: Sequence[Verdict], space: Space, labels: Codes | None) -> list[Outcome]:
    """Each verdict, measured against the first and against the examples' own classes."""
    outcomes: list[Outcome] = []
    for verdict in verdicts:
        cells, mixed = verdict.tally(space.n_cells)
        wrong = None
        if labels is not None and verdict.rows is not None:
            wrong = (verdict.rows != labels) & (labels >= 0) & (verdict.rows >= 0)
        against = outcomes[0].cells if outcomes else cells
        outcomes.append(
            Outcome(verdict.name, space, verdict.classes, cells, against, int(mixed.sum()), wrong)
        )
    return outcomes


def _named(models: Mapping[str, Any] | Iterable[Any]) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    seen: Counter[str] = Counter()
    named = {}
    for model in models if isinstance(models, list | tuple) else [models]:
        last = model.steps[-1][1] if hasattr(model, "steps") else model
        seen[name := getattr(last, "__name__", type(last).__name__)] += 1
        named[name if seen[name] == 1 else f"{name} {seen[name]}"] = model
    return named


def _table(examples: Any) -> tuple[Any, Examples | None]:
    """The table as it was given, and as examples."""
    if examples is None:
        return None, None
    X, y = examples if isinstance(examples, tuple) and len(examples) == 2 else (examples, None)
    table = table_of(X, y)
    if not len(table) or not table.columns:
        raise DiavError("the examples are empty. Give some rows, or leave them out.")
    return X, table


def _space(wanted: Space | Names, given: Sequence[Any], table: Examples | None) -> Space:
    if isinstance(wanted, Space):
        return wanted
    spaces = [concept.space for each in given for concept in _concepts_in(each)]
    if table is not None:
        ids = [a.name for a in table.space if a.kind is Kind.NOMINAL and a.size == len(table) > _MANY_IDS]
        kept = [name for name in table.space.names if wanted is not None or name not in ids]
        spaces.append(table.space.select(kept or ids))
    ours = [own for each in given if isinstance(own := getattr(each, "model_", each), Model)]
    if not spaces and not ours:
        raise DiavError("nothing says what the space is. Give examples=(X, y), or space=.")
    space = spaces[0] if spaces else reduce(_cut_like, (own.space for own in ours))
    return (
        space if wanted is None else space.select(space.names[at] for at in attribute_indices(space, wanted))
    )


def _renamed(table: Examples, space: Space) -> Examples:
    """An array's columns, under the names of the space."""
    if len(table.columns) != len(space):
        raise DiavError(
            f"X has {plural(len(table.columns), 'column')}, but the space has {listing(space.names)}."
        )
    return replace(table, columns=tuple(map(Column.renamed, table.columns, space.names)))


def _as_concepts(name: str, given: Any, space: Space) -> Any:
    """Rules in any form as a concept, or one for each class. Anything else stays as it is."""
    if isinstance(given, Mapping):
        return {label: _as_concepts(name, rules, space) for label, rules in given.items()}
    listed = isinstance(given, list | tuple) and all(isinstance(item, Rule) for item in given)
    if not listed and not isinstance(given, str | Rule):
        return given
    with located(f"the rules of {name}"):
        rules = rules_of(space, given)
    if len(labels := dict.fromkeys(rule.label for rule in rules)) > 1:
        return {label: space.concept(rule for rule in rules if rule.label == label) for label in labels}
    return space.concept(rules)


def _concepts_in(given: Any) -> list[Concept]:
    return [c for c in (given.values() if isinstance(given, Mapping) else [given]) if isinstance(c, Concept)]


def _cut_like(space: Space, other: Space) -> Space:
    return Space(tuple(a.cut_at(other[a.name].cuts) if a.name in other else a for a in space), space.name)


def _projection(project: Projection | Mapping[str, Definable] | Names, space: Space) -> Projection | None:
    if project is None or isinstance(project, Projection):
        return project
    if isinstance(project, Mapping):
        return space.project(keep=(), derived=project)
    return space.project(keep=[space.names[at] for at in attribute_indices(space, project)])


def _notes(points: Points) -> tuple[str, ...]:
    if points.each > 1:
        hidden = f" Not drawn: {listing(points.hidden, 4)}." * bool(points.hidden)
        return (
            f"Each cell is tried at {points.each} points, with values from the examples. It shows the most "
            f"frequent answer, and is mixed if they differ. Unlikely cells count like any other.{hidden}",
        )
    numeric = any(attribute.kind is Kind.NUMERIC for attribute in points.space)
    return ("With no examples to go by, each band of numbers is tried at one of its ends.",) * numeric
