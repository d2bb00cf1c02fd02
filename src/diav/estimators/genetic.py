"""The genetic learners as scikit-learn classifiers."""

from dataclasses import dataclass

from diav.estimators.base import RuleClassifier
from diav.learn.evolution import Evolution
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class _EvolvingClassifier(RuleClassifier):
    population: int | None = Evolution.population
    generations: int = Evolution.generations
    patience: int | None = Evolution.patience
    parsimony: float = Evolution.parsimony
    seed: int = Evolution.seed
    time_limit: float | None = Evolution.time_limit
    class_weight: ClassWeight | None = Evolution.class_weight


class GeneticClassifier(_EvolvingClassifier):
    """Evolves a set of rules for each class. `model_.notes` gives the generations and the best fitness.

    Args:
        population: The individuals in a generation. By default it grows with the table.
        generations: The most generations for each class.
        patience: Stop after so many generations with no gain. By default it grows with the table.
        parsimony: How dear a condition is. More gives a shorter model, and 0 fits every example it can.
        seed: The seed of the random choices.
        time_limit: The seconds after which the best so far is kept. By default there is no limit.
        class_weight: `"balanced"`, or a weight for each of some classes.

    >>> X = {"a": list("0011"), "b": list("0101")}
    >>> print(GeneticClassifier().fit(X, ["no", "no", "no", "yes"]).model_)
    1. [a=1][b=1] => yes  (t=1, u=1)
       otherwise => no  (t=3)
    """

    learner_name = "genetic"


class GeneticProgrammingClassifier(_EvolvingClassifier):
    """Evolves a logic expression for each class. It has the options of `GeneticClassifier`.

    `model_` prints as the expressions, and `rules_` has them multiplied out, if that gives at most 100 rules.

    >>> X = {"a": list("00001111"), "b": list("00110011"), "c": list("01010101")}
    >>> print(GeneticProgrammingClassifier().fit(X, list("00000111")).model_)
    [a=1] and ([b=1] or [c=1]) => 1
    otherwise => 0
    """

    learner_name = "gp"
