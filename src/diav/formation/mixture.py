"""A mixture of probabilistic concepts for a sample of rows, found by splitting, sorting and merging.

Within a component, words are independent and numbers are normal. All components share one covariance, so
the score does not depend on the columns' scales, and columns that rise together count once.

The score is the integrated completed likelihood, ICL (Biernacki, Celeux and Govaert, 2000), and rows are
sorted by classification EM (Celeux and Govaert, 1992). Unlike category utility it is not divided by the
number of components, so it does not prefer two to eight. Ours integrates the words' probabilities exactly
where the paper has BIC's penalty, charges no column of noise, and visits each number of components by
merging instead of by a fit of its own.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.formation.sample import RIDGE, Floats, Labels, Sample, inverse, prepared, renumbered, shrunk
from diav.formation.valleys import deepest_valley, most_ridged
from diav.jit.progress import report

FEWEST_PIECES, MOST_PIECES = 8, 48
"""How far components are split before they are merged. A first split seldom pays by itself."""
ROUNDS, SWEEPS = 5, 4
"""The most rounds of splitting and merging, and the most times that rows are sorted after each change."""
SLICES = 24
"""The pieces that one axis is cut into, for a start."""
SMALLEST_SPLIT = 6
"""The rows that a component needs to be split."""
NARROW = 32
"""Up to so many columns, it is quicker to take powers of their products than to pass over the rows."""
CLEAR_VALLEY = 3.0
"""The depth, in standard errors, of a valley that is a better place to cut than the middle."""
PRIOR = 0.5
"""The rows of the whole sample that are mixed into each component, so that no word is impossible."""


class Mixture(NamedTuple):
    """The sufficient statistics of some components."""

    sizes: Floats
    means: Floats
    """Shape (components, quantities)."""
    counts: Floats
    """Shape (components, features)."""
    scatter: Floats
    """Shape (quantities, quantities): the sums of products within components."""


def find_components(sample: Sample) -> Labels:
    """Each row's component. Rounds of splitting too far and merging back go on while the score rises."""
    labels = _sliced(sample)
    best = score(sample, labels)
    for _ in range(ROUNDS):
        report("finding groups")
        pieces = split(sample, labels)
        for _ in range(2):
            if pieces.max() + 1 < FEWEST_PIECES:
                pieces = split(sample, pieces)
        found = redistribute(sample, merge(sample, pieces))
        reached = score(sample, found)
        if reached <= best + 1:
            break
        labels, best = found, reached
        if 2 * (labels.max() + 1) > MOST_PIECES:
            break
    return labels


def _sliced(sample: Sample) -> Labels:
    """The groups along the column or principal axis with the most valleys.

    If groups are evenly spaced on a line, no single cut pays, so they are cut all at once.
    """
    if not sample.numbers.size:
        return np.zeros(len(sample.numbers), np.intp)
    principal_axes = np.linalg.eigh(sample.numbers.T @ sample.numbers)[1]
    axes = np.hstack([sample.numbers, sample.numbers @ principal_axes])
    column = axes[:, [most_ridged(axes)]]
    slices = ((column[:, 0] - column.min()) * (SLICES / (np.ptp(column) + RIDGE))).astype(np.intp)
    alone = prepared(column, np.full(1, RIDGE), sample.words[:, :0], np.zeros(0, np.intp))
    found = redistribute(alone, merge(alone, renumbered(np.minimum(slices, SLICES - 1))))
    return redistribute(sample, merge(sample, found))


def estimate(sample: Sample, labels: Labels) -> Mixture:
    """The components of labelled rows. Every label up to the highest must be in use."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
    sizes = members.sum(1)
    means = members @ sample.numbers / sizes[:, None]
    residuals = sample.numbers - means.take(labels, 0)
    return Mixture(sizes, means, members @ sample.words, residuals.T @ residuals)


def covariance(sample: Sample, scatter: Floats) -> Floats:
    """The covariance that components share."""
    return shrunk(scatter, len(sample.numbers), sample.floors)


def _word_fit(sample: Sample, sizes: Floats, counts: Floats) -> Floats:
    """Each component's log-probability of its words and of its own label, up to a constant."""
    fit: Floats = sizes * np.log(sizes)
    if counts.size:
        fit += sample.log_rising[counts.astype(np.intp)].sum(-1) - sample.normalisers[sizes.astype(np.intp)]
    return fit


def _number_fits(sample: Sample, shared: Floats, precisions: Floats, components: Labels) -> Floats:
    """The numbers' log-likelihood, less BIC's penalty and what fitting the means takes from the covariance.

    The first axis of each array runs over several mixtures.

    A column is charged no more than it gains, alone or given the others. One that gains less could have
    one mean for all components, so columns of noise do not hide small groups.
    """
    rows = len(sample.numbers)
    charge = (
        (components - 1) * math.log(rows) + rows * np.log(rows / np.maximum(rows - components, 0.5))
    ) / 2
    alone, given_others = shared.diagonal(0, 1, 2), precisions.diagonal(0, 1, 2)
    ratios = np.maximum(sample.variances / alone, given_others / sample.precisions)
    charges = np.minimum(rows * np.log(ratios) / 2, charge[:, None]).sum(1)
    fits: Floats = -rows * np.linalg.slogdet(shared)[1] / 2 - charges - components * math.log(rows) / 2
    return fits


def score(sample: Sample, labels: Labels) -> float:
    """The log-likelihood of the rows with their labels, less the penalties, up to a constant."""
    mixture = estimate(sample, labels)
    shared = covariance(sample, mixture.scatter)[None]
    [numbers] = _number_fits(sample, shared, inverse(shared), np.array([len(mixture.sizes)]))
    return float(numbers + _word_fit(sample, mixture.sizes, mixture.counts).sum())


def log_shares(mixture: Mixture, left_out: int = 0) -> Floats:
    """Shape (components, features): the log-probability of each word, with so many of its rows left out."""
    usual = mixture.counts.sum(0) / mixture.sizes.sum()
    counts, sizes = np.maximum(mixture.counts - left_out, 0), mixture.sizes[:, None] - left_out
    shares: Floats = np.log((counts + PRIOR * usual) / (sizes + PRIOR))
    return shares


def held_out_fits(sample: Sample, labels: Labels) -> Floats:
    """Shape (rows, components): the log-likelihood of each row, with itself left out of its own component.

    Left in, it would draw the component toward it, and with many columns any two would seem far apart.
    """
    mixture, rows = estimate(sample, labels), np.arange(len(labels))
    precision = inverse(covariance(sample, mixture.scatter))
    slopes, shares = precision @ mixture.means.T, log_shares(mixture)
    fits: Floats = sample.numbers @ slopes - (mixture.means * slopes.T).sum(1) / 2 + sample.words @ shares.T
    residuals, sizes = sample.numbers - mixture.means[labels], mixture.sizes[labels]
    stretch = (sizes / np.maximum(sizes - 1, 1)) ** 2
    fits[rows, labels] -= (stretch - 1) * (residuals @ precision * residuals).sum(1) / 2
    without = log_shares(mixture, left_out=1)
    fits[rows, labels] += (sample.words @ (without - shares).T)[rows, labels]
    return fits


def redistribute(sample: Sample, labels: Labels) -> Labels:
    """Move every row to its likeliest component, a few times over: classification EM."""
    for _ in range(SWEEPS):
        mixture = estimate(sample, labels)
        if sample.numbers.size:
            slopes = np.linalg.solve(covariance(sample, mixture.scatter), mixture.means.T)
            fits = sample.numbers @ slopes + (np.log(mixture.sizes) - (mixture.means * slopes.T).sum(1) / 2)
        else:
            fits = np.tile(np.log(mixture.sizes), (len(labels), 1))
        if sample.words.size:
            fits += sample.words @ log_shares(mixture).T
        moved = fits.argmax(1)
        if (moved == labels).all():
            break
        labels = renumbered(moved)
    return labels


def split(sample: Sample, labels: Labels) -> Labels:
    """Cut every component in two, and sort the rows again."""
    deviations = np.sqrt(covariance(sample, estimate(sample, labels).scatter).diagonal())
    points = np.hstack([sample.numbers / deviations, sample.words * math.sqrt(2)])
    halves = 2 * labels
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        if len(rows) >= SMALLEST_SPLIT:
            halves[rows] += _halves(points[rows], len(deviations))
    return redistribute(sample, renumbered(halves))


def _halves(points: Floats, quantities: int) -> NDArray[np.bool_]:
    """Cut at a clear valley among the numbers, which come first, or else across the principal axis."""
    only_numbers = quantities == points.shape[1]
    if quantities:
        axes = number_axes(points) if only_numbers else points[:, :quantities]
        depth, axis, cut = deepest_valley(axes)
        if depth >= CLEAR_VALLEY:
            return axes[:, axis] > cut
        if only_numbers:
            return axes[:, -1] > 0
    return _principal_scores(points - points.mean(0)) > 0


def number_axes(numbers: Floats) -> Floats:
    """The lines on which valleys are sought: each column, centred, and last the principal axis."""
    centred = numbers - numbers.mean(0)
    return np.column_stack([centred, _principal_scores(centred)])


def _principal_scores(points: Floats) -> Floats:
    """The rows' places along the direction in which they vary most, by power iteration."""
    direction = points[np.einsum("ij,ij->i", points, points).argmax()]
    if points.shape[1] <= NARROW:
        products = points.T @ points
        products /= products.trace() + RIDGE
        direction = np.linalg.matrix_power(products, 16) @ direction
    else:
        for _ in range(6):
            direction = points @ direction @ points
            direction /= math.sqrt(direction @ direction) + RIDGE
    scores: Floats = points @ direction
    return scores


def merge(sample: Sample, labels: Labels) -> Labels:
    """Merge the pair that costs least until one is left, and give the labels at the best score on the way."""
    sizes, means, counts, scatter = estimate(sample, labels)
    rows, count = len(labels), len(sizes)
    alive, owners = np.ones(count, bool), np.arange(count)
    own, word_costs = _word_fit(sample, sizes, counts), np.full((count, count), np.inf)
    first, second = np.nonzero(owners[:, None] < owners)
    together = _word_fit(sample, sizes[first] + sizes[second], counts[first] + counts[second])
    word_costs[first, second] = word_costs[second, first] = own[first] + own[second] - together
    # What each number of components scores is worked out afterwards, for all of them at once.
    word_fits, ownerships = np.empty(count), np.empty((count, count), np.intp)
    covariances, precisions = np.empty((2, count, *scatter.shape))
    for turn in range(count):
        word_fits[turn], ownerships[turn] = own[alive].sum(), owners
        if scatter.size:
            covariances[turn] = covariance(sample, scatter)
            precisions[turn] = inverse(covariances[turn])
        if turn == count - 1:
            break
        costs = word_costs
        if scatter.size:
            products = means @ precisions[turn] @ means.T
            distances = np.maximum(products.diagonal()[:, None] + products.diagonal() - 2 * products, 0)
            weights = sizes[:, None] * sizes / (sizes[:, None] + sizes)
            costs = word_costs + rows * np.log1p(weights * distances / rows) / 2
        one, other = sorted(divmod(int(costs.argmin()), count))

        if scatter.size:
            step = means[other] - means[one]
            scatter += weights[one, other] * step[:, None] * step
            means[one] += step * sizes[other] / (sizes[one] + sizes[other])
        sizes[one] += sizes[other]
        counts[one] += counts[other]
        own[one] = _word_fit(sample, sizes[one], counts[one])
        alive[other], owners[owners == other] = False, one
        rest = alive.nonzero()[0]
        together = _word_fit(sample, sizes[one] + sizes[rest], counts[one] + counts[rest])
        word_costs[one, rest] = word_costs[rest, one] = own[one] + own[rest] - together
        word_costs[other] = word_costs[:, other] = word_costs[one, one] = np.inf
    scores = word_fits + _number_fits(sample, covariances, precisions, np.arange(count, 0, -1))
    return renumbered(ownerships[scores.argmax()][labels])
