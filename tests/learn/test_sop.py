import numpy as np
import pytest
from random_tables import random_table

import diav
from diav.committee import Committee
from diav.core.ruleset import RuleSet
from diav.learn.ballot import Ballot, Voter
from diav.learn.psop import ProbabilisticSOP
from diav.learn.sop import SOP

SPACE = diav.Space.of(dict.fromkeys("abc", "01"))
TWO = diav.Examples.from_classes(SPACE, {"0": ["0 0 0"], "1": ["1 1 1"]})
CELLS = diav.Examples.from_cells(SPACE, SPACE.cells_at(np.arange(8)))
MAJORITY = ["[a=1][b=1]", "[a=1][c=1]", "[b=1][c=1]"]


def premises(rules):
    return sorted(rule.premise for rule in rules)


def test_two_examples_have_three_minimal_covers():
    found = diav.SOPClassifier().all_covers([[0, 0, 0], [1, 1, 1]], [0, 1])
    assert len(found["1"].covers) == 3
    found = SOP().all_covers(TWO)["1"]
    assert found.complete and sorted(map(premises, found.covers)) == [["[a=1]"], ["[b=1]"], ["[c=1]"]]


@pytest.mark.parametrize("seed", range(10))
def test_random_covers_elect_the_majority(seed):
    model = ProbabilisticSOP(seed=seed).learn(TWO)
    assert sorted(voter.votes for voter in model.voters) == [33, 34, 34]
    assert premises(model.rules) == MAJORITY
    assert "".join(model.predict(CELLS)) == "00010111"


def test_the_lectures_votes_elect_the_majority():
    voters = [
        Voter(RuleSet.measured([diav.Rule.parse(f"[{name}=1] => 1", SPACE)], "0", TWO), votes)
        for name, votes in {"c": 7, "b": 5, "a": 6}.items()
    ]
    model = Ballot.of(voters, TWO)
    assert premises(model.rules) == MAJORITY
    assert model.graded("1").grades() * 18 == pytest.approx([0, 7, 5, 12, 6, 13, 11, 18])


@pytest.mark.parametrize("method", ["exact", "heuristic"])
def test_rules_fit_words_numbers_and_gaps(method):
    random = np.random.default_rng(0)
    X = {"n": [*random.random(29), np.nan], "w": random.choice(["x", "y", None], 30).tolist()}
    y = random.choice(list("pqr"), 30)
    model = diav.SOPClassifier(method).fit(X, y)
    assert model.score(X, y) == 1
    assert ("not proved" in model.model_.notes[0]) == (method == "heuristic")


def test_a_cell_takes_its_heaviest_class():
    model = diav.SOPClassifier().fit({"a": list("xxxy")}, list("ppqq"))
    assert model.predict({"a": list("xy")}).tolist() == list("pq")
    assert "overruled: 1." in model.model_.notes[-1]


def test_beyond_the_limit_the_formula_follows_the_training_rows():
    random = np.random.default_rng(0)
    X, y = random.integers(2, size=(40, 40)), random.integers(2, size=40)
    model = diav.ProbabilisticSOPClassifier(runs=9).fit(X, y).model_
    assert not model.whole and "training rows" in model.notes[0]
    assert all(rule.n == 0 for rule in model.rules) and model.formula.default.n == 0


def test_shuffling_makes_a_deterministic_learner_vary():
    model = Committee(["aq:strict=true"], runs=60).learn(TWO)
    assert premises(model.rules) == MAJORITY


def test_different_learners_vote():
    table = random_table(3, 100)
    model = Committee(["aq", "sop:method=heuristic", "aq:max-rules=1"], runs=1).learn(table)
    said = np.array([voter.model.predict_codes(table) for voter in model.voters])
    shares = np.column_stack([(said == code).mean(axis=0) for code in range(len(table.classes))])
    mean = np.mean([voter.model.predict_proba(table) for voter in model.voters], axis=0)
    clear = shares.max(axis=1) > 0.5
    assert model.predict_proba(table)[clear] == pytest.approx(((3 * shares + mean / 2) / 3.5)[clear])
    assert (model.formula.predict(table) == model.predict(table)).all()


@pytest.mark.parametrize("learners", [[], ["nobody"], ["aq:depth=3"], ["aq:maxstar=many"]])
def test_bad_voters_are_refused(learners):
    with pytest.raises(diav.DiavError):
        Committee(learners)
