"""Measuring a learner on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav import registry
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.ruleset import RuleSet
from diav.jit.jobs import distribute
from diav.learn.classes import teachable
from diav.learn.options import check_count, conflict
from diav.registry import Learner

_MOST_COPIES = 1_000_000
"""A table of counts is dealt into folds as about so many rows at most."""


def stratified_folds(examples: Examples, count: int, seed: int = 0) -> NDArray[np.intp]:
    """A fold for each example, with every class dealt evenly among the folds."""
    if not 2 <= count <= len(examples):
        raise DiavError(f"cross-validation needs from 2 to {len(examples):,} folds, not {count}.")
    shuffled = np.random.default_rng(seed).permutation(len(examples))
    dealt = shuffled[np.argsort(examples.labels.data[shuffled], kind="stable")]
    folds = np.empty(len(examples), np.intp)
    folds[dealt] = np.arange(len(examples)) % count
    return folds


class Trial(NamedTuple):
    """Rows to learn from, and other rows to be measured on."""

    training: Examples
    test: Examples


@dataclass(frozen=True, eq=False)
class Plan:
    """A labelled table, and how rows are held out from a learner: in a test table, or fold by fold."""

    examples: Examples
    folds: int
    test: Examples | None = None
    dealt: NDArray[np.intp] | None = None
    """The fold of each row."""

    @classmethod
    def of(cls, X: Any, y: Any, test: Any, folds: int | None, seed: int) -> "Plan":
        """From tables as users give them. `test` is `(X, y)` or `Examples`."""
        from diav.audit.templates import table_of

        if test is not None and folds is not None:
            raise conflict("a test table", "cross-validation")
        examples = teachable(table_of(X, y))[0]
        check_count("seed", seed, least=0)
        if test is None:
            folds = min(10, examples.n_seen) if folds is None else folds
            check_count("the number of folds", folds, least=2)
            return cls.folded(examples, folds, seed)
        test = (table_of(*test) if isinstance(test, tuple) else table_of(test)).labelled()
        if not len(test):
            raise DiavError("no row has a class to measure against. Fill them in.", test.origin.source)
        return cls(examples, 1, replace(test, target=test.labels.like(examples.labels.attribute)))

    @classmethod
    def folded(cls, examples: Examples, folds: int, seed: int = 0) -> "Plan":
        """Stratified cross-validation of the rows that have a class."""
        examples = _uncounted(examples.labelled(), folds)
        return cls(examples, folds, dealt=stratified_folds(examples, folds, seed))

    def trial(self, fold: int) -> Trial:
        """The rows of one fold."""
        if self.test is not None:
            return Trial(self.examples, self.test)
        held = np.asarray(self.dealt == fold)
        return Trial(self.examples.take(~held), self.examples.take(held))

    def __str__(self) -> str:
        if self.test is None:
            return f"by {self.folds}-fold cross-validation"
        return f"on {self.test.origin.source or 'the test rows'}"


def _uncounted(examples: Examples, folds: int) -> Examples:
    """Each row as often as it was seen, so that its copies go to different folds. Vast counts go in parts."""
    if examples.counts is None:
        return examples
    copies = np.minimum(examples.counts, max(folds, _MOST_COPIES // len(examples))).astype(np.intp)
    rows = np.repeat(np.arange(len(examples)), copies)
    turn = np.arange(len(rows)) - np.repeat(copies.cumsum() - copies, copies)
    each, spare = np.divmod(examples.counts[rows], copies[rows])
    counts = each + (turn < spare)
    return replace(examples.take(rows), counts=counts if (counts > 1).any() else None)


def model_of(learner: Learner, training: Examples) -> Model:
    """What a learner makes of a part of a table, which may be left with one class."""
    if len(seen := np.flatnonzero(training.class_weights())) == 1:
        return RuleSet.measured((), training.classes[seen[0]], training)
    return learner.learn(training)


class Score(NamedTuple):
    """The accuracy on one fold, and the weight of its rows."""

    accuracy: float
    weight: float


def score_of(learner: Learner, trial: Trial) -> Score:
    """Learn, and measure."""
    return Score(
        model_of(learner, trial.training).accuracy(trial.test), float(trial.test.weights_or_ones().sum())
    )


def pooled(scores: Sequence[Score]) -> float:
    """The accuracy on the test rows of all folds together."""
    return sum(share * weight for share, weight in scores) / sum(weight for _, weight in scores)


def cross_validate(learner: Learner, examples: Examples, count: int) -> float:
    """The accuracy by stratified cross-validation."""

    def scored(plan: Plan, fold: int) -> Score:
        return score_of(learner, plan.trial(fold))

    return pooled(distribute(scored, Plan.folded(examples, count), range(count), "cross-validating"))


def learner_of(given: Any) -> Learner:
    """A learner, from itself, from its estimator, or from text such as `svm` or `svm:kernel=linear`."""
    if isinstance(given, str):
        from diav.committee import settings_of

        return registry.create(*settings_of(given))
    if not isinstance(given, type) and hasattr(given, "as_learner"):
        given = given.as_learner()
    if isinstance(given, type) or not hasattr(given, "learn"):
        raise DiavError(f'{given!r} is not a learner. Give a name such as "aq", or diav.AQClassifier().')
    learner: Learner = given
    return learner
