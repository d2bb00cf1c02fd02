"""Draw a space as a General Logic Diagram, with examples, concepts and their errors, and count them.

A CONCEPT is a file of rules or examples, a saved model, or rule text such as "[hs=round][jc=red]".

examples:
  diav show robots.rs --examples robots-training.examples
  diav show robots.rs --truth robots-target.rules --learned robots-learned.rules -o errors.png
  diav show robots.rs --classes robots-multiclass.examples --theme grey -o classes.pdf
  diav show bin4.rs --truth "[x0=1]" --project xor.rs --project ca.rs
  diav show robots.rs --truth robots-target.rules --arrange --slice ti=yes --window 0:6,0:12
  diav show bin4.rs --truth "[x0=0][x2=0]; [x1=1][x3=1]" --view karnaugh -o map.png
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from diav.cli.jobs import add_job_options
from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture, terminal_width
from diav.cli.picture_options import add_picture_options, add_view_options, picture_options, view_options
from diav.cli.table_options import add_table_options, read_space
from diav.core.attribute import Kind
from diav.core.concept import BITMAP_CELLS
from diav.core.errors import DiavError, count_text, located
from diav.core.examples import Examples
from diav.core.notation import parse_rules
from diav.core.rule import Rule
from diav.core.space import Space
from diav.draw.diagram import Diagram
from diav.draw.layout import counted
from diav.formats.files import STANDARD_INPUT
from diav.formats.inputs import read_concept, read_concepts

if TYPE_CHECKING:
    from diav.core.projection import Projection

_COUNTS = {
    "target": "Target concept",
    "learned": "Learned concept",
    "both": "In both",
    "omission": "Errors of omission",
    "commission": "Errors of commission",
    "errors": "Total error",
    "ambiguous": "Ambiguous cells",
    "partly": "Cells partly inside",
    "impossible": "Impossible cells",
}


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "space", metavar="SPACE", help="a space file, a saved model, or a table with its examples"
    )
    parser.add_argument("--examples", metavar="FILE", help="examples to mark")
    parser.add_argument(
        "--only", metavar="CLASS", action="append", help="mark just this class, such as Positive"
    )
    parser.add_argument("--truth", metavar="CONCEPT", help="the target concept")
    parser.add_argument("--learned", metavar="CONCEPT", help="the learned concept")
    parser.add_argument(
        "--classes", metavar="CONCEPTS", help="concepts under class names, each in its own shade"
    )
    parser.add_argument("--errors", metavar="omission|commission|total", help="shade just these errors")
    parser.add_argument("--outline", metavar="RULES", action="append", default=[], help="rules to outline")
    add_table_options(parser)
    parser.add_argument(
        "--project", metavar="FILE", action="append", default=[], help="a projected space to draw; repeatable"
    )
    parser.add_argument(
        "--view",
        choices=("diagram", "karnaugh", "marquand", "cube"),
        default="diagram",
        help="a General Logic Diagram (the default), a Karnaugh map, a Marquand chart or a cube",
    )
    add_picture_options(parser)
    add_view_options(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Read everything, count, and draw."""
    layers = [arguments.examples, arguments.truth, arguments.learned, arguments.classes, *arguments.project]
    check_outputs(arguments.output, [], [arguments.space, *layers])
    if arguments.pixels and arguments.output in (None, STANDARD_INPUT):
        raise DiavError("--pixels writes a file. Name it with -o picture.png.")
    space, examples, is_table = read_space(arguments.space, arguments)
    if examples is not None and arguments.only:
        examples = examples.of_class(*arguments.only)
    projections = _projections(arguments.project, space)
    drawn = projections[-1].space if projections else space
    with located("--outline"):
        outline = [rule for text in arguments.outline for rule in parse_rules(text, drawn)]
    if arguments.view != "diagram":
        return _chart_report(space, examples, outline, arguments)
    view = view_options(arguments)
    cell_by_cell = arguments.pixels or arguments.errors or arguments.arrange is False or view
    if examples is not None and not any(layers) and not cell_by_cell:
        return _table_report(examples, outline, arguments)
    diagram = Diagram(
        space,
        examples=examples,
        truth=read_concept(arguments.truth, space) if arguments.truth else None,
        learned=read_concept(arguments.learned, space) if arguments.learned else None,
        classes=read_concepts(arguments.classes, space) if arguments.classes else None,
        outline=outline,
        errors=arguments.errors,
        project=projections,
        arrange=is_table and not projections if arguments.arrange is None else arguments.arrange,
        **view,
        **picture_options(arguments),
    )
    return diagram_report(diagram, arguments)


def diagram_report(diagram: Diagram, arguments: Namespace, counts: dict[str, int] | None = None) -> Report:
    """A diagram's counts, or those given, with the diagram saved as `-o` says, or printed if it is small."""
    view = diagram.view()
    # Part of a vast space is drawn at once, and should not wait for counts of the whole.
    if counts is None and (arguments.json or view.is_whole or diagram.space.n_cells <= BITMAP_CELLS):
        try:
            counts = diagram.counts()
        except DiavError:  # Rules too intricate to count can still be drawn.
            if arguments.json or not arguments.output:
                raise
    cells = diagram.space.n_cells if counts is None else counts["cells"]
    size = f"{counted(cells, 'cell')}, {'summarised in ' * (cells != diagram.space.n_cells)}{diagram.layout}"
    headings, lines = [size] if view.is_whole else [size, view.place()], _count_lines(counts or {})
    if lines and not view.is_whole:
        lines.insert(0, "In the whole space:")
    if arguments.output not in (None, STANDARD_INPUT):
        (diagram.save_pixels if getattr(arguments, "pixels", False) else diagram.save)(arguments.output)
        lines = [*headings, *lines, f"Drew {arguments.output}."]
    elif not arguments.json and (arguments.output or diagram.fits(terminal_width())):
        lines = [terminal_picture(diagram), "", *lines]
    else:
        lines = [*headings, *lines, "It is too large for the terminal. Draw it with -o picture.png."]
    return Report(lines, counts or {})


def _chart_report(
    space: Space, examples: Examples | None, groups: list[Rule], arguments: Namespace
) -> Report:
    """One function as a Karnaugh map, a Marquand chart or a cube."""
    from diav.draw.charts import KarnaughMap, MarquandChart
    from diav.draw.cube import Cube

    for name in ("errors", "project", "arrange", "slice", "window", "resolution", "pixels"):
        if getattr(arguments, name):
            raise DiavError(f"--{name} is for the diagram. Leave out either it or --view {arguments.view}.")
    if arguments.truth and arguments.learned:
        raise DiavError(f"--view {arguments.view} shows one concept. Give --truth or --learned, not both.")
    concept = arguments.truth or arguments.learned
    chart = {"karnaugh": KarnaughMap, "marquand": MarquandChart, "cube": Cube}[arguments.view](
        space,
        examples=examples,
        concept=read_concept(concept, space) if concept else None,
        classes=read_concepts(arguments.classes, space) if arguments.classes else None,
        groups=groups or None,
        **picture_options(arguments),
    )
    if arguments.output in (None, STANDARD_INPUT):
        return Report([terminal_picture(chart)], chart.summary())
    chart.save(arguments.output)
    return Report([chart.scene().subtitle, *chart.notes(), f"Drew {arguments.output}."], chart.summary())


def _count_lines(counts: dict[str, int]) -> list[str]:
    compared = ("omission", "commission") if "both" in counts else ()
    shown = (key for key in _COUNTS if counts.get(key) or key in compared)
    return [f"{_COUNTS[key]}: {count_text(counts[key])}" for key in shown]


def _projections(paths: list[str], space: Space) -> "list[Projection]":
    """Each file's projection, from the space that the one before it leads to."""
    projections = []
    for path in paths:
        from diav.formats.projection import read_projection

        projections.append(read_projection(path, space))
        space = projections[-1].space
    return projections


def _table_report(table: Examples, outline: list[Rule], arguments: Namespace) -> Report:
    """A table's picture. The counts are those of its full space, unless numbers make that endless."""
    from diav.draw.model import table_diagram

    diagram = table_diagram(table, outline=outline, **picture_options(arguments))
    numeric = any(attribute.kind is Kind.NUMERIC for attribute in table.space)
    if numeric or diagram.space.n_cells == table.space.n_cells:
        return diagram_report(diagram, arguments)
    return diagram_report(diagram, arguments, Diagram(table.space, examples=table).counts())
