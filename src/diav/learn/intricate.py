"""Exact rules for a small table whose formula is too long to pay for itself, as MONK-2's is.

By description length such a table looks like noise. But real noise takes many more rules to cover
exactly, so the table is covered as it is, and again with the tolerant model's errors moved at random.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.jit.bits import unpack
from diav.learn.covering import RuleList
from diav.learn.encoding import Encoding, row_groups
from diav.learn.star import Complex, StarSearch, bitset
from diav.learn.voting import Ballot

MOST_ROWS, CELLS_A_ROW = 1024, 8
"""Only a small table that fills much of its space can support so long a formula."""
POOR = 0.05
"""A tolerant model that is wrong on less than this share of the rows is left alone."""
TRUTH_TABLE = 16
"""A table that lists every cell of so small a space defines a function, however random that looks."""
MARGIN = 1.25
"""The rules that a cover must save, in roots of those that noise takes. It is twice that to replace a model
that mends half the errors of a blind guess."""
_DRAWS = 3


def exact_rules(
    encoding: Encoding, model: RuleList | Ballot, order: list[int], maxstar: int
) -> list[tuple[int, NDArray[np.uint8]]] | None:
    """The class and cube of each exact rule, if the model's errors are no accident."""
    table, rows = encoding.table, len(encoding.table.label)
    cells = math.prod(attribute.size for attribute in encoding.attributes)
    if (
        not (1 < cells <= CELLS_A_ROW * rows and rows <= MOST_ROWS)
        or model.errors < POOR * table.weight.sum()
    ):
        return None
    columns = list(np.ascontiguousarray(table.levels.T))
    if row_groups(columns).max() + 1 < rows:  # Equal rows differ in class, so the table does have noise.
        return None
    search = StarSearch(encoding.attributes, columns, maxstar, ("new", "total", "conditions"))

    def cover(labels: NDArray[Any]) -> list[tuple[int, Complex]]:
        sides = ((label, bitset(labels == label)) for label in order[:-1])
        return [(label, each) for label, own in sides for each in search.cover(own, search.everything ^ own)]

    exact = cover(table.label)
    blind = not model.rules and rows == cells
    if not blind or cells > TRUTH_TABLE:
        noise = map(len, map(cover, _scattered(table.label, _predicted(model, rows))))
        useful = 2 * model.errors < table.weight.sum() - np.bincount(table.label, table.weight).max()
        if not _unlike(len(exact), noise, MARGIN * (1 + useful), blind):
            return None
    return [(label, search.cube(member).astype(np.uint8)) for label, member in exact]


def _scattered(labels: NDArray[Any], predicted: NDArray[np.intp]) -> Iterator[NDArray[Any]]:
    """The labels, shuffled again and again among the rows that are predicted alike."""
    random, grouped = np.random.default_rng(0), labels[np.argsort(predicted, kind="stable")]
    while True:
        yield grouped[np.lexsort((random.random(len(labels)), predicted)).argsort()]


def _unlike(rules: int, noise: Iterator[int], margin: float, or_more: bool) -> bool:
    """Whether so many rules are clearly fewer than noise takes or, as for parity, more.

    A close case gets further draws.
    """
    for draws, total in enumerate(accumulate(islice(noise, _DRAWS)), 1):
        saved = total / draws - rules
        lead = (abs(saved) if or_more else saved) / math.sqrt(total / draws) - margin
        if abs(lead) > MARGIN / 2:
            break
    return lead > 0


def _predicted(model: RuleList | Ballot, rows: int) -> NDArray[np.intp]:
    if isinstance(model, Ballot):
        odds = np.tile(model.start, (rows, 1))
        for rule, say in zip(model.rules, model.says, strict=True):
            odds[unpack(rule.rows, rows), rule.label] += say
        return np.asarray(odds.argmax(axis=1))
    predicted = np.full(rows, model.default)
    for rule in reversed(model.rules):
        predicted[unpack(rule.rows, rows)] = rule.label
    return predicted
