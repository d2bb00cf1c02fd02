"""A row gets one answer from `predict`, SQLite, DuckDB and exported Python, however it is written."""

import ast
import csv
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import duckdb
import pandas as pd
import pytest
from written_columns import COLUMNS, MISREAD_BY_DUCKDB, QUANTITIES, WORDS, training, write_table

import diav
from diav.core.condition import Condition, Span
from diav.core.record import LearnedRule
from diav.core.ruleset import RuleSet
from diav.formats.export import to_python, to_sql


def python_function(model):
    namespace = {}
    exec(to_python(model), namespace)
    return namespace["predict"]


def from_sqlite(frame, sql):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t")]


def from_duckdb(path, sql, options=""):
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"CREATE TABLE t AS FROM read_csv(?, header=true, delim=','{options})", [str(path)])
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t ORDER BY rowid").fetchall()]


def assert_one_answer(model, path, like=None):
    labels = model.target.typed_values

    def predicted(source):
        rows = diav.read_table(source, like=like or model)
        return [labels[code] for code in model.predict_codes(rows)]

    expected, sql, predict = predicted(path), to_sql(model), python_function(model)
    with path.open(newline="", encoding="utf-8") as file:
        assert [*map(predict, csv.DictReader(file))] == expected
    assert from_sqlite(pd.read_csv(path, dtype=str, keep_default_na=False), sql) == expected
    assert from_duckdb(path, sql, ", all_varchar=true") == expected
    if MISREAD_BY_DUCKDB.isdisjoint(model.tested.names):
        assert from_duckdb(path, sql) == expected
    frame = pd.read_csv(path)
    assert predicted(frame) == expected
    assert from_sqlite(frame, sql) == expected
    assert [predict(row) for _, row in frame.iterrows()] == expected


def random_condition(rng, column):
    attribute = column.attribute
    if attribute.numbers is None:
        values = rng.sample(attribute.values, rng.randrange(min(3, len(attribute.values) + 1)))
        relation = rng.choice(["=", "<>"])
    else:
        # Thresholds that are values of the column tell `<` from `<=`, and catch an error of one second.
        known = sorted(set(column.numbers()[~column.gaps()].tolist()))
        low, high, point = (
            attribute.scale(number) for number in [*sorted(rng.sample(known, 2)), rng.choice(known)]
        )
        relation = rng.choice(["=", "<>", "<", "<=", ">", ">="])
        choices = [[], [point], [low, high], [Span(low, high), point]]
        values = rng.choice(choices) if relation in ("=", "<>") else [point]
    missing = rng.random() < 0.3 if values else relation == "="
    return Condition(attribute.name, relation, tuple(values), missing)


def list_of(conditions, examples):
    """A decision list with a class for each condition."""
    rules = tuple(LearnedRule((condition,), f"c{at}") for at, condition in enumerate(conditions))
    target = diav.Attribute("y", (*(rule.label for rule in rules), "rest"))
    return RuleSet(examples.space, target, rules, LearnedRule((), "rest"), examples.origin)


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("name", COLUMNS)
def test_every_format_under_random_conditions(name, gaps, tmp_path):
    rng = random.Random(f"{name} {gaps}")
    path = write_table(tmp_path / "train.csv", rng, [name], gaps)
    later = write_table(tmp_path / "later.csv", rng, [name], 0.15, later=True)
    examples = training(path, [name])
    assert (examples[name].attribute.numbers is None) == (name in WORDS)
    for table in path, path, later:
        model = list_of([random_condition(rng, examples[name]) for _ in range(3)], examples)
        assert_one_answer(model, table, examples)


@pytest.mark.parametrize("name", QUANTITIES)
def test_every_quantity_is_read_exactly(name, tmp_path):
    path = write_table(tmp_path / "train.csv", random.Random(name), [name], 0.1)
    examples = training(path, [name])
    column = examples[name]
    known = [*map(column.attribute.scale, sorted(set(column.numbers()[~column.gaps()].tolist())))]
    assert_one_answer(list_of([Condition(name, "=", tuple(known[at::2])) for at in (0, 1)], examples), path)


@pytest.mark.parametrize("name", WORDS)
def test_a_model_that_keeps_only_some_words(name, tmp_path):
    rng = random.Random(name)
    examples = training(write_table(tmp_path / "train.csv", rng, [name], 0.1), [name])
    later = write_table(tmp_path / "later.csv", rng, [name], 0.1, later=True)
    whole = examples[name].attribute
    attribute = whole.restricted(whole.values[:1])
    for value in attribute.values:
        for relation in "=", "<>":
            model = list_of([Condition(name, relation, (value,))], examples)
            assert_one_answer(replace(model, space=diav.Space((attribute,))), later)


@pytest.mark.parametrize("kept", [["no"], ["no", "yes"]], ids=str)
def test_dropping_words_gives_the_rest_no_new_spellings(kept, tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n" + "no,a\nyes,b\nmaybe,b\nfalse,b\n" * 5)
    examples = diav.read_table(path)
    whole = list_of([Condition("x", "=", ("no",))], examples)
    model = replace(whole, space=diav.Space((examples["x"].attribute.restricted(kept),)))
    assert model.predict(diav.read_table(path, like=model)).tolist() == whole.predict(examples).tolist()
    assert_one_answer(model, path)


@pytest.mark.parametrize("seed", range(12))
def test_learned_models_on_random_tables(seed, tmp_path):
    rng = random.Random(seed)
    names = rng.sample(list(COLUMNS), 5)
    path = write_table(tmp_path / "train.csv", rng, names, rng.choice([0, 0.1]))
    learners = [
        diav.AQClassifier(policy="vote"),
        diav.AQClassifier(strict=True),
        diav.TreeClassifier(),
    ]
    model = learners[seed % 3].fit(training(path, names)).model_.as_rules()
    assert_one_answer(model, path)
    assert_one_answer(model, write_table(tmp_path / "later.csv", rng, names, 0.1, later=True))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_vote_on_dates_times_and_words(classes, tmp_path):
    rng, names = random.Random(classes), ["mdy", "clock", "iso", "colour"]
    path = write_table(tmp_path / "train.csv", rng, names, 0.1)
    examples, target = training(path, names), diav.Attribute("y", tuple("abc"[:classes]))
    rules = tuple(
        LearnedRule((random_condition(rng, examples[name]),), rng.choice(target.values), rng.randrange(1, 4))
        for name in names * 3
    )
    model = RuleSet(examples.space, target, rules, LearnedRule((), "a"), examples.origin, (0,) * classes)
    assert_one_answer(model, path)


@pytest.mark.parametrize("zone", [None, UTC, timezone(timedelta(hours=5, minutes=30))], ids=str)
def test_a_model_learned_from_a_typed_frame(zone):
    rng = random.Random(0)
    start = datetime(2024, 2, 27, tzinfo=zone)
    frame = pd.DataFrame(
        {
            "when": [start + timedelta(seconds=rng.randrange(400_000)) for _ in range(200)],
            "ratio": [rng.choice([float("inf"), None, *[rng.random()] * 4]) for _ in range(200)],
            "flag": [rng.random() < 0.5 for _ in range(200)],
            "kind": pd.Categorical(rng.choices(["a", "b", None], k=200)),
            "rank": pd.Categorical(rng.choices("zyx", k=200), list("zyx"), ordered=True),
        }
    )
    model = diav.AQClassifier(strict=True).fit(frame, rng.choices([0.0, 1.0], k=200))
    expected, sql = model.predict(frame).tolist(), model.to_sql()
    assert len(model.model_.tested) == 5
    assert from_sqlite(frame, sql) == expected
    assert [*map(python_function(model.model_), frame.to_dict("records"))] == expected
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET TimeZone = 'America/New_York'")
        numbered = database.register("t", frame.reset_index())
        assert [
            label for (label,) in numbered.execute(f"SELECT {sql} FROM t ORDER BY index").fetchall()
        ] == expected


@pytest.mark.parametrize(("slow", "expected"), [("0:00:09.75", "c0"), ("0:00:10", "rest")])
def test_bare_seconds_keep_their_fractions_if_training_had_any(slow, expected, tmp_path):
    (path := tmp_path / "t.csv").write_text("lap,y\n" + f"0:00:09,a\n{slow},b\n" * 5)
    examples = diav.read_table(path)
    model = list_of([Condition("lap", ">", (examples["lap"].attribute.scale(9.25),))], examples)
    frame = pd.DataFrame({"lap": [9.5, 9.125]})
    answers = [expected, "rest"]
    assert model.predict(diav.read_table(frame, like=model)).tolist() == answers
    assert [*map(python_function(model), frame.to_dict("records"))] == answers
    assert from_sqlite(frame, to_sql(model)) == answers
    frame.to_csv(later := tmp_path / "later.csv", index=False)
    assert from_duckdb(later, to_sql(model)) == answers


@pytest.mark.parametrize("rare", ["inf", "-inf"])
def test_one_infinite_number_in_a_long_column(rare, tmp_path):
    cells = [rare if row == 1 else f"{row % 50}.5" for row in range(2500)]
    (path := tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{cell},a\n" for cell in cells))
    conditions = [Condition("x", ">", (100.0,)), Condition("x", "<", (-100.0,))]
    assert_one_answer(list_of(conditions, diav.read_table(path)), path)


@pytest.fixture
def all_formats(tmp_path):
    names = ["plain", "dmy", "clock", "colour"]
    examples = training(write_table(tmp_path / "train.csv", random.Random(0), names, 0), names)
    conditions = [Condition(name, "=", (), True) for name in names]
    return list_of(conditions, examples), {
        "plain": "1",
        "dmy": "31/01/2024",
        "clock": "9:30",
        "colour": "red",
    }


def test_python_needs_only_the_standard_library(all_formats, tmp_path):
    model, row = all_formats
    source = to_python(model)
    (tmp_path / "rules.py").write_text(f"{source}\nprint(predict({row}))", encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "rules.py"], text=True)
    assert printed == "rest\n"

    defined = Counter()
    for node in ast.parse(source).body:
        targets = [name for target in getattr(node, "targets", ()) for name in ast.walk(target)]
        defined.update(name.id for name in targets if isinstance(name, ast.Name))
        defined.update([node.name] if hasattr(node, "name") else ())
        defined.update(alias.name for alias in getattr(node, "names", ()))
    assert max(defined.values()) == 1


def test_python_carries_only_the_formats_that_it_needs(all_formats):
    source = to_python(replace(all_formats[0], rules=all_formats[0].rules[:1]))
    assert "class NumberFormat" in source
    assert "class DateFormat" not in source
    assert "class WordFormat" not in source


@pytest.mark.parametrize(("name", "cell"), [("plain", "abc"), ("dmy", "31/31/2024"), ("clock", "noon")])
def test_python_names_the_column_that_it_refuses(all_formats, name, cell):
    model, row = all_formats
    predict = python_function(model)
    with pytest.raises(ValueError, match=f"'{name}' must hold .* '{cell}'"):
        predict(row | {name: cell})
    with pytest.raises(ValueError, match=f"lacks '{name}'"):
        predict({key: value for key, value in row.items() if key != name})


def test_python_finds_columns_as_predict_does(all_formats):
    model, row = all_formats
    predict, row = python_function(model), row | {"clock": None}
    assert predict({f"\ufeff{name.upper()} ": cell for name, cell in row.items()}) == "c2"
    assert predict(list(row.values())) == predict(next(pd.DataFrame([row]).itertuples())) == "c2"
    assert predict(row | {"plain": 1.5, "dmy": datetime(2024, 1, 31), "clock": timedelta(hours=1)}) == "rest"


@pytest.mark.parametrize(("cells", "doubtful"), [(["01", "1", "2"], 1), (["None", "mild", ""], None)])
def test_python_refuses_what_pandas_has_blurred(cells, doubtful, tmp_path):
    rows = [f"{cell},{'ab'[at == 0]}" for at, cell in enumerate(cells)]
    (path := tmp_path / "t.csv").write_text("\n".join(["x,y", *rows * 20]))
    model = diav.AQClassifier().fit(diav.read_table(path, types={"x": "words"}))
    predict = python_function(model.model_)
    assert [predict({"x": cell}) for cell in cells] == ["b", "a", "a"]
    for route in predict, lambda row: model.predict(pd.DataFrame([row])):
        with pytest.raises(ValueError, match="'x'"):
            route({"x": doubtful})
