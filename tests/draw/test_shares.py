from itertools import pairwise

import numpy as np
import pytest
from random_concepts import random_case, random_concept, space_of

from diav.core.concept import Concept
from diav.draw import shares, terms
from diav.draw.diagram import Diagram
from diav.draw.estimates import estimated_shares
from diav.draw.layout import Layout
from diav.draw.view import View

pytestmark = pytest.mark.filterwarnings("error")


def random_view(space, random):
    names = random.permutation(space.names).tolist()
    held = {names.pop(): 0} if random.random() < 0.3 else None
    layout = Layout(space, names[: random.integers(len(names) + 1)], slice=held)
    window = [sorted(random.choice(n + 1, 2, replace=False)) for n in (layout.n_rows, layout.n_columns)]
    return View(layout, window if random.random() < 0.6 else None, random.integers(1, 8, 2).tolist())


def naive(concept, view):
    """The mean of every cell's flag in each block, whose edges come from the cells' own positions."""
    flags = concept.flags(view.layout.grid).astype(float)
    for span in view.rows, view.columns:
        edges = span.cells.start + span.edges * span.depth
        assert edges[-1] == span.cells.stop
        flags = np.array([flags[a:b].mean(axis=0) for a, b in pairwise(edges)]).T
    return flags


@pytest.mark.parametrize("way", ["painted", "in small tiles", "expanded"])
@pytest.mark.parametrize("seed", range(60))
def test_against_brute_force(monkeypatch, seed, way):
    random, space, first, _ = random_case(seed)
    if seed % 3 == 0:
        space = space_of([19, 3, 6])
        first, _ = random_concept(space, random, 2)
    second, _ = random_concept(space, random, 1)
    if way == "expanded":
        monkeypatch.setattr(shares, "QUICK_CELLS", 0)
        monkeypatch.setattr(shares, "MOST_CELLS", 0)
    if way != "painted":
        monkeypatch.setattr(shares, "_TILE", 40)
        monkeypatch.setattr(shares, "_LONGEST_SIDE", 7)
    view, concepts = random_view(space, random), [first & second, first - second, second ^ first, first]
    found = shares.shares([concept.formula for concept in concepts], view.rows, view.columns)
    for each, concept in zip(found, concepts, strict=True):
        expected = naive(concept, view)
        np.testing.assert_allclose(each, expected, rtol=1e-12)
        assert ((each == 1) == (expected == 1)).all()


def random_rules(random, count, width=60, values=2):
    tests = (random.choice(width, random.integers(4, 9), replace=False) for _ in range(count))
    return ";".join("".join(f"[x{at}={random.integers(values)}]" for at in each) for each in tests)


def test_a_vast_space_agrees_with_its_exact_counts():
    random, space = np.random.default_rng(0), space_of([2] * 60)
    diagram = Diagram(space, truth=random_rules(random, 10), learned=random_rules(random, 10))
    tile, counts = diagram.tile(resolution=(32, 32)), diagram.counts()
    totals = [sum(int(share * 2**50) for share in each.flat) for each in tile.shares]
    assert totals == pytest.approx([counts[key] for key in ("both", "omission", "commission")], rel=1e-9)
    corner = space.concept("".join(f"[x{at}=1]" for at in (*range(5), *range(30, 35))))
    assert tile.shares[0, -1, -1] == pytest.approx((diagram.truth & diagram.learned & corner).count() / 2**50)


@pytest.mark.parametrize("width", [60, 200])
def test_one_cell_of_a_vast_space_shows(width):
    space = space_of([2] * width)
    tile = Diagram(space, truth=Concept.from_cells(space, [[1] * width])).tile(resolution=(8, 8))
    assert tile.shares[0, -1, -1] == tile.shares.sum() == 2.0 ** (6 - width)
    assert np.flatnonzero(tile.rgb().min(axis=2) < 240).tolist() == [63]


def test_too_many_terms_are_painted_or_estimated(monkeypatch):
    monkeypatch.setattr(terms, "MOST_BYTES", 1 << 10)
    monkeypatch.setattr(shares, "QUICK_CELLS", 0)
    random = np.random.default_rng(1)
    small = Diagram(space_of([2] * 16), truth=random_rules(random, 12, 16, 1), resolution=(4, 4))
    assert small.tile().shares.mean() == small.truth.count() / 2**16
    vast = Diagram(space_of([2] * 60), truth=random_rules(random, 20, 60, 1), resolution=(8, 8))
    assert "Estimated" in [section.heading for section in vast.scene().legend]


@pytest.mark.parametrize("seed", range(4))
def test_estimates_are_near_the_exact_shares(seed):
    random, space = np.random.default_rng(seed), space_of([40, 3, 2, 5, 3, 30, 2, 4])
    ruled = space.concept("[x0=3,4,30][x2=1]; [x4=0][x5=1,2,3][x7=2]; [x1=2][x3=0,1]")
    listed = Concept.from_flags(space, random.random(space.n_cells) < 0.3)
    exact = Diagram(space, truth=ruled, learned=listed if seed % 2 else None).tile(None, (7 + seed, 9))
    formulas = [region.visible.formula for region in exact.regions]
    assert estimated_shares(formulas, exact.view.rows, exact.view.columns) == pytest.approx(
        exact.shares, abs=0.07
    )
