"""scikit-learn's standard classifiers, taking tables of words, numbers and gaps as they are.

A saved one holds its training rows, and is fitted to them again when it is opened.

>>> rows = {"a": [0, 1], "b": [0, 1], "c": [0, 1]}
>>> SVMClassifier(kernel="linear").fit(rows, [0, 1]).predict({"a": [1, 0], "b": [1, 0], "c": [0, 1]})
array([1, 0])
"""

from dataclasses import dataclass

from diav.estimators.base import RuleClassifier
from diav.learn.standard import MLP, SVM, Forest, Kernel, NaiveBayes, Neighbours, Perceptron
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class ForestClassifier(RuleClassifier):
    """A random forest.

    Args:
        trees: The number of trees.
        max_depth: The most tests on a path.
        seed: The seed of its random choices.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "forest"

    trees: int = Forest.trees
    max_depth: int | None = Forest.max_depth
    seed: int = Forest.seed
    class_weight: ClassWeight | None = Forest.class_weight


@dataclass(eq=False, repr=False)
class SVMClassifier(RuleClassifier):
    """A support vector machine. Its probabilities are a softmax of the margins, and are not calibrated.

    Args:
        kernel: `"rbf"` for a curved boundary, or `"linear"` for a plane.
        cost: The price of a row inside the margin, known as C.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "svm"

    kernel: Kernel = SVM.kernel
    cost: float = SVM.cost
    class_weight: ClassWeight | None = SVM.class_weight


@dataclass(eq=False, repr=False)
class NaiveBayesClassifier(RuleClassifier):
    """Naive Bayes, with counts for values and a normal curve for real numbers.

    Args:
        smoothing: What is added to every count.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "bayes"

    smoothing: float = NaiveBayes.smoothing
    class_weight: ClassWeight | None = NaiveBayes.class_weight


@dataclass(eq=False, repr=False)
class NeighboursClassifier(RuleClassifier):
    """k nearest neighbours.

    Args:
        neighbours: How many of the nearest rows vote. Rows as near as the last one vote too.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "knn"

    neighbours: int = Neighbours.neighbours
    class_weight: ClassWeight | None = Neighbours.class_weight


@dataclass(eq=False, repr=False)
class PerceptronClassifier(RuleClassifier):
    """Threshold units. Its probabilities are a softmax of their sums, and are not calibrated.

    Args:
        passes: The passes over the rows.
        seed: The seed of the order in which it sees them.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "perceptron"

    passes: int = Perceptron.passes
    seed: int = Perceptron.seed
    class_weight: ClassWeight | None = Perceptron.class_weight


@dataclass(eq=False, repr=False)
class MLPClassifier(RuleClassifier):
    """A multilayer perceptron.

    Args:
        hidden: The units in each hidden layer.
        passes: The most passes over the rows.
        decay: The penalty on large weights.
        seed: The seed of the first weights.
        class_weight: `"balanced"`, or a weight for each of some classes.
    """

    learner_name = "mlp"

    hidden: tuple[int, ...] = MLP.hidden
    passes: int = MLP.passes
    decay: float = MLP.decay
    seed: int = MLP.seed
    class_weight: ClassWeight | None = MLP.class_weight
