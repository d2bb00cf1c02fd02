import numpy as np
import pytest

import diav
from diav.formation import counts, stream
from diav.formation.counts import Counts


@pytest.mark.parametrize("moved_bytes", [1, 200, 10**6])
def test_rearranging_in_place_is_taking(moved_bytes, monkeypatch):
    monkeypatch.setattr(counts, "_MOVED_BYTES", moved_bytes)
    random = np.random.default_rng(moved_bytes)
    lines = Counts(
        np.arange(1, 51), random.integers(9, size=(50, 4), dtype=np.int32), random.random((50, 1, 3))
    )
    order = random.permutation(50)[:37]
    expected = lines.take(order)
    lines.rearrange(order)
    assert all((moved[:37] == taken).all() for moved, taken in zip(lines, expected, strict=True))
    assert not lines.sizes[37:].any()


@pytest.mark.parametrize("name", ["Cobweb", "Epam"])
def test_a_tree_stays_within_its_memory(name, monkeypatch):
    monkeypatch.setattr(counts, "MEMORY", 20_000)
    tree = getattr(diav, name)().fit(diav.datasets.planted(500, attributes=8).examples).hierarchy_
    assert tree.count() == 500
    assert len(list(tree.walk())) <= counts.most_nodes(tree.encoder) < 200


def test_common_words_are_kept_past_the_limit_and_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(stream, "MOST_VALUES", 3)
    towns = [f"t{row % 6}" for row in range(30)] + ["rare"]
    diav.Cobweb().fit({"town": towns, "code": [town.upper() for town in towns]}).save(tmp_path / "m.json")
    guess = diav.load(tmp_path / "m.json").guess({"code": ["T5", "T4"]}, "town")
    assert guess.likeliest() == ["t5", "t4"]
    assert "rare" not in guess.values
