import json

import numpy as np
import pytest

import diav
from diav.audit.evaluation import Plan, learner_of


@pytest.fixture(scope="module")
def xor():
    X = dict(zip("abc", np.random.default_rng(0).choice(["p", "q"], (3, 200)), strict=True))
    return X, np.where(X["a"] == X["b"], "same", "other")


def test_figures_on_a_test_table_by_hand():
    test = {"a": list("pppqq")}, list("xxyyz")
    found = diav.evaluate("aq", {"a": list("ppq") * 9}, list("xxy") * 9, test=test)
    assert found.confusion.tolist() == [[2, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert (found.accuracy, found.balanced_accuracy, found.baseline) == (0.6, 0.5, 0.4)
    assert found.per_class["x"] == pytest.approx((2 / 3, 1, 0.8, 2))
    assert found.per_class["z"] == (None, 0, 0, 1)
    json.dumps(found.to_dict(), allow_nan=False)


def test_no_model_sees_its_test_rows():
    random = np.random.default_rng(0)
    found = diav.evaluate("knn:neighbours=1", random.random((200, 2)), random.integers(2, size=200))
    assert found.confusion.sum() == 200
    assert found.accuracy < 0.65


def test_folds_are_stratified(xor):
    plan = Plan.of(*xor, None, 7, 0)
    counts = np.array([plan.trial(fold).test.class_weights() for fold in range(7)])
    assert np.ptp(counts, axis=0).max() <= 1


def test_the_curve_rises_and_the_ranking_sees_an_interaction(xor):
    found = diav.evaluate(diav.AQClassifier(), *xor, folds=2, curve=True, rank=True)
    assert found.curve[0].test_accuracy < found.curve[-1].test_accuracy == found.accuracy == 1
    assert found.ranking[-1][:2] == ("c", 0)
    assert all(rank.loss > 0.4 and rank.bits < 0.05 for rank in found.ranking[:2])
    assert "Learning curve" in found.text(colour=False)


@pytest.mark.parametrize("given", ["svm:cost=much", "svm:colour=1", "nothing", 3, diav.AQClassifier])
def test_a_bad_learner_gets_a_message(given):
    with pytest.raises(diav.DiavError):
        learner_of(given)


def test_learners_share_their_folds_and_their_layout():
    X = np.random.default_rng(0).random((200, 12))
    y = X[:, 7] > 0.5
    contest = diav.compare_learners(["aq", "bayes"], X, y, folds=3)
    assert contest["bayes"].test_accuracy == pytest.approx(diav.evaluate("bayes", X, y, folds=3).accuracy)
    one, other = ([(s.name, s.labels) for s in (*p.rows, *p.columns)] for p in contest.scene().panels)
    assert one == other
    assert contest["aq"].model.tested.names[0] in dict(one)
