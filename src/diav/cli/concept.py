"""Combine concepts, turn the result into a short list of rules, and save or draw it.

A CONCEPT is a file of rules or examples, a table, a PLA, a saved model, or rule text such as
"[hs=round]". The operators apply from left to right, in the order given.

examples:
  diav concept robots.rs robots-target.rules --xor robots-learned.rules -o errors.png
  diav concept robots.rs "[hs=round]" --and "[jc=red,blue]" --not --save rest.arff
  diav concept bin4.rs "[x0=1][x1=1]" --switch "0 0 0 0" --dont-care "[x2=1]"
  diav concept two-examples.pla --exact --save smallest.pla
"""

import operator
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from diav.cli.options import check_outputs
from diav.cli.output import Report
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import add_table_options, file_options, read_space
from diav.core.concept import Concept
from diav.core.errors import DiavError, count_text, listing, located, plural
from diav.core.rule import Rule
from diav.core.space import Space
from diav.formats import concept_files
from diav.formats.files import STANDARD_INPUT
from diav.formats.inputs import read_concept, read_function
from diav.formats.manual_lines import tokens, word
from diav.learn.exact import MOST_COVERS, TIME_LIMIT, Covers, minimal_covers, minimum_cover

_OPERATORS = {
    "and": (operator.and_, "keep the cells that are also in this concept"),
    "or": (operator.or_, "add this concept's cells"),
    "diff": (operator.sub, "take this concept's cells out"),
    "xor": (operator.xor, "keep the cells that are in just one of the two"),
}
_MOST_PRINTED = 200


class _Step(Action):
    """Lists the operators together, so that their order is kept."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: Any = None) -> None:
        namespace.steps = [*namespace.steps, (flag.removeprefix("--"), value or "")]


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("space", metavar="SPACE", help="a space file, a saved model, a PLA or a table")
    parser.add_argument(
        "concept", metavar="CONCEPT", nargs="?", help="the concept to start from; by default SPACE itself"
    )
    group = parser.add_argument_group("operators, each as often as needed")
    steps = {f"--{name}": ("CONCEPT", None, meaning) for name, (_, meaning) in _OPERATORS.items()} | {
        "--not": ("", 0, "take all the other cells"),
        "--project": (
            "SPACE",
            None,
            "go on in a projected space, with the cells that hold any of the concept",
        ),
        "--switch": ("CELL", None, "put in or take out one cell, given as its values in order"),
    }
    for flag, (metavar, count, meaning) in steps.items():
        group.add_argument(
            flag, action=_Step, dest="steps", default=[], nargs=count, metavar=metavar, help=meaning
        )
    parser.add_argument("--dont-care", metavar="CONCEPT", help="cells that the rules may cover or not")
    parser.add_argument(
        "--exact", action="store_true", help="find the fewest rules, and say if that is proved"
    )
    parser.add_argument(
        "--all",
        type=int,
        nargs="?",
        const=MOST_COVERS,
        metavar="MOST",
        help=f"list all minimal covers, up to {MOST_COVERS} by default",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="when those two give their best so far",
    )
    parser.add_argument(
        "--save",
        metavar="FILE",
        action="append",
        default=[],
        help="a .rules, .pla, .aq, .names, .arff or .csv file",
    )
    parser.add_argument(
        "--format", metavar="|".join(concept_files.FORMATS), help="save so, whatever the ending"
    )
    add_table_options(parser, "a table's class, or a PLA's output")
    add_picture_options(parser)


def run(arguments: Namespace) -> Report:
    """Apply the operators, minimise, save and draw."""
    arguments.concept = arguments.concept or arguments.space
    saves = _checked_saves(arguments)
    space = read_space(arguments.space, arguments).space
    concept, dont_care = read_function(arguments.concept, space, arguments.target, file_options(arguments))
    concept, space, steps = _applied(arguments, concept, space)
    if dont_care is not None and any(name != "not" for name, _ in arguments.steps):
        dont_care = None  # A PLA's don't-cares are those of its own function and of the complement.
    if arguments.dont_care:
        dont_care = read_concept(arguments.dont_care, space) | (dont_care or space.concept())
    for path, format in saves.items():
        concept_files.check_size(concept.space, path, format)
    found = _exact(arguments, concept, dont_care)
    try:
        rules, refusal = concept.rules(dont_care) if found is None else found.rules, ""
    except DiavError as error:
        # The counts and a table need no rules.
        if dont_care is not None or set(concept_files.RULE_FORMATS) & set(saves.values()):
            raise
        rules, refusal = None, f"No rules: {error}"
    if dont_care is not None:
        concept = concept.space.concept(rules or ())
        steps.append(_step("dont-care", arguments.dont_care or arguments.concept, concept))
    lines = [*_transcript(steps), "", *([refusal] if rules is None else _rule_lines(rules))]
    if found is not None:
        lines += [line for cover in found.covers[1:] for line in ("", *_rule_lines(cover))] + ["", found.note]
    if arguments.output:
        lines += ["", *_drawn(concept, arguments)]
    for path, format in saves.items():
        concept_files.save_concept(concept, path, format, rules)
        lines.append(f"Saved {' and '.join(concept_files.files_of(path, format))}.")
    data = {"cells": concept.space.n_cells, "count": concept.count(), "steps": steps}
    if found is not None:
        data |= {"proved": found.proved, "note": found.note}
        if arguments.all:
            data |= {"covers": [[*map(str, cover)] for cover in found.covers], "complete": found.complete}
    if rules is None:
        return Report(lines, data | {"rules": None, "conditions": None})
    texts = [str(rule) for rule in rules] if arguments.json else []
    return Report(lines, data | {"rules": texts, "conditions": sum(rule.n_conditions for rule in rules)})


def _exact(arguments: Namespace, concept: Concept, dont_care: Concept | None) -> Covers | None:
    if arguments.all is not None:
        return minimal_covers(concept, dont_care, arguments.time_limit, arguments.all)
    return minimum_cover(concept, dont_care, arguments.time_limit) if arguments.exact else None


def _checked_saves(arguments: Namespace) -> dict[str, str]:
    """Each file to save, with its format. `-o` saves too, if its ending is that of a concept."""
    paths, ending = arguments.save, Path(arguments.output or "").suffix.lower()
    if any(ending in endings for endings in concept_files.FORMATS.values()):
        paths, arguments.output = [*paths, arguments.output], None
    if STANDARD_INPUT in paths:
        raise DiavError("--save needs a file. To pipe the rules elsewhere, use --json.")
    saves = {path: concept_files.concept_format(path, arguments.format) for path in paths}
    operands = [operand for name, operand in arguments.steps if name in (*_OPERATORS, "project")]
    inputs = [arguments.space, arguments.concept, arguments.dont_care, *operands]
    if inputs.count(STANDARD_INPUT) > 1:
        raise DiavError("standard input can be read only once. Put the other inputs in files.")
    files = [concept_files.files_of(path, saves[path])[0] for path in paths]
    check_outputs(arguments.output, [*files], inputs)
    return saves


def _applied(
    arguments: Namespace, concept: Concept, space: Space
) -> tuple[Concept, Space, list[dict[str, Any]]]:
    steps = [_step("start", arguments.concept, concept)]
    for name, operand in arguments.steps:
        counts = {}
        if name == "not":
            concept = ~concept
        elif name == "project":
            from diav.formats.projection import read_projection

            projection = read_projection(operand, space)
            space, partly, concept = projection.space, projection.partly(concept), projection.image(concept)
            counts = {"partly": partly.count(), "impossible": projection.impossible.count()}
        elif name == "switch":
            with located("--switch"):
                concept = concept.switch([word(token) for token in tokens(operand)])
        else:
            concept = _OPERATORS[name][0](concept, read_concept(operand, space))
        steps.append(_step(name, operand, concept) | counts)
    return concept, space, steps


def _step(name: str, operand: str, concept: Concept) -> dict[str, Any]:
    return {"operator": name, "operand": operand, "count": concept.count(), "cells": concept.space.n_cells}


def _transcript(steps: list[dict[str, Any]]) -> list[str]:
    """A line for each step. Thresholds cut a space further, so each says of how many cells."""
    counts = [f"{count_text(step['count'])} of {count_text(step['cells'])} cells" for step in steps]
    width = max(map(len, counts))
    return [
        f"{count:>{width}}  {step['operator'].upper()} {listing([step['operand']])}".rstrip()
        + (
            f"  ({step['partly']:,} only partly inside, {step['impossible']:,} impossible)"
            if "partly" in step
            else ""
        )
        for count, step in zip(counts, steps, strict=True)
    ]


def _rule_lines(rules: list[Rule]) -> list[str]:
    conditions = plural(sum(rule.n_conditions for rule in rules), "condition")
    lines = [f"{plural(len(rules), 'rule')}, {conditions}", *(f"{rule};" for rule in rules[:_MOST_PRINTED])]
    if len(rules) > _MOST_PRINTED:
        lines.append(f"and {len(rules) - _MOST_PRINTED:,} more. Keep them all with --save FILE.rules.")
    return lines


def _drawn(concept: Concept, arguments: Namespace) -> list[str]:
    from diav.cli.show import diagram_report
    from diav.draw.diagram import Diagram

    diagram = Diagram(concept.space, classes={"concept": concept}, **picture_options(arguments))
    return diagram_report(diagram, arguments).lines
