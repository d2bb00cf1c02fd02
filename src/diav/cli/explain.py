"""Draw where a model says what, on the few columns of a real table that matter most to it.

MODEL is a file saved by `diav learn --save`, a module:object to import, or the name of a column
of DATA that holds predictions.

examples:
  diav explain model.json loans.csv -o why.png
  diav explain scoring:pipeline loans.csv --against scoring:older --pin sex
  diav explain decision loans.csv --slice "[age<30]"
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from diav.audit.callers import caller_of
from diav.audit.explanation import Explanation, explain
from diav.audit.explanation_scene import fidelity_text, notes
from diav.audit.question import CELLS
from diav.audit.regions import Region
from diav.cli.jobs import add_job_options
from diav.cli.models import load_model, names_object, refuse_pickle
from diav.cli.options import check_outputs, names
from diav.cli.output import Report, terminal_picture, terminal_width
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import add_file_options, describe_data, file_options
from diav.core.errors import DiavError, listing, located, plural
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.rule import Rule
from diav.draw.terminal import narrowest
from diav.formats.files import STANDARD_INPUT
from diav.formats.sheet import choose
from diav.formats.table import read_sheet

_WRITTEN_BY_PREDICT = ["prediction", "probability", "rule"]


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("model", metavar="MODEL", help="a saved model, module:object, or a column")
    parser.add_argument("data", metavar="DATA", help="a table of rows such as the model was fitted on")
    parser.add_argument("--against", metavar="MODEL", help="a second model, to find where the two disagree")
    for flag, text in (
        ("--pin", "columns to show whatever their effect"),
        ("--exclude", "columns never to show"),
    ):
        parser.add_argument(flag, type=names, action="extend", default=[], metavar="A,B", help=text)
    parser.add_argument(
        "--slice",
        metavar="RULE",
        action="append",
        default=[],
        help="only the rows with a=value or [a>3]; repeatable",
    )
    parser.add_argument(
        "--cells", type=int, default=CELLS, metavar="N", help=f"the most cells (default: {CELLS})"
    )
    parser.add_argument("--show", metavar="CLASS", help="the class to colour by")
    parser.add_argument("--probabilities", action="store_true", help="colour by the mean probability")
    parser.add_argument("--drill", action="count", default=0, help="go into the most mixed cell; repeatable")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="picks the held-out rows and the probes"
    )
    parser.add_argument("--target", metavar="COLUMN", help="the true class, which the model does not get")
    add_picture_options(parser)
    add_file_options(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Explain the model, and save or print the picture."""
    texts = [text for text in (arguments.model, arguments.against) if text is not None]
    check_outputs(arguments.output, [], [arguments.data, *texts])
    models = [_model(text) for text in texts]
    table, models = _table(models, arguments)
    with located("--slice"):
        parts = [Rule.parse(text if "[" in text else f"[{text}]", table.space) for text in arguments.slice]
    view = explain(
        models[0],
        table,
        models[1] if models[1:] else None,
        slice=Rule(tuple(condition for part in parts for condition in part.conditions)),
        **{
            name: getattr(arguments, name)
            for name in ("pin", "exclude", "cells", "show", "probabilities", "seed")
        },
        **picture_options(arguments),
    )
    for _ in range(arguments.drill):
        view = view.drill()
    to_file = arguments.output not in (None, STANDARD_INPUT)
    if to_file:
        view.save(arguments.output)
    if arguments.json:
        return Report([], _data(view) | {"notes": table.origin.notes})
    lines = describe_data(table)
    if not to_file and (arguments.output or narrowest(view.scene()) <= terminal_width()):
        return Report([*lines, "", terminal_picture(view)], {})
    lines += [fidelity_text(view), *notes(view), *(f"  {rule}   ({rule.record})" for rule in view.rules())]
    lines += [
        f"  They disagree in {rule}   ({rule.record})"
        for rule in (view.disagreements() if models[1:] else ())
    ]
    last = (
        f"Drew {arguments.output}."
        if to_file
        else "It is too large for the terminal. Draw it with -o picture.png."
    )
    return Report([*lines, last], {})


def _model(text: str) -> Any:
    """The model, or the text itself if it can only be a column's name."""
    refuse_pickle(text)
    return load_model(text) if names_object(text) or os.path.isfile(text) or text.endswith(".json") else text


def _table(models: list[Any], arguments: Namespace) -> tuple[Examples, list[Any]]:
    """The table without its true class, and the models with any column named as the table spells it."""
    saved = next((model for model in models if isinstance(model, Model)), None)
    target = arguments.target or (saved.target.name if saved is not None else None)
    sheet = read_sheet(
        arguments.data,
        target,
        like=saved,
        every_row=False,
        **file_options(arguments),
    )
    names = list(sheet.fields)
    with located(arguments.data):
        models = [choose(model, names) if isinstance(model, str) else model for model in models]
    columns = [model for model in models if isinstance(model, str)]
    endings = (_WRITTEN_BY_PREDICT, _WRITTEN_BY_PREDICT[:2])  # Only a rule set adds the third.
    leaks = next((ending for ending in endings if names[-len(ending) :] == ending), [])
    ignored = [name for name in leaks if name not in columns]
    target = target or sheet.declared_target
    if target in columns:
        target = None
    # A model may need a column that looks like an id, and a column of predictions may look like one.
    keep = [] if saved is not None else [name for name in names if name not in ignored]
    known = [] if saved is None else [*saved.tested, saved.target]
    table = sheet.examples(
        target or False, ignored, [*keep, *columns] if len(columns) < len(models) else columns, known
    )
    table = _answered(table, columns)
    return table if target else _without_truth(table, models), models


def _answered(table: Examples, columns: list[str]) -> Examples:
    """The rows that have a prediction in each of the columns."""
    for name in columns:
        if (blank := table[name].gaps()).all():
            raise DiavError(f"{name!r} is empty. Name a column of predictions.", table.origin.source)
        if blank.any():
            note = f"{name!r} is blank in {plural(int(blank.sum()), 'row')}, left out"
            table = replace(
                table.take(~blank), origin=replace(table.origin, notes=(*table.origin.notes, note))
            )
    return table


def _without_truth(table: Examples, models: list[Any]) -> Examples:
    """The table with its last column as the class, if the model has no use for it or predicts its values."""
    columns = [model for model in models if isinstance(model, str)]
    if not (rest := [column for column in table.columns if column.name not in columns]):
        raise DiavError(
            f"the table has no column but {listing(columns)}. Add those that the model was given."
        )
    *others, last = rest
    if isinstance(models[0], str):
        predicted = table[models[0]].attribute
        is_truth = (
            predicted.values
            and predicted.numbers is None
            and set(predicted.values) <= set(last.attribute.values)
        )
        is_truth = is_truth or last.name.casefold() in ("class", "target", "label", "y")
    else:
        inputs = caller_of(models[0], "the model").inputs
        is_truth = inputs.n_columns == len(others) and 0 not in inputs.found_in([last.name]).values()
    if not is_truth or not others:
        return table
    origin = replace(table.origin, left_out={**table.origin.left_out, last.name: "the true class"})
    return replace(table, columns=tuple(c for c in table.columns if c is not last), origin=origin)


def _data(view: Explanation) -> dict[str, Any]:
    def described(region: Region) -> dict[str, Any]:
        return {"rule": str(region), "rows": region.rows, "held_out": region.held_out, "hits": region.hits}

    rare = view.rare_class
    return {
        "cells": view.n_cells,
        "attributes": {attribute.name: list(attribute.values) for attribute in view.space},
        "effects": view.effects,
        "rows_only": not view.survey.respondents.callable,
        "held_out": view.n_held_out,
        "fidelity": view.fidelity,
        "baseline": view.baseline,
        "rare_class": None if rare is None else view.model.classes[view.classes.index(rare)],
        "recall": view.recall,
        "rules": [described(region) for region in view.rules()],
        "gaps": [str(gap) for gap in view.gaps()],
        "disagreement": view.disagreement,
        "disagreements": [
            described(region)
            for region in (view.disagreements() if view.survey.held.rival is not None else ())
        ],
    }
