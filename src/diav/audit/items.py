"""Items: each band of each column of a table, with the bitset of its rows."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.bands import Bands
from diav.core.column import FEW_WHOLE_NUMBERS, Column, distinct_numbers
from diav.core.condition import conditions_for
from diav.core.examples import Examples
from diav.core.moments import round_times
from diav.core.rule import Rule
from diav.jit.bits import Words, pack
from diav.jit.progress import report

Flags = NDArray[np.bool_]
Sets = NDArray[np.intp]
"""Combinations of items of different columns, each in rising order, shape (combinations, items)."""

MOST_VALUES = 64
"""A column with more values than this has them grouped."""
_AT_ONCE = 1 << 19
"""The words or flags in one step of NumPy."""


def readable_bands(column: Column) -> Bands:
    """A band for each value. Numbers are cut near their quartiles, and very many values are grouped."""
    attribute = column.attribute
    if column.is_numeric:
        return Bands.whole(
            attribute if attribute.cuts else attribute.cut_at(_round_cuts(column.data, attribute.scale))
        )
    if attribute.known_size <= MOST_VALUES:
        return Bands.whole(attribute)
    counts = np.bincount(column.data[column.data >= 0], minlength=attribute.known_size)
    if attribute.kind is Kind.ORDERED:
        keys = 4 * (np.cumsum(counts) - counts) // (counts.sum() + 1)
    else:
        keys = np.arange(len(counts))
        keys[counts <= max(1, np.sort(counts)[-MOST_VALUES])] = len(counts)
    groups = np.unique(keys, return_inverse=True)[1].tolist()
    return Bands(attribute, (*groups, *[max(groups) + 1] * attribute.missing))


def _round_cuts(numbers: NDArray[np.float64], scale: type[float]) -> list[float]:
    """Cuts with the fewest digits that leave each quartile of the rows nearly where it is."""
    rising = np.sort(numbers[~np.isnan(numbers)])
    if len(distinct := distinct_numbers(rising)) <= FEW_WHOLE_NUMBERS:
        return [*distinct[:-1].tolist()]
    cuts = {}
    for quartile in np.minimum(rising[len(rising) * np.arange(1, 4) // 4], distinct[-2]).tolist():
        wanted = np.searchsorted(rising, quartile, "right")
        by_digits = (float(f"{quartile:.{digits}g}") for digits in range(1, 18))
        for cut in by_digits if scale is float else round_times(quartile):
            below = np.searchsorted(rising, cut, "right")
            if 0 < below < len(rising) and abs(below - wanted) <= len(rising) // 25:
                cuts[below] = cut
                break
    return list(cuts.values())


def typical_values(bands: Bands, column: Column) -> Column:
    """One value for each band: the median of its rows, or the first value if it has none."""
    firsts = [bands.groups.index(band) for band in range(len(bands))]
    data, codes = Column.at_levels(bands.source, firsts).data, bands.codes(column)
    for band in range(len(bands)):
        if len(members := column.data[codes == band]):
            data[band] = np.partition(members, len(members) // 2)[len(members) // 2]
    return Column(column.attribute, data)


class Items:
    """A table as bitsets. Items are numbered column after column, and a *box* has a flag for each.

    Every band lies wholly inside or outside each condition of the `impossible` rules.
    """

    def __init__(self, examples: Examples, impossible: Sequence[Rule] = ()) -> None:
        self.examples, self.n_rows = examples, len(examples)
        self.bands: list[Bands] = []
        bitsets = []
        for at, column in enumerate(examples.columns):
            report("cutting columns into bands", at / len(examples.columns))
            self.bands.append(bands := _divided(readable_bands(column), impossible))
            codes = bands.codes(column).astype(np.min_scalar_type(len(bands)))
            bitsets.append(pack(codes == np.arange(len(bands), dtype=codes.dtype)[:, None]))
        sizes = [len(bands) for bands in self.bands]
        self.parts = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.starts = np.array([part.start for part in self.parts])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        # Words are shuffled so that the first few are a fair sample of a sorted table too.
        self.bits: Words = np.vstack(bitsets).take(
            np.random.default_rng(0).permutation(bitsets[0].shape[1]), 1
        )
        self.shares = np.bitwise_count(self.bits).sum(axis=1) / self.n_rows
        self.seen = self.shares > 0
        self.missing = np.zeros(len(self.owners), bool)
        self.missing[
            [p.stop - 1 for p, b in zip(self.parts, self.bands, strict=True) if b.source.missing]
        ] = True
        numeric = np.array([column.is_numeric for column in examples.columns])
        self.settable = ~self.missing & (self.seen | ~numeric[self.owners])
        """The items that a new row may have."""
        self.impossible = np.array([self.box(rule) for rule in impossible], bool).reshape(
            -1, len(self.owners)
        )

    def box(self, rule: Rule) -> Flags:
        """The items that a rule reaches."""
        box = np.ones(len(self.owners), bool)
        for condition in rule.conditions:
            at = self.examples.space.index(condition.attribute)
            box[self.parts[at]] &= self.bands[at].touched(condition.mask(self.bands[at].source)[None])[0]
        return box

    def limited(self, box: Flags) -> list[int]:
        """The columns of which a box leaves some band out."""
        return [*np.flatnonzero(~np.logical_and.reduceat(box, self.starts)).tolist()]

    def rule(self, box: Flags) -> Rule:
        """A box in the table's own words."""
        conditions = []
        for at in (columns := self.limited(box)):
            bands, part = self.bands[at], self.parts[at]
            mask, groups = box[part], list(bands.groups)
            negate = mask[groups].sum() > max(2, (~mask & self.seen[part])[groups].sum())
            if negate and len(columns) > 1 and bands.source.kind is Kind.NOMINAL:
                # Values that never occur need not be named among the exceptions.
                mask = mask | (self.settable & ~self.seen)[part]
            conditions += conditions_for(bands.source, mask[groups], negate)
        return Rule(tuple(conditions))

    def count_sets(self, usable: Flags, size: int) -> int:
        """The number of combinations of so many usable items."""
        counts = [1] + [0] * size
        for choices in np.bincount(self.owners[usable]).tolist():
            counts = [1, *(own + fewer * choices for fewer, own in pairwise(counts))]
        return counts[size]

    def extended(self, sets: Sets, usable: Flags, words: int | None = None) -> Iterator[tuple[Sets, Flags]]:
        """In batches, each combination with one more item of a later column, and whether it has no row.

        Only the rows in the first `words` are looked at.
        """
        extras = np.flatnonzero(usable)
        step = max(1, _AT_ONCE // max(len(extras), 1))
        for start in range(0, len(sets), step):
            report("looking for empty combinations", start / len(sets))
            batch = sets[start : start + step]
            old, new = np.nonzero(self.owners[batch[:, -1:]] < self.owners[extras])
            longer = np.vstack([batch.T.take(old, 1), extras[new]]).T
            yield longer, self.are_empty(longer, 0, words)

    def are_empty(self, sets: Sets, start: int = 0, stop: int | None = None) -> Flags:
        """Which combinations have no row in a range of words. Each is dropped soon after its first row."""
        bits, width = self.bits[:, start:stop], 1
        left, members = np.arange(len(sets)), sets.T
        while bits.size and len(left):
            report("looking for empty combinations")
            block, bits = np.ascontiguousarray(bits[:, :width]), bits[:, width:]
            shared = block.take(members[0], 0)
            for items in members[1:]:
                shared &= block.take(items, 0)
            still = np.flatnonzero(~shared.any(axis=1))
            left, members = left[still], members.take(still, 1)
            width = max(1, min(4 * width, _AT_ONCE // max(len(left), 1)))
        empty = np.zeros(len(sets), bool)
        empty[left] = True
        return empty

    def count_rows(self, sets: Sets, words: int) -> NDArray[np.uint64]:
        """The rows of each combination in the first words."""
        bits = self.bits[:, :words]
        batches = np.array_split(sets, 1 + sets.size * bits.shape[1] // _AT_ONCE)
        shared = (np.bitwise_and.reduce(bits[batch.T]) for batch in batches)
        return np.concatenate([np.bitwise_count(rows).sum(axis=1) for rows in shared])

    def inside(self, sets: Sets, box: Flags) -> Flags:
        """Which combinations lie wholly in a box."""
        limited = np.isin(self.owners, columns := self.limited(box))
        inside: Flags = (box & limited)[sets].sum(axis=1) == len(columns)
        return inside


def _divided(bands: Bands, rules: Sequence[Rule]) -> Bands:
    """The bands divided further by the rules' conditions on their attribute."""
    source = bands.source
    conditions = [c.about(source) for rule in rules for c in rule.conditions if c.attribute == source.name]
    if source.kind is Kind.NUMERIC:
        return Bands.whole(source.cut_at(cut for condition in conditions for cut in condition.cuts()))
    for condition in conditions:
        bands = bands.split(condition.mask(source))
    return bands
