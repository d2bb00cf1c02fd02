"""The well-separated groups of a batch, which become the top level of its hierarchy."""

from itertools import combinations

import numpy as np

from diav.formation import mixture
from diav.formation.sample import Floats, Labels, Sample, renumbered, sample_of
from diav.formation.stream import Rows
from diav.formation.valleys import valley_between

FEWEST_ROWS = 10
"""Fewer rows cannot show a valley."""
APART = 2.0
"""The depth, in standard errors, of a valley that keeps two components apart."""


def sample_size(rows: int) -> int:
    """The rows of a batch in which its groups are sought, so that the search is a small part of learning."""
    return min(rows, max(1000, rows // 10), 10_000)


def find_groups(rows: Rows, acuities: Floats, random: np.random.Generator) -> Labels:
    """Each row's group, or 0 for all if none stands apart. An acuity of 0 sets no floor."""
    if len(rows.features) < FEWEST_ROWS:
        return np.zeros(len(rows.features), np.intp)
    sample = sample_of(rows, acuities, random)
    return _joined(sample, mixture.find_components(sample))


def _joined(sample: Sample, labels: Labels) -> Labels:
    """Join components that have no valley between them, the nearest first.

    A group that is skewed, or wider than the others, takes several components to describe.
    """
    while labels.max() > 0:
        fits = mixture.held_out_fits(sample, labels)
        members = [fits[labels == label] for label in range(fits.shape[1])]
        typical = np.array([own.mean(0) for own in members])
        losses = typical.diagonal()[:, None] - typical
        distances = losses + losses.T
        for one, other in sorted(combinations(range(len(members)), 2), key=lambda pair: distances[pair]):
            log_odds = [members[label][:, one] - members[label][:, other] for label in (one, other)]
            if valley_between(*log_odds) < APART:
                labels = renumbered(np.where(labels == other, one, labels))
                break
        else:
            break
    return labels
