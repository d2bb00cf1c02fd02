"""The operations, as the page uses them."""

import json
from dataclasses import dataclass

import pytest
from headless import Bench, cell, orchard

from diav import DiavError, registry
from diav.draw import live
from diav.learn.options import option
from diav.workbench import contents
from diav.workbench.catalogue import CATALOGUE
from diav.workbench.pictures import drawn
from diav.workbench.state import state_of


@pytest.fixture
def robots():
    return Bench("robots")


def test_the_manuals_walk_through(robots):
    counts = robots.counts()
    assert [counts[key] for key in ("target", "learned", "omission", "commission")] == [
        "84",
        "96",
        "36",
        "48",
    ]


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_example_opens_with_a_small_state(name):
    state = Bench(name).state
    assert state["examples"]["count"] and state["concepts"] and len(json.dumps(state)) < 100_000


def test_a_mistake_in_rules_is_located(robots):
    with pytest.raises(DiavError) as caught:
        robots.do("rules", name="mine", text="[hs=round];\n[jc=purple]")
    assert (caught.value.line, caught.value.column, caught.value.length) == (2, 5, 6)


def test_a_run_of_keystrokes_is_one_step(robots):
    before = robots.workspace
    for text in ("", "[hs=round]", "[hs=round][jc=red]"):
        state = robots.do("rules", name="mine", text=text)
    assert state["concepts"][-1]["cells"] == "36" and len(state["transcript"]) == 2
    typed = robots.workspace
    robots.do("undo")
    assert robots.workspace == before
    robots.do("redo")
    assert robots.workspace == typed


def test_what_a_half_typed_space_drops_comes_back(robots):
    text = robots.state["space"]["text"]
    state = robots.do("space", text=text.replace("round", "roun"))
    assert state["examples"] is None and "dropping the examples" in state["transcript"][-1]["title"]
    state = robots.do("space", text=text + "\n")
    assert state["examples"]["count"] == 16 and len(state["concepts"]) == 2


@pytest.mark.parametrize(
    ("operator", "cells"), [("and", 48), ("or", 132), ("diff", 36), ("xor", 84), ("not", 348)]
)
def test_the_five_operators(robots, operator, cells):
    robots.do("combine", operator=operator, left="target", right="learned")
    assert robots.counts()["target"] == str(cells)


def test_painting(robots):
    def painted(selection, mode):
        return robots.do("paint", name="mine", selection=selection, mode=mode)["concepts"][-1]["cells"]

    assert painted(cell(1, 2, 3, 5), "add") == "15"
    assert painted([cell(1, 2), cell(0, 0), cell(0, 1)], "switch") == "16"
    assert painted(cell(0, 0, 18, 24), "remove") == "0"


def test_a_painted_cell_stands_for_all_that_are_hidden_behind_it(robots):
    state = robots.do("layout", rows=["hs"], columns=["jc"], slice={"ti": "no"})
    assert state["diagrams"][0]["hidden"] == ["bs", "sm", "ho"]
    state = robots.do("paint", name="mine", selection=cell(0, 0))
    assert state["concepts"][-1]["text"] == "[hs=round][jc=red][ti=no];\n"


def test_painting_a_summary_gives_rules_in_the_tables_own_numbers():
    (bench := Bench()).open(orchard())
    bench.do("learn")
    bench.do("layout", rows=["colour"], columns=["weight"])
    assert "[weight>" in bench.do("paint", name="mine", selection=cell(0, 1))["concepts"][0]["text"]


def test_moving_an_example_learns_again():
    (bench := Bench()).do("space", text="Bits (2 2)\na (0, 1)\nb (0, 1)")
    bench.do("place", selection=cell(0, 0), label="Positive")
    bench.do("place", selection=cell(1, 0, 1, 2), label="Negative")
    model = bench.do("learn", options={"strict": True})["model"]
    assert model["confusion"]["counts"] == [[1, 0], [0, 2]]
    moved = bench.do("move", source=cell(1, 0), destination=cell(0, 1))["model"]
    assert [model["rules"][0]["premise"], moved["rules"][0]["premise"]] == ["[a=0]", "[b=0]"]
    assert bench.do("place", selection=cell(0, 0, 2, 2), label=None)["model"]["error"]


def test_examples_can_be_placed_in_a_vast_space():
    bench = Bench("vast")
    assert bench.do("place", selection=cell(2**19, 7, 2), label="Positive")["examples"]["count"] == 302


def test_only_a_changed_picture_gets_a_new_revision(robots):
    robots.do("add_diagram")
    before = robots.do("show", diagram=2, learned=None)["diagrams"]
    after = robots.do("rules", name="learned", text="[hs=round]")["diagrams"]
    assert [a["revision"] == b["revision"] for a, b in zip(before, after, strict=True)] == [False, True]


def test_explaining_and_drilling():
    (bench := Bench()).open(orchard())
    bench.do("learn")
    assert bench.do("explain")["diagrams"][1]["explain"]["fidelity"] == 1
    picture = drawn(bench.workspace, bench.workspace.pane(2)).picture
    chosen = next(each for each in picture.cells if each.place == (0, 1))
    state = bench.do("drill", diagram=2, selection=cell(0, 1))
    assert state["transcript"][-1]["title"] == f"Drill into {chosen.rule}"
    assert bench.do("drill", diagram=2)["diagrams"][1]["explain"]["depth"] == 0


def test_a_star_frame_answers_a_hover(robots):
    robots.do("star")
    assert robots.do("frame", number=3)["diagrams"][1]["star"]["frame"] == 3
    picture = drawn(robots.workspace, robots.workspace.pane(2)).picture
    assert live.answer(picture, {"kind": "cell", "row": 0, "column": 0})["values"][0] == ["hs", "round"]


@dataclass(frozen=True)
class Later:
    width: int = option(1, "the width of a star")

    def learn(self, examples):
        return registry.create("aq", {"maxstar": self.width}).learn(examples)


def test_a_later_learner_appears_by_itself(robots, monkeypatch):
    monkeypatch.setitem(registry.LEARNERS, "later", registry.Entry("a later one", "x:Later", ""))
    resolve = registry.resolve
    monkeypatch.setattr(registry, "resolve", lambda name: Later if name == "x:Later" else resolve(name))
    state = robots.do("learn", learner="later", options={"width": 2})
    assert state["learners"][-1]["options"][0]["name"] == "width" and state["model"]["accuracy"] > 0.5


@pytest.mark.parametrize("learner", list(registry.LEARNERS))
def test_every_learner_is_drawn_and_scored(robots, learner):
    model = robots.do("learn", learner=learner)["model"]
    assert sum(map(sum, model["confusion"]["counts"])) == 16
    assert model["errors"]["omission"] == robots.counts()["omission"]


def test_the_rules_option_and_rule_text_are_never_paths(robots, tmp_path):
    (path := tmp_path / "a=b").write_text("[hs=round] => Positive")
    with pytest.raises(DiavError):
        robots.do("learn", options={"rules": str(path)})
    with pytest.raises(DiavError):
        robots.do("rules", name="mine", text=str(path))
    assert (
        robots.do("learn", options={"rules": path.read_text()})["model"]["rules"][0]["premise"]
        == "[hs=round]"
    )


@pytest.mark.parametrize(
    "request_",
    [
        [],
        {"op": "fly"},
        {"op": "redo"},
        {"op": "rules", "name": "x"},
        {"op": "rules", "name": "x", "text": 3},
        {"op": "show", "truth": "nobody"},
        {"op": "show", "theme": "pink"},
        {"op": "layout", "rows": ["hs", "hs"], "columns": []},
        {"op": "layout", "rows": ["nose"], "columns": []},
        {"op": "paint", "name": "x", "selection": cell(99, 0)},
        {"op": "paint", "name": "x", "selection": []},
        {"op": "move", "source": cell(0, 0, 2), "destination": cell(1, 1)},
        {"op": "learn", "options": {"maxstar": "many"}},
        {"op": "learn", "options": {"rules": 0}},
        {"op": "star", "maxstar": 0},
        {"op": "frame", "number": 1},
        {"op": "explain"},
        {"op": "target", "column": "hs"},
    ],
)
def test_a_bad_request_gets_a_message(robots, request_):
    with pytest.raises(DiavError):
        robots.history.after(request_)
    assert contents.space_of(robots.workspace).n_cells == 432


@pytest.mark.parametrize("learner", registry.LEARNERS)
def test_every_learner_shows_what_it_learned_and_is_kept(learner):
    (bench := Bench()).open(("f.pla", ".i 3\n.o 1\n.type fr\n000 0\n001 0\n111 1\n110 1\n.e\n"))
    state = bench.do("learn", learner=learner)
    model = state["model"]
    assert model["text"] or model["otherwise"]
    assert model["confusion"] and state["diagrams"][0]["model"]
    assert state_of(contents.keeping(bench.workspace))["model"] == model


def test_an_option_may_list_numbers(robots):
    assert "hidden=(4, 3)" in robots.do("learn", learner="mlp", options={"hidden": [4, 3]})["model"]["text"]


def test_rules_too_intricate_to_count_are_still_drawn(monkeypatch):
    monkeypatch.setattr("diav.core.symbolic.MAX_NODES", 1 << 8)
    pairs = (f"[a{n}=v0][a{(7 * n + 3) % 40}=v1][a{(11 * n + 5) % 40}=v0]" for n in range(40))
    (bench := Bench("vast")).do("layout", rows=["a0"], columns=[f"a{n}" for n in range(1, 40)])
    state = bench.do("rules", name="target", text="; ".join(pairs))
    assert state["concepts"][0]["cells"] == "uncounted"
    assert "target" not in bench.counts()


@pytest.mark.parametrize("row", range(2))
def test_painting_on_a_summary_does_not_move_its_bands(row):
    def bands():
        layout = drawn(bench.workspace, bench.workspace.panes[0]).picture.layout
        return layout.space, layout.rows, layout.columns

    (bench := Bench()).open(orchard())
    before = bands()
    bench.do("paint", name="mine", selection=cell(row, 0))
    assert bands() == before
