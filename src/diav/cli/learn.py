"""Learn rules or another model from a table, print it, and draw it with the examples.

examples:
  diav learn table.csv -o rules.png
  diav learn monks-1.train --target 1 --test monks-1.test
  diav learn table.xlsx --target outcome --cv 5 --save model.json
  diav learn table.csv --learner tree --view model -o tree.png
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from diav import registry
from diav.cli.jobs import add_job_options
from diav.cli.learner_options import add_learner_options, learner_settings
from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import (
    add_table_options,
    add_trial_options,
    add_weight_options,
    describe_data,
    read_data,
    read_test,
    warn_of_unseen_values,
)
from diav.construct.loop import Loop
from diav.construct.model import ConstructedModel
from diav.core.errors import DiavError, located, plural
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.notation import parse_rules
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.words import percent
from diav.formats.export import check_export_path, export
from diav.formats.files import STANDARD_INPUT
from diav.jit.kernel import clock

if TYPE_CHECKING:
    from diav.draw.picture import Picture


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "data", metavar="DATA", help="a table in any format that diav reads, or - for standard input"
    )
    add_trial_options(parser)
    parser.add_argument("--save", metavar="MODEL", help="save the model as JSON, for `diav predict`")
    parser.add_argument(
        "--export",
        metavar="FILE",
        action="append",
        default=[],
        help="write the rules as .sql, .py, .csv or .xlsx",
    )
    parser.add_argument(
        "--plain-sql", action="store_true", help="export SQL for clean, typed columns, which is much shorter"
    )
    parser.add_argument(
        "--save-projection",
        metavar="FILE",
        help="write the features that a constructive learner built, for `diav show --project`",
    )
    add_table_options(parser)
    add_weight_options(parser)
    add_learner_options(parser)
    add_job_options(parser)
    add_picture_options(parser)
    parser.add_argument(
        "--view",
        choices=("diagram", "model"),
        default="diagram",
        help="draw the diagram (the default), or the model in its own form, such as a tree",
    )
    parser.add_argument(
        "--outline", metavar="RULES", action="append", default=[], help="rules to outline, or a rule's number"
    )


def run(arguments: Namespace) -> Report:
    """Learn, measure, save and draw."""
    learner = registry.create(arguments.learner, learner_settings(arguments))
    outputs = [arguments.save, arguments.save_projection, *arguments.export]
    check_outputs(arguments.output, outputs, [arguments.data, arguments.test])
    if arguments.save_projection and not isinstance(learner, Loop):
        raise DiavError("--save-projection needs a learner that builds features. Add --learner constructive.")
    for path in arguments.export:
        check_export_path(path)
    examples = read_data(arguments.data, arguments)
    test = read_test(arguments, examples)

    started = clock()
    model = learner.learn(examples)
    seconds = clock() - started
    exports = dict.fromkeys(arguments.export, model.as_rules()) if arguments.export else {}
    picture = _picture(model, examples, arguments) if arguments.output else None

    share = model.accuracy(examples)
    scores = {"train_accuracy": share, "test_accuracy": None, "cv_accuracy": None}
    measured = [f"{percent(share)} on the training rows"]
    if arguments.cv is not None:
        from diav.audit.evaluation import cross_validate

        scores["cv_accuracy"] = scores["test_accuracy"] = share = cross_validate(
            learner, examples, arguments.cv
        )
        measured.append(f"{percent(share)} by {arguments.cv}-fold cross-validation")
    if test is not None:
        scores["test_accuracy"] = share = model.accuracy(test)
        measured.append(f"{percent(share)} on {test.origin.source}")

    lines = [*describe_data(examples), "", *_described(model, seconds)]
    lines.append(f"Accuracy: {', '.join(measured)}.")
    if test is not None:
        warn_of_unseen_values(model, test)
    if isinstance(model, RuleSet) and not model.rules and "strict" in asdict(learner):
        lines.append(
            "No rule tells the classes apart better than chance would. --strict covers them regardless."
        )
    if arguments.save:
        from diav.formats.model import HOLDS_ROWS, SavedModel, write_model

        write_model(SavedModel(model, arguments.learner, asdict(learner)), arguments.save)
        lines.append(f"Saved the model as {arguments.save}.")
        if model.holds_rows:
            lines.append(f"{arguments.save} {HOLDS_ROWS}")
    if arguments.save_projection and isinstance(model, ConstructedModel):
        model.save_projection(arguments.save_projection)
        lines.append(f"Saved the projection as {arguments.save_projection}.")
    for path, ruleset in exports.items():
        export(ruleset, path, arguments.plain_sql)
        lines.append(f"Exported the rules to {path}.")
    if picture is not None and arguments.output == STANDARD_INPUT:
        lines.append("\n" + terminal_picture(picture))
    elif picture is not None:
        picture.save(arguments.output)
        lines.append(f"Drew {arguments.output}.")
    return Report(lines, {**_facts(model, examples), **scores, "seconds": seconds})


def _described(model: Model, seconds: float) -> list[str]:
    key, size = [], f"Learned in {seconds:.2f} s."
    if model.rules or isinstance(model, RuleSet):
        size = (
            f"{plural(len(model.rules), 'rule')}, {plural(model.n_conditions, 'condition')}, {size.lower()}"
        )
    if isinstance(model, RuleSet):
        key = ["A rule covers t examples of its class, u of them alone."]
    return [str(model), "", model.policy, *key, *model.notes, size]


def _picture(model: Model, examples: Examples, arguments: Namespace) -> "Picture":
    if arguments.view == "model":
        return model.picture(examples) if isinstance(model, ConstructedModel) else model.picture()
    from diav.draw.model import model_diagram

    with located("--outline"):
        outline = [rule for text in arguments.outline for rule in _outlined(text, model)]
    return model_diagram(model, examples, outline=outline, **picture_options(arguments))


def _outlined(text: str, model: Model) -> Sequence[Rule]:
    if not re.fullmatch("-?[0-9]{1,9}", text):
        return parse_rules(text, model.space)
    if not 1 <= int(text) <= len(model.rules):
        raise DiavError(
            f"there is no rule {text} to outline. The model has {plural(len(model.rules), 'rule')}."
        )
    return [model.rules[int(text) - 1]]


def _facts(model: Model, examples: Examples) -> dict[str, Any]:
    facts = {
        "examples": len(examples),
        "attributes": len(examples.columns),
        "target": model.target.name,
        "classes": model.classes,
        "left_out": examples.origin.left_out,
        "notes": [*examples.origin.notes, *model.notes],
        "rules": [str(rule) for rule in model.rules],
        "conditions": model.n_conditions,
    }
    if isinstance(model, ConstructedModel):
        facts["rules"] = [str(rule) for rule in model.inner.rules]
        facts |= {"features": [*map(str, model.definitions)], **model.effort._asdict()}
    if not isinstance(model, RuleSet):
        return facts | {"model": str(model)}
    return facts | {
        "coverage": [{"t": rule.t, "u": rule.u, "wrong": model.wrong(rule)} for rule in model.rules],
        "policy": "first" if model.start is None else "vote",
        "default": model.default.label,
        "start": model.start and dict(zip(model.classes, model.start, strict=True)),
    }
