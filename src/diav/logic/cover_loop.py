"""The cover loop for one target: generalise an example, set aside what is covered, and repeat."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from diav.logic import scores
from diav.logic.bottom import MOST_LITERALS, Bottom, Saturator
from diav.logic.coverage import Coverage
from diav.logic.example_sets import indices
from diav.logic.modes import Mode
from diav.logic.polish import Polisher
from diav.logic.prover import Prover
from diav.logic.recursive_theory import narrowed, reduced
from diav.logic.referee import Referee
from diav.logic.sampling import instances, near_misses
from diav.logic.search import Aim, Candidate, Search
from diav.logic.selection import choose, choose_greedily
from diav.logic.tables import Row, Tables
from diav.logic.task import Task
from diav.logic.terms import Key, Term, key_of, subterms
from diav.logic.thresholds import Thresholds, spread

_LEAST_SAMPLE, _MOST_SAMPLE = 40, 1_000_000
_LENDERS = 16
"""The positives whose numbers serve as bounds for the others."""
_STRAYS = 2
"""So few positives are likelier to lie just outside an earlier clause than to have a rule of their own."""
_BASE_SEEDS = 30
"""The smallest positives, among which the base case of a recursion is sought."""
_LIKELY_AGAIN = 200
"""A bottom clause with more literals is not remembered, since another example will hardly repeat it."""
_NOISY_PRICE = 0.5
"""What a literal costs in errors when the examples are noisy. When they are not, size only breaks ties."""


class TimeUp(Exception):
    """The time limit has passed."""


class Covered(NamedTuple):
    """A learned clause, and how many of the training examples it covers."""

    head: Term
    body: tuple[Term, ...]
    positives: int
    negatives: int


class CoverLoop:
    """Learns one target. Bitsets hold its positives, then its negatives, then any random instances."""

    def __init__(self, task: Task, target: Key, prover: Prover, tick: Callable[[], None]) -> None:
        self.task, self.settings, self.target = task, task.settings, target
        self.prover, self.tick = prover, tick
        self.notes: dict[str, None] = {}
        self.nodes, self.share, self.has_literals = 0, 0.0, False
        self.heads = [mode for mode in task.head_modes if mode.key == target]
        self.tables = Tables(prover)
        modes = [mode for mode in task.modes_for(target) if mode.key not in task.solvers]
        modes = [mode for mode in modes if task.defines(mode.key) or mode.key in task.targets]
        self.recursive = {mode.atom for mode in modes if target in prover.program.reached(mode.atom)}
        self.unjoinable = self.recursive | {
            mode.atom for mode in modes if not prover.program.is_pure(mode.atom)
        }
        self._list_examples()
        self.saturator = Saturator(self.tables, modes, self.recursive, task.commutative)
        self.thresholds = Thresholds(self.tables, modes, self.noisy)
        self.coverages = [
            Coverage(self.tables, m.atom, len(m.places), self.examples, tick) for m in self.heads
        ]
        self.referee = Referee(task, target, self.tables, self.examples)
        self.theory: list[Candidate] = []
        self.pool: dict[int, Candidate] = {}
        self.given = self.covered = self.referee.entailed(self.everything)
        self._fruitless: set[Bottom] = set()
        self._lenders = spread(range(self.positives.bit_length()), _LENDERS)

    def _list_examples(self) -> None:
        task, settings = self.task, self.settings
        positives = [example for example in task.positives if key_of(example) == self.target]
        negatives = [example for example in task.negatives if key_of(example) == self.target]
        self.examples = positives + negatives
        self.positives = (1 << len(positives)) - 1
        self.against = self.negatives = (1 << len(self.examples)) - 1 - self.positives
        self.positives_only = settings.positives_only or not (
            negatives or any(map(self._bears_on, task.constraints))
        )
        if self.positives_only:
            count = max(_LEAST_SAMPLE, round(settings.inflate * len(positives)))
            count = min(settings.sample_size if settings.dialect == "aleph" else count, _MOST_SAMPLE)
            self.examples += instances(self.heads, positives, count, self.prover)
            if self.recursive:
                self.examples += near_misses(self.heads, positives, count, self.prover)
            self.against = (1 << len(self.examples)) - 1 - self.positives - self.negatives
        self.everything = (1 << len(self.examples)) - 1
        self.noisy = not self.positives_only and self._noise(1) > 1e-6

    def _bears_on(self, constraint: Term) -> bool:
        return not self.prover.program.reached(constraint).isdisjoint(
            (self.target, ("hypothesis", 3), ("call", 1))
        )

    def run(self) -> None:
        """Try each positive that is not yet covered. After `TimeUp`, what was learned still stands."""
        seeds = indices(self.positives)
        if self.recursive:  # A recursive clause covers nothing until its base case is there.
            sizes = {seed: sum(1 for _ in subterms(self.examples[seed])) for seed in seeds}
            seeds.sort(key=sizes.__getitem__)
            self._find_base([seed for seed in seeds[:_BASE_SEEDS] if sizes[seed] == sizes[seeds[0]]])
        covered, waiting = -1, set[int]()
        for done, seed in enumerate(seeds, 1):
            self.share = done / len(seeds)
            if covered != self.covered:
                covered, waiting = self.covered, set(indices(self.positives & ~self.covered))
            if seed in waiting:
                self._generalise(seed)

    def _find_base(self, seeds: list[int]) -> None:
        """Start with the shortest good clause that is not recursive."""
        found: list[tuple[int, float, int, Search]] = []
        for seed in () if self.given else seeds:
            searches: list[Search] = []
            self._explore(seed, self._aim(), lambda bottom: bottom.having(self.recursive), searches)
            if (search := _best(searches)) and search.best:
                found.append((len(search.best.chosen), -search.best_score, seed, search))
        if found and (base := self._polished(min(found)[3], min(found)[2])):
            self._accept(base)

    def _generalise(self, seed: int) -> None:
        searches: list[Search] = []
        try:
            self._explore(seed, self._aim(), self._barred, searches)
            if self.recursive and not _best(searches) and not self._recurs():
                self._explore(seed, self._aim(), lambda _: 0, searches)
        except TimeUp:
            if (search := _best(searches)) and search.best:
                self._accept(search.best)
            raise
        found = search.best if (search := _best(searches)) else None
        try:
            found = self._polished(search, seed) if search else None
            if not found or (found.cover & self.positives & ~self.covered).bit_count() <= _STRAYS:
                found = self._stretched(searches, seed) or found
        finally:
            if found:
                self._accept(found)
        if not found and self.recursive:  # Recursion may need the example as a base case.
            self._accept(Candidate(Bottom.of_fact(self.examples[seed]), (), 1 << seed))
        elif not found:
            self._fruitless.update(s.bottom for s in searches if len(s.bottom.body) < _LIKELY_AGAIN)

    def _explore(self, seed: int, aim: Aim, barred: Callable[[Bottom], int], searches: list[Search]) -> None:
        """Search under each head mode that a seed fits. A search is listed before it may be interrupted."""
        for mode, coverage in zip(self.heads, self.coverages, strict=True):
            if (
                seed in coverage.rows
                and (bottom := self._bottom(mode, coverage, seed)) not in self._fruitless
            ):
                unjoinable = bottom.having(self.unjoinable) if self.unjoinable else 0
                searches.append(Search(bottom, coverage, unjoinable, aim, self.referee))
                self._run(searches[-1], barred(bottom))

    def _run(self, search: Search, barred: int) -> None:
        try:
            search.run(barred)
        finally:
            self.nodes += search.nodes

    def _bottom(self, mode: Mode, coverage: Coverage, seed: int) -> Bottom:
        def saturated(row: Row) -> Bottom:
            with self.referee.trusting_examples():
                return self.saturator.bottom(mode, row, self.settings.layers, self.prover, self.tick)

        bottom = saturated(coverage.rows[seed])
        self.has_literals |= len(bottom.body) > bottom.equalities
        if bottom.cut_short:
            self.notes[f"A bottom clause was cut off at {MOST_LITERALS:,} literals. Lower i."] = None
        if not self.thresholds.room(bottom):
            return bottom
        while self._lenders:
            if (lender := self._lenders.pop()) in coverage.rows:
                self.thresholds.lend(saturated(coverage.rows[lender]))
        return self.thresholds.widened(bottom)

    def _barred(self, bottom: Bottom) -> int:
        """Recursive calls that make no progress are a last resort, since they mostly fit by accident."""
        return bottom.circling() & bottom.having(self.recursive) if self.recursive else 0

    def _recurs(self) -> bool:
        return any(literal.template in self.recursive for each in self.theory for literal in each.literals)

    def _polished(self, search: Search, seed: int) -> Candidate | None:
        if not (found := search.best):
            return None
        better = Polisher(search, search.aim, seed, self.thresholds, self._accurate).polished(found)
        return better if better is found or self.referee.allows(better) else found

    def _stretched(self, searches: list[Search], seed: int) -> Candidate | None:
        """Take an earlier clause out of the theory, if it covers the seed too with one of its numbers."""
        theory = () if self.noisy or self.recursive else self.theory
        for search, earlier in product(searches, filter(self._has_number, theory)):
            polisher = Polisher(search, self._aim(anew=True), seed, self.thresholds, self._accurate)
            if (wider := polisher.stretched(earlier)) and self.referee.allows(wider):
                self.theory.remove(earlier)
                return wider
        return None

    def _has_number(self, clause: Candidate) -> bool:
        places = (place for literal in clause.literals for place in literal.places)
        return any(place < 0 and self.tables.numbers[~place, 0] for place in places)

    def _aim(self, anew: bool = False) -> Aim:
        """What to search for among the examples that are left or, `anew`, among all."""
        settings, left = self.settings, ~(self.given if anew else self.covered)
        wanted, against, least = self.positives & left, self.against, max(1, settings.min_positives)
        if self.positives_only:
            against &= left
            score, floor = scores.from_positives(settings, wanted.bit_count(), against.bit_count())
            least = max(least, min(2, self.positives.bit_count()))  # One example is no evidence of a rule.
        else:
            score, floor = scores.from_negatives(settings)
        if settings.min_score is not None:
            floor = max(floor, settings.min_score - 1e-6)
        good = partial(self._good, score, floor)
        limits = settings.body_length, settings.nodes
        return Aim(wanted, against, self.negatives, score, floor, least, self._noise, good, *limits)

    def _noise(self, positives: int) -> float:
        """How many negatives a clause may cover."""
        share = self.settings.noise_share
        return max(
            self.settings.noise, positives * share / (1 - share) + 1e-9 if share < 1 else len(self.examples)
        )

    def _accurate(self, cover: int) -> bool:
        right, wrong = (cover & self.positives).bit_count(), (cover & self.negatives).bit_count()
        return right >= self.settings.min_accuracy * (right + wrong)

    def _good(self, score: scores.Score, floor: float, bottom: Bottom, chosen: Row, cover: int) -> bool:
        """Whether a clause is accurate enough. If so, it joins the pool from which the theory is chosen."""
        rival = self.pool.get(cover)
        if rival is None:
            if not self._accurate(cover):
                return False
            counts = (cover & self.positives).bit_count(), (cover & self.against).bit_count()
            if self.positives_only or score(*counts, len(chosen)) <= floor:
                return True
        if rival is None or len(chosen) < len(rival.chosen):
            self.pool[cover] = Candidate(bottom, chosen, cover)
        return True

    def _accept(self, candidate: Candidate) -> None:
        self.theory.append(candidate)
        self.referee.adopt(self.theory)
        self.covered |= candidate.cover
        if self.recursive:
            self.covered |= self.referee.entailed(self.everything & ~self.covered)

    def finish(self) -> list[Covered]:
        """Choose the theory, and leave it in the program."""
        theory = self._finished_recursion() if self.recursive else self._chosen()
        self.referee.adopt(theory)
        clauses, covers = list(map(self.referee.clause, theory)), [each.cover for each in theory]
        if self.recursive:
            covers = [self.referee.through(clause, self.positives | self.negatives) for clause in clauses]
        self.covered = reduce(or_, covers, self.given)
        return [
            Covered(*clause, (cover & self.positives).bit_count(), (cover & self.negatives).bit_count())
            for clause, cover in zip(clauses, covers, strict=True)
        ]

    def _finished_recursion(self) -> list[Candidate]:
        theory, covered = reduced(self.theory, self.covered & self.positives, self.referee)
        for at in range(len(theory) if self.positives_only else 0):
            theory[at] = narrowed(theory, at, covered, self.unjoinable, self.referee)
        return theory

    def _chosen(self) -> list[Candidate]:
        """The best set of the good clauses. Only those of the loop's theory were held to constraints."""
        others = () if self.task.constraints else self.pool.values()
        pool = [*self.theory, *others]
        noisy = self.noisy
        prices = [(1 + len(each.chosen)) * (_NOISY_PRICE if noisy else 1e-3) for each in pool]
        counted = (self.positives | self.negatives) & ~self.given
        covers = [each.cover & counted for each in pool]
        wanted, start = self.positives & counted, range(len(self.theory))
        kept = choose_greedily(covers, prices, wanted) if noisy else choose(covers, prices, wanted, start)
        return sorted((pool[at] for at in kept), key=lambda each: -(each.cover & self.positives).bit_count())


def _best(searches: list[Search]) -> Search | None:
    return max((search for search in searches if search.best), key=lambda s: s.best_score, default=None)
