"""No output replaces an input, however the input is reached, nor another output."""

import os
import py_compile
import sys
from pathlib import Path

import pandas as pd
import pytest

from diav.core.errors import DiavError
from diav.formats.files import read_bytes, write_text
from diav.formats.overwrite import protecting_inputs

ROWS = "x,u,yes\ny,u,no\nx,v,yes\ny,v,no\n" * 10
FILES = {
    "t.csv": f"a,b,class\n{ROWS}",
    "c.data": ROWS,
    "c.test": ROWS,
    "c.names": "yes, no.\na: x, y.\nb: u, v.\n",
    "mine.rules": "[a=x] => yes\n",
    "task.b": ":- modeh(1, p(+t)).\n:- modeb(1, q(+t)).\n:- determination(p/1, q/1).\n:- [facts].\n",
    "facts.pl": "q(a). q(b).\n",
    "task.f": "p(a). p(b).\n",
    "task.n": "p(c).\n",
    "inc_1.g": "v 1 a\nv 2 b\ne 1 2 on\n",
    "inc_2.g": "v 3 a\nv 4 b\ne 3 4 on\n",
    "tu/S_A.txt": "1, 2\n2, 1\n",
    "tu/S_graph_indicator.txt": "1\n1\n",
}


@pytest.fixture
def refused(cli, monkeypatch):
    """Checks that a command is refused before it learns, and that it leaves every file as it was."""
    Path("tu").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    pd.read_csv("t.csv").to_parquet("t.parquet")
    cli("learn c.data --save c.json")

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def check(line):
        before = contents()
        with monkeypatch.context() as patch:
            patch.setattr("diav.cli.learn.clock", None)
            assert "already reads or writes" in cli(line, 2)
        assert contents() == before

    return check


@pytest.mark.parametrize(
    "line",
    [
        "learn t.csv --rules mine.rules --save mine.rules",
        "learn t.csv --save ./tu/../t.csv",
        "learn t.parquet --export t.parquet",
        "learn c.data --export c.names",
        "learn c.data --export c.NAMES",
        "learn c.names --save c.data",
        "learn c.test --save c.names",
        "learn t.csv --test c.test --export c.data",
        "predict c.json c.data -o c.names",
        "predict c.json c.test -o c.data",
        "cluster c.test --assign c.data",
        "gaps c.test --next c.data",
        "concept c.test [a=x] --save c.other --format c45",
        "star c.test --save c.names",
        "progol task.b --save facts.pl",
        "progol task --save task.n",
        "subdue -inc -out inc_2.g inc",
        "subdue tu --save tu/S_A.txt",
    ],
)
def test_an_input_is_kept(refused, line):
    refused(line)


@pytest.mark.parametrize(
    "line",
    [
        "learn t.csv --save new.csv --export ./new.csv",
        "learn t.csv --save new.svg -o new.svg",
        "learn t.csv --save new.names --export new.data",
        "cluster t.csv --assign new.names --fill new.data",
        "concept t.csv [a=x] --save new.rules -o new.rules",
        "subdue benzene.g -compress -out benzene.g.cmp",
    ],
)
def test_two_outputs_need_two_paths(refused, line):
    refused(line)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("learn t.parquet", "t.parquet"),
        ("evaluate t.csv --rules mine.rules", "mine.rules"),
        ("show c.data", "c.names"),
        ("explain c.json c.names", "c.data"),
        ("compare c.data c.json [b=u]", "c.names"),
        ("rincon vessels.pl", "vessels.pl"),
    ],
)
def test_a_link_is_the_file_itself(refused, link, line, file):
    link(file, "link.svg")
    refused(f"{line} -o link.svg")


@pytest.mark.parametrize("command", ["cluster t.csv", "rincon vessels.pl"])
def test_a_loaded_model_is_kept(cli, refused, command):
    cli(f"{command} --save first.json")
    refused(f"{command} --load first.json --save first.json")


@pytest.mark.parametrize("file", ["own_model.py", "weights.txt"])
def test_a_module_and_what_it_loads_are_kept(refused, monkeypatch, file):
    Path("weights.txt").write_text("x")
    Path("own_model.py").write_text("word = open('weights.txt').read()\nmodel = lambda X: X['a'] == word\n")
    py_compile.compile("own_model.py")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "own_model", raising=False)
    os.symlink(file, "link.html")
    refused("explain own_model:model t.csv -o link.html")


def test_redirected_streams_are_files_too(refused, monkeypatch):
    with open("t.csv") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stream)
        refused("predict c.json - -o t.csv")
    with open("t.csv", "a") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        refused("predict c.json t.csv")


def test_an_earlier_output_is_replaced(cli, refused):
    for line in ("learn c.data --save c.json --export out.names -o c.svg", "subdue tu --save tu/found.json"):
        cli(line)
        cli(line)


@pytest.mark.parametrize("first", [read_bytes, lambda path: write_text(path, "first")])
def test_an_output_that_was_not_declared_is_refused_too(tmp_path, first):
    (path := tmp_path / "file").write_text("first")
    with pytest.raises(DiavError, match="already reads or writes"), protecting_inputs():
        first(path)
        write_text(path, "second")
    assert path.read_text() == "first"
    write_text(path, "outside a command")
