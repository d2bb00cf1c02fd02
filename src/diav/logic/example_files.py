"""Files that hold only examples: Aleph's `.f` and `.n`, or a Progol file of facts and denials."""

import os
from collections.abc import Iterable
from pathlib import Path

from diav.core.errors import DiavError, located
from diav.formats.files import FilePath
from diav.formats.text import read_text
from diav.jit.progress import report
from diav.logic.operators import Operators, task_operators
from diav.logic.reader import Reader
from diav.logic.terms import Term, is_callable, is_compound, is_ground, key_of

SPECIAL = frozenset((":-", "?-", "-->"))
"""The names of terms that are no facts."""


def example(term: Term) -> Term:
    """A term that must be an example."""
    if not is_callable(term) or key_of(term)[0] in SPECIAL or not is_ground(term):
        raise DiavError("an example is a fact without variables. Quote a name that starts with a capital.")
    return term


def beside(stem: str, ending: str) -> str:
    """The file with a stem and an ending, which may be in capitals."""
    usual, capital = f"{stem}.{ending}", f"{stem}.{ending.upper()}"
    return capital if os.path.isfile(capital) and not os.path.isfile(usual) else usual


def _examples_in(paths: Iterable[Path], operators: Operators) -> tuple[list[Term], list[Term]]:
    """The facts of some files, and their headless clauses."""
    stated: list[Term] = []
    denied: list[Term] = []
    for path in paths:
        reader = Reader(read_text(path), os.fspath(path), operators)
        try:
            for count, term in enumerate(reader, 1):
                atom = term[1] if is_compound(term, ":-", 1) else term
                (stated if atom is term else denied).append(example(atom))
                if not count & 0xFFFF:
                    report("Reading examples")
        except DiavError:
            with located(reader.source, reader.line):
                raise
    return stated, denied


def example_pair(
    positive: Iterable[Path], negative: Iterable[Path], operators: Operators
) -> tuple[list[Term], list[Term]]:
    """The positives and the negatives of some files."""
    positives, denied = _examples_in(positive, operators)
    return positives, [*denied, *(atom for part in _examples_in(negative, operators) for atom in part)]


def read_examples(stem: FilePath, operators: Operators | None = None) -> tuple[list[Term], list[Term]]:
    """The positives in STEM.f and the negatives in STEM.n, or both from a Progol file of examples."""
    name = os.fspath(stem)
    name = name[:-2] if name.lower().endswith((".f", ".n")) else name
    found = [option for option in (beside(name, "f"), beside(name, "pl"), name) if os.path.isfile(option)]
    negative = [Path(path)] if os.path.isfile(path := beside(name, "n")) else []
    return example_pair([Path(found[0] if found else f"{name}.f")], negative, operators or task_operators())
