"""Attention: classifying a row by its most telling attributes first, and leaving the rest unread."""

from typing import NamedTuple

import numpy as np

from diav.core.errors import DiavError
from diav.formation.counts import Counts
from diav.formation.hierarchy import ROOT, Hierarchy
from diav.formation.linked import LinkedHierarchy
from diav.formation.sorting import group_likelihood, likelihood
from diav.formation.stream import Field, Record, Rows


class Glance(NamedTuple):
    """One step down a hierarchy."""

    node: int
    probability: float
    """Of this node among its siblings, given all that has been read."""
    read: list[str]
    """The attributes that were read for this step, in order."""


def salience(tree: Hierarchy, node: int = ROOT) -> dict[str, float]:
    """Each attribute's part in the category utility of a node's children, the most telling first."""
    children = tree.children(node) or [node]
    counts, acuities = tree.counts.take([node, *children]), tree.acuities()

    def utility(known: Field) -> float:
        quantity = [known.quantity] if known.quantity >= 0 else []
        own = Counts(
            counts.sizes, counts.features[:, list(known.features.values())], counts.moments[:, quantity]
        )
        guesses = own.guesses(acuities[quantity])
        return float(guesses[1:].sum() - guesses[0]) / max(tree.count(node), 1) / len(children)

    utilities = {name: utility(known) for name, known in tree.encoder.fields.items()}
    return dict(sorted(utilities.items(), key=lambda pair: -pair[1]))


def attend(tree: LinkedHierarchy, record: Record, confidence: float = 0.99) -> list[Glance]:
    """A row's path. At each level, attributes are read by salience until one child is so probable.

    After Gennari (1989), "Focused concept formation", which stops when the rest cannot change the score.
    """
    whole, arrays, within = tree.encode(record), tree.arrays(), tree.within()
    if len(whole.features) != 1 or not 0 < confidence <= 1:
        raise DiavError("attention needs one row, and a confidence above 0 and at most 1.")
    seen = Rows(np.full_like(whole.features, -1), np.full_like(whole.numbers, np.nan))
    node, glances, done = ROOT, [], set()
    while children := tree.children(node):
        waiting, read = [name for name in salience(tree, node) if name not in done], []
        while True:
            if node == ROOT and within.grouped:
                scores = np.array([sum(group_likelihood(arrays, within, c, seen, 0)) for c in children])
            else:
                scores = np.array([likelihood(arrays, child, seen, 0) for child in children])
            odds = np.exp(scores - scores.max()) * tree.counts.sizes[children]
            if not waiting or odds.max() > confidence * odds.sum():
                break
            done.add(name := waiting.pop(0))
            read += [name] if _reveal(whole, seen, tree.encoder.fields[name]) else []
        node = children[int(odds.argmax())]
        glances.append(Glance(node, float(odds.max() / odds.sum()), read))
    return glances


def _reveal(whole: Rows, seen: Rows, known: Field) -> bool:
    """Copy one cell, and say whether it holds anything."""
    seen.features[0, known.index] = whole.features[0, known.index]
    number = np.nan
    if known.quantity >= 0:
        number = seen.numbers[0, known.quantity] = whole.numbers[0, known.quantity]
    return bool(seen.features[0, known.index] >= 0 or number == number)
