"""Positive and negative examples dealt among the folds of a cross-validation."""

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError


def dealt(positive: NDArray[np.bool_], folds: int, seed: int) -> NDArray[np.intp]:
    """A fold for each example. Every fold gets a positive."""
    most = int(positive.sum())
    if not 2 <= folds <= most:
        raise DiavError(f"cross-validation needs from 2 to {most:,} folds, not {folds}.")
    if seed < 0:
        raise DiavError(f"the seed must be a whole number from 0, not {seed}.")
    random, where = np.random.default_rng(seed), np.empty(len(positive), np.intp)
    for side in (positive, ~positive):
        where[side] = random.permutation(int(side.sum())) % folds
    return where
