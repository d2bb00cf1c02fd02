"""AQ as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

from diav.estimators.base import RuleClassifier
from diav.learn.aq import AQ, Policy
from diav.learn.guidance import Rules
from diav.learn.star import Criterion
from diav.learn.trim import Trim
from diav.learn.weights import ClassWeight


@dataclass(eq=False, repr=False)
class AQClassifier(RuleClassifier):
    """Learns a few readable rules from a table of words, categories, numbers and gaps.

    Args:
        strict: Cover every example of a class and none of another, as the original AQ does. That
            suits small, exact tables. The default tolerates noise, except in a declared space.
        maxstar: The rules kept at each step of the search. More is slower and searches wider.
        max_conditions: The most conditions in one rule.
        max_rules: The most rules, by default 5,000.
        policy: With `"first"` the first matching rule decides, and with `"vote"` matching rules add
            points to their classes. `"auto"` takes whichever describes the table more briefly.
        trim: `"general"` leaves rules as wide as they can be, `"minimal"` keeps only the values
            that each needs, and `"specific"` adds a condition on every attribute.
        prefer: Strict AQ's criteria, in order: more `"new"` positives, more in `"total"`, and
            fewer `"conditions"`.
        default_class: The class that gets no rules. By default, whichever gives the shorter model.
        class_weight: `"balanced"`, or a weight for each of some classes.
        rules: Your own rules, such as `"[age<18] => no"`. They are kept as they are, and come first.
        refine: Let the learner mend or drop those rules instead.
        ignore: Columns that no rule may test.
        negation: Whether conditions may use `<>`.

    >>> X = {"sky": ["sun", "rain", "sun", "cloud"] * 5, "wind": [3, 9, 25, 4] * 5}
    >>> model = AQClassifier().fit(X, ["out", "in", "out", "in"] * 5)
    >>> print(model.model_)
    1. [sky<>sun] => in  (t=10, u=10)
       otherwise => out  (t=10)
    """

    learner_name = "aq"

    strict: bool = AQ.strict
    maxstar: int = AQ.maxstar
    max_conditions: int | None = AQ.max_conditions
    max_rules: int | None = AQ.max_rules
    policy: Policy = AQ.policy
    trim: Trim = AQ.trim
    prefer: Sequence[Criterion] = AQ.prefer
    default_class: str | None = AQ.default_class
    class_weight: ClassWeight | None = AQ.class_weight
    rules: Rules | None = AQ.rules
    refine: bool = AQ.refine
    ignore: Sequence[str] = AQ.ignore
    negation: bool = AQ.negation
