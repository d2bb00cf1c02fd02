"""Files saved by released versions, which every later one must open. Never regenerate them.

`answers.json` holds what each model said of `table.csv` when it was saved: the first letter of each
row's class or its cluster, and the size of the model.
"""

import json
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from headless import Bench
from hypothesis import given
from hypothesis import strategies as st

import diav
from diav import registry
from diav.formats.document import KINDS

SAVED = Path(__file__).parent / "saved" / "v1"
ANSWERS = json.loads((SAVED / "answers.json").read_bytes())
TABLE = diav.read_table(SAVED / "table.csv", keep=["baked on"])


def test_every_kind_has_a_file():
    assert {json.loads(path.read_bytes()).get("kind") for path in SAVED.glob("*.json")} >= set(KINDS)


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_a_migrated_model_is_saved_again_with_its_answers(tmp_path, name):
    diav.load(SAVED / f"{name}.json").save(tmp_path / "again.json")
    answers = diav.load(tmp_path / "again.json").predict(TABLE)
    assert "".join(label[0] for label in answers) == ANSWERS[name]["answers"]


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_a_classifier_predicts_as_it_did(name):
    model = diav.load(SAVED / f"{name}.json")
    answers = "".join(label[0] for label in model.predict(TABLE))
    assert {"answers": answers, "conditions": model.n_conditions_} == ANSWERS[name]


@pytest.mark.parametrize("name", registry.FORMERS)
def test_a_hierarchy_sorts_as_it_did_and_goes_on_learning(name):
    model = diav.load(SAVED / f"{name}.json")
    answers = "".join(map(str, model.predict(TABLE)))
    assert {"answers": answers, "concepts": len(list(model.hierarchy_.walk()))} == ANSWERS[name]
    assert model.partial_fit(TABLE).hierarchy_.count() == 16 + len(TABLE)


@pytest.mark.parametrize("name", [*registry.LEARNERS, *registry.FORMERS])
def test_a_file_of_version_2_reads_a_table_by_its_formats(name):
    folder = SAVED.with_name("v2")
    rows = pd.read_csv(folder / "table.csv", sep=";").drop(columns=["order", "risen"])
    answers = "".join(map(str, diav.load(folder / f"{name}.json").predict(rows)))
    assert answers == json.loads((folder / "answers.json").read_bytes())[name]["answers"]


@pytest.mark.parametrize(
    ("name", "table", "right"),
    [("rules", "robots-training", 15), ("vote", "robots-multiclass", 22), ("tree", "robots-training", 14)],
)
def test_a_model_of_a_declared_space_predicts_as_it_did(manual, name, table, right):
    examples = diav.read_table(manual / f"{table}.examples")
    model = diav.load(SAVED / f"robots-{name}.json")
    assert (model.predict(examples) == examples.labels.words()).sum() == right


def test_a_theory_proves_what_it_did(manual):
    assert diav.load(SAVED / "theory.json").on(manual / "family.pl").train_accuracy == 1


def test_intermediate_concepts_are_whole():
    theory = diav.load(SAVED / "rincon.json")
    assert "c1(A,B) :- part(A,B), handle(B)." in str(theory)
    assert len(theory.concepts) == 5


def test_substructures_are_found_as_they_were(manual):
    counts = diav.load(SAVED / "substructures.json").transform(manual / "benzene.g", counts=True)
    assert counts.sum(axis=0).tolist() == [3, 54, 6]


def test_a_workspace_has_all_its_parts():
    state = Bench().open(SAVED / "workspace.json")
    assert [diagram["kind"] for diagram in state["diagrams"]] == ["cells", "star", "clusters", "gaps"]
    assert {c["name"]: c["cells"] for c in state["concepts"]} == {"robots-target": "84", "red": "108"}
    assert (state["examples"]["count"], state["model"]["options"]) == (16, {"strict": True})


def test_a_demo_and_a_projection_open(cli):
    assert cli(f"star {(SAVED / 'star.demo').as_posix()} --json")["frames"] == 10
    space = diav.load(SAVED / "constructive.json").model_.space
    assert diav.read_projection(SAVED / "features.rs", space).space.names == ("oven", "f1")


@pytest.mark.parametrize(
    ("name", "command"),
    [("cobweb", "cluster --load"), ("theory", "progol --load"), ("rincon", "rincon"), ("workspace", "open")],
)
def test_a_file_of_another_kind_names_its_command(cli, name, command):
    words = f"{(SAVED / name).as_posix()}.json {(SAVED / 'table.csv').as_posix()}"
    assert f"Open it with `diav {command}" in cli(f"predict {words}", 2)


ODD = st.sampled_from([None, -1, 0, 1, 7, 10**12, 10**400, float("nan"), 1e308, "", "x", [], {}, [[]], True])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("names", [registry.LEARNERS, registry.FORMERS], ids=["classifier", "hierarchy"])
@given(st.data())
def test_a_damaged_file_gives_a_model_or_our_error(tmp_path_factory, names, data):
    folder, name = (
        data.draw(st.sampled_from(sorted(SAVED.parent.glob("v*")))),
        data.draw(st.sampled_from(list(names))),
    )
    part = document = json.loads((folder / f"{name}.json").read_bytes())
    table = TABLE if folder == SAVED else diav.read_table(folder / "table.csv")
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (isinstance(part[key], dict | list) and part[key] and data.draw(st.integers(0, 3))):
            break
        part = part[key]
    part[key] = data.draw(ODD)
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(document))
    with suppress(diav.DiavError):
        assert len(diav.load(path).predict(table)) == len(table)
