"""Logic expressions over conditions, and the model that has one for each class."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain, product
from operator import and_, or_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.concept import Concept
from diav.core.condition import Condition
from diav.core.errors import DiavError, located
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.notation import parse_rule
from diav.core.record import LearnedRule
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet, decided_shares
from diav.core.space import Space
from diav.core.words import value_text

MOST_RULES = 100
"""The most rules that a model's expressions are multiplied out into."""

T = TypeVar("T")


@dataclass(frozen=True)
class Expression:
    """An `and` or an `or` of conditions and other expressions."""

    all_of: bool
    parts: "tuple[Condition | Expression, ...]"

    @classmethod
    def of(cls, all_of: bool, parts: "Iterable[Condition | Expression]") -> "Expression":
        """The expression without needless brackets."""
        flat: list[Condition | Expression] = []
        for part in parts:
            if isinstance(part, Expression) and (part.all_of == all_of or len(part.parts) == 1):
                flat += part.parts
            else:
                flat.append(part)
        return cls(all_of, tuple(flat))

    def fold(self, leaf: Callable[[Condition], T], join: Callable[[bool, list[T]], T]) -> T:
        """A value worked out from the conditions upwards."""
        values = [
            part.fold(leaf, join) if isinstance(part, Expression) else leaf(part) for part in self.parts
        ]
        return join(self.all_of, values)

    @property
    def conditions(self) -> list[Condition]:
        """Its conditions as they are written, with repeats."""
        return self.fold(lambda condition: [condition], lambda _, lists: list(chain(*lists)))

    @property
    def n_terms(self) -> int:
        """The products that it multiplies out into, before any is absorbed."""
        return self.fold(lambda _: 1, lambda all_of, counts: math.prod(counts) if all_of else sum(counts))

    def evaluate(self, leaf: Callable[[Condition], Any], true: Any) -> Any:
        """Its value in anything that has `&`, `|` and `~`, such as flags or concepts."""
        return self.fold(
            leaf, lambda all_of, sets: reduce(and_, sets, true) if all_of else reduce(or_, sets, ~true)
        )

    def terms(self) -> list[tuple[Condition, ...]]:
        """The sum of products, without those that another absorbs."""
        found = self.fold(_alone, _multiplied)
        distinct = {frozenset(term): tuple(dict.fromkeys(term)) for term in found}
        return [term for key, term in distinct.items() if not any(other < key for other in distinct)]

    def __str__(self) -> str:
        words = (f"({part})" if isinstance(part, Expression) else str(part) for part in self.parts)
        return (" and " if self.all_of else " or ").join(words) or str(self.all_of).lower()


def _alone(condition: Condition) -> list[tuple[Condition, ...]]:
    return [(condition,)]


def _multiplied(all_of: bool, sums: list[list[tuple[Condition, ...]]]) -> list[tuple[Condition, ...]]:
    return [tuple(chain(*terms)) for terms in product(*sums)] if all_of else list(chain(*sums))


Branch = tuple[Expression, str]


@dataclass(frozen=True, repr=False)
class ExpressionList(Model):
    """Expressions with their classes. The first that holds gives the class."""

    space: Space = field(compare=False)
    target: Attribute
    branches: tuple[Branch, ...]
    default: str
    decided: tuple[tuple[float, ...], ...]
    """For each branch and last the default, the training examples of each class that it decided."""
    rules: tuple[LearnedRule, ...] = ()
    origin: Origin = field(default_factory=Origin, compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def measured(
        cls, branches: Sequence[Branch], default: str, examples: Examples, notes: tuple[str, ...] = ()
    ) -> "ExpressionList":
        """The model with its record on the examples, and its rules if they are few."""
        space = examples.space.cut_by([Rule(tuple(expression.conditions)) for expression, _ in branches])
        target = examples.class_attribute
        model = cls(space, target, tuple(branches), default, (), (), examples.origin, notes)
        deciders = model._deciders(examples)
        decided = [examples.class_weights(deciders == at).tolist() for at in range(len(branches) + 1)]
        rules = RuleSet.measured(model._as_terms(), default, examples).rules
        return replace(model, decided=tuple(map(tuple, decided)), rules=rules)

    def _as_terms(self) -> list[Rule]:
        if sum(expression.n_terms for expression, _ in self.branches) > MOST_RULES:
            return []
        rules = (Rule(term, label) for expression, label in self.branches for term in expression.terms())
        return [rule for rule in rules if self._can_hold(rule)]

    def _can_hold(self, rule: Rule) -> bool:
        """A value that was never seen passes any `<>`, so those alone never contradict each other."""
        return all(
            np.all([c.mask(self.space[name]) for c in rule.conditions if c.attribute == name], axis=0).any()
            for name in {condition.attribute for condition in rule.conditions if condition.relation != "<>"}
        )

    @property
    def policy(self) -> str:
        """How to apply the expressions, in a sentence."""
        return "The first expression that holds decides."

    @property
    def n_conditions(self) -> int:
        """The conditions in all expressions, an interval counting as two."""
        return self._conditions.n_conditions

    @cached_property
    def _conditions(self) -> Rule:
        return Rule(tuple(c for expression, _ in self.branches for c in expression.conditions))

    def conditions(self) -> tuple[Condition, ...]:
        """The conditions of all expressions."""
        return self._conditions.conditions

    @cached_property
    def tested(self) -> Space:
        """The attributes that some expression tests."""
        return self.space.select(sorted(self._conditions.attributes, key=self.space.index))

    @cached_property
    def _codes(self) -> list[int]:
        return [self.classes.index(label) for label in (*(label for _, label in self.branches), self.default)]

    def _deciders(self, examples: Examples) -> NDArray[np.intp]:
        """For each example, the first branch that holds, or else the number of branches."""
        deciders, true = np.full(len(examples), len(self.branches)), np.ones(len(examples), bool)
        with located(examples.origin.source):
            known = examples.like(self.tested.attributes)
            for at, (expression, _) in reversed(list(enumerate(self.branches))):
                deciders[expression.evaluate(lambda c: c.holds(known[c.attribute]), true)] = at
        return deciders

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """The class shares of what the deciding expression decided in training, as in a `RuleSet`."""
        return decided_shares(np.array(self.decided), np.array(self._codes))[self._deciders(examples)]

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells predicted to be of a class, in the model's space or one with its attributes."""
        code = self.target.level(label)
        cut = self.space if space is None else space.cut_by([self._conditions])
        everything = cut.concept(Rule())
        inside = everything if self._codes[-1] == code else ~everything
        for (expression, _), own in reversed(list(zip(self.branches, self._codes, strict=False))):
            cells = expression.evaluate(lambda condition: cut.concept(Rule((condition,))), everything)
            inside = inside | cells if own == code else inside - cells
        return inside

    def as_rules(self) -> RuleSet:
        """The expressions multiplied out."""
        if self.branches and not self.rules:
            raise DiavError(
                f"these expressions multiply out into more than {MOST_RULES} rules. "
                "Raise parsimony, or learn rules with the learner genetic."
            )
        rest, right = self.decided[-1], self.decided[-1][self._codes[-1]]
        default = LearnedRule((), self.default, t=right, u=right, n=sum(rest) - right, decided=rest)
        return RuleSet(self.space, self.target, self.rules, default, self.origin)

    def state(self) -> dict[str, Any]:
        """Each expression as nested lists that begin with their operator, and the records."""

        def listed(all_of: bool, parts: list[Any]) -> Any:
            return ["and" if all_of else "or", *parts]

        return {
            "branches": [[expression.fold(str, listed), label] for expression, label in self.branches],
            "default": self.default,
            "decided": self.decided,
            "records": [[rule.t, rule.u, rule.n, *rule.decided] for rule in self.rules],
            "notes": self.notes,
        }

    @classmethod
    def restored(
        cls, state: Mapping[str, Any], space: Space, target: Attribute, origin: Origin
    ) -> "ExpressionList":
        """The model whose `state` this is."""

        def parsed(entry: Any) -> Any:
            if isinstance(entry, str):
                (condition,) = parse_rule(entry, space).conditions
                return condition
            return Expression({"and": True, "or": False}[entry[0]], tuple(map(parsed, entry[1:])))

        branches = tuple((parsed(entry), target.values[target.level(to)]) for entry, to in state["branches"])
        decided = np.array(state["decided"], float).reshape(len(branches) + 1, target.size)
        if not (decided.min() >= 0 < decided.sum()):
            raise ValueError("it counts no examples")
        model = cls(
            space,
            target,
            branches,
            target.values[target.level(state["default"])],
            tuple(map(tuple, decided.tolist())),
            (),
            origin,
            tuple(map(str, state["notes"])),
        )
        model = replace(model, space=space.cut_by([model._conditions]))
        records = np.array(state["records"], float).reshape(-1, 3 + target.size).tolist()
        rules = (
            LearnedRule(rule.conditions, str(rule.label), 0, t, u, n, tuple(rest))
            for rule, (t, u, n, *rest) in zip(model._as_terms(), records, strict=True)
        )
        return replace(model, rules=tuple(rules))

    def __str__(self) -> str:
        lines = [f"{expression} => {value_text(label)}" for expression, label in self.branches]
        return "\n".join([*lines, f"otherwise => {value_text(self.default)}"])

    __repr__ = __str__
