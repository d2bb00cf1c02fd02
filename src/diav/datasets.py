"""Classic learning problems, generated from their definitions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.condition import Condition
from diav.core.errors import DiavError
from diav.core.examples import NEGATIVE, POSITIVE, Examples, Origin
from diav.core.rule import Rule
from diav.core.space import Space

_SHAPES = ("round", "square", "octagonal")
_ROBOT_VALUES = (
    _SHAPES,
    _SHAPES,
    ("yes", "no"),
    ("sword", "balloon", "flag"),
    ("red", "green", "blue", "yellow"),
    ("yes", "no"),
)
_MONK_NAMES = ("head_shape", "body_shape", "is_smiling", "holding", "jacket_color", "has_tie")
_MONK_JACKETS = ("red", "yellow", "green", "blue")
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@dataclass(frozen=True)
class Problem:
    """Examples, and the rules that truly describe their first class, such as `Positive`.

    Without noise the examples are definitions (`Origin.declared`), and with it a sample.
    """

    examples: Examples
    rules: tuple[Rule, ...]

    @property
    def space(self) -> Space:
        """The space of the examples."""
        return self.examples.space

    @property
    def concept(self) -> Concept:
        """The true concept."""
        return self.space.concept(self.rules)


def robots() -> Space:
    """The Robots space of J. Wnek's *DIAV 2.0 User Manual* (George Mason University, 1995).

    Its attributes are head shape, body shape, smiling, holding, jacket colour and tie.
    """
    return Space.of(dict(zip(("hs", "bs", "sm", "ho", "jc", "ti"), _ROBOT_VALUES, strict=True)), "Robots")


def robots_problem() -> Problem:
    """The target concept and the 16 training examples of the DIAV manual's section 7."""
    positives = [
        "round round yes sword red no",
        "round square yes sword red yes",
        "round octagonal yes balloon red yes",
        "square square yes balloon red yes",
        "square square no balloon green yes",
    ]
    negatives = [
        "round octagonal yes sword yellow no",
        "square octagonal yes sword yellow no",
        "octagonal square no sword green no",
        "octagonal round yes sword blue yes",
        "octagonal octagonal no balloon green no",
        "octagonal round no balloon blue no",
        "octagonal square yes flag red no",
        "octagonal round no flag green no",
        "round octagonal no flag blue yes",
        "round octagonal no flag green yes",
        "square round yes flag yellow yes",
    ]
    examples = Examples.from_classes(robots(), {POSITIVE: positives, NEGATIVE: negatives})
    return Problem(examples, (Rule.parse("[hs=round][jc=red]"), Rule.parse("[hs=square][ho=balloon]")))


def monks(problem: int, sample: int | None = None, noise: float = 0.0, seed: int = 0) -> Problem:
    """A MONK's problem (S. Thrun et al., *The MONK's Problems*, Carnegie Mellon University, 1991).

    The examples are all 432 robots, or a random `sample` of them. `noise` is the chance that an
    example has the wrong class. Attributes and values stand in the order of the published files.
    """
    values = (*_ROBOT_VALUES[:4], _MONK_JACKETS, _ROBOT_VALUES[5])
    space = Space.of(dict(zip(_MONK_NAMES, values, strict=True)), f"MONK-{problem}")
    rules = _monk_rules(problem, space)
    random = np.random.default_rng(seed)
    offsets = np.arange(space.n_cells)
    if sample is not None:
        if not 0 < sample <= space.n_cells:
            raise DiavError(f"sample must be from 1 to {space.n_cells}, not {sample}.")
        offsets = np.sort(random.choice(offsets, sample, replace=False))
    return _labelled(Examples.from_cells(space, space.cells_at(offsets)), rules, noise, random)


def _monk_rules(problem: int, space: Space) -> list[Rule]:
    if problem == 1:
        texts = [*(f"[head_shape={shape}][body_shape={shape}]" for shape in _SHAPES), "[jacket_color=red]"]
    elif problem == 2:
        texts = [
            "".join(f"[{a.name}{'=' if a in pair else '<>'}{a.values[0]}]" for a in space)
            for pair in combinations(space, 2)
        ]
    elif problem == 3:
        texts = ["[jacket_color=green][holding=sword]", "[jacket_color<>blue][body_shape<>octagonal]"]
    else:
        raise DiavError(f"the MONK's problems are 1, 2 and 3, not {problem!r}.")
    return [Rule.parse(text, space) for text in texts]


def tic_tac_toe() -> Problem:
    """The 958 boards on which a game can end, `Positive` where x, who starts, has won.

    After D. W. Aha's Tic-Tac-Toe Endgame data (UCI Machine Learning Repository, 1991); `b` is blank.
    """
    names = [
        f"{row}_{column}" for row in ("top", "middle", "bottom") for column in ("left", "middle", "right")
    ]
    space = Space.of(dict.fromkeys(names, "xob"), "Tic-tac-toe")
    cells = sorted(space.cell(list(board)) for board in _endings("b" * 9, "x", set()))
    rules = [Rule(tuple(Condition(names[square], "=", ("x",)) for square in line)) for line in _LINES]
    return _labelled(Examples.from_cells(space, cells), rules, 0.0, np.random.default_rng(0))


def _endings(board: str, player: str, seen: set[str]) -> Iterator[str]:
    if board in seen:
        return
    seen.add(board)
    if "b" not in board or any(board[a] == board[b] == board[c] != "b" for a, b, c in _LINES):
        yield board
        return
    for square, mark in enumerate(board):
        if mark == "b":
            yield from _endings(board[:square] + player + board[square + 1 :], "xo".replace(player, ""), seen)


def planted(
    rows: int, seed: int = 0, attributes: int = 30, rules: int = 10, values: int = 3, noise: float = 0.05
) -> Problem:
    """Uniformly random rows, classed by random rules of three and four conditions in turn.

    `noise` is the chance that a row has the wrong class. The rules do not depend on `rows`.
    """
    if rows < 1 or attributes < 4 or rules < 1 or values < 2:
        raise DiavError("a planted table needs at least 1 row, 4 attributes, 1 rule and 2 values.")
    words = [f"v{value}" for value in range(values)]
    space = Space.of({f"a{index}": words for index in range(attributes)}, "Planted")
    random = np.random.default_rng(seed)
    truth = []
    for number in range(rules):
        tested = np.sort(random.permutation(attributes)[: 3 + number % 2])
        truth.append(
            Rule(tuple(Condition(space.names[at], "=", (words[random.integers(values)],)) for at in tested))
        )
    columns = tuple(Column.at_levels(attribute, random.integers(values, size=rows)) for attribute in space)
    return _labelled(Examples(columns, name=space.name), truth, noise, random)


def flag_runs(seed: int = 0, runs: int = 300, flaky: int = 3) -> Problem:
    """Test runs over 12 flags, whose `result` is `fail` for two planted causes and `pass` otherwise.

    No run has both `f7` and `f8` set, and `flaky` runs have the wrong result.
    """
    if not 0 <= flaky <= runs or runs < 1:
        raise DiavError(f"there must be at least 1 run, and from 0 to {runs} flaky ones.")
    space = Space.of({f"f{index}": range(2) for index in range(12)}, "Flag runs")
    random = np.random.default_rng(seed)
    cells = space.cells_at(np.arange(space.n_cells))
    examples = Examples.from_cells(space, random.choice(cells[cells[:, 7] & cells[:, 8] == 0], runs))
    causes = tuple(Rule.parse(text, space) for text in ("[f0=1][f1=1][f2=0]", "[f3=1][f4=1][f5=0][f6=1]"))
    fails = causes[0].covers(examples) | causes[1].covers(examples)
    wrong = random.permutation(runs) < flaky
    target = Column.from_codes("result", ("fail", "pass"), fails == wrong)
    return Problem(replace(examples, target=target, origin=Origin(declared=not flaky)), causes)


def _labelled(examples: Examples, rules: list[Rule], noise: float, random: np.random.Generator) -> Problem:
    if not 0 <= noise <= 1:
        raise DiavError(f"noise is a share from 0 to 1, not {noise}.")
    inside: NDArray[np.bool_] = np.any([rule.covers(examples) for rule in rules], axis=0)
    negative = inside == (random.random(len(examples)) < noise)
    target = Column.from_codes("class", (POSITIVE, NEGATIVE), negative)
    return Problem(replace(examples, target=target, origin=Origin(declared=not noise)), tuple(rules))
