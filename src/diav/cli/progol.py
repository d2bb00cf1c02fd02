"""Learn a logic program from a Progol or Aleph task, and print it as standard Prolog.

examples:
  diav progol family.pl --why "grandparent(ann,cy)"
  diav progol benzene-negs.b --test benzene-negs --save theory.json -o clauses.png
  diav progol family.pl --set c=3 --set nodes=1000 --cv 3 --time-limit 60
"""

from argparse import ArgumentParser, Namespace

from diav.cli.jobs import add_job_options
from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture
from diav.cli.picture_options import add_picture_file
from diav.core.errors import DiavError, located, plural
from diav.core.words import percent
from diav.formats.files import STANDARD_INPUT
from diav.formats.text import read_text
from diav.logic.reader import read_term
from diav.logic.task_files import read_task
from diav.logic.terms import Term
from diav.logic.theory import Theory, cross_validate, progol


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("task", metavar="TASK", help="Progol's .pl file, or Aleph's .b file")
    parser.add_argument(
        "--train", metavar="STEM", help="learn from STEM.f and STEM.n, not the task's examples"
    )
    parser.add_argument("--test", metavar="STEM", help="measure accuracy on STEM.f and STEM.n")
    parser.add_argument("--cv", type=int, metavar="K", help="measure accuracy by K-fold cross-validation")
    parser.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help="change a setting")
    parser.add_argument("--seed", type=int, metavar="N", help="deals the folds and draws random instances")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="keep the best theory so far")
    parser.add_argument(
        "--why", metavar="EXAMPLE", action="append", default=[], help="show an example's proof"
    )
    parser.add_argument("--save", metavar="THEORY", help="save the clauses as JSON")
    parser.add_argument("--load", metavar="THEORY", help="use saved clauses instead of learning")
    parser.add_argument("--table", metavar="TABLE", help="write the examples with a column for each clause")
    add_picture_file(parser)
    add_job_options(parser)


def run(arguments: Namespace) -> Report:
    """Learn, measure, save and draw. All but the theory is printed as comments, so it is a program."""
    check_outputs(arguments.output, [arguments.save, arguments.table], [arguments.task, arguments.load])
    with located(arguments.task):
        theory = _loaded(arguments) if arguments.load else _learned(arguments)
        folded = (
            None if arguments.cv is None else cross_validate(theory.task, arguments.cv, arguments.time_limit)
        )
    task = theory.task
    scores = {
        "on the training examples": theory.train_accuracy,
        f"by {arguments.cv}-fold cross-validation": folded,
        "on the test examples": theory.test_accuracy,
    }
    measured = [f"{percent(share)} {how}" for how, share in scores.items() if share is not None]
    proofs = {example: theory.why(example) for example in arguments.why}
    remarks = [
        f"{plural(len(theory.clauses), 'clause')} from {len(task.positives):,} positive and "
        f"{len(task.negatives):,} negative examples, learned in {theory.seconds:.2f} s.",
        f"Accuracy: {', '.join(measured) or 'no examples'}.",
        *theory.notes,
        *(line for proof in proofs.values() for line in ("", *proof.splitlines())),
        *_outputs(theory, arguments),
    ]
    data = {
        "clauses": list(map(str, theory.clauses)),
        "coverage": [{"positives": c.positives, "negatives": c.negatives} for c in theory.covered],
        "train_accuracy": theory.train_accuracy,
        "test_accuracy": folded if theory.test_accuracy is None else theory.test_accuracy,
        "cv_accuracy": folded,
        "notes": theory.notes,
        "proofs": proofs,
        "seconds": theory.seconds,
    }
    return Report(
        [str(theory), "", *(f"% {line}".rstrip() for remark in remarks for line in remark.split("\n"))], data
    )


def _learned(arguments: Namespace) -> Theory:
    settings: dict[str, Term] = {} if arguments.seed is None else {"seed": arguments.seed}
    for setting in arguments.set:
        name, _, value = setting.partition("=")
        with located("--set"):
            settings[name.strip()] = read_term(value or "true")
    return progol(arguments.task, arguments.train, arguments.test, settings, arguments.time_limit)


def _loaded(arguments: Namespace) -> Theory:
    if arguments.set or arguments.cv is not None:
        raise DiavError("a saved theory is not learned again. Leave out --set and --cv, or --load.")
    with located(arguments.load):
        theory = Theory.parse(read_text(arguments.load))
    return theory.on(read_task(arguments.task, arguments.train, arguments.test))


def _outputs(theory: Theory, arguments: Namespace) -> list[str]:
    done = []
    if arguments.save:
        theory.save(arguments.save)
        done.append(f"Saved {arguments.save}.")
    if arguments.table:
        from diav.formats.write import write_table

        write_table(theory.attributes(), arguments.table)
        done.append(f"Wrote {arguments.table}.")
    if arguments.output == STANDARD_INPUT:
        done += terminal_picture(theory.diagram()).splitlines()
    elif arguments.output:
        theory.diagram().save(arguments.output)
        done.append(f"Drew {arguments.output}.")
    return done
