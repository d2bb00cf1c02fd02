"""Rules that vote: the kernels against plain NumPy, and the model against a count by hand."""

from itertools import product

import numpy as np
import pytest
from random_tables import random_table

import diav
from diav.core.ruleset import POINT
from diav.jit.bits import pack, unpack
from diav.jit.kernel import compiled, interpreted
from diav.learn.aq import AQ
from diav.learn.odds import RIDGE, Odds, best_say, residuals, settle
from diav.learn.voting import FAINT


def random_odds(seed, rows=300):
    random = np.random.default_rng(seed)
    odds, labels = np.exp(2 * random.normal(size=(3, rows))), random.integers(0, 3, rows).astype(np.int32)
    covered = random.random(rows) < np.where(labels == 1, 0.6, 0.1)
    return Odds(odds, odds.sum(axis=0), labels, random.integers(1, 3, rows).astype(float)), covered


def with_say(state, covered, say):
    odds = state.odds.copy()
    odds[1, covered] *= np.exp(say)
    return odds / odds.sum(axis=0)


def penalised_loss(state, covered, say, toll):
    shares = with_say(state, covered, say)[state.label, np.arange(len(covered))]
    return -(state.weight * np.log(shares)).sum() + toll * say + RIDGE / 2 * say**2


@pytest.mark.parametrize("seed", range(4))
def test_a_rules_say_minimises_the_penalised_loss(seed):
    state, covered = random_odds(seed)
    say, saved, toll = interpreted(best_say)(state, pack(covered), 1, 9.0, 0.0)
    assert compiled(best_say)(state, pack(covered), 1, 9.0, 0.0) == (say, saved, toll)
    says = np.arange(0, 8, 0.01)
    losses = [penalised_loss(state, covered, each, toll) for each in says]
    assert say == pytest.approx(says[np.argmin(losses)], abs=0.05)
    assert saved * np.log(2) == pytest.approx(losses[0] - penalised_loss(state, covered, say, toll))

    expected, settled = with_say(state, covered, say), np.zeros(1)
    for _ in range(9):
        interpreted(settle)(state, pack(covered)[None], np.array([1]), np.array([toll]), settled)
    assert settled[0] == pytest.approx(say, abs=0.05)
    assert state.odds / state.total == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_thinned_residuals_keep_their_sum(seed):
    state, covered = random_odds(seed)
    weights, rows = np.empty(len(covered)), pack(np.zeros(len(covered), bool))
    interpreted(residuals)(state, 1, pack(covered), 0.7, FAINT, seed, weights, rows)
    exact = state.weight * np.abs((state.label == 1) - with_say(state, covered, -0.7)[1])
    thinned = weights * unpack(rows, len(covered))
    assert thinned[exact > FAINT] == pytest.approx(exact[exact > FAINT])
    assert np.abs(np.cumsum(thinned - exact)).max() <= FAINT + 1e-9
    assert (thinned == 0).any()


@pytest.mark.parametrize("seed", range(4))
def test_the_printed_points_are_what_predicts(seed):
    model, unseen = AQ(policy="vote").learn(random_table(seed, 500)), random_table(seed + 50, 300)
    *lines, last = str(model).splitlines()
    points = np.tile([int(part.split()[-1]) for part in last.split(",")], (len(unseen), 1))
    for line in lines:
        rule = diav.Rule.parse(line.split(". ", 1)[1].split("  (")[0], model.space)
        points[rule.covers(unseen), model.classes.index(rule.label)] += rule.points
    assert (model.predict_codes(unseen) == points.argmax(axis=1)).all()
    assert (model.rule_classes[model.deciders(unseen)] == points.argmax(axis=1)).all()
    odds = np.exp(points * POINT)
    assert model.predict_proba(unseen) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
    for label in model.classes:
        examples = random_table(seed, 500)
        assert (model.concept(label).covers(examples) == (model.predict(examples) == label)).all()


@pytest.mark.parametrize("policy", ["first", "vote"])
def test_possible_classes_include_every_outcome(policy):
    model = AQ(policy=policy, max_rules=5).learn(random_table(0, 500))
    outcomes = np.array(list(product([False, True], repeat=len(model)))).T
    exact = model.possible(outcomes, outcomes)
    assert (exact.sum(axis=1) == 1).all()
    for surely, maybe in product(outcomes.T, repeat=2):
        if (surely <= maybe).all():
            between = ((surely[:, None] <= outcomes) & (outcomes <= maybe[:, None])).all(axis=0)
            assert (exact[between].any(axis=0) <= model.possible(surely[:, None], maybe[:, None])[0]).all()


def test_evidence_that_adds_up_gets_a_vote_with_sound_probabilities(tmp_path):
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 8))
    chance = 1 / (1 + np.exp(-X[:, :5].sum(axis=1)))
    y = random.random(6000) < chance
    model = diav.AQClassifier().fit(X[:3000], y[:3000])
    assert model.model_.start is not None
    assert model.score(X[3000:], y[3000:]) > diav.AQClassifier(policy="first").fit(X[:3000], y[:3000]).score(
        X[3000:], y[3000:]
    )
    assert np.abs(model.predict_proba(X[3000:])[:, 1] - chance[3000:]).mean() < 0.1
    model.save(tmp_path / "model.json")
    assert diav.load(tmp_path / "model.json").model_ == model.model_
    assert "start with" in model.diagram(X, y).text(colour=False)


def test_a_vote_too_large_for_memory_is_refused_and_the_default_makes_a_list(monkeypatch):
    for module in ("voting", "tolerant"):
        monkeypatch.setattr(f"diav.learn.{module}.MOST_ODDS", 100)
    examples = diav.datasets.planted(300).examples
    assert AQ().learn(examples).start is None
    with pytest.raises(diav.DiavError, match="policy first"):
        AQ(policy="vote").learn(examples)
