"""Whatever a file of graphs holds, the outcome is graphs that can be searched, or our own error."""

import json
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logic.damage import damaged_json, mutated

import diav
from diav.graphs.patterns import read_patterns

_PATH = nx.path_graph(3)
nx.set_node_attributes(_PATH, 1.5, "label")
_ITEMS = [
    {"vertex": {"id": "1", "attributes": {"label": "a"}}},
    {"edge": {"source": "1", "target": "1", "directed": "true", "attributes": {"w": "1"}}},
]
_MOL = """m
  program

  2  1  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    1.0000    0.0000    0.0000 O   0  0
  1  2  1  0
M  END
> <class>
yes

$$$$
"""
FILES = {
    "a.g": 'XP\nv 1 a\nv 2 "b c"\nd 1 2 0x1F % note\nXN\nv 1 a\nu 1 1 1.50\n',
    "a.gspan": "t # 0 yes\nv 0 1\nv 1 2\ne 0 1 3\nt # 1 no\nv 0 1\nt # -1\n",
    "a.json": json.dumps(_ITEMS),
    "a.graphml": "\n".join(nx.generate_graphml(_PATH)),
    "a.smi": "CCO ethanol\nc1ccccc1[N+](=O)[O-]\n",
    "a.sdf": _MOL * 2,
    "a.csv": "name,smiles,class\nx,CCO,yes\ny,C=C,no\n",
    "b.csv": "graph,source,target,label\n1,a,b,x\n1,b,c,x\n2,a,b,y\n",
}
TU = {"A": "1, 2\n2, 1\n3, 4\n", "graph_indicator": "1\n1\n2\n2\n", "node_labels": "0\n1\n0\n1\n"}
TU |= {"edge_labels": "0\n0\n1\n", "graph_labels": "1\n-1\n"}
WORDS = [
    *'vdute#%"-\n',
    "XP",
    "XN",
    "PS",
    "0",
    "1",
    "2",
    "-1",
    "9" * 30,
    "1e999",
    "nan",
    "&#0;",
    '"&#9999999;"',
]
PATTERN = {
    "name": "S1",
    "label": "SUB_1",
    "decides": True,
    "vertices": ["C", "C"],
    "edges": [[0, 1, "x", False]],
}
SAVED = {"format": "diav", "kind": "substructures", "version": 1, "overlap": False}
SAVED["patterns"] = [PATTERN, PATTERN | {"name": "S2", "vertices": ["SUB_1", "C"]}]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def use(path):
    with suppress(diav.DiavError):
        graphs = diav.read_graphs(path)
        diav.write_graphs(graphs, copy := path.with_name("copy.g"))
        assert [g.edges() for g in diav.read_graphs(copy)] == [g.edges() for g in graphs]
        assert str(diav.discover(graphs, diav.Subdue(limit=2)))


@pytest.mark.parametrize("name", FILES)
@given(data=st.data())
def test_damaged_files(folder, name, data):
    (folder / name).write_bytes(data.draw(mutated(FILES[name], WORDS)))
    use(folder / name)


@given(
    st.sampled_from(list(FILES)), st.binary() | st.lists(st.sampled_from(WORDS)).map(" ".join).map(str.encode)
)
def test_any_bytes_or_words(folder, name, data):
    (folder / name).write_bytes(data)
    use(folder / name)


@given(damaged_json(_ITEMS))
def test_python_subdue_with_wrong_values(folder, text):
    (folder / "a.json").write_text(text)
    use(folder / "a.json")


@given(st.sampled_from(list(TU)), st.data())
def test_damaged_tu_folders(folder, part, data):
    for name, text in TU.items():
        (folder / f"T_{name}.txt").write_bytes(
            data.draw(mutated(text, WORDS)) if name == part else text.encode()
        )
    use(folder / "T_A.txt")


@given(damaged_json(SAVED))
def test_damaged_saved_patterns(folder, text):
    (folder / "saved.json").write_text(text)
    graph = diav.Graph.of("CCC", [(0, 1, "x", False), (1, 2, "x", False)])
    with suppress(diav.DiavError):
        patterns = read_patterns(folder / "saved.json")
        assert len(patterns.predict([graph])) == 1
        assert len(patterns.table([graph], counts=True).columns) == len(patterns.names)


@given(st.lists(st.text() | st.sampled_from(WORDS), min_size=1, max_size=4))
def test_any_label_survives_a_g_file(folder, labels):
    diav.write_graphs([diav.Graph.of(labels)], folder / "labels.g")
    assert diav.read_graphs(folder / "labels.g").graph.vertices() == labels
