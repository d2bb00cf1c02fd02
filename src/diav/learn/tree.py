"""The decision tree learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.condition import Condition
from diav.core.errors import DiavError
from diav.core.examples import Examples, Origin
from diav.core.rule import Rule
from diav.core.ruleset import tally_rows
from diav.core.space import Space
from diav.jit.progress import report
from diav.jit.threads import parallel_map
from diav.learn.classes import teachable
from diav.learn.levels import Levels, levels_of, threshold_between
from diav.learn.options import check_choice, check_count, check_number, option
from diav.learn.pruning import kept_nodes
from diav.learn.splits import BOUND, BOUND_WITH_GAPS, EACH, ONE, Nodes, Rows, Settings, grown
from diav.learn.tree_model import DecisionTree
from diav.learn.weights import ClassWeight, class_scales, class_weight_option, effective_weights

Criterion = Literal["gain_ratio", "gain"]

MOST_LEVELS = 1024
_GRAIN = 2.0**-20
"""Weights are multiples of this, so that their sums are exact in any order."""
_MOST_RAISED = 100.0
"""The most that a light class's weights are multiplied by in the search. Lighter still, it hardly matters."""


@dataclass(frozen=True, eq=False)
class TreeTable:
    """Examples encoded once, for any number of trees."""

    examples: Examples
    attributes: tuple[Levels, ...]
    rows: Rows

    @classmethod
    def of(cls, examples: Examples, class_weight: ClassWeight | None = None) -> "TreeTable":
        """Encode the examples that have a class and some weight."""
        examples, _ = teachable(examples, class_weight)
        weights = _search_weights(examples)
        weight = np.ones(len(examples)) if weights is None else np.ceil(weights / _GRAIN) * _GRAIN
        nothing = np.empty((0, len(examples)), np.uint16), np.empty(0, np.int32), np.empty(0, bool)
        rows = Rows(*nothing, examples.labels.data.astype(np.int32), weight)
        return cls(replace(examples, columns=()), (), rows).extended(examples.columns)

    def extended(self, columns: Sequence[Column]) -> "TreeTable":
        """The table with more columns, which have a value for each row of `examples`."""
        old, examples = self.rows, replace(self.examples, columns=(*self.examples.columns, *columns))
        weights = None if examples.total_weights is None else old.weight
        matrix = np.empty((len(examples.columns), len(examples)), np.uint16)
        matrix[: len(old.levels)] = old.levels

        def encode(index: int) -> Levels:
            report("encoding", index / len(matrix))
            column = examples.columns[index]
            levels, matrix[index] = levels_of(column, examples, weights, MOST_LEVELS, MOST_LEVELS)
            return levels

        added = parallel_map(encode, range(len(old.levels), len(matrix)), len(examples) > 20_000)
        attributes = (*self.attributes, *added)
        known = np.array([levels.known for levels in attributes], np.int32)
        ordered = np.array([_takes_bounds(levels) for levels in attributes], bool)
        return TreeTable(examples, attributes, Rows(matrix, known, ordered, old.label, old.weight))


@dataclass(frozen=True)
class Tree:
    """A decision tree after C4.5 (Quinlan, 1993), with the charge on thresholds of Quinlan (1996).

    It departs from C4.5 so that the printed tree is exactly what predicts: a row is never shared
    among branches. Missing words get a branch of their own, and missing numbers join the side where
    they fit best (Twala, Jones and Hand, 2008). A split that gains nothing is still tried, which
    finds exclusive or, and pruning never raises a subtree.
    """

    criterion: Criterion = option("gain_ratio", "how a split is scored")
    max_depth: int | None = option(None, "the most tests on the way to a leaf")
    min_leaf: int = option(2, "the rows that at least two branches of a split must have")
    prune: bool = option(True, "cut back the branches that may be chance")
    confidence: float = option(0.25, "pruning's confidence level; less prunes more")
    binary: bool = option(False, "split words into one value and the rest")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion, get_args(Criterion))
        if self.max_depth is not None:
            check_count("max_depth", self.max_depth)
        check_count("min_leaf", self.min_leaf, 10**15)
        for name in ("prune", "binary"):
            check_choice(name, getattr(self, name), (False, True))
        check_number("confidence", self.confidence)
        if not 1e-9 <= self.confidence <= 0.5:
            raise DiavError(f"confidence must be a number from 1e-9 to 0.5, not {self.confidence!r}.")

    def learn(self, examples: Examples) -> DecisionTree:
        """The tree for labelled examples."""
        return self.grow(TreeTable.of(examples, self.class_weight))

    def grow(self, table: TreeTable) -> DecisionTree:
        """The tree for examples that are encoded already."""
        depth = min(int(self.max_depth or len(table.examples)), len(table.examples))
        ratio = self.criterion == "gain_ratio"
        nodes = grown(
            table.rows, Settings(depth, float(self.min_leaf), ratio, bool(self.binary), bool(self.prune))
        )
        kept = kept_nodes(nodes, float(self.confidence) if self.prune else None)
        parents = [-1, *np.searchsorted(kept, nodes.parent[kept[1:]]).tolist()]
        tests, counts = _tests(table, nodes, kept[1:]), _counts(table, nodes, kept, parents)
        return DecisionTree.of((parents, tests, counts), table.examples)

    @staticmethod
    def restore(state: dict[str, Any], space: Space, target: Attribute, origin: Origin) -> DecisionTree:
        """The tree whose `state` was saved."""
        read = cache(lambda text: Rule.parse(text, space).conditions[0])
        parents, tests = tuple(map(int, state["parents"])), tuple(map(read, state["tests"]))
        counts = np.array(state["counts"], float).reshape(len(tests) + 1, len(target.values))
        rooted = len(parents) == len(counts) and all(0 <= p <= n for n, p in enumerate(parents[1:]))
        if not (rooted and (counts >= 0).all() and counts.any(axis=1).all()):
            raise ValueError("the nodes do not make a tree")
        return DecisionTree(space, target, parents, tests, tuple(tally_rows(counts)), origin)


def _search_weights(examples: Examples) -> NDArray[np.float64] | None:
    """The weights that splits are chosen and pruned by. The leaves' classes follow the user's own.

    A rare class that was sampled densely has light rows, and would be pruned away however much is known
    of it. So it keeps at least its share of the evidence.
    """
    weights, scales = effective_weights(examples), class_scales(examples)
    if weights is None or scales is None:
        return weights
    evidence = np.bincount(examples.labels.data, weights, len(scales)) * scales
    factors = np.clip(scales * weights.sum() / evidence.sum(), 1, _MOST_RAISED)
    raised = np.where(evidence < evidence.max(), factors, 1)
    return np.asarray(weights * raised[examples.labels.data])


def _takes_bounds(levels: Levels) -> bool:
    """Two values, such as 0 and 1, read better as words."""
    return levels.ordered and (levels.known > 2 or levels.attribute.kind is Kind.NUMERIC)


def _counts(
    table: TreeTable, nodes: Nodes, kept: NDArray[np.intp], parents: list[int]
) -> NDArray[np.float64]:
    """The weight of each class at each kept node."""
    leaves = np.flatnonzero(np.bincount(parents[1:], minlength=len(kept)) == 0)
    leaves = leaves[np.argsort(nodes.start[kept[leaves]])]
    leaf = np.repeat(leaves, (nodes.stop - nodes.start)[kept[leaves]])
    width, rows = len(table.examples.classes), table.rows
    slots = leaf * width + rows.label[nodes.order]
    weights = table.examples.total_weights
    weights = None if weights is None else weights[nodes.order]
    counts = np.bincount(slots, weights, len(kept) * width).reshape(-1, width)
    for node in range(len(kept) - 1, 0, -1):
        counts[parents[node]] += counts[node]
    return counts.astype(np.float64)


def _tests(table: TreeTable, nodes: Nodes, kept: NDArray[np.intp]) -> list[Condition]:
    """The condition that leads to each kept node below the root."""
    parent, rows = nodes.parent[kept], table.rows
    attribute, kind, branch = nodes.attribute[parent], nodes.kind[parent], nodes.branch[kept]
    cut = np.where(kind == EACH, branch, nodes.cut[parent])
    first = (kind == EACH) | (branch == 0)
    # Whether the branch takes missing values, in an attribute that has some.
    gaps = np.where(kind >= BOUND, kind == BOUND_WITH_GAPS, cut == rows.known[attribute]) == first
    for split, children in _splits_without_gaps(table, nodes, parent):
        if nodes.kind[split] != ONE:
            gaps[children] = False
            gaps[children.start + nodes.weight[kept[children]].argmax()] = True
    above = np.where(kind >= BOUND, nodes.above[parent], -1)
    worded = [cache(partial(_condition, levels)) for levels in table.attributes]
    details = np.transpose([attribute, cut, above, first, gaps]).tolist()
    return [worded[index](*rest) for index, *rest in details]


def _splits_without_gaps(
    table: TreeTable, nodes: Nodes, parent: NDArray[np.int32]
) -> list[tuple[int, slice]]:
    """The splits that met no missing value though their attribute has some, and their children's places."""
    gappy = np.array([levels.missing for levels in table.attributes])
    edges = np.flatnonzero(np.diff(parent, prepend=-1, append=-1))
    found = []
    for at in np.flatnonzero(gappy[nodes.attribute[parent[edges[:-1]]]]).tolist():
        split = int(parent[edges[at]])
        attribute, members = nodes.attribute[split], nodes.order[nodes.start[split] : nodes.stop[split]]
        if table.rows.levels[attribute, members].max() < table.rows.known[attribute]:
            found.append((split, slice(edges[at], edges[at + 1])))
    return found


def _condition(levels: Levels, cut: int, above: int, first: int, gaps: int) -> Condition:
    """A side of the threshold between two levels or, if none is `above`, a level or all the others."""
    attribute, missing = levels.attribute, bool(gaps) and levels.missing
    if above < 0:
        if cut == levels.known:
            return Condition(attribute.name, "=" if first else "<>", (), missing)
        if not first and levels.known == levels.size == 2:
            cut, first = 1 - cut, True
        pool = levels.pooled and cut == levels.known - 1
        codes = np.flatnonzero((levels.groups >= 0) & ((levels.groups == cut) != pool))
        words = attribute.values if attribute.numbers is None else attribute.numbers
        values = tuple(word if isinstance(word := words[code], str) else float(word) for code in codes)
        return Condition(attribute.name, "=" if bool(first) != pool else "<>", values, missing)
    relation: Literal["<=", ">"] = "<=" if first else ">"
    if attribute.kind is Kind.NUMERIC:
        low, high = levels.gaps[cut, 0], levels.gaps[above - 1, 1]
    else:
        low, high = np.flatnonzero(levels.groups >= 0)[[cut, above]]
        if attribute.numbers is None:
            return Condition(attribute.name, relation, (attribute.values[low],), missing, attribute.values)
        low, high = attribute.numbers[[low, high]]
    return Condition(
        attribute.name, relation, (threshold_between(float(low), float(high), attribute.scale),), missing
    )
