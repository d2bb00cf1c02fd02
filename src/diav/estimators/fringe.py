"""FRINGE and CITRE as scikit-learn classifiers and transformers."""

from dataclasses import dataclass
from typing import Any

from diav.construct.citre import Citre
from diav.construct.fringe import Fringe, Variant
from diav.construct.knowledge import Knowledge
from diav.estimators.construct import FeatureClassifier
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class FringeClassifier(FeatureClassifier):
    """A decision tree that builds features from the last two tests above its leaves, and grows again.

    It suits concepts with a short description in and, or and not, whose plain tree repeats its branches.

    Args:
        variant: Build from all leaves (`"symmetric"`), from the positive ones (`"conjunctive"`), or from
            the negative ones (`"dual"`).
        positive: The positive class, by default the rarest. All others are negative.
        max_features: The most new features in a round.
        max_rounds: The most times that the tree is grown again.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> rows = [f"{number:04b}" for number in range(16)] * 4
    >>> X = {name: [row[at] for row in rows] for at, name in enumerate("abcd")}
    >>> FringeClassifier().fit(X, ["11" in (row[:2], row[2:]) for row in rows]).features_
    [<Derived f1: yes if [a=1][b=1] or [c=1][d=1]; else no>]
    """

    learner_name = "fringe"

    variant: Variant = Fringe.variant
    positive: Any = Fringe.positive
    max_features: int = Fringe.max_features
    max_rounds: int = Fringe.max_rounds
    class_weight: ClassWeight | None = Fringe.class_weight


@dataclass(eq=False, repr=False)
class CitreClassifier(FeatureClassifier):
    """A decision tree that builds features from pairs of tests along its paths, guided by what you know.

    Args:
        knowledge: Which tests may be joined. Text has `;` between statements: `"grid 3"` for columns that
            are the cells of a board, `"a, b"` for adjacent columns, and `"same value"`. A function is given
            the conditions that each of two tests reads, as two tuples, and returns whether to join them.
        variables: Whether `[a=x][b=x]` also suggests that `a` and `b` have the same value.
        positive: Build only from the paths to this class, instead of all paths.
        max_features: The size of the pool of features, which is ranked by information gain.
        max_rounds: The most times that the tree is grown again.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> X = {"a": list("xxxyyyzzz") * 4, "b": list("xyz") * 12}
    >>> CitreClassifier().fit(X, [a == b for a, b in zip(X["a"], X["b"])]).features_
    [<Derived f1: yes if [a=x][b=x] or [a=y][b=y] or [a=z][b=z]; else no>]
    """

    learner_name = "citre"

    knowledge: str | Knowledge | None = Citre.knowledge
    variables: bool = Citre.variables
    positive: Any = Citre.positive
    max_features: int = Citre.max_features
    max_rounds: int = Citre.max_rounds
    class_weight: ClassWeight | None = Citre.class_weight
