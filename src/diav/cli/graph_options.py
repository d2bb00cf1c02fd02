"""The options for reading graphs, which `diav subdue` and `diav graphs` share."""

from argparse import ArgumentParser, Namespace

from diav.graphs.collection import Collection
from diav.graphs.reading import read_graphs


def add_graph_options(parser: ArgumentParser) -> None:
    """Options that choose classes and labels."""
    add = parser.add_argument_group("reading graphs").add_argument
    add(
        "-undirected",
        "--undirected",
        action="store_true",
        help="read `e` edges and tables of edges as undirected",
    )
    add("--positive", metavar="CLASS", action="append", help="a class to take as positive (default: all)")
    add(
        "--negative", metavar="CLASS", action="append", help="a class to take as negative (default: the rest)"
    )
    add("--target", metavar="NAME", help="the column, SDF field or GraphML attribute that holds the class")
    add("--vertex-label", metavar="NAME", help="the GraphML attribute that labels vertices")
    add("--edge-label", metavar="NAME", help="the GraphML attribute or column that labels edges")


def graphs_from(path: str, arguments: Namespace, need_positive: bool = True) -> Collection:
    """Graphs, read as the options say."""
    return read_graphs(
        path,
        arguments.positive,
        arguments.negative,
        target=arguments.target,
        vertex_label=arguments.vertex_label,
        edge_label=arguments.edge_label,
        undirected=arguments.undirected,
        need_positive=need_positive,
    )
