"""The tree learner, its model and its rules."""

import json
from dataclasses import replace

import numpy as np
import pytest
from random_tables import random_table

import diav
from diav.core.column import Column
from diav.core.ruleset import RuleSet
from diav.formats.frames import from_frame
from diav.learn import tree as learner
from diav.learn.tree import Tree, TreeTable


@pytest.fixture(params=range(16))
def fitted(request, monkeypatch):
    seed = request.param
    if seed & 8:
        monkeypatch.setattr(learner, "MOST_LEVELS", 3)  # So that rare words are pooled.
    examples = random_table(seed, 150, noise=0.3, weighted=seed % 3 == 0)
    return Tree(binary=bool(seed & 1), prune=bool(seed & 2), min_leaf=1 + bool(seed & 4)).learn(
        examples
    ), examples


def strange_rows():
    """Rows with gaps everywhere, and words and numbers that training never had."""
    random = np.random.default_rng(0)
    frame = random_table(99, 600).to_pandas().iloc[:, :-1].astype(object)
    frame = frame.mask(random.random(frame.shape) < 0.1, None)
    for name, stranger in {"word": "new", "few": 2.5, "grade": "new", "flag": "new", "many": "new"}.items():
        frame.loc[random.random(len(frame)) < 0.1, name] = stranger
    return from_frame(frame)


def test_the_printed_conditions_give_the_counts_and_the_stops(fitted):
    tree, examples = fitted
    for rows in (examples, strange_rows().like(tree.space.attributes)):
        reached, stops = [np.ones(len(rows), bool)], np.zeros(len(rows), int)
        for node, test in enumerate(tree.tests, 1):
            reached.append(reached[tree.parents[node]] & test.holds(rows[test.attribute]))
            assert (stops[reached[node]] == tree.parents[node]).all()
            stops[reached[node]] = node
        assert (tree.stops(rows) == stops).all()
        if rows is examples:
            assert [tuple(examples.class_weights(flags)) for flags in reached] == list(tree.counts)


def test_the_rules_predict_as_the_tree_and_know_their_record(fitted):
    tree, examples = fitted
    rows, rules = strange_rows(), tree.as_rules()
    assert (rules.predict_codes(rows) == tree.predict_codes(rows)).all()
    assert (tree.predict_proba(rows).argmax(axis=1) == tree.predict_codes(rows)).all()
    measured = RuleSet.measured(rules.rules, rules.default.label, examples)
    assert (rules.rules, rules.default) == (measured.rules, measured.default)


def test_a_tree_is_restored_from_its_state(fitted):
    tree, _ = fitted
    assert Tree.restore(json.loads(json.dumps(tree.state())), tree.space, tree.target, tree.origin) == tree


def test_order_does_not_matter_and_a_count_is_so_many_copies():
    examples, random = random_table(1, weighted=True), np.random.default_rng(0)
    copies = random.permutation(np.repeat(np.arange(len(examples)), examples.counts.astype(int)))
    assert Tree().learn(replace(examples.take(copies), counts=None)) == Tree().learn(examples)
    examples = replace(examples, weights=random.random(len(examples)) / 1000)
    assert Tree().learn(examples.take(random.permutation(len(examples)))) == Tree().learn(examples)


def test_exclusive_or_is_found_and_a_new_column_shortens_it():
    a, b = np.array([0, 0, 1, 1] * 5), np.array([0, 1] * 10)
    table = TreeTable.of(from_frame({"a": a, "b": b}, a ^ b))
    assert [str(path) for path in Tree().grow(table).paths("1")] == ["[a=0][b=1] => 1", "[a=1][b=0] => 1"]
    wider = table.extended([Column.from_codes("odd", ["no", "yes"], a ^ b)])
    assert [str(path) for path in Tree().grow(wider).paths("1")] == ["[odd=yes] => 1"]


def test_missing_numbers_join_the_side_that_they_resemble():
    examples = from_frame({"x": [*np.arange(20) + 0.5, None, None, None]}, list("a" * 5 + "b" * 15 + "aaa"))
    assert list(map(str, Tree().learn(examples).tests)) == ["[x<=5 or ?]", "[x>5]"]


def test_a_tree_deeper_than_the_stack(tmp_path):
    X, y = np.repeat(np.arange(1020), 2)[:, None] + 0.5, np.repeat(np.arange(1020) % 2, 2)
    model = diav.TreeClassifier(prune=False).fit(X, y)
    assert max(len(path.conditions) for path in model.model_.paths()) > 1000
    assert model.score(X, y) == 1
    assert max(rule.n_conditions for rule in model.rules_) <= 2
    assert len(str(model.model_).splitlines()) == 2039
    model.picture().save(tmp_path / "deep.html")
    assert (tmp_path / "deep.html").read_text("utf-8").count('class="bar"') >= 2039


def test_depth_is_limited_and_constant_columns_give_a_leaf():
    trees = [Tree(max_depth=limit, prune=False).learn(random_table(0, 400)) for limit in (3, None)]
    limited, free = (max(len(path.conditions) for path in tree.paths()) for tree in trees)
    assert limited == 3 < free
    examples = from_frame({"a": ["x"] * 5, "b": [None] * 5}, list("ppqpq"))
    assert str(tree := Tree().learn(examples)) == "=> p  (5, 2 wrong)"
    assert tree.predict(examples).tolist() == ["p"] * 5


@pytest.mark.parametrize(
    "bad", [{"criterion": "x"}, {"max_depth": 0}, {"min_leaf": 0.5}, {"confidence": 0.9}]
)
def test_a_bad_option_is_refused(bad):
    with pytest.raises(diav.DiavError, match=next(iter(bad))):
        Tree(**bad)
