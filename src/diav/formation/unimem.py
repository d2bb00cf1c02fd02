"""UNIMEM: concepts that generalise two similar rows, and whose features are then put to the test."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.formation.cells import Cell, cells_of, checked
from diav.formation.counts import Counts
from diav.formation.hierarchy import ROOT, Hierarchy
from diav.formation.resemblance import Chooser
from diav.formation.stream import Rows
from diav.learn.options import check_count, check_number, option

STORED = 24
"""The rows that a concept keeps for generalising, the latest."""
BRANCHES = 24
"""The most children of a concept. The smallest makes way for a new one."""
Cells = dict[str, Cell]


@dataclass(slots=True)
class Feature:
    """A value in a concept's description, with the evidence since the concept was formed."""

    value: Cell
    agreed: int = 2
    """The concept's rows that have the value."""
    judged: int = 2
    """The concept's rows that have any value for the attribute."""
    offered: int = 2
    """The parent's rows that have the value."""
    permanent: bool = False

    @property
    def predictability(self) -> float:
        """P(feature | concept)."""
        return self.agreed / self.judged

    @property
    def predictiveness(self) -> float:
        """P(concept | feature)."""
        return self.agreed / self.offered


class Instance(NamedTuple):
    """A stored row, and those of its cells that no concept above it describes."""

    row: Cells
    rest: Cells


@dataclass(slots=True)
class Generalisation:
    """A concept: what its rows have in common beyond its parent's description."""

    description: dict[str, Feature] = field(default_factory=dict)
    children: list[int] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)


@dataclass(eq=False)
class UnimemTree(Hierarchy):
    """UNIMEM (Lebowitz, 1987), as Gennari, Langley and Fisher (1989) describe it.

    A row enters each child that it matches and has a predictive feature of. Where it enters none it is
    generalised with the most similar stored row, or else stored.

    Ours scores features by probabilities instead of integers, and bounds the stored rows, the children and
    a row's categories, so that each row takes a bounded time. A discarded concept's children are kept.
    """

    name: ClassVar[str] = "unimem"

    similarity: float = option(
        0.7, "The share of features that must agree, to form a concept or to enter one."
    )
    permanent: float = option(0.95, "A feature whose predictability reaches this stays for good.")
    dropped: float = option(0.6, "A feature whose predictability falls under this leaves the description.")
    predictiveness: float = option(0.2, "A feature that predicts its concept less than this leads nowhere.")
    evidence: int = option(10, "The rows that a feature is scored on before it is judged.")
    min_features: int = option(1, "A concept with fewer features is discarded.")
    max_categories: int = option(2, "The most categories that one row is placed in.")
    max_nodes: int | None = option(None, "The most concepts to keep.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("similarity", "permanent", "dropped", "predictiveness"):
            check_number(name, getattr(self, name))
            if getattr(self, name) > 1:
                raise DiavError(f"{name} must be a share from 0 to 1, not {getattr(self, name)!r}.")
        if self.dropped > self.permanent:
            raise DiavError("dropped must not be above permanent. Lower the one, or raise the other.")
        for name in (
            "evidence",
            "min_features",
            "max_categories",
            *["max_nodes"] * (self.max_nodes is not None),
        ):
            check_count(name, getattr(self, name))
        self.concepts = {ROOT: Generalisation()}
        self._free: list[int] = []
        self._near: dict[str, float] = {}

    def children(self, node: int) -> list[int]:
        """A concept's children, the oldest first."""
        return list(self.concepts[node].children)

    def holds_rows(self) -> bool:
        """A concept stores its latest rows."""
        return any(concept.instances for concept in self.concepts.values()) or super().holds_rows()

    def fit(self, X: Any) -> Self:
        """Learn a batch in a fixed shuffled order. A sorted one would make its first values permanent."""
        rows = self.encode(X, grow=True)
        self.make_room()
        self.learn_rows(rows.take(np.random.default_rng(0).permutation(len(rows.features))))
        return self

    def learn_rows(self, rows: Rows) -> None:
        """Take in rows one at a time, in their order."""
        for at, row in enumerate(self._records(rows, "forming concepts")):
            self._measure()
            entered = self._place(row)
            self.counts.add(entered, rows, at)
            for node in reversed(entered):
                self._reorganise(node)

    def _records(self, rows: Rows, activity: str) -> Iterator[Cells]:
        for cells in cells_of(rows, self.encoder, activity):
            yield {
                name: cell for name, cell in zip(self.encoder.fields, cells, strict=True) if cell is not None
            }

    def _measure(self) -> None:
        """Two numbers agree if they differ by no more than their column's deviation so far, about."""
        if self.encoder.quantities:
            spreads = (3 * self.acuities()).tolist()
            self._near = {known.name: spreads[known.quantity] for known in self.encoder.quantities}

    def _close(self, name: str, one: Cell, other: Cell) -> bool:
        return type(one) is float and type(other) is float and abs(one - other) <= self._near[name]

    def _agreeing(self, node: int, cells: Cells) -> dict[str, Feature]:
        near = self._near
        return {
            name: feature
            for name, feature in self.concepts[node].description.items()
            if (cell := cells.get(name)) == feature.value
            or (name in near and self._close(name, cell, feature.value))
        }

    def _indexes(self, feature: Feature) -> bool:
        return feature.offered < self.evidence or feature.predictiveness >= self.predictiveness

    def _match(self, node: int, cells: Cells, agreeing: dict[str, Feature]) -> float:
        """The share of a description that a row agrees with, or 0 if the concept does not admit it."""
        if not agreeing:
            return 0.0
        description = self.concepts[node].description
        known = description.keys() & cells.keys()
        if (share := len(agreeing) / len(known)) < self.similarity:
            return 0.0
        if any(description[name].permanent for name in known - agreeing.keys()):
            return 0.0
        return share if any(map(self._indexes, agreeing.values())) else 0.0

    def _admitting(self, agreeing: dict[int, dict[str, Feature]], cells: Cells) -> list[int]:
        """Those of some siblings that admit a row, the best match first."""
        matches = {child: self._match(child, cells, features) for child, features in agreeing.items()}
        return sorted((child for child in matches if matches[child]), key=lambda child: -matches[child])

    def _place(self, row: Cells) -> list[int]:
        """Sort a row in. Returns each concept that it entered, after its parent."""
        entered, waiting, spare = [ROOT], deque([(ROOT, row)]), self.max_categories - 1
        while waiting:
            node, cells = waiting.popleft()
            agreeing = {child: self._agreeing(child, cells) for child in self.concepts[node].children}
            chosen = self._admitting(agreeing, cells)[: spare + 1]
            spare -= max(len(chosen) - 1, 0)
            for features in agreeing.values():
                for feature in features.values():
                    feature.offered += 1
            for child in chosen:
                self._evaluate(child, cells, agreeing[child])
                entered.append(child)
                waiting.append((child, _without(cells, agreeing[child])))
            if not chosen and cells and (formed := self._generalise(node, Instance(row, cells))):
                entered.append(formed)
        return entered

    def _evaluate(self, node: int, cells: Cells, agreeing: dict[str, Feature]) -> None:
        """Score a concept's features on one more of its rows, and make them permanent or drop them."""
        description = self.concepts[node].description
        for name in description.keys() & cells.keys():
            feature = description[name]
            feature.judged += 1
            feature.agreed += name in agreeing
            if not feature.permanent and feature.judged >= self.evidence:
                feature.permanent = feature.predictability >= self.permanent
                if feature.predictability < self.dropped:
                    del description[name]

    def _generalise(self, node: int, new: Instance) -> int | None:
        """Form a concept from a row and the stored one that is most like it, or else store the row."""
        concept, near = self.concepts[node], self._near
        common = [
            [
                name
                for name, cell in old.rest.items()
                if (other := new.rest.get(name)) == cell or (name in near and self._close(name, cell, other))
            ]
            for old in concept.instances
        ]
        shared = max(common, key=len, default=[])
        full = len(self.concepts) >= (self.max_nodes or math.inf)
        if full or len(shared) < max(self.min_features, self.similarity * len(new.rest)):
            concept.instances = [*concept.instances[1 - STORED :], new]
            return None
        old = concept.instances.pop(common.index(shared))
        description = {name: Feature(_typical(old.rest[name], new.rest[name])) for name in shared}
        pair = [Instance(row, rest) for row, cells in (old, new) if (rest := _without(cells, description))]
        child = self._free.pop() if self._free else len(self.concepts)
        self.concepts[child] = Generalisation(description, [], pair)
        concept.children.append(child)
        self.counts = self.counts.with_room(child + 1, self.encoder)
        self.counts.add([child], self.encode([old.row]), 0)
        return child

    def _reorganise(self, node: int) -> None:
        """Discard the children that have too few features or no predictive one, and any that are too many."""
        concept = self.concepts[node]
        for child in list(concept.children):
            features = self.concepts[child].description.values()
            if len(features) < self.min_features or not any(map(self._indexes, features)):
                self._dissolve(child, concept)
        while len(concept.children) > BRANCHES:
            concept.children.remove(smallest := min(concept.children[:-1], key=self.count))
            for each, _ in list(self.walk(smallest)):
                self._release(each)

    def _dissolve(self, node: int, parent: Generalisation) -> None:
        """Hand a concept's children and rows to its parent, each with what the concept said of it."""
        concept = self.concepts[node]
        for child in concept.children:
            for name, feature in concept.description.items():
                self.concepts[child].description.setdefault(name, Feature(feature.value))
        rows = [
            Instance(row, rest | {name: row[name] for name in concept.description if name in row})
            for row, rest in concept.instances
        ]
        parent.instances = [*rows, *parent.instances][-STORED:]
        parent.children.remove(node)
        parent.children += concept.children
        self._release(node)

    def _release(self, node: int) -> None:
        del self.concepts[node]
        self._free.append(node)
        for counts in self.counts:
            counts[node] = 0

    def paths(self, rows: Rows) -> NDArray[np.int32]:
        """Each row's one way down, by resemblance. `categories` follows the descriptions, to none or many."""
        levels, chooser = [np.zeros(len(rows.features), np.int32)], Chooser(self)
        while inner := [node for node in np.unique(levels[-1]).tolist() if node >= 0 and self.children(node)]:
            levels.append(np.full_like(levels[-1], -1))
            for node in inner:
                there = np.flatnonzero(levels[-2] == node)
                levels[-1][there] = chooser.children(node, rows.take(there))
        return np.column_stack(levels)

    def categories(self, X: Any) -> list[list[int]]:
        """For each row, every most specific concept that admits it."""
        self._measure()
        found: list[list[int]] = []
        for row in self._records(self.encode(X), "sorting rows"):
            found.append([])
            waiting = [(ROOT, row)]
            for node, cells in waiting:
                agreeing = {child: self._agreeing(child, cells) for child in self.concepts[node].children}
                chosen = self._admitting(agreeing, cells)
                waiting += [(child, _without(cells, agreeing[child])) for child in chosen]
                found[-1] += [] if chosen else [node]
        return found

    def state(self) -> dict[str, Any]:
        """The concepts and their counts."""
        concepts = [
            [node, {name: astuple(f) for name, f in each.description.items()}, each.children, each.instances]
            for node, each in self.concepts.items()
        ]
        counts = self.counts.take(range(len(self.concepts) + len(self._free)))
        return {"concepts": concepts, "free": self._free, "counts": counts.state(self.encoder)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave."""
        self.counts, self._free = (
            Counts.restored(state["counts"], self.encoder),
            list(map(int, state["free"])),
        )
        self.concepts = {
            int(node): Generalisation(
                {name: _feature(*parts) for name, parts in description.items()},
                list(map(int, children)),
                [
                    Instance(*({n: checked(c) for n, c in cells.items()} for cells in pair))
                    for pair in instances
                ],
            )
            for node, description, children, instances in state["concepts"]
        }
        children = [child for concept in self.concepts.values() for child in concept.children]
        if sorted([ROOT, *children, *self._free]) != list(range(len(self.counts.sizes))) or (
            {node for node, _ in self.walk()} != self.concepts.keys()
        ):
            raise ValueError("the concepts do not form a tree")


def _without(cells: Cells, described: Mapping[str, Feature]) -> Cells:
    return {name: cell for name, cell in cells.items() if name not in described}


def _typical(one: Cell, other: Cell) -> Cell:
    return (one + other) / 2 if type(one) is float and type(other) is float else one


def _feature(value: Any, agreed: int, judged: int, offered: int, permanent: bool) -> Feature:
    if not 0 < agreed <= min(judged, offered):
        raise ValueError("a count is out of range")
    return Feature(checked(value), agreed, judged, offered, bool(permanent))
