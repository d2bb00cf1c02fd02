"""Strict AQ: the manual's section 6, and completeness and consistency on any table."""

from dataclasses import replace

import numpy as np
import pytest
from random_tables import random_table

import diav
from diav.core.column import Column
from diav.core.notation import parse_rules
from diav.learn.aq import AQ
from diav.learn.star import bitset


@pytest.fixture(scope="module")
def monk2(tables, manual):
    rows = np.loadtxt(tables / "monks-2.train", int, usecols=range(7))
    target = Column.from_codes("class", ["Negative", "Positive"], rows[:, 0])
    return diav.Examples.from_cells(diav.read_space(manual / "monk2.rs"), rows[:, 1:] - 1, target)


def test_the_manuals_five_steps(monk2):
    search, labels = AQ(strict=True, maxstar=2).star_search(monk2)
    positives = bitset(labels == 1)
    steps = [step for step in search.steps(positives, bitset(labels == 0)) if not step.cover]

    def event(row):
        return " ".join(str(column.data[row]) for column in monk2.columns)

    def star(step):
        return [(str(search.rule(member)), (member.rows & positives).bit_count()) for member in step.star]

    assert event(steps[0].seed) == "0 0 1 1 3 1"
    negatives = ["1 0 1 1 3 1", "0 2 1 1 3 1", "0 0 1 1 3 0", "2 0 1 2 3 1", "0 1 1 2 3 1"]
    assert [event(step.negative) for step in steps[:5]] == negatives
    assert [star(step)[0][0] for step in steps[1:4]] == [
        "[x1=0,2]",
        "[x1=0,2][x2=0,1]",
        "[x1=0,2][x2=0,1][x6=1]",
    ]
    wide = ("[x1=0,2][x2=0,1][x4=0,1][x6=1]", 12)
    assert star(steps[4]) == [wide, ("[x1=0][x2=0,1][x6=1]", 8)]
    assert star(steps[5]) == [wide, ("[x1=0][x2=0][x6=1]", 2)]
    assert star(steps[-1])[0] == ("[x1=0,2][x2=0][x4=0,1][x5=2,3][x6=1]", 5)


def test_t_and_u_of_the_manuals_cover(monk2, manual):
    rules = parse_rules((manual / "monk2-general-cover.rules").read_text(), monk2.space)
    model = diav.RuleSet.measured([replace(rule, label="Positive") for rule in rules], "Negative", monk2)
    assert [rule.t for rule in model.rules] == [5, 5, 5, 9, 4, 3, 4, 4, 8, 3, 3, 9, 4, 7, 2, 3]
    assert [rule.u for rule in model.rules] == [2, 1, 3, 4, 4, 2, 3, 2, 6, 3, 2, 8, 4, 5, 2, 1]
    assert model.accuracy(monk2) == 1


def test_trimmed_covers_of_monk2_nest_by_about_the_manuals_margins(monk2):
    models = [
        AQ(strict=True, maxstar=2, trim=trim).learn(monk2) for trim in ("general", "minimal", "specific")
    ]
    general, minimal, specific = (model.concept("Positive") for model in models)
    assert all(model.accuracy(monk2) == 1 and len(model) <= 17 for model in models)
    assert specific < minimal < general
    assert 15 <= (general - minimal).count() <= 35
    assert 15 <= (minimal - specific).count() <= 40


@pytest.mark.parametrize("seed", range(12))
def test_strict_covers_are_complete_consistent_and_nested(seed):
    examples, unseen = random_table(seed, 80), random_table(seed + 100, 400)
    covered = []
    for trim in ("general", "minimal", "specific"):
        model = AQ(strict=True, maxstar=1 + seed % 3, trim=trim).learn(examples)
        assert model.accuracy(examples) == 1
        for rule in model.rules:
            assert {examples.classes[code] for code in examples.labels.data[rule.covers(examples)]} == {
                rule.label
            }
        known = ~np.any([column.gaps() for column in unseen.columns], axis=0)
        covered.append((model.deciders(unseen) < len(model))[known])
    assert (covered[2] <= covered[1]).all()
    assert (covered[1] <= covered[0]).all()


def test_contradictory_rows_take_the_class_of_most_weight():
    X = {"a": ["x", "x", "x", "y", "y", "z"]}
    model = diav.AQClassifier(strict=True).fit(X, list("ppnpnn"), sample_weight=[1, 1, 1, 1, 5, 1])
    assert model.predict({"a": ["x", "y", "z"]}).tolist() == ["p", "n", "n"]


def test_the_preference_decides_between_rules():
    X = {
        "a": [1, 1, 0, 0, 0, 1, 0],
        "b": [1, 0, 1, 1, 0, 0, 0],
        "c": [1, 0, 1, 1, 1, 1, 0],
        "d": [1, 0, 1, 1, 1, 1, 0],
    }
    X |= {"b": [1, 1, 1, 1, 0, 0, 0], "a": [1, 0, 0, 0, 0, 0, 0]}
    y = ["p", "n", "p", "p", "n", "n", "n"]

    def first(prefer):
        return diav.AQClassifier(strict=True, prefer=prefer).fit(X, y).rules_[0]

    assert (first(["conditions"]).n_conditions, first(["conditions"]).t) == (1, 1)
    assert (first(["new"]).n_conditions, first(["new"]).t) == (2, 3)


@pytest.mark.parametrize("seed", range(3))
def test_counting_first_on_a_wide_table_changes_no_rule(seed, monkeypatch):
    random = np.random.default_rng(seed)
    X = {f"n{at}": np.where(random.random(60) < 0.1, np.nan, random.normal(size=60)) for at in range(15)}
    X |= {f"w{at}": random.choice(list("abc"), 60) for at in range(15)}
    y = random.integers(3, size=60)
    quick = diav.AQClassifier(strict=True).fit(X, y).model_
    monkeypatch.setattr("diav.learn.star._MANY", 1000)
    assert diav.AQClassifier(strict=True).fit(X, y).model_ == quick


def test_a_cover_of_noise_that_would_be_endless_is_refused(monkeypatch):
    monkeypatch.setattr("diav.learn.star.MOST_RULE_ROWS", 150 * 3000)
    with pytest.raises(diav.DiavError, match="on course for"):
        AQ(strict=True).learn(diav.datasets.planted(3000, attributes=9, noise=0.5).examples)
