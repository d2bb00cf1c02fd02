import pandas as pd
import polars as pl
import pytest

import diav

EDGES = {
    "Graph": ["g", "h", "g"],
    "From": ["ann", "ann", "bob"],
    "To": ["bob", "cy", "ann"],
    "type": ["likes", "owes", "owes"],
    "from_label": ["A", "A", "B"],
    "to_label": ["B", None, "A"],
    "fraud": ["no", "yes", "no"],
}


@pytest.mark.parametrize("form", ["pandas", "polars", "file"])
def test_a_table_of_edges(form, tmp_path):
    pd.DataFrame(EDGES).to_csv(tmp_path / "edges.csv", sep=";", index=False)
    source = {"pandas": pd.DataFrame(EDGES), "polars": pl.DataFrame(EDGES), "file": tmp_path / "edges.csv"}
    graphs = diav.read_graphs(source[form], positive="yes", target="Fraud")
    assert (graphs.names, graphs.positive.tolist()) == (("g", "h"), [False, True])
    assert [graph.vertices() for graph in graphs] == [["A", "B"], ["A", "vertex"]]
    assert graphs.example(0).edges() == [(0, 1, "likes", True), (1, 0, "owes", True)]
    assert not diav.read_graphs(source[form], undirected=True).graph.directed.any()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_molecules(frame):
    pytest.importorskip("rdkit")
    graphs = diav.read_graphs(frame({"SMILES": ["CCO", " C "], "class": [1, 0]}), positive=1)
    assert [graph.vertices() for graph in graphs] == [["C", "C", "O"], ["C"]]
    assert graphs.positive.tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\na,b\nc,\n", "line 3: the edge lacks an end"),
        ("source,target,source_label\na,b,x\na,c,y\n", "line 3: the vertex 'a' had another label"),
        ("source,target,class\na,b,x\na,c,y\n", "line 3: the graph had another class"),
        ("name,smiles\na,CC\nb,C(\n", "line 3: RDKit cannot read molecule 2"),
        ("name,smiles\na," + "C" * 10_001, "line 2: a SMILES string may have 10,000"),
        ("height,width\n1,2\n", "hold no graphs"),
    ],
    ids=range(6),
)
def test_mistakes(tmp_path, text, message):
    if "smiles" in text:
        pytest.importorskip("rdkit")
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(diav.DiavError, match=message):
        diav.read_graphs(tmp_path / "t.csv")
