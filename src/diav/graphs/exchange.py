"""networkx graphs, and GraphML through networkx."""

import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from diav.core.errors import DiavError, listing, unknown
from diav.core.words import number_text
from diav.graphs.collection import EDGE, VERTEX, Builder, Collection
from diav.graphs.graph import Graph
from diav.jit.progress import report


def from_networkx(
    graphs: Sequence[Any], vertex_label: str | None, edge_label: str | None, target: str | None
) -> Collection:
    """Each graph as an example, with its class in the graph attribute `target`, or else `class`."""
    of_vertices = (data for graph in graphs for data in graph.nodes.values())
    of_edges = (data for graph in graphs for *_, data in graph.edges(data=True))
    vertex_key, edge_key = _key("vertex", vertex_label, of_vertices), _key("edge", edge_label, of_edges)
    target = _key("graph", target, (graph.graph for graph in graphs)) if target else "class"
    builder = Builder()
    for graph in graphs:
        report("Reading graphs")
        builder.open(name=str(graph.name), label=_text(graph.graph.get(target, "")))
        # GraphML keeps an attribute's default apart from the items that take it.
        default = graph.graph.get("node_default", {}).get(vertex_key, VERTEX)
        for key, data in graph.nodes.items():
            builder.vertex(key, _text(data.get(vertex_key, default)))
        default, directed = graph.graph.get("edge_default", {}).get(edge_key, EDGE), graph.is_directed()
        for source, end, data in graph.edges(data=True):
            builder.edge(source, end, _text(data.get(edge_key, default)), directed)
    return builder.finish()


def _text(value: object) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _key(kind: str, chosen: str | None, items: Iterable[Mapping[Any, Any]]) -> str | None:
    """The attribute that labels vertices or edges: the chosen one, `label`, or the only one. "" is none."""
    names = list(dict.fromkeys(name for data in items for name in data))
    if chosen and names and chosen not in names:
        raise unknown(f"an attribute of any {kind}", chosen, list(map(str, names)))
    if chosen is not None or "label" in names:
        return "label" if chosen is None else chosen
    if len(names) > 1:
        raise DiavError(
            f"each {kind} has several attributes ({listing(names)}). "
            f'Name the one that is its label, or "" for none, with --{kind}-label ({kind}_label in Python).'
        )
    return names[0] if names else None


def parse_graphml(data: bytes) -> list[Any]:
    """Every graph of a file. networkx's own function returns just the first."""
    reader: Any = nx.readwrite.graphml.GraphMLReader(force_multigraph=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(reader(path=io.BytesIO(data))) or [
                nx.read_graphml(io.BytesIO(data), force_multigraph=True)
            ]
    except ParseError as error:
        raise DiavError("this is not valid XML. Export the GraphML again.", line=error.position[0]) from None
    except (nx.NetworkXError, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise DiavError(
            f"networkx cannot read it as GraphML ({listing([error])}). Export it again."
        ) from None


def to_networkx(graph: Graph) -> Any:
    """A multigraph with `label` attributes. If any edge is directed, each undirected one goes both ways."""
    mixed = bool(graph.directed.any())
    result: Any = nx.MultiDiGraph() if mixed else nx.MultiGraph()
    result.add_nodes_from((vertex, {"label": label}) for vertex, label in enumerate(graph.vertices()))
    for source, target, label, directed in graph.edges():
        result.add_edge(source, target, label=label)
        if mixed and not directed and source != target:
            result.add_edge(target, source, label=label)
    return result
