"""A table gives the same examples whether it is short or long, and however it was saved."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import diav
from diav.core.errors import DiavError

LENGTHS = pytest.mark.parametrize("rows", [60, 40_000])


def table(header, rows, line):
    return header + "\n" + "".join(line(at) + "\n" for at in range(rows))


def day(at):
    return np.datetime64("2000-01-01") + np.timedelta64(at, "D")


@LENGTHS
@pytest.mark.parametrize("cell", [lambda at: at / 7, day, lambda at: f"customer-{at}"])
def test_a_class_named_like_its_column_is_no_repeated_header(read, rows, cell):
    examples = read(table("name,spam", rows, lambda at: f"{cell(at)},{'spam' if at % 3 else 'ham'}"))
    assert len(examples) == rows
    assert examples.classes == ("ham", "spam")


def test_a_word_above_dates_is_a_header(read):
    assert read(
        table("sent,spam", 60, lambda at: f"{day(at)},{'spam' if at % 3 else 'ham'}")
    ).origin.has_header


@LENGTHS
def test_a_repeated_header_is_skipped_beside_ids_and_years(read, rows):
    header = "customer,2024,class"
    text = table(header, rows, lambda at: header if at == rows - 2 else f"c{at},{at / 7},{'ab'[at % 2]}")
    assert len(read(text, header=True)) == rows - 1


@LENGTHS
def test_a_last_row_with_a_date_is_no_total(read, rows):
    text = table("kind,day,y", rows, lambda at: f"{'Total' if at == rows - 1 else 'part'},{day(at)},{at % 2}")
    assert len(read(text)) == rows


@LENGTHS
def test_a_row_of_no_break_spaces_is_empty(read, rows):
    assert len(read(table("weight,class", rows, lambda at: f"{at / 7},{at % 2}") + "\xa0,\xa0\n")) == rows


@LENGTHS
def test_words_of_training_stay_words(read, rows):
    versions = [f"1.{minor}" for minor in range(1, 1000)]
    training = read("version,y\nbeta,a\n" + "".join(f"{v},b\n" for v in versions), keep="version")
    new = read(table("version,y", rows, lambda at: f"{versions[at % 999]},b"), like=training)
    assert new["version"].words()[:10] == versions[:10]


@pytest.mark.parametrize(
    ("cell", "stray", "message"),
    [
        (day, "TBD", "line 32: 'when' holds dates, but here it has 'TBD'"),
        (day, "0000-00-00", "line 32: 'when' holds dates"),
        (lambda at: day(at // 4), "2024-02-30", "line 32: 'when' holds dates"),
        (lambda at: f"{13 + at % 15}/01/{1950 + at}", "01/31/2024", "line 32: 'when' has the day first"),
        (lambda at: f"{at / 8}%", "oops", "line 32: 'when' holds amounts in '%', but here it has 'oops'"),
        (lambda at: f"${at}.50", "€3.50", r"line 32: 'when' holds amounts in '\$'"),
    ],
)
def test_a_stray_word_among_dates_or_amounts_is_named(read, cell, stray, message):
    text = table("when,y", 60, lambda at: f"{stray if at == 30 else cell(at)},{'ab'[at % 2]}")
    with pytest.raises(DiavError, match=message):
        read(text)
    assert read(text, keep="when")["when"].words()[30] == stray


@LENGTHS
@pytest.mark.parametrize("padded", ["00", "007", "12345678901234567"])
def test_one_padded_number_does_not_make_fractions_ids(read, rows, padded):
    text = table("weight,y", rows, lambda at: f"{padded if at == 50 else at + 0.5},{'ab'[at % 2]}")
    assert read(text)["weight"].numbers()[49:51].tolist() == [49.5, float(padded)]


def test_amounts_show_the_decimal_mark(read):
    examples = read(
        table("price;pieces;y", 20, lambda at: f"{at},5 €;1.{at:03};{'ab'[at % 2]}"), keep="pieces"
    )
    assert examples["pieces"].numbers()[:2].tolist() == [1000, 1001]


def test_a_single_amount_is_a_number_where_training_had_numbers(read):
    training = read(table("price,y", 20, lambda at: f"${at}.50,{'ab'[at % 2]}"))
    assert read('price\n"$1,839.00"\n', like=training)["price"].numbers().tolist() == [1839]


@pytest.mark.parametrize(("yes", "no"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("VERDADERO", "FALSO")])
def test_booleans_as_excel_translates_them(read, yes, no):
    training = read("on,y\nTrue,a\nFalse,b\n")
    new = read(f"on;y\n{no};b\n{yes};a\n", like=training).like(training.space.attributes)
    assert new["on"].words() == ["False", "True"]


@pytest.mark.parametrize("word", ["Crème", "España", "Köln", "Größe", "café", "São", "20°C", "Citroën"])
@pytest.mark.parametrize("rows", [3, 3000])
def test_one_accent_in_a_windows_file(read, word, rows):
    text = table(f"{word},size,class", rows, lambda at: f"12,{at}.4,good")
    assert read(text.encode("cp1252"), header=True).origin.columns[0] == word


def test_a_model_of_long_integers_opens_again_with_every_digit(cli):
    accounts = [9007199254740993, 9007199254742992, 12345678901234567]
    pd.DataFrame({"account": accounts * 9, "y": list("aab") * 9}).to_parquet("old.parquet")
    pd.DataFrame({"account": accounts}).to_parquet("new.parquet")
    cli("learn old.parquet --save model.json")
    assert "e+16" not in str(diav.load("model.json").model_)
    cli("predict model.json new.parquet -o out.parquet")
    answers = pq.read_table("out.parquet").to_pydict()
    assert (answers["account"], answers["prediction"]) == (accounts, list("aab"))
