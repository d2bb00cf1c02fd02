"""The decision tree as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from sklearn.utils.validation import check_is_fitted

from diav.estimators.base import RuleClassifier
from diav.learn.tree import Criterion, Tree
from diav.learn.tree_model import DecisionTree
from diav.learn.weights import ClassWeight

if TYPE_CHECKING:
    from diav.draw.tree import TreePicture


@dataclass(eq=False, repr=False)
class TreeClassifier(RuleClassifier):
    """A pruned decision tree after C4.5, on words, numbers and missing values as they come.

    The printed tree is exactly what predicts: a row follows the branches whose conditions it passes,
    and takes the class where it stops. `rules_` says the same as a list in which the first match decides.

    Args:
        criterion: `"gain_ratio"`, or plain information `"gain"`, which favours columns with many values.
        max_depth: The most tests on the way to a leaf.
        min_leaf: The rows that at least two branches of a split must have.
        prune: Whether to cut back the branches that may be chance.
        confidence: Pruning's confidence level, up to 0.5. Less prunes more.
        binary: Split words into one value and the rest, instead of a branch for each.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> X = {"sky": ["sun", "rain", "sun", "cloud"] * 5, "wind": [3, 9, 25, 4] * 5}
    >>> print(TreeClassifier().fit(X, ["out", "in", "out", "in"] * 5).model_)
    => in  (20, 10 wrong)
    ├─ [sky=cloud] => in  (5)
    ├─ [sky=rain] => in  (5)
    └─ [sky=sun] => out  (10)
    """

    learner_name = "tree"

    criterion: Criterion = Tree.criterion
    max_depth: int | None = Tree.max_depth
    min_leaf: int = Tree.min_leaf
    prune: bool = Tree.prune
    confidence: float = Tree.confidence
    binary: bool = Tree.binary
    class_weight: ClassWeight | None = Tree.class_weight

    def picture(self) -> "TreePicture":
        """The tree, to `save` as SVG, PNG, PDF or a collapsible page, to `plot`, or to show in a notebook."""
        check_is_fitted(self)
        return cast(DecisionTree, self.model_).picture()
