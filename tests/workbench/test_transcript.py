"""The transcript's Python runs, and gives the counts that were recorded."""

import pytest
from headless import Bench, cell, loans, orchard

from diav.workbench.downloads import download
from diav.workbench.transcript import counts_text, script


def check(bench):
    preamble, namespace = script(Bench().workspace), {}
    exec(preamble, namespace)
    for step in bench.workspace.transcript:
        exec(step.python, namespace)
        assert dict(step.counts).items() <= counts_text(namespace["counts"]).items(), step.title
    exec(script(bench.workspace), whole := {})
    assert whole["counts"] == namespace["counts"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_work_on_robots(manual):
    bench, name = Bench("robots"), "it's\nraise SystemExit #\"\\"
    bench.do("rules", name=name, text="[hs=round]")
    bench.do("paint", name=name, selection=cell(4, 3, 5, 7))
    bench.do("combine", operator="xor", left=name, right="target")
    bench.do("show", truth="target", learned=name, errors="total", outline="[jc=red][ti=yes]", theme="grey")
    bench.do("learn", options={"strict": True, "prefer": ["new"]})
    bench.do("place", selection=cell(9, 9, 2, 2), label="Positive")
    bench.do("move", source=cell(9, 9), destination=cell(17, 23))
    bench.do("arrange")
    bench.do("layout", rows=["hs", "bs"], columns=["ho", "jc"], slice={"sm": "no"})
    shown = bench.open(manual / "robots-merged-hs.rs")["diagrams"][1]
    bench.do("layout", diagram=2, rows=shown["rows"][:1], columns=shown["columns"][:1])
    bench.do("paint", diagram=2, name="target", selection=cell(1, 1))
    bench.open(manual / "robots-multiclass.examples")
    bench.do("show", truth=None)
    bench.open(manual / "robots-training.examples")
    bench.do("star", maxstar=3)
    bench.do("frame", number=4)
    bench.do("gaps")
    bench.do("cluster", learner="unimem", k=2)
    bench.do("space", text=bench.state["space"]["text"].replace("(yes, no)", "(no, yes)"))
    bench.do("forget")
    check(bench)


def test_work_on_a_table(tmp_path):
    name, text = orchard()
    (tmp_path / name).write_text(text)
    (bench := Bench()).open(tmp_path / name)
    bench.do("rules", name="heavy", text="[weight>7.5]")
    bench.do("target", column="kind")
    bench.do("target", column="ripe")
    bench.do("learn")
    bench.do("add_diagram", kind="cells")
    bench.do("examples", text=orchard(200)[1])
    assert bench.do("star", banded=True)["diagrams"][-1]["star"]["frames"] > 3
    bench.do("explain")
    bench.do("drill", selection=cell(0, 0))
    (tmp_path / "model.json").write_bytes(download(bench.workspace, "model").data)
    bench.open(tmp_path / "model.json")
    check(bench)
    (alone := Bench()).open(tmp_path / "model.json")
    check(alone)


def test_placing_examples_in_a_small_table(tmp_path):
    (path := tmp_path / "t.csv").write_text("sky,wind,play\nsun,calm,yes\nrain,gale,no\n")
    (bench := Bench()).open(path)
    bench.do("rules", name="dry", text="[sky=sun]")
    assert bench.do("place", selection=cell(0, 0), label="yes")["examples"]["count"] == 3
    bench.do("learn")
    check(bench)


def test_work_on_columns(tmp_path):
    name, text = loans()
    (tmp_path / name).write_text(text)
    (bench := Bench()).open(tmp_path / name)
    bench.do("column", name="opened", type="date:mdy")
    bench.do("column", name="n", use="counts")
    bench.do("learn")
    bench.do("examples", text=loans(40)[1])
    bench.do("column", name="amount", type="number:comma")
    check(bench)
    exec(script(bench.workspace), names := {})
    assert names["examples"]["amount"].numbers()[:2].tolist() == [1.25, 2.25]
    assert names["examples"].counts.sum() == 100
