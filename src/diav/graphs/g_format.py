"""SUBDUE's .g files: a stream of tokens for examples, vertices and edges."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from diav.core.errors import DiavError, located
from diav.core.examples import NEGATIVE, POSITIVE
from diav.core.words import number_text, to_number
from diav.graphs.collection import Builder, Collection
from diav.graphs.graph import Graph
from diav.jit.progress import report

_TOKEN = re.compile(r'"[^"]*"|%.*|[^\s%]+')
_BARE = re.compile(r'[^\s%"][^\s%]*')
_LABEL = re.compile(rf'"[^"]*"|{_BARE.pattern}')
_HEXADECIMAL = re.compile(r"[+-]?0[xX][0-9a-fA-F]{1,100}")
_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_REFERENCE = re.compile(r"&#([0-9]{1,7});")
"""The format has no escape, so within quotes this stands for a character, as in XML."""
_MARKERS = {"XP": True, "XN": False, "PS": True, "S": True}
_FORMS = {"v": "v ID LABEL", **{kind: f"{kind} ID ID LABEL" for kind in "due"}}


def parse_g(text: str, undirected: bool = False, need_positive: bool = True) -> Collection:
    """The examples, or the patterns, of a file. With `undirected`, `e` is an undirected edge."""
    builder = Builder()
    _add(builder, text, undirected, continuing=False)
    return _finished(builder, text, need_positive)


def parse_increments(texts: Sequence[tuple[str, str]], undirected: bool) -> Collection:
    """Files, each a name and its text, that add to one positive and one negative graph."""
    builder = Builder()
    for name, text in texts:
        with located(name):
            _add(builder, text, undirected, continuing=True)
    with located(texts[0][0]):
        return _finished(builder, texts[0][1], need_positive=True)


def _add(builder: Builder, text: str, undirected: bool, continuing: bool) -> None:
    tokens = [token for token in _TOKEN.findall(text) if token[0] != "%"]
    at, count, label, whole = 0, len(tokens), cache(_label), cache(_whole)
    arrows = {"d": True, "u": False, "e": not undirected}
    try:
        while at < count:
            if not at & 0xFFFC:
                report("Reading graphs", at / count)
            if (kind := tokens[at]) == "v":
                builder.vertex(whole(tokens[at + 1]), label(tokens[at + 2]))
                at += 3
            elif kind in arrows:
                builder.edge(
                    whole(tokens[at + 1]), whole(tokens[at + 2]), label(tokens[at + 3]), arrows[kind]
                )
                at += 4
            elif kind not in _MARKERS:
                raise DiavError(
                    f"{kind[:40]!r} is not XP, XN, v, d, u or e. Check that the item before it has "
                    "one label, in double quotes if it holds spaces."
                )
            else:
                if continuing and _MARKERS[kind] in builder.signs:
                    builder.current = builder.signs.index(_MARKERS[kind])
                else:
                    builder.open(_MARKERS[kind])
                at += 1
    except IndexError:
        message = f"the file ends inside an item. Write it as `{_FORMS[tokens[at]]}`."
        raise DiavError(message, line=_line(text, at)) from None
    except DiavError as error:
        error.line = _line(text, at)
        raise


def _finished(builder: Builder, text: str, need_positive: bool) -> Collection:
    if need_positive and False in builder.signs and not any(builder.signs[n] for n in builder.owners):
        raise DiavError(
            "there are only negative examples. Add at least one positive example, after a line `XP`.",
            line=_line(text, 0),
        )
    graphs = builder.finish()
    if all(builder.signs):
        return graphs
    return replace(graphs, classes=tuple(POSITIVE if sign else NEGATIVE for sign in builder.signs))


def _line(text: str, token: int) -> int:
    starts = (match.start() for match in _TOKEN.finditer(text) if match[0][0] != "%")
    return text.count("\n", 0, next(islice(starts, token, None), 0)) + 1


def _whole(token: str) -> int:
    if not _WHOLE.fullmatch(token):
        raise DiavError(
            f"{token[:40]!r} is not a vertex's id. Write `v ID LABEL` or `u ID ID LABEL`, with whole ids."
        )
    return int(token)


def _label(token: str) -> str:
    """Numbers are spelt one way. Quotes stay unless the label needs them, since `"a"` is not `a`."""
    if token[0] == '"':
        if len(token) < 2 or token[-1] != '"':
            raise DiavError("a label's double quote is never closed. Close it.")
        return (
            token if _is_bare(token[1:-1]) and "&#" not in token else _REFERENCE.sub(_character, token[1:-1])
        )
    if _WHOLE.fullmatch(token):
        return str(int(token))
    if _HEXADECIMAL.fullmatch(token):
        return str(int(token, 16))
    number = to_number(token)
    return token if number is None or math.isinf(number) else number_text(number)


def _character(reference: re.Match[str]) -> str:
    return chr(code) if (code := int(reference[1])) <= sys.maxunicode else reference[0]


def _is_bare(label: str) -> bool:
    return bool(_BARE.fullmatch(label)) and _label(label) == label


def label_token(label: str) -> str:
    """A label as a file holds it."""
    if label.isprintable() and _LABEL.fullmatch(label) and _label(label) == label:
        return label
    letters = (c if c.isprintable() and c != '"' else f"&#{ord(c)};" for c in label.replace("&#", "&#38;#"))
    return f'"{"".join(letters)}"'


def graph_lines(graph: Graph, ids: Sequence[object] = ()) -> list[str]:
    """The `v`, `d` and `u` lines of a graph, with ids from 1 unless others are given."""
    ids, token = ids or range(1, graph.n_vertices + 1), cache(label_token)
    return [
        *(f"v {key} {token(label)}" for key, label in zip(ids, graph.vertices(), strict=True)),
        *(f"{'ud'[arrow]} {ids[a]} {ids[b]} {token(label)}" for a, b, label, arrow in graph.edges()),
    ]


def g_text(blocks: Iterable[tuple[str, Graph]]) -> str:
    """A file of graphs, each after its marker: XP, XN, PS or S."""
    return "".join("\n".join([marker, *graph_lines(graph), "", ""]) for marker, graph in blocks)
