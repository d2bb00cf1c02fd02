import csv
import subprocess
import sys
from pathlib import Path

import pytest

import diav
from diav.cli import main

ROWS = [(n, ["red", "green", "01"][n % 3], n * 7 % 20, "yes" if n % 3 == 2 else "None") for n in range(1, 61)]


@pytest.fixture
def fruit(cli):
    Path("fruit.csv").write_text(
        "id,colour,size,ripe\n" + "".join(",".join(map(str, r)) + "\n" for r in ROWS)
    )


def test_learn_prints_the_rules_and_what_it_chose(cli, fruit):
    out = cli("learn fruit.csv --cv 3 -o fruit.svg")
    for expected in (
        "ripe (the last column)",
        "id (id)",
        "[colour=01] => yes  (t=20, u=20)",
        "100% by 3-fold",
    ):
        assert expected in out
    assert "<svg" in Path("fruit.svg").read_text()


def test_json_has_the_fixed_keys(cli, fruit):
    result = cli("learn fruit.csv --test fruit.csv --json")
    expected = {"examples": 60, "attributes": 2, "conditions": 1, "train_accuracy": 1, "test_accuracy": 1}
    assert result | expected == result
    assert result["rules"] == ["[colour=01] => yes"]
    assert 0 <= result["seconds"] < 60


def test_predict_gives_back_the_rows_with_answers(cli, fruit):
    cli("learn fruit.csv --save model.json")
    Path("new.csv").write_text("note;COLOUR\n=1+1;01\nb;purple\nc;\n")
    assert "3 rows" in cli("predict model.json new.csv -o answers.csv")
    rows = list(csv.DictReader(Path("answers.csv").read_text().splitlines()))
    assert [(row["prediction"], row["rule"]) for row in rows] == [
        ("yes", "1"),
        ("None", "default"),
        ("None", "default"),
    ]
    assert not rows[0]["note"].startswith("=")
    assert cli("predict model.json fruit.csv --json")["accuracy"] == 1
    assert diav.load("model.json").predict({"colour": ["01"]}).tolist() == ["yes"]


def test_a_model_with_no_rules_predicts_every_row(cli):
    Path("flat.csv").write_text("a,y\n" + "x,p\nx,p\nx,n\n" * 4)
    cli("learn flat.csv --save model.json")
    Path("new.csv").write_text("a,b\nx,1\nz,2\n")
    assert cli("predict model.json new.csv --json")["predictions"] == ["p", "p"]


def test_learner_options_reach_the_learner(cli):
    result = cli(
        "learn robots-multiclass.examples --strict --trim specific --prefer total --prefer new --json"
    )
    assert result["train_accuracy"] == 22 / 23
    assert result["conditions"] > cli("learn robots-multiclass.examples --strict --json")["conditions"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", "", "t.csv: the file is empty"),
        ("a,b,y\n1,2,p\n3,4,n\n5,n\n6,7,p\n", "", "t.csv, line 4"),
        ("a,y\nx,p\nz,p\n", "", "only one class"),
        ("colour,y\nx,p\nz,n\n", "--target color", "Did you mean 'colour'"),
        ("a,y\nx,p\nz,n\n", "-o nowhere/out.png", "cannot be written"),
        ("a,y\nx,p\nz,n\n", "-o out.bmp", ".png"),
        ("a,y\nx,p\nz,n\n", "--save t.csv", "already reads"),
        ("a,y\nx,p\nz,n\n", "--learner qa", "not a learner"),
        ("a,y\nx,p\nz,n\n", "--cv 1", "folds"),
        ("a,y\nx,p\nz,n\n", "--test absent.csv", "absent.csv: cannot be read"),
        ("1 1 2\n0 2 1\n1 1 1\n0 2 2\n", "", "--target 1 (0, 1)"),
    ],
)
def test_bad_input_gets_one_message(cli, content, options, message):
    Path("t.csv").write_text(content)
    assert message in cli(f"learn t.csv {options}", status=2)


def test_every_public_table_is_learned_from(cli, tables):
    targets = {"agaricus-lepiota.data": 1, "connect-4.data": None, "tic-tac-toe.data": 10}
    for path in sorted(tables.iterdir()):
        target = 1 if path.suffix in (".train", ".test") else targets.get(path.name, "")
        if path.suffix not in (".md", ".names", ".c45-names") and target is not None:
            result = cli(f"learn {path} {f'--target {target}' if target else ''} --json")
            assert result["rules"], path.name
            assert result["train_accuracy"] > 0.65, path.name


def test_a_small_job_reads_standard_input_and_imports_nothing_heavy(cli, fruit):
    heavy = "{'numba', 'sklearn', 'pandas', 'matplotlib', 'pyarrow', 'scipy'}"
    code = (
        f"import sys; from diav.cli.main import run; run(['learn', '-']); print({heavy} & set(sys.modules))"
    )
    with Path("fruit.csv").open() as table:
        done = subprocess.run(
            [sys.executable, "-c", code], stdin=table, capture_output=True, text=True, check=True
        )
    assert "[colour=01] => yes" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_a_test_table_in_other_words_does_not_pass_unremarked(cli, fruit, capsys):
    Path("coded.csv").write_text("colour,size,ripe\nred,3,A\ngreen,4,B\n")
    assert "are none of the training table's" in cli("learn fruit.csv --test coded.csv", 2)
    Path("german.csv").write_text("colour,size,ripe\n" + "rot,3,yes\ngelb,4,None\n" * 10)
    cli("learn fruit.csv --save model.json")
    for line, remark in {
        "learn fruit.csv --test german.csv": "'colour' has values that training never had (gelb, rot)",
        "predict model.json german.csv": "in no row has 'colour' a value that the model tests (01)",
    }.items():
        assert main.run(line.split()) == 0
        assert remark in capsys.readouterr().err


def test_an_outline_is_a_rules_number_or_its_text(cli):
    cli('learn robots-training.examples --strict --outline 1 --outline "[ti=no]" -o rules.svg')
    assert "[ti=no]" in Path("rules.svg").read_text(encoding="utf-8")
    assert "no rule 9" in cli("learn robots-training.examples --outline 9 -o rules.svg", 2)
