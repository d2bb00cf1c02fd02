"""Sums of products and voting learners as scikit-learn classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from sklearn.utils.validation import check_is_fitted

from diav.committee import Committee
from diav.core.examples import Examples
from diav.core.graded import GradedConcept
from diav.estimators.base import RuleClassifier
from diav.formats.frames import from_frame, training_rows
from diav.learn.ballot import Ballot
from diav.learn.exact import MOST_COVERS, Covers
from diav.learn.psop import ProbabilisticSOP
from diav.learn.sop import SOP, Method
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class SOPClassifier(RuleClassifier):
    """Finds the fewest rules that give every example its class. It suits tables without noise.

    Args:
        method: `"exact"` proves the minimum if time allows, `"heuristic"` is quick at any size, and
            `"auto"` is exact up to 512 cells. `model_.notes` says whether the minimum was proved.
        time_limit: The seconds after which an exact search gives its best cover so far.
        default_class: The class that gets no rules. By default 0, no or the like, else the commonest.
        seed: Picks among equally cheap covers.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> print(SOPClassifier().fit({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0, 1, 1, 1]).model_)
    1. [b=1] => 1  (t=2, u=1)
    2. [a=1] => 1  (t=2, u=1)
       otherwise => 0  (t=1)
    """

    learner_name = "sop"

    method: Method = SOP.method
    time_limit: float = SOP.time_limit
    default_class: str | None = SOP.default_class
    seed: int = SOP.seed
    class_weight: ClassWeight | None = SOP.class_weight

    def all_covers(self, X: Any, y: Any = None, most: int = MOST_COVERS) -> dict[str, Covers]:
        """For each class but the default, every cover of its rows by the fewest rules. It needs no `fit`."""
        if not isinstance(X, Examples):
            X = replace(training_rows(X, self.types), target=from_frame({}, y).target)
        return SOP(**self._options()).all_covers(X, most)


class _BallotClassifier(RuleClassifier):
    def graded(self, label: object) -> GradedConcept:
        """A class's share of the votes in each cell."""
        check_is_fitted(self)
        labels = self._labels.tolist()
        label = self.model_.classes[labels.index(label)] if label in labels else label
        return cast(Ballot, self.model_).graded(label)


@dataclass(eq=False, repr=False)
class ProbabilisticSOPClassifier(_BallotClassifier):
    """Lets many random minimal covers vote. `rules_` is their majority, minimised.

    Args:
        runs: How often to minimise.
        default_class: The class that gets no rules. By default 0, no or the like, else the commonest.
        seed: Fixes the random choices.
        n_jobs: The processes that share the runs, or -1 for one on each core. It changes no result.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> ProbabilisticSOPClassifier().fit({"a": [0, 1], "b": [0, 1], "c": [0, 1]}, [0, 1]).rules_
    [<Rule [b=1][c=1] => 1>, <Rule [a=1][c=1] => 1>, <Rule [a=1][b=1] => 1>]
    """

    learner_name = "psop"

    runs: int = ProbabilisticSOP.runs
    default_class: str | None = ProbabilisticSOP.default_class
    seed: int = ProbabilisticSOP.seed
    n_jobs: int | None = None
    class_weight: ClassWeight | None = ProbabilisticSOP.class_weight


@dataclass(eq=False, repr=False)
class VoteClassifier(_BallotClassifier):
    """Lets runs of any registered learners vote. `rules_` is their majority, minimised.

    Args:
        learners: Their names, each with any options, as in `"aq:strict=true:maxstar=5"`.
        runs: How often each learner is run, each time with another seed.
        resample: With several runs, give each a bootstrap sample with shuffled columns, so that
            any learner varies.
        seed: Fixes the random choices.
        n_jobs: The processes that share the runs, or -1 for one on each core. It changes no result.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "vote"

    learners: Sequence[str] = Committee.learners
    runs: int = Committee.runs
    resample: bool = Committee.resample
    seed: int = Committee.seed
    n_jobs: int | None = None
    class_weight: ClassWeight | None = Committee.class_weight
