import sys
from pathlib import Path

import pytest

ROBOTS = "compare robots.rs --truth robots-target.rules --examples robots-training.examples"


@pytest.fixture
def module(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("mine.py").write_text("print('training')\ndef red(X):\n    return X.jc == 'red'\n")
    Path("broken.py").write_text("1 / 0\n")
    yield
    sys.modules.pop("mine", None)


def test_every_kind_of_model_counts_as_show_does(cli, module):
    cli("learn robots-training.examples --save aq.json")
    models = cli(f"{ROBOTS} robots-learned.rules aq.json mine:red 'text=[jc=red]' --json")["models"]
    same = {"robots-learned": "robots-learned.rules", "aq": "aq.json", "red": "[jc=red]", "text": "[jc=red]"}
    for name, learned in same.items():
        shown = cli(f"show robots.rs --truth robots-target.rules --learned {learned} --json")
        assert all(models[name][key] == shown[key] for key in ("omission", "commission"))


def test_groups_and_pictures(cli):
    data = cli(f"{ROBOTS} robots-learned.rules --count '[hs=round]; [jc=red]' -o r.png --json")
    assert data["projected"]["cells"] == [216, 180, 36] and Path("r.png").exists()
    assert "Errors by group" in cli(f"{ROBOTS} robots-learned.rules --by hs -o -")


def test_columns_of_predictions(cli):
    Path("t.csv").write_text("a,b,y,old,new\nx,p,yes,yes,yes\nx,q,yes,no,yes\nz,p,no,no,no\nz,q,no,no,yes\n")
    data = cli("compare t.csv old new --truth y --target y --json")
    assert data["cells"] == 4
    assert [(m["omission"], m["commission"]) for m in data["models"].values()] == [(1, 0), (0, 1)]
    assert "Class column: y" in cli("compare t.csv old new")
    Path("u.csv").write_text("a,b,y\nx,p,yes\nx,q,yes\nz,p,no\nz,q,no\n")
    assert cli("compare u.csv t.csv:old t.csv:new --json")["disagreements"]["old"]["new"] == 2
    assert cli("compare u.csv t.csv:old --truth u.csv --json")["models"]["old"]["omission"] == 1
    assert "Did you mean 'new'" in cli("compare t.csv old neww", 2)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("m.pkl", "mymodel:model"),
        ("absent:model", "no absent.py"),
        ("mine:blue", "Choose from: red"),
        ("broken:model", "ZeroDivisionError"),
        ("a=[jc=red] a=[hs=round]", "two models are named"),
        ("", "needs a truth and a model"),
    ],
)
def test_bad_models(cli, module, model, message):
    Path("mine.py").write_text("red = 1\n")
    assert message in cli(f"{ROBOTS} {model}", 2)


def test_a_foreign_model_gets_the_columns_that_diav_leaves_out(cli, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    rows = [f"C{at:03},{'xy'[at % 2]},{'uv'[at % 2]},,{at % 2}\n" for at in range(60)]
    Path("ids.csv").write_text("customer_id,a,b,empty,class\n" + "".join(rows))
    Path("whole_frame.py").write_text(
        "def model(X):\n"
        "    assert list(X) == ['customer_id', 'a', 'b', 'empty']\n"
        "    return (X['a'] == 'y').astype(int)\n"
    )
    report = cli("compare ids.csv whole_frame:model own=[a=y] --positive 1 --json")
    assert report["disagreements"]["model"]["own"] == 0
