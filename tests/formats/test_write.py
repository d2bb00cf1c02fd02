from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from diav.core.errors import DiavError
from diav.formats.frames import from_frame
from diav.formats.table import read_sheet, read_table
from diav.formats.write import ENDINGS, write_beside, write_table

TEXTS = [
    "=SUM(A1)",
    "'=1+1",
    "a'b",
    'say "hi"',
    "x, y; z",
    "50% {a|b}: c.",
    "back\\slash",
    "01",
    "-",
    "é",
    None,
]


@pytest.fixture
def examples():
    numbers = [-1.5, 0.1, 1e-9, 3, None, 2.5, 1e20, 7, 8, 9, 10]
    columns = {"=name": TEXTS, "a number": numbers, "few": [1, 2] * 5 + [None]}
    return from_frame(columns, ["+", "-1"] * 5 + ["+"])


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_reads_back(tmp_path, words, examples, ending):
    write_table(examples, tmp_path / f"t{ending}")
    again = read_table(tmp_path / f"t{ending}")
    assert (words(again), again.space) == (words(examples), examples.space)


def test_formulas_stay_text(tmp_path, examples, capsysbinary):
    write_table(examples, "-")
    assert capsysbinary.readouterr().out.splitlines()[:2] == [
        b"'=name,a number,few,class",
        b"'=SUM(A1),-1.5,1,+",
    ]
    write_table(examples, tmp_path / "t.xlsx")
    page = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in page[2][:2]] == [("=SUM(A1)", "s"), (-1.5, "n")]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_sheet_is_written_back_whole(tmp_path, words, ending):
    (tmp_path / "in.csv").write_text("id,x,y\n007,10.5,a\n008,,b\n009,2.25,a\n")
    write_beside(read_sheet(tmp_path / "in.csv"), [], tmp_path / f"out{ending}")
    again = read_table(tmp_path / f"out{ending}", keep="id")
    assert list(words(again).values()) == [["007", "008", "009"], ["10.5", None, "2.25"], ["a", "b", "a"]]
    assert again["x"].is_numeric


def test_weights_are_kept_or_refused(tmp_path, examples):
    weighted = replace(examples, weights=np.arange(11) / 2)
    write_table(weighted, tmp_path / "t.arff")
    assert read_table(tmp_path / "t.arff").weights.tolist() == weighted.weights.tolist()
    with pytest.raises(DiavError, match="only ARFF"):
        write_table(weighted, tmp_path / "t.csv")


def test_a_refusal_leaves_no_file(tmp_path):
    for name in ("t.names", "t.doc"):
        with pytest.raises(DiavError, match=name):
            write_table(from_frame([["two\nlines"]], ["y"]), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", [1, 400])
@pytest.mark.parametrize("ending", ENDINGS)
def test_dates_and_long_integers_read_back(tmp_path, words, ending, rows):
    moments = np.datetime64("2024-01-31T09:30:05") + np.arange(rows * 12) * np.timedelta64(100_001, "s")
    columns = {"day": moments.astype("datetime64[D]"), "moment": moments, "n": np.arange(rows * 12) / 8}
    if ending in (".csv", ".parquet"):
        columns["long"] = 2**60 + 1 + np.arange(rows * 12) * 1000
    examples = from_frame(columns, ["p", "q"] * 6 * rows).take(slice(300 if ending == ".xlsx" else None))
    write_table(examples, tmp_path / f"t{ending}")
    assert words(read_table(tmp_path / f"t{ending}", keep=columns)) == words(examples)
