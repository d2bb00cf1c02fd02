"""The well-separated groups of a batch, which become the top level of its hierarchy.

A mixture is fitted to a sample, and its components are joined unless they stand apart, since a group that
is skewed, or wider than the others, takes several components to describe. The thresholds were chosen on
generated tables with groups, and with none.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from diav.formation import mixture
from diav.formation.cuts import SMALLEST_GROUP
from diav.formation.sample import MOST_QUANTITIES, Floats, Labels, Sample, renumbered, sample_of
from diav.formation.search import WIDEST
from diav.formation.stream import LARGEST, Rows
from diav.formation.valleys import broad_valley, separation, valley_between

FEWEST_ROWS = 10
"""Fewer rows cannot show a valley."""
NEAR, FAR, SURE = 1.75, 2.5, 3.0
"""Separations. The halves of flat noise have 1.73, and normal groups six deviations apart have 3."""
SHALLOW, DEEP = 2.0, 4.0
"""Depths of a valley: one that keeps near components apart, and one that is worth a second search."""
TAIL = 0.1
"""A component with a smaller share of a pair may be the other's tail, so it must be far."""
FEWEST_FAR = 5
"""The rows that a component needs for its separation to be trusted without a valley."""
SHRINKAGE = 2
"""The rows, for each column, that draw the correlations within groups toward 0."""


def sample_size(rows: int) -> int:
    """The rows of a batch in which its groups are sought."""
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


def find_groups(rows: Rows, acuities: Floats, random: np.random.Generator) -> Labels:
    """Each row's group, or 0 for all if none stands apart. An acuity of 0 sets no floor.

    A group that still has a deep valley is searched again by itself, since the covariance that all
    components share makes one of two tight groups if a third is wide. Each further search is one more
    chance for noise, so its parts must be surely apart.
    """
    if len(rows.features) < FEWEST_ROWS:
        return np.zeros(len(rows.features), np.intp)
    sample = sample_of(rows, acuities, random)
    labels = _joined(sample, mixture.find_components(sample), NEAR)
    if not sample.numbers.size:  # A group's numbers may have any spread, but its words are a component's.
        return mixture.redistribute(sample, labels)
    count = int(labels.max()) + 1
    for label in range(count if count > 1 else 0):
        own = np.flatnonzero(labels == label)
        if broad_valley(mixture.number_axes(sample.numbers[own])) >= DEEP:
            alone = sample_of(rows.take(own), acuities, random)
            parts = _joined(alone, mixture.find_components(alone), SURE)
            if labels.max() + parts.max() < WIDEST:
                labels[own] = np.where(parts > 0, labels.max() + parts, label)
    return labels


def _joined(sample: Sample, labels: Labels, least: float) -> Labels:
    """Join components that are not apart, the nearest first. A pair is judged along its log-odds."""
    while labels.max() > 0:
        fits = mixture.held_out_fits(sample, labels)
        members = [fits[labels == label] for label in range(fits.shape[1])]
        typical = np.array([own.mean(0) for own in members])
        losses = typical.diagonal()[:, None] - typical
        distances = losses + losses.T
        for one, other in sorted(combinations(range(len(members)), 2), key=lambda pair: distances[pair]):
            first, second = (members[label][:, one] - members[label][:, other] for label in (one, other))
            if not _are_apart(first, second, least):
                labels = renumbered(np.where(labels == other, one, labels))
                break
        else:
            break
    return labels


def _are_apart(one: Floats, other: Floats, least: float) -> bool:
    """Whether two sets of points on a line are far apart, or have the `least` separation and a valley."""
    distance, fewest = separation(one, other), min(len(one), len(other))
    if fewest < SMALLEST_GROUP or distance < least:
        return False
    if distance >= FAR and fewest >= FEWEST_FAR:
        return True
    may_be_tail = distance < FAR and fewest < TAIL * (len(one) + len(other))
    return not may_be_tail and valley_between(one, other) >= SHALLOW


def variation_within(numbers: Floats, labels: Labels, acuities: Floats) -> tuple[Floats, Floats]:
    """The `variances` and `coupling` of `sorting.Within`, for rows in groups.

    They are saved, so they are summed without BLAS, whose last digits may depend on its threads.
    """
    known, width = ~np.isnan(numbers), numbers.shape[1]
    residuals = np.where(known, numbers, 0)
    for label in range(labels.max() + 1):
        own = labels == label
        residuals[own] -= known[own] * (residuals[own].sum(0) / np.maximum(known[own].sum(0), 1))
    counts = np.maximum(known.sum(0), 1)
    variances = np.maximum((residuals**2).sum(0) / counts, np.minimum(acuities, LARGEST) ** 2)
    if width > MOST_QUANTITIES:
        return variances, np.zeros((0, 0))
    scores = residuals / np.sqrt(np.maximum(variances, 1e-300) * counts)
    correlations = np.einsum("ij,ik->jk", scores, scores) * (len(labels) / (len(labels) + SHRINKAGE * width))
    np.fill_diagonal(correlations, 1)
    return variances, np.linalg.inv(correlations) - np.eye(width)
