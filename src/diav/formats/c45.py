"""C4.5's pair of files: `.names` declares the classes and attributes, and `.data` or `.test` has the rows.

Of C5.0's additions, these are read: a class given by its attribute's name, `label`, dates and times,
`[ordered]`, `case weight`, and `attributes included` or `excluded`. A formula (`:=`) is not computed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.errors import DiavError, listing
from diav.core.examples import Origin
from diav.core.moments import has_times
from diav.formats.cells import BLANK, Cells, Field, Written, distinct_names
from diav.formats.declared import declared_numbers, declared_words
from diav.formats.files import read_bytes
from diav.formats.join import joined_rows
from diav.formats.sheet import Hints, Sheet, at_lines
from diav.formats.split import Dialect, rows_of, split
from diav.formats.stray_rows import blank_rows, without_rows
from diav.formats.text import decode
from diav.formats.word_inference import file_words

NAMES_ENDINGS = (".c45-names", ".names")
_DIALECT = Dialect(quote=None, escape="\\")
_LEFT_OUT = {"ignore": "ignored", "label": "id"}
_WEIGHT = "case weight"
_UNLISTED = r"ignore|label|date|time|timestamp|discrete( [0-9]+)?"
_HIDDEN = 0xF0000
"""Escaped ASCII characters move to this private plane while the punctuation is parsed."""


@dataclass(frozen=True)
class Names:
    """A `.names` file: each column's values or type, in the order of the rows' cells."""

    columns: dict[str, list[str]]
    target: str
    excluded: tuple[str, ...] = ()
    formulas: tuple[str, ...] = ()
    """The attributes that are defined from others, and so have no cells."""


def parse_names(text: str) -> Names | None:
    """The declarations, or `None` if the text is something else. Many `.names` files are prose."""
    text = re.sub(r"\\([ -~])", lambda match: chr(_HIDDEN + ord(match[1])), "\n".join(text.splitlines()))
    text = re.sub(r"\|.*", "", text)
    # A period ends an entry. It is often forgotten, so a line that declares a name starts one too.
    entries = [entry for entry in re.split(r"\.(?!\S)|\n(?=[^\n:]*:)", text) if entry.strip()]
    formulas = tuple(_word(entry.partition(":=")[0]) for entry in entries if ":=" in entry)
    entries = [entry for entry in entries if ":=" not in entry]
    while entries and ":" not in entries[-1]:
        entries.pop()
    if len(entries) < 2 or ":" in entries[0] or any(entry.count(":") != 1 for entry in entries[1:]):
        return None
    names, values = zip(*(entry.split(":") for entry in entries[1:]), strict=True)
    columns = dict(zip(distinct_names(map(_word, names)), map(_words, values), strict=True))
    included, excluded = columns.pop("attributes included", None), columns.pop("attributes excluded", [])
    classes = _words(entries[0])
    if included is not None:
        excluded = [name for name in columns if name not in (*included, *classes[:1], _WEIGHT)]
    if len(classes) == 1 and classes[0] in (*columns, *formulas):
        return Names(columns, classes[0], tuple(excluded), formulas)
    if len(classes) == 1 and not any(len(words) > 1 or words == ["continuous"] for words in columns.values()):
        return None
    target = distinct_names([*columns, "class"])[-1]
    return Names({**columns, target: classes}, target, tuple(excluded), formulas)


def _word(text: str) -> str:
    shown = {_HIDDEN + code: code for code in range(128)}
    return " ".join(text.split()).translate(shown)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in map(_word, text.split(",")) if word))


def names_beside(path: Path) -> tuple[Path, Names] | None:
    """The file that declares a file of rows, and its declarations, if there is one."""
    for ending in (*NAMES_ENDINGS, ".NAMES"):
        if (sibling := path.with_suffix(ending)).is_file():
            with suppress(DiavError):
                if names := parse_names(decode(read_bytes(sibling))):
                    return sibling, names
    return None


def data_beside(path: Path) -> Path:
    """The file of rows that goes with a `.names` file."""
    for ending in (".data", ".DATA"):
        if (sibling := path.with_suffix(ending)).is_file():
            return sibling
    raise DiavError(
        f"it describes a table, but there is no {path.stem}.data beside it. Name the file with the rows."
    )


def read_c45(data: bytes, names: Names, hints: Hints) -> Sheet:
    """Read UTF-8 rows. Rows to be predicted may lack the class."""
    if b"|" in data:
        data = re.sub(rb"(\\.)|\|[^\r\n]*", rb"\1", data)
    if names.target in names.formulas:
        raise DiavError(
            f"its class {names.target!r} is defined by a formula (:=), which diav does not compute. "
            "Give it a column of its own."
        )
    declared = dict(names.columns)
    _, first = next(rows_of(data, _DIALECT), (0, []))
    if hints.like and len(first) == len(declared) - 1:
        del declared[names.target]
    columns, line_of = split(data, _DIALECT, len(declared))
    if not hints.every_row:
        columns, line_of = without_rows(columns, line_of, blank_rows(columns))
    if isinstance(last := columns[-1], Cells) or re.search(rb"\.[ \t]*[\r\n]", data):
        values, last = set(list(declared.values())[-1]), last.cells().tidied()
        columns[-1] = last.respelled(
            word if word in values else word.removesuffix(".").strip() for word in last.items
        )
    with at_lines(line_of):
        fields = dict(zip(declared, map(_field, declared, declared.values(), columns), strict=True))
    left_out = {
        name: _LEFT_OUT[words[0]] for name, words in declared.items() if words in (["ignore"], ["label"])
    }
    left_out |= {name: "ignored" for name in names.excluded if name in fields}
    weights = None
    if declared.get(_WEIGHT) == ["continuous"] and isinstance(weight := fields[_WEIGHT], Column):
        weights, left_out[_WEIGHT] = _case_weights(weight.numbers()), "weight"
    notes = (
        [f"{listing(map(repr, names.formulas))}: a formula (:=) is not computed"] if names.formulas else []
    )
    target = names.target if names.target in fields else None
    origin = Origin(left_out=left_out, notes=tuple(notes))
    return Sheet(fields, origin, declared_target=target, weights=weights, line_of=line_of)


def _case_weights(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """As in C5.0, a case whose weight is unknown or not positive has the average one."""
    valid = np.isfinite(numbers) & (numbers > 0)
    return np.where(valid, numbers, numbers[valid].mean() if valid.any() else 1.0)


def _field(name: str, values: list[str], source: Written) -> Field:
    if values == ["continuous"]:
        return declared_numbers(name, source)
    cells = source.cells()
    if not values or (len(values) == 1 and re.fullmatch(_UNLISTED, values[0])):
        return file_words(name, cells)[0] if values[:1] and values[0].startswith("discrete") else cells
    if values[0].startswith("[ordered]"):
        first = values[0].removeprefix("[ordered]").strip()
        return declared_words(name, cells, [first, *values[1:]], Kind.ORDERED)
    return declared_words(name, cells, values)


def _escaped(text: str) -> str:
    if text in BLANK or not text.isprintable() or text != text.strip():
        raise DiavError(f"C4.5's files cannot hold the text {text!r}. Write ARFF or Parquet instead.")
    return re.sub(r"[\\,:|]|\.(?!\S)|(?<= ) ", r"\\\g<0>", text)


def names_text(columns: Sequence[Column]) -> str:
    """The `.names` file of columns that end with the class."""

    def values(column: Column) -> str:
        return ", ".join(map(_escaped, column.discrete().attribute.values))

    def declaration(column: Column) -> str:
        listed = values(column) if column.attribute.numbers is None else "continuous"
        if column.attribute.dated:
            listed = "timestamp" if has_times(column.data) else "date"
        elif column.attribute.scale is not float:
            listed = "time"
        return f"{_escaped(column.name)}: {listed or 'discrete 2'}.\n"

    *attributes, target = columns
    return f"{values(target)}. | {' '.join(target.name.split())}\n\n" + "".join(map(declaration, attributes))


def data_text(columns: Sequence[Column]) -> Iterator[str]:
    """The `.data` file, in pieces."""
    return joined_rows([*columns[:-1], columns[-1].discrete()], _escaped, gap="?")
