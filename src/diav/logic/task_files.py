"""Tasks from Progol's `.pl` files, and from Aleph's `.b`, `.f` and `.n` files or its single `.pl` file."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from diav.core.errors import DiavError, listing, located
from diav.formats.files import FilePath
from diav.formats.text import read_text
from diav.jit.progress import report
from diav.logic.builtins import OUTSIDE, refuse
from diav.logic.example_files import SPECIAL, beside, example, example_pair, read_examples
from diav.logic.grammar import translated
from diav.logic.modes import Mode
from diav.logic.operators import task_operators
from diav.logic.program import Program
from diav.logic.prover import Prover
from diav.logic.reader import Reader
from diav.logic.settings import NAMES, Dialect, Settings
from diav.logic.task import Task
from diav.logic.terms import (
    Clause,
    Key,
    Term,
    Var,
    conjunction,
    conjuncts,
    is_callable,
    is_compound,
    is_ground,
    key_of,
    list_parts,
    refusing_deep_terms,
    variables,
)
from diav.logic.writer import key_text, term_text

MOST_LOADS = 50
"""How deep files may load each other."""

_ALEPH_SIGN = re.compile(r"(?m)^[ \t]*:-\s*(?:aleph|begin_bg|begin_in_pos)\s*\.")
_EXAMPLE_FILES = ("train_pos", "train_neg", "test_pos", "test_neg")
_LOADS = {(".", 2), ("consult", 1), ("reconsult", 1), ("ensure_loaded", 1), ("include", 1)}
_MARKS = {("lazy_evaluate", 1), ("constraint", 1), ("commutative", 1), ("dynamic", 1)}
_MODES = {("modeh", 2), ("modeb", 2), ("mode", 2)}
_SETS = {("set", 1), ("set", 2), ("unset", 1), ("aleph_set", 2)}
# These ask for what diav does anyway, or speak to another Prolog's compiler.
_NEEDLESS = {
    *(("fixedseed", 0), ("discontiguous", 1), ("multifile", 1), ("style_check", 1), ("set_prolog_flag", 2)),
    *(("use_module", 1), ("use_module", 2), ("generalise", 1), ("induce", 0)),
    *(("module", 2), ("encoding", 1), ("aleph", 0), ("aleph_read_all", 0), ("begin_bg", 0), ("end_bg", 0)),
}
_SECTIONS = {(f"{edge}_in_{sign}", 0) for edge in ("begin", "end") for sign in ("pos", "neg")}
_BRANCHES = {("if", 1), ("else", 0), ("endif", 0)}
_DECLARATIONS = {
    *(*_LOADS, *_MARKS, *_MODES, *_SETS, *_NEEDLESS, *_SECTIONS),
    *(("determination", 2), ("op", 3), ("table", 1), ("initialization", 1)),
}


class TaskBuilder:
    """Gathers a task from Prolog text. Directives take effect as they are read."""

    def __init__(self, dialect: Dialect = "progol") -> None:
        self.program = Program()
        self.settings = Settings.of(dialect)
        self.operators = task_operators()
        self.modes: dict[str, list[Mode]] = {"modeh": [], "modeb": [], "mode": []}
        self.example_files: dict[str, list[Path]] = {}
        self._determinations: dict[Key, list[Key]] = {}
        self._marked: dict[str, set[Key]] = {name: set() for name, _ in _MARKS}
        self._denials: list[Term] = []
        self._notes: list[str] = []
        self._loaded: set[Path] = set()
        self._loading = 0
        self._listed: dict[str, list[Term]] = {"begin_in_pos": [], "begin_in_neg": []}
        self._section: list[Term] | None = None
        self._branches: list[bool] = []

    def read_file(self, path: Path, text: str | None = None) -> None:
        """Read a file, or its `text` if that is at hand, unless it has been read."""
        if self._loading > MOST_LOADS:
            raise DiavError(f"files load each other more than {MOST_LOADS} deep. Load them all from one.")
        if path.resolve() not in self._loaded:
            self._loaded.add(path.resolve())
            self._loading += 1
            self.read(read_text(path) if text is None else text, os.fspath(path))
            self._loading -= 1

    def read(self, text: str, source: str | None = None) -> None:
        """Read clauses and directives. Files that they load are looked for beside `source`."""
        reader, folder = Reader(text, source, self.operators), Path(source or "text").parent
        try:
            with refusing_deep_terms():
                for count, term in enumerate(reader, 1):
                    is_fact = reader.ground and type(term) is tuple and term[0] not in SPECIAL
                    if is_fact and self._section is None and not self._branches:
                        self.program.add_fact(term)
                    else:
                        self._sentence(term, folder)
                    if not count & 0xFFFF:
                        report("Reading facts")
        except DiavError:
            with located(source, reader.line):
                raise

    def _sentence(self, term: Term, folder: Path) -> None:
        is_directive = is_compound(term, ":-", 1) or is_compound(term, "?-", 1)
        if is_directive and key_of(term[1]) in _BRANCHES and not self._is_target(key_of(term[1])):
            self._branch(term[1])
        elif not all(self._branches):
            return
        elif self._section is not None and not is_directive:
            self._section.append(example(term))
        elif is_compound(term, ":-", 1) and self._is_denial(term[1]):
            self._denials.append(term[1])
        elif is_directive:
            self._directive(term[1], folder)
        else:
            clause = translated(term) if is_compound(term, "-->", 2) else Clause.of(term)
            if clause.head in ("false", "aleph_false"):
                self._denials.append(conjunction(clause.body))
            else:
                self.program.add(_with_draws(clause) if self.settings.dialect == "progol" else clause)

    def _branch(self, goal: Term) -> None:
        """SWI-Prolog's conditional compilation."""
        if type(goal) is tuple:
            self._branches.append(all(self._branches) and Prover(self.program).holds(goal[1]))
        elif not self._branches:
            raise DiavError(f"there is no if/1 before this {goal}. Remove it.")
        else:
            self._branches[-1:] = [not self._branches[-1]] if goal == "else" else []

    def _is_denial(self, goal: Term) -> bool:
        """In Progol, `:- a.` denies `a`. A declaration that ends in a full stop is still a declaration."""
        if not is_callable(goal):
            raise DiavError(f"{term_text(goal)} is not a goal. Start with a name.")
        key = key_of(conjuncts(goal)[0])
        if key[0] in OUTSIDE and key not in self.program and not self._is_target(key):
            refuse(key[0])
        return self.settings.dialect == "progol" and (key not in _DECLARATIONS or self._is_target(key))

    def _is_target(self, key: Key) -> bool:
        return any(mode.key == key for mode in self.modes["modeh"])

    def _directive(self, goal: Term, folder: Path) -> None:
        goals = conjuncts(goal)
        if not any(key_of(part) in _DECLARATIONS for part in goals):
            self._run(goal)
            return
        for part in goals:
            key = key_of(part)
            if key in _LOADS:
                for path in _files(part if key[0] == "." else part[1], folder):
                    self.read_file(path)
            elif key in _SETS and key[1] == 2 and part[1] in _EXAMPLE_FILES:
                self.example_files[part[1]] = _files(part[-1], folder)
            elif key in _SETS:
                self._set(part[1], part[2] if key[1] == 2 else "false" if key[0] == "unset" else "true")
            elif key not in _NEEDLESS:
                self._declare(part)

    def _declare(self, goal: Term) -> None:
        key = key_of(goal)
        if key in _MODES:
            self.modes[key[0]].append(Mode.of(goal[1], goal[2]))
        elif key in _MARKS:
            keys = [_indicator(item) for item in _items(goal[1])]
            self._marked[key[0]].update(keys)
            for named in keys if key[0] == "dynamic" else ():
                self.program.make_dynamic(named)
        elif key == ("determination", 2):
            self._determinations.setdefault(_indicator(goal[1]), []).append(_indicator(goal[2]))
        elif key in _SECTIONS:
            self._section = self._listed.get(goal)
        elif key == ("op", 3):
            for name in _items(goal[3]):
                self.operators.declare(goal[1], goal[2], name)
        else:
            self._run(goal)

    def _set(self, name: Term, value: Term) -> None:
        if type(name) is str and name in NAMES:
            self.settings = self.settings.set(name, value)
        else:
            self._notes.append(f"The setting {term_text(name)} is not supported, and has no effect.")

    def _run(self, goal: Term) -> None:
        prover = Prover(self.program, seed=self.settings.seed)
        if not prover.holds(goal):
            why = "hit a bound" if prover.bound_hit else "failed"
            if prover.undefined:
                why = f"is not supported: nothing defines {listing(map(key_text, sorted(prover.undefined)))}"
            self._notes.append(f"The directive {term_text(goal)[:80]} {why}.")

    def task(self, positives: Iterable[Term] = (), negatives: Iterable[Term] = ()) -> Task:
        """The task that has been read, with these examples too. In Progol, facts of a target are examples."""
        if self._branches:
            raise DiavError("an if/1 is never closed. Add `:- endif.` after what it governs.")
        positives = [*positives, *self._listed["begin_in_pos"]]
        negatives = [*negatives, *self._listed["begin_in_neg"]]
        wanted = {*self._determinations, *map(key_of, positives)}
        heads = [*self.modes["modeh"], *(mode for mode in self.modes["mode"] if mode.key in wanted)]
        targets = list(dict.fromkeys(mode.key for mode in heads))
        clause_examples: list[Clause] = []
        for key in targets if self.settings.dialect == "progol" else ():
            positives += self.program.facts(key)
            clause_examples += self.program.rules(key)
            self.program.define(key, self.program.rules(key))
        constraints: list[Term] = []
        for goal in self._denials:
            (negatives if key_of(goal) in targets and is_ground(goal) else constraints).append(goal)
        task = Task(
            self.program,
            tuple(heads),
            (*self.modes["modeb"], *self.modes["mode"]),
            tuple(positives),
            tuple(negatives),
            self.settings,
            self._determinations,
            tuple(clause_examples),
            tuple(constraints),
            lazy=frozenset(self._marked["lazy_evaluate"]),
            solvers=frozenset(self._marked["constraint"]),
            commutative=frozenset(self._marked["commutative"]),
        )
        notes = tuple(dict.fromkeys([*self._notes, *_lacks(task)]))
        return replace(task, notes=notes, operators=self.operators)


def _with_draws(clause: Clause) -> Clause:
    """In Progol, float/1 gives a new variable a random value. In ISO Prolog that call could only fail."""
    body = list(clause.body)
    for at, goal in enumerate(body):
        tests_variable = is_compound(goal, "float", 1) and type(goal[1]) is Var
        if tests_variable and goal[1] not in variables(("", clause.head, *body[:at])):
            body[at] = ("random", goal[1])
    return Clause(clause.head, tuple(body))


def _lacks(task: Task) -> list[str]:
    """Name what the modes call, directly or through rules, and nothing defines."""
    used = dict.fromkeys(mode for target in task.targets for mode in task.modes_for(target))

    def undefined(goals: list[Term]) -> list[Key]:
        reached = task.background.reached(conjunction(goals))
        return sorted(key for key in reached if not task.defines(key) and key not in task.targets)

    unmoded = {key for keys in task.determinations.values() for key in keys} - {mode.key for mode in used}
    lists = {
        "The modes call predicates that are not defined, and so always fail": undefined(
            [mode.atom for mode in used]
        ),
        "Negative examples or constraints call predicates that are not defined": undefined(
            list(task.constraints)
        ),
        "Determinations name predicates that have no mode, and so are not used": sorted(unmoded),
        "Examples of predicates that have no head mode are not learned from": sorted(
            set(map(key_of, (*task.positives, *task.negatives))) - set(task.targets)
        ),
    }
    return [f"{what}: {listing(map(key_text, keys))}." for what, keys in lists.items() if keys]


def _items(term: Term) -> list[Term]:
    return list_parts(term)[0] or list(conjuncts(term))


def _indicator(term: Term) -> Key:
    if not (is_compound(term, "/", 2) and type(term[1]) is str and type(term[2]) is int):
        raise DiavError(f"{term_text(term)} must be a name and an arity, such as parent/2.")
    return term[1], term[2]


def _files(names: Term, folder: Path) -> list[Path]:
    paths = []
    for name in _items(names):
        if is_compound(name, "library", 1):
            continue
        path = folder / (name if type(name) is str else term_text(name))
        found = [option for option in (f"{path}.pl", path) if os.path.isfile(option)]
        if not found:
            raise DiavError(f"loads {term_text(name)}, but there is no file {f'{path}.pl'!r}. Put it there.")
        paths.append(Path(found[0]))
    return paths


@refusing_deep_terms()
def read_task(path: FilePath, train: FilePath | None = None, test: FilePath | None = None) -> Task:
    """The task in a Progol file, or in Aleph's STEM.b with STEM.f and STEM.n.

    `train` names examples to use in place of the task's own, and `test` those to test on.
    """
    name = os.fspath(path)
    if not os.path.isfile(name):
        name = next((name + suffix for suffix in (".b", ".pl") if os.path.isfile(name + suffix)), name)
    is_aleph = name.lower().endswith((".b", ".f", ".n"))
    text = read_text(first := beside(name[:-2], "b") if name.lower().endswith((".f", ".n")) else name)
    builder = TaskBuilder("aleph" if is_aleph or _ALEPH_SIGN.search(text) else "progol")
    builder.read_file(Path(first), text)

    def examples(use: str, stem: FilePath | None, default: str | None) -> tuple[list[Term], list[Term]]:
        files = [builder.example_files.get(f"{use}_{sign}", []) for sign in ("pos", "neg")]
        if stem is None and (any(files) or default is None):
            return example_pair(files[0], files[1], builder.operators)
        return read_examples(stem or default or "", builder.operators)

    given = examples("train", train, name[:-2] if is_aleph else None)
    with located(first):
        task, tests = builder.task(*given), examples("test", test, None)
    if train is not None:
        task = replace(task, positives=tuple(given[0]), negatives=tuple(given[1]))
    return replace(task, test_positives=tuple(tests[0]), test_negatives=tuple(tests[1]))
