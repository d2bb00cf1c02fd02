from dataclasses import replace

import numpy as np
import pytest

import diav
from diav.core.column import Column
from diav.core.examples import Examples
from diav.core.notation import parse_rules
from diav.core.ruleset import RuleSet
from diav.draw.model import model_diagram, table_diagram
from diav.draw.predictions import predictions
from diav.draw.selection import BUDGET
from diav.learn.hamming import Hamming

pytestmark = pytest.mark.filterwarnings("error")


def table(seed=0, rows=600):
    random = np.random.default_rng(seed)
    numbers = random.random((6, rows)) * 10
    numbers[0, ::17] = np.nan
    columns = [Column.from_numbers(f"n{index}", values) for index, values in enumerate(numbers)]
    columns += [Column.from_codes(f"c{index}", "abcd", random.integers(0, 4, rows)) for index in range(8)]
    planted = (numbers[1] > 5) & (columns[8].data == 2)
    return Examples(tuple(columns), Column.from_codes("y", ["no", "yes"], planted ^ (np.arange(rows) < 9)))


def model(examples, text="[n1>5][c2=c] => yes", default="no"):
    return RuleSet.measured(parse_rules(text, examples.space) if text else [], default, examples)


def written(diagram, prefix=""):
    """The sum of the numbers that are written in the cells after a prefix."""
    marks = [each for each in diagram.scene().panels[0].marks if not each.aside]
    texts = [
        (m.symbol.removeprefix(prefix).replace(",", ""), m) for m in marks if m.symbol.startswith(prefix)
    ]
    return sum(int(text) * len(each.cells) for text, each in texts if text.isdigit())


def test_a_table_is_shown_on_what_its_rules_test():
    examples = table()
    diagram = model_diagram(model(examples), examples)
    assert {a.name: a.values for a in diagram.space} == {"n1": ("≤5", ">5"), "c2": ("a, b, d", "c")}
    assert (written(diagram), written(diagram, "✗")) == (600, 9)
    assert "Left out, and in no rule: n0, n2" in diagram.scene().notes[0]


@pytest.mark.parametrize("seed", range(6))
def test_a_cell_allows_every_class_that_its_rows_are_given(seed):
    examples, random = table(seed, 3000), np.random.default_rng(seed)
    rules = (
        f"[n{random.integers(6)}>{random.integers(1, 9)}]"
        f"[c{random.integers(8)}={random.choice(list('abcd'))}]"
        f" => {random.choice(['no', 'yes'])}"
        for _ in range(4 + 2 * seed)
    )
    ruleset = model(examples, ";".join(rules))
    diagram = model_diagram(ruleset, examples)
    offsets = diagram.layout.offsets(diagram.space.cells_of(diagram.examples))
    assert diagram.space.n_cells <= BUDGET
    assert diagram.possible(ruleset)[offsets, ruleset.predict_codes(examples)].all()
    assert written(diagram, "✗") == round(3000 * (1 - ruleset.accuracy(examples)))


def test_a_hidden_attribute_splits_the_cell():
    examples = table()
    diagram = model_diagram(model(examples), examples, rows="n1", columns=[])
    [panel] = diagram.scene().panels
    assert [len(panel.palette[fill].parts) for fill in panel.fills.flat] == [0, 2]
    assert diagram.scene().notes[0] == "Left out, though rules test them: c2."


def test_named_attributes_are_shown():
    examples = table()
    layout = model_diagram(model(examples), examples, columns="n0").layout
    assert (layout.columns, set(layout.rows)) == (("n0",), {"n1", "c2"})
    assert layout.n_columns > 1


@pytest.mark.parametrize("text", ["", "[n1>5][c2=c] => yes"])
@pytest.mark.parametrize("rows", [None, 0, 1, 600])
def test_any_rules_with_any_rows(tmp_path, text, rows):
    examples = table()
    diagram = model_diagram(model(examples, text), None if rows is None else examples.take(slice(rows)))
    diagram.save(tmp_path / "a.svg")
    assert written(diagram) == (rows or 0)
    assert "otherwise → no" in diagram.text(colour=False)


def test_rows_with_new_values_and_no_class():
    ruleset = model(table())
    columns = list(table(1).columns)
    columns[8] = Column.from_words("c2", ["c", "new", None] * 200)
    diagram = model_diagram(ruleset, Examples(tuple(columns)))
    assert (written(diagram), written(diagram, "✗")) == (600, 0)


def test_a_small_space_is_drawn_whole(robots):
    cells = robots.cells_at(np.arange(0, 432, 5))
    examples = Examples.from_cells(robots, cells, Column.from_codes("y", ["no", "yes"], cells[:, 0] == 0))
    diagram = model_diagram(model(examples, "[hs=round][sm=yes] => yes"), examples)
    [ring] = [marks for marks in diagram.scene().panels[0].marks if marks.symbol == "○"]
    assert (diagram.layout.n_rows, diagram.layout.n_columns) == (18, 24)
    assert len(ring.cells) == ((cells[:, 0] == 0) & (cells[:, 2] == 1)).sum()


def test_a_table_alone_is_shown_on_what_separates_its_classes():
    diagram = table_diagram(table())
    assert {"n1", "c2"} <= set(diagram.space.names)
    assert written(diagram) == written(table_diagram(replace(table(), target=None))) == 600


def test_a_slow_model_is_asked_about_each_row_once(monkeypatch):
    examples = diav.datasets.planted(500, attributes=12).examples
    model, asked = Hamming().learn(examples), []
    original = type(model).predict_codes
    monkeypatch.setattr(
        type(model), "predict_codes", lambda *given: asked.append(len(given[1])) or original(*given)
    )
    subtitles = {model_diagram(model, examples, grid=grid).scene().subtitle for grid in (True, False)}
    assert asked.count(500) == 1
    assert f"right on {model.accuracy(examples):.0%}" in subtitles.pop()
    other = diav.datasets.planted(500, seed=1, attributes=12).examples
    assert (predictions(model, other) == original(model, other)).all()


def test_a_table_groups_many_values_by_their_classes():
    space = diav.Space.of({"country": [f"c{number}" for number in range(40)]})
    members = {name: [f"c{n}" for n in range(first, 40, 2)] * 30 for first, name in enumerate(("yes", "no"))}
    assert table_diagram(diav.Examples.from_classes(space, members)).counts()["ambiguous"] == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_table_leaves_out_the_columns_that_tell_nothing(seed):
    problem = diav.datasets.planted(5000, seed, attributes=20, rules=2, values=2)
    telling = {name for rule in problem.rules for name in rule.attributes}
    shown = table_diagram(problem.examples).space
    assert telling <= set(shown.names)
    assert len(shown) == max(len(telling), 5)
