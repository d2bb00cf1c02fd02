import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_tables import random_table

import diav
from diav.core import ruleset
from diav.core.threshold import at_least

SPACE = diav.Space.of(dict.fromkeys("abcde", "01"))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-40, 40)), max_size=9), st.integers(-60, 60))
def test_it_adds_up_as_arithmetic_does(votes, needed):
    terms = [(SPACE.concept(f"[{SPACE.names[at]}=1]").formula, points) for at, points in votes]
    expected = [sum(cell[at] * points for at, points in votes) >= needed for cell in np.ndindex(SPACE.sizes)]
    assert diav.Concept(SPACE, at_least(SPACE, terms, needed)).flags().tolist() == expected


@pytest.mark.parametrize("seed", range(2))
def test_a_vote_is_one_concept_either_way(seed, monkeypatch):
    model = diav.AQClassifier(policy="vote").fit(random_table(seed, 200)).model_
    listed = list(map(model.concept, model.classes))
    monkeypatch.setattr(ruleset, "BITMAP_CELLS", 0)
    assert list(map(model.concept, model.classes)) == listed
