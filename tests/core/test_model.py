import numpy as np
import pytest

import diav
from diav.core import model as models


def test_levels_are_the_digits_of_the_offsets():
    for start, stop, stride, size in (0, 9, 1, 2), (7, 50, 6, 3), (11, 12, 100, 4), (95, 205, 100, 2):
        expected = np.arange(start, stop) // stride % size
        assert models.levels_between(start, stop, stride, size).tolist() == expected.tolist()


def test_a_caller_that_cannot_wait_is_refused_sooner(monkeypatch):
    monkeypatch.setattr(models, "MOST_ASKED", 7)
    model = diav.HammingClassifier().fit(np.array([[0, 0, 0], [1, 1, 1]]), ["a", "b"]).model_
    with pytest.raises(diav.DiavError, match="more than the 7"):
        models.prompt_concept(model, "a", model.space)
    assert model.concept("a").count() == 4
