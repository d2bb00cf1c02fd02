"""Workspaces that diav 0.2.0 saved. `saved/` has two of them with its answers, and is never made again."""

import json
from base64 import b64encode
from pathlib import Path

import pytest
from headless import Bench

from diav.draw.predictions import predictions
from diav.workbench import contents
from diav.workbench.downloads import download
from diav.workbench.transcript import script

SAVED = Path(__file__).parent / "saved"
ANSWERS = json.loads((SAVED / "answers.json").read_text())


def kept_seconds(path):
    return json.loads(path.read_text())["workspace"]["model"]["kept"]["seconds"]


@pytest.mark.parametrize("learner", ["aq", "knn"])
def test_a_table_that_is_now_ambiguous_opens_as_it_was_and_saves_again(learner):
    path, old, new = SAVED / f"{learner}.json", Bench(), Bench()
    old.open(path)
    text = download(old.workspace, "workspace").data.decode()
    assert json.loads(text)["version"] == 2
    new.open(("again.json", text))
    for bench in old, new:
        workspace, state = bench.workspace, bench.state
        examples, model = contents.required_examples(workspace), contents.required_model(workspace)
        assert not state["examples"]["table"]["doubts"]
        assert list(examples.space.names) == ANSWERS["attributes"]
        assert dict(workspace.data.table.types) == {
            **dict.fromkeys(("level", "branch", "lot", "shift"), "words"),
            "price": "number:point",
            "balance": "number",
            "due": "date:dmy:1969",
        }
        for name, rows in ANSWERS["covered"].items():
            assert contents.concept_of(workspace, name).covers(examples).nonzero()[0].tolist() == rows
        assert "".join(model.classes[code][0] for code in predictions(model, examples)) == ANSWERS[learner]
        assert state["model"]["seconds"] == kept_seconds(path)


def test_the_model_of_a_declared_space_is_not_learned_again():
    path = SAVED.parents[1] / "saved" / "v1" / "workspace.json"
    assert Bench().open(path)["model"]["seconds"] == kept_seconds(path)


def test_a_model_kept_for_other_options_is_learned_again():
    document = json.loads((SAVED / "aq.json").read_text())
    document["workspace"]["model"]["learner"] = "tree"
    state = Bench().open(("edited.json", json.dumps(document)))
    assert state["model"]["seconds"] != kept_seconds(SAVED / "aq.json")


def test_the_old_transcript_still_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (bench := Bench()).open(SAVED / "aq.json")
    Path("orders.csv").write_bytes(bench.workspace.data.table.file.data)
    exec(script(bench.workspace), names := {})
    for name, rows in ANSWERS["covered"].items():
        assert names["concepts"][name].covers(names["examples"]).nonzero()[0].tolist() == rows


def test_a_last_column_of_ids_is_still_no_class():
    table = "colour,size,code\n" + "".join(f"{'ab'[n % 2]},{n % 3},{n * 101:05}\n" for n in range(80))
    file = {"name": "parts.csv", "data": b64encode(table.encode()).decode()}
    workspace = {"data": {"table": {"file": file}}}
    document = {"format": "diav", "kind": "workspace", "version": 1, "workspace": workspace}
    state = Bench().open(("old.json", json.dumps(document)))
    assert [attribute["name"] for attribute in state["space"]["attributes"]] == ["colour", "size"]
    assert state["examples"]["table"]["target"] is None
