import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import diav
from diav.logic.progol import learn
from diav.logic.task_files import read_task

TOWERS = "".join(
    "XP v 1 a v 2 b v 3 a v 4 b v 5 c d 1 2 x d 3 4 x d 2 5 y d 4 5 z\n" + "XP v 1 a v 2 b d 1 2 x\n" * 8
    for _ in range(4)
)


def test_the_layout_and_the_json(cli):
    text = cli("subdue benzene-rings.g")
    assert (
        "(1) Substructure: value = 2.99275, pos instances = 3, neg instances = 0\n  Graph(6v,6e):\n" in text
    )
    best = cli("subdue benzene.g --json")["patterns"][0]
    assert [best[key] for key in ("vertices", "edges", "positive_instances", "negative_instances")] == [
        6,
        6,
        3,
        0,
    ]


def test_flags_take_one_dash_or_two_on_either_side(cli):
    one = cli("subdue -beam 2 -eval 2 -overlap -out best.g -output 3 -relations benzene.g -limit 9")
    two = cli("subdue benzene.g --beam 2 --eval size --overlap --out best.g -output 3 --limit 9")
    assert one.splitlines()[:-1] == two.splitlines()[:-1]
    assert re.search(r"Beam width\.+ 2", one)
    assert "Instance 3 in positive example 3:" in one


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("-overlp", "'-overlap'"),
        ("-output a.png", "use -o"),
        ("-eval 4", "setcover"),
        ("-out benzene.g", "another path"),
    ],
)
def test_mistakes(cli, flags, remedy):
    assert remedy in cli(f"subdue benzene.g {flags}", status=2)


def test_written_patterns_and_compressed_graphs_read_back(cli):
    cli("subdue -out ring.g -compress benzene.g")
    assert [graph.n_vertices for graph in diav.read_graphs("benzene.g.cmp")] == [1] * 3 + [6] * 6
    assert "Found 3 instances of PS_SUB_1" in cli("subdue -ps ring.g benzene.g")


def test_increments_continue_their_ids(cli):
    Path("log_1.g").write_text("XP v 1 a v 2 b d 1 2 x XN v 1 c")
    Path("log_2.g").write_text("XP v 3 a v 4 b d 3 4 x d 2 3 y")
    assert "1 positive graphs: 4 vertices, 3 edges\n" in cli("subdue -inc log")


def test_saved_patterns_find_classify_and_tabulate(cli):
    cli("subdue benzene.g --save ring.json")
    assert cli("graphs classify ring.json benzene.g --json")["accuracy"] == 1
    found = cli("graphs find ring.json benzene.g --json")["patterns"][0]
    assert [each["graph"] for each in found["instances"]] == ["1", "2", "3"]
    cli("graphs table ring.json benzene.g -o table.csv")
    assert cli("learn table.csv --json")["train_accuracy"] == 1
    assert diav.load("ring.json").predict("benzene-rings.g").all()
    Path("ring.json").write_text(Path("ring.json").read_text().replace("[[0,", "[[9,"))
    assert "damaged" in cli("graphs find ring.json benzene.g", status=2)


def test_a_pattern_of_patterns_is_found_in_new_graphs(cli):
    Path("towers.g").write_text(TOWERS)
    cli("subdue towers.g -iterations 2 -nsubs 1 --save towers.json")
    patterns = diav.load("towers.json")
    assert "SUB_1" in patterns.patterns[1].graph.vertices()
    assert patterns.transform("towers.g", counts=True)[:2].tolist() == [[2, 1], [1, 0]]


@pytest.mark.parametrize(("head", "literals"), [("graph", 7), ("vertices", 6)])
def test_progol_learns_the_ring_from_the_same_file(cli, head, literals):
    cli(f"graphs convert benzene.g -o benzene.pl --head {head}")
    (clause,) = learn(read_task("benzene.pl")).clauses
    assert (len(clause.body), clause.positives, clause.negatives) == (literals, 3, 0)


def test_users_text_stays_text_in_the_report(cli):
    Path("odd.g").write_text("XP v 1 </pre><script> v 2 $x_1$ d 1 2 a&b d 2 1 c u 1 1 a\u202eb\n" * 3)
    assert "\u202e" not in cli("subdue odd.g -nsubs 1 -o report.html")
    page = Path("report.html").read_text("utf-8")
    assert "<script" not in page
    images = re.findall(r'base64,(.*?)"', page)
    assert len(images) == 2
    for image in images:
        assert {"</pre><script>", "$x_1$", "a&b"} <= set(
            ElementTree.fromstring(base64.b64decode(image)).itertext()
        )


def test_levels_4_and_5_trace_the_search(cli):
    three, four, five = (cli(f"subdue benzene-rings.g -limit 9 -output {level}") for level in (3, 4, 5))
    assert "New best" not in three
    assert re.findall(r"(\d+) substructures left", four) == list("876543210")
    values = list(map(float, re.findall(r"New best Substructure: value = ([\d.]+)", four)))
    assert values[1:]
    assert values == sorted(values)
    assert "Considering" not in four
    assert five.count("Considering") >= 9


def test_accuracy_on_other_graphs_and_by_folds_on_any_number_of_processes(cli):
    line = "subdue benzene.g -eval 3 --cv 3 --test benzene-rings.g --json --jobs "
    one, two = cli(line + "1"), cli(line + "2")
    assert one["test_accuracy"] == 1
    assert 0.3 < one["cv_accuracy"] == two["cv_accuracy"]
    assert "negative graphs" in cli("subdue benzene-rings.g --cv 2", status=2)
    assert "write -output 3" in cli("subdue benzene.g --output 3", status=2)
