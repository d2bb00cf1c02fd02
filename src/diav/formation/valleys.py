"""Valleys in the density of points on a line, which are what sets well-separated groups apart.

A valley's *depth* compares the points in a window with those in the fullest window of the same width on
its poorer side. It is in standard errors, since the square root of a count has a variance of a quarter.
"""

import math

import numpy as np

from diav.formation.sample import Floats

BINS = 64
WIDTHS = np.array([1, 2, 4, 8, 16])
"""The windows that are tried, in bins."""
_STARTS = np.clip(np.arange(BINS) - WIDTHS[:, None] // 2, 0, BINS)
_ENDS = np.clip(np.arange(BINS) - WIDTHS[:, None] // 2 + WIDTHS[:, None], 0, BINS)
CHANCE_ROWS = 3
"""A few points may lie close by chance, so their deviation is drawn toward the wider by so many."""
_CENTRES = np.linspace(0, 1, 13)
"""Where windows lie between two groups, each a third as wide as the distance between them."""


def _depths(axes: Floats) -> tuple[Floats, Floats, Floats]:
    """The depths, of shape (columns, widths, bins), and the start and width of each column's bins."""
    low, columns = axes.min(0), axes.shape[1]
    steps = np.maximum(axes.max(0) - low, 1e-300) / BINS
    bins = np.minimum(((axes - low) / steps).astype(np.intp), BINS - 1) + np.arange(columns) * (BINS + 1) + 1
    below = np.bincount(bins.ravel(), minlength=columns * (BINS + 1)).reshape(columns, -1).cumsum(1)
    roots = np.sqrt(below.take(_ENDS, 1) - below.take(_STARTS, 1))
    left, right = np.maximum.accumulate(roots, 2), np.maximum.accumulate(roots[..., ::-1], 2)[..., ::-1]
    return math.sqrt(2) * (np.minimum(left, right) - roots), low, steps


def most_ridged(axes: Floats) -> int:
    """The column of shape (points, columns) that lies most in valleys."""
    return int((_depths(axes)[0] ** 2).sum((1, 2)).argmax())


def deepest_valley(axes: Floats) -> tuple[float, int, float]:
    """The depth, column and place of the deepest valley in any column of shape (points, columns)."""
    depths, low, steps = _depths(axes)
    column, width, at = np.unravel_index(depths.argmax(), depths.shape)
    place = low[column] + steps[column] * (_STARTS[width, at] + _ENDS[width, at]) / 2
    return float(depths[column, width, at]), int(column), float(place)


def broad_valley(axes: Floats) -> float:
    """The depth of the deepest valley in the two widest windows. Chance digs deep ones in the narrow."""
    return float(_depths(axes)[0][:, -2:].max())


def valley_between(one: Floats, other: Floats) -> float:
    """The depth of the valley between the medians of two sets of points."""
    one, other = np.sort(one), np.sort(other)
    start, end = one[len(one) // 2], other[len(other) // 2]
    centres, reach = start + (end - start) * _CENTRES, abs(end - start) / 6
    counts = sum(
        points.searchsorted(centres + reach, "right") - points.searchsorted(centres - reach)
        for points in (one, other)
    )
    roots = np.sqrt(counts)
    return math.sqrt(2) * float(min(roots[0], roots[-1]) - roots.min())


def separation(one: Floats, other: Floats) -> float:
    """The distance between the means of two sets of points, over the sum of their deviations."""
    means = float(one.sum()) / len(one), float(other.sum()) / len(other)
    step = means[1] - means[0]
    upward = step >= 0
    deviations = [
        (_deviation(one - means[0], upward), len(one)),
        (_deviation(other - means[1], not upward), len(other)),
    ]
    (narrow, count), (wide, _) = sorted(deviations)
    narrow += (wide - narrow) * CHANCE_ROWS / (count + CHANCE_ROWS)
    return abs(step) / max(narrow + wide, 1e-100)


def _deviation(steps: Floats, upward: bool) -> float:
    """The standard deviation of centred points, or more if their tail on one side is longer than normal."""
    tail = float(steps.max() if upward else -steps.min()) / math.sqrt(2 * math.log(len(steps) + 1))
    return max(math.sqrt(steps @ steps / len(steps)), tail)
