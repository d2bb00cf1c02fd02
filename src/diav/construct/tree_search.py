"""What FRINGE and CITRE share: a trial tree suggests terms, and the next tree may test them."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from diav.construct.bit_tree import grown
from diav.construct.feature import with_columns
from diav.construct.loop import Loop
from diav.construct.model import ConstructedModel, definitions_of
from diav.construct.pool import Pool, Term
from diav.core.derived import word_for
from diav.core.examples import Examples
from diav.learn.options import check_count
from diav.learn.tree import Tree, TreeTable

_PATIENCE = 4
_FINAL = Tree(binary=True)
_MOST_LEAVES = 2048
"""A trial tree's leaves hold at least the weight of all rows divided by this."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A pruned tree over the plain tests and some constructed ones, with the best tree up to it."""

    pool: Pool
    positive: int | None
    offered: list[int]
    """The constructed tests that it could choose from, and `used` those that it chose."""
    used: list[int]
    parent: list[int]
    literal: list[int]
    leaves: NDArray[np.intp]
    """The heaviest first."""
    label: NDArray[np.int32]
    feared: float
    """The fewest errors that pruning has expected of any tree so far, and `stale` the rounds since."""
    stale: int
    best: tuple[float, list[int]]
    """The cost and the `used` of the cheapest tree so far."""

    def leaves_of(self, positive: bool | None) -> list[int]:
        """The positive leaves, the negative ones, or all."""
        if positive is None or self.positive is None:
            return list(self.leaves.tolist())
        return list(self.leaves[(self.label[self.leaves] == self.positive) == positive].tolist())

    def path(self, leaf: int) -> list[int]:
        """The literals from a leaf up to the root."""
        literals = []
        while leaf:
            literals.append(self.literal[leaf])
            leaf = self.parent[leaf]
        return literals


class TreeSearch(Loop[Trial, Term]):
    """The loop for a learner that conjoins a tree's own tests.

    These choices are ours. Trial trees are binary, split by the Gini index and are pruned as in C4.5.
    The search also ends after some rounds that do not lower pruning's estimate of the errors. It returns
    the features of the round in which that estimate plus a charge on their definitions was lowest,
    without the conditions that no training row needs, and a `Tree(binary=True)` that may test them.
    """

    charge: ClassVar[float]
    """What each "and" in a definition costs, in errors."""
    positive: str | None
    max_features: int

    def __post_init__(self) -> None:
        check_count("max_rounds", self.max_rounds, least=0)
        check_count("max_features", self.max_features)

    def learn(self, examples: Examples) -> ConstructedModel:
        """The features, and a decision tree that tests them."""
        table = TreeTable.of(examples, self.class_weight)
        examples, pool = table.examples, Pool(table)
        last, effort = self.run(_trial(pool, self.positive_class(examples), [], None, self.charge))
        used = last.best[1]
        pool.tidy(used)
        features = pool.features(used)
        described = with_columns(examples, definitions_of(features, examples.space))
        tree = _FINAL.grow(table.extended(described.columns[len(examples.columns) :]))
        return ConstructedModel.of(features, tree, "tree", effort, examples)

    def positive_class(self, examples: Examples) -> int | None:
        """The positive class as a position in `classes`, or `None` for every class."""
        return None if self.positive is None else examples.labels.attribute.level(word_for(self.positive))

    @abstractmethod
    def kept(self, candidates: Sequence[Term], stage: Trial) -> Iterable[int]:
        """The tests that the next tree is offered."""

    def present(self, stage: Trial) -> Iterable[Term]:
        """The terms that the tree tests."""
        return (stage.pool.terms[test] for test in stage.used)

    def detect(self, stage: Trial) -> bool:
        """Whether the tree has more than one test, and the search has gained something lately."""
        return len(stage.leaves) > 2 and stage.stale < _PATIENCE

    def evaluate(self, candidates: Sequence[Term], stage: Trial) -> Trial | None:
        """The next tree, unless it would be offered nothing new."""
        offered = sorted(stage.pool.terms.keys() & self.kept(candidates, stage))
        if set(offered) <= set(stage.offered):
            return None
        return _trial(stage.pool, stage.positive, offered, stage, self.charge)


def _trial(
    pool: Pool, positive: int | None, offered: list[int], before: Trial | None, charge: float
) -> Trial:
    tests = np.array([*range(pool.n_plain), *offered, 0], np.intp)
    total = pool.packing.counts(pool.packing.everything).sum()
    tree = grown(pool.words(tests[:-1].tolist()), pool.packing, max(2.0, float(total) / _MOST_LEAVES))
    kept, is_leaf, feared = tree.pruned(_FINAL.confidence)
    literal, leaves = 2 * tests[tree.literal >> 1] + (tree.literal & 1), np.flatnonzero(is_leaf)
    leaves = leaves[np.argsort(-tree.weight[leaves], kind="stable")]
    used = sorted(pool.terms.keys() & (literal[kept][1:] >> 1).tolist())
    cost = feared + charge * sum(len(pool.terms.get(test, (0,))) - 1 for test in pool.beneath(used))
    nodes = tree.parent.tolist(), literal.tolist(), leaves, tree.label
    trial = Trial(pool, positive, offered, used, *nodes, feared, 0, (cost, used))
    if before is None:
        return trial
    best = before.best if before.best[0] <= cost + 1e-9 else trial.best
    stale = 0 if feared < before.feared - 1e-9 else before.stale + 1
    return replace(trial, feared=min(feared, before.feared), stale=stale, best=best)
