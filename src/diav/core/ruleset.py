"""Rule sets: the fitted model of a rule learner."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.concept import BITMAP_CELLS, Concept
from diav.core.condition import Condition
from diav.core.errors import located
from diav.core.examples import Examples, Origin
from diav.core.formula import Bitmap, Cubes, Formula
from diav.core.grid import Grid
from diav.core.model import Model
from diav.core.record import LearnedRule, Matches, Packed, records
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.threshold import at_least
from diav.core.words import value_text
from diav.jit.progress import report

Flags = NDArray[np.bool_]
T = TypeVar("T", bound=np.generic)

POINT = math.log(2) / 10
"""What one point adds to the log odds of a class: ten points double them."""
_BLOCK_BYTES = 1 << 27


@dataclass(frozen=True, repr=False)
class RuleSet(Model):
    """Rules, and the policy for rows that match several or none.

    Without `start`, the first rule that matches gives the class. With it the rules vote: each class
    begins with its `start` points and gains those of its rules that match.
    """

    space: Space = field(compare=False)
    target: Attribute
    rules: tuple[LearnedRule, ...]
    default: LearnedRule
    """A rule with no conditions, whose class wins where no other rule matches."""
    origin: Origin = field(default_factory=Origin, compare=False)
    start: tuple[int, ...] | None = None
    emphasis: tuple[float, ...] | None = None
    """The weight that each class was given in training, if they were not alike."""
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def measured(cls, rules: Sequence[Rule], default: str | Sequence[int], examples: Examples) -> "RuleSet":
        """The rule set of labelled rules, with each one's record on the examples.

        `default` is the class of rows that no rule matches or, for a vote, each class's start.
        """
        classes = examples.classes
        start = None if isinstance(default, str) else tuple(default)
        label = str(default) if start is None else classes[start.index(max(start))]
        matches = Matches.of(rules, examples)
        learned = records(rules, matches, examples)
        target = examples.class_attribute
        model = cls(
            examples.space.cut_by(rules), target, learned, LearnedRule((), label), examples.origin, start
        )

        slots = model._deciders(matches) * (len(classes) + 1) + examples.labels.data + 1
        decided = np.bincount(slots, examples.total_weights, (len(rules) + 1) * (len(classes) + 1)).astype(
            float
        )
        *tallies, rest = tally_rows(decided.reshape(len(rules) + 1, -1)[:, 1:])
        right = rest[classes.index(label)]
        return replace(
            model,
            rules=tuple(replace(rule, decided=tally) for rule, tally in zip(learned, tallies, strict=True)),
            default=LearnedRule((), label, t=right, u=right, n=sum(rest) - right, decided=rest),
        )

    @property
    def policy(self) -> str:
        """How to apply the rules, in a sentence."""
        if self.start is None:
            return "The first rule that matches decides."
        return "Matching rules add their points to their class. The most points win, or the first of equals."

    def as_rules(self) -> "RuleSet":
        """Itself."""
        return self

    def conditions(self) -> list[Condition]:
        """The conditions of all rules."""
        return [condition for rule in self.rules for condition in rule.conditions]

    @cached_property
    def tested(self) -> Space:
        """The attributes that some rule tests, which are all that a prediction needs."""
        used = {name for rule in self.rules for name in rule.attributes}
        return self.space.select(name for name in self.space.names if name in used)

    @cached_property
    def rule_classes(self) -> NDArray[np.intp]:
        """The position in `classes` of each rule's class, and last the default's."""
        codes = {label: code for code, label in enumerate(self.classes)}
        return np.array([codes[rule.label] for rule in (*self.rules, self.default)], np.intp)

    def matches(self, examples: Examples) -> Matches:
        """For each rule in turn, which examples it covers."""
        with located(examples.origin.source):
            return Matches.of(self.rules, examples.like(self.tested.attributes))

    def deciders(self, examples: Examples) -> NDArray[np.intp]:
        """For each example, the first rule that matches it and has its predicted class.

        `len(rules)` stands for the default.
        """
        return self._blockwise(self._deciders, examples)

    def _blockwise(self, answer: Callable[[Matches], NDArray[T]], examples: Examples) -> NDArray[T]:
        """Answer for so few rows at a time that many rules or many classes take little memory."""
        rows = max(_BLOCK_BYTES // (len(self.rules) // 8 + 8 * len(self.classes)), 1)
        parts = [answer(self.matches(block)) for block in examples.blocks(rows)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _deciders(self, matches: Matches) -> NDArray[np.intp]:
        covers: Iterable[Packed] = matches.covers
        if self.start is not None:
            winners = self._voted(matches)
            won = {code: np.packbits(winners == code) for code in set(self.rule_classes.tolist())}
            covers = (
                bits & won[code] for bits, code in zip(covers, self.rule_classes.tolist(), strict=False)
            )
        undecided = np.packbits(np.ones(matches.length, bool))
        # Each row counts the rules that pass it over, in binary, with a bitset for each digit.
        digits = np.zeros((len(self.rules).bit_length(), len(undecided)), np.uint8)
        for number, bits in enumerate(covers, 1):
            undecided &= ~bits
            digits[: (number & -number).bit_length()] ^= undecided
        count = np.zeros(matches.length, np.min_scalar_type(len(self.rules)))
        for digit in digits[::-1]:
            count += count + np.unpackbits(digit, count=matches.length)
        return count.astype(np.intp)

    def _voted(self, matches: Matches) -> NDArray[Any]:
        return first_best(self._points(matches, matches.length))

    def _points(self, matches: Iterable[Flags], length: int) -> NDArray[Any]:
        """Each class's points in each place, shape (classes, places), given where each rule matches."""
        most = max(map(abs, self.start or ())) + sum(rule.points for rule in self.rules)
        points = np.repeat(
            np.array(self.start, np.int16 if most < 2**15 else np.int64)[:, None], length, axis=1
        )
        for rule, code, covered in zip(self.rules, self.rule_classes, matches, strict=False):
            points[code] += covered * points.dtype.type(rule.points)
        return points

    def points(self, examples: Examples) -> NDArray[Any]:
        """Each class's points in a vote, shape (examples, classes)."""
        return self._points(self.matches(examples), len(examples)).T

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        """Each example's predicted class, as a position in `classes`."""
        if self.start is None:
            return self.rule_classes[self.deciders(examples)]
        return self._blockwise(self._voted, examples).astype(np.intp)

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """Each example's probability of each class, shape (examples, classes).

        In a vote, ten more points are twice the odds. Otherwise they are the class shares of what the
        deciding rule decided in training, plus one example's worth of the overall shares.
        """
        if self.start is None:
            counts = np.array([rule.decided for rule in (*self.rules, self.default)])
            return decided_shares(counts, self.rule_classes, self.emphasis)[self.deciders(examples)]
        points = self._points(self.matches(examples), len(examples))
        return _shares(np.exp((points - points.max(axis=0).astype(float)).T * POINT), first_best(points))

    def possible(self, surely: Flags, maybe: Flags) -> Flags:
        """The classes that may be predicted in some regions, shape (regions, classes).

        The arguments say where each rule matches throughout and where in part, shape (rules, regions).
        """
        regions = surely.shape[1]
        if self.start is not None:
            least, most = self._points(surely, regions), self._points(maybe, regions)
            wins_a_tie = np.arange(len(self.classes))[:, None] <= first_best(least)
            return np.asarray(most + wins_a_tie > least.max(axis=0)).T
        surely, maybe = (np.vstack([flags, np.ones(regions, bool)]) for flags in (surely, maybe))
        reaching = maybe & (np.arange(len(maybe))[:, None] <= surely.argmax(axis=0))
        possible: Flags = reaching.T @ np.eye(len(self.classes), dtype=bool)[self.rule_classes]
        return possible

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells predicted to be of a class, in the model's space or one with its attributes."""
        code = self.target.level(label)
        space = self.space if space is None else space.cut_by(self.rules)
        if self.start is not None:
            return self._elected(code, space)
        inside = space.concept(Rule() if self.rule_classes[-1] == code else ())
        for rule in reversed(self.rules):
            cells = space.concept(rule)
            inside = inside | cells if rule.label == self.classes[code] else inside - cells
        return inside

    def _elected(self, code: int, space: Space) -> Concept:
        """A vote has no short formula, so its cells are worked out one by one."""
        tested = sorted(map(space.index, self.tested.names))
        if math.prod(space.sizes[index] for index in tested) > BITMAP_CELLS:
            return self._outvoting(code, space)
        grid, cubes = Grid.over(space, tested), space.cubes(self.rules)
        down, across = grid.rows.allowed(space, cubes), grid.columns.allowed(space, cubes)
        flags = np.empty((grid.rows.length, grid.columns.length), bool)
        for row in range(0, len(flags), step := max(1, 2**18 // grid.columns.length)):
            report("counting votes", row / len(flags))
            block = flags[row : row + step]
            matches = (
                (rows[row : row + step, None] & columns).ravel()
                for rows, columns in zip(down, across, strict=True)
            )
            block[:] = (first_best(self._points(matches, block.size)) == code).reshape(block.shape)
        return Concept(space, Bitmap(np.packbits(flags), tuple(tested)))

    def _outvoting(self, code: int, space: Space) -> Concept:
        """The cells in which a class beats each of the others, as a formula that is worked out on demand."""
        votes: list[list[tuple[Formula, int]]] = [[] for _ in self.classes]
        for cube, rule, label in zip(space.cubes(self.rules), self.rules, self.rule_classes, strict=False):
            votes[label].append((Cubes(cube[None]), int(rule.points)))
        inside, start = space.concept(Rule()), self.start or ()
        for rival, against in enumerate(votes):
            if rival != code:
                terms = [*votes[code], *((cells, -points) for cells, points in against)]
                inside &= Concept(
                    space, at_least(space, terms, int(start[rival] - start[code]) + (rival < code))
                )
        return inside

    def wrong(self, rule: LearnedRule) -> float:
        """The training examples of other classes that a rule decides or, in a vote, covers."""
        return (
            rule.n
            if self.start is not None
            else sum(rule.decided) - rule.decided[self.classes.index(rule.label)]
        )

    @property
    def otherwise(self) -> str:
        """The default, or each class's start, as the last line of the rules."""
        if self.start is None:
            return f"otherwise => {value_text(self.default.label)}"
        starts = zip(self.classes, self.start, strict=True)
        return "start with " + ", ".join(
            f"{value_text(label)} {points:+}" for label, points in starts if points >= 0
        )

    def __len__(self) -> int:
        return len(self.rules)

    def __str__(self) -> str:
        def record(rule: LearnedRule, **figures: float) -> str:
            figures |= {"wrong": wrong} if (wrong := self.wrong(rule)) else {}
            return ", ".join(
                f"{name}={value:.{'0f' if value >= 1000 else '4g'}}" for name, value in figures.items()
            )

        width = len(str(len(self.rules)))
        lines = [
            f"{at:>{width}}. {rule}  ({record(rule, t=rule.t, u=rule.u)})"
            for at, rule in enumerate(self.rules, 1)
        ]
        last = self.otherwise + ("" if self.start else f"  ({record(self.default, t=self.default.t)})")
        return "\n".join([*lines, " " * (width + 2) * bool(lines) + last])

    __repr__ = __str__


def first_best(points: NDArray[Any]) -> NDArray[Any]:
    """The first class with the most points in each place. (`argmax` is slow across so short an axis.)"""
    most, behind = points.max(axis=0), np.ones(points.shape[1], bool)
    winners = np.zeros(points.shape[1], np.min_scalar_type(len(points)))
    for own in points:
        behind &= own != most
        winners += behind
    return winners


def tally_rows(counts: NDArray[np.float64]) -> list[tuple[float, ...]]:
    """Each row as a tuple. With many classes most counts are zero, and those share one object."""
    shared = np.empty(counts.shape, object)
    shared.fill(0.0)
    shared[counts != 0] = counts[counts != 0]
    return list(map(tuple, shared))


def decided_shares(
    counts: NDArray[np.float64], predicted: NDArray[Any], emphasis: Sequence[float] | None = None
) -> NDArray[np.float64]:
    """The class shares of what each rule decided, plus one example's worth of the overall shares."""
    totals = counts.sum(axis=0)
    counts = counts + totals / totals.sum() * min(1.0, counts[counts > 0].min())
    return _shares(counts * np.asarray(emphasis or 1.0), predicted)


def _shares(odds: NDArray[np.float64], predicted: NDArray[Any]) -> NDArray[np.float64]:
    """Each row scaled to a sum of one, with the predicted class on top even from a tie."""
    odds[np.arange(len(odds)), predicted] = odds.max(axis=1) * (1 + 1e-9)
    shares: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return shares
