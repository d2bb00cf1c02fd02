"""Another library's model gets what pandas reads from the file, whatever diav made of the cells."""

import io
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import diav
from diav.audit.models import Model

ROWS = 60
CELLS = {
    "size": ["1.5", "2.25", "40", "7.125", "9.5", "11", "12.5", "13", "14.75"],
    " job": [" clerk", " nurse", " ?"],
    "town": ["Paris", "Paris", "paris", "Köln", "None", "NA"],
    "code": ["007", "012", "100"],
    "paid": ["True", "False", ""],
    "day": ["2024-01-05", "2024-02-11", "2024-03-30"],
    "rate": [f"{number}.5%" for number in range(20)],
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(separator=",", seed=0):
    random = np.random.default_rng(seed)
    columns = [random.choice(cells, ROWS) for cells in CELLS.values()]
    return [separator.join(row) for row in (CELLS, *zip(*columns, strict=True))]


def saved(rows, name="t.csv", encoding="utf-8", end="\n"):
    Path(name).write_bytes("".join(row + end for row in rows).encode(encoding))
    return name


def received(examples, ask=lambda model: model.predict_rows()):
    seen = []
    ask(Model.of(lambda frame: seen.append(frame) or [0] * len(frame), examples))
    return seen[-1]


def assert_same(got, expected):
    pd.testing.assert_frame_equal(got, expected.reset_index(drop=True), check_column_type=False)


@pytest.mark.parametrize(
    ("separator", "encoding", "end"),
    [(",", "utf-8", "\n"), (";", "cp1252", "\r\n"), ("\t", "utf-16", "\n"), ("|", "utf-8-sig", "\r")],
)
def test_text_is_read_as_pandas_reads_it(separator, encoding, end):
    path = saved(lines(separator), encoding=encoding, end=end)
    assert_same(received(diav.read_table(path, False)), pd.read_csv(path, sep=separator, encoding=encoding))


def test_a_decimal_comma():
    path = saved([line.replace(".", ",") for line in lines(";")])
    assert_same(received(diav.read_table(path, False)), pd.read_csv(path, sep=";", decimal=","))


@pytest.mark.parametrize("seed", range(4))
def test_what_is_no_row_is_skipped_before_parsing(seed):
    header, *body = ["weight,height,note", *(f'{at}.5,{at % 11},"a\n\n{at % 3}"' for at in range(ROWS))]
    expected = pd.read_csv(saved([header, *body], "plain.csv"))
    random = np.random.default_rng(seed)
    for extra in ("", ",,", "  ", " , ,", ""):
        body.insert(random.integers(5, len(body)), extra)
    path = saved(["Weights", "", header, "kg,cm,", *body, f"{expected.weight.sum()},,Total"])
    assert_same(received(diav.read_table(path, False)), expected)


def test_a_repeated_header():
    header, *body = ["colour,shape", *["red,round", "blue,flat", "red,flat"] * 5]
    path = saved([header, *body, header, *body])
    assert_same(received(diav.read_table(path, False)), pd.read_csv(saved([header, *body * 2], "u.csv")))


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("a,b", "{0}.5,x{1},", {"index_col": False}),
        ("a,b,", "{0}.5,x{1},", {"usecols": [0, 1]}),
        ('"a","b"', '"r{0}",{0}.5,"x{1}"', {}),
        (",a,b", "{0},{0}.5,x{1}", {}),
        ("a,a,b", "{0}.5,{1},x{1}", {}),
        ("a  b", "  {0}.5   x{1}", {"sep": r"\s+"}),
        ("sep=;\na;b", "{0}.5;x{1}", {"sep": ";", "skiprows": 1}),
        ("a, b, c", '{0}.5, "x, {1}", y{1}', {"skipinitialspace": True}),
        ('"a\nb",c', '{0}.5,"x,{1}"', {}),
    ],
)
def test_other_layouts(header, row, options):
    path = saved([header, *(row.format(at, at % 3) for at in range(ROWS))])
    assert_same(received(diav.read_table(path, False)), pd.read_csv(path, **options))


def test_a_file_without_a_header_gets_the_names_that_diav_gave():
    path = saved(lines()[1:], "t.data")
    table = diav.read_table(path, False)
    assert_same(received(table), pd.read_csv(path, names=table.space.names))
    training = diav.read_table(saved(lines()), False)
    assert_same(received(diav.read_table(path, like=training)), pd.read_csv(path, names=training.space.names))


def test_a_worksheet():
    frame, book = pd.read_csv(saved(lines()), parse_dates=["day"]), openpyxl.Workbook()
    sheet = book.create_sheet("data")
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    for row in ([], [None, "Clients"], [], [None, *frame], *([None, *row] for row in rows)):
        sheet.append(row)
    book.save("plain.xlsx")
    expected = pd.read_excel("plain.xlsx", "data", skiprows=3, usecols="B:H", engine="openpyxl")
    sheet.insert_rows(20)
    book.save("gap.xlsx")
    for path in ("plain.xlsx", "gap.xlsx"):
        assert_same(received(diav.read_table(path, False)), expected)


def test_parquet_and_frames_keep_their_types():
    frame = pd.read_csv(saved(lines()), parse_dates=["day"], dtype={"code": str}).drop(columns="paid")
    frame["grade"] = pd.Categorical(np.resize([30, 10], ROWS), [30, 20, 10])
    frame.set_axis(np.arange(ROWS)[::-1] ** 2).to_parquet("t.parquet")
    everything = diav.read_table("t.parquet", False, keep=["__index_level_0__"])
    assert_same(received(everything), pd.read_parquet("t.parquet"))
    assert_same(received(diav.read_table(frame, False)), frame)
    other = pl.DataFrame({"code": ["1", "2"] * 5})
    assert_same(received(diav.read_table(other, False)), other.to_pandas())


def test_standard_input(monkeypatch):
    path = saved(lines())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(path).read_bytes())))
    assert_same(received(diav.read_table("-", False)), pd.read_csv(path))


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_taken_and_altered(seed):
    path, random = saved(lines(seed=seed)), np.random.default_rng(seed)
    table, frame = (
        diav.read_table(path, "day", ignore=["code"]),
        pd.read_csv(path).drop(columns=["day", "code"]),
    )
    steps = [slice(50, 2, -1), random.random(48) < 0.8, random.integers(-20, 20, 30)]
    for rows in steps[seed:] if seed != 1 else [random.random(ROWS) < 0.5]:
        table, frame = table.take(rows), frame.iloc[rows]
    assert_same(received(table), frame)
    rows, donors = random.integers(len(table), size=(2, 25))
    altered = frame.iloc[rows].assign(town=frame["town"].array[donors])
    assert_same(received(table, lambda model: model.predict_rows(rows, {"town": donors})), altered)


def test_a_cell_of_a_grid_gets_the_usual_spelling():
    table = diav.read_table(saved(["town,n", "paris,1", *["Paris,2", "Oslo,1"] * 5]), False)
    cells = diav.Examples.from_cells(table.space, [[table.space["town"].level("Paris"), 0]])
    assert received(table, lambda model: model.predict(cells))["town"].tolist() == ["Paris"]


def test_no_text_is_made_up_for_a_number_that_the_file_lacks():
    table = diav.read_table(saved(lines()), False)
    with pytest.raises(diav.DiavError, match=r"'rate' is text such as '[0-9.]+%' to the model"):
        diav.compare([lambda X: X["rate"] == "1.5%"], "[rate>90]", table)


def test_a_changed_column_is_not_read_again():
    table = diav.read_table(saved(lines()), False)
    size, *others = table.columns
    got = received(replace(table, columns=(replace(size, data=size.data * 2), *others)))
    assert_same(got, pd.read_csv("t.csv").eval("size = size * 2"))
    assert len(received(replace(table, columns=(size.take(slice(5)),)).take(np.arange(3)))) == 3


def test_a_changed_file_is_refused():
    table = diav.read_table(saved(lines()), False)
    saved(lines()[:-1])
    with pytest.raises(diav.DiavError, match=r"t\.csv: it has changed"):
        received(table)


def test_a_pickle_leaves_the_source_behind():
    frame = pd.DataFrame({"a": ["x", "y"] * 5, "secret": ["hidden"] * 10})
    assert b"hidden" not in pickle.dumps(diav.read_table(frame, False, ignore=["secret"]))


def test_a_format_that_pandas_lacks_gets_a_likely_frame():
    head = ["@relation r", "@attribute n numeric", "@attribute k {3,1}", "@attribute w {b,a}"]
    rows = ["@attribute d date yyyy-MM-dd", "@data", "1.5,3,a,2024-01-05", "?,1,?,2024-03-01"]
    got = received(diav.read_table(saved(head + rows, "t.arff"), False))
    assert got.iloc[0].tolist() == [1.5, 3, "a", pd.Timestamp("2024-01-05")]
    assert got.isna().iloc[1].tolist() == [True, False, True, False]
