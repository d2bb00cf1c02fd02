"""The search for equalities and inequalities between two attributes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.construct.evidence import Evidence, Proposal
from diav.construct.feature import Feature
from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.derived import RELATIONS
from diav.jit.progress import report

MOST_PROPOSED = 2


def best_comparisons(evidence: Evidence, budget: int) -> tuple[list[Proposal], int]:
    """The comparisons that tell more than their two attributes do singly, and how many were scored."""
    alone = {coded.levels.attribute.name: coded for coded in evidence.relevant}
    scored: list[tuple[float, tuple[str, str, str]]] = []
    for names, values, relations in _families([evidence.examples[name] for name in alone]):
        for at, name in enumerate(names[:-1]):
            report("comparing attributes")
            later = names[at + 1 :][: (budget - len(scored)) // len(relations)]
            for relation in relations:
                bits = evidence.flag_bits(RELATIONS[relation](values[at], values[at + 1 :][: len(later)]))
                scored += zip(bits.tolist(), ((name, relation, other) for other in later), strict=True)
    proposals = []
    for cost, compared in sorted(scored)[:MOST_PROPOSED]:
        halves = [evidence.masks(alone[name])[:, alone[name].codes] for name in compared[::2]]
        if cost < evidence.flag_bits(np.vstack(halves)).min():
            proposals.append(evidence.proposal(Feature("comparison", compared=compared), cost))
    return proposals, len(scored)


def _families(columns: list[Column]) -> Iterator[tuple[list[str], NDArray[Any], tuple[str, ...]]]:
    """Columns that can be compared, their values with NaN for a gap, and the relations between them.

    Numbers go with numbers, dates with dates and words with words.
    """
    families = defaultdict(list)
    for column in columns:
        attribute = column.attribute
        if attribute.numbers is not None:
            families[attribute.scale.__name__].append(column)
        else:
            families["words"].append(column)
    words: dict[str, int] = {}
    for kind, family in families.items():
        if kind == "words":
            tables = [[words.setdefault(v, len(words)) for v in c.attribute.values] for c in family]
            values = [np.array([*table, np.nan])[c.data] for table, c in zip(tables, family, strict=True)]
        else:
            values = [column.numbers() for column in family]
        two_valued = all(c.attribute.kind is not Kind.NUMERIC and c.attribute.size <= 2 for c in family)
        relations = ("=",) if kind == "words" or two_valued else ("=", "<", ">")
        yield [column.name for column in family], np.array(values), relations
