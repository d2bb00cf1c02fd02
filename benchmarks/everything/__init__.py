"""Every feature through every interface, on a small input, a large one and one ten times larger.

All are newly generated. Python and the workbench are timed with their libraries and kernels loaded,
and a command as a whole. Memory is the peak beyond the input, or a command's whole; it needs Linux.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.everything import report
from benchmarks.everything.features import FEATURES
from benchmarks.everything.meter import Settings, measure


def run(words: Sequence[str] = ()) -> None:
    chosen = _parser().parse_args(words)
    features = [f for f in FEATURES if any(fnmatch(f.name, pattern) for pattern in chosen.features)]
    if not features:
        sys.exit(f"No feature matches. Choose from: {', '.join(feature.name for feature in FEATURES)}.")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(Path(folder), chosen.seed, chosen.sizes, chosen.cap, chosen.cpu)
        for feature in features:
            print(f"{feature.name} ...", file=sys.stderr, flush=True)
            results += measure(feature, chosen.through, settings)
    (report.print_all if chosen.all else report.print_summary)(results)
    report.print_worst(results)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks everything", description=__doc__)
    add = parser.add_argument
    add("features", nargs="*", default=["*"], metavar="FEATURE", help="names or patterns, such as aq 'draw*'")
    add("--through", nargs="+", metavar="INTERFACE", help="only these, such as pandas command")
    add("--seed", type=int, default=0, help="of every input")
    add("--sizes", type=int, default=3, choices=(1, 2, 3), help="how many of the sizes, from the smallest")
    add("--cap", type=float, default=20, metavar="SECONDS", help="the longest that one measurement may take")
    add("--cpu", action="store_true", help="count CPU seconds, for a busy machine")
    add("--all", action="store_true", help="print a row for each feature through each interface")
    return parser
