"""Sums of products: the examples are a partly given function, and every other cell is a don't-care."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.covers import rules_of
from diav.core.cube_search import Flags
from diav.core.errors import listing
from diav.core.examples import Examples
from diav.core.minimiser import minimise_cells
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.learn.classes import classes_by_weight, heaviest_classes, teachable
from diav.learn.encoding import MOST_LEVELS, row_groups
from diav.learn.exact import (
    MOST_COVERS,
    TIME_LIMIT,
    Covers,
    deadline_after,
    exact_covers,
    listed_covers,
    verdict,
)
from diav.learn.levels import levels_of, threshold_between
from diav.learn.options import check_choice, check_count, option
from diav.learn.rare_values import without_noise
from diav.learn.weights import ClassWeight, class_weight_option, effective_weights, without_negligible

Method = Literal["auto", "exact", "heuristic"]

_SMALL_CELLS, _SMALL_LEVELS = 512, 24
"""A space within both has few primes, so `auto` minimises it exactly."""
_NUMERIC_LEVELS = 512
"""The levels that all numeric attributes share, since a term's expansion takes their square."""


class Truths(NamedTuple):
    """Distinct cells with a class each."""

    space: Space
    cells: NDArray[Any]
    labels: NDArray[Any]
    """Positions among the classes, or -1 for a don't-care."""

    @classmethod
    def of(cls, examples: Examples) -> "Truths":
        """The cells of labelled examples. Each takes its heaviest class, or the commoner in a tie."""
        space = cut_space(examples)
        cells = space.cells_of(examples)
        group = row_groups(list(cells.T))
        labels = heaviest_classes(examples, group)
        rows = np.empty(len(labels), np.intp)
        rows[group] = np.arange(len(group))
        return cls(space, cells[rows], labels)

    def sides(self, label: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """The cells of a class, and those of the others."""
        return self.cells[self.labels == label], self.cells[(self.labels != label) & (self.labels >= 0)]

    def rules(self, cubes: Flags, label: str) -> Iterator[Rule]:
        """The rules of a class's cubes."""
        return (Rule(rule.conditions, label) for rule in rules_of(self.space, cubes))


@dataclass(frozen=True)
class SOP:
    """The fewest rules that give every example its class (`diav.learn.exact`, `diav.core.minimiser`).

    Each class but the default is covered against all others, so on the examples rules never conflict.
    """

    method: Method = option("auto", "exact, heuristic, or exact only in a small space")
    time_limit: float = option(TIME_LIMIT, "the seconds after which an exact search gives its best so far")
    default_class: str | None = option(None, "the class that gets no rules")
    seed: int = option(0, "picks among equally cheap covers")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        deadline_after(self.time_limit)
        check_count("seed", self.seed, least=0)

    def learn(self, examples: Examples) -> RuleSet:
        """The rule set for labelled examples."""
        examples, _ = teachable(examples, self.class_weight)
        usable = fitted_part(examples)
        model = self.cover(Truths.of(usable), examples)
        if codes := [name for name in examples.space.names if name not in usable.space.names]:
            note = f"Left out, since their many values say nothing of the class: {listing(codes)}."
            model = replace(model, notes=(*model.notes, note))
        if not (wrong := sum(map(model.wrong, (*model.rules, model.default)))):
            return model
        note = f"Examples that share a cell with a heavier class, and are overruled: {wrong:,.10g}."
        return replace(model, notes=(*model.notes, note))

    def cover(self, truths: Truths, examples: Examples) -> RuleSet:
        """The rule set for labelled cells, with its record on the examples."""
        space, deadline, seed = truths.space, deadline_after(self.time_limit), int(self.seed) or None
        small = space.n_cells <= _SMALL_CELLS and sum(space.sizes) <= _SMALL_LEVELS
        exact = self.method == "exact" or (self.method == "auto" and small)
        *covered, default = class_order(examples, self.default_class)
        rules: list[Rule] = []
        searches = []
        for label in covered:
            if exact:
                searches.append(exact_covers(space, *truths.sides(label), deadline, seed=seed))
            cubes = searches[-1].covers[0] if exact else minimise_cells(space, *truths.sides(label), seed)
            rules += truths.rules(cubes, examples.classes[label])
        note = "The minimum is not proved: the heuristic minimiser was used."
        if searches:
            note = verdict(min(searches, key=lambda found: (found.proved, not found.stopped)))
        return replace(RuleSet.measured(rules, examples.classes[default], examples), notes=(note,))

    def all_covers(self, examples: Examples, most: int = MOST_COVERS) -> dict[str, Covers]:
        """The minimal covers of each class but the default."""
        examples, _ = teachable(examples, self.class_weight)
        truths = Truths.of(fitted_part(examples))
        return {
            examples.classes[label]: listed_covers(truths.space, *truths.sides(label), self.time_limit, most)
            for label in class_order(examples, self.default_class)[:-1]
        }


def fitted_part(examples: Examples) -> Examples:
    """What an exact fit sees: no row of negligible weight, and no column of random codes."""
    return without_negligible(without_noise(examples))


def minimised(
    space: Space, cells: NDArray[Any], labels: NDArray[Any], examples: Examples, default: str | None = None
) -> RuleSet:
    """Few rules that give distinct cells their labels, which are positions in `examples.classes`.

    A cell labelled -1 or not listed is a don't-care. The rules' record is taken on the examples.
    """
    return SOP(default_class=default).cover(Truths(space, cells, labels), examples)


def class_order(examples: Examples, default: str | None) -> list[int]:
    """The classes from the rarest, with the default last: the one named, the negative, or the commonest."""
    from diav.formats.in_space import TWO_CLASSES

    order, names = classes_by_weight(examples), [name.casefold() for name in examples.classes]
    negatives = (no for yes, no in TWO_CLASSES.items() if sorted(names) == sorted((yes, no)))
    last = next(map(names.index, negatives), order[-1])
    last = last if default is None else examples.labels.attribute.level(default)
    return [*(label for label in order if label != last), last]


def cut_space(examples: Examples) -> Space:
    """The examples' space, with each numeric attribute cut where the classes change."""
    numeric = sum(column.is_numeric for column in examples.columns)
    most = int(np.clip(_NUMERIC_LEVELS // max(numeric, 1), 9, MOST_LEVELS))
    attributes = []
    for column in examples.columns:
        gaps = []
        if column.is_numeric:
            gaps = levels_of(column, examples, effective_weights(examples), most, most)[0].gaps.tolist()
        attributes.append(
            column.attribute.cut_at(
                threshold_between(low, high, column.attribute.scale) for low, high in gaps
            )
        )
    return Space(tuple(attributes), examples.name)
