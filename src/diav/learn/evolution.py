"""The evolutionary loop that the genetic algorithm and genetic programming share."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.words import value_text
from diav.jit.progress import report
from diav.learn.encoding import Encoding
from diav.learn.genes import MOST_ROWS, GenePool
from diav.learn.options import check_count, check_number, option
from diav.learn.weights import ClassWeight, class_weight_option

MOST_CONDITIONS = 300
"""The largest individual that survives."""
MOST_JUDGED = 10**9
"""The most individuals times rows. Each has a bit for every row in every part."""
_TOURNAMENT = 3
_CROSSOVER = 0.4
"""The share of children that have two parents. The others are mutants."""
_PRICE = 0.03
"""The errors that a condition must remove, for each root of the examples: chance gains grow as that root."""
_TAX = 0.015
"""The share of the remaining errors that it must remove as well, or noise would be learned by heart."""


class Individual(Protocol):
    """A description of one class."""

    @property
    def rows(self) -> int:
        """The rows that it covers."""

    @property
    def size(self) -> int:
        """Its conditions."""


T = TypeVar("T", bound=Individual)
Ending = Literal["converged", "reached the limit of generations", "reached the time limit"]


class Task(NamedTuple):
    """The rows that a description should cover, and those that it should not."""

    label: int
    positives: int
    negatives: int


class Species(Protocol[T]):
    """A representation, with its operators for one task."""

    def founders(self, count: int) -> list[T]:
        """The first generation, among them the one that covers nothing."""

    def crossed(self, mother: T, father: T) -> T:
        """A child of two parents."""

    def mutated(self, parent: T) -> T:
        """A parent with one random change."""

    def shorter(self, individual: T) -> Iterable[T]:
        """The individuals that lack one of its parts."""


@dataclass(frozen=True)
class Run(Generic[T]):
    """The outcome of evolving one class's description."""

    label: int
    best: T
    fitness: float
    generations: int
    ending: Ending


class Evolved(NamedTuple, Generic[T]):
    """A description for each class but the default, in the order in which they are tried."""

    pool: GenePool
    runs: list[Run[T]]
    default: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Evolution:
    """The options of a genetic learner, and its search.

    Each class, from the rarest, is evolved against those after it, on the rows that earlier ones
    left. Fitness is accuracy less a price for each condition. Parents are chosen by tournament, and
    compete with their children for survival. Of individuals that cover the same rows only the
    shortest survives, which keeps the population varied.
    """

    population: int | None = option(None, "the individuals in a generation; by default 12 to 200")
    generations: int = option(1000, "the most generations for each class")
    patience: int | None = option(None, "stop after so many generations with no gain; by default 5 to 40")
    parsimony: float = option(1.0, "how dear a condition is; more gives a shorter model")
    seed: int = option(0, "the seed of the random choices")
    time_limit: float | None = option(None, "the seconds after which the best so far is kept")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        if self.population is not None:
            check_count("population", self.population, 100_000, least=2)
        if self.patience is not None:
            check_count("patience", self.patience)
        if self.time_limit is not None:
            check_number("time_limit", self.time_limit)
        check_count("generations", self.generations)
        check_number("parsimony", self.parsimony)
        check_count("seed", self.seed, least=0)

    def evolve(
        self, examples: Examples, order: Sequence[int], species: Callable[[GenePool, Task], Species[T]]
    ) -> Evolved[T]:
        """Describe the classes in order. Either of the last two may be the one that is described."""
        deadline = time.monotonic() + (math.inf if self.time_limit is None else self.time_limit)
        pool = GenePool(Encoding.of(examples), int(self.seed))
        if (self.population or 0) * (rows := pool.everything.bit_length()) > MOST_JUDGED:
            raise DiavError(
                f"with {rows:,} rows, population can be at most {MOST_JUDGED // rows:,}. Lower it."
            )
        runs: list[Run[T]] = []
        left = pool.everything
        for at, label in enumerate(order[:-1]):
            positives = left & pool.of_class(label)
            tasks = [Task(label, positives, left ^ positives)]
            if at == len(order) - 2:
                tasks.append(Task(order[-1], left ^ positives, positives))
            rivals = []
            for done, task in enumerate(tasks, at):
                seconds = (deadline - time.monotonic()) / (len(order) - done)
                rivals.append(self._run(pool, task, species(pool, task), seconds, done / len(order)))
            runs.append(max(rivals, key=lambda run: run.fitness))
            left &= ~(positives | runs[-1].best.rows)
        default = order[-2] if runs[-1].label == order[-1] else order[-1]
        names = [value_text(examples.classes[label]) for label in order]
        notes = list(map(_note, runs, [*names[:-2], " against ".join(names[-2:])]))
        if len(pool.encoding.table.label) > MOST_ROWS:
            notes.append(f"Fitness was counted on a sample of {MOST_ROWS:,} rows.")
        # A description with no condition covers no row, or else all that are left.
        if whole := [at for at, run in enumerate(runs) if run.best.rows == pool.everything]:
            runs, default = runs[: whole[0]], runs[whole[0]].label
        return Evolved(pool, [run for run in runs if run.best.size], examples.classes[default], tuple(notes))

    def _run(self, pool: GenePool, task: Task, species: Species[T], seconds: float, done: float) -> Run[T]:
        deadline, random = time.monotonic() + seconds, pool.random
        judged = task.positives | task.negatives
        total = pool.weight(judged) or 1.0
        price, tax = _PRICE * self.parsimony * math.sqrt(total), _TAX * self.parsimony
        size = int(self.population or min(max(judged.bit_count(), 12), 200))
        patience = self.patience or min(max(judged.bit_count() // 3, 5), 40)

        def cost(individual: T) -> tuple[float, int]:
            errors = pool.weight(individual.rows & judged ^ task.positives)
            return errors + (price + tax * errors) * individual.size, individual.size

        def parent() -> T:
            # The best of a tournament, drawn at once from its distribution over the ranks.
            return ranked[int(len(ranked) * (1 - (1 - random.random()) ** (1 / _TOURNAMENT)))][1]

        def child() -> T:
            if random.random() < _CROSSOVER:
                return species.crossed(parent(), parent())
            return species.mutated(parent())

        ranked = _survivors([(cost(one), one) for one in species.founders(size)], judged, size)
        generation = gained = 0
        ending: Ending = "converged"
        # Nothing can beat one condition that makes no error.
        while generation - gained < patience and ranked[0][0][0] > price * min(ranked[0][1].size, 1):
            if generation == self.generations or time.monotonic() >= deadline:
                late = generation < self.generations
                ending = "reached the time limit" if late else "reached the limit of generations"
                break
            generation += 1
            record = ranked[0][0]
            report(f"generation {generation}, best fitness {1 - record[0] / total:.4f}", done)
            children = [child() for _ in range(size)]
            ranked = _survivors([(cost(one), one) for one in children] + ranked, judged, size)
            gained = generation if ranked[0][0] < record else gained

        best = ranked[0][1]
        while cost(edited := min(species.shorter(best), key=cost, default=best)) < cost(best):
            best = edited
        return Run(task.label, best, 1 - cost(best)[0] / total, generation, ending)


def _survivors(
    scored: list[tuple[tuple[float, int], T]], judged: int, count: int
) -> list[tuple[tuple[float, int], T]]:
    """The fittest that differ in their rows, best first. The earlier wins a tie, so children can drift."""
    distinct: dict[int, tuple[tuple[float, int], T]] = {}
    for entry in sorted(scored, key=lambda entry: entry[0]):
        if entry[1].size <= MOST_CONDITIONS and len(distinct) < count:
            distinct.setdefault(entry[1].rows & judged, entry)
    return list(distinct.values())


def _note(run: Run[T], sought: str) -> str:
    generations = f"{run.generations:,} generation{'s' * (run.generations != 1)}"
    return f"The search for {sought} {run.ending} after {generations}, with best fitness {run.fitness:.4f}."
