"""What every learner asks of the class column."""

import re

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError, listing
from diav.core.examples import Examples
from diav.core.words import to_number
from diav.learn.weights import ClassWeight, class_emphasis, normalised

MOST_CLASSES = 1000
FEWEST_ROWS = 4
"""With fewer rows for each, even `MOST_FRACTIONS` whole numbers are a measurement."""
MOST_FRACTIONS, MOST_NUMBERS = 20, 50
"""More classes than this are a measurement if they are numbers: the first if some are not whole."""
_QUANTITY = re.compile(r"(?:\W{0,3}|[A-Z]{1,3}[ $])\d[\d\s.,'’:/+TeE-]*+\D{0,12}")
"""A number, a date or a time, with any sign, currency or unit."""


def classes_by_weight(examples: Examples) -> list[int]:
    """The classes that have examples, from the rarest to the commonest."""
    weights = examples.class_weights()
    order = np.argsort(weights, kind="stable")
    if examples.weights is not None and weights.any():
        # Balanced classes weigh the same but for rounding, and then go by their rows.
        rows = np.bincount(examples.labels.data.astype(np.intp) + 1, examples.counts, len(weights) + 1)[1:]
        order = np.lexsort((rows, (weights / weights.max()).round(7)))
    return [code for code in order.tolist() if weights[code]]


def heaviest_classes(examples: Examples, groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each group of rows, its class of most weight, or the commoner in a tie."""
    commonest_first = np.array(classes_by_weight(examples)[::-1])
    rank = np.zeros(len(examples.classes), np.intp)
    rank[commonest_first] = np.arange(len(commonest_first))
    pairs, pair = np.unique(groups * len(rank) + rank[examples.labels.data], return_inverse=True)
    group, ranks = np.divmod(pairs, len(rank))
    ranked = np.lexsort((-np.bincount(pair, examples.total_weights), group))
    heaviest: NDArray[np.intp] = commonest_first[ranks[ranked[np.diff(group, prepend=-1) > 0]]]
    return heaviest


def teachable(examples: Examples, class_weight: ClassWeight | None = None) -> tuple[Examples, list[int]]:
    """The examples that have a class, and the classes among them from the rarest to the commonest.

    Their weights take in the `class_weight` and average one, so that no learner sees their scale.
    """
    source, name = examples.origin.source, examples.labels.name
    examples = examples.labelled()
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
    if examples.counts is not None and (fractions := examples.counts[examples.counts % 1 > 0]).size:
        raise DiavError(
            f"a count says how often a row was seen, so it cannot be {fractions[0]:g}. "
            "Give such numbers as weights.",
            source,
        )
    check_not_measurement(examples)
    examples = normalised(examples)
    if (emphasis := class_emphasis(class_weight, examples)) is not None:
        examples = normalised(examples, emphasis)
    return examples, classes_by_weight(examples)


def check_not_measurement(examples: Examples) -> None:
    """Refuse a class column that holds a measurement or an id, unless the user stated that it holds words."""
    source, name = examples.origin.source, examples.labels.name
    labels = [examples.classes[code] for code in np.flatnonzero(examples.class_weights()).tolist()]
    found = f"{name!r} has {len(labels):,} different values ({listing(labels, 3)})"
    other_column = "name the class column with --target (target= in Python)."
    if len(labels) > MOST_CLASSES:
        raise DiavError(
            f"{found}, so it is a measurement or an id rather than a class: there can be at most "
            f"{MOST_CLASSES:,} classes. Group its values into bands, or {other_column}",
            source,
        )
    if len(labels) <= MOST_FRACTIONS or name in examples.origin.stated:
        return
    fractional = any((to_number(label) or 0) % 1 for label in labels)
    quantities = sum(bool(_QUANTITY.fullmatch(label)) for label in labels)
    are_many = len(labels) > min(MOST_NUMBERS, examples.n_seen / FEWEST_ROWS)
    measured = 2 * quantities > len(labels) and (fractional or are_many)
    if measured or len(labels) > max(MOST_NUMBERS, examples.n_seen / 2):
        raise DiavError(
            f"{found}, so it is a measurement or an id rather than a class. Group its values into bands, "
            f'state that they are classes with --type {name}=words (types={{"{name}": "words"}} in Python), '
            f"or {other_column}",
            source,
        )
