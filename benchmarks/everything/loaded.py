"""What every measuring process needs. Where processes fork from a server, it is imported just once."""

import matplotlib.figure  # noqa: F401
import pandas  # noqa: F401
import polars  # noqa: F401
import pyarrow.csv  # noqa: F401

import benchmarks.everything  # noqa: F401
import diav

for name in diav.__all__:
    getattr(diav, name)
diav.AQClassifier().fit(diav.datasets.planted(5000).examples)  # Numba starts at its first kernel.
