"""Draw several models on one space, against a true concept or against the first of them.

A MODEL is a saved model, a file of rules or examples, rule text, a column of predictions in DATA,
FILE:COLUMN for such a column elsewhere, or module:object for any Python model or function.
NAME=MODEL gives it a name. With --learners, the models are learned from DATA and measured.

examples:
  diav compare robots.rs robots-learned.rules "red=[jc=red]" --truth robots-target.rules -o robots.png
  diav compare flowers.csv rules.json mymodels:forest mymodels:svm -o flowers.png
  diav compare scored.csv old_prediction new_prediction --target outcome
  diav compare table.csv --learners aq,forest,svm:kernel=linear -o learners.png
"""

import os
import re
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from diav.audit.comparison import compare
from diav.cli.jobs import add_job_options
from diav.cli.models import load_model, names_object, refuse_pickle
from diav.cli.options import check_outputs, names
from diav.cli.output import Report, with_picture
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import (
    add_table_options,
    add_trial_options,
    describe_data,
    file_options,
    read_data,
    read_space,
    read_test,
    read_test_table,
)
from diav.core.column import Column
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.projection import Projection
from diav.core.recipes import count_of
from diav.core.space import Space
from diav.formats.inputs import read_concept, read_concepts
from diav.formats.table import read_sheet
from diav.registry import LEARNERS

_PREDICTION = "prediction"
"""The column that `diav predict` adds."""


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("data", metavar="DATA", help="a table of examples, or a space file")
    # With nargs="*", argparse before Python 3.12 would refuse models that follow an option.
    models = parser.add_argument("models", metavar="MODEL", nargs="+", default=[], help="what to compare")
    models.required = False
    parser.add_argument("--truth", metavar="MODEL", help="the true concept (default: the first model)")
    parser.add_argument("--examples", metavar="FILE", help="examples to mark, if DATA is a space")
    add_table_options(parser)
    parser.add_argument("--positive", metavar="CLASS", help="the class that is the concept")
    parser.add_argument("--attributes", type=names, metavar="A,B", help="draw just these")
    learning = parser.add_argument_group("learners instead of models")
    learning.add_argument("--learners", type=names, metavar="A,B", help="names, or NAME:OPTION=VALUE")
    add_trial_options(learning)
    groups = parser.add_argument_group("errors by group").add_mutually_exclusive_group()
    groups.add_argument("--by", type=names, metavar="A,B", help="by the values of attributes")
    groups.add_argument("--count", metavar="RULES", help='by how many rules hold, as in "[a=1]; [b=1]"')
    groups.add_argument("--project", metavar="FILE", help="by the cells of a projected space")
    add_picture_options(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Read everything, compare, and draw."""
    if arguments.learners is not None:
        return _contest(arguments)
    if arguments.test or arguments.cv is not None:
        raise DiavError("--test and --cv are for learners. Add --learners, or leave them out.")
    texts = _by_name(arguments.models)
    sources = [*texts.values(), *filter(None, [arguments.truth])]
    check_outputs(arguments.output, [], [arguments.data, arguments.examples, arguments.project, *sources])
    for text in sources:
        refuse_pickle(text)
    space, examples, columns = _read(arguments, [text for text in sources if _is_column(text)])
    table = None if arguments.examples else examples
    found = {text: columns[text] if text in columns else _model(text, space, table) for text in sources}
    comparison = compare(
        {name: found[text] for name, text in texts.items()},
        found.get(arguments.truth),
        examples,
        space=space.select(arguments.attributes or space.names)
        if arguments.attributes or table is None
        else None,
        positive=arguments.positive,
        project=_groups(arguments, space),
        **picture_options(arguments),
    )
    lines = with_picture(comparison, arguments.output)
    if table is not None:
        lines = [*describe_data(table), "", *lines]
    return Report(lines, comparison.to_dict())


def _contest(arguments: Namespace) -> Report:
    from diav.audit.contest import compare_learners

    # Learners that are parted by spaces arrive as models.
    if all(text.partition(":")[0].casefold() in LEARNERS for text in arguments.models):
        arguments.learners, arguments.models = [*arguments.learners, *arguments.models], []
    if arguments.models or arguments.by or arguments.count or arguments.project:
        raise DiavError(
            "--learners takes no MODEL, --by, --count or --project. "
            "Save each model with `diav learn --save`, and compare the files."
        )
    if arguments.positive and not arguments.truth:
        raise DiavError("with --learners, --positive names the class that --truth describes. Add --truth.")
    check_outputs(arguments.output, [], [arguments.data, arguments.examples, arguments.test, arguments.truth])
    if arguments.examples or Path(arguments.data).suffix == ".rs":
        space, examples, _ = _read(arguments, [])
    else:
        examples = read_data(arguments.data, arguments)
        space = examples.space
    if examples is None:
        raise DiavError("a space has no rows to learn from. Add --examples FILE.", arguments.data)
    contest = compare_learners(
        arguments.learners,
        examples,
        test=read_test(arguments, examples),
        folds=arguments.cv,
        truth=arguments.truth and _model(arguments.truth, space, examples),
        positive=arguments.positive,
        attributes=arguments.attributes,
        **picture_options(arguments),
    )
    return Report([*describe_data(examples), "", *with_picture(contest, arguments.output)], contest.to_dict())


def _by_name(texts: list[str]) -> dict[str, str]:
    """Each model under the name that it was given, or else a short one that no other has."""
    named = {}
    for text in texts:
        if not os.path.exists(text) and (given := re.fullmatch(r"([^\[=]+)=(.+)", text, re.DOTALL)):
            name, text = given.groups()
        else:
            name = Path(text).stem if os.path.exists(text) else text
            name = text.rpartition(":")[2] if names_object(text) else name
            name = text if name in named else name
        if name in named:
            raise DiavError(f"two models are named {name!r}. Give each its own name, as in NAME=MODEL.")
        named[name] = text
    return named


def _is_column(text: str) -> bool:
    return not (os.path.exists(text) or re.search(r"[\[:/\\]|\.(json|rules|examples|csv)$", text))


def _read(arguments: Namespace, wanted: list[str]) -> tuple[Space, Examples | None, dict[str, Column]]:
    """The space, any examples, and the columns of predictions, which are no attributes."""
    if not wanted:
        space, examples, _ = read_space(arguments.data, arguments)
        return space, examples, {}
    if arguments.examples or Path(arguments.data).suffix == ".rs":
        raise DiavError(f"{wanted[0]!r} is no file. A column of predictions must be in DATA, a table.")
    sheet = read_sheet(arguments.data, arguments.target, **file_options(arguments))
    with located(arguments.data):
        columns = {name: sheet.examples(name).labels for name in wanted}
        predictions = {column.name for column in columns.values()}
        target = arguments.target or sheet.declared_target
        others = {name: field for name, field in sheet.fields.items() if name not in predictions - {target}}
        examples = replace(sheet, fields=others).examples(arguments.target, arguments.ignore, arguments.keep)
    return examples.space, examples, columns


def _model(text: str, space: Space, table: Examples | None) -> Any:
    path, _, column = text.rpartition(":")
    if os.path.isfile(path) and not path.endswith(".py"):
        return read_sheet(path, column, header=True).examples(column).labels
    ending = Path(text).suffix.lower()
    if names_object(text) or ending == ".json":
        return load_model(text)
    if ending in (".csv", ".tsv", ".xlsx", ".parquet") and _PREDICTION in (sheet := read_sheet(text)).fields:
        return sheet.examples(_PREDICTION).labels
    if table is not None and ending in (".test", Path(table.origin.source or "").suffix.lower()):
        return read_test_table(text, table)
    with suppress(DiavError):  # Rules without a class are one concept.
        if len(concepts := read_concepts(text, space)) > 1:
            return concepts
    return read_concept(text, space)


def _groups(arguments: Namespace, space: Space) -> Projection | dict[str, Any] | list[str] | None:
    if arguments.project:
        from diav.formats.projection import read_projection

        return read_projection(arguments.project, space)
    return {"count": count_of(arguments.count)} if arguments.count else arguments.by
