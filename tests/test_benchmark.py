"""The benchmark of everything still runs, at its smallest size."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_features_are_measured_through_each_interface():
    ways = ["diav", "polars", "command", "workbench"]
    words = ["everything", "csv", "hamming", "rincon", "--sizes", "1", "--all", "--through", *ways]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", *words],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")][1:]
    assert [row[2] for row in rows if row[0] == "hamming: fit"] == ways
    assert {row[0] for row in rows} >= {"csv: read", "hamming: predict", "rincon"}
    assert all(float(row[3]) >= 0 for row in rows)
