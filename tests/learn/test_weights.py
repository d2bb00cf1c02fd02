"""A weight says how much a row matters, and a count how often it was seen."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import diav
from diav import registry
from diav.formats.frames import from_frame

SMALLER = {"forest": {"trees": 10}, "vote": {"runs": 3}, "psop": {"runs": 3}}
every_learner = pytest.mark.parametrize("name", registry.LEARNERS)


def estimator(name, **options):
    return registry.resolve(registry.entry(name).estimator)(**SMALLER.get(name, {}), **options)


def table(seed, rows=300, rise=0.35):
    """A risk that rises with `a` and `b`, by default to under a half."""
    random = np.random.default_rng(seed)
    X = {"a": random.integers(4, size=rows), "b": random.choice(list("xyz"), rows)}
    return X, random.random(rows) < 0.02 + rise * (X["a"] >= 2) + 0.05 * (X["b"] == "x")


@every_learner
def test_the_scale_of_weights_changes_nothing(name):
    X, y = table(0)
    weights = np.random.default_rng(1).integers(1, 6, len(y))
    model = estimator(name).fit(X, y, weights).model_
    for scale in (1e-7, 0.3, 10, 1e9):
        assert estimator(name).fit(X, y, weights * scale).model_ == model
    assert estimator(name).fit(X, y, np.full(len(y), 10)).model_ == estimator(name).fit(X, y).model_


@every_learner
def test_five_acts_like_a_little_more(name):
    X, y = table(2)
    five, more = (estimator(name).fit(X, y, np.where(y, heavy, 1)).predict(X) for heavy in (5, 5.01))
    assert (five == more).mean() > 0.9


@every_learner
@pytest.mark.parametrize("weighted", [False, True])
def test_a_count_is_so_many_copies(name, weighted):
    X, y = table(3, 120)
    random = np.random.default_rng(4)
    counts, weights = random.integers(4, size=len(y)), random.integers(1, 3, len(y)) if weighted else None
    examples = replace(from_frame(X, y), weights=weights)
    copies = estimator(name).fit(examples.take(np.repeat(np.arange(len(y)), counts)))
    counted = estimator(name).fit(X, y, sample_weight=weights, counts=counts)
    assert counted.predict_proba(X) == pytest.approx(copies.predict_proba(X), abs=5e-3)


def test_cross_validation_deals_the_copies_of_a_row_among_the_folds():
    counted = replace(from_frame({"a": list("xxyy")}, list("pqpq")), counts=[90, 10, 20, 80])
    copies = replace(counted.take(np.repeat(np.arange(4), [90, 10, 20, 80])), counts=None)
    assert diav.evaluate("aq", counted).accuracy == diav.evaluate("aq", copies).accuracy == 0.85
    vast = replace(counted, counts=counted.counts * 10**9 + 1)
    assert diav.evaluate("aq", vast, folds=2).accuracy == pytest.approx(0.85)


@pytest.mark.parametrize(
    ("counts", "message"), [([1, 0.5], "as weights"), ([1, -1], "negative"), ([1], "length")]
)
def test_bad_counts_are_refused(counts, message):
    with pytest.raises(diav.DiavError, match=message):
        diav.AQClassifier().fit({"a": ["x", "y"]}, [0, 1], counts=counts)


@pytest.mark.parametrize("name", ["aq", "tree", "constructive", "bayes", "forest", "mlp"])
def test_a_survey_that_samples_a_rare_class_densely_still_ranks_it(name):
    (X, y), (new, truth) = table(5, 3000, 0.6), table(6, 3000, 0.6)
    weights = np.random.default_rng(7).lognormal(size=len(y)) * np.where(y, 20, 600)
    chances = estimator(name).fit(X, y, weights).predict_proba(new)[:, 1]
    assert roc_auc_score(truth, chances) > 0.8
    rate = np.average(chances, weights=np.where(truth, 20, 600))
    assert rate == pytest.approx(np.average(y, weights=weights), rel=0.25)


@every_learner
def test_class_weight_is_a_weight_for_each_row_of_the_class(name, tmp_path):
    X, y = table(8)
    model = estimator(name, class_weight={True: 6}).fit(X, y)
    assert (model.predict(X) == estimator(name).fit(X, y, np.where(y, 6, 1)).predict(X)).all()
    model.save(tmp_path / "model.json")
    assert (diav.load(tmp_path / "model.json").predict_proba(X) == model.predict_proba(X)).all()
    assert estimator(name, class_weight="balanced").fit(X, y).predict(X)[y].mean() > 0.8
    with pytest.raises(diav.DiavError, match="class_weight"):
        estimator(name, class_weight="even").fit(X, y)


@pytest.mark.parametrize("name", ["aq", "vote", "mlp"])
def test_a_class_that_weights_make_very_rare_is_still_ranked(name):
    (X, y), (new, truth) = table(9, 6000), table(10, 3000)
    weights = np.random.default_rng(11).lognormal(size=len(y)) * np.where(y, 1, 300)
    assert roc_auc_score(truth, estimator(name).fit(X, y, weights).predict_proba(new)[:, 1]) > 0.72


def test_the_probabilities_of_a_vote_keep_its_winner_and_are_saved(tmp_path):
    random = np.random.default_rng(0)
    X, y = {"a": random.integers(9, size=90), "b": random.integers(9, size=90)}, random.integers(3, size=90)
    model = diav.VoteClassifier(["sop", "bayes"], runs=2).fit(X, y)
    chances = model.predict_proba(X)
    assert (chances.argmax(axis=1) == model.predict(X)).all() and chances.sum(axis=1) == pytest.approx(1)
    with pytest.warns(UserWarning, match="training rows"):
        model.save(tmp_path / "model.json")
    assert (diav.load(tmp_path / "model.json").predict_proba(X) == chances).all()
