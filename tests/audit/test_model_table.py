"""A model gets its columns by name, in the types that it says it was fitted on."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import diav
from diav.audit.models import Model

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
ROWS = 240


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(cells, ages=range(20, 70), **options):
    """Writes t.csv. Gives what pandas reads from it with some options, and classes that need both columns."""
    random = np.random.default_rng(0)
    kinds, ages = random.choice(cells, ROWS), random.choice(list(ages), ROWS)
    rows = "".join(f"{age},{kind}\n" for age, kind in zip(ages, kinds, strict=True))
    Path("t.csv").write_text(f"years old,kind\n{rows}", "utf-8")
    return pd.read_csv("t.csv", **options), ((kinds == cells[0]) ^ (ages.astype(str) > "6")).astype(int)


def answers(model, like=None):
    wrapped = Model.of(model, diav.read_table("t.csv", False) if like is None else like)
    values = wrapped.predict_rows().values
    return values.tolist() if wrapped.regression else [wrapped.labels[code] for code in values]


def encoded(*before):
    encoder = make_pipeline(*before, OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((encoder, ["kind"]), remainder="passthrough")
    return make_pipeline(columns, DecisionTreeClassifier(random_state=0))


def booster(library):
    module = pytest.importorskip(library)
    if library == "lightgbm":
        return module.LGBMClassifier(n_estimators=15, verbose=-1, n_jobs=1, min_child_samples=5)
    return module.XGBClassifier(n_estimators=8, enable_categorical=True, n_jobs=1)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([" a", " b", " ?"], {}),
        (["Rome", "rome", "Oslo"], {}),
        (["?", "", "a"], {}),
        (["2021-05-01", "2021-06-01", "2022-01-01"], {}),
        (["2021-05-01", "2021-06-01", "2022-01-01"], {"parse_dates": ["kind"]}),
        (["042", "100", "007"], {}),
        (["042", "100", "007"], {"dtype": {"kind": str}}),
        ([" a", " b", " c"], {"skipinitialspace": True}),
        ([" ?", " b", " c"], {"skipinitialspace": True, "na_values": "?"}),
        (["?", "b", "c"], {"na_values": "?"}),
    ],
)
def test_an_encoder_gets_the_cells_that_it_knows(cells, options):
    X, y = table(cells, **options)
    model = encoded()
    if "parse_dates" in options:  # scikit-learn cannot look for gaps among these.
        X["kind"] = X["kind"].astype(object)
    assert answers(model.fit(X, y)) == model.predict(X).tolist()


def test_a_rare_spelling_stays_unknown_to_the_model():
    X, y = table(["Rome", "Rome", "rome", "Oslo"])
    known = X["kind"] != "rome"
    model = encoded().fit(X[known], y[known])
    assert answers(model) == model.predict(X).tolist()


def test_numbers_with_a_word_for_gaps():
    X, y = table(["1", "2", "3"], ["?", *range(40, 70)], na_values="?")
    for model in (
        encoded(SimpleImputer(strategy="most_frequent")),
        RandomForestClassifier(3, random_state=0),
        HistGradientBoostingClassifier(max_iter=5, categorical_features=["kind"]),
        booster("lightgbm"),
        booster("xgboost"),
    ):
        assert answers(model.fit(X, y)) == model.predict(X).tolist()


def strip_percent(frame):
    return frame.assign(kind=frame["kind"].str.rstrip("%").astype(float) / 100)


def test_a_percentage_is_never_converted_for_a_model():
    X, y = table([f"{number}.5%" for number in range(12)])
    model = make_pipeline(FunctionTransformer(strip_percent), DecisionTreeClassifier()).fit(X, y)
    assert answers(model) == model.predict(X).tolist()
    with pytest.raises(diav.DiavError, match="%"):
        answers(model[-1])


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["low", "medium", "high"], {}),
        (["b10", "B2", "b9", "é"], {}),
        ([" x", " y", " ?"], {}),
        (["30", "5", "200"], {}),
        (["30", "5", ""], {"dtype": {"kind": "Int64"}}),
    ],
)
def test_boosters_get_categories(library, cells, options):
    X, y = table(cells, **options)
    known = X["kind"].dropna().tolist()
    X["kind"] = pd.Categorical(X["kind"], sorted(set(known)))
    model = booster(library).fit(X, y)
    native = model.booster_ if library == "lightgbm" else model.get_booster()
    assert answers(model) == answers(native) == model.predict(X).tolist()
    # The categories are those of the whole file, though these rows lack some.
    rows = np.flatnonzero(X["kind"] == max(known))
    assert answers(model, diav.read_table("t.csv", False).take(rows)) == model.predict(X)[rows].tolist()


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_categories_that_were_read_as_text(library):
    X, y = table(["030", "5", "200"], dtype={"kind": "category"})
    model = booster(library).fit(X, y)
    if library == "xgboost" and not hasattr(model.get_booster(), "get_categories"):
        pytest.skip("before 3.1, XGBoost stores no categories")
    assert answers(model) == model.predict(X).tolist()


def test_xgboost_without_stored_categories_gets_them_sorted():
    class Recording(type(booster("xgboost"))):
        def predict(self, X):
            seen.append(X["kind"].cat.categories.tolist())
            return super().predict(X)

    (X, y), seen = table(["low", "medium", "high"], dtype={"kind": "category"}), []
    answers(Recording(n_estimators=2, enable_categorical=True, n_jobs=1).fit(X, y))
    assert seen[-1] == ["high", "low", "medium"]


@pytest.mark.parametrize("seed", range(4))
def test_lightgbm_tells_which_of_several_like_columns_were_categories(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.integers(1, 6, (ROWS, 5)), columns=list("abcde"))
    y = (X.to_numpy() % 2).sum(axis=1) > 2
    X.to_csv("t.csv", index=False)
    plain, ordered, *_ = random.permutation(X.columns)
    X = X.astype({plain: "category", ordered: pd.CategoricalDtype([5, 3, 1, 2, 4], ordered=True)})
    model = booster("lightgbm").fit(X, y)
    assert answers(model) == model.predict(X).tolist()


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_boosters_inside_other_estimators(library):
    X, y = table(["30", "5", "200"])
    X["kind"] = X["kind"].astype("category")
    columns = make_column_transformer((SimpleImputer(), ["years old"]), remainder="passthrough")
    for model in (
        GridSearchCV(booster(library), {"max_depth": [3]}, cv=2),
        CalibratedClassifierCV(booster(library), cv=2),
        VotingClassifier([("one", encoded()), ("other", booster(library))], voting="soft"),
        make_pipeline(columns.set_output(transform="pandas"), booster(library)),
    ):
        assert answers(model.fit(X, y)) == model.predict(X).tolist()


def test_columns_go_by_name_or_not_at_all():
    X, y = table([1, 2, 3])
    model = booster("lightgbm").fit(X, y).booster_
    expected = answers(model, X)
    X.assign(extra=1).iloc[:, ::-1].to_csv("t.csv", index=False)
    assert answers(model) == expected
    X.to_csv("t.csv", index=False, header=False)
    assert answers(model) == answers(model, X.to_numpy()) == expected
    renamed = X.rename(columns={"kind": "sort"}).iloc[:, ::-1]
    renamed.to_csv("t.csv", index=False)
    for like in (renamed, None):
        with pytest.raises(diav.DiavError, match="fitted on 'kind', which the table lacks"):
            answers(model, like)


def test_a_column_that_diav_set_aside_reaches_the_model():
    X, y = table([1, 2, 3])
    (X := X.assign(id=range(ROWS))[["id", "years old", "kind"]]).to_csv("t.csv", index=False)
    model = DecisionTreeClassifier().fit(X, y)
    nameless = DecisionTreeClassifier().fit(X.to_numpy(), y)
    assert answers(model) == answers(nameless) == model.predict(X).tolist()
    assert answers(lambda frame: frame["id"] % 2) == (X["id"] % 2).tolist()
    assert answers(model, diav.read_table("t.csv", False, ignore=["kind"])) == answers(model)
    with pytest.raises(diav.DiavError, match="'kind' was read as the class"):
        answers(model, diav.read_table("t.csv", keep=["id"]))
    with pytest.raises(diav.DiavError, match="takes 3 columns by position, but the table has 2"):
        answers(nameless, diav.read_table("t.csv"))


class CatBoost:
    """As CatBoost documents it: names in `feature_names_`, and raw scores from the general class."""

    __module__ = "catboost.core"

    def __init__(self, classes):
        self.classes_, self.feature_names_, self.n_features_in_ = np.array(classes), ["kind", "years old"], 2

    def get_cat_feature_indices(self):
        return [0]

    def get_text_feature_indices(self):
        return []

    def predict(self, X, prediction_type="RawFormulaVal"):
        score = np.asarray(X)[:, 1].astype(float) - 44.5
        return np.column_stack([score < 0, score > 0]) * 1.0 if prediction_type == "Probability" else score


def test_catboost():
    X, _ = table([1, 2, 3])
    assert answers(CatBoost([])) == (X["years old"] - 44.5).tolist()
    assert answers(CatBoost(["young", "old"])) == np.where(X["years old"] > 44, "old", "young").tolist()


def statsmodels_results(kind, predict, **more):
    """As statsmodels documents them: `model.exog_names`, and a `predict` that goes by position."""
    names, data = ["const", "kind", "years old"], SimpleNamespace(orig_exog=pd.DataFrame())
    model = type(kind, (), {"exog_names": names, "data": data, **more})()
    members = {"__module__": "statsmodels.base", "model": model}
    return type("Results", (), members | {"predict": lambda _, X: predict(np.asarray(X) @ [-44.5, 0, 1])})()


def test_statsmodels():
    X, _ = table([1, 2, 3])
    is_old = (X["years old"] > 44).to_numpy()
    assert answers(statsmodels_results("OLS", lambda score: score)) == (X["years old"] - 44.5).tolist()
    assert answers(statsmodels_results("BinaryModel", lambda score: (score > 0) * 0.8)) == is_old.tolist()
    several = statsmodels_results(
        "MultinomialModel",
        lambda score: pd.DataFrame({0: score > 0, 1: score < 0}),
        _ynames_map={0: "o", 1: "y"},
    )
    assert answers(several) == np.where(is_old, "o", "y").tolist()


def test_raw_scores_of_xgboost_are_classes():
    xgboost, (X, y) = pytest.importorskip("xgboost"), table([1, 2, 3])
    rows = xgboost.DMatrix(X, y)
    model = xgboost.train({"objective": "binary:logitraw", "nthread": 1}, rows, 5)
    assert answers(model) == (model.predict(rows) > 0).tolist()
