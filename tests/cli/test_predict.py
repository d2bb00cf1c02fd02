"""A table to predict gives the same answers however it is laid out or typed, or a message with the cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import diav
from diav.core.errors import DiavError

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "town": rng.choice(["Bern", "Genf", "Chur"], 120),
        "rooms": rng.integers(1, 4, 120),
        "price": np.append(rng.integers(12_000, size=119) / 4, np.nan),
        "new": rng.random(120) < 0.5,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=120), "D"),
    }
)
RULES = "[town=Bern][rooms=2] => a; [price>2400] => b; [new=True][day>2024-07-01] => c; [] => d"
y = np.select(
    [(X.town == "Bern") & (X.rooms == 2), X.price > 2400, X.new & (X.day > "2024-07-01")], [*"abc"], "d"
)

SAME = {
    "reordered": X[X.columns[::-1]],
    "extra": X.assign(note="x", prediction="old"),
    "other case": X.rename(columns=str.upper).assign(TOWN=X.town.str.lower() + " "),
    "text": X.map(str),
    "objects": X.astype(object),
    "categories": X.astype("category"),
    "nullable": X.convert_dtypes(),
    "floats": X.astype({"rooms": "float32", "price": "float32", "new": float}),
    "dates": X.assign(day=X.day.dt.date),
}
REFUSED = {
    "lacks 'price'": X.drop(columns="price"),
    "'town' holds numbers .* words in training": X.assign(town=X.rooms),
    "'price' must hold numbers, but row .* has '2024-": X.assign(price=X.day),
    "'price' must hold numbers, but row 1 has": X.assign(price=X.town),
    "'day' must hold dates": X.assign(day=X.price),
}


@pytest.fixture(scope="module")
def model():
    return diav.AQClassifier(rules=RULES).fit(X, y)


@pytest.fixture
def predict(cli, model):
    model.save("model.json")

    def predict(frame, status=0):
        frame.to_csv("new.csv", index=False)
        return cli("predict model.json new.csv --json", status)

    return predict


@pytest.mark.parametrize("way", SAME)
def test_the_same_answers(model, predict, way):
    frame = SAME[way]
    assert predict(frame)["predictions"] == model.predict(frame).tolist() == y.tolist()


def test_the_same_answers_from_other_libraries(model):
    polars = pl.from_pandas(X)
    for table in (
        polars,
        polars.cast(pl.String),
        X.to_numpy(),
        X.to_numpy().astype(str),
        X.to_dict("records"),
    ):
        assert model.predict(table).tolist() == y.tolist()


@pytest.mark.parametrize("message", REFUSED)
def test_a_message_names_the_cause(model, predict, message):
    with pytest.raises(DiavError, match=message) as raised:
        model.predict(REFUSED[message])
    assert raised.value.message[:20] in predict(REFUSED[message], status=2)


def test_a_repeated_name_is_refused_only_if_the_columns_differ(predict):
    assert predict(pd.concat([X, X.price], axis=1))["predictions"] == y.tolist()
    assert "two different columns are named 'price'" in predict(pd.concat([X.price / 2, X], axis=1), status=2)


def test_a_long_table_comes_back_as_it_was_written(cli, model):
    model.save("model.json")
    lines = [f"u{at},Bern,2,{at}.50,True,2024-01-31" for at in range(3000)]
    Path("new.csv").write_text("\n".join(["id,town,rooms,price,new,day", *lines]))
    assert [line.rsplit(",", 3)[0] for line in cli("predict model.json new.csv").splitlines()[1:]] == lines


@pytest.mark.parametrize("learner", ["aq", "tree"])
@pytest.mark.parametrize(
    ("trained", "given", "refusal"),
    [
        ("{}%", "{}", None),
        ("{}", "{}%", None),
        ("{} kg", "{} KG", None),
        ("0.{}", "{}%", "Training had fractions"),
        ("{}%", "0.{}", "Training had amounts in '%'"),
        ("{} kg", "{} lb", "Training had amounts in 'kg'"),
    ],
)
def test_numbers_in_another_unit_are_refused(cli, learner, trained, given, refusal):
    for name, form in {"train.csv": trained, "new.csv": given}.items():
        rows = (f"{form.format(n * 37 % 89 + 10)},{n * 37 % 89 > 40}\n" for n in range(60))
        Path(name).write_text("share,class\n" + "".join(rows))
    cli(f"learn train.csv --learner {learner} --save m.json")
    if refusal:
        assert refusal in cli("predict m.json new.csv", 2)
        assert refusal in cli(f"learn train.csv --learner {learner} --test new.csv", 2)
    else:
        assert cli("predict m.json new.csv --json")["accuracy"] == 1
