"""What the searches for features look at: a sample of rows, and the literals that hold in each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.construct.feature import Feature
from diav.construct.length import class_bits, feature_bits
from diav.construct.loop import Stage
from diav.core.attribute import Kind
from diav.core.condition import Condition
from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.jit.progress import report
from diav.learn.features import merged
from diav.learn.levels import Levels, levels_of
from diav.learn.weights import effective_weights

MOST_ROWS = 4096
MOST_ATTRIBUTES = 64
"""Counts and comparisons are sought among so many: those that rules test, then those that tell most."""
MOST_VALUES = 12
MOST_CLASSES = 4
"""The searches take all rarer classes as one."""

Flags = NDArray[np.bool_]


class Coded(NamedTuple):
    """An attribute's levels, and each row's."""

    levels: Levels
    codes: NDArray[Any]

    def rule(self, mask: Flags) -> Rule:
        """The rule that passes the marked levels."""
        return Rule(tuple(self.levels.conditions(mask)))


class Proposal(NamedTuple):
    """A feature, and the bits that it alone would save beyond its own."""

    saving: float
    feature: Feature


@dataclass(frozen=True)
class Evidence:
    """Distinct rows in an order that depends on their content alone, with the attributes that vary."""

    examples: Examples
    attributes: tuple[Coded, ...]
    label: NDArray[np.intp]
    weight: NDArray[np.float64]
    context: NDArray[np.intp]
    """The value of the newest feature. A candidate earns only what it tells beyond that."""
    tested: dict[str, list[Condition]]
    """The conditions that the rules put on each attribute, the commonest first."""

    @classmethod
    def of(cls, stage: Stage) -> "Evidence":
        """The evidence for the features that could follow a stage."""
        examples = merged(stage.table.examples)
        examples = examples.take(slice(MOST_ROWS))  # The order is that of a hash, so this is a fair sample.
        weight, classes = np.asarray(effective_weights(examples)), examples.labels.data
        rank = np.argsort(np.argsort(-examples.class_weights(), kind="stable"))
        attributes = []
        for column in examples.columns:
            report("constructing features")
            attributes.append(Coded(*levels_of(column, examples, weight, MOST_VALUES, 128)))
        context = examples.columns[-1].data if stage.table.features else np.zeros(len(examples))
        tested = defaultdict(list)
        for condition, _ in Counter(c for rule in stage.model.rules for c in rule.conditions).most_common():
            tested[condition.attribute].append(condition)
        varied = tuple(coded for coded in attributes if coded.levels.known > 1)
        label = np.minimum(rank[classes], MOST_CLASSES - 1)
        return cls(examples, varied, label, weight, context.astype(np.intp), dict(tested))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number of classes and of contexts."""
        return int(self.label.max()) + 1, int(self.context.max()) + 1

    @cached_property
    def group(self) -> NDArray[np.intp]:
        """Each row's class and context as one number."""
        return self.label * self.shape[1] + self.context

    def tally(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """The weight of each class in each context at each value, shape (classes, contexts, values)."""
        size = int(values.max()) + 1
        counts = np.bincount(self.group * size + values, self.weight, self.shape[0] * self.shape[1] * size)
        return counts.reshape(*self.shape, size).astype(np.float64)

    def bits(self, values: NDArray[Any]) -> float:
        """The bits that write the classes, given a value for each row."""
        return round(float(class_bits(self.tally(values).reshape(self.shape[0], -1))), 6)

    def flag_bits(self, flags: Flags) -> NDArray[np.float64]:
        """`bits` for each of many yes-or-no columns, shape (columns, rows)."""
        inside = (flags.astype(np.float32) @ self._members).T.astype(np.float64)
        outside = self._members.sum(axis=0)[:, None] - inside
        tallies = np.stack([inside, outside], axis=1).reshape(self.shape[0], 2 * self.shape[1], len(flags))
        return class_bits(tallies).round(6)

    @cached_property
    def _members(self) -> NDArray[np.float32]:
        groups = np.arange(self.shape[0] * self.shape[1])
        return np.array((self.group[:, None] == groups) * self.weight[:, None], np.float32)

    def proposal(self, feature: Feature, bits: float) -> Proposal:
        """A feature after which the classes take so many bits."""
        blind = self.bits(np.zeros_like(self.label))
        return Proposal(blind - bits - feature_bits(feature, self.examples.space), feature)

    @cached_property
    def relevant(self) -> Sequence[Coded]:
        """The attributes worth combining, in the table's order."""
        if len(self.attributes) <= MOST_ATTRIBUTES:
            return self.attributes
        keys = [
            (coded.levels.attribute.name not in self.tested, self.bits(_coarse(coded)), at)
            for at, coded in enumerate(self.attributes)
        ]
        return [self.attributes[at] for at in sorted(key[2] for key in sorted(keys)[:MOST_ATTRIBUTES])]

    def masks(self, coded: Coded) -> Flags:
        """Ways to part an attribute's levels in two, each given by one side, shape (ways, levels).

        They are single values, pairs out of four values, bounds, and what the rules test.
        """
        levels, each = coded.levels, np.arange(coded.levels.size)
        masks = []
        if levels.attribute.kind is Kind.NUMERIC:
            masks += [each <= level for level in self.quantiles(coded, (0.25, 0.5, 0.75))]
        else:
            masks += [each == level for level in range(levels.known)]
            masks += [(each == 0) | (each == level) for level in (1, 2, 3) if levels.known == 4]
            masks += [each <= level for level in range(1, levels.known - 2) if levels.ordered]
        if levels.known > 4 or levels.attribute.kind is Kind.NUMERIC:
            masks += [levels.mask([each]) for each in self.tested.get(levels.attribute.name, [])[:4]]
        return np.array([*{(m ^ m[0]).tobytes(): m for m in masks if m.any() and not m.all()}.values()])

    def quantiles(self, coded: Coded, shares: Sequence[float]) -> NDArray[np.intp]:
        """The levels of an ordered attribute, but for its last, up to which lie some shares of the rows."""
        known = coded.levels.known
        below = np.bincount(coded.codes, self.weight, known)[:known].cumsum()
        return np.asarray(np.abs(below[:-1, None] / below[-1] - shares).argmin(axis=0))


def _coarse(coded: Coded) -> NDArray[np.intp]:
    """Each row's level, with those of a number in four bands."""
    codes = coded.codes.astype(np.intp)
    return codes * 4 // coded.levels.size if coded.levels.attribute.kind is Kind.NUMERIC else codes
