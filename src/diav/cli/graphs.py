"""Find patterns in graphs, classify graphs by them, make a table of them, or convert graphs.

examples:
  diav graphs find benzene-rings.g benzene.g
  diav graphs classify benzene-rings.g benzene.g
  diav graphs table benzene-rings.g benzene.g -o table.csv
  diav graphs convert benzene.g -o benzene.pl

PATTERNS is a file from `diav subdue --save`, or any file of connected graphs.
"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from diav.cli.graph_options import add_graph_options, graphs_from
from diav.cli.options import check_outputs
from diav.cli.output import Report
from diav.core.column import Column
from diav.core.errors import DiavError, plural
from diav.core.examples import NEGATIVE, POSITIVE
from diav.core.words import percent, printable
from diav.formats.files import STANDARD_INPUT, write_text
from diav.formats.write import check_table_path, write_table
from diav.graphs.collection import Collection
from diav.graphs.graph import Graphs
from diav.graphs.listing import instance_lines, vertex_ids
from diav.graphs.match import instances
from diav.graphs.patterns import Patterns, read_patterns
from diav.graphs.reading import FORMATS, write_graphs

_ACTIONS = {
    "find": "list the instances of each pattern",
    "classify": "call each graph positive if it holds a deciding pattern",
    "table": "write a row for each graph and a column for each pattern",
    "convert": "write graphs as a .g file, or as a Progol task (.pl)",
}


def configure(parser: ArgumentParser) -> None:
    """Add the command's actions and their options."""
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        example = next(line for line in str(__doc__).splitlines() if f"diav graphs {name} " in line)
        action.epilog, action.formatter_class = f"example:\n{example}", parser.formatter_class
        action.set_defaults(parser=action)
        add = action.add_argument
        if name != "convert":
            add("patterns", metavar="PATTERNS", help="saved patterns, or a file of connected graphs")
            add("-overlap", "--overlap", action="store_true", help="count instances that share vertices")
        add("graphs", metavar="GRAPHS", help=FORMATS)
        if name == "convert":
            add("-o", "--output", metavar="FILE", required=True, help="a .g or .pl file")
            add("--head", choices=("graph", "vertices"), default="graph", help="the arguments of an example")
        elif name != "find":
            add(
                "-o",
                "--output",
                metavar="TABLE",
                default=STANDARD_INPUT,
                help="by default, CSV on the screen",
            )
        if name == "table":
            add("--counts", action="store_true", help="count instances, in place of yes and no")
        add("--json", action="store_true", default=SUPPRESS, help="print one JSON object and nothing else")
        add_graph_options(action)


def run(arguments: Namespace) -> Report:
    """Do the action."""
    if arguments.action == "convert":
        return _convert(arguments)
    if arguments.action != "find":
        check_table_path(arguments.output)
        check_outputs(None, [arguments.output], [arguments.patterns, arguments.graphs])
    patterns = read_patterns(arguments.patterns, arguments.undirected)
    patterns = replace(patterns, overlap=patterns.overlap or arguments.overlap)
    graphs = graphs_from(arguments.graphs, arguments, need_positive=False)
    if arguments.action == "find":
        return _find(patterns, graphs, arguments.json)
    return (_table if arguments.action == "table" else _classify)(patterns, graphs, arguments)


def _names(graphs: Graphs) -> list[str]:
    return list(graphs.names or map(str, range(1, len(graphs) + 1)))


def _find(patterns: Patterns, graphs: Collection, quiet: bool) -> Report:
    lines, entries, names = [], [], _names(graphs)
    for pattern, host in patterns.hosts(graphs):
        found, searched = instances(pattern.graph, host, patterns.overlap), host.graphs
        holders = len({each.example for each in found})
        counts = f"{plural(len(found), 'instance')} in {holders:,} of {plural(len(graphs), 'graph')}"
        lines.append(f"{printable(pattern.name)}: {counts}")
        if not found and set(pattern.graph.directed) - set(host.graph.directed):
            lines.append("  Its edges and the graphs' differ in being directed. -undirected may help.")
        for number, each in enumerate(() if quiet else found, 1):
            lines += [
                f"  Instance {number} in graph {printable(names[each.example])}:",
                *instance_lines(each, searched),
            ]
        places = [{"graph": names[each.example], "vertices": vertex_ids(each, searched)} for each in found]
        entries.append({"name": pattern.name, "graphs": holders, "instances": places})
    return Report(lines, {"patterns": entries})


def _classify(patterns: Patterns, graphs: Collection, arguments: Namespace) -> Report:
    answers = patterns.predict(graphs)
    predicted = Column.from_codes("prediction", (NEGATIVE, POSITIVE), answers)
    columns = [Column.from_words("graph", _names(graphs)), predicted]
    columns += [Column.from_words("class", graphs.classes)] if graphs.classes else []
    known = arguments.positive or arguments.negative or not graphs.positive.all()
    accuracy = float((answers == graphs.positive).mean()) if known else None
    lines = [f"{answers.sum():,} of {plural(len(graphs), 'graph')} are positive."]
    lines += [] if accuracy is None else [f"Accuracy: {percent(accuracy)}."]
    data = {"examples": len(graphs), "accuracy": accuracy, "predictions": predicted.words()}
    return Report(_written(columns, lines, arguments), data)


def _table(patterns: Patterns, graphs: Collection, arguments: Namespace) -> Report:
    table = patterns.table(graphs, arguments.counts)
    columns = [*table.columns, *([] if table.target is None else [table.target])]
    lines = [f"{plural(len(graphs), 'row')} and {plural(len(patterns.names), 'attribute')}."]
    data = {"examples": len(graphs), "columns": {column.name: column.words() for column in columns}}
    return Report(_written(columns, lines, arguments), data)


def _written(columns: list[Column], lines: list[str], arguments: Namespace) -> list[str]:
    to_file = arguments.output != STANDARD_INPUT
    if to_file or not arguments.json:
        write_table(columns, arguments.output)
    return [*lines, f"Wrote {arguments.output}."] if to_file else []


def _convert(arguments: Namespace) -> Report:
    if (ending := Path(arguments.output).suffix.lower()) not in (".g", ".pl"):
        raise DiavError("end the name in .g for SUBDUE, or in .pl for PROGOL.", arguments.output)
    check_outputs(None, [arguments.output], [arguments.graphs])
    graphs = graphs_from(arguments.graphs, arguments, need_positive=ending == ".pl")
    if ending == ".g":
        write_graphs(graphs, arguments.output)
    else:
        from diav.graphs.facts import progol_task

        write_text(arguments.output, progol_task(graphs, arguments.head))
    data = {"examples": len(graphs), "vertices": graphs.graph.n_vertices, "edges": graphs.graph.n_edges}
    return Report([f"Wrote {plural(len(graphs), 'graph')} to {arguments.output}."], data)
