"""Discover the substructures that best compress some graphs, or that tell positive ones from negative.

examples:
  diav subdue benzene.g
  diav subdue -beam 4 -iterations 3 benzene.g -o report.html
  diav subdue solvents.csv --target mixes_with_water --positive no -eval 3 --cv 3 --save patterns.json

Each of the original's flags takes one dash or two, but for -output LEVEL, since --output is the picture.
"""

import os
import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import fields, replace
from typing import Any

import diav
from diav.cli.graph_options import add_graph_options, graphs_from
from diav.cli.jobs import add_job_options
from diav.cli.options import check_outputs
from diav.cli.output import Report
from diav.core.errors import DiavError, listing, located, unknown
from diav.core.words import natural_order, percent
from diav.formats.files import STANDARD_INPUT, source_name, write_text
from diav.graphs.findings import Findings, Named, discover
from diav.graphs.g_format import g_text
from diav.graphs.listing import discovery_lines, parameter_lines
from diav.graphs.options import MEASURES, Subdue
from diav.graphs.patterns import graph_entry, read_patterns
from diav.graphs.reading import FORMATS, read_increments, write_graphs
from diav.graphs.validation import cross_validate

_FLAGS: dict[str, tuple[type, str]] = {
    "beam": (int, "the children kept at each level (default: chosen by the search)"),
    "valuebased": (bool, "keep all children that have one of the beam's best values"),
    "limit": (int, "the patterns extended in each iteration (default: chosen by the search)"),
    "nsubs": (int, "the substructures reported (default: 3)"),
    "minsize": (int, "the fewest vertices in a reported pattern"),
    "maxsize": (int, "the most vertices in a pattern"),
    "eval": (str, "1 or mdl (the default), 2 or size, 3 or setcover"),
    "iterations": (int, "how often to search and compress; 0 goes on while that gains anything"),
    "prune": (bool, "drop a child whose value is below its parent's"),
    "overlap": (bool, "let instances share vertices"),
    "threshold": (float, "the share of an instance that may differ from the pattern, from 0 to 1"),
    "ps": (str, "a file of predefined patterns to compress with first"),
    "recursion": (bool, "also score recursive patterns"),
    "compress": (bool, "write the compressed graphs to GRAPHS.cmp"),
    "out": (str, "a file for each iteration's best pattern"),
    "output": (
        str,
        "1 the best; 2 the list (the default); 3 instances too; 4 each new best; 5 each one tried",
    ),
    "inc": (bool, "read GRAPHS_1.g, GRAPHS_2.g, ... as one graph, and measure by size"),
    "variables": (bool, SUPPRESS),
    "relations": (bool, SUPPRESS),
}
_METAVARS = {"eval": "MEASURE", "ps": "FILE", "out": "FILE", "threshold": "X"}


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    known = [f"-{name}" for name in (*_FLAGS, "undirected")]
    for word in parser.get_default("words"):
        # argparse would take `-overlp` for `-o verlp`.
        if re.fullmatch(r"-[A-Za-z][A-Za-z-]+", flag := word.partition("=")[0]) and flag not in (
            *known,
            "-help",
        ):
            raise unknown("a flag of SUBDUE", flag, known)
    parser.add_argument("graphs", metavar="GRAPHS", help=FORMATS)
    add = parser.add_argument_group("the original's flags").add_argument
    for name, (kind, words) in _FLAGS.items():
        if kind is bool:
            add(f"-{name}", f"--{name}", action="store_true", help=words)
        elif name == "output":
            add("-output", dest="level", metavar="LEVEL", help=words)
        else:
            add(f"-{name}", f"--{name}", type=kind, metavar=_METAVARS.get(name, "N"), help=words)
    add_graph_options(parser)
    add = parser.add_argument
    add("-help", action="help", help=SUPPRESS)
    add("--time-limit", type=float, metavar="SECONDS", help="stop then, with the best so far")
    add("--save", metavar="PATTERNS", help="a JSON file of the patterns, for `diav graphs`")
    add(
        "-o",
        "--output",
        metavar="PICTURE",
        help="an .svg, .png or .pdf picture, or an .html report with every view",
    )
    add("--view", choices=("substructures", "instances", "hierarchy"), help="what the picture shows")
    add("--test", metavar="GRAPHS", help="other graphs to measure accuracy on")
    add("--cv", type=int, metavar="K", help="measure accuracy by K-fold cross-validation")
    add("--seed", type=int, default=0, metavar="N", help="deals the folds")
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Read, search, write what was asked for, and list the substructures."""
    level, source = _level(arguments.level), arguments.graphs
    if arguments.output == STANDARD_INPUT or (arguments.view and not arguments.output):
        raise DiavError("graphs are drawn in a file. Name it with -o picture.png.")
    if arguments.output in (*"12345",):
        raise DiavError(
            f"this names the picture. For the level of detail, write -output {arguments.output}.", "--output"
        )
    if arguments.compress and source == STANDARD_INPUT:
        raise DiavError("-compress writes beside the input file. Give a file, not standard input.")
    packed = f"{os.path.normpath(source)}.cmp" if arguments.compress else None
    check_outputs(
        arguments.output, [arguments.out, arguments.save, packed], [source, arguments.ps, arguments.test]
    )
    options = _options(arguments)
    test = graphs_from(arguments.test, arguments, need_positive=False) if arguments.test else None
    graphs = (
        read_increments(source, arguments.undirected) if arguments.inc else graphs_from(source, arguments)
    )
    with located(source_name(source)):
        folded = (
            None if arguments.cv is None else cross_validate(graphs, options, arguments.cv, arguments.seed)
        )
        found = discover(graphs, replace(options, trace=level > 3))
    tested = None if test is None else float((found.patterns.predict(test) == test.positive).mean())
    scores = {f"by {arguments.cv}-fold cross-validation": folded, "on the test graphs": tested}
    notes = list(graphs.notes)
    if graphs.classes and graphs.positive.all() and not (arguments.positive or arguments.negative):
        classes = listing(natural_order(set(graphs.classes)))
        notes.append(
            f"All classes ({classes}) were taken as positive. --positive CLASS sets one against the rest."
        )
    flags = arguments.compress, not arguments.undirected, arguments.inc
    lines = [
        f"SUBDUE (diav {diav.__version__})",
        "",
        *parameter_lines(options, (source, arguments.ps, arguments.out), flags, level),
        "",
        *(() if arguments.json else discovery_lines(found, options, level)),
        *(f"Note: {note}" for note in notes),
        *(f"Accuracy {how}: {percent(share)}." for how, share in scores.items() if share is not None),
        *_write(found, arguments, packed),
        f"SUBDUE done (elapsed time = {found.seconds:.2f} seconds).",
    ]
    patterns = [_entry(named, found) for named in found.named if named.step in found.iterations]
    data = {
        "patterns": patterns,
        "test_accuracy": folded if tested is None else tested,
        "cv_accuracy": folded,
        "seconds": found.seconds,
        "notes": [*notes, *found.notes],
    }
    return Report(lines, data)


def _level(text: str | None) -> int:
    if text not in (None, *"12345"):
        raise DiavError(
            f"{text!r} is not a level from 1 to 5. For a picture use -o, and for patterns -out.", "-output"
        )
    return int(text or 2)


def _options(arguments: Namespace) -> Subdue:
    given = {f.name: value for f in fields(Subdue) if (value := getattr(arguments, f.name, None)) is not None}
    measures = dict(zip("123", MEASURES, strict=True)) | {name: name for name in MEASURES}
    if (measure := measures.get((arguments.eval or "1").lower())) is None:
        raise unknown("a measure for -eval", arguments.eval, list(measures))
    if arguments.ps:
        given["predefined"] = tuple(
            p.graph for p in read_patterns(arguments.ps, arguments.undirected).patterns
        )
    return Subdue(measure="size" if arguments.inc and measure == "mdl" else measure, **given)


def _write(found: Findings, arguments: Namespace, packed: str | None) -> list[str]:
    if arguments.out:
        write_text(arguments.out, g_text(("S", step.best[0].pattern) for step in found.iterations))
    if packed:
        write_graphs(found.compressed, packed)
    if arguments.save:
        found.patterns.save(arguments.save)
    if arguments.output:
        found.picture(arguments.view or "substructures", os.path.basename(arguments.graphs)).save(
            arguments.output
        )
    return [f"Wrote {path}." for path in (arguments.out, packed, arguments.save, arguments.output) if path]


def _entry(named: Named, found: Findings) -> dict[str, Any]:
    each = named.substructure
    return {
        "name": named.name,
        "iteration": found.iterations.index(named.step) + 1,
        "value": each.value,
        "vertices": each.pattern.n_vertices,
        "edges": each.pattern.n_edges,
        "positive_instances": len(each.positive_instances),
        "negative_instances": len(each.negative_instances),
        "positive_examples": len(each.positive_examples),
        "negative_examples": len(each.negative_examples),
        "recursion": each.recursion,
        "graph": graph_entry(each.pattern),
    }
