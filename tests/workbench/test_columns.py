"""Stating what a table's columns hold and are for, and settling those in doubt."""

import csv

import pytest
from headless import Bench, loans, orchard

from diav import DiavError
from diav.core.moments import read_moment
from diav.workbench import contents
from diav.workbench.autosave import Autosave
from diav.workbench.downloads import download
from diav.workbench.session import Session
from diav.workbench.workspace import File


@pytest.fixture
def bench():
    (bench := Bench()).open(loans())
    return bench


def read(bench):
    return {column["name"]: column["read"] for column in bench.state["examples"]["table"]["readings"]}


def doubts(bench):
    return {doubt["column"]: doubt["types"] for doubt in bench.state["examples"]["table"]["doubts"]}


def examples(bench):
    return contents.required_examples(bench.workspace)


def saved(bench, what):
    return f"{what}.json", download(bench.workspace, what).data.decode()


def test_a_table_opens_without_its_columns_in_doubt(bench):
    assert [*read(bench).values()] == ["left out as an id", *["in doubt"] * 2, *["number"] * 2, "the class"]
    assert doubts(bench) == {
        "opened": ("date:dmy", "date:mdy", "words"),
        "amount": ("number:point", "number:comma"),
    }
    assert examples(bench).space.names == ("branch", "n")
    assert "--type" not in str(bench.state["examples"])


@pytest.mark.parametrize(("type", "day"), [("date:dmy", "2024-01-08"), ("date:mdy", "2024-08-01")])
def test_a_type_settles_a_doubt_until_it_is_undone(bench, type, day):
    bench.do("column", name="opened", type=type)
    assert examples(bench)["opened"].numbers()[7] == read_moment(day)
    assert (read(bench)["opened"], [*doubts(bench)]) == ("date", ["amount"])
    bench.do("undo")
    assert read(bench)["opened"] == "in doubt"


def test_a_type_that_leaves_the_doubt_asks_again_and_one_that_cannot_be_fails(bench):
    bench.do("column", name="opened", type="date")
    assert "opened" in doubts(bench)
    for type, message in ("time", "01/01/2024"), ("colour", "not a type"):
        with pytest.raises(DiavError, match=message):
            bench.do("column", name="opened", type=type)


def test_a_stated_type_keeps_an_id_and_an_empty_one_infers_again(bench):
    bench.do("column", name="loan", type="words")
    assert read(bench)["loan"] == "words"
    bench.do("column", name="loan", type="")
    bench.do("column", name="opened", use="ignored")
    assert (read(bench)["loan"], read(bench)["opened"]) == ("left out as an id", "left out")


def test_a_class_that_becomes_an_attribute_may_be_in_doubt(bench):
    bench.do("target", column="opened")
    assert "amount" in doubts(bench)
    assert read(bench)["opened"] == "the class"
    bench.do("target", column="repaid")
    assert read(bench)["opened"] == "in doubt"


def test_weights_and_counts_are_saved_and_downloaded(bench):
    bench.do("column", name="n", use="counts")
    bench.do("column", name="amount", use="weights")
    assert examples(bench).weights is None
    bench.do("column", name="amount", type="number:comma")
    bench.do("learn")
    (again := Bench()).open(saved(bench, "workspace"))
    assert again.workspace.data == bench.workspace.data
    assert again.state["model"]["seconds"] == bench.state["model"]["seconds"]
    assert (read(again)["amount"], read(again)["n"]) == ("the weights", "the counts")
    header, _, second, *_ = csv.reader(saved(again, "examples")[1].splitlines())
    assert (header, second) == (["branch", "amount", "n", "repaid"], ["11", "2.25", "2", "yes"])


def test_counts_in_the_last_column_give_way_to_the_class_before_them():
    (bench := Bench()).open(("seen.csv", "sex,lived,freq\nf,yes,30\nf,no,5\nm,yes,10\nm,no,40\n"))
    state = bench.do("column", name="freq", use="counts")
    assert state["examples"]["classes"] == [{"name": "no", "count": 45}, {"name": "yes", "count": 40}]


def test_edited_text_forgets_what_was_said_of_a_column_that_it_lacks(bench):
    bench.do("column", name="n", type="number", use="counts")
    bench.do("examples", text="a,b\nx,yes\ny,no\n")
    assert read(bench) == {"a": "words", "b": "the class"}


def test_a_measurement_is_a_class_only_as_words():
    (bench := Bench()).open(("m.csv", "a,size\n" + "".join(f"{n % 9},{n % 30}.5\n" for n in range(90))))
    bench.do("column", name="size", type="number")
    assert doubts(bench) == {"size": ("words",)}
    with pytest.raises(DiavError, match=r"30 different values[^-]*state that it holds words\.$"):
        bench.do("learn", learner="tree")
    bench.do("column", name="size", type="words")
    assert not doubts(bench)
    assert len(bench.do("learn", learner="tree")["model"]["confusion"]["classes"]) == 30


def test_every_doubt_of_a_wide_table_is_listed():
    names = [f"c{n}" for n in range(300)]
    rows = [[*names, "y"], *([f"0{n + 1}/01/2024"] * 300 + ["ab"[n % 2]] for n in range(9))]
    (bench := Bench()).open(("wide.csv", "\n".join(map(",".join, rows))))
    assert [*doubts(bench)] == names


def test_types_of_the_command_line_apply_and_name_their_own_work(tmp_path):
    files = [File("loans.csv", loans()[1].encode())]
    (autosave := Autosave(files, tmp_path)).save(Session(files, autosave).workspace)
    autosave.release()
    types = {"AMOUNT": "number:point"}
    workspace = Session(files, Autosave(files, tmp_path, types), types=types).workspace
    assert contents.required_examples(workspace)["amount"].numbers()[0] == 1250
    with pytest.raises(DiavError, match="only a table"):
        Session([], Autosave([], tmp_path, types), types=types)


@pytest.mark.parametrize("model_first", [True, False])
@pytest.mark.parametrize(("mark", "first"), [(",", 1.25), (".", 1250)])
def test_a_table_is_read_as_its_saved_model_was_trained(model_first, mark, first):
    name, text = "loans.csv", loans()[1].replace(",250", f"{mark}250")
    (bench := Bench()).open((name, text))
    bench.do("column", name="amount", type="number:comma")
    for other in "branch", "n":
        bench.do("column", name=other, use="ignored")
    accuracy = bench.do("learn", learner="tree")["model"]["accuracy"]
    again, files = Bench(), [saved(bench, "model"), (name, text)]
    for file in files if model_first else reversed(files):
        again.open(file)
    assert examples(again)["amount"].numbers()[0] == first
    assert again.state["model"]["accuracy"] == accuracy == 1


def test_a_model_with_no_rules_is_drawn_with_and_without_its_table():
    table = "few.csv", "a,b,y\n" + "".join(f"{n % 4},{n % 3},{'no' if n else 'yes'}\n" for n in range(12))
    (bench := Bench()).open(table)
    assert bench.do("learn", learner="tree")["model"]["rules"] == []
    (again := Bench()).open(saved(bench, "model"))
    assert again.counts()["cells"] == "1"
    assert again.open(table)["model"]["accuracy"] == 11 / 12
    assert again.counts()["cells"] == "12"


@pytest.mark.parametrize(("learner", "holds_rows"), [("knn", True), ("tree", False)])
def test_the_state_says_whether_a_model_holds_rows(learner, holds_rows):
    (bench := Bench()).open(orchard(60))
    assert bench.do("learn", learner=learner)["model"]["holds_rows"] is holds_rows
