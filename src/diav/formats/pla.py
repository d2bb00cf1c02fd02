"""Berkeley PLA files, as the manual page espresso(5) defines them."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, count_text, listing, located, plural, unknown
from diav.core.examples import Examples, Origin
from diav.core.formula import Cubes
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import MISSING, Vocabulary
from diav.formats.files import FilePath, source_name
from diav.formats.text import read_text

MOST_LEVELS = 100_000
MOST_ROWS = 1 << 22
_BITS = ("0", "1")
_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_PLANES = {"f": b"14", "d": b"-2", "r": b"0"}
"""The output symbols that put a term in the on-set, the don't-care set and the off-set."""
_IGNORED = (".phase", ".pair", ".model", ".name")


@dataclass(frozen=True, eq=False)
class Pla:
    """Functions of the same inputs. An output is given by name or position, and is by default the last."""

    space: Space
    outputs: tuple[str, ...]
    cubes: NDArray[np.bool_]
    symbols: NDArray[np.uint8]
    """Each term's character for each output."""
    type: str
    named: bool
    """Whether the file names its inputs."""

    def sides(self, output: str | int | None = None) -> tuple[Concept, Concept]:
        """The cells where an output is 1, and those where it is 0."""
        name = self.output(output)
        column = self.symbols[:, self.outputs.index(name)]
        on, free, off = (
            Concept(self.space, Cubes(self.cubes[np.isin(column, [*symbols]) & (plane in self.type)]))
            for plane, symbols in _PLANES.items()
        )
        if "f" in self.type and "r" in self.type and (both := (on & off) - free):
            cells = plural(both.count(), "cell")
            raise DiavError(f"{name!r} is both 1 and 0 in {cells}. Correct the terms, or use .type fd.")
        return (on if "f" in self.type else ~off) - free, (off if "r" in self.type else ~on) - free

    def concept(self, output: str | int | None = None) -> Concept:
        """The cells where an output is 1."""
        return self.sides(output)[0]

    def dont_care(self, output: str | int | None = None) -> Concept:
        """The cells where an output may be either."""
        on, off = self.sides(output)
        return ~(on | off)

    def output(self, choice: str | int | None) -> str:
        """The name of an output. Positions count the inputs first, as in the file's table."""
        if choice is None:
            return self.outputs[-1]
        if (found := Vocabulary(self.outputs).find(str(choice))) is not None:
            return self.outputs[found]
        if re.fullmatch("[0-9]{1,9}", str(choice)) and 0 < int(choice) - len(self.space) <= len(self.outputs):
            return self.outputs[int(choice) - len(self.space) - 1]
        raise unknown("an output", str(choice), self.outputs)

    def examples(self, output: str | int | None = None) -> Examples:
        """A row for each cell where an output is 0 or 1."""
        sides = self.sides(output)
        if self.space.n_cells <= MOST_ROWS:
            on, off = (side.flags() for side in sides)
            offsets = np.arange(self.space.n_cells, dtype=np.int32)
            levels = (
                offsets // stride % size
                for stride, size in zip(self.space.strides, self.space.sizes, strict=True)
            )
        else:
            cells = self._listed_cells()
            on, off = (side.holds(cells) for side in sides)
            levels = (column for column in cells.T)
        name, listed = self.output(output), on | off
        columns = tuple(Column.at_levels(a, own[listed]) for a, own in zip(self.space, levels, strict=True))
        others = [other for other in self.outputs if other != name]
        notes = (f"The other outputs are {listing(others)}. Choose one with --target.",) * bool(others)
        return Examples(
            columns, Column.from_codes(name, _BITS, on[listed]), origin=Origin(notes=notes, declared=True)
        )

    def _listed_cells(self) -> NDArray[np.intp]:
        """The cells of the terms, in a space too large to go through."""
        counts = np.add.reduceat(
            self.cubes, [part.start for part in self.space.parts], axis=1, dtype=np.int32
        )
        most = min(MOST_ROWS, (1 << 27) // len(self.space))
        if not {"f", "r"} <= set(self.type) or counts.prod(axis=1, dtype=np.float64).sum() > most:
            raise DiavError(
                f"as a table it has more than {most:,} rows, of {count_text(self.space.n_cells)} cells. "
                "Minimise it with `diav concept`, or list just the examples under .type fr."
            )
        terms = np.arange(len(self.cubes))
        columns: list[NDArray[np.intp]] = []
        for part in self.space.parts:
            rows, levels = np.nonzero(self.cubes[terms, part])
            if len(rows) != len(terms) or (rows != np.arange(len(rows))).any():
                terms, columns = terms[rows], [column[rows] for column in columns]
            columns.append(levels)
        return np.unique(np.column_stack(columns), axis=0)

    def within(self, space: Space) -> "Pla":
        """The same functions in a known space, cut as their bands are. Unnamed inputs go by position."""
        if space == self.space:
            return self
        if not self.named and len(space) != len(self.space):
            raise DiavError(
                f"it has {len(self.space)} inputs for {len(space)} attributes. Name them with .ilb."
            )
        if self.named:
            from diav.formats.in_space import banded, with_attributes

            labels = {a.name: Column.from_words(a.name, a.values) for a in self.space}
            space = with_attributes(space, banded(space, labels))
        cubes = np.ones((len(self.cubes), sum(space.sizes)), bool)
        for at, (own, part) in enumerate(zip(self.space, self.space.parts, strict=True)):
            index = space.index(own.name) if self.named else at
            theirs = space.attributes[index]
            numbered = own.values == tuple(map(str, range(own.size)))
            by_position = numbered and own.size == theirs.size and set(own.values) != set(theirs.labels)
            levels = list(range(own.size) if by_position else map(theirs.level, own.values))
            flags = cubes[:, space.parts[index]]
            flags[~self.cubes[:, part].all(axis=1)] = False
            flags[:, levels] = self.cubes[:, part]
        return Pla(space, self.outputs, cubes, self.symbols, self.type, True)


def is_pla(text: str) -> bool:
    """Whether the first line that is no comment is a PLA's keyword."""
    return bool(re.match(r"(?:\s|#[^\r\n]*+)*+\.(?:i|o|mv|type|model|name)[ \t]+\w", text, re.IGNORECASE))


def read_pla(path: FilePath) -> Pla:
    """Read a PLA file of type f, fd, fr, fdr, r or dr, with binary or many-valued inputs."""
    with located(source_name(path)):
        return parse_pla(read_text(path))


def parse_pla(text: str) -> Pla:
    """The functions in a PLA file's text."""
    head, terms, ended = _Head(), [], False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        if ended:
            raise DiavError("there is more after .e, which ends a PLA. Move .e to the end.", line=number)
        if not (ended := words[0].lower() in (".e", ".end")):
            if words[0].startswith("."):
                head.read(words[0].lower(), words[1:], number)
            else:
                terms.append((number, "".join(words).replace("|", "")))
    space, outputs = head.space(), head.outputs()
    if set(outputs) & set(space.names) or len(set(outputs)) < len(outputs):
        raise DiavError("an output has the name of an input or of another output. Rename it in .ob.")
    binary, width = head.binary, head.binary + sum(head.sizes)
    symbols = _symbols(terms, binary, width, len(outputs))
    if head.terms > len(symbols) and not ended:
        raise DiavError(
            f".p promises {head.terms} terms, but the file ends after {len(symbols)}. Is it cut off?"
        )
    pairs = np.stack([symbols[:, :binary] != ord("1"), symbols[:, :binary] != ord("0")], axis=2)
    cubes = np.hstack([pairs.reshape(len(symbols), 2 * binary), symbols[:, binary:width] == ord("1")])
    named = bool(head.inputs) or any("=" in labels[0] for labels in head.labels.values() if labels)
    return Pla(space, outputs, cubes, symbols[:, width:], head.type, named)


def _symbols(lines: list[tuple[int, str]], binary: int, width: int, outputs: int) -> NDArray[np.uint8]:
    """The characters of each term, which may run over several lines."""
    pattern = re.compile(f"[-012]{{{binary}}}[01]{{{width - binary}}}[-0-4~]{{{outputs}}}")
    terms, term, first = [], "", 0
    for at, (number, piece) in enumerate(lines, 1):
        term, first = term + piece, first if term else number
        if len(term) >= width + outputs or at == len(lines):
            if not pattern.fullmatch(term):
                raise DiavError(
                    f"a term needs {plural(width, 'input symbol')} and {plural(outputs, 'output symbol')}, "
                    "each 0, 1 or - (in a many-valued input, 0 or 1). Correct it, or .i and .o.",
                    line=first,
                )
            terms.append(term)
            term = ""
    return np.frombuffer("".join(terms).encode(), np.uint8).reshape(len(terms), width + outputs)


@dataclass
class _Head:
    """What the keywords have declared."""

    binary: int = 0
    sizes: list[int] = field(default_factory=list)
    """Of the many-valued inputs."""
    n_outputs: int = 0
    terms: int = 0
    type: str = "fd"
    inputs: list[str] = field(default_factory=list)
    output_names: list[str] = field(default_factory=list)
    labels: dict[int, list[str]] = field(default_factory=dict)

    def read(self, keyword: str, words: list[str], line: int) -> None:
        try:
            self._read(keyword, words)
        except ValueError as error:
            said = (
                error.message
                if isinstance(error, DiavError)
                else f"{keyword} has the wrong numbers. Correct them."
            )
            raise DiavError(said, line=line) from None

    def _read(self, keyword: str, words: list[str]) -> None:
        if keyword == ".i":
            [self.binary] = _numbers(words)
        elif keyword == ".o":
            [self.n_outputs] = _numbers(words)
        elif keyword == ".p":
            [self.terms] = map(int, words)
        elif keyword == ".mv":
            count, self.binary, *self.sizes, self.n_outputs = _numbers(words)
            if count != self.binary + len(self.sizes) + 1 or 0 in self.sizes:
                raise ValueError
        elif keyword == ".type":
            if (name := " ".join(words).lower()) not in _TYPES:
                raise unknown("a type of PLA", name, _TYPES)
            self.type = name
        elif keyword == ".ilb":
            self.inputs = words
        elif keyword == ".ob":
            self.output_names = words
        elif keyword == ".label":
            variable, *labels = words
            self.labels[int(variable.removeprefix("var="))] = labels
        elif keyword not in _IGNORED:
            raise unknown(
                "a keyword that diav reads",
                keyword,
                [".i", ".o", ".mv", ".ilb", ".ob", ".label", ".type", ".p", ".e"],
            )

    def space(self) -> Space:
        if not self.n_outputs or not (self.binary or self.sizes):
            raise DiavError("a PLA must declare its inputs and outputs. Add .i and .o, or .mv.")
        names = _names(".ilb", self.inputs, [f"x{at}" for at in range(self.binary)])
        attributes = [Attribute(name, _BITS) for name in names]
        for at, size in enumerate(self.sizes, self.binary):
            labels = self.labels.get(at, [])
            # The format has no name for a many-valued input, so it may stand in each label: colour=red.
            owners, marks, values = zip(*(label.partition("=") for label in labels or [""]), strict=True)
            named = len(set(owners)) == 1 and all(marks)
            known = _names(f".label var={at}", list(values) if named else labels, list(map(str, range(size))))
            attributes.append(Attribute(unquote(owners[0]) if named else f"x{at}", known))
        return Space(tuple(attributes))

    def outputs(self) -> tuple[str, ...]:
        given = self.output_names or self.labels.get(self.binary + len(self.sizes), [])
        return _names(
            ".ob", given, [f"y{at}" for at in range(self.n_outputs)] if self.n_outputs > 1 else ["y"]
        )


def _numbers(words: list[str]) -> list[int]:
    numbers = list(map(int, words))
    if min(numbers) < 0 or sum(numbers) > MOST_LEVELS:
        raise DiavError(f"sizes must not be negative, nor add up to more than {MOST_LEVELS:,}. Correct them.")
    return numbers


def _names(keyword: str, given: list[str], made: list[str]) -> tuple[str, ...]:
    if given and len(given) != len(made):
        raise DiavError(f"{keyword} has {plural(len(given), 'name')}. Give {len(made)}.")
    return tuple(map(unquote, given or made))


def pla_text(space: Space, rules: list[Rule], output: str) -> str:
    """Rules as the terms of one output. Inputs are binary up to the first whose values are not 0 and 1."""
    if "" in space.names:
        raise DiavError("a PLA cannot hold the text '' as a name. Save as .rules instead.")
    if any(attribute.missing and MISSING in attribute.values for attribute in space):
        raise DiavError(f"a PLA cannot hold the text {MISSING!r} beside missing values. Save as .rules.")
    binary = next((at for at, attribute in enumerate(space) if attribute.labels != _BITS), len(space))
    sizes = " ".join(map(str, space.sizes[binary:]))
    lines = [f".mv {len(space) + 1} {binary} {sizes} 1"] if sizes else [f".i {binary}", ".o 1"]
    lines += [".ilb " + " ".join(map(_word, space.names[:binary]))] * bool(binary) + [f".ob {_word(output)}"]
    for at, attribute in enumerate(space.attributes[binary:], binary):
        labels = (f"{_word(attribute.name)}={_word(label)}" for label in attribute.labels)
        lines.append(f".label var={at} {' '.join(labels)}")
    lines.append(f".p {len(rules)}")
    for cube in space.cubes(rules).astype(np.uint8):
        bits = "".join("?01-"[low + 2 * high] for low, high in cube[: 2 * binary].reshape(-1, 2).tolist())
        sets = ((cube[part] + ord("0")).tobytes().decode() for part in space.parts[binary:])
        lines.append(" ".join([bits, *sets, "1"]).lstrip())
    return "\n".join([*lines, ".e", ""])


def _word(text: str) -> str:
    """Text with no space, and nothing that the format gives a meaning."""
    return "".join(c if c.isprintable() and c not in " #%=" else quote(c, errors="replace") for c in text)
