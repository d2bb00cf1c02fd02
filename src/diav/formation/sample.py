"""Some rows of a batch as dense arrays, in which a mixture can be sought."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.formation.stream import Rows

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

MOST_QUANTITIES, MOST_FEATURES = 64, 256
"""The numbers and words that are kept. The search's time grows with the square of their count."""
DONORS = 300
"""The rows from which gaps among numbers are filled."""
RIDGE = 1e-12
"""The least variance, as a share of the column's."""


class Sample(NamedTuple):
    """Rows with no gaps."""

    numbers: Floats
    """Shape (rows, quantities), standardised."""
    floors: Floats
    """Shape (quantities,): the least variance that is noticed."""
    variances: Floats
    precisions: Floats
    """The diagonals of the covariance of all rows, and of its inverse."""
    words: Floats
    """Shape (rows, features): 1 where a row has a feature."""
    log_rising: Floats
    """For each count, what a word that is seen so often adds to a component's log-probability."""
    normalisers: Floats
    """For each number of rows, what they take from it."""


def sample_of(rows: Rows, acuities: Floats, random: np.random.Generator) -> Sample:
    """The columns that vary, with numbers standardised. An acuity of 0 sets no floor."""
    words, widths = _indicators(rows.features)
    mostly_known = np.flatnonzero(np.isnan(rows.numbers).mean(0) <= 0.5)
    numbers = rows.numbers[:, mostly_known]
    numbers -= np.nanmin(numbers, 0)
    ranges = np.nanmax(numbers, 0)
    varying = ranges > 0
    numbers = numbers[:, varying] / ranges[varying]  # So that no square overflows or vanishes.
    deviations = np.nanstd(numbers, 0)
    numbers = (numbers - np.nanmean(numbers, 0)) / deviations
    floors = np.minimum(acuities[mostly_known][varying], ranges[varying]) / ranges[varying] / deviations

    kept = _most_correlated(np.nan_to_num(numbers))
    numbers = _filled(numbers[:, kept], words)
    for column in numbers.T:  # Rounded numbers would have a valley between every two values.
        steps = np.diff(np.unique(column))
        if len(steps):
            column += np.sort(steps)[(len(steps) - 1) // 2] * random.uniform(-0.5, 0.5, len(column))
    return prepared(numbers, np.maximum(floors[kept] ** 2, RIDGE), words, widths)


def prepared(numbers: Floats, floors: Floats, words: Floats, widths: Labels) -> Sample:
    """A sample of these columns. `widths` has the number of words of each attribute."""
    centred = numbers - numbers.mean(0)
    overall = shrunk(centred.T @ centred, len(numbers), floors)
    diagonals = overall.diagonal(), inverse(overall).diagonal()
    return Sample(centred, floors, *diagonals, words, *_dirichlet(widths, len(words)))


def inverse(covariance: Floats) -> Floats:
    """The precision matrix."""
    return np.asarray(np.linalg.inv(covariance), np.float64)


def shrunk(scatter: Floats, rows: int, floors: Floats) -> Floats:
    """A covariance from sums of products, drawn toward its diagonal by one row for each column."""
    covariance = scatter / (rows + len(scatter))
    covariance.flat[:: len(scatter) + 1] = np.maximum(scatter.diagonal() / rows, floors)
    return covariance


def _dirichlet(widths: Labels, rows: int) -> tuple[Floats, Floats]:
    """The terms of the Dirichlet-multinomial with Jeffreys's prior, for attributes of so many words.

    BIC's penalty would charge a small group for every word that it lacks. The tables reach twice the
    rows, since the costs of all mergers include that of a component with itself.
    """
    seen = np.arange(2 * rows if len(widths) else 0)
    distinct, attributes = np.unique(widths, return_counts=True)
    steps = np.log(seen[:, None] + distinct / 2) @ attributes
    return np.append(0, np.log(seen + 0.5).cumsum()), np.append(0, steps.cumsum())


def renumbered(labels: Labels) -> Labels:
    """The labels in the same order, with none unused."""
    numbers: Labels = np.cumsum(np.bincount(labels) > 0) - 1
    return numbers[labels]


def _indicators(features: NDArray[np.int32]) -> tuple[Floats, Labels]:
    """The commonest words as columns of 0 and 1, and how many each attribute has.

    An attribute's gaps and rarer words together count as one more word.
    """
    counts = np.bincount(features[features >= 0], minlength=1)
    commonest = np.argsort(-counts, kind="stable")[:MOST_FEATURES]
    kept = np.zeros(len(counts) + 1, bool)
    kept[commonest] = (counts[commonest] > 1) & (counts[commonest] < len(features))
    cells = features[:, kept[features].any(0)]
    others = len(counts) + np.arange(cells.shape[1])
    codes = renumbered(np.where(kept[cells], cells, others).ravel()).reshape(cells.shape)
    words = np.zeros((len(cells), codes.max(initial=-1) + 1))
    np.put_along_axis(words, codes, 1, 1)
    owners = np.zeros(words.shape[1], np.intp)
    owners[codes] = np.arange(cells.shape[1])
    return words, np.bincount(owners)


def _most_correlated(numbers: Floats) -> Labels:
    """The columns to keep. Those that tell groups apart are correlated with each other, and noise is not."""
    if numbers.shape[1] <= MOST_QUANTITIES:
        return np.arange(numbers.shape[1])
    some = numbers[:DONORS]
    squared_correlations = (some * (some @ some.T @ some)).sum(0)
    return np.sort(np.argsort(-squared_correlations, kind="stable")[:MOST_QUANTITIES])


def _filled(numbers: Floats, words: Floats) -> Floats:
    """Each gap takes the number of the nearest row that has one. A mean would make a group of the gaps."""
    gaps = np.isnan(numbers)
    lacking = np.flatnonzero(gaps.any(1))
    if not len(lacking):
        return numbers
    filled, known = np.where(gaps, 0, numbers), (~gaps).astype(np.float64)
    own, donors = filled[lacking], filled[:DONORS]
    # A donor's own gap costs what a standardised number is expected to.
    distances = known[lacking] @ (donors**2 + gaps[:DONORS]).T - 2 * own @ donors.T
    distances -= 2 * words[lacking] @ words[:DONORS].T
    for column in np.flatnonzero(gaps.any(0)):
        takers = gaps[lacking, column]
        nearest = np.where(gaps[:DONORS, column], np.inf, distances[takers]).argmin(1)
        filled[lacking[takers], column] = donors[nearest, column]
    return filled
