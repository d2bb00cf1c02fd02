"""A table is read once: a row's answer depends on nothing but its own tested cells and the saved formats."""

import csv
import json
import random
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from written_columns import COLUMNS, TYPES, training, write_table

import diav
from diav import registry
from diav.core.errors import DiavError
from diav.formats import split

STRANGE = ["1,5", "1.234", "<8", "007", "1E5", "+44 20 0000-0000", "?", "NA", " x ", "31/12/99", "Total", ""]


def rows_in(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def save_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(params=range(24))
def case(request, cli):
    """A fitted tree, saved as m.json, and the rows of a later table."""
    rng = random.Random(request.param)
    names = rng.sample(sorted(COLUMNS), 3)
    examples = training(write_table(Path("train.csv"), rng, names, 0.05), names)
    model = diav.TreeClassifier(prune=False, min_leaf=3).fit(examples)
    model.save("m.json")
    header, *rows = rows_in(write_table(Path("new.csv"), rng, names, 0.1, later=True))
    return rng, model, header, rows


def answers(cli, header, rows):
    save_rows("some.csv", [header, *rows])
    return cli("predict m.json some.csv --json")["predictions"]


def test_a_row_gets_its_answer_alone_or_among_any_others(cli, case):
    rng, _, header, rows = case
    expected = answers(cli, header, rows)
    for size in (1, 1, 1, 1, 5, 20):
        chosen = rng.sample(range(len(rows)), size)
        assert answers(cli, header, [rows[at] for at in chosen]) == [expected[at] for at in chosen]


def test_unused_columns_change_no_answer_and_come_back_unchanged(cli, case, monkeypatch):
    rng, _, header, rows = case
    expected = answers(cli, header, rows)
    monkeypatch.setattr(split, "SHORT_TEXT", rng.choice([0, 10**6]))
    wider = [["u", *header, "v"], *([rng.choice(STRANGE), *row, f"{rng.random():.2f}0"] for row in rows)]
    save_rows("wider.csv", wider)
    cli("predict m.json wider.csv -o out.csv")
    written = rows_in("out.csv")
    assert [row[: len(wider[0])] for row in written] == wider
    assert [int(row[len(wider[0])]) for row in written[1:]] == expected


def test_every_route_gives_one_answer(cli, case):
    _, model, header, rows = case
    expected, loaded = answers(cli, header, rows), diav.load("m.json")
    texts = pd.read_csv("new.csv", dtype=str, keep_default_na=False)
    texts.to_parquet("new.parquet")
    tables = [
        texts,
        pl.read_csv("new.csv", infer_schema=False, new_columns=header),
        pd.read_csv("new.csv", float_precision="round_trip"),
        dict(zip(header, map(list, zip(*rows, strict=True)), strict=True)),
        diav.read_table("new.csv", like=model),
        diav.read_table("new.csv", like=loaded),
        diav.read_table("new.csv", like=model.model_.origin),
    ]
    for table in tables:
        assert model.predict(table).tolist() == loaded.predict(table).tolist() == expected
    assert cli("predict m.json new.parquet --json")["predictions"] == expected


@pytest.mark.parametrize("name", sorted(COLUMNS))
def test_a_frame_of_a_file_teaches_what_the_file_does(tmp_path, name):
    path = write_table(tmp_path / "t.csv", random.Random(1), [name], 0)
    from_file = training(path, [name])[name]
    types = {name: TYPES[name]} if name in TYPES else {}
    from_frame = diav.read_table(pd.read_csv(path, dtype=str), "y", keep=[name], types=types)[name]
    if from_file.is_numeric:
        np.testing.assert_array_equal(from_frame.numbers(), from_file.numbers())
    else:
        assert not from_frame.is_numeric


@pytest.fixture
def margins(cli):
    save_rows(
        "train.csv",
        [["name", "margin", "y"], *([f"n{n}", n * 7 % 101, int(n * 7 % 101 > 50)] for n in range(99))],
    )
    cli("learn train.csv --save m.json")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,margin,lead,zinc\nA,,<5,<1\nB,20,7,4\nC,70,9,3\nD,80,12,5\n", [None, 0, 1, 1]),
        ("name,margin\nNord,60\nSud,20\nTotal,80\n", [1, 0, 1]),
        ("margin,staff\n,\n60,1\n,\n20,2\n", [None, 1, None, 0]),
        ("A,,\nB,20,0\nC,70,1\n", [None, 0, 1]),
        ("margin\n60\n\n20\n", [1, None, 0]),
        ("Margins of 2024\n\nname,margin\nA,60\nname,margin\nB,20\n", [1, None, 0]),
    ],
)
def test_no_row_to_predict_is_lost(cli, margins, text, expected):
    Path("new.csv").write_text(text)
    found = cli("predict m.json new.csv --json")["predictions"]
    assert [
        label if known is not None else None for label, known in zip(found, expected, strict=True)
    ] == expected


def test_the_first_sheet_with_the_needed_columns_is_predicted(cli, margins):
    book = openpyxl.Workbook()
    for title, rows in {
        "Notes": [["about"], ["x"]],
        "New": [["margin"], [70]],
        "Old": [["margin", "a"], *[[1, 2]] * 5],
    }.items():
        for row in rows:
            (book[title] if title in book else book.create_sheet(title)).append(row)
    book.save("book.xlsx")
    assert cli("predict m.json book.xlsx --json")["predictions"] == [1]


def test_a_column_that_is_empty_in_every_row_is_refused(cli, margins):
    Path("new.csv").write_text("name,margin\nA,\nB,\n")
    assert "'margin' has no value in any row" in cli("predict m.json new.csv", 2)


def test_parquet_columns_keep_their_types(cli, margins):
    frame = pd.DataFrame(
        {
            "margin": np.array([60, 20], np.int8),
            "at": pd.to_datetime(["2024-01-01 23:30:00.123456789"] * 2).tz_localize("America/New_York"),
            "paid": pd.array(
                pa.array(["12345678901234.5678", None]).cast(pa.decimal128(20, 4)),
                dtype=pd.ArrowDtype(pa.decimal128(20, 4)),
            ),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "grade": pd.Categorical(["b", "a"], ["b", "a", "unused"], ordered=True),
            "tags": [[1], [2, 3]],
        },
        index=pd.Index(["p", "q"], name="key"),
    )
    frame.to_parquet("new.parquet")
    cli("predict m.json new.parquet -o out.parquet")
    given, written = parquet.read_table("new.parquet"), parquet.read_table("out.parquet")
    assert written.select(given.column_names).equals(given)
    assert written["prediction"].to_pylist() == [1, 0]
    assert pd.read_parquet("out.parquet").index.tolist() == ["p", "q"]
    cli("predict m.json new.parquet -o out.csv")
    assert rows_in("out.csv")[1][:4] == [
        "60",
        "2024-01-01 23:30:00.123456789-0500",
        "12345678901234.5678",
        "2024-01",
    ]


def test_text_becomes_a_number_in_a_typed_file_only_if_nothing_is_lost(cli, margins):
    Path("new.csv").write_text(
        "margin,part,zip,serial,version,price\n60,1E5,02134,12345678901234567,1.1,1.50\n20,2E3,10001,1,1.10,\n"
    )
    expected = [
        [60, "1E5", "02134", "12345678901234567", "1.1", 1.5, 1],
        [20, "2E3", "10001", "1", "1.10", None, 0],
    ]
    cli("predict m.json new.csv -o out.parquet")
    assert [list(row.values())[:7] for row in parquet.read_table("out.parquet").to_pylist()] == expected
    cli("predict m.json new.csv -o out.xlsx")
    assert [list(row[:7]) for row in openpyxl.load_workbook("out.xlsx").active.values][1:] == expected


def test_a_workbook_keeps_its_cells_types(cli, margins):
    day = pd.Timestamp("2024-01-31 09:30").to_pydatetime()
    rows = [("margin", "a", "b", "c"), (60, "007", True, day), (None,) * 4, (20, 1.5, False, day.time())]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("new.xlsx")
    cli("predict m.json new.xlsx -o out.xlsx")
    assert [row[:4] for row in openpyxl.load_workbook("out.xlsx").active.values] == rows


@pytest.mark.parametrize("short_text", [0, 10**6])
def test_only_a_formula_that_could_run_is_guarded(cli, margins, monkeypatch, short_text):
    monkeypatch.setattr(split, "SHORT_TEXT", short_text)
    cells = ["=1+1", "+cmd|x!A1", "@SUM(A1)", "+1 (555) 0100", "-minus", "@handle", "'=1+1"]
    save_rows("new.csv", [["margin", "note"], *([1, cell] for cell in cells)])
    cli("predict m.json new.csv -o out.csv")
    assert [row[1] for row in rows_in("out.csv")[1:]] == [f"'{cell}" for cell in cells[:3]] + cells[3:]


@pytest.mark.parametrize(
    ("no", "yes", "labels"),
    [
        ("0", "1", [0, 1]),
        ("FALSE", "TRUE", [False, True]),
        ("0.5", "1.0", [0.5, 1.0]),
        ("00", "01", ["00", "01"]),
    ],
)
def test_labels_come_back_in_their_type(cli, no, yes, labels):
    save_rows("t.csv", [["size", "y"], *([n % 20, yes if n % 20 > 9 else no] for n in range(80))])
    Path("new.csv").write_text("size\n2\n15\n")
    cli("learn t.csv --save m.json")
    cli("predict m.json new.csv -o out.parquet")
    routes = [
        cli("predict m.json new.csv --json")["predictions"],
        parquet.read_table("out.parquet")["prediction"].to_pylist(),
        diav.load("m.json").predict(pd.read_csv("new.csv")).tolist(),
        diav.AQClassifier().fit(diav.read_table("t.csv")).predict(pd.read_csv("new.csv")).tolist(),
    ]
    assert {repr(route) for route in routes} == {repr(labels)}
    assert cli("predict m.json new.csv").splitlines()[2].startswith(f"15,{yes},")


def test_a_gap_that_pandas_may_have_made_of_a_word_is_refused(cli):
    symptoms = ["None", "cough", "", "fever"] * 20
    save_rows(
        "t.csv",
        [["symptom", "k", "y"], *([word, 1, "home" if word == "None" else "in"] for word in symptoms)],
    )
    cli("learn t.csv --save m.json")
    with pytest.raises(DiavError, match=r"row 1 has no 'symptom'.*keep_default_na"):
        diav.load("m.json").predict(pd.read_csv("t.csv"))
    frame = pd.read_csv("t.csv", keep_default_na=False)
    assert diav.load("m.json").score(frame, frame.y) == 1


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_a_saved_model_holds_only_what_it_uses_or_says_that_it_holds_rows(tmp_path, name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "town": rng.choice(["Bern", "Chur", "Genf", "Sion", "Thun"], 200),
            "mail": [f"secret{n}@example.org" for n in range(200)],
            "constant": "hidden",
        }
    )
    model = registry.resolve(registry.entry(name).estimator)().fit(X, X.town == "Bern")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        model.save(tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert "secret" not in text
    assert "mail" not in text
    assert (
        any("holds the training rows" in str(warning.message) for warning in said) == model.model_.holds_rows
    )
    if not model.model_.holds_rows:
        for word in ("Chur", "Genf", "hidden", "constant"):
            assert (f'"{word}"' in text) <= (word in str(model.model_))
    later = X.assign(town=[" bern", "Zug", "Chur", None] * 50)
    assert (diav.load(tmp_path / "m.json").predict_proba(later) == model.predict_proba(later)).all()
    assert (diav.load(tmp_path / "m.json").predict(later.to_numpy()) == model.predict(later)).all()


def test_the_command_says_that_a_model_holds_rows(cli, margins):
    assert "rows" not in cli("learn train.csv --save a.json").splitlines()[-1]
    assert "b.json holds the training rows" in cli("learn train.csv --learner hamming --save b.json")
    assert json.loads(Path("a.json").read_text())["columns"] == [None, "margin", "y"]


def test_a_model_is_not_saved_over_its_table(margins):
    before = Path("train.csv").read_bytes()
    with pytest.raises(DiavError, match="learned from that file"):
        diav.AQClassifier().fit(diav.read_table("train.csv")).save("./train.csv")
    assert Path("train.csv").read_bytes() == before


def test_a_saved_hierarchy_reads_a_row_by_its_formats(cli):
    rows = [[f"{n % 28 + 1:02}/{n % 2 * 10 + 1:02}/2024", f"{n % 2 * 8 + 1},{n:03}.50"] for n in range(60)]
    save_rows("t.csv", [["day", "amount"], *rows])
    cli("cluster t.csv --no-target -k 2 --save h.json --assign all.csv")
    for at in (1, 2):
        save_rows("one.csv", [["day", "amount"], [rows[at][0], rows[at][1].removesuffix(".50")]])
        cli("cluster one.csv --load h.json --no-learn -k 2 --fill full.csv")
        assert diav.load("h.json").predict(pd.read_csv("one.csv"))[0] == int(rows_in("all.csv")[at + 1][2])


def test_a_cell_may_spell_the_name_of_its_column(cli):
    save_rows("t.csv", [["7", "class"], *([n % 20, n % 20 == 7] for n in range(200))])
    cli("learn t.csv --save m.json")
    assert cli("predict m.json t.csv --json")["accuracy"] == 1


def test_the_class_may_have_the_name_of_a_tested_column(cli):
    X = pd.DataFrame({"age": [n % 60 + 20 for n in range(200)]})
    diav.AQClassifier().fit(X, X.age > 45).save("m.json")
    Path("new.csv").write_text("age\n30\n70\n")
    assert cli("predict m.json new.csv --json")["predictions"] == [False, True]


@pytest.mark.parametrize(
    ("cells", "option"),
    [(["6.300", "1.200"], "--type v=number:comma"), (["3.10", "3.1"], "--type v=words"), (["01", "1"], "")],
)
def test_what_pandas_has_turned_into_another_number_is_refused(cli, cells, option):
    save_rows("t.csv", [["v", "y"], *([cells[0], "a"], [cells[1], "b"], [cells[1], "b"]) * 30])
    cli(f"learn t.csv {option} --save m.json")
    with pytest.raises(DiavError, match=r"'v'.*as text"):
        diav.load("m.json").predict(pd.read_csv("t.csv"))
    frame = pd.read_csv("t.csv", dtype=str)
    assert diav.load("m.json").score(frame, frame.y) == 1


def test_a_stated_number_lets_fractions_pass_for_percentages(cli):
    save_rows("t.csv", [["v", "y"], *([f"{n}%", int(n > 50)] for n in range(100))])
    cli("learn t.csv --save m.json")
    pd.DataFrame({"v": [0.5, 70]}).to_parquet("new.parquet")
    assert "could be a fraction" in cli("predict m.json new.parquet", 2)
    assert cli("predict m.json new.parquet --type v=number --json")["predictions"] == [0, 1]


def test_empty_and_repeated_names_are_written_back(cli, margins):
    Path("new.csv").write_text(",margin,note,note\n0,60,a,b\n1,20,c,d\n")
    assert cli("predict m.json new.csv").startswith(",margin,note,note,prediction,")


def test_a_point_beside_semicolons_is_in_doubt_if_training_had_none(cli, margins):
    Path("new.csv").write_text("name;margin\nA;80\nB;1.000\n")
    assert "line 3: 'margin' must hold numbers" in cli("predict m.json new.csv", 2)
    assert cli("predict m.json new.csv --type margin=number:comma --json")["predictions"] == [1, 1]
