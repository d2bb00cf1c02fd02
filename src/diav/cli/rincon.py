"""Learn intermediate concepts that make a relational theory quicker to match, and print it as Prolog.

examples:
  diav rincon vessels.pl -o vessels.png
  diav rincon vessels.pl --save theory.json
  diav rincon --load theory.json --test vessels.pl
"""

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture
from diav.cli.picture_options import add_picture_file
from diav.core.errors import DiavError, located, plural
from diav.formats.files import source_name
from diav.jit.progress import report
from diav.logic.instances import read_instances
from diav.logic.rincon import Rincon
from diav.logic.terms import Clause


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("instances", metavar="INSTANCES", nargs="?", help="a Prolog file of implications")
    parser.add_argument("--test", metavar="FILE", help="instances to match without learning from them")
    parser.add_argument("--load", metavar="THEORY", help="go on from a saved theory")
    parser.add_argument("--save", metavar="THEORY", help="save the theory as JSON")
    add_picture_file(parser)


def run(arguments: Namespace) -> Report:
    """Learn, match and draw. All but the theory is printed as comments, so the output is a program."""
    if not (arguments.instances or arguments.load):
        raise DiavError("there is nothing to learn from. Give a file of instances, or --load a theory.")
    check_outputs(arguments.output, [arguments.save], [arguments.instances, arguments.test, arguments.load])
    learner = Rincon.load(arguments.load) if arguments.load else Rincon()
    files = {"train": arguments.instances, "test": arguments.test}
    given = {name: read_instances(path) for name, path in files.items() if path}
    started = time.perf_counter()
    with located(source_name(arguments.instances or arguments.load)):
        learner.learn(given.get("train", []))
    seconds = time.perf_counter() - started
    theory, flat = learner.theory, learner.flat
    costs = {name: _costs(learner, instances) for name, instances in given.items()}
    notes = [
        f"{plural(len(flat.clauses), 'instance')} stored, "
        f"{plural(len(learner.concepts), 'intermediate concept')}, "
        f"{plural(theory.conditions, 'condition')} (flat: {flat.conditions:,})."
    ]
    notes += [
        f"{name.title()}: {cost['accepted']:,} of {cost['instances']:,} accepted, "
        f"in {plural(cost['joins'], 'join')} (flat: {cost['flat_joins']:,})."
        for name, cost in costs.items()
    ]
    if arguments.save:
        learner.save(arguments.save)
        notes.append(f"Saved {arguments.save}.")
    if arguments.output not in (None, "-"):
        learner.picture().save(arguments.output)
        notes.append(f"Drew {arguments.output}.")
    shown = terminal_picture(learner.picture()) if arguments.output == "-" else str(learner)
    data = {
        "clauses": list(map(str, theory.clauses)),
        "concepts": len(learner.concepts),
        "conditions": theory.conditions,
        "flat_conditions": flat.conditions,
        **{name: costs.get(name) for name in files},
        "seconds": seconds,
    }
    return Report([shown, "", *(f"% {note}" for note in notes)], data)


def _costs(learner: Rincon, instances: list[Clause]) -> dict[str, Any]:
    flat, matches, flat_joins = learner.flat, [], 0
    for done, instance in enumerate(instances):
        report("Matching", done / len(instances))
        matches.append(learner.match(instance))
        flat_joins += flat.match(instance).joins
    return {
        "instances": len(instances),
        "accepted": sum(match.accepted for match in matches),
        "verdicts": [match.accepted for match in matches],
        "joins": sum(match.joins for match in matches),
        "flat_joins": flat_joins,
    }
