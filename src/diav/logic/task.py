"""A learning task: background knowledge, modes, examples and settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from diav.logic.library import is_built_in
from diav.logic.modes import Mode
from diav.logic.operators import Operators, task_operators
from diav.logic.program import Program
from diav.logic.prover import Prover
from diav.logic.settings import Settings
from diav.logic.terms import Clause, Key, Term


@dataclass(frozen=True)
class Task:
    """What to learn. `dataclasses.replace` gives the same task with other examples or settings.

    `positives` and `negatives` are ground atoms, and are not in `background`. `clause_examples` are the
    clauses of a Progol file's targets that are not ground facts; these are in `background` too.
    `constraints` are goals that must have no proof. Rules for prune/2 (Progol: head and body) and prune/1
    (Aleph: a clause) are in `background`. `lazy` holds what Aleph's lazy_evaluate/1 names, and `solvers`
    what Progol's constraint/1 does. `notes` say what the files ask for that is not done.
    """

    background: Program
    head_modes: tuple[Mode, ...]
    body_modes: tuple[Mode, ...]
    positives: tuple[Term, ...]
    negatives: tuple[Term, ...] = ()
    settings: Settings = field(default_factory=Settings)
    determinations: Mapping[Key, list[Key]] = field(default_factory=dict)
    clause_examples: tuple[Clause, ...] = ()
    constraints: tuple[Term, ...] = ()
    lazy: frozenset[Key] = frozenset()
    solvers: frozenset[Key] = frozenset()
    commutative: frozenset[Key] = frozenset()
    test_positives: tuple[Term, ...] = ()
    test_negatives: tuple[Term, ...] = ()
    notes: tuple[str, ...] = ()
    operators: Operators = field(default_factory=task_operators)

    @cached_property
    def targets(self) -> list[Key]:
        """The predicates that have a head mode, in the order declared."""
        return list(dict.fromkeys(mode.key for mode in self.head_modes))

    def modes_for(self, target: Key) -> list[Mode]:
        """The body modes that a target's determinations allow: all of them, if it has none."""
        allowed = self.determinations.get(target)
        return [mode for mode in self.body_modes if allowed is None or mode.key in allowed]

    def defines(self, key: Key) -> bool:
        """Whether a predicate is in the background or built in."""
        return key in self.background or is_built_in(key)

    def prover(self, program: Program | None = None) -> Prover:
        """A prover with the task's bounds and seed, on `program` or else on a copy of the background."""
        settings = self.settings
        return Prover(program or self.background.copy(), settings.depth, settings.steps, settings.seed)
