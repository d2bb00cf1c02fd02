from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def loans(cli):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(18, 80, 600), "town": random.choice(list("abcd"), 600)})
    frame["granted"] = np.where((frame["age"] <= 30) & (frame["town"] == "a"), "no", "yes")
    frame.to_csv("loans.csv", index=False)
    cli("learn loans.csv --save model.json")
    return frame


def test_a_saved_model(cli, loans):
    report = cli("explain model.json loans.csv -o why.svg --json")
    assert (report["cells"], report["fidelity"], report["rare_class"]) == (4, 1, "no")
    assert Path("why.svg").exists()
    assert "Where the model says no" in cli("explain model.json loans.csv --slice town=a --drill")


def test_a_column_is_not_explained_by_the_truth_or_by_what_predict_wrote(cli, loans):
    cli("predict model.json loans.csv -o answers.csv")
    report = cli("explain prediction answers.csv --json")
    assert report["rows_only"]
    assert set(report["attributes"]) == {"age", "town"}
    assert set(cli("explain granted loans.csv --json")["attributes"]) == {"age", "town"}


def test_an_object_against_a_saved_model(cli, loans, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("lending.py").write_text("def strict(row):\n    return 'no' if row['age'] <= 30 else 'yes'\n")
    report = cli("explain lending:strict loans.csv --against model.json --json")
    [region] = report["disagreements"]
    assert region["hits"] == region["held_out"] > 0


def test_bad_input(cli, loans):
    assert "never unpickles" in cli("explain model.pkl loans.csv", 2)
    assert "Did you mean 'granted'" in cli("explain grantd loans.csv", 2)
    assert "--slice" in cli("explain model.json loans.csv --slice town=z", 2)


def test_rows_with_no_prediction_are_left_out(cli, loans):
    loans.assign(granted=loans["granted"].where(loans.index >= 20)).to_csv("some.csv", index=False)
    report = cli("explain granted some.csv --json")
    assert report["notes"] == ["'granted' is blank in 20 rows, left out"]
    assert report["fidelity"] > 0.95


def test_a_foreign_model_gets_the_cells_of_the_file(cli, loans, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("spaced.csv").write_text(loans.to_csv(index=False).replace(",", ", "))
    Path("spacing.py").write_text(
        "def exact(X):\n    return (X[' town'] == ' a') & (X['age'] <= 30)\n"
        "def loose(X):\n    return (X[' town'].str.strip() == 'a') & (X['age'] <= 30)\n"
    )
    report = cli("explain spacing:exact spaced.csv --target granted --json")
    assert [rule["rule"] for rule in report["rules"]] == ["[age<=30][town=a] => True"]
    compared = cli("compare spaced.csv spacing:exact spacing:loose --positive True --json")
    assert compared["disagreements"]["exact"]["loose"] == 0
