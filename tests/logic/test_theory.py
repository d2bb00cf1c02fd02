import json
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import diav
from diav.logic.writer import term_text

GRANDPARENT = "grandparent(A,B) :- parent(C,B), parent(A,C)."


def test_the_command_learns_proves_saves_and_draws(cli):
    result = cli(
        "progol family.pl --why grandparent(ann,cy) --save t.json --table t.csv -o t.svg --cv 2 --json"
    )
    assert (result["clauses"], result["train_accuracy"]) == ([GRANDPARENT], 1)
    assert result["proofs"]["grandparent(ann,cy)"].split() == [
        "grandparent(ann,cy)",
        "parent(bob,cy)",
        "parent(ann,bob)",
    ]
    assert result["test_accuracy"] == result["cv_accuracy"] > 0.4
    assert Path("t.csv").read_text().splitlines()[:2] == ["c1,class", "yes,Positive"]
    assert "<svg" in Path("t.svg").read_text()
    assert GRANDPARENT in diav.load("t.json").on("family.pl").diagram().text(colour=False)

    Path("new.f").write_text("grandparent(bob,hal).\ngrandparent(hal,bob).\n")
    Path("new.n").write_text("grandparent(ed,ann).\ngrandparent(ivy,di).\n")
    again = cli("progol family.pl --load t.json --test new --json")
    assert (again["clauses"], again["test_accuracy"]) == ([GRANDPARENT], 0.75)
    assert "c1 stops at parent(cy,bob)" in cli("progol family.pl --load t.json --why grandparent(cy,ed)")
    assert "ann" not in Path("t.json").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("progol absent.pl", "absent.pl: cannot be read"),
        ("progol family.pl --set nods=3", "Did you mean 'nodes'"),
        ("progol family.pl --set c=x", "whole number"),
        ("progol family.pl --test absent", "absent.f"),
        ("progol family.pl --cv 1", "folds"),
        ("progol family.pl --time-limit 0", "positive"),
        ("progol family.pl --why p(", "the example"),
        ("progol family.pl --why parent(a,b)", "no example of grandparent/2"),
        ("progol vessels.pl", "no head mode"),
    ],
)
def test_mistakes(cli, line, message):
    assert message in cli(line, status=2)


def test_a_damaged_theory_gets_a_message(cli):
    cli("progol family.pl --save t.json")
    Path("t.json").write_text(json.dumps(json.loads(Path("t.json").read_text()) | {"clauses": [1]}))
    assert "damaged" in cli("progol family.pl --load t.json", status=2)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_modes_are_proposed_from_frames(frame):
    trains = range(24)
    facts = {
        "has car": frame(
            {"train": [t for t in trains for _ in "ab"], "car": [f"{t}{c}" for t in trains for c in "ab"]}
        ),
        "shape": frame(
            {
                "wagon": [f"{t}{c}" for t in trains for c in "ab"],
                "kind": ["It's flat", "box", "box", None] * 12,
            }
        ),
    }
    east, west = frame({"train": list(trains[::2])}), frame({"train": list(trains[1::2])})
    assert ":- modeb(*, shape(+car, #kind))." in diav.propose_modes("east", east, facts)
    theory = diav.progol(diav.relational_task("east", east, west, facts=facts))
    assert list(map(str, theory.clauses)) == ["east(A) :- 'has car'(A,B), shape(B,'It\\'s flat')."]
    assert diav.AQClassifier().fit(theory.attributes()).n_conditions_ == 1


@pytest.mark.parametrize(
    "task", ["trains1000/trains1000.b", "mutagenesis/mutagenesis.b", "alzheimers/aleph.b"]
)
def test_coverage_equals_swi_prologs_for_the_printed_theory(relational, task, tmp_path):
    if not shutil.which("swipl"):
        pytest.skip("SWI-Prolog is not installed")
    path = relational / task
    theory = diav.progol(path, train=path.parent / "split" / "train")
    background = theory.task.background
    program = [str(clause) for key in background.predicates for clause in background.clauses(key)]
    program += [
        f"example({sign},{term_text(e)})."
        for sign in ("positives", "negatives")
        for e in getattr(theory.task, sign)
    ]
    (tmp_path / "background.pl").write_text("\n".join(program))
    (tmp_path / "theory.pl").write_text(
        f":- dynamic({theory.clauses[0].head[0]}/{len(theory.clauses[0].head) - 1}).\n{theory}\n"
    )
    head = f"functor(H,{theory.clauses[0].head[0]},{len(theory.clauses[0].head) - 1})"
    count = "aggregate_all(count,(example(S,H),once(B)),N)"
    goal = f"{head},forall((clause(H,B),member(S,[positives,negatives])),({count},print(N),nl))"
    command = ["swipl", "-q", "-g", goal, "-t", "halt", "background.pl", "theory.pl"]
    printed = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL
    ).stdout
    assert theory.covered
    assert list(map(int, printed.split())) == [n for c in theory.covered for n in (c.positives, c.negatives)]
    proved = theory.attributes()
    assert [int(column.data.sum()) for column in proved.columns] == [
        c.positives + c.negatives for c in theory.covered
    ]


def test_benzene_from_both_kinds_of_file(cli):
    for task in ("benzene-negs.b", "benzene-negs.pl"):
        result = cli(f"progol {task} --json")
        assert (result["train_accuracy"], [clause.count("bond") for clause in result["clauses"]]) == (1, [6])
    assert cli("progol benzene-posonly.pl --json")["clauses"][0].count("bond") == 1


def test_left_recursion_is_reported(cli):
    Path("left.pl").write_text("parent(A,B) :- parent(A,B).\n" + Path("family.pl").read_text())
    assert "bound" in cli("progol left.pl --set r=300")


def test_cross_validation_is_the_same_on_two_processes(cli):
    one, two = (cli(f"progol family.pl --cv 3 --seed 2 --jobs {jobs} --json") for jobs in (1, 2))
    assert 0.5 < one["cv_accuracy"] == two["cv_accuracy"]
