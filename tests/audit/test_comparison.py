import json
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import diav

SPACE = diav.Space.of({"a": "xyz", "b": "pq"})
EVERY = pd.DataFrame(product("xyz", "pq"), columns=["a", "b"])


def counts(outcome):
    return outcome.omission, outcome.commission


@pytest.mark.parametrize("convert", [lambda X: X, pl.from_pandas, lambda X: X.to_numpy()])
@pytest.mark.parametrize("seed", range(2))
def test_counts_rules_and_groups_match_a_count_by_hand(convert, seed):
    problem, whole = diav.datasets.monks(2, 169, seed=seed), diav.datasets.monks(2).examples.to_pandas()
    X = problem.examples.to_pandas()
    y, true = (X.pop("class") == "Positive").to_numpy(int), (whole.pop("class") == "Positive").to_numpy()
    learners = {"tree": DecisionTreeClassifier(random_state=0), "svm": SVC(C=3)}
    models = {name: make_pipeline(OneHotEncoder(), m).fit(convert(X), y) for name, m in learners.items()}
    rules = [f"[{a.name}={a.values[0]}]" for a in problem.space]
    result = diav.compare(models, problem.concept, (convert(X), y), project={"n": diav.count_of(rules)})
    firsts = sum(whole[a.name] == a.values[0] for a in problem.space)
    for name, model in models.items():
        said = model.predict(convert(whole)) == 1
        assert counts(result[name]) == ((true & ~said).sum(), (said & ~true).sum())
        assert result.space.concept(result[name].rules).flags().tolist() == said.tolist()
        assert result[name].wrong_rows.tolist() == (model.predict(convert(X)) != y).tolist()
        assert result.error_table.errors[name] == np.bincount(firsts[said != true], minlength=7).tolist()
    assert json.loads(json.dumps(result.to_dict()))["projected"]["cells"] == [24, 92, 142, 113, 49, 11, 1]


@pytest.mark.parametrize(
    "truth",
    ["[a=x]", SPACE.concept("[a=x]"), lambda X: X.a == "x", lambda row: "yes" if row.a == "x" else "no"],
)
@pytest.mark.parametrize("names", [(1, 0), (True, False), ("Positive", "Negative")])
def test_every_spelling_of_the_truth_and_of_two_classes(truth, names):
    y = np.where(EVERY.a == "x", *names)
    models = {"m": lambda X: np.where(X.b == "p", *names), "never": lambda X: [names[1]] * len(X)}
    for given in ({"examples": (EVERY, y)}, {"space": SPACE}):
        result = diav.compare(models, truth, **given)
        assert (counts(result["m"]), counts(result["never"])) == ((1, 2), (2, 0))


@pytest.mark.parametrize("names", [("bad", "good"), ("good", "bad"), (2, 1), (1, 2)])
def test_the_examples_tell_which_class_the_truth_describes(names):
    y, model = np.where(EVERY.a == "x", *names), {"m": lambda X: np.where(X.b == "p", *names)}
    assert counts(diav.compare(model, "[a=x]", (EVERY, y))["m"]) == (1, 2)
    with pytest.raises(diav.DiavError, match="positive="):
        diav.compare(model, "[a=x]", space=SPACE)
    assert counts(diav.compare(model, "[a=x]", space=SPACE, positive=names[0])["m"]) == (1, 2)


def test_the_picture_puts_each_error_in_its_place():
    result = diav.compare({"m": "[b=p]"}, "[a=x]", space=SPACE, rows="b")
    panel = result.scene().panels[1]
    keys = {entry.sample.palette[0]: entry.text.split(":")[0] for entry in result.scene().legend[0].entries}
    assert [[keys[panel.palette[at]] for at in row] for row in panel.fills] == [
        ["inside, rightly", "commission", "commission"],
        ["omission", "outside, rightly", "outside, rightly"],
    ]
    assert "• [b=p]" in panel.caption and "[b=p]" in str(result) and "omission" in result.text(False)


def test_models_against_each_other_and_predictions_for_some_cells():
    result = diav.compare({"a": "[a=x]", "b": "[b=p]", "c": [True, True, True]}, None, EVERY[:3], space=SPACE)
    assert result.disagreements()["a"] == {"a": 0, "b": 3, "c": 1}
    assert result["c"].to_dict()["unanswered"] == 3
    assert [panel.heading for panel in result.scene().panels][-1] == "Cells in which two models differ"


def test_many_classes_and_numbers(tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    models = {"tree": DecisionTreeClassifier(random_state=0).fit(X, y), "svm": SVC().fit(X, y)}
    result = diav.compare(models, examples=(X, y))
    assert result.space.n_cells <= 600 and result["svm"].mixed and "points" in result.notes[0]
    assert any(1.9 <= cut < 3 for cut in result.space["petal length (cm)"].cuts)
    for name, model in models.items():
        assert (
            result[name].cells[result.space.cells_of(result.examples) @ result.space.strides] == y
        ).mean() > 0.9
        assert result[name].wrong_rows.sum() == (model.predict(X) != y).sum()
    assert sum(each["omission"] for each in result["svm"].by_class.values()) == result["svm"].errors > 0
    assert diav.compare(models, examples=(X, y), positive=2).reference.classes == ("2", "not 2")
    result.save(tmp_path / "iris.svg")
    assert (tmp_path / "iris.svg").stat().st_size


def test_a_truth_with_thresholds_is_exact_on_awkward_columns():
    X = pd.DataFrame({"id": [f"r{n}" for n in range(60)], "n": range(60), "same": 1.5, "age": "20-29"})
    result = diav.compare({"m": lambda X: X.n >= 18}, "[n>17]", X)
    assert "id" not in result.space and (result["m"].errors, result["m"].mixed) == (0, 0)


def test_a_wide_table_is_compared_on_the_columns_that_matter():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 30))).add_prefix("c")
    models = {"a": lambda X: X.c1 == 1, "b": lambda X: (X.c1 == 1) & (X.c2 == 1)}
    found = diav.compare(models, examples=X, rows=["c29"])
    assert {"c1", "c2", "c29"} <= set(found.space.names) and "Not drawn" in str(found)
    assert counts(found["b"]) == (found.space.n_cells // 4, 0)
    with pytest.raises(diav.DiavError, match=r"diav\.explain"):
        diav.compare(models, examples=X, space=list(X))
    many = diav.compare(models, "[c1=1][c3=0]", X, space=list(X)[:17])
    assert counts(many["b"]) == (2**14, 2**14)
    assert counts(diav.compare(models, examples=X, space=["c1", "c2"])["b"]) == (1, 0)
    assert diav.compare(models, examples=X, space=["c1"])["b"].mixed == 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda X: np.arange(len(X)) % 2, "the classes are bad, good"),
        (make_pipeline(OneHotEncoder(), LinearRegression()).fit(EVERY, range(6)), "gives numbers"),
        (["good"], "1 prediction for 6 examples"),
        (SVC(), "m is not fitted"),
        ("[c=1]", "the rules of m"),
    ],
)
def test_what_cannot_be_compared(model, message):
    with pytest.raises(diav.DiavError, match=message):
        diav.compare({"m": model}, "[a=x]", (EVERY, np.where(EVERY.a == "x", "good", "bad")))
