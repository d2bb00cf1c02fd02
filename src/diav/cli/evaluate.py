"""Measure a learner on rows that it has not seen: on a test table, or by cross-validation (10 folds).

examples:
  diav evaluate table.csv --learner forest -o confusion.png
  diav evaluate table.csv --cv 5 --curve --rank -o report.png
  diav evaluate monks-1.train --target 1 --test monks-1.test
"""

from argparse import ArgumentParser, Namespace

from diav import registry
from diav.audit.scores import evaluate
from diav.cli.jobs import add_job_options
from diav.cli.learner_options import add_learner_options, learner_settings
from diav.cli.options import check_outputs
from diav.cli.output import Report, with_picture
from diav.cli.picture_options import add_picture_file
from diav.cli.table_options import (
    add_table_options,
    add_trial_options,
    add_weight_options,
    describe_data,
    read_data,
    read_test,
)


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("data", metavar="DATA", help="a table in any format that diav reads")
    add_trial_options(parser)
    parser.add_argument("--curve", action="store_true", help="also learn from ever more of the rows")
    parser.add_argument("--rank", action="store_true", help="also rank the attributes")
    add_picture_file(parser)
    add_table_options(parser)
    add_weight_options(parser)
    add_learner_options(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Measure, and draw."""
    learner = registry.create(arguments.learner, learner_settings(arguments))
    check_outputs(arguments.output, [], [arguments.data, arguments.test])
    examples = read_data(arguments.data, arguments)
    test = read_test(arguments, examples)
    found = evaluate(
        learner, examples, test=test, folds=arguments.cv, curve=arguments.curve, rank=arguments.rank
    )
    return Report([*describe_data(examples), "", *with_picture(found, arguments.output)], found.to_dict())
