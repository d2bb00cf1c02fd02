"""C4.5's pair of files: `.names` declares the classes and attributes, and `.data` or `.test` has the rows.

Of C5.0's additions, a class given by its attribute's name, `label`, `date` and `[ordered]` are read.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.errors import DiavError
from diav.core.examples import Origin
from diav.formats import infer
from diav.formats.cells import Cells, Field, Untyped, cells_in, distinct_names
from diav.formats.dates import has_times
from diav.formats.files import read_bytes
from diav.formats.join import joined_rows
from diav.formats.sheet import Hints, Sheet, at_lines
from diav.formats.split import Dialect, rows_of, split
from diav.formats.text import decode

NAMES_ENDINGS = (".c45-names", ".names")
_DIALECT = Dialect(quote=None, escape="\\")
_LEFT_OUT = {"ignore": "ignored", "label": "id"}
_UNLISTED = r"ignore|label|date|time|timestamp|discrete( [0-9]+)?"
_HIDDEN = 0xF0000
"""Escaped ASCII characters move to this private plane while the punctuation is parsed."""


@dataclass(frozen=True)
class Names:
    """A `.names` file: each column's values or type, in the order of the rows' cells."""

    columns: dict[str, list[str]]
    target: str


def parse_names(text: str) -> Names | None:
    """The declarations, or `None` if the text is something else. Many `.names` files are prose."""
    text = re.sub(r"\\([ -~])", lambda match: chr(_HIDDEN + ord(match[1])), "\n".join(text.splitlines()))
    text = re.sub(r"\|.*", "", text)
    # A period ends an entry. It is often forgotten, so a line that declares a name starts one too.
    entries = [entry for entry in re.split(r"\.(?!\S)|\n(?=[^\n:]*:)", text) if entry.strip()]
    while entries and ":" not in entries[-1]:
        entries.pop()
    if len(entries) < 2 or ":" in entries[0] or any(entry.count(":") != 1 for entry in entries[1:]):
        return None
    names, values = zip(*(entry.split(":") for entry in entries[1:]), strict=True)
    columns = dict(zip(distinct_names(map(_word, names)), map(_words, values), strict=True))
    classes = _words(entries[0])
    if len(classes) == 1 and classes[0] in columns:
        return Names(columns, classes[0])
    if len(classes) == 1 and not any(len(words) > 1 or words == ["continuous"] for words in columns.values()):
        return None
    target = distinct_names([*columns, "class"])[-1]
    return Names({**columns, target: classes}, target)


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
    declared = dict(names.columns)
    _, first = next(rows_of(data, _DIALECT), (0, []))
    if hints.like and len(first) == len(declared) - 1:
        del declared[names.target]
    columns, line_of = split(data, _DIALECT, len(declared))
    if isinstance(last := columns[-1], Cells):
        values = set(list(declared.values())[-1])
        columns[-1] = last.respelled(
            word if word in values else word.removesuffix(".").strip() for word in last.words
        )
    with at_lines(line_of):
        fields = dict(zip(declared, map(_field, declared, declared.values(), columns), strict=True))
    left_out = {
        name: _LEFT_OUT[words[0]] for name, words in declared.items() if words in (["ignore"], ["label"])
    }
    target = names.target if names.target in fields else None
    return Sheet(fields, Origin(left_out=left_out), declared_target=target, line_of=line_of)


def _field(name: str, values: list[str], source: Untyped) -> Field:
    if values == ["continuous"]:
        return infer.declared_numbers(name, source)
    cells = cells_in(source)
    if not values or (len(values) == 1 and re.fullmatch(_UNLISTED, values[0])):
        return infer.labels(name, cells)[0] if values[:1] and values[0].startswith("discrete") else cells
    if values[0].startswith("[ordered]"):
        first = values[0].removeprefix("[ordered]").strip()
        return infer.declared_words(name, cells, [first, *values[1:]], Kind.ORDERED)
    return infer.declared_words(name, cells, values)


def _escaped(text: str) -> str:
    if text in infer.BLANK or not text.isprintable() or text != text.strip():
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
        return f"{_escaped(column.name)}: {listed or 'discrete 2'}.\n"

    *attributes, target = columns
    return f"{values(target)}. | {' '.join(target.name.split())}\n\n" + "".join(map(declaration, attributes))


def data_text(columns: Sequence[Column]) -> Iterator[str]:
    """The `.data` file, in pieces."""
    return joined_rows([*columns[:-1], columns[-1].discrete()], _escaped, gap="?")
