"""The well-separated groups of a batch, which become the top level of its hierarchy."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from diav.formation import mixture
from diav.formation.cuts import SMALLEST_GROUP
from diav.formation.sample import MOST_QUANTITIES, Floats, Labels, Sample, renumbered, sample_of
from diav.formation.search import WIDEST
from diav.formation.stream import LARGEST, Rows
from diav.formation.valleys import deepest_valley, separation, valley_between

FEWEST_ROWS = 10
"""Fewer rows cannot show a valley."""
APART = 2.0
"""The depth, in standard errors, of a valley that keeps two components apart."""
SURE_VALLEY = 4.0
"""The depth of a valley within a group that is worth a second search."""
SHRINKAGE = 2
"""The rows, for each column, that draw the correlations within groups toward 0."""
NEAR, FAR = 1.75, 2.5
"""Separations. The halves of a uniform spread have 1.73, and normal groups five deviations apart have 2.5."""
FEWEST_FAR = 5
"""The rows that a component needs for its separation to be trusted without a valley."""


def sample_size(rows: int) -> int:
    """The rows of a batch in which its groups are sought, so that the search is a small part of learning."""
    return min(rows, max(1000, rows // 10), 10_000)


def outliers(numbers: Floats, sampled: Labels) -> NDArray[np.bool_]:
    """The rows with a number that lies further outside the sampled rows' range than that is wide.

    The range leaves out the few at each end that are too few to be a group.
    """
    if len(sampled) < FEWEST_ROWS:
        return np.zeros(len(numbers), bool)
    ordered = np.sort(numbers[sampled], 0)  # Gaps come last.
    last = np.maximum(np.count_nonzero(ordered == ordered, axis=0) - SMALLEST_GROUP, 0)
    low, high = ordered[SMALLEST_GROUP - 1], ordered[last, np.arange(len(last))]
    width = np.where(high > low, high - low, np.inf)
    found: NDArray[np.bool_] = np.logical_or.reduce((numbers < low - width) | (numbers > high + width), 1)
    return found


def find_groups(rows: Rows, acuities: Floats, random: np.random.Generator, again: bool = True) -> Labels:
    """Each row's group, or 0 for all if none stands apart. An acuity of 0 sets no floor.

    A group that still has a clear valley is searched `again` by itself, since the covariance that all
    components share makes one of two tight groups if a third is wide.
    """
    if len(rows.features) < FEWEST_ROWS:
        return np.zeros(len(rows.features), np.intp)
    sample = sample_of(rows, acuities, random)
    labels = _joined(sample, mixture.find_components(sample))
    if not sample.numbers.size:  # A group's numbers may have any spread, but its words are a component's.
        return mixture.redistribute(sample, labels)
    count = int(labels.max()) + 1
    for label in range(count if again and count > 1 else 0):
        own = np.flatnonzero(labels == label)
        if deepest_valley(mixture.number_axes(sample.numbers[own]))[0] >= SURE_VALLEY:
            parts = find_groups(rows.take(own), acuities, random, again=False)
            if labels.max() + parts.max() < WIDEST:
                labels[own] = np.where(parts > 0, labels.max() + parts, label)
    return labels


def variation_within(numbers: Floats, labels: Labels, acuities: Floats) -> tuple[Floats, Floats]:
    """The `variances` and `coupling` of `sorting.Within`, for rows in groups."""
    known, width = ~np.isnan(numbers), numbers.shape[1]
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
    numbers = np.where(known, numbers - np.fmin.reduce(numbers, 0), 0)
    means = members @ numbers / np.maximum(members @ known, 1)
    residuals, counts = np.where(known, numbers - means[labels], 0), np.maximum(known.sum(0), 1)
    variances = np.maximum((residuals**2).sum(0) / counts, np.minimum(acuities, LARGEST) ** 2)
    if width > MOST_QUANTITIES:
        return variances, np.zeros((0, 0))
    scores = residuals / np.sqrt(np.maximum(variances, 1e-300) * counts)
    correlations = scores.T @ scores * (len(labels) / (len(labels) + SHRINKAGE * width))
    np.fill_diagonal(correlations, 1)
    return variances, np.linalg.inv(correlations) - np.eye(width)


def _are_apart(one: Floats, other: Floats) -> bool:
    """Whether two sets of points on a line are far apart, or fairly far with a valley between them."""
    distance = separation(one, other)
    if distance >= FAR and min(len(one), len(other)) >= FEWEST_FAR:
        return True
    return distance >= NEAR and valley_between(one, other) >= APART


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
            if not _are_apart(*log_odds):
                labels = renumbered(np.where(labels == other, one, labels))
                break
        else:
            break
    return labels
