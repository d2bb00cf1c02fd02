"""Hamming voting as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.estimators.base import RuleClassifier
from diav.learn.hamming import Amounts, Hamming, Ties
from diav.learn.neighbours import Neighbours
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class HammingClassifier(RuleClassifier):
    """Gives a row the class that wins among the examples that differ from it in the fewest attributes.

    Args:
        ties: `"widen"` adds the next ring of examples until a class leads. `"unknown"` leaves the
            cell undecided: `undecided` flags its rows, and minimising treats it as a don't-care.
        attribute_weights: What a difference in each of some attributes counts. The others count 1.
        priors: Each class's share of the cells. Classes that are not named split the rest.
        overrule: Let the nearest ring change a training label that it outvotes. By default all are kept.
        minimise: Finish with rules, which then predict.
        seed: Picks the cells on which priors are met, in a space of over 65,536.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> X = {"a": [0, 1], "b": [0, 1], "c": [0, 1]}
    >>> HammingClassifier().fit(X, [0, 1]).predict({"a": [1, 1], "b": [0, 1], "c": [0, 0]}).tolist()
    [0, 1]
    """

    learner_name = "hamming"

    ties: Ties = Hamming.ties
    attribute_weights: Amounts | None = Hamming.attribute_weights
    priors: Amounts | None = Hamming.priors
    overrule: bool = Hamming.overrule
    minimise: bool = Hamming.minimise
    seed: int = Hamming.seed
    class_weight: ClassWeight | None = Hamming.class_weight

    def undecided(self, X: Any) -> NDArray[np.bool_]:
        """Which rows lie in a cell whose tie was left unknown. `predict` gives them the first tied class."""
        examples = self._examples(X, whole=True)
        if isinstance(self.model_, Neighbours):
            return self.model_.undecided(examples)
        return np.zeros(len(examples), bool)
