"""The search kernels against brute force."""

import math
from itertools import combinations

import numpy as np
import pytest
from random_tables import random_table

from diav.jit.bits import pack, unpack
from diav.jit.kernel import compiled, interpreted
from diav.learn.beam import Goal, search
from diav.learn.counting import count_levels, cover, weigh
from diav.learn.encoding import Encoding, row_groups
from diav.learn.levels import threshold_between
from diav.learn.selectors import ERRORS, EVIDENCE, Aim, best_conditions


def naive_cover(table, cube):
    return cube[table.levels + table.start[:-1]].all(axis=1)


@pytest.mark.parametrize(("seed", "rows"), [(0, 50), (1, 200), (2, 9000), (3, 9000)])
def test_counts_equal_a_histogram(seed, rows):
    table = Encoding.of(random_table(seed, rows, weighted=seed % 2)).table
    random = np.random.default_rng(seed)
    for share in (1.0, 0.9, 0.5):
        cube = (random.random(table.start[-1]) < share).astype(np.uint8)
        within = random.random(len(table.label)) < 0.9
        found, counts = pack(within), np.empty(2 * len(cube))
        interpreted(cover)(table, cube, pack(within), found)
        inside = within & naive_cover(table, cube)
        assert (unpack(found, len(within)) == inside).all()

        interpreted(count_levels)(table, found, 1, counts)
        slots = 2 * (table.levels[inside] + table.start[:-1]) + (table.label[inside] != 1)[:, None]
        weights = np.repeat(table.weight[inside], slots.shape[1])
        assert counts.tolist() == np.bincount(slots.ravel(), weights, len(counts)).tolist()
        assert interpreted(weigh)(table, found, 1) == tuple(
            np.bincount(table.label[inside] != 1, table.weight[inside], 2)
        )


@pytest.mark.parametrize("seed", range(8))
def test_the_best_condition_is_the_best_of_all(seed):
    table = Encoding.of(random_table(seed)).table
    cube, counts = np.ones(table.start[-1], np.uint8), np.empty(2 * table.start[-1])
    interpreted(count_levels)(table, pack(np.ones(len(table.label), bool)), 0, counts)
    masks, scores = np.empty_like(cube), np.empty(len(table.known))
    interpreted(best_conditions)(table, counts, cube, Aim(ERRORS, 1.0, 0.0), masks, scores)
    for index, known in enumerate(table.known):
        part = slice(table.start[index], table.start[index + 1])
        net = (counts[::2] - counts[1::2])[part]
        gap = [known] if len(net) > known else []
        if not table.takes_sets[index]:
            bounds = [range(cut) for cut in range(1, known)] + [range(cut, known) for cut in range(1, known)]
            choices = [[*levels, *extra] for levels in bounds for extra in ([], gap)]
            choices += [gap, range(known)] if gap else []
        elif len(net) < 8:
            choices = [
                levels for size in range(1, len(net)) for levels in combinations(range(len(net)), size)
            ]
        else:
            continue
        best = max(net[list(levels)].sum() for levels in choices)
        assert scores[index] == net[masks[part] == 1].sum()
        assert scores[index] == best or (net > 0).all() or (net <= 0).all()


@pytest.mark.parametrize("seed", range(6))
def test_compiled_and_interpreted_searches_agree_and_rules_say_what_was_counted(seed):
    examples = random_table(seed, 300, weighted=seed % 2)
    encoding = Encoding.of(examples)
    table = encoding.table
    everywhere = pack(np.ones(len(table.label), bool))
    results = []
    for mode in (interpreted, compiled):
        cube, rows = np.ones(table.start[-1], np.uint8), everywhere.copy()
        found = mode(search)(
            table, everywhere, Goal(2, Aim(EVIDENCE, 0.5, 0.4), 9), 3, cube, everywhere, rows
        )
        results.append((found, cube.tolist(), rows.tolist()))
    assert results[0] == results[1]
    weights = np.ones(len(examples)) if examples.counts is None else examples.counts
    assert (
        weights[encoding.rule(cube, "c2").covers(examples)].sum()
        == table.weight[naive_cover(table, cube)].sum()
    )


@pytest.mark.parametrize("seed", range(5))
def test_rows_share_a_group_exactly_when_equal(seed):
    rows = np.random.default_rng(seed).integers(0, 2, (500, 8))
    groups = row_groups(list(rows.T))
    assert ((groups[:, None] == groups) == (rows[:, None] == rows).all(axis=2)).all()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(30, 31, 30), (1.9, 3.0, 2.5), (0.1, 0.2, 0.15), (6849, 7298, 7000), (-1, 1, 0)],
)
def test_thresholds_are_round(low, high, expected):
    assert threshold_between(float(low), float(high)) == expected


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (1.0, math.nextafter(1, 2)),
        (-1e308, 1e308),
        (0.0, 5e-324),
        (-math.inf, 0.0),
        (1.0, math.inf),
        (1e308, 1.7e308),
    ],
)
def test_thresholds_part_extreme_numbers(low, high):
    assert low <= threshold_between(low, high) < high
