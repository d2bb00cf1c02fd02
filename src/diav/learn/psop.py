"""Probabilistic sums of products: many minimal covers vote."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np

from diav.core.cube_search import Flags
from diav.core.examples import Examples
from diav.core.minimiser import cover_cost, random_covers
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.jit.jobs import distribute
from diav.learn.ballot import Ballot, Voter
from diav.learn.classes import teachable
from diav.learn.options import check_count, option
from diav.learn.sop import Truths, class_order, fitted_part
from diav.learn.weights import ClassWeight, class_weight_option

MOST_RUNS = 10_000
_RUNS_PER_TASK = 8
"""These share their preparation and a stream of random numbers, however many jobs there are."""


@dataclass(frozen=True)
class ProbabilisticSOP:
    """Minimises many times with random choices, votes in each cell, and minimises the majority.

    The runs that reach one cost are dealt evenly among the different covers that they found, so
    that no cover wins by the luck of being drawn more often.
    """

    runs: int = option(101, "how often to minimise")
    default_class: str | None = option(None, "the class that gets no rules")
    seed: int = option(0, "fixes the random choices")
    class_weight: ClassWeight | None = class_weight_option()

    restore = staticmethod(Ballot.restore)

    def __post_init__(self) -> None:
        check_count("runs", self.runs, MOST_RUNS)
        check_count("seed", self.seed, least=0)

    def learn(self, examples: Examples) -> Ballot:
        """The vote for labelled examples."""
        examples, _ = teachable(examples, self.class_weight)
        truths, classes = Truths.of(fitted_part(examples)), examples.classes
        *covered, default = class_order(examples, self.default_class)
        sides = [truths.sides(label) for label in covered]

        def minimised(space: Space, start: int) -> list[list[Flags]]:
            seeds = np.random.default_rng([self.seed, start]).integers(1 << 62, size=len(sides)).tolist()
            draws = [random_covers(space, *both, seed) for both, seed in zip(sides, seeds, strict=True)]
            return [list(map(next, draws)) for _ in range(min(_RUNS_PER_TASK, self.runs - start))]

        found = distribute(minimised, truths.space, range(0, self.runs, _RUNS_PER_TASK), "minimising")
        by_cost: dict[tuple[int, int], list[list[Flags]]] = defaultdict(list)
        for cover in chain.from_iterable(found):
            by_cost[cover_cost(truths.space, np.concatenate(cover))].append(cover)

        def voter(examples: Examples, elected: tuple[list[Flags], int]) -> Voter:
            pairs = zip(covered, elected[0], strict=True)
            rules = [rule for label, cubes in pairs for rule in truths.rules(cubes, classes[label])]
            return Voter(RuleSet.measured(rules, classes[default], examples), elected[1])

        dealt = chain.from_iterable(map(_dealt, by_cost.values()))
        return Ballot.of(
            distribute(voter, examples, dealt, "measuring the covers"), examples, classes[default]
        )


def _dealt(covers: list[list[Flags]]) -> list[tuple[list[Flags], int]]:
    """The different covers, each with an even share of their number."""
    distinct = {tuple(cubes.tobytes() for cubes in cover): cover for cover in covers}
    each, spare = divmod(len(covers), len(distinct))
    return [(cover, each + (at < spare)) for at, cover in enumerate(distinct.values())]
