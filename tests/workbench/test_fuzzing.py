"""Whatever is sent to the server, it answers with a result or with a message of its own."""

import copy
import inspect
import json
import re
from functools import cache

import pytest
from headless import Bench, cell, orchard, running
from hypothesis import given
from hypothesis import strategies as st

from diav import Diagram, DiavError, Space
from diav.workbench.downloads import download
from diav.workbench.history import OPERATIONS

WORDS = st.sampled_from(
    [
        *(
            "",
            " ",
            "?",
            "\0",
            "\ud800",
            "hs",
            "jc",
            "ti",
            "red",
            "round",
            "target",
            "learned",
            "Positive",
            "0",
        ),
        *(
            "colour",
            "weight",
            "kind",
            "ripe",
            "yes",
            "grey",
            "total",
            "summary",
            "cells",
            "xor",
            "not",
            "add",
        ),
        *("[hs=round]", "[weight>5]", "[colour=red][kind=a]", "[]", "[weight>1e999]", "[weight=?]"),
        *("S (2 2)\na (x, y)\nb (0, 1)", "S (1)\nhs (round)", "S (0)", "a,b\n1,x\n", "a\n", "Positive\n"),
        "P (2)\nnew (yes, no)\n[new=yes] <:: [hs=round]",
    ]
) | st.text(max_size=6)
NUMBERS = st.integers(-1, 4) | st.sampled_from([2**31, 2**63, 10**400, -(2**64), 0.5, 1e308, float("nan")])
ANY = st.recursive(
    st.none() | st.booleans() | NUMBERS | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
RANGE = st.integers(0, 5).map(lambda at: [at, at + 1]) | st.lists(NUMBERS | WORDS, min_size=2, max_size=2)
RECTANGLE = st.fixed_dictionaries({"rows": RANGE, "columns": RANGE}, optional={"panel": NUMBERS})
LIKELY = {
    **dict.fromkeys(("selection", "source", "destination"), RECTANGLE | st.lists(RECTANGLE, max_size=2)),
    **dict.fromkeys(("rows", "columns", "classes", "attributes"), st.lists(WORDS, max_size=2)),
    **dict.fromkeys(("diagram", "number", "maxstar", "k"), NUMBERS),
    **dict.fromkeys(("model", "grid", "examples", "banded"), st.booleans()),
    "slice": st.dictionaries(WORDS, WORDS, max_size=2),
    "learner": st.sampled_from(["aq", "tree", "hamming", "unimem", "epam"]),
    "options": st.dictionaries(
        st.sampled_from(["maxstar", "strict", "max_depth", "prefer"]), ANY, max_size=1
    ),
}
QUESTION = st.fixed_dictionaries(
    {"kind": st.sampled_from(["tile", "cell", "outline"]), "rows": RANGE, "columns": RANGE, "rule": ANY},
    optional={"panel": NUMBERS, "row": NUMBERS, "column": NUMBERS, "resolution": RANGE},
)
DOWNLOAD = st.fixed_dictionaries(
    {
        "what": st.sampled_from(
            ["workspace", "transcript", "model", "space", "examples", "picture", "concept"]
        )
    },
    optional={
        "name": st.sampled_from(["target", "", "\0"]),
        "diagram": st.sampled_from(["1", "3", "-1", "é"]),
    },
).flatmap(
    lambda query: st.sampled_from(["html", "rules", "c45", "pla", ""]).map(lambda f: query | {"format": f})
)


@st.composite
def operations(draw):
    op = draw(st.sampled_from([*OPERATIONS]))
    _, *parameters = inspect.signature(OPERATIONS[op]).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty or draw(st.booleans())]
    wild = draw(st.integers(0, 5)) == 5
    return {"op": op} | {name: draw(ANY if wild else LIKELY.get(name, WORDS)) for name in names}


@cache
def saved_workspaces():
    robots, table = Bench("robots"), Bench()
    table.open(orchard(60))
    table.do("rules", name="target", text="[weight>5]")
    for bench in (robots, table):
        for op in ("learn", "star", "explain"):
            bench.do(op, **({"banded": bench is table} if op == "star" else {}))
    robots.do("project", text="P (3)\nhs (round, square, octagonal)")
    table.do("drill", selection=cell(0, 0))
    return [download(bench.workspace, "workspace").data for bench in (robots, table)]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with running(tmp_path_factory.mktemp("state")) as client:
        yield client


def answered(response):
    assert response.status_code in (200, 400), response.text
    assert response.status_code == 200 or response.json()["error"]["message"]


def post(client, path, body):
    answered(client.post(f"/api/{path}", content=json.dumps(body)))


def upload(client, name, data):
    answered(client.post("/api/upload", files={"file": (name, data)}))


@given(
    st.integers(0, 1), st.lists(operations(), min_size=1, max_size=5), QUESTION, st.integers(1, 4), DOWNLOAD
)
def test_requests(client, start, steps, question, diagram, query):
    upload(client, "work.json", saved_workspaces()[start])
    for step in steps:
        post(client, "do", step)
    post(client, f"diagrams/{diagram}/ask", question)
    answered(client.get("/api/download", params=query))


@given(st.data())
def test_damaged_workspaces(client, data):
    document = json.loads(data.draw(st.sampled_from(saved_workspaces())))
    *way, last = data.draw(
        st.sampled_from(
            [path for path in places(document) if path and len(path) < 7 and "transcript" not in path[:-2]]
        )
    )
    part = document
    for key in way:
        part = part[key]
    part[last] = copy.deepcopy(data.draw(NUMBERS | WORDS | st.lists(NUMBERS | WORDS, max_size=2) | ANY))
    upload(client, "work.json", json.dumps(document).encode())
    answered(client.get("/api/state"))


@given(st.sampled_from(["a.csv", "a.rs", "a.json", "a.names", "a.demo", "a.xlsx", ".", "a"]), st.data())
def test_any_upload(client, name, data):
    pieces = WORDS.map(lambda word: word.encode(errors="replace")) | st.sampled_from(
        [b"\n", b",", b'{"', b"PAR1"]
    )
    upload(client, name, b"".join(data.draw(st.lists(pieces | st.binary(max_size=3), max_size=8))))


@given(
    st.text("0123456789:,+^ -²", max_size=12) | ANY,
    st.none() | st.dictionaries(WORDS, ANY, max_size=2),
    st.lists(WORDS | NUMBERS, max_size=3) | WORDS | st.dictionaries(WORDS, ANY, max_size=3),
)
def test_windows_slices_and_cells(window, held, event):
    space = Space.of({"hs": ["round", "0"], "jc": ["red", "?x"], "ti": range(3)})
    for work in (
        lambda: Diagram(space, window=window).scene(),
        lambda: Diagram(space, slice=held).scene(),
        lambda: Diagram(space).layout.locate(event),
    ):
        try:
            assert work()
        except DiavError as error:
            assert error.message


def test_deep_nesting_is_refused(client):
    deep = "[" * 100_000 + "]" * 100_000
    assert client.post("/api/do", content=f'{{"op": "layout", "rows": {deep}}}').status_code == 400
    saved = f'{{"format": "diav", "kind": "workspace", "version": 1, "workspace": {deep}}}'
    assert client.post("/api/upload", files={"file": ("a.json", saved)}).status_code == 400


def test_a_number_that_json_lacks_is_refused(client):
    damaged = re.sub(rb'"seconds": [^,}]+', b'"seconds": NaN', saved_workspaces()[0])
    assert client.post("/api/upload", files={"file": ("a.json", damaged)}).status_code == 400
    assert client.get("/api/state").status_code == 200
