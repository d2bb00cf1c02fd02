"""Graphs from any file or object that holds them, recognised by content."""

import os
import re
from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from diav.core.errors import DiavError, located
from diav.formats.files import BINARY_TABLES, FilePath, read_bytes, source_name, write_text
from diav.formats.text import plain_text, read_text
from diav.graphs import molecules
from diav.graphs.collection import Collection
from diav.graphs.g_format import g_text, parse_g, parse_increments
from diav.graphs.graph import Graph, Graphs
from diav.graphs.gspan import parse_gspan
from diav.graphs.python_subdue import parse_python_subdue
from diav.graphs.tu import EDGES, read_tu

Classes = str | int | Iterable[str | int] | None

FORMATS = (
    "a .g, gSpan, JSON, GraphML, SMILES or SDF file, a table of SMILES or edges, or a TU Dortmund folder"
)

_START = r"\A(?:\s|[#%].*+)*+"
_SIGNS = {
    "graphml": r"\A\s*<(?:\?xml|graphml|!--)",
    "json": r'\A\s*(?:\[\s*[{\]]|\{\s*")',
    "gspan": _START + r"t\s",
    "sdf": r"(?m)^M  END",
    "header": _START + r"(?:.*+\n){0,9}?(?i:.*smiles|(?=.*\b(?:source|from|src)\b).*\b(?:target|to|dst)\b)",
    "g": r"(?m)^[ \t]*+(?:[vdue]\s+[0-9]|X[PN]\b)",
    "smiles": _START
    + r"(?:\[[^\s\]]+\]|Cl|Br|[BCNOPSFIbcnops*])(?:\[[^\s\]]+\]|[BCNOPSFIbcnopslr*0-9()=#$:/\\.%+-])*+(?!\S)",
}
_ENDINGS = {
    ".json": "json",
    ".graphml": "graphml",
    ".smi": "smiles",
    ".smiles": "smiles",
    ".sdf": "sdf",
    ".csv": "table",
    ".tsv": "table",
}
"""For a file whose content is too damaged to tell."""


def read_graphs(
    source: Any,
    positive: Classes = None,
    negative: Classes = None,
    *,
    target: str | None = None,
    vertex_label: str | None = None,
    edge_label: str | None = None,
    undirected: bool = False,
    need_positive: bool = True,
    data: bytes | None = None,
) -> Collection:
    """Read a path, a networkx graph, a data frame, or a sequence of graphs, RDKit molecules or SMILES.

    positive, negative: classes. With neither, all graphs are positive but those after `XN`.
    target: the column, SDF field or networkx graph attribute that holds the class.
    vertex_label, edge_label: the networkx or GraphML attributes, or the column, that hold labels.
    undirected: read a .g file's `e` edges, a table's edges and a TU folder's one-way edges, as undirected.
    need_positive: refuse a .g file with only negative examples.
    data: the file's content if that was read already, since a pipe cannot be read twice.
    """
    is_path = isinstance(source, str | os.PathLike)
    with located(source_name(source) if is_path else None):
        found = source
        if is_path:
            found = _file(source, data, target, edge_label, undirected, need_positive and not positive)
        elif len(getattr(source, "columns", ())) > 1:
            found = _table(source, None, target, edge_label, undirected)
        if not isinstance(found, Graphs):
            found = _objects(found, vertex_label, edge_label, target)
        if not isinstance(found, Collection):
            found = Collection(found.graph, found.starts, found.positive, found.names, found.vertex_ids)
        graphs: Collection = found.signed(_listed(positive), _listed(negative))
        return graphs


def _listed(classes: Classes) -> list[str]:
    if isinstance(classes, Iterable) and not isinstance(classes, str):
        return list(map(str, classes))
    return [] if classes is None else [str(classes)]


def _table(
    source: Any, data: bytes | None, target: str | None, edge_label: str | None, undirected: bool
) -> Collection:
    from diav.graphs.tables import from_table

    return from_table(source, data, target, edge_label, undirected)


def _format(text: str, ending: str) -> str | None:
    """What looks like a table's header may be a comment or a name, unless the file is named as one."""
    named = _ENDINGS.get(ending)
    kinds = [kind for kind in _SIGNS if kind != "header" or named == "table"] + ["header"] * (not named)
    return next((kind for kind in kinds if re.search(_SIGNS[kind], text)), named)


def _file(
    path: FilePath,
    data: bytes | None,
    target: str | None,
    edge_label: str | None,
    undirected: bool,
    need_positive: bool,
) -> Any:
    if os.path.isdir(path) or os.fspath(path).endswith(EDGES):
        return read_tu(Path(path), undirected)
    data, ending = read_bytes(path) if data is None else data, Path(path).suffix.lower()
    if ending in BINARY_TABLES:
        return _table(path, data, target, edge_label, undirected)
    text = plain_text(data) if data else ""
    match _format(text, ending):
        case "graphml" if text.strip():
            from diav.graphs.exchange import parse_graphml

            return parse_graphml(data)
        case "json" if text.strip():
            return parse_python_subdue(text)
        case "gspan":
            return parse_gspan(text)
        case "sdf":
            return molecules.from_molecules(molecules.sdf_records(text, target))
        case "table" | "header" if text.strip():
            return _table(path, data, target, edge_label, undirected)
        case "smiles":
            return molecules.from_molecules(molecules.smiles_lines(text))
        case None if not re.match(_START + r"(?:\Z|(?:[vdue]|P?S)\b)", text):
            raise DiavError(f"this is no format of graphs. Give {FORMATS}.", line=1)
    return parse_g(text, undirected, need_positive)


def _objects(source: Any, vertex_label: str | None, edge_label: str | None, target: str | None) -> Graphs:
    single = hasattr(source, "is_directed") or not isinstance(source, Iterable)
    if getattr(source, "ndim", 1) == 2 and source.shape[1] == 1:  # One column of a frame.
        source = np.asarray(source)[:, 0]
    items = [source] if single else list(source)
    if items and getattr(source, "ndim", 1) == 1:
        if all(isinstance(item, Graph) for item in items):
            return Graphs.of(items)
        if all(hasattr(item, "is_directed") for item in items):
            from diav.graphs.exchange import from_networkx

            return from_networkx(items, vertex_label, edge_label, target)
        given = [item if isinstance(item, str) or hasattr(item, "GetAtoms") else None for item in items]
        if any(item is not None for item in given):
            return molecules.from_molecules(map(molecules.Entry, given))
    raise DiavError(
        "give a path, a data frame, or one or more networkx graphs, diav graphs, RDKit molecules or SMILES."
    )


def read_increments(stem: str, undirected: bool) -> Collection:
    """`stem_1.g`, `stem_2.g` and so on, as far as they go."""
    later = takewhile(os.path.exists, (f"{stem}_{number}.g" for number in count(2)))
    return parse_increments([(path, read_text(path)) for path in (f"{stem}_1.g", *later)], undirected)


def write_graphs(graphs: Any, path: FilePath) -> None:
    """Write anything that `read_graphs` takes as a .g file."""
    examples = read_graphs(graphs, need_positive=False)
    write_text(
        path, g_text(zip(("XP" if sign else "XN" for sign in examples.positive), examples, strict=True))
    )
