"""A learned logic program, and what can be asked of it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.errors import DiavError, located
from diav.core.examples import NEGATIVE, POSITIVE, Examples
from diav.formats.document import head, parse_document, undamaged
from diav.formats.files import FilePath, write_text
from diav.jit.jobs import distribute, using_jobs
from diav.jit.kernel import clock
from diav.jit.progress import report
from diav.logic.cover_loop import Covered
from diav.logic.folds import dealt
from diav.logic.prediction import covered
from diav.logic.progol import collector_paused, learn
from diav.logic.program import Program
from diav.logic.prover import Prover
from diav.logic.reader import read_term
from diav.logic.settings import with_settings
from diav.logic.tables import Tables
from diav.logic.task import Task
from diav.logic.task_files import read_task
from diav.logic.terms import (
    Clause,
    Term,
    conjunction,
    is_callable,
    is_ground,
    key_of,
    refusing_deep_terms,
    subterms,
)
from diav.logic.writer import key_text, term_text

if TYPE_CHECKING:
    from diav.draw.diagram import Diagram

KIND, VERSION = "theory", 1
MANY = 10_000
"""The examples from which tables repay their making."""


@dataclass(frozen=True, eq=False, repr=False)
class Theory:
    """Clauses for a task's targets, with the task. It prints as standard Prolog.

    An example is a term, or its text such as `"aunt_of(jane,henry)"`.
    """

    task: Task
    covered: tuple[Covered, ...]
    """Each clause, with the training examples that it covers."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def clauses(self) -> list[Clause]:
        """The learned clauses."""
        return [Clause(clause.head, clause.body) for clause in self.covered]

    @refusing_deep_terms()
    def __str__(self) -> str:
        pairs = zip(self.clauses, self.covered, strict=True)
        lines = [
            f"{clause}  % {counts.positives} positive, {counts.negatives} negative"
            for clause, counts in pairs
        ]
        return "\n".join(lines) or "% No clause was learned."

    __repr__ = __str__

    @cached_property
    def _prover(self) -> Prover:
        heads = {key_of(clause.head) for clause in self.clauses}
        program = self.task.background.copy(heads)
        for clause in self.clauses:
            program.add(clause)
        # The search joins tables with no bound on steps, so only recursion is held to the task's bound.
        recursive = any(program.reached(conjunction(clause.body)) & heads for clause in self.clauses)
        settings = self.task.settings
        return Prover(program, settings.depth, settings.steps * (1 if recursive else 100), settings.seed)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self._prover)

    def _joins(self, goals: Sequence[Term]) -> bool:
        """Whether the join is quicker than the prover for some examples, and sure to say the same."""
        program, targets = self._prover.program, self.task.targets
        if len(goals) < MANY or any(any(self.task.background.clauses(target)) for target in targets):
            return False
        bodies = [conjunction(clause.body) for clause in self.clauses]
        plain = (program.is_pure(b) and program.reached(b).isdisjoint(targets) for b in bodies)
        return all(plain) and "!" not in subterms(("", *bodies)) and all(map(is_ground, goals))

    def _through(self, goals: Sequence[Term]) -> list[NDArray[np.bool_]]:
        """For each clause, the examples that it covers."""
        if self._joins(goals):
            with collector_paused():
                return [covered(clause, goals, self._tables) for clause in self.clauses]
        return [
            np.array(self._proved([(",", ("=", head, goal), conjunction(body)) for goal in goals]), bool)
            for head, body in self.clauses
        ]

    @refusing_deep_terms()
    def predict(self, examples: Iterable[Term]) -> list[bool]:
        """Whether each example follows from the theory and the background."""
        goals = list(map(self._goal, [examples] if isinstance(examples, str) else examples))
        if self.clauses and self._joins(goals):
            return list(map(bool, np.any(self._through(goals), axis=0)))
        return self._proved(goals)

    def _proved(self, goals: Sequence[Term]) -> list[bool]:
        proved = []
        for done, goal in enumerate(goals):
            report("Testing", done / len(goals))
            proved.append(self._prover.holds(goal))
        return proved

    def accuracy(self, positives: Iterable[Term], negatives: Iterable[Term] = ()) -> float | None:
        """The share of the examples that are predicted right, or None if there are none."""
        positives, negatives = (
            [each] if isinstance(each, str) else [*each] for each in (positives, negatives)
        )
        proved = self.predict(positives + negatives)
        right = [answer == (at < len(positives)) for at, answer in enumerate(proved)]
        return sum(right) / len(right) if right else None

    @cached_property
    def train_accuracy(self) -> float | None:
        """The accuracy on the task's examples."""
        return self.accuracy(self.task.positives, self.task.negatives)

    @cached_property
    def test_accuracy(self) -> float | None:
        """The accuracy on the task's test examples, if it has any."""
        return self.accuracy(self.task.test_positives, self.task.test_negatives)

    @refusing_deep_terms()
    def why(self, example: Term) -> str:
        """The proof of an example, each goal above those that it follows from, or where each clause stops."""
        goal = self._goal(example)
        self._prover.bound_hit = False
        if (steps := self._prover.proof(goal)) is None:
            verdict = f"{term_text(goal)} has no proof{' within the bounds' * self._prover.bound_hit}."
            stops = (
                f"  c{number} {self._stop(clause, goal)}" for number, clause in enumerate(self.clauses, 1)
            )
            return "\n".join([verdict, *(stops if is_ground(goal) else ())])
        return "\n".join("  " * step.level + term_text(step.goal) for step in steps)

    def _stop(self, clause: Clause, goal: Term) -> str:
        """The first literal of a clause that has no proof after those before it."""
        goals, stop = [("=", clause.head, goal), *clause.body], "has a head that does not match"
        for done in range(1, len(goals)):
            if (stuck := next(self._prover.solve(conjunction(goals[:done]), goals[done]), None)) is None:
                break
            stop = f"stops at {term_text(stuck)}"
        return stop

    @refusing_deep_terms()
    def attributes(self, positives: Iterable[Term] | None = None, negatives: Iterable[Term] = ()) -> Examples:
        """Examples, by default the task's, as a table in which `c1` says whether clause 1 covers the row."""
        if positives is None:
            positives, negatives = self.task.positives, self.task.negatives
        groups = [list(map(self._goal, examples)) for examples in (positives, negatives)]
        if not self.clauses:
            raise DiavError("no clause was learned, so there are no attributes to describe the examples by.")
        columns = (
            Column.from_codes(f"c{number}", ("no", "yes"), flags.astype(int))
            for number, flags in enumerate(self._through(groups[0] + groups[1]), 1)
        )
        target = Column.from_codes("class", (POSITIVE, NEGATIVE), np.repeat([0, 1], list(map(len, groups))))
        return Examples(tuple(columns), target, name="The examples, by the clauses that cover them")

    def diagram(self) -> "Diagram":
        """The task's examples on a General Logic Diagram whose attributes are the clauses."""
        from diav.draw.model import table_diagram

        diagram = table_diagram(self.attributes())
        shown = [(f"c{number}", clause) for number, clause in enumerate(self.clauses, 1)]
        diagram.remarks = tuple(f"{name}: {clause}" for name, clause in shown if name in diagram.space.names)
        return diagram

    def on(self, task: Task | FilePath) -> "Theory":
        """The same clauses with another task's background and examples."""
        return replace(self, task=task if isinstance(task, Task) else read_task(task))

    @refusing_deep_terms()
    def save(self, path: FilePath) -> None:
        """Write the clauses and their counts as JSON that `diav.load` opens. No fact or example is saved."""
        pairs = zip(self.clauses, self.covered, strict=True)
        clauses = [{"clause": str(c), "positives": n.positives, "negatives": n.negatives} for c, n in pairs]
        document = head(KIND, VERSION) | {"clauses": clauses}
        write_text(path, json.dumps(document, indent=1) + "\n")

    @classmethod
    def parse(cls, text: str) -> "Theory":
        """The theory in the text of a saved file. It has no facts until `on` gives it a task."""
        document = parse_document(text, KIND, VERSION)
        with undamaged("theory"):
            entries = (
                Covered(
                    *Clause.of(read_term(entry["clause"])), int(entry["positives"]), int(entry["negatives"])
                )
                for entry in document["clauses"]
            )
            made = cls(Task(Program(), (), (), ()), tuple(entries))
            Program(made.clauses)  # It refuses what is no clause.
            return made

    def _goal(self, example: Term) -> Term:
        if not (targets := self.task.targets):
            raise DiavError("a saved theory holds no facts. Give it a task's with theory.on(task).")
        if type(example) is tuple and key_of(example) in targets:
            return example
        with located("the example"):
            goal = read_term(example, self.task.operators) if isinstance(example, str) else example
            if not is_callable(goal) or key_of(goal) not in targets:
                wanted = " or ".join(map(key_text, targets))
                raise DiavError(f"{term_text(goal)} is no example of {wanted}. Check its name and arity.")
        return goal


def progol(
    task: Task | FilePath,
    train: FilePath | None = None,
    test: FilePath | None = None,
    settings: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
) -> Theory:
    """Learn a logic program from a task, or from Progol's `.pl` or Aleph's `.b` file.

    Args:
        train: The stem of `.f` and `.n` files to learn from, in place of a task file's own examples.
        test: The stem of those that `test_accuracy` is measured on.
        settings: Changes to the task's settings, under their names in task files, as in `{"c": 6}`.
        time_limit: The seconds after which the best theory so far is returned.
    """
    if not isinstance(task, Task):
        task = read_task(task, train, test)
    elif train or test:
        raise DiavError("train and test go with a task file. Give them to diav.read_task instead.")
    if time_limit is not None and not time_limit > 0:
        raise DiavError(f"the time limit must be a positive number of seconds, not {time_limit!r}.")
    task = replace(task, settings=with_settings(task.settings, settings or {}))
    if not task.head_modes:
        raise DiavError(
            "the task has no head mode, so nothing is to be learned. Add one, as in modeh(1,p(+t))."
        )
    if not task.positives:
        raise DiavError("the task has no positive example. Add facts of the predicate in the head mode.")
    started = clock()
    learned = learn(task, seconds=time_limit)
    return Theory(task, learned.clauses, (*task.notes, *learned.notes), clock() - started)


@refusing_deep_terms()
def cross_validate(
    task: Task, folds: int, time_limit: float | None = None, n_jobs: int | None = None
) -> float:
    """The accuracy by cross-validation, with positives and negatives each dealt evenly among the folds."""
    positive = np.arange(len(task.positives) + len(task.negatives)) < len(task.positives)
    shared = task, time_limit, dealt(positive, folds, task.settings.seed)
    with using_jobs(n_jobs):
        return sum(distribute(_right, shared, range(folds), "cross-validating")) / len(positive)


def _right(shared: tuple[Task, float | None, NDArray[np.intp]], fold: int) -> int:
    task, time_limit, folds = shared
    held = np.split(folds == fold, [len(task.positives)])
    kept = tuple(compress(task.positives, ~held[0])), tuple(compress(task.negatives, ~held[1]))
    theory = progol(replace(task, positives=kept[0], negatives=kept[1]), time_limit=time_limit)
    wrong = sum(theory.predict(compress(task.negatives, held[1])))
    return sum(theory.predict(compress(task.positives, held[0]))) + int(held[1].sum()) - wrong
