import re
import subprocess
import sys
from pathlib import Path

import pytest

LEARNERS = ["cobweb", "classit", "unimem", "epam"]
ROWS = ["red,007,1.50,apple", "red,007,1.60,apple", "green,010,9.10,melon", "green,010,9.20,melon"] * 4


@pytest.fixture(autouse=True)
def table(cli):
    Path("t.csv").write_text("\n".join(["colour,code,size,class", *ROWS]))
    Path("gaps.csv").write_text(
        "\n".join(["colour,code,size,class", *ROWS, "red,007,NA,", "?,010,9.10,melon"])
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_class_is_held_out_and_compared(cli, learner):
    found = cli(f"cluster t.csv --learner {learner} -k 2 --json --assign out.csv")
    assert (found["held_out"], found["attributes"], found["purity"]) == ("class", 3, 1)
    written = Path("out.csv").read_text().splitlines()[1:]
    assert written == [f"{row},{label}" for row, label in zip(ROWS, found["assignments"], strict=True)]
    assert "class is held out" in cli(f"cluster t.csv --learner {learner}")
    assert cli(f"cluster t.csv --learner {learner} --no-target --json")["attributes"] == 4


def test_gaps_are_filled_and_nothing_else_changes(cli):
    assert cli("cluster gaps.csv --fill out.csv --json")["filled"] == 3
    *same, first, second = Path("out.csv").read_text().splitlines()[1:]
    assert (same, second) == (ROWS, "green,010,9.10,melon")
    assert re.fullmatch(r"red,007,[12]\.\d0?,apple", first)


@pytest.mark.parametrize("learner", LEARNERS)
def test_saving_and_resuming(cli, learner):
    assert "h.json holds rows" in cli(
        f"cluster t.csv --learner {learner} --max-nodes 50 --no-target --save h.json"
    )
    again = cli("cluster t.csv --load h.json --save more.json --json")
    assert (again["learner"], again["learned"], again["held_out"]) == (learner, 32, None)
    assert again["holds_rows"]
    Path("one.csv").write_text("colour,size\ngreen,\n")
    assert cli("cluster one.csv --load more.json --no-learn --fill out.csv --json")["learned"] == 32
    assert 7 < float(Path("out.csv").read_text().split(",")[-1]) <= 9.2


def test_pictures(cli):
    cli("cluster t.csv -o tree.html")
    cli("cluster t.csv -o tree.svg")
    assert "<details" in Path("tree.html").read_text(encoding="utf-8")
    assert "<svg" in Path("tree.svg").read_text(encoding="utf-8")
    assert "t: clusters by COBWEB" in cli("cluster t.csv --view diagram -o -")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--fill t.csv", "already reads"),
        ("-k 0", "-k must"),
        ("--learner cobwebb", "Did you mean"),
        ("--acuity nowhere=2", "nowhere"),
        ("--learner epam --pace 0", "whole number"),
        ("--no-learn", "--load"),
        ("--load gaps.csv", "gaps.csv"),
    ],
)
def test_bad_input(cli, words, said):
    assert said in cli(f"cluster t.csv {words}", 2)


def test_it_imports_no_scikit_learn():
    code = "import sys, diav.cli.main as m; sys.exit(m.run(['cluster', 't.csv']) or 'sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0
