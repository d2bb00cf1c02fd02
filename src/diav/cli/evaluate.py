"""Measure a learner on rows that it has not seen: on a test table, or by cross-validation (10 folds).

examples:
  diav evaluate table.csv --learner forest -o confusion.png
  diav evaluate table.csv --cv 5 --curve --rank -o report.png
  diav evaluate monks-1.train --target 1 --test monks-1.test
"""

from argparse import ArgumentParser, Namespace

from diav import registry
from diav.audit.scores import evaluate
from diav.cli import options
from diav.cli.jobs import add_job_options
from diav.cli.output import Report, with_picture


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("data", metavar="DATA", help="a table in any format that diav reads")
    options.add_trial_options(parser)
    parser.add_argument("--curve", action="store_true", help="also learn from ever more of the rows")
    parser.add_argument("--rank", action="store_true", help="also rank the attributes")
    options.add_picture_file(parser)
    options.add_table_options(parser)
    options.add_learner_options(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Measure, and draw."""
    learner = registry.create(arguments.learner, options.learner_settings(arguments))
    options.check_outputs(arguments.output, [], [arguments.data, arguments.test])
    examples = options.read_data(arguments.data, arguments)
    test = options.read_test(arguments, examples)
    found = evaluate(
        learner, examples, test=test, folds=arguments.cv, curve=arguments.curve, rank=arguments.rank
    )
    return Report(
        [*options.describe_data(examples), "", *with_picture(found, arguments.output)], found.to_dict()
    )
