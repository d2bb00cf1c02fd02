"""What every learner asks of the class column."""

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError, listing
from diav.core.examples import Examples
from diav.core.words import to_number

MOST_CLASSES = 1000


def classes_by_weight(examples: Examples) -> list[int]:
    """The classes that have examples, from the rarest to the commonest."""
    weights = examples.class_weights()
    return [code for code in np.argsort(weights, kind="stable").tolist() if weights[code]]


def heaviest_classes(examples: Examples, groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each group of rows, its class of most weight, or the commoner in a tie."""
    commonest_first = np.array(classes_by_weight(examples)[::-1])
    rank = np.zeros(len(examples.classes), np.intp)
    rank[commonest_first] = np.arange(len(commonest_first))
    pairs, pair = np.unique(groups * len(rank) + rank[examples.labels.data], return_inverse=True)
    group, ranks = np.divmod(pairs, len(rank))
    ranked = np.lexsort((-np.bincount(pair, examples.weights), group))
    heaviest: NDArray[np.intp] = commonest_first[ranks[ranked[np.diff(group, prepend=-1) > 0]]]
    return heaviest


def teachable(examples: Examples) -> tuple[Examples, list[int]]:
    """The examples that have a class, and the classes among them from the rarest to the commonest."""
    source, name = examples.origin.source, examples.labels.name
    examples = examples.labelled()
    weights = examples.class_weights()
    present = classes_by_weight(examples)
    names = [examples.classes[code] for code in present]
    remedy = "name the class column with --target (target= in Python)."
    if not examples.columns:
        raise DiavError(
            f"there is no attribute to learn from, only the class {name!r}. Add a column.", source
        )
    if not present:
        raise DiavError(f"no example has a class in {name!r}. Fill it in, or {remedy}", source)
    if len(present) == 1:
        raise DiavError(
            f"{name!r} has only one class, {names[0]!r}, so there is nothing to tell apart. "
            f"Add examples of another class, or {remedy}",
            source,
        )
    measured = len(present) > 20 and any((to_number(label) or 0) % 1 for label in names)
    if measured or len(present) > min(MOST_CLASSES, max(50, weights.sum() / 2)):
        raise DiavError(
            f"{name!r} has {len(present):,} different values ({listing(names, 3)}), so it is a measurement "
            f"or an id rather than a class. Group its values, or {remedy}",
            source,
        )
    return examples, present
