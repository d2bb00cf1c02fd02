"""What the four estimators keep of their input, and what they say of it."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import diav
from diav.formation import saved

pytestmark = pytest.mark.parametrize("learner", [diav.Cobweb, diav.Classit, diav.Epam, diav.Unimem])


def numbers():
    return np.random.default_rng(0).normal(size=(2, 40)) + np.repeat([0, 20], [25, 15])


def reverse(cells):
    cells[:] = cells[::-1].copy()


def tables():
    """Tables, each with a way for its owner to change it."""
    array = numbers().T
    yield array, lambda: reverse(array)
    frame = pd.DataFrame(numbers().T, columns=["a", "b"])
    yield frame, lambda: frame.update(frame * 0)
    records = [{"a": a, "b": b} for a, b in numbers().T.tolist()]
    yield records, lambda: [row.update(a=0.0, b=0.0) for row in records]
    objects = [{"part": {"a": a, "b": b}} for a, b in numbers().T.tolist()]
    yield objects, lambda: [row["part"].update(a=0.0, b=0.0) for row in objects]
    columns = dict(zip("ab", numbers().tolist(), strict=True))
    yield columns, lambda: list(map(reverse, columns.values()))
    for convert in (pl.DataFrame, pa.table):  # These share the array's memory.
        shared = numbers()
        yield convert(dict(zip("ab", shared, strict=True))), lambda shared=shared: reverse(shared.T)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_labels_do_not_follow_later_changes_to_the_rows(learner, method):
    for X, change in tables():
        model = getattr(learner(n_clusters=2), method)(X)
        expected = model.predict(X)
        change()
        assert model.predict(X).tolist() != expected.tolist() == model.labels_.tolist()


@pytest.mark.filterwarnings("ignore:.*holds rows")
def test_feature_names_are_kept_if_they_are_strings(learner, tmp_path):
    array, model = numbers().T, learner()
    assert not hasattr(model, "feature_names_in_")
    frame = pd.DataFrame(array, columns=["x0", "x1"])
    named = frame, pl.DataFrame(frame.to_dict("list")), frame.to_dict("records")
    for X in (*named, array, pd.DataFrame(array)):
        model.fit(X).save(tmp_path / "m.json")
        for each in (model, diav.load(tmp_path / "m.json")):
            if any(X is table for table in named):
                assert (each.feature_names_in_.tolist(), each.feature_names_in_.dtype) == (
                    ["x0", "x1"],
                    object,
                )
            else:
                assert not hasattr(each, "feature_names_in_")
    model.fit(frame).partial_fit({"late": "word"})
    assert (model.feature_names_in_.tolist(), model.n_features_in_) == (["x0", "x1", "late"], 3)


def test_saving_warns_only_of_a_file_that_holds_rows(learner, tmp_path):
    with pytest.warns(UserWarning, match=r"m\.json holds rows"):
        learner().fit(numbers().T).save(tmp_path / "m.json")
    if issubclass(learner, diav.Cobweb):
        with warnings.catch_warnings(action="error"):
            learner(max_nodes=3).fit(np.repeat(numbers()[:, :25].T, 4, axis=0)).save(tmp_path / "m.json")


def test_scaling_the_weights_changes_nothing(learner):
    examples = diav.read_table(pd.DataFrame(numbers().T, columns=["a", "b"]), target=False)
    weights = np.random.default_rng(0).uniform(0.5, 2, 40)
    models = (learner().fit(replace(examples, weights=weights * scale)) for scale in (1e-3, 1, 5, 5.01))
    assert len({saved.hierarchy_text(model.hierarchy_) for model in models}) == 1
