"""Apply a saved model to a table: its rows come back with the class, its probability and any deciding rule.

examples:
  diav predict model.json new.csv
  diav predict model.json new.xlsx -o answers.xlsx
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

import numpy as np

from diav.cli.options import check_outputs
from diav.cli.output import Report
from diav.cli.table_options import add_file_options, file_options, warn_of_unseen_values
from diav.core.column import Column
from diav.core.errors import listing, plural
from diav.core.ruleset import RuleSet
from diav.core.words import percent, value_text
from diav.formats.files import STANDARD_INPUT
from diav.formats.model import read_model
from diav.formats.prediction import rows_to_predict
from diav.formats.table import read_sheet
from diav.formats.write import check_table_path, write_beside


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("model", metavar="MODEL", help="a model saved by `diav learn --save`")
    parser.add_argument("data", metavar="DATA", help="a table with the columns that the model tests")
    parser.add_argument(
        "-o",
        "--output",
        metavar="TABLE",
        default=STANDARD_INPUT,
        help="a .csv, .tsv, .xlsx, .parquet or .arff file (default: CSV on standard output)",
    )
    add_file_options(parser)


def run(arguments: Namespace) -> Report:
    """Predict, and write the table back with the answers."""
    check_table_path(arguments.output)
    check_outputs(None, [arguments.output], [arguments.model, arguments.data])
    model = read_model(arguments.model).model
    sheet = read_sheet(arguments.data, model.target.name, like=model, **file_options(arguments))
    examples = rows_to_predict(sheet, model)
    for note in sheet.origin.notes:
        print(f"diav: {sheet.origin.source}: {note}", file=sys.stderr)

    codes, chances = model.answers(examples)
    warn_of_unseen_values(model, examples)
    predicted = Column(replace(model.target, name="prediction"), codes)
    rules = []
    if isinstance(model, RuleSet):
        numbers = [*map(str, range(1, len(model) + 1)), "default"]
        rules.append(Column.from_codes("rule", numbers, model.deciders(examples)))
    probability = Column.from_numbers("probability", chances.round(4))
    to_file = arguments.output != STANDARD_INPUT
    if to_file or not arguments.json:
        write_beside(sheet, [predicted, probability, *rules], arguments.output)

    counts = dict(zip(model.classes, np.bincount(codes, minlength=len(model.classes)).tolist(), strict=True))
    accuracy = None if examples.target is None else model.accuracy(examples, codes)
    tally = listing(f"{value_text(label)} ({count:,})" for label, count in counts.items())
    lines = [
        f"Predicted {plural(len(sheet), 'row')}: {tally}.",
        *([] if accuracy is None else [f"Accuracy: {percent(accuracy)}."]),
        f"Wrote {arguments.output}.",
    ]
    data = {"examples": len(sheet), "counts": counts, "accuracy": accuracy}
    labels = np.array(model.target.typed_values, object)[codes].tolist() if arguments.json else []
    return Report(lines if to_file else [], data | {"predictions": labels})
