"""Every export predicts as the model does, with missing and unseen values and quotes in names."""

import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from random_tables import random_table

import diav
from diav.core.ruleset import RuleSet
from diav.formats.export import to_sql
from diav.formats.frames import from_frame

NAMES = {"word": 'the "word"', "real": "it's {real}", "few": "diav_class; --", "flag": "fl\\ag\n"}
OWN = '[many=m1,m2][grade=x..t] => c1; ["it\'s {real}"<>-1..2,2.5 or ?][grade>s] => c0; [many=?] => c1'


def table(seed, classes):
    frame = random_table(seed, 900, classes, noise=0.2).to_pandas()
    frame["word"] = frame["word"].cat.rename_categories({"b": "b'); --", "c": 'c"'})
    frame["flag"] = frame["flag"] == "yes"
    frame = frame.rename(columns=NAMES)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.fixture(
    scope="module",
    params=[
        (3, {"policy": "first"}),
        (3, {"policy": "vote"}),
        (2, {"policy": "vote"}),
        (3, {"strict": True, "trim": "specific"}),
        (2, {"rules": OWN}),
    ],
    ids=str,
)
def case(request):
    classes, options = request.param
    model = diav.AQClassifier(**options).fit(*table(1, classes))
    X = pd.concat([table(1, classes)[0][:200], table(2, classes)[0]], ignore_index=True).astype(
        {"many": object}
    )
    X.loc[::7, "many"] = "unseen"
    X.loc[::11, "many"] = None
    return model, X, model.predict(X).tolist()


def test_sql(case):
    model, X, expected = case
    database = sqlite3.connect(":memory:")
    X.to_sql("t", database, index=False)
    assert [label for (label,) in database.execute(f"SELECT {model.to_sql()} FROM t")] == expected
    database.close()


def test_plain_sql(case):
    model, X, expected = case
    sql = model.to_sql(plain=True)
    with closing(sqlite3.connect(":memory:")) as database:
        X.astype({NAMES["flag"]: str}).to_sql("t", database, index=False)
        assert [label for (label,) in database.execute(f"SELECT {sql} FROM t")] == expected
    assert "CAST" not in sql


def test_plain_sql_compares_dates_and_times():
    moments = pd.date_range("2024-01-01", periods=200, freq="317min")
    X = pd.DataFrame({"day": moments, "clock": moments.time})
    y = (moments > "2024-01-20") & (moments.hour > 9)
    sql = diav.AQClassifier(strict=True).fit(X, y).to_sql(plain=True)
    with duckdb.connect() as database:
        database.register("X", X)
        assert [label for (label,) in database.execute(f"SELECT {sql} FROM X").fetchall()] == y.tolist()


def test_python(case):
    model, X, expected = case
    namespace = {}
    exec(model.to_python(), namespace)
    assert [namespace["predict"](row) for row in X.to_dict("records")] == expected


def test_frame_applied_by_hand(case):
    model, X, expected = case
    frame, rows = model.to_frame(), from_frame(X)
    covers = np.array([diav.Rule.parse(text, model.model_.space).covers(rows) for text in frame["premise"]])
    if frame["points"].any():
        points = pd.DataFrame(covers * frame[["points"]].to_numpy()).groupby(frame["class"]).sum()
        assert points.idxmax().tolist() == expected
    else:
        assert frame["class"].to_numpy()[covers.argmax(axis=0)].tolist() == expected


def test_labels_keep_their_type_and_a_model_may_have_no_rules():
    model = diav.AQClassifier().fit({"a": ["x"] * 9}, [7, 7, 3] * 3)
    namespace = {}
    exec(model.to_python(), namespace)
    database = sqlite3.connect(":memory:")
    assert database.execute(f"SELECT {model.to_sql()}").fetchone() == (namespace["predict"]({}),) == (7,)
    database.close()


@pytest.mark.parametrize("learner", ["aq", "tree"])
@pytest.mark.parametrize("labels", [(0, 1), (0.5, 1.5), (False, True), ("01", "it's")], ids=str)
def test_the_command_line_exports_labels_in_their_own_type(cli, learner, labels):
    Path("t.csv").write_text("x,y\n" + f"a,{labels[0]}\nb,{labels[1]}\n" * 20)
    cli(f"learn t.csv --learner {learner} --export r.sql --export r.py")
    namespace = {}
    exec(Path("r.py").read_text(encoding="utf-8"), namespace)
    sql = Path("r.sql").read_text(encoding="utf-8")
    with duckdb.connect() as database:
        answers = [
            namespace["predict"]({"x": "b"}),
            *database.execute(f"SELECT {sql} FROM (SELECT 'b' AS x)").fetchone(),
        ]
    assert [*map(repr, answers)] == [repr(labels[1])] * 2


def test_the_command_line_exports(cli):
    cli("learn robots-training.examples --export r.sql --export r.py --export r.csv")
    assert Path("r.sql").read_text().startswith("CASE")
    assert Path("r.py").read_text().startswith("def predict")
    assert Path("r.csv").read_text().splitlines()[-1].startswith("[],Negative")
    assert ".sql" in cli("learn robots-training.examples --export r.doc", status=2)


@pytest.mark.parametrize("start", [(0, 0, 0), (-5, -2, -2), (-1, -4, 0), (3, 7, 7)], ids=str)
def test_the_first_class_with_the_most_points_wins(start):
    examples = from_frame({"a": ["x", "y", "z"]}, ["p", "q", "r"])
    sql = to_sql(RuleSet.measured([], start, examples))
    for connect in duckdb.connect, sqlite3.connect:
        with closing(connect(":memory:")) as database:
            assert database.execute(f"SELECT {sql}").fetchone() == ("pqr"[start.index(max(start))],)
