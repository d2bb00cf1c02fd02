"""gSpan's files: `t # n`, then `v id label` and undirected `e id id label` lines."""

import re

from diav.core.errors import DiavError
from diav.graphs.collection import EDGE, Builder, Collection
from diav.jit.progress import report

_COMMENT = re.compile(r"[#%]|x\b")
"""`x` lines list where a mined pattern occurs."""


def parse_gspan(text: str) -> Collection:
    """The graphs. A word after a graph's number is its class."""
    builder = Builder()
    for number, line in enumerate(text.split("\n"), 1):
        if not number & 0xFFFF:
            report("Reading graphs")
        try:
            match line.split():
                case ["v", key, label]:
                    builder.vertex(key, coded("v", label))
                case ["e", source, target, label]:
                    builder.edge(source, target, coded("e", label), False)
                case ["e", source, target]:
                    builder.edge(source, target, EDGE, False)
                case ["t", "#", "-1"] | []:
                    pass
                case ["t", "#", name, label]:
                    builder.open(name=name, label=label)
                case ["t", *rest]:
                    builder.open(name=next((word for word in rest if word != "#"), ""))
                case [first, *_] if not _COMMENT.match(first):
                    raise DiavError(
                        "this is no line of a gSpan file. Write `t # N`, `v ID LABEL` or `e ID ID LABEL`."
                    )
        except DiavError as error:
            error.line = number
            raise
    return builder.finish()


def coded(prefix: str, label: str) -> str:
    """Vertices and edges are numbered apart, but share SUBDUE's table of labels: so `v3` and `e3`."""
    return prefix + label if label[-1:].isdigit() and label[0] in "-0123456789" else label
