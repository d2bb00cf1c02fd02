"""A column is read in the one way that it can be, or reading stops and names the type that settles it."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import diav
from diav.core.errors import DiavError
from diav.formats.column_types import AmbiguousColumn
from diav.formats.frames import column_from

MANY = range(10, 60)


def column_of(read, cells, name="x", **options):
    lines = (f'"{cell}",{"ab"[at % 2]}' for at, cell in enumerate(cells))
    return read("\n".join([f"{name},y", *lines]), **options)[name]


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("x", ["($1,200.00)", *(f"${n}.50" for n in MANY)], "-1200"),
        ("x", ["4.814,50 €", *(f"{n},25 €" for n in MANY)], "4814.5"),
        ("x", ["50.25-", *(f"{n}.50" for n in MANY)], "-50.25"),
        ("x", ["31.01.24", *(f"{n % 28 + 1:02}.{n % 12 + 1:02}.23" for n in MANY)], "2024-01-31"),
        ("x", [f"{21 + n % 3}/{n % 12 + 1:02}/{n % 28 + 1:02}" for n in MANY], "2022-11-11"),
        ("born", ["15/03/55", *(f"20/04/{n + 30}" for n in MANY)], "1955-03-15"),
        ("x", ["2024-01-31 09:30:00 UTC", *(f"2024-02-01 10:{n}:00 UTC" for n in MANY)], "2024-01-31T09:30"),
        ("x", ["Dec-2011", "Jan-2012", "2012-02"], "2011-12-01"),
        ("x", ["2012-13", "2013-14", "2011-12"], "2012-13"),
        ("x", ["02:55:10", *(f"03:{n}:00" for n in MANY)], "02:55:10"),
        ("x", ["630,-", *(f"{n},50" for n in MANY)], "630"),
        ("x", ["CHF 630.–", *(f"CHF {n}.50" for n in MANY)], "630"),
        ("x", ["$7,599", *(f"${n},100" for n in MANY)], "7599"),
        ("x", ["SEK 630.50", *(f"SEK {n}.00" for n in MANY)], "630.5"),
        ("x", ["1 year", *(f"{n} years" for n in MANY)], "1"),
        ("x", ["630GB", *(f"{n}GB" for n in MANY)], "630"),
        ("x", ["1:41.300", *(f"1:{n}.250" for n in MANY)], "00:01:41.3"),
        ("x", ["6.300", *(f"{n}.000" for n in MANY), "950.000"], "6.3"),
        ("x", ["50-", "0-19", "20-49"] * 9, "50-"),
        ("zip", ["02134", *(f"0{n}11" for n in range(10, 30))] * 3, "02134"),
        ("NO", [n * 37 % 701 for n in MANY], "370"),
        ("rank", [*range(1, 60)], "1"),
        ("wealth", [n * 7 % 50 + 1 for n in MANY], "21"),
    ],
)
def test_what_can_be_known_is_read(read, name, cells, first):
    assert column_of(read, cells, name).words()[0] == first


@pytest.mark.parametrize(
    ("cells", "readings"),
    [
        (["<8", *MANY], {"number": "8", "words": "<8"}),
        (["50-", *MANY], {"number": "-50", "words": "50-"}),
        (["00202", *(f"{n * 91:05}" for n in range(3, 99))], {"number": "202", "words": "00202"}),
        (["4.814 €", *(f"{n}.100 €" for n in MANY)], {"number:point": "4.814", "number:comma": "4814"}),
        (["1,234", *(f"{n},100" for n in MANY)], {"number:point": "1234", "number:comma": "1.234"}),
        (["6.300", "950", *(f"{n}.120" for n in MANY)], {"number:point": "6.3", "number:comma": "6300"}),
        (["0.7", *(f"{n}%" for n in MANY)], {"number": "0.7", "words": "0.7"}),
        (["5 Mb", *(f"{n} MB" for n in MANY)], {"words": "5 Mb"}),
        (["refused", *MANY], {"number": None, "words": "refused"}),
        (
            ["01/02/2024", "03/04/2024"],
            {"date:dmy": "2024-02-01", "date:mdy": "2024-01-02", "words": "01/02/2024"},
        ),
        (["02:55", "1:02:10"], {"time:hm": "02:55", "time:ms": "00:02:55", "words": "02:55"}),
    ],
)
def test_a_doubt_names_the_types_that_settle_it(read, cells, readings):
    with pytest.raises(AmbiguousColumn, match=r"line 2: .*'x'.*--type x=") as stop:
        column_of(read, cells)
    assert list(stop.value.types) == list(readings)
    for kind, first in readings.items():
        assert column_of(read, cells, types={"X": kind}).words()[0] == first


def test_a_stated_type_is_saved_and_used_by_the_commands(cli):
    Path("t.csv").write_text(
        "crp,y\n" + "<8,lo\n" * 9 + "".join(f"{n},{'lo' if n < 30 else 'hi'}\n" for n in MANY)
    )
    Path("new.csv").write_text("crp\n<8\n45\n")
    assert "--type crp=number" in cli("learn t.csv", 2)
    cli("learn t.csv --type crp=number --save m.json")
    assert cli("predict m.json new.csv --json")["predictions"] == ["lo", "hi"]
    assert "Did you mean 'number'" in cli("learn t.csv --type crp=numbr", 2)
    assert "COLUMN=TYPE" in cli("learn t.csv --type crp", 2)
    assert "had the type number" in cli("predict m.json new.csv --type crp=date", 2)


def test_an_estimator_takes_types_too():
    X = pd.DataFrame({"zip": [1, 2, 3, 4] * 20, "day": ["01/02/2024", "03/04/2024"] * 40})
    model = diav.AQClassifier(types={"zip": "words", "day": "date:dmy"}).fit(X, X.zip == 2)
    assert model.model_.space["zip"].numbers is None
    assert model.model_.space["day"].dated


def test_dates_are_as_far_apart_as_in_time(read):
    days = column_of(read, ["2023-12-31", "2024-01-01", "2024-03-01 12:00"]).numbers() / 86_400
    assert np.diff(days).tolist() == [1, 60.5]


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, dict])
@pytest.mark.parametrize("rows", [300, 6000])
def test_ids_and_free_text_in_a_frame_are_left_out(library, rows):
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, rows)
    X = {
        "customer": [f"C{n:06}" for n in rng.permutation(rows)],
        "age": age,
        "order_id": np.arange(rows) * 7,
        "remark": [f"called on day {n} about it" for n in range(rows)],
    }
    model = diav.AQClassifier().fit(library(X), (age > 50) ^ (rng.random(rows) < 0.2))
    assert model.left_out_ == dict.fromkeys(["customer", "order_id", "remark"], "id")
    assert (model.n_features_in_, list(model.feature_names_in_)) == (4, list(X))
    assert model.predict([["new", 70, 0, ""], ["new", 30, 0, ""]]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "word", "people"), [("who", "p{}", 210), ("customer", "p{}", 60), ("to", "{}@x.org", 60)]
)
def test_ids_that_repeat_are_left_out(name, word, people):
    X = {name: [word.format(n % people) for n in range(300)], "age": [n % 50 for n in range(300)]}
    assert diav.AQClassifier().fit(X, [n % 50 > 20 for n in range(300)]).left_out_ == {name: "id"}


def test_another_column_does_not_vouch_for_the_point_in_euros(read):
    rows = "".join(f"{n}.300 €;48.{n};{'ab'[n % 2]}\n" for n in MANY)
    with pytest.raises(AmbiguousColumn, match=r"10\.3 or 10300"):
        read("price;latitude;y\n" + rows)


def test_unpadded_dates_are_read_once_their_order_is_stated(read):
    assert column_of(read, ["29.1.22", "3.11.22"], types={"x": "date:dmy"}).words()[0] == "2022-01-29"
    assert column_of(read, ["01.02.2022", "11.29.2022"], types={"x": "date:mdy"}).words()[0] == "2022-01-02"


def test_a_short_table_s_measurement_is_no_class_unless_that_is_stated():
    X, y = {"a": ["u", "v"] * 30}, [20 + n % 38 for n in range(60)]
    with pytest.raises(DiavError, match="measurement"):
        diav.AQClassifier().fit(X, y)
    assert len(diav.AQClassifier(types={"class": "words"}).fit(X, y).classes_) == 38


def test_a_hierarchy_passes_over_the_ids_of_a_frame(tmp_path):
    X = pd.DataFrame({"mail": [f"secret{n}" for n in range(60)], "colour": ["red", "green"] * 30})
    with pytest.warns(UserWarning, match="holds rows"):
        diav.Cobweb().fit(X).save(tmp_path / "h.json")
    assert "secret" not in (tmp_path / "h.json").read_text()


def test_columns_of_weights_and_of_counts(cli):
    Path("t.csv").write_text("sex,n,y\nf,30,yes\nf,5,no\nm,4,yes\nm,40,no\n")
    assert diav.read_table("t.csv", weights="n").weights.tolist() == [30, 5, 4, 40]
    assert diav.read_table("t.csv", counts=2).space.names == ("sex",)
    found = cli("learn t.csv --row-counts n --test t.csv --json")
    assert found["train_accuracy"] == found["test_accuracy"] == pytest.approx(70 / 79)
    Path("t.csv").write_text("sex,n,y\nf,3,yes\nm,-1,no\n")
    assert "line 3: the weight in 'n'" in cli("learn t.csv --weights n", 2)


def test_a_last_row_called_total_is_skipped_only_if_it_sums(read):
    rows = "firm,sales,y\nBP,10,a\nShell,20,b\nEni,5,a\n"
    assert len(read(rows + "Total,35,\n")) == 3
    assert len(read(rows + "Total,12,\n")) == 4


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (pa.array([2**63 + 1, 2**63 + 2], pa.decimal128(25)), [str(2**63 + 1), str(2**63 + 2)]),
        (pl.Series([1, None, 3], dtype=pl.Int128), ["1", None, "3"]),
        (pa.DictionaryArray.from_arrays([0, 1], ["u", None]), ["u", None]),
        (pd.Series(pd.period_range("2024-01", periods=2, freq="M")), ["2024-01", "2024-02"]),
    ],
)
def test_rarer_types_of_frames(values, words):
    assert column_from("x", values).words() == words


def test_a_folder_of_parquet_parts_is_one_table(tmp_path):
    parquet.write_to_dataset(pa.table({"x": [1, 2, 3], "y": ["a", "b", "a"]}), tmp_path / "t", ["y"])
    (tmp_path / "t" / "_SUCCESS").touch()
    examples = diav.read_table(tmp_path / "t")
    assert (examples["x"].words(), examples.labels.words()) == (["1", "3", "2"], ["a", "a", "b"])


ARFF = "@relation r\n@attribute d {}\n@attribute c {{a,b}}\n@data\n{},a\n"


@pytest.mark.parametrize(
    ("declared", "cell", "word"),
    [
        ('date "dd/MM/yy"', "01/02/65", "1965-02-01"),
        ('date "EEE MMM dd HH:mm:ss zzz yyyy"', "'Mon Jan 01 10:00:00 EST 2024'", "2024-01-01T15:00"),
        ('date "yyyy-M-d H:m:s z"', "'2024-1-2 3:4:5 GMT+01:00'", "2024-01-02T02:04:05"),
        ("{x,y} {2.0}", "y", "y"),
        ("numeric {2.0}", "1.5", "1.5"),
        ("string", r"'a\u001Eb\101'", "a\x1ebA"),
    ],
)
def test_arff_as_weka_reads_it(read, declared, cell, word):
    assert read(ARFF.format(declared, cell), name="t.arff")["d"].words() == [word]


def test_names_as_c5_reads_them(read, tmp_path):
    names = (
        "yes, no.\nx: a, b.\nz: continuous.\nq := z / 2.\ncase weight: continuous.\nattributes excluded: z.\n"
    )
    (tmp_path / "t.names").write_text(names)
    examples = read("a,1,100,yes\nb,2,?,no\nb,3,50,no\n", name="t.data")
    assert (examples.space.names, examples.weights.tolist()) == (("x",), [100, 75, 50])
    assert "formula" in examples.origin.notes[0]
    (tmp_path / "t.names").write_text("q.\nz: continuous.\nq := z > 2.\n")
    with pytest.raises(DiavError, match="defined by a formula"):
        read("1\n", name="t.data")


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\tc\nx z\tcontinuous\tn y\n\t\t\nx\t1\ty\n.\t.\tn\n",
        "a\tb\tc\tnote\nd\tc\td\tstring\n\t\tclass\t\nx\t1\ty\tp\n.\tNA\tn\tq\n",
        "cD#c\tD#a\tC#b\tmS#note\ny\tx\t1\tp\nn\t.\t?\tq\n",
    ],
)
def test_tables_as_orange_reads_them(read, words, text):
    assert words(read(text, name="t.tab")) == {"a": ["x", None], "b": ["1", None], "c": ["y", "n"]}
