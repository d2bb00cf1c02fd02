"""Graphs from a table or a data frame: a row for each molecule, or a row for each edge."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from diav.core.errors import DiavError, listing
from diav.formats.cells import BLANK, cells_in
from diav.formats.sheet import Sheet, choose
from diav.formats.table import read_sheet
from diav.graphs.collection import EDGE, VERTEX, Builder, Collection
from diav.graphs.molecules import Entry, from_molecules
from diav.jit.progress import report

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"))


class _Table:
    """Columns of words, found by name in any letter case."""

    def __init__(self, sheet: Sheet) -> None:
        self.columns = sheet.fields
        self.size, self.line_of = len(sheet), sheet.line_of

    def find(self, pattern: str) -> str | None:
        return next((name for name in self.columns if re.fullmatch(pattern, name.strip(), re.I)), None)

    def words(self, pattern: str, chosen: str | None = None) -> list[str]:
        """The cells of the chosen column, or else of the first whose name fits. With none, they are empty."""
        name = choose(chosen, list(self.columns)) if chosen else self.find(pattern)
        if name is None or chosen == "":
            return [""] * self.size
        return [
            "" if cell in BLANK else cell for cell in cells_in(self.columns[name]).tidied().rows_as_text()
        ]


def from_table(
    source: Any, data: bytes | None, target: str | None, edge_label: str | None, undirected: bool
) -> Collection:
    """The graphs of a frame, or of a file with this content."""
    table = _Table(read_sheet(source, header=True, data=data))
    classes = table.words("class", target or None)
    if table.find(".*smiles.*"):
        return from_molecules(_molecules(table, classes))
    for near, far in _ENDS:
        if table.find(near) and table.find(far):
            return _edges(table, near, far, classes, edge_label, not undirected)
    raise DiavError(
        f"the table's columns ({listing(table.columns, 6)}) hold no graphs. "
        "Name one `smiles` for molecules, or two `source` and `target` for edges."
    )


def _molecules(table: _Table, classes: list[str]) -> Iterator[Entry]:
    smiles = table.words("smiles" if table.find("smiles") else ".*smiles.*")
    for row, (molecule, name) in enumerate(zip(smiles, table.words(r"(.*[\W_])?(name|id)"), strict=True)):
        yield Entry(molecule, partial(table.line_of, row), name, classes[row])


def _edges(
    table: _Table, near: str, far: str, classes: list[str], edge_label: str | None, directed: bool
) -> Collection:
    """A vertex takes its label from the first row that names it, and a graph its class."""
    ends = [(table.words(end), table.words(rf"{end}[\W_]?(label|type)")) for end in (near, far)]
    labels, names = table.words("label|type|relation", edge_label), table.words(r"graph([\W_]?id)?")
    builder, numbers, known = Builder(), dict[str, int](), dict[tuple[str, str], str]()
    for row, name in enumerate(names):
        if not row & 0xFFFF:
            report("Reading edges", row / table.size)
        if (number := numbers.setdefault(name, len(numbers))) == len(builder.signs):
            builder.open(name=name, label=classes[row])
        builder.current, fault = number, None
        for keys, kinds in ends:
            if (name, key := keys[row]) not in known:
                builder.vertex(key, known.setdefault((name, key), kinds[row] or VERTEX))
            if not key:
                fault = f"the edge lacks an end. Fill in `{near}` and `{far}`."
            elif kinds[row] not in ("", known[name, key]):
                fault = f"the vertex {key!r} had another label before. Give it the same in every row."
        if classes[row] not in ("", builder.classes[number]):
            fault = "the graph had another class before. Tell graphs apart with a column `graph`."
        if fault:
            raise DiavError(fault, line=table.line_of(row))
        builder.edge(ends[0][0][row], ends[1][0][row], labels[row] or EDGE, directed)
    return builder.finish()
