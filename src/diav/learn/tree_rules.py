"""A decision tree as a list of rules that predicts exactly as the tree does."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from diav.core.condition import Condition
from diav.core.record import LearnedRule
from diav.core.ruleset import tally_rows

if TYPE_CHECKING:
    from diav.learn.tree_model import DecisionTree

Path = tuple[Condition, ...]


def decision_list(tree: "DecisionTree") -> list[LearnedRule]:
    """A rule for each node whose class is not its parent's, after those below it. The root's is last.

    Sibling leaves of one class share a rule, and a path keeps one test of a kind on each attribute.
    """
    paths: list[Path] = []
    labels: list[int] = []
    outer: list[int] = []  # For each rule, the nearest one above it.
    owners = np.full(len(tree.parents), -1)
    waiting: list[tuple[list[int], Path, int]] = [([0], (), -1)]
    while waiting:
        nodes, path, above = waiting.pop()
        label = tree.labels[nodes[0]]
        if above < 0 or label != labels[above]:
            owners[nodes] = len(paths)
            outer.append(above)
            above = len(paths)
            paths.append(path)
            labels.append(label)
        waiting += [(group, _narrowed(path, test), above) for group, test in _branches(tree, nodes[0])]
    covered = np.zeros((len(paths), len(tree.classes)))
    np.add.at(covered, owners[owners >= 0], np.array(tree.counts)[owners >= 0])
    decided = covered.copy()
    np.subtract.at(decided, outer[1:], covered[1:])
    decided = decided.clip(0)
    own = covered[np.arange(len(paths)), labels]
    own[0] = decided[0, labels[0]]
    wrong = covered.sum(axis=1) - own
    wrong[0] = decided[0].sum() - own[0]
    unique = _unique(outer, labels, own.tolist())
    records = zip(paths, labels, own.tolist(), unique, wrong.tolist(), tally_rows(decided), strict=True)
    return [
        LearnedRule(path, tree.classes[label], 0, t, u, n, tally) for path, label, t, u, n, tally in records
    ][::-1]


def _branches(tree: "DecisionTree", node: int) -> list[tuple[list[int], Condition]]:
    """The branches that lead to some rule, with leaves of one class joined."""
    groups: dict[int, tuple[list[int], Condition]] = {}
    for child in tree.children[node]:
        test, label, leaf = tree.tests[child - 1], tree.labels[child], not tree.children[child]
        if leaf and label == tree.labels[node]:
            continue
        key = -1 - label if leaf and test.relation == "=" else child
        members, other = groups.get(key, ([], None))
        if other is not None:
            test = Condition(test.attribute, "=", other.values + test.values, other.missing or test.missing)
        groups[key] = [*members, child], test
    return list(groups.values())


def _narrowed(path: Path, test: Condition) -> Path:
    """A path and one more test. A later test is the tighter, since it split rows that passed the earlier."""
    kept = []
    for earlier in path:
        if earlier.attribute != test.attribute:
            kept.append(earlier)
        elif earlier.relation == test.relation == "<>":
            values = tuple(dict.fromkeys(earlier.values + test.values))
            test = replace(test, values=values, missing=earlier.missing and test.missing)
        elif (earlier.relation, test.relation) == ("<>", "="):
            values = tuple(value for value in test.values if value not in earlier.values)
            test = replace(test, values=values, missing=earlier.missing and test.missing)
        elif earlier.relation == test.relation or test.relation == "=":
            test = replace(test, missing=earlier.missing and test.missing)
        else:
            kept.append(earlier)
    return (*kept, test)


def _unique(outer: list[int], labels: list[int], own: list[float]) -> list[float]:
    """Of each rule's own examples, those that no rule of its class above or below it covers."""
    unique = own.copy()
    for rule in range(1, len(outer)):
        above = outer[rule]
        while above > 0 and labels[above] != labels[rule]:
            above = outer[above]
        if above > 0:
            unique[rule], unique[above] = 0.0, max(0.0, unique[above] - own[rule])
    return unique
