"""The constructive learner on concepts that are short only over the right feature."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import diav
from diav.formats.projection import read_projection


def planted(concept, rows, columns, values=2, noise=0.0, seed=0, **options):
    """A model of the concept, and its accuracy on fresh rows with no noise."""
    random = np.random.default_rng(seed)
    X = random.integers(values, size=(rows + 1000, columns))
    y = concept(X).astype(bool)
    model = diav.ConstructiveClassifier(**options).fit(X[:rows], y[:rows] ^ (random.random(rows) < noise))
    return model, model.score(X[rows:], y[rows:])


@pytest.mark.parametrize(("problem", "least"), [(1, 1), (2, 1), (3, 0.972)])
def test_the_monks_problems_under_other_names(tables, problem, least):
    train, test = (
        diav.read_table(tables / f"monks-{problem}.{part}", 1).to_pandas() for part in ("train", "test")
    )
    random = np.random.default_rng(problem)
    words = {
        name: dict(enumerate(random.permutation(list("pqrs")), 1))
        for name in random.permutation(train.columns[:-1])
    }
    for view in (lambda t: t.iloc[:, :-1], lambda t: pd.DataFrame({n: t[n].map(words[n]) for n in words})):
        model = diav.ConstructiveClassifier().fit(view(train), train.iloc[:, -1])
        assert model.score(view(test), test.iloc[:, -1]) >= least


def test_a_noisy_count_among_irrelevant_attributes():
    model, score = planted(lambda X: (X[:, :5] == [0, 1, 2, 0, 1]).sum(axis=1) == 2, 500, 12, 3, 0.05)
    assert [f.definition for f in model.features_] == ["exactly 2 of [x0=0], [x1=1], [x2=2], [x3=0], [x4=1]"]
    assert (score, len(model.model_.tested)) == (1, 5)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_parity_of_five_among_thirty_two(noise):
    model, score = planted(lambda X: X[:, 3:8].sum(axis=1) % 2, 4000, 32, noise=noise)
    assert (score, model.features_[0].definition[:13]) == (1, "an odd number")


def test_a_comparison_of_numbers():
    model, score = planted(lambda X: X[:, 1] > X[:, 3], 200, 5, 1000)
    assert score > 0.99  # No training row says how a tie goes.
    assert [f.definition for f in model.features_] in (["x1 > x3"], ["x1 < x3"])


@pytest.mark.parametrize("seed", range(4))
def test_noise_gets_no_feature(seed):
    assert not planted(lambda X: X[:, 0] < 0, 150, 8, 3, 0.5, seed)[0].features_


def test_a_thousand_columns_stay_within_the_budget():
    model, score = planted(lambda X: X[:, 500:505].sum(axis=1) >= 3, 400, 1000, max_candidates=5000)
    assert score == 1
    assert 1000 < model.n_considered_ <= 5000 * model.n_rounds_


@pytest.fixture(scope="module")
def fitted():
    X = pd.DataFrame(np.random.default_rng(0).choice(["n", "y"], (200, 6)), columns=["f1", *"bcdef"])
    y = np.where((X.iloc[:, :5] == "y").sum(axis=1) == 2, "in", "out")
    return diav.ConstructiveClassifier().fit(X, y), X, y


def test_features_are_saved_and_take_free_names(fitted, tmp_path):
    model, X, y = fitted
    model.save(tmp_path / "model.json")
    twin = diav.load(tmp_path / "model.json")
    assert twin.model_ == model.model_
    assert "f1" not in twin.model_.features
    assert (twin.predict(X.iloc[:, :5]) == y).all()
    assert [rules[0].label for rules in twin.rules_behind(X)] == y.tolist()


def test_the_projection_file_gives_the_same_feature(fitted, tmp_path):
    model, X, _ = fitted
    model.save_projection(tmp_path / "built.txt")
    projection = read_projection(tmp_path / "built.txt", model.model_.space)
    [column] = projection.examples(diav.read_table(X.assign(y=0), "y")).columns
    assert (column.data == model.transform(X)[:, -1]).all()


def test_it_makes_a_linear_model_exact(fitted):
    _, X, y = fitted
    pipeline = make_pipeline(diav.ConstructiveClassifier(), LogisticRegression()).fit(X, y)
    assert pipeline.score(X, y) == 1
    assert pipeline[0].get_feature_names_out()[:2].tolist() == ["f1=n", "f1=y"]


def test_the_picture_has_both_spaces(fitted):
    before, after = fitted[0].model_.picture().scene().panels
    assert (before.fills.size, after.fills.size) == (64, 2)


def test_the_command_reports_the_features(fitted, cli):
    _, X, y = fitted
    X.assign(state=y).to_csv("table.csv", index=False)
    facts = cli("learn table.csv --learner constructive --json")
    assert ("exactly 2 of" in facts["features"][0], facts["conditions"], len(facts["rules"])) == (True, 6, 1)


def test_a_count_is_found_through_noise_that_exact_rules_would_fit():
    noisy = diav.datasets.monks(2, sample=300, noise=0.03).examples
    assert diav.ConstructiveClassifier().fit(noisy).model_.accuracy(diav.datasets.monks(2).examples) == 1
