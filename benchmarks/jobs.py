"""What a second job gains: on threads, on processes and on a Dask cluster of two workers on this machine.

Each figure is the best wall time of three runs, which leaves out compiling and starting the workers.
The last row has that start. *CPU* is that of one job.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import joblib
import numpy as np
from sklearn.svm import SVC

import diav
from benchmarks.measure import MISSING, best_seconds, print_table
from diav.jit.jobs import distribute


def _jobs() -> dict[str, Callable[[], object]]:
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (100_000, 20))
    y = (X[:, :7].sum(axis=1) > 3) ^ (random.random(len(X)) < 0.05)
    nearest, svm = diav.HammingClassifier().fit(X[:2000], y[:2000]).model_, SVC().fit(X[:1500], y[:1500])
    return {
        "cross-validation of aq": lambda: diav.evaluate("aq", X[:20_000], y[:20_000]),
        "learning curve of a tree": lambda: diav.evaluate("tree", X, y, folds=4, curve=True),
        "three learners": lambda: diav.compare_learners("aq,fringe,forest", X[:3000], y[:3000], folds=4),
        "101 minimal covers": lambda: diav.ProbabilisticSOPClassifier().fit(X[:800, :12], y[:800]),
        "a vote of 11": lambda: diav.VoteClassifier().fit(X[:10_000, :14], y[:10_000]),
        "a concept of 2^20 cells": lambda: nearest.concept("True"),
        "explaining an SVM": lambda: diav.explain(svm, X),
        "comparing an SVM": lambda: diav.compare(
            [svm, "[x0=1]"], examples=X[:99], space=list(nearest.space.names[:8])
        ),
    }


def _rows(backends: dict[str, dict[str, Any] | None]) -> Iterator[list[object]]:
    def timed(work: Callable[[], object], config: dict[str, Any] | None, repeats: int = 3) -> str:
        if config is None:
            return MISSING
        with joblib.parallel_config(**config):
            return f"{best_seconds(work, repeats):.2f}"

    first = [timed(lambda: distribute(max, 0, range(2), ""), each, 1) for each in backends.values()]
    for name, work in _jobs().items():
        walls = [timed(work, config) for config in backends.values()]
        yield [name, f"{best_seconds(work, 1, time.process_time):.2f}", *walls]
    yield ["the first job, which does nothing", "", *first]


def run() -> None:
    backends: dict[str, dict[str, Any] | None] = {
        "one job": {"n_jobs": 1},
        "two threads": {"backend": "threading", "n_jobs": 2},
        "two processes": {"backend": "loky", "n_jobs": 2},
        "cluster": None,
    }
    with ExitStack() as stack:
        try:
            from distributed import Client
        except ImportError:
            pass
        else:
            client = Client(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
            )
            backends["cluster"] = {"backend": "dask", "client": stack.enter_context(client)}
        print_table(["job", "CPU (s)", *(f"{name} (s)" for name in backends)], _rows(backends))
