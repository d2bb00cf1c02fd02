"""Keeping a model at least as accurate on its training rows as always answering the commonest class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.examples import Examples

TOLERANCE = 1e-12
"""The share of the total weight by which two sums of weights may differ through rounding alone."""


def commonest_class(examples: Examples) -> int:
    """The class of most weight, or the first of equals."""
    return int(examples.class_weights().argmax())


def baseline_offset(scores: NDArray[Any], examples: Examples, step: float = 1.0) -> float:
    """The least to add to the commonest class's score for a model to be no worse than always saying it.

    `scores` has the shape (examples, classes), and the first of the highest wins. The offset passes the
    last margin that it must overturn by `step`. It moves the decision, and leaves the ranking of rows alone.
    """
    commonest, labels = commonest_class(examples), examples.labels.data
    weights = examples.weights_or_ones()
    scores, offset = scores.astype(np.float64), 0.0
    while True:
        predicted = scores.argmax(axis=1)
        gains = weights * ((predicted == labels).astype(float) - (labels == commonest))
        shortfall = -gains.sum() - TOLERANCE * weights.sum()
        if shortfall <= 0:
            return offset
        margins = scores.max(axis=1) - scores[:, commonest]
        order = np.argsort(margins, kind="stable")
        enough = np.cumsum(-gains[order]) >= shortfall
        # Rows with equal margins are overturned together, so only the last of them can end the search.
        enough[:-1] &= np.diff(margins[order]) > 0
        enough[-1] = True
        raised = float(margins[order[enough.argmax()]]) + step
        scores[:, commonest] += raised
        offset += raised
