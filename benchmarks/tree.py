"""The decision tree beside Weka's J48 and scikit-learn's tree: five folds, then seconds to fit one.

diav and scikit-learn start from a data frame of text and numbers, so their times include encoding.
J48's is its own figure for building the model from rows already read.
"""

import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import diav
from benchmarks.measure import MISSING, print_table
from benchmarks.peers import Score, Tests, weka_output, weka_score
from benchmarks.tables import five_folds, uci_tables

_NAMES = ["diav", "J48", "scikit-learn"]


def run() -> None:
    tables = list(uci_tables())
    print_table(["table", *(f"{name} (leaves)" for name in _NAMES)], _accuracies(tables))
    print()
    large = [(name, table) for name, table in tables if len(table) > 10_000]
    large.append(("planted", diav.datasets.planted(175_000, seed=1).examples))
    print_table(["table", *_NAMES], _times(large))


def scikit_learn() -> Any:
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    columns = make_column_transformer(
        (words, make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    return make_pipeline(columns, DecisionTreeClassifier(criterion="entropy", random_state=0))


def _fitted(
    make: Callable[[], Any], leaves: Callable[[Any], int], table: diav.Examples, tests: Tests
) -> list[Score]:
    frame = table.to_pandas()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    scores = []
    for test in tests:
        train = X[~test], y[~test]
        started = time.perf_counter()
        model = make().fit(*train)
        seconds = time.perf_counter() - started
        scores.append(Score(model.score(X[test], y[test]), leaves(model), 0, seconds))
    return scores


def run_j48(table: diav.Examples, tests: Tests) -> list[Score]:
    """No scores if Weka is not installed."""
    outputs = weka_output("trees.J48", table, tests) or []
    return [
        weka_score(text, int(re.findall(r"Number of Leaves\s*:\s*(\d+)", text)[0]), 0) for text in outputs
    ]


def _scores(table: diav.Examples, tests: Tests, repeats: int = 1) -> list[list[Score]]:
    return [
        _fitted(diav.TreeClassifier, lambda model: model.model_.n_leaves, table, [*tests] * repeats),
        run_j48(table, tests),
        _fitted(scikit_learn, lambda model: model[-1].get_n_leaves(), table, [*tests] * repeats),
    ]


def _accuracies(tables: list[tuple[str, diav.Examples]]) -> Iterator[list[str]]:
    def cells(means: Any) -> list[str]:
        return [MISSING if np.isnan(right) else f"{right:.2%} ({leaves:.0f})" for right, leaves in means]

    found = []
    for name, table in tables:
        each = _scores(table, five_folds(len(table))[:5])
        found.append([np.mean(scores, axis=0)[:2] if scores else [np.nan] * 2 for scores in each])
        yield [name, *cells(found[-1])]
    if found:
        yield ["**mean**", *cells(np.mean(found, axis=0))]


def _times(tables: list[tuple[str, diav.Examples]]) -> Iterator[list[str]]:
    for name, table in tables:
        each = _scores(table, five_folds(len(table))[:1], repeats=3)
        ours, *peers = (min((score.seconds for score in scores), default=0.0) for scores in each)
        yield [name, f"{ours:.3f}", *(f"{s:.3f} ({s / ours:.1f}x)" if s else MISSING for s in peers)]
