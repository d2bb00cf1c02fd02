"""CITRE: features from pairs of tests along a tree's paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, combinations, islice, product

import numpy as np

from diav.construct.knowledge import Conditions, Knowledge, parse_knowledge
from diav.construct.model import ConstructedModel
from diav.construct.pool import Pool, Term
from diav.construct.tree_search import TreeSearch, Trial
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.learn.options import check_choice, option
from diav.learn.weights import ClassWeight, class_weight_option

MOST_PAIRS = 5000
"""The most pairs that a round joins, out of ten times as many. The heaviest leaves' paths come first."""


@dataclass(frozen=True)
class Citre(TreeSearch):
    """CITRE (Matheus and Rendell, 1989), after Aha's review of the paper.

    It conjoins every pair of tests on the path to a positive leaf, drops the pairs that domain knowledge
    rules out, generalises constants to variables, keeps the features with the most information gain on the
    whole training set, and grows the tree again.

    Ours are the choices of `TreeSearch`, the wording of knowledge, the size of the pool, and these:

    - Every class counts as positive unless one is named.
    - A failed test on a path stands for the attribute's other values, or for the feature itself.
    - Each feature in the pool is also joined with each plain test on the paths or in the pool, since
      paths grow short once a tree tests features.
    - A variable is written out as a disjunction over its values, and each value is a candidate too.
    - Each different value or feature that a candidate names costs one nat of its gain.
    """

    charge = 0.1

    knowledge: str | Knowledge | None = option(
        None,
        "which tests to join: 'grid WIDTH', 'same value' or adjacent attributes 'a,b', with ';' between",
    )
    variables: bool = option(True, "also try each conjunction with a variable for its repeated value")
    positive: str | None = option(None, "build only from the paths to this class")
    max_features: int = option(100, "the size of the pool of features")
    max_rounds: int = option(20, "the most times that the tree is grown again")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("variables", self.variables, (False, True))
        knowledge: object = self.knowledge
        if not (knowledge is None or isinstance(knowledge, str) or callable(knowledge)):
            raise DiavError(f"knowledge must be text such as 'grid 3', or a function, not {knowledge!r}.")

    def learn(self, examples: Examples) -> ConstructedModel:
        """The features, and a decision tree that tests them."""
        if isinstance(self.knowledge, str):
            return replace(self, knowledge=parse_knowledge(self.knowledge, examples.space)).learn(examples)
        return super().learn(examples)

    def select(self, stage: Trial) -> Iterable[Term]:
        """The conjunctions that the knowledge allows and some row passes."""
        pool, allows = stage.pool, self.knowledge
        pairs: Iterable[tuple[int, int]] = islice(_pairs(stage), 10 * MOST_PAIRS)
        if callable(allows):
            read = cache(lambda literal: _read(pool, literal))
            pairs = (pair for pair in pairs if allows(*map(read, pair)))
        return filter(pool.holding, (pool.joined(*pair) for pair in islice(pairs, MOST_PAIRS)))

    def generalise(self, candidates: Sequence[Term], stage: Trial) -> Iterator[Term]:
        """Each candidate and, for one like `[a=x][b=x]`, `[a=V][b=V]` for each value `V` and for any."""
        yield from candidates
        for term in dict.fromkeys(candidates) if self.variables else ():
            if len(cases := stage.pool.instances(term)) > 1:
                yield from cases
                yield frozenset(stage.pool.add(case) ^ 1 for case in cases)

    def present(self, stage: Trial) -> Iterable[Term]:
        """The pool."""
        return (stage.pool.terms[test] for test in stage.offered)

    def kept(self, candidates: Sequence[Term], stage: Trial) -> Iterable[int]:
        """The best of the pool and the candidates."""
        pool, terms = stage.pool, sorted([*self.present(stage), *candidates], key=len)
        best: list[int] = []
        for at in np.argsort(
            np.round([*map(pool.n_constants, terms)] - pool.gains(terms), 6), kind="stable"
        ).tolist():
            if len(best) == self.max_features:
                break
            if (test := pool.add(terms[at]) >> 1) in pool.terms and test not in best:
                best.append(test)
        return best


def _pairs(stage: Trial) -> Iterator[tuple[int, int]]:
    """The pairs along each path to a positive leaf, and then each feature with each plain test in play."""
    pool, seen = stage.pool, set()
    operands = cache(pool.affirmed)
    paths = [[*map(operands, reversed(stage.path(leaf)))] for leaf in stage.leaves_of(True)]
    in_play = {*chain(*chain(*paths)), *(part for test in stage.offered for part in pool.terms[test])}
    plain = sorted(literal for literal in in_play if literal >> 1 < pool.n_plain)
    along = (pair for path in paths for steps in combinations(path, 2) for pair in product(*steps))
    for pair in chain(along, product((2 * test for test in stage.offered), plain)):
        if pair not in seen:
            seen.add(pair)
            yield pair


def _read(pool: Pool, literal: int) -> Conditions:
    """A plain literal's conditions, or those that a feature's definition comes down to."""
    literals = [literal]
    if literal >> 1 in pool.terms:
        parts = {part for test in pool.beneath([literal >> 1]) for part in pool.terms.get(test, ())}
        literals = sorted(part for part in parts if part >> 1 < pool.n_plain)
    return tuple(condition for each in literals for condition in pool.conditions(each))
