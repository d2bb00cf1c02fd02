"""Constructive induction around AQ as a scikit-learn classifier and transformer."""

from dataclasses import dataclass

from diav.construct.constructive import Constructive
from diav.estimators.construct import FeatureClassifier
from diav.learn.aq import Policy
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class ConstructiveClassifier(FeatureClassifier):
    """Learns rules over counts, comparisons, parities and conjunctions that it finds for itself.

    A feature is kept only if it shortens the whole description, its own definition included.

    Args:
        max_rounds: The most rounds of construction. A round may build on the features before it.
        max_candidates: The most features scored in a round, however wide the table.
        policy: How the rules decide, as for `AQClassifier`.
        seed: Picks the samples of rows in which parity is sought.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> from itertools import product
    >>> rows = list(product("ny", repeat=6))
    >>> X = dict(zip("abcdef", zip(*rows)))
    >>> model = ConstructiveClassifier().fit(X, [row[:5].count("y") == 2 for row in rows])
    >>> model.features_
    [<Derived f1: exactly 2 of [a=y], [b=y], [c=y], [d=y], [e=y]>]
    """

    learner_name = "constructive"

    max_rounds: int = Constructive.max_rounds
    max_candidates: int = Constructive.max_candidates
    policy: Policy = Constructive.policy
    seed: int = Constructive.seed
    class_weight: ClassWeight | None = Constructive.class_weight
