"""How well discovered patterns classify graphs that the search has not seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.graphs.findings import discover
from diav.graphs.graph import Graphs
from diav.graphs.options import Subdue
from diav.graphs.reading import read_graphs
from diav.jit.jobs import distribute, using_jobs
from diav.logic.folds import dealt


def cross_validate(
    source: Any, options: Subdue, folds: int, seed: int = 0, n_jobs: int | None = None
) -> float:
    """The accuracy by cross-validation, with positives and negatives each dealt evenly among the folds."""
    graphs = read_graphs(source)
    if graphs.positive.all():
        raise DiavError("cross-validation needs negative graphs too. Choose a class with --positive.")
    shared = graphs, options, dealt(graphs.positive, folds, seed)
    with using_jobs(n_jobs):
        return sum(distribute(_right, shared, range(folds), "cross-validating")) / len(graphs)


def _right(shared: tuple[Graphs, Subdue, NDArray[np.intp]], fold: int) -> int:
    graphs, options, folds = shared
    held = graphs.select(folds == fold)
    return int(
        (discover(graphs.select(folds != fold), options).patterns.predict(held) == held.positive).sum()
    )
