"""What every registered learner's estimator must do."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from random_tables import random_table
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import diav
from diav import registry

CLASSES = [registry.resolve(entry.estimator) for entry in registry.LEARNERS.values()]


SMALLER = {"forest": {"trees": 5}, "mlp": {"passes": 25}}
"""The checks fit hundreds of times, and these learners spend their time however few the rows."""


NOT_COPIES = {"check_sample_weight_equivalence_on_dense_data": "a weight is not a count; see `counts`"}


@parametrize_with_checks(
    [kind(**SMALLER.get(kind.learner_name, {})) for kind in CLASSES],
    expected_failed_checks=lambda _: NOT_COPIES,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def data():
    frame = random_table(3, 400).to_pandas()
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.fixture(scope="module", params=CLASSES)
def fitted(request, data):
    return request.param().fit(*data)


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_an_estimator_has_its_learners_options(name):
    estimator = registry.resolve(registry.entry(name).estimator)()
    options = {key: value for key, value in estimator.get_params().items() if key not in ("n_jobs", "types")}
    assert options == {option.name: option.default for option in registry.options(name)}
    assert repr(estimator) == f"{type(estimator).__name__}()"
    assert estimator in {estimator}


def test_a_saved_model_opens_whole(fitted, data, tmp_path):
    fitted.save(tmp_path / "model.json")
    for twin in (diav.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fitted))):
        assert (twin.model_, twin.get_params()) == (fitted.model_, fitted.get_params())
        assert (twin.predict_proba(data[0]) == fitted.predict_proba(data[0])).all()


def test_columns_are_found_by_name(fitted, data):
    X = data[0]
    expected = fitted.predict(X).tolist()
    assert fitted.predict(X.iloc[:, ::-1].assign(extra=1)).tolist() == expected
    assert fitted.predict(X.to_numpy()).tolist() == expected
    assert fitted.predict(pl.from_pandas(X)).tolist() == expected
    with pytest.raises(diav.DiavError, match="lacks"):
        fitted.predict(X[["many"]])


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2]),
        np.array([True, False]),
        np.array([1.0, 0.0]),
        np.array(["b10", "b9"]),
        pd.Series(["z", "a"], dtype=pd.CategoricalDtype(["z", "unused", "a"])),
        pl.Series(["01", "1"]),
        [2**60 + 1, 2**60],
    ],
)
def test_the_users_own_labels_come_back(labels, tmp_path):
    rows = [0, 1] * 10
    y = [labels[row] for row in rows] if isinstance(labels, list) else labels[rows]
    model = diav.AQClassifier().fit({"a": rows}, y)
    model.save(tmp_path / "model.json")
    for twin in (model, diav.load(tmp_path / "model.json")):
        answers = twin.predict({"a": [0, 1]})
        assert [(a, type(a)) for a in answers.tolist()] == [(a, type(a)) for a in np.asarray(labels).tolist()]
        assert twin.classes_[twin.predict_proba({"a": [0, 1]}).argmax(axis=1)].tolist() == answers.tolist()
        assert twin.classes_.tolist() == sorted(answers.tolist())


def test_pipeline_and_grid_search(data, tmp_path):
    pipeline = make_pipeline(FunctionTransformer(), diav.AQClassifier())
    search = GridSearchCV(pipeline, {"aqclassifier__max_conditions": np.array([1, 4])}, cv=3).fit(*data)
    assert search.best_params_ == {"aqclassifier__max_conditions": 4}
    search.best_estimator_[-1].save(tmp_path / "model.json")
    assert diav.load(tmp_path / "model.json").max_conditions == 4


def test_rules_behind_rows_and_rows_behind_rules(data):
    X, y = data
    model = diav.AQClassifier().fit(X, y)
    behind = model.rules_behind(X)
    assert [rules[0].label for rules in behind] == model.predict(X).tolist()
    for rule in (*model.rules_, model.model_.default):
        rows = model.rows_behind(rule, X)
        assert rows.tolist() == [row for row, rules in enumerate(behind) if rule in rules]
        assert (y.iloc[rows] == rule.label).sum() == rule.t


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "Upgrade diav"),
        ({"format": "other"}, "not a diav file"),
        ({"rules": [{"if": "[nothing=1]"}]}, "damaged"),
        ({"classes": 3}, "damaged"),
    ],
)
def test_a_bad_model_file_gets_a_message(data, tmp_path, change, message):
    path = tmp_path / "model.json"
    diav.AQClassifier().fit(*data).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(diav.DiavError, match=message):
        diav.load(path)


def test_predict_reads_only_the_tested_columns():
    X = pd.DataFrame({"size": [1, 2] * 9, "same": "x"})
    model = diav.AQClassifier().fit(X, ["a", "b"] * 9)
    assert list(model.predict({"tags": [["new"], []], "SIZE": [2, 1]})) == ["b", "a"]
    with pytest.raises(ValueError, match="a list for each column"):
        model.predict({"size": 2})


def test_rows_of_a_table_with_no_class_are_left_out_as_on_the_command_line(tmp_path):
    (path := tmp_path / "t.csv").write_text("sky,class\n" + "sun,out\nrain,in\nsun,\n" * 6)
    model = diav.AQClassifier().fit(diav.read_table(path))
    assert model.predict({"sky": ["rain", "sun"]}).tolist() == model.classes_.tolist() == ["in", "out"]


def test_two_different_columns_of_one_name_are_refused():
    X = pd.DataFrame({"a": list("xy" * 6), "b": list("uuv" * 4)})
    model = diav.AQClassifier().fit(X, X["a"])
    assert model.predict(pd.concat([X, X["a"]], axis=1)).tolist() == X["a"].tolist()
    with pytest.raises(diav.DiavError, match="two different columns are named 'a'"):
        model.predict(pd.concat([X["a"][::-1].reset_index(drop=True), X], axis=1))
