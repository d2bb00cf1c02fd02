"""Saved hierarchies: versioned JSON from which learning goes on as if never stopped."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from diav import registry
from diav.core.errors import located
from diav.formation.hierarchy import Hierarchy
from diav.formats.document import head, parse_document, undamaged
from diav.formats.files import FilePath, source_name, write_text
from diav.formats.model import plain_option
from diav.formats.text import read_text

KIND, VERSION = "concepts", 2
HOLDS_ROWS = "holds rows that were learned. Share it only with those who may see them."
"""What is said of a file for which `Hierarchy.holds_rows`."""


def learner(name: str) -> type[Hierarchy]:
    """The class of a learner. A file names a learner, never a module, so it cannot choose what is run."""
    found: type[Hierarchy] = registry.resolve(registry.entry(name, registry.FORMERS).learner)
    return found


def options_of(tree: Hierarchy) -> dict[str, Any]:
    """The options that a hierarchy was made with."""
    return {option.name: getattr(tree, option.name) for option in fields(tree) if option.init}


def hierarchy_text(tree: Hierarchy, clusters: int | None = None, named: bool | None = None) -> str:
    """The text of a saved file. Its leaves hold the rows that were learned."""
    about = head(KIND, VERSION) | {"learner": tree.name, "clusters": plain_option(clusters)}
    if named is not None:
        about["named"] = named
    body = {"options": plain_option(options_of(tree)), "stream": tree.encoder.state(), "state": tree.state()}
    return json.dumps(about | body, separators=(",", ":")) + "\n"


def write_hierarchy(
    tree: Hierarchy, path: FilePath, clusters: int | None = None, named: bool | None = None
) -> None:
    """Save a hierarchy, the number of clusters to cut it into, and whether its columns came with names."""
    write_text(path, hierarchy_text(tree, clusters, named))


def read_hierarchy(path: FilePath) -> Hierarchy:
    """Open a saved hierarchy."""
    with located(source_name(path)):
        return parse_hierarchy(parse_document(read_text(path), KIND, VERSION))


def parse_hierarchy(document: Mapping[str, Any]) -> Hierarchy:
    """The hierarchy in the content of a saved file."""
    with undamaged("hierarchy"):
        tree = learner(document["learner"])(**document["options"])
        tree.encoder.restore(document["stream"])
        tree.restore(document["state"])
        return tree
