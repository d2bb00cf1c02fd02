"""Yes/no tests of the training rows, and the conjunctions and disjunctions that are built from them.

A *literal* is twice a test's number, plus one for its negation. A *term* is a conjunction of literals.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import count
from operator import and_

import numpy as np
from numpy.typing import NDArray

from diav.construct.bit_tree import Packing
from diav.construct.feature import Feature
from diav.core.condition import Condition
from diav.core.rule import Rule
from diav.jit.bits import Words
from diav.jit.progress import report
from diav.learn.levels import Levels, levels_of
from diav.learn.tree import TreeTable

Term = frozenset[int]

_FEW = 3
MOST_LEVELS = 32
"""The most values or intervals of one attribute that features tell apart."""


class Pool:
    """Numbered tests: first the `n_plain` tests of one attribute each, and then terms over earlier tests."""

    def __init__(self, table: TreeTable) -> None:
        self.space = table.examples.space
        self.packing = Packing.of(table.rows.label, table.rows.weight)
        self._all = _integer(self.packing.everything)
        self._bits: list[int] = []
        self._literals: dict[int, int] = {}
        self._plain: list[tuple[Levels, NDArray[np.bool_]]] = []
        self.terms: dict[int, Term] = {}
        """The definition of each constructed test."""
        for index in range(len(table.attributes)):
            report("encoding", index / len(table.attributes))
            levels, codes = _coarse(table, index)
            masks = _masks(levels)
            for mask, bits in zip(masks, self.packing.pack(masks.take(codes, axis=1)), strict=True):
                self._plain.append((levels, mask))
                self._append(_integer(bits))
        self.n_plain = len(self._plain)

    def _append(self, bits: int) -> int:
        self._bits.append(bits)
        return self._literals.setdefault(bits, 2 * len(self._bits) - 2)

    def holding(self, term: Iterable[int]) -> int:
        """The rows that pass a term, as the bits of an integer."""
        sets = (self._bits[at >> 1] ^ self._all if at & 1 else self._bits[at >> 1] for at in term)
        return reduce(and_, sets, self._all)

    def parts(self, literal: int) -> Term:
        """A literal as a term: the parts of a conjunction, or else just itself."""
        return (
            self.terms[literal >> 1]
            if not literal & 1 and literal >> 1 in self.terms
            else frozenset([literal])
        )

    def joined(self, one: int, other: int) -> Term:
        """The conjunction of two literals."""
        return self.parts(one) | self.parts(other)

    def add(self, term: Term) -> int:
        """The literal of a term. An earlier test that parts the training rows alike stands in for it."""
        bits = self.holding(term)
        if bits in self._literals:
            return self._literals[bits]
        if (opposite := self._literals.get(bits ^ self._all)) is not None:
            return opposite ^ 1
        self.terms[len(self._bits)] = term
        return self._append(bits)

    def words(self, tests: Iterable[int]) -> Words:
        """The rows that pass each test, shape (tests, words)."""
        return self._words(self._bits[test] for test in tests)

    def gains(self, terms: Sequence[Term]) -> NDArray[np.float64]:
        """What each term tells of the class, in nats times weight and up to a constant."""
        whole, step = self.packing.counts(self.packing.everything), max(1, 2**20 // len(self.packing.label))
        gains = np.empty(len(terms))
        for start in range(0, len(terms), step):
            report("ranking features", start / len(terms))
            inside = self.packing.counts(self._words(map(self.holding, terms[start : start + step])))
            gains[start : start + step] = -(_entropy(inside) + _entropy(whole - inside))
        return gains

    def _words(self, sets: Iterable[int]) -> Words:
        width = len(self.packing.label)
        data = bytearray().join(bits.to_bytes(8 * width, "little") for bits in sets)
        return np.frombuffer(data, np.uint64).reshape(-1, width)

    def beneath(self, tests: Iterable[int]) -> set[int]:
        """Some tests and all that they are built on."""
        found, waiting = set(), list(tests)
        while waiting:
            if (test := waiting.pop()) not in found:
                found.add(test)
                waiting += [literal >> 1 for literal in self.terms.get(test, ())]
        return found

    def conditions(self, literal: int) -> list[Condition]:
        """A literal of a plain test, in the user's words."""
        levels, mask = self._plain[literal >> 1]
        return levels.conditions(mask ^ bool(literal & 1))

    def affirmed(self, literal: int) -> list[int]:
        """A negation said positively: a feature itself, or an attribute's other values if they are few."""
        if literal >> 1 in self.terms:
            return [literal & ~1]
        if literal not in self._values and literal ^ 1 in self._values:
            others = [
                each for each in self._by_value[self._values[literal ^ 1][0]].values() if each != literal ^ 1
            ]
            if 0 < len(others) <= _FEW:
                return others
        return [literal]

    def n_constants(self, term: Term) -> int:
        """The different values that a term names. Any other kind of part counts as one."""
        return len({self._values[part][1:] if part in self._values else part for part in term})

    def instances(self, term: Term) -> list[Term]:
        """If a term gives several attributes the same value: the term at each value that rows have in all."""
        spelled = [self._values.get(literal) for literal in term]
        pairs = [pair for pair in spelled if pair]
        if len(pairs) < len(term) or len({value for _, value in pairs}) > 1:
            return []
        choices = [self._by_value[name] for name, _ in pairs]
        shared = [value for value in choices[0] if all(value in each for each in choices)]
        return [*filter(self.holding, (frozenset(each[value] for each in choices) for value in shared))]

    @cached_property
    def _values(self) -> dict[int, tuple[str, object]]:
        """The attribute and the value of each literal that says `[attribute=value]`."""
        worded = ((literal, self.conditions(literal)[0]) for literal in range(2 * self.n_plain))
        return {
            literal: (one.attribute, one.values[0])
            for literal, one in worded
            if one.relation == "=" and len(one.values) == 1 and not one.missing
        }

    @cached_property
    def _by_value(self) -> dict[str, dict[object, int]]:
        literals: dict[str, dict[object, int]] = {}
        for literal, (name, value) in self._values.items():
            literals.setdefault(name, {})[value] = literal
        return literals

    def tidy(self, tests: Iterable[int]) -> None:
        """Drop from some tests' definitions, and from those beneath them, what no training row needs."""
        for each in self.beneath(tests) & self.terms.keys():
            term = self.terms[each]
            for literal in sorted(term, reverse=True):
                if len(term) > 1 and self.holding(term - {literal}) == self._bits[each]:
                    term -= {literal}
            self.terms[each] = term

    def features(self, tests: Iterable[int]) -> dict[str, Feature]:
        """Some constructed tests, or their negations, as named features, each after its parts."""
        names: Iterator[str] = (name for n in count(1) if (name := f"f{n}") not in self.space)
        features: dict[str, Feature] = {}
        named: dict[int, tuple[str, bool]] = {}

        def rule(term: Term) -> Rule:
            return Rule(tuple(condition for literal in sorted(term) for condition in worded(literal)))

        def worded(literal: int) -> list[Condition]:
            if (test := literal >> 1) < self.n_plain:
                return self.conditions(literal)
            if test not in named:
                # A conjunction that negates others reads better as the negation of a disjunction.
                term = self.terms[test]
                negated = any(part >> 1 in self.terms for part in term)
                rules = [rule(self.parts(part ^ 1)) for part in sorted(term)] if negated else [rule(term)]
                named[test] = next(names), negated
                features[named[test][0]] = Feature("any", tuple(rules))
            name, negated = named[test]
            return [Condition(name, "=", ("yes" if negated == bool(literal & 1) else "no",))]

        for test in tests:
            worded(2 * test)
        return features


def _integer(words: Words) -> int:
    return int.from_bytes(words.tobytes(), "little")


def _coarse(table: TreeTable, index: int) -> tuple[Levels, NDArray[np.uint16]]:
    """An attribute's levels, not too many, and each row's level."""
    levels, rows = table.attributes[index], table.rows
    if levels.known <= MOST_LEVELS or (levels.ordered and not table.examples.columns[index].is_numeric):
        return levels, rows.levels[index]
    return levels_of(table.examples.columns[index], table.examples, rows.weight, MOST_LEVELS, MOST_LEVELS)


def _masks(levels: Levels) -> NDArray[np.bool_]:
    """The levels that pass each plain test: one value, or those up to a bound with or without the gaps."""
    each = np.arange(levels.size)
    if levels.size <= 2:
        return np.equal.outer(each[1:], each)
    if not levels.ordered:
        return np.eye(levels.size, dtype=bool)
    bounds = each[: levels.known - 1 : -(-levels.known // MOST_LEVELS)]
    below, gaps = each <= bounds[:, None], each == levels.known
    return np.vstack([below, below | gaps, gaps]) if levels.missing else below


def _entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """In nats times weight, for each row of class weights."""
    shares = np.divide(counts, counts.sum(axis=1, keepdims=True), out=np.ones_like(counts), where=counts > 0)
    return np.asarray(-(counts * np.log(shares)).sum(axis=1))
