"""The model of Hamming voting: labelled cells, which vote on all the others."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import listing, located, plural
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.record import LearnedRule
from diav.core.space import Space
from diav.jit.bits import Words
from diav.learn.rings import EVEN, Floats, Packing, Voters, poll

Cells = NDArray[Any]
_CERTAIN = 1e300
_STIR = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(Model):
    """Cells with a class and a weight each. Any cell takes the class that wins in its nearest ring."""

    space: Space
    target: Attribute
    importance: tuple[float, ...]
    """What a difference in each attribute adds to a distance."""
    cells: Cells
    """Shape (voters, tested attributes). A cell stands here once for each class that it has."""
    labels: NDArray[np.intp]
    weights: Floats
    widen: bool
    quotas: tuple[tuple[int, float], ...] = ()
    """Under priors: the classes in turn, each with the lead that a cell needs to take it."""
    overruled: int = 0
    origin: Origin = field(default_factory=Origin)
    rules: tuple[LearnedRule, ...] = ()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Neighbours):
            return NotImplemented
        return (self.space, self.target, self.state()) == (other.space, other.target, other.state())

    def __str__(self) -> str:
        counts = np.bincount(self.labels, minlength=len(self.classes)).tolist()
        cells = listing(f"{name}: {count:,}" for name, count in zip(self.classes, counts, strict=True))
        return f"Hamming voting among {plural(len(self.labels), 'labelled cell')} ({cells})"

    @property
    def policy(self) -> str:
        """How it reaches a class, in a sentence."""
        if self.quotas:
            return "Each class takes its share of the cells: those where it is nearer by the most."
        tie = "widens the ring" if self.widen else "leaves the cell undecided"
        return f"The nearest ring of examples votes, and a tie {tie}."

    @property
    def notes(self) -> tuple[str, ...]:
        """What became of noisy labels and of ties."""
        noise = f"Neighbours overruled the class of {plural(self.overruled, 'cell')}."
        ties = "An undecided cell is drawn blank. A row in it is predicted as the first of the tied classes."
        return (noise,) * bool(self.overruled) + (ties,) * (not self.widen)

    @cached_property
    def tested(self) -> Space:
        """The attributes that have a weight."""
        return self.space.select(
            a.name for a, weight in zip(self.space, self.importance, strict=True) if weight
        )

    def state(self) -> dict[str, Any]:
        """The voters and the settings, as JSON."""
        return {
            "importance": dict(zip(self.tested.names, filter(None, self.importance), strict=True)),
            "cells": self.cells.tolist(),
            "labels": self.labels.tolist(),
            "weights": self.weights.tolist(),
            "widen": self.widen,
            "quotas": [list(quota) for quota in self.quotas],
            "overruled": self.overruled,
        }

    def predict_proba(self, examples: Examples) -> Floats:
        """Each class's share of the votes. Under priors, the class that a cell is given has them all."""
        return self.shares(levels_in(self.tested, examples))

    def undecided(self, examples: Examples) -> NDArray[np.bool_]:
        """Which examples lie in a cell whose tie was left unknown."""
        return self.verdicts(levels_in(self.tested, examples)) < 0

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells of a class, without the undecided ones."""
        return Model.concept(self if self.widen else _Abstaining(**self._fields()), label, space)

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def verdicts(self, cells: Cells) -> NDArray[np.intp]:
        """Each cell's class, or -1 if it is undecided."""
        shares = self.shares(cells)
        tied = (shares == shares.max(axis=1, keepdims=True)).sum(axis=1) > 1
        return np.where(tied & (not self.widen), -1, shares.argmax(axis=1))

    def shares(self, cells: Cells) -> Floats:
        """Each class's share of the votes in some cells. Those of tied classes are exactly equal."""
        if self.quotas:
            scores, given = self._closeness(cells), np.zeros(len(cells), np.intp)
            order = [label for label, _ in self.quotas]
            for turn, (label, needed) in reversed(list(enumerate(self.quotas))):
                given[_leads(scores, order[turn:]) > needed] = label
            return np.eye(len(self.classes))[given]
        asked, votes = self._packing.pack(cells), np.zeros((len(cells), len(self.classes)))
        # A cell with examples of one class needs no search, so the training rows take linear time.
        keys, labels = self._undisputed
        at = np.searchsorted(keys[:-1], own := _keys(asked[0]))
        taught = (keys[at] == own) & (labels[at] >= 0) & (cells >= 0).all(axis=1)
        votes[taught, labels[at[taught]]] = 1.0
        rest = asked[0][:, ~taught], asked[1][:, ~taught]
        votes[~taught] = poll(self._voters, rest, len(self.classes), widen=self.widen)[0]
        most = votes.max(axis=1, keepdims=True)
        votes = np.where(votes > most * EVEN, most, votes)
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def without_noise(self) -> "Neighbours":
        """The model in which a cell that its nearest ring outvotes takes the winning class.

        The cell's own examples vote too, and keep their class in a tie.
        """
        votes, _ = poll(self._voters, self._packing.pack(self.cells), len(self.classes), rings=2)
        lost = votes[np.arange(len(votes)), self.labels] <= votes.max(axis=1) * EVEN
        labels = np.where(lost, votes.argmax(axis=1), self.labels)
        return replace(self, labels=labels, overruled=int(lost.sum()))

    def with_shares(self, priors: Floats, cells: Cells) -> "Neighbours":
        """The model that gives each class its share of some cells, from the smallest share up."""
        order = [label for label in np.argsort(priors, kind="stable").tolist() if label in self.labels]
        scores, quotas = self._closeness(cells), []
        for turn, label in enumerate(order[:-1]):
            leads = _leads(scores, order[turn:])
            ranked = np.concatenate([[np.inf], np.sort(leads)[::-1], [-np.inf]])
            count = min(round(priors[label] * len(cells)), len(leads))
            # Clipped so that, whatever the share, a cell with examples keeps their class.
            needed = float(np.clip(ranked[count + 1], -_CERTAIN / 2, _CERTAIN / 2))
            quotas.append((label, needed))
            scores = scores[leads <= needed]
        return replace(self, quotas=(*quotas, (order[-1], -_CERTAIN)))

    def _closeness(self, cells: Cells) -> Floats:
        """A score for each class: first by the distance of its nearest ring, then by the votes in it."""
        asked, classes = self._packing.pack(cells), len(self.classes)
        votes, reach = np.zeros((len(cells), classes)), np.full((len(cells), classes), np.inf)
        for label in np.flatnonzero(np.bincount(self.labels)).tolist():
            own = self.labels == label
            voters = self._packing.voters(self.cells[own], self.labels[own] * 0, self.weights[own])
            tally, reach[:, label] = poll(voters, asked, 1)
            votes[:, label] = tally[:, 0]
        scores: Floats = votes / votes.sum(axis=1, keepdims=True) / 2 - reach
        taught = np.flatnonzero((reach.min(axis=1) == 0) & (cells >= 0).all(axis=1))
        scores[taught, scores[taught].argmax(axis=1)] = _CERTAIN
        # A share may end among equal cells, so each gets a tiny lot that depends on nothing but itself.
        lots = np.arange(1, classes + 1, dtype=np.uint64)[None]
        for word in asked[0]:
            lots = lots * _STIR + word[:, None]
            for _ in range(2):
                lots = (lots ^ lots >> np.uint64(31)) * _STIR
        return scores + lots / 2.0**64 * 1e-4

    @cached_property
    def _packing(self) -> Packing:
        return Packing(self.tested.sizes, [weight for weight in self.importance if weight])

    @cached_property
    def _voters(self) -> Voters:
        return self._packing.voters(self.cells, self.labels, self.weights)

    @cached_property
    def _undisputed(self) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """The key of each distinct cell in order, and its class, or -1 if it has several."""
        keys, first, voters = np.unique(_keys(self._voters.words), return_index=True, return_counts=True)
        return keys, np.where(voters == 1, self.labels[first], -1)


class _Abstaining(Neighbours):
    """Predicts -1 in undecided cells, which keeps them out of every class's concept."""

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        return self.verdicts(levels_in(self.tested, examples))


def _keys(words: Words) -> NDArray[Any]:
    """Each packed cell as one value that sorts."""
    return words[0] if len(words) == 1 else np.ascontiguousarray(words.T).view(f"V{8 * len(words)}").ravel()


def _leads(scores: Floats, labels: list[int]) -> Floats:
    """How far the first of some classes is ahead of the best of the others."""
    leads: Floats = scores[:, labels[0]] - scores[:, labels[1:]].max(axis=1, initial=-_CERTAIN)
    return leads


def levels_in(space: Space, examples: Examples) -> Cells:
    """The cell of each example, with -1 for a value that the space lacks."""
    cells = np.empty((len(examples), len(space)), np.min_scalar_type(-max(space.sizes) - 1), order="F")
    with located(examples.origin.source):
        spelled = examples if examples.space == space else examples.like(space.attributes)
        for index, column in enumerate(spelled.columns):
            cells[:, index] = _levels(column, space.attributes[index])
    return cells


def _levels(column: Column, attribute: Attribute) -> NDArray[Any]:
    if column.attribute == attribute and not (column.is_numeric or attribute.missing):
        return column.data
    if attribute.kind is Kind.NUMERIC:
        levels = np.searchsorted(attribute.cuts, column.numbers())
    elif attribute.numbers is not None:
        levels = np.searchsorted(attribute.numbers, column.numbers())
        levels[np.append(attribute.numbers, np.nan)[levels] != column.numbers()] = -1
    else:
        levels = np.where(column.data < attribute.known_size, column.data.astype(np.intp), -1)
    levels[column.gaps()] = attribute.known_size if attribute.missing else -1
    return levels
