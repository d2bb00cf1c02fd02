"""Show the STAR method of AQ step by step, or apply one of AQ's operators.

EVENTS are a file of rules or examples, rule text, or values such as "round round yes sword red no",
with ; between events.

examples:
  diav star robots.rs --examples robots-training.examples -o steps.png --save robots.demo
  diav star robots.demo -o steps.gif
  diav star robots.rs --root robots-target.rules
  diav star robots.rs --of "round round yes sword red no" --against robots-training.examples
"""

import os
import re
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from diav.cli.options import check_outputs, names
from diav.cli.output import Report, terminal_picture, terminal_width
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import add_table_options, read_space
from diav.core.errors import DiavError, plural
from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.core.space import Space
from diav.formats.files import STANDARD_INPUT, write_text
from diav.formats.inputs import read_concept, read_examples
from diav.formats.text import read_text
from diav.learn.options import conflict

if TYPE_CHECKING:
    from diav.learn.demo import StarDemo
    from diav.learn.events import Events

_OPERATORS = {
    "refunion": "the smallest rule that covers these",
    "root": "the square root: all maximal rules inside these",
    "extend": "all maximal rules that cover any of these and no negative",
    "of": "the star of one event: the maximal rules that cover it and no negative",
}
_RESULTS = {"refunion": "refunion", "root": "square root", "extend": "extension", "of": "star"}
_MOST_OUTLINED = 4
_RULES = re.compile(r"(?m)^[ \t(]*\[|\A\s*[{;]")
"""How a file of rules or a saved model differs from a table."""


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "space", metavar="SPACE", help="a space file, a table with its examples, or a .demo file"
    )
    parser.add_argument("--examples", metavar="FILE", help="the examples to learn from")
    add_table_options(parser)
    parser.add_argument("--positive", metavar="CLASS", help="the class to cover, against all others")
    parser.add_argument(
        "--maxstar", type=int, metavar="N", help="the rules kept in a star (default: 2; with --of, all)"
    )
    parser.add_argument(
        "--save", metavar="FILE", help="write the trace as a demo file, or an operator's rules"
    )
    demo = parser.add_argument_group("the demo, which -o also saves as an animated .gif")
    demo.add_argument(
        "--frames", metavar="1-6,40|stars|all", help="the frames to show (default: a selection)"
    )
    demo.add_argument("--attributes", type=names, metavar="A,B", help="learn from just these")
    demo.add_argument("--seconds", type=float, metavar="S", help="the time that a frame of a .gif lasts")
    demo.add_argument("--play", action="store_true", help="SPACE is a demo file, whatever its ending")
    group = parser.add_argument_group("an operator, instead of the demo")
    choice = group.add_mutually_exclusive_group()
    for name, summary in _OPERATORS.items():
        choice.add_argument(f"--{name}", metavar="EVENTS", help=summary)
    group.add_argument("--against", metavar="EVENTS", help="the negatives (default: those of the examples)")
    add_picture_options(parser)


def run(arguments: Namespace) -> Report:
    """Run the demo, or the operator that was asked for."""
    operator = next((name for name in _OPERATORS if getattr(arguments, name) is not None), None)
    ending = Path(arguments.output or "").suffix.lower()
    gif = operator is None and ending == ".gif"
    inputs = [getattr(arguments, name) for name in ("space", "examples", "against", *_OPERATORS)]
    # A demo checks the ending itself, since it has more kinds than other pictures.
    picture, other = (arguments.output, None) if operator else (None, arguments.output)
    check_outputs(picture, [arguments.save, other], inputs)
    if operator is not None:
        unused = ["against"] * (operator in ("refunion", "root")) + ["maxstar"] * (operator != "of")
        _refuse(arguments, ["frames", "attributes", "seconds", "play", *unused], f"--{operator}")
        return _apply(operator, arguments)
    _refuse(arguments, ["against"], "the demo, only with --of and --extend")
    _refuse(arguments, ["seconds"] * (not gif), "any output but a .gif")
    return _show(_demo(arguments), arguments, gif)


def _refuse(arguments: Namespace, names: list[str], other: str) -> None:
    for name in names:
        if (value := getattr(arguments, name)) is not None and value is not False:
            raise conflict(f"--{name}", other)


def _demo(arguments: Namespace) -> "StarDemo":
    from diav.learn.demo import star_demo

    source = arguments.space
    if arguments.play or Path(source).suffix.lower() == ".demo":
        _refuse(arguments, ["examples", "target", "maxstar"], "a demo file")
    elif (source := read_space(arguments.space, arguments).examples) is None:
        raise DiavError("a space alone has nothing to learn from. Add --examples FILE.", arguments.space)
    return star_demo(
        source,
        maxstar=2 if arguments.maxstar is None else arguments.maxstar,
        **{name: getattr(arguments, name) for name in ("positive", "attributes", "frames")},
        **{name: getattr(arguments, name) for name in ("rows", "columns", "theme", "grid", "title")},
    )


def _show(demo: "StarDemo", arguments: Namespace, gif: bool) -> Report:
    frames = {number: demo.frame(number) for number in demo.chosen()}
    lines, drawn = [], arguments.output not in (None, STANDARD_INPUT)
    if gif and arguments.seconds is not None:
        demo.animate(arguments.output, arguments.seconds)
    elif drawn:
        demo.save(arguments.output)
    elif not arguments.json:
        lines += [_in_terminal(demo, forced=bool(arguments.output)), ""]
    lines += [f"{plural(len(demo), 'frame')}; choose among them with --frames.", *demo.trace.notes]
    for name, rules in demo.covers.items():
        lines += ["", f"The {name} cover:", *(f"  {rule}" for rule in rules)]
    if arguments.save:
        from diav.learn.trace_file import trace_text

        write_text(arguments.save, trace_text(demo.trace))
        lines.append(f"Saved the trace as {arguments.save}.")
    if drawn:
        lines.append(f"Drew {arguments.output}.")
    shown = [
        {"frame": number, "heading": f.heading, "caption": f.caption, "star": [*map(str, f.star)]}
        for number, f in frames.items()
    ]
    covers = {name: [*map(str, rules)] for name, rules in demo.covers.items()}
    return Report(
        lines, {"frames": len(demo), "stars": len(demo.trace.cover), "covers": covers, "shown": shown}
    )


def _in_terminal(demo: "StarDemo", forced: bool) -> str:
    """The sheet if it fits, and otherwise just what the frames say."""
    from diav.draw.diagram import MOST_LINES
    from diav.draw.terminal import narrowest
    from diav.learn.demo import MOST_ON_SHEET

    width = terminal_width()
    small = demo.drawable and demo.layout.n_rows <= MOST_LINES and len(demo.chosen()) <= MOST_ON_SHEET
    if forced or (small and narrowest(demo.scene(1)) <= width):
        return terminal_picture(demo)
    lines = [demo.trace.about]
    for number in demo.chosen():
        frame = demo.frame(number)
        lines += ["", f"{number}. {frame.heading}"]
        lines += [f"  {line}" for text in frame.caption for line in textwrap.wrap(text, max(width - 2, 20))]
    remedy = "Draw them with -o steps.gif." if demo.drawable else "Draw a few attributes with --attributes."
    return "\n".join([*lines, "", f"The frames are too large for the terminal. {remedy}"]).lstrip()


def _apply(operator: str, arguments: Namespace) -> Report:
    from diav.cli.show import diagram_report
    from diav.draw.diagram import Diagram
    from diav.formats.manual_concept import rules_text

    space, examples, _ = read_space(arguments.space, arguments)
    rules = _rules(operator, arguments, space, examples)
    outline = rules if 1 < len(rules) <= _MOST_OUTLINED else []
    lines = [plural(len(rules), "rule") + ":", *(f"  {rule}" for rule in rules)]
    if arguments.output:
        result = {_RESULTS[operator]: rules}
        diagram = Diagram(
            space, examples=examples, classes=result, outline=outline, **picture_options(arguments)
        )
        lines += ["", *diagram_report(diagram, arguments).lines]
    if arguments.save:
        write_text(arguments.save, rules_text(rules))
        lines.append(f"Saved the rules as {arguments.save}.")
    return Report(lines, {"rules": [*map(str, rules)]})


def _rules(operator: str, arguments: Namespace, space: Space, examples: Examples | None) -> list[Rule]:
    from diav.learn import operators
    from diav.learn.trace import sides

    events = _events(getattr(arguments, operator), space, arguments.positive)
    if operator in ("refunion", "root"):
        return (
            [operators.refunion(events, space)]
            if operator == "refunion"
            else operators.square_root(events, space)
        )
    classed = None if examples is None or examples.target is None else sides(examples, arguments.positive)
    negatives = (
        classed if arguments.against is None else _events(arguments.against, space, arguments.positive)
    )
    if negatives is None:
        raise DiavError(f"--{operator} needs negatives. Give them with --against, or with --examples.")
    if operator == "extend":
        return operators.extend_against(events, negatives, space)
    return operators.star(events, negatives, space, maxstar=arguments.maxstar, positives=classed)


def _events(source: str, space: Space, positive: str | None) -> "Events":
    """Typed events or rules as they are. A file gives its examples if it has any, or else its concept."""
    from diav.learn.trace import sides

    typed = len(space) == 1 or any(mark in source for mark in " ,[")
    if typed and not os.path.exists(source):
        return source
    if Path(source).suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet") or not _RULES.search(
        read_text(source)
    ):
        examples = read_examples(source, space)
        return examples if examples.target is None or len(examples.classes) < 2 else sides(examples, positive)
    return read_concept(source, space)
