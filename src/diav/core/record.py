"""What rules cover in a table, and their record on the one that they were learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.jit.progress import report
from diav.jit.threads import parallel_map

Packed = NDArray[np.uint8]

BLOCK = 1 << 17


@dataclass(frozen=True, repr=False)
class LearnedRule(Rule):
    """A rule with its record on the training examples, each figure a sum of weights."""

    label: str = ""
    t: float = 0.0
    """The examples of its class that it covers."""
    u: float = 0.0
    """Those of them that no other rule of its class covers."""
    n: float = 0.0
    """The examples of other classes that it covers."""
    decided: tuple[float, ...] = ()
    """For each class, the examples whose prediction is put down to this rule."""


@dataclass(frozen=True)
class Matches:
    """Each rule's cover of `length` rows, kept as bits and unpacked to flags one rule at a time."""

    covers: list[Packed]
    length: int

    @classmethod
    def of(cls, rules: Sequence[Rule], examples: Examples) -> "Matches":
        """Test the rules a block of rows at a time, which stays in the processor's cache."""
        if len(examples) <= BLOCK:
            return cls(_covers(rules, examples), len(examples))
        starts = range(0, len(examples), BLOCK)
        blocks = parallel_map(
            lambda start: _covers(rules, examples.take(slice(start, start + BLOCK))), starts
        )
        return cls([np.concatenate(parts) for parts in zip(*blocks, strict=True)], len(examples))

    def __iter__(self) -> Iterator[NDArray[np.bool_]]:
        return (np.unpackbits(bits, count=self.length).view(bool) for bits in self.covers)


def _covers(rules: Sequence[Rule], examples: Examples) -> list[Packed]:
    """Rules share many conditions, so each is tested once, and those on one column together."""
    report("applying the rules")
    conditions = dict.fromkeys(condition for rule in rules for condition in rule.conditions)
    passed = {
        c: np.packbits(c.holds(examples[c.attribute])) for c in sorted(conditions, key=lambda c: c.attribute)
    }
    everything = np.packbits(np.ones(len(examples), bool))
    return [reduce(np.bitwise_and, map(passed.__getitem__, rule.conditions), everything) for rule in rules]


def records(rules: Sequence[Rule], matches: Matches, examples: Examples) -> tuple[LearnedRule, ...]:
    """The rules with their `t`, `u` and `n`."""

    def weight(bits: Packed) -> float:
        if examples.total_weights is None:
            return float(np.bitwise_count(bits).sum())
        return float(examples.total_weights[np.unpackbits(bits, count=len(examples)).view(bool)].sum())

    codes, labels = examples.labels.data, [str(rule.label) for rule in rules]
    labelled = np.packbits(codes >= 0)
    members = {label: np.packbits(codes == examples.classes.index(label)) for label in set(labels)}
    own = [bits & members[label] for bits, label in zip(matches.covers, labels, strict=True)]
    once, twice = np.zeros_like(labelled), np.zeros_like(labelled)
    for bits in own:
        twice |= once & bits
        once |= bits
    return tuple(
        LearnedRule(
            rule.conditions,
            label,
            rule.points,
            weight(mine),
            weight(mine & ~twice),
            weight(bits & labelled ^ mine),
        )
        for rule, label, bits, mine in zip(rules, labels, matches.covers, own, strict=True)
    )
