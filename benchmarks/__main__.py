"""Run every benchmark, or those named: `python -m benchmarks planted speed`.

If `everything` comes first, the rest are its options, which `everything --help` lists.
"""

import os
import platform
import sys
from importlib import import_module

BENCHMARKS = (
    "everything",
    "reading",
    "planted",
    "workbench",
    "accuracy",
    "ablations",
    "speed",
    "diagrams",
    "minimiser",
    "hamming",
    "formation",
    "gaps",
    "tree",
    "fringe",
    "view",
    "explain",
    "jobs",
    "subdue",
    "progol",
    "construct",
)


def main() -> None:
    chosen = sys.argv[1:] or BENCHMARKS
    options = sys.argv[2:] if sys.argv[1:2] == ["everything"] else []
    chosen = chosen[:1] if options else chosen
    if strangers := set(chosen) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {strangers.pop()!r}. Choose from: {', '.join(BENCHMARKS)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in chosen:
        module = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n\n{module.__doc__}\n", flush=True)
        module.run(options) if options else module.run()


if __name__ == "__main__":
    main()
