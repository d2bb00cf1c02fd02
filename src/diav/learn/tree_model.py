"""A fitted decision tree: it predicts, prints, draws and converts to rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.concept import Concept
from diav.core.condition import Condition
from diav.core.errors import located, plural
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.record import LearnedRule
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet, tally_rows
from diav.core.space import Space
from diav.core.tree import LabelledTree, children_of, weight_text
from diav.core.words import value_text
from diav.jit.progress import report
from diav.learn.tree_rules import decision_list

if TYPE_CHECKING:
    from diav.draw.tree import TreePicture


@dataclass(frozen=True, repr=False)
class DecisionTree(Model):
    """Nodes as flat sequences. Node 0 is the root, and a parent comes before its children.

    The tests of siblings are on one attribute, and no value passes two of them.
    """

    space: Space = field(compare=False)
    target: Attribute
    parents: tuple[int, ...]
    tests: tuple[Condition, ...]
    """What leads to each node but the root, so that node `n` has `tests[n - 1]`."""
    counts: tuple[tuple[float, ...], ...]
    """The training weight of each class at each node."""
    origin: Origin = field(default_factory=Origin, compare=False)

    @property
    def policy(self) -> str:
        """How to read the tree, in a sentence."""
        return "A row follows the branches whose conditions it passes, and takes the class where it stops."

    @cached_property
    def children(self) -> list[list[int]]:
        """Each node's children."""
        return children_of(self.parents)

    @cached_property
    def labels(self) -> list[int]:
        """Each node's commonest class, as a position in `classes`. In a tie it keeps its parent's."""
        labels: list[int] = []
        for parent, counts in zip(self.parents, self.counts, strict=True):
            most = max(counts)
            labels.append(labels[parent] if labels and counts[labels[parent]] == most else counts.index(most))
        return labels

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return self.children.count([])

    def conditions(self) -> tuple[Condition, ...]:
        """The tests of all nodes."""
        return self.tests

    @cached_property
    def tested(self) -> Space:
        """The attributes that some node tests, which are all that a prediction needs."""
        used = {test.attribute for test in self.tests}
        return self.space.select(name for name in self.space.names if name in used)

    def paths(self, label: str | None = None) -> Iterator[Rule]:
        """Each leaf, or each of one class, as a rule with every test on the way to it, the root's first."""
        code = None if label is None else self.target.level(label)
        for leaf, own in enumerate(self.labels):
            if not self.children[leaf] and code in (None, own):
                tests, node = [], leaf
                while node:
                    tests.append(self.tests[node - 1])
                    node = self.parents[node]
                yield Rule(tuple(reversed(tests)), self.classes[own])

    @cached_property
    def _ruleset(self) -> RuleSet:
        *rules, default = decision_list(self)
        return RuleSet(self.space, self.target, tuple(rules), default, self.origin)

    def as_rules(self) -> RuleSet:
        """Rules of which the first that matches gives the tree's class, for any row at all."""
        return self._ruleset

    @property
    def rules(self) -> tuple[LearnedRule, ...]:  # type: ignore[override]
        """The rules of `as_rules()`."""
        return self._ruleset.rules

    def stops(self, examples: Examples) -> NDArray[np.intp]:
        """The node where each example stops: a leaf, or a node none of whose branches it passes."""
        with located(examples.origin.source):
            columns = {column.name: column for column in examples.like(self.tested.attributes).columns}
        stops = np.zeros(len(examples), np.intp)
        waiting = [(0, np.arange(len(examples)))]
        while waiting:
            node, rows = waiting.pop()
            stops[rows] = node
            if len(rows) and (children := self.children[node]):
                report("applying the tree")
                column = columns[self.tests[children[0] - 1].attribute].take(rows)
                waiting += [(child, rows[self.tests[child - 1].holds(column)]) for child in children]
        return stops

    @cached_property
    def _probabilities(self) -> NDArray[np.float64]:
        """A node's shares, with one more example's worth of its parent's, and its own class on top."""
        shares = np.array(self.counts)
        example = min(1.0, shares[shares > 0].min())
        for node, (parent, label) in enumerate(zip(self.parents, self.labels, strict=True)):
            own = shares[node]
            own += example * shares[parent] if node else 0.0
            own[label] = own.max() * (1 + 1e-9)
            own /= own.sum()
        return shares

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        """Each example's predicted class, as a position in `classes`."""
        return np.array(self.labels, np.intp)[self.stops(examples)]

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """The smoothed class shares where each example stops, shape (examples, classes)."""
        return self._probabilities[self.stops(examples)]

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells predicted to be of a class, in the model's space or one with its attributes."""
        return self._ruleset.concept(label, space)

    def labelled(self) -> LabelledTree:
        """The tree in words."""
        counts = np.array(self.counts)
        weights = counts.sum(axis=1)
        wrong = (weights - counts.max(axis=1)).tolist()
        return LabelledTree(
            self.parents,
            [f"=> {value_text(self.classes[label])}" for label in self.labels],
            ["", *map(str, self.tests)],
            weights.tolist(),
            counts / weights[:, None],
            self.classes,
            [f"{weight_text(weight)} wrong" if weight else "" for weight in wrong],
        )

    def picture(self) -> "TreePicture":
        """The tree as a picture."""
        from diav.draw.tree import TreePicture

        size = f"{plural(len(self.parents), 'node')}, with the training rows at each in brackets."
        return TreePicture(self.labelled(), f"Decision tree for {self.target.name}", f"{size} {self.policy}")

    def state(self) -> dict[str, Any]:
        """The nodes, with their tests as rule text."""
        return {
            "parents": list(self.parents),
            "tests": [*map(str, self.tests)],
            "counts": [*map(list, self.counts)],
        }

    @classmethod
    def of(
        cls, nodes: tuple[Sequence[int], Sequence[Condition], NDArray[np.float64]], examples: Examples
    ) -> "DecisionTree":
        """The tree with some parents, tests and counts, in the examples' space cut at its thresholds."""
        parents, tests, counts = nodes
        distinct = tuple({id(test): test for test in tests}.values())
        return cls(
            examples.space.cut_by([Rule(distinct)]),
            examples.class_attribute,
            tuple(parents),
            tuple(tests),
            tuple(tally_rows(counts)),
            examples.origin,
        )

    def __str__(self) -> str:
        return str(self.labelled())

    __repr__ = __str__
