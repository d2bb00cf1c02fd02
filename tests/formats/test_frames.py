import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from diav.core.attribute import Kind
from diav.core.errors import DiavError
from diav.formats.frames import LONG, column_from, field_of, from_frame
from diav.formats.known_columns import read_as
from diav.formats.table import read_table

DAY = datetime.date(2024, 1, 31)
CONTAINERS = {
    "list": list,
    "objects": lambda cells: np.array(cells, object),
    "pandas": pd.Series,
    "pandas objects": lambda cells: pd.Series(cells, dtype=object),
    "pandas nullable": lambda cells: pd.Series(cells).convert_dtypes(),
    "pandas arrow": lambda cells: pd.Series(cells).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.Series,
    "arrow pieces": lambda cells: pa.chunked_array([pa.array(cells)[:3], pa.array(cells)[3:]]),
}


@pytest.mark.parametrize("rows", [30, LONG + 7])
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    "spelling",
    [
        {"None": "None", "01": "01", "1": "1", "NA": "NA", None: None},
        {"u": "u", "v": "v"},
        {"": "", "uv": "uv"},
        {f"w{n}": f"w{n}" for n in range(2000)},
        {1: "1", 20: "20", None: None},
        {n + 0.5: f"{n}.5" for n in range(2000)} | {None: None},
        {True: "True", False: "False", None: None},
        {DAY: "2024-01-31", None: None},
    ],
    ids=lambda spelling: repr(next(iter(spelling))),
)
def test_every_container_gives_the_same_column(spelling, container, rows):
    values = list(spelling)
    cells = [values[at] for at in np.random.default_rng(rows).integers(len(values), size=rows)]
    assert column_from("a", CONTAINERS[container](cells)).words() == [spelling[cell] for cell in cells]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, "one", 2.0, True, pd.NA, np.nan, pd.NaT], ["1", "one", "2", "True", None, None, None]),
        ([Decimal("1.5"), np.int8(2)], ["1.5", "2"]),
        (np.array(["ab", "c"] * LONG)[::-1], ["c", "ab"] * LONG),
        (np.array([True, False]), ["True", "False"]),
        (np.ma.array([1, 2], mask=[0, 1]), ["1", None]),
        (pd.to_datetime(["2024-01-31 10:30+01:00", None]), ["2024-01-31T09:30", None]),
        (pd.Series(pd.to_timedelta(["1min", None])), ["60", None]),
        (pd.Series(["a", None], dtype="string[python]"), ["a", None]),
        (pd.Series(pd.period_range("2024-01", periods=2, freq="M")), ["2024-01", "2024-02"]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), ["b", None, "a"]),
        (pl.Series([None, None]), [None, None]),
    ],
)
def test_other_types(values, expected):
    assert column_from("a", values).words() == expected


def test_categories_keep_their_declared_order():
    order = ["z", "unused", "a"]
    attribute = column_from("a", pd.Categorical(["a", "z"], order, ordered=True)).attribute
    assert (list(attribute.values), attribute.kind) == (order, Kind.ORDERED)
    assert list(column_from("a", pl.Series(["a", "z"], dtype=pl.Enum(order))).attribute.values) == order


def test_names_classes_and_weights(words):
    examples = from_frame([[1, "u"], [2, "v"]], np.array([2**60 + 1, 2**60]), [1, 2])
    assert words(examples) == {"x0": ["1", "2"], "x1": ["u", "v"], "class": [str(2**60 + 1), str(2**60)]}
    assert examples.weights.tolist() == [1, 2]
    assert from_frame(pd.DataFrame([[1, 2, 3]], columns=[0, "a", "a"])).space.names == ("0", "a", "a_2")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_only_read_table_leaves_out_ids(frame):
    table = frame({"id": list(range(30)), "a": ["u", "v"] * 15, "y": [0, 1] * 15})
    assert len(from_frame(table).columns) == 3
    assert (read_table(table).space.names, read_table(table).classes) == (("a",), ("0", "1"))


def test_what_is_no_table_is_refused():
    with pytest.raises(TypeError, match=r"argument must be .* string.* number"):
        from_frame(np.array([[{"a": 1}], [2]], object))
    for table in ([1, 2], [[1, 2], [3]], np.ones((2, 2), complex)):
        with pytest.raises(DiavError):
            from_frame(table)


@pytest.mark.parametrize("container", ["list", "objects", "polars", "arrow pieces", "nullable", "array"])
@pytest.mark.parametrize("first", [2**53, -(2**62), 2**63 - 400])
@pytest.mark.parametrize("count", [3, 300])
def test_long_integers_stay_apart(container, first, count):
    make = {**CONTAINERS, "nullable": lambda cells: pd.array(cells, "Int64"), "array": np.array}[container]
    cells = [*range(first, first + count)] * 2 + [None] * (container != "array")
    column = column_from("a", make(cells))
    assert column.words() == [cell and str(cell) for cell in cells]
    assert len(set(column.data.tolist())) == len(set(cells))


def test_long_integers_that_lie_apart_still_match_their_words():
    codes = np.arange(2**54, 2**54 + 200)
    known = column_from("a", codes).attribute
    assert read_as(known, field_of("a", codes[1::20])).data.tolist() == list(range(1, 200, 20))
    with pytest.raises(DiavError, match="as text"):
        column_from("a", codes[1::20]).like(known)


def test_times_in_nanoseconds_are_measurements():
    times = 1_700_000_000 * 10**9 + np.append(np.arange(500) * 10**9, 1)
    column = column_from("a", times)
    assert column.is_numeric
    assert (pickle.loads(pickle.dumps(column)).data == times.astype(float)).all()


def test_dates_come_back_to_pandas_as_dates():
    days = pd.Series(pd.to_datetime(["1901-02-28 23:59:59", None, "2024-12-31 00:00:00"] * 400).as_unit("s"))
    assert from_frame({"day": days}).to_pandas()["day"].equals(days)


def test_a_long_column_of_ids_is_left_out_or_kept_whole(tmp_path):
    ids = [f"customer-{at:020}" for at in range(LONG)]
    table = pa.table({"who": ids, "twice": ids[: LONG // 2] * 2, "y": ["p", "q"] * (LONG // 2)})
    assert read_table(table).origin.left_out == {"who": "id"}
    assert read_table(table, keep="who")["who"].words() == from_frame(table)["who"].words() == ids
    parquet.write_table(table.add_column(0, "pair", [[{"a": "u", "b": "v"}] * LONG]), tmp_path / "t.parquet")
    examples = read_table(tmp_path / "t.parquet")
    assert examples.origin.left_out == {"pair": "nested", "who": "id"}
    assert (examples["twice"].words(), examples.classes) == (table["twice"].to_pylist(), ("p", "q"))
