"""No default model is worse on its training rows than always answering the commonest class."""

from dataclasses import replace

import numpy as np
import pytest

from diav import registry
from diav.formats.frames import from_frame
from diav.formats.model import SavedModel, model_text, parse_model
from diav.learn.baseline import baseline_offset
from diav.learn.covering import exception_bits
from diav.learn.encoding import Encoding

NAMES = (["a", "b", "c", "d", "e"], ["Positive", "Negative"], ["no", "yes"])


def weak_table(seed):
    random = np.random.default_rng(seed)
    rows, names = int(random.integers(8, 200)), NAMES[seed % 3]
    X = {"n": random.normal(size=rows).round(1), "w": random.choice(list("pqr"), rows)}
    labels = random.choice(names, rows, p=random.dirichlet(np.full(len(names), 1.5)))
    labels[(X["w"] == "p") & (random.random(rows) < 0.15)] = names[1]
    labels[:2] = names[:2]
    return from_frame({"w": X["w"]} if seed % 4 == 0 else X, labels)


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_a_weak_signal_never_gives_less_than_the_commonest_class(name):
    for seed in range(60 if name == "aq" else 12):
        examples = weak_table(seed)
        model = registry.create(name, {}).learn(examples)
        assert model.accuracy(examples) >= examples.class_weights().max() / len(examples) - 1e-12, seed
        opened = parse_model(model_text(SavedModel(model, name))).model
        assert (opened.predict_codes(examples) == model.predict_codes(examples)).all()


def test_more_errors_never_take_fewer_bits():
    examples = weak_table(3)
    table = Encoding.of(examples).table
    bits = [exception_bits(table, errors) for errors in range(len(examples) + 1)]
    assert bits[-1] == max(bits) and np.diff(bits).min() > -0.1


@pytest.mark.parametrize("seed", range(20))
def test_the_offset_is_the_least_that_is_enough(seed):
    examples = weak_table(seed)
    scores = np.random.default_rng(seed).integers(6, size=(len(examples), len(examples.classes)))
    totals = examples.class_weights()

    def enough(offset):
        raised = scores + offset * (np.arange(len(totals)) == totals.argmax())
        return (raised.argmax(axis=1) == examples.labels.data).sum() >= totals.max()

    offset = baseline_offset(scores, examples)
    assert enough(offset) and (offset == 0) == enough(0)


@pytest.mark.parametrize("name", ["knn", "svm", "bayes"])
def test_the_training_rows_are_predicted_once_and_not_while_fitting(name, monkeypatch):
    examples, learner, asked = weak_table(1), registry.create(name, {}), []
    chances = type(learner).chances
    monkeypatch.setattr(type(learner), "chances", lambda *given: asked.append(given[2]) or chances(*given))
    model = learner.learn(examples)
    assert not asked
    model.predict_codes(examples)
    asked.clear()
    opened = parse_model(model_text(SavedModel(model, name))).model
    assert opened.notes == model.notes and opened.offset == model.offset
    assert not asked


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("seed", range(12))
def test_a_support_vector_machine_errs_only_on_its_doubtful_rows(kernel, seed):
    examples = weak_table(seed)
    weights = np.random.default_rng(seed).lognormal(size=len(examples)) if seed % 2 else None
    learner = registry.create("svm", {"kernel": kernel, "cost": 10.0 ** (seed % 4 - 1)})
    model = replace(learner.learn(replace(examples, weights=weights)), known_offset=0.0)
    wrong = model.predict_codes(model.rows) != model.rows.labels.data
    assert learner.doubtful(model)[wrong].all()
