"""What only the prover can say of a clause: its recursion, the integrity constraints and the prune rules."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from diav.jit.progress import report
from diav.logic.bottom import Bottom
from diav.logic.coverage import Coverage
from diav.logic.example_sets import bitset, indices
from diav.logic.program import Facts
from diav.logic.search import Candidate
from diav.logic.tables import Row, Tables
from diav.logic.task import Task
from diav.logic.terms import Clause, Key, Term, conjunction, key_of

_FEW = 2


class Referee:
    """Keeps the target's theory so far in the prover's program, and tries clauses beside it."""

    def __init__(self, task: Task, target: Key, tables: Tables, examples: Sequence[Term]) -> None:
        self.target, self.tables, self.prover, self.examples = target, tables, tables.prover, examples
        program = self.prover.program
        self._given = list(task.background.clauses(target))
        self._facts = Facts([example for example in task.positives if key_of(example) == target])
        self._prune_rules = [key for key in (("prune", 1), ("prune", 2)) if key in program]
        self.prunes = bool(self._prune_rules)
        self.adopt(())
        with self.trusting_examples():
            self.broken = [goal for goal in task.constraints if self.prover.holds(goal)]
            """The constraints that the examples themselves break, and that no theory could keep."""
        self._constraints = [goal for goal in task.constraints if goal not in self.broken]

    def clause(self, candidate: Candidate) -> Clause:
        """A candidate in Prolog's terms."""
        return candidate.bottom.clause(candidate.chosen, self.tables.terms)

    def adopt(self, theory: Iterable[Candidate]) -> None:
        """Make some clauses the theory so far."""
        self.prover.program.define(self.target, [*self._given, *map(self.clause, theory)])

    @contextmanager
    def trusting_examples(self) -> Iterator[None]:
        """Let the positives count as facts, ahead of the theory."""
        parts = self.prover.program.predicates[self.target]
        parts.insert(0, self._facts)
        try:
            yield
        finally:
            parts.remove(self._facts)

    @contextmanager
    def _trying(self, clause: Clause) -> Iterator[None]:
        self.prover.program.add(clause)
        try:
            yield
        finally:
            self.prover.program.remove(clause)

    def entailed(self, examples: int) -> int:
        """The examples that the theory so far proves."""
        if not self.prover.program.predicates[self.target]:
            return 0
        return bitset(index for index in indices(examples) if self._holds(self.examples[index]))

    def through(self, clause: Clause, examples: int) -> int:
        """The examples that have a proof which starts with a clause."""
        body = conjunction(clause.body)
        return bitset(
            at for at in indices(examples) if self._holds((",", ("=", clause.head, self.examples[at]), body))
        )

    def _holds(self, goal: Term) -> bool:
        report("Testing")
        return self.prover.holds(goal)

    def pruned(self, bottom: Bottom, chosen: Row) -> bool:
        """Whether the user's prune rules drop a clause and its refinements."""
        clause = bottom.clause(chosen, self.tables.terms)
        given = {1: (clause.term,), 2: (clause.head, conjunction(clause.body))}
        return any(self.prover.holds((name, *given[arity])) for name, arity in self._prune_rules)

    def cover(self, coverage: Coverage, bottom: Bottom, chosen: Row, examples: int) -> int | None:
        """The examples that a recursive or impure clause covers, or None if many of its proofs do not end."""
        prover, body = self.prover, coverage.goal([bottom.body[index] for index in chosen])
        covered, start, noted = [], prover.bounds_hit, prover.bound_hit
        with self._trying(bottom.clause(chosen, self.tables.terms)):
            prover.strict = True
            try:
                for tried, index in enumerate(indices(examples)):
                    if coverage.holds(body, index):
                        covered.append(index)
                    elif prover.bounds_hit - start > _FEW + tried // 4:
                        return None
            finally:  # A clause that is only tried is nothing to tell the user about.
                prover.strict, prover.bound_hit = False, noted
        return bitset(covered)

    def allows(self, changed: Candidate) -> bool:
        """Whether a clause that no search has met keeps the prune rules and the constraints."""
        starts = (changed.chosen[:size] for size in range(len(changed.chosen) + 1))
        return not any(self.pruned(changed.bottom, start) for start in starts) and self.admits(changed)

    def admits(self, candidate: Candidate) -> bool:
        """Whether a clause keeps the integrity constraints."""
        if not self._constraints:
            return True
        clause = self.clause(candidate)
        self.prover.hypothesis = (clause.head, conjunction(clause.body), 0)
        with self.trusting_examples(), self._trying(clause):
            broken = any(map(self.prover.holds, self._constraints))
        self.prover.hypothesis = None
        return not broken
