"""Construction in inverted spaces as a scikit-learn classifier and transformer."""

from dataclasses import dataclass
from typing import cast

from sklearn.utils.validation import check_is_fitted

from diav.construct.inverted import InvertedModel, InvertedSpace
from diav.estimators.construct import FeatureClassifier
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class InvertedSpaceClassifier(FeatureClassifier):
    """Joins features by `and` and `or` until one separates each class, after Mehra, Rendell and Wah (1989).

    A feature is a point in a space whose axes are a class's examples, and in another whose axes are the
    rest. Each round keeps the pairs that come nearest to having one value in each. A pruned tree over
    the attributes and the features predicts.

    Args:
        max_rounds: The most rounds of construction.
        width: The features that a round may add for each class.
        pool: The features nearest the equiparameter lines, whose pairs a round tries.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> X = {"a": ["off", "off", "on", "on"], "b": ["off", "on", "off", "on"]}
    >>> model = InvertedSpaceClassifier().fit(X, ["dark", "lit", "lit", "dark"])
    >>> model.n_rounds_, len(model.features_), list(model.separators_)
    (2, 3, ['lit'])
    """

    learner_name = "inverted"

    max_rounds: int = InvertedSpace.max_rounds
    width: int = InvertedSpace.width
    pool: int = InvertedSpace.pool
    class_weight: ClassWeight | None = InvertedSpace.class_weight

    @property
    def separators_(self) -> dict[str, str]:
        """For each class that has one, a test that held for just its training rows. Two classes share one."""
        check_is_fitted(self)
        return dict(cast(InvertedModel, self.model_).separators)
