"""The results as Markdown."""

from collections.abc import Iterator, Sequence
from math import isnan, nan

from benchmarks.everything.features import INTERFACES, LIBRARIES
from benchmarks.everything.meter import Result
from benchmarks.measure import print_table

NOTICEABLE_SECONDS, NOTICEABLE_MEGABYTES = 0.25, 50
"""Below these at the largest size, a growth or a share is mostly noise, and no one would wait."""
WORST = 6

Sizes = dict[int, Result]
Ways = dict[str, Sizes]


def print_summary(results: Sequence[Result]) -> None:
    """A row for each step. Steps that have one interface and are always quick share a line."""
    steps = _steps(results)
    quick = [
        name
        for name, ways in steps.items()
        if list(ways) == ["diav"] and all(result.seconds < 0.05 for result in ways["diav"].values())
    ]
    print(
        "Seconds at the small, large and 10x size. Python starts from diav's own types, so it is the work\n"
        "alone. Megabytes and data frames are at 10x. A peer's time is a multiple of diav's, at large.\n"
    )
    header = ["feature", "large", "Python", "MB", "growth of time, memory", "pandas / polars / NumPy"]
    rows = (_summary(name, ways) for name, ways in steps.items() if name not in quick)
    print_table([*header, "command (MB)", "workbench (MB)", "peer's time"], rows)
    if quick:
        print(f"\nUnder 0.05 s at every size: {'; '.join(quick)}.")


def print_all(results: Sequence[Result]) -> None:
    rows = (
        [
            name,
            _large(sizes),
            way,
            _times(sizes),
            " / ".join(map(_megabytes, sizes.values())),
            _growths(sizes),
        ]
        for name, ways in _steps(results).items()
        for way, sizes in ways.items()
    )
    print_table(["feature", "large", "through", "seconds", "MB", "growth of time, memory"], rows)


def print_worst(results: Sequence[Result]) -> None:
    """The steepest growths, the largest shares of plumbing, and whatever gave no figure."""
    worst: dict[str, dict[str, tuple[float, str]]] = {}
    for name, ways in _steps(results).items():
        for title, figure, text in _faults(ways):
            found = worst.setdefault(title, {})
            found[name] = max(found.get(name, (0, "")), (figure, f"{name} {text}"))
    print()
    for title, found in worst.items():
        print(f"- **{title}:** {'; '.join(text for _, text in sorted(found.values())[::-1][:WORST])}.")
    failures: dict[tuple[str, str], Result] = {}
    for result in results:
        if result.failure:
            failures.setdefault((result.feature.name, result.failure.split(":")[0]), result)
    for result in failures.values():
        size = f"{result.feature.sizes[result.size]:,} {result.feature.unit}"
        print(f"- {_name(result)}, {size}, through {result.interface}: {result.failure.splitlines()[0]}")


def _faults(ways: Ways) -> Iterator[tuple[str, float, str]]:
    for way, sizes in ways.items():
        if not (largest := sizes.get(2)):
            continue
        time, memory = _growth(sizes)
        if largest.seconds > NOTICEABLE_SECONDS and not isnan(time):
            yield "Steepest growth of time", time, f"{time:.0f}x ({way})"
        if largest.megabytes > NOTICEABLE_MEGABYTES and not isnan(memory):
            yield "Steepest growth of memory", memory, f"{memory:.0f}x ({way})"
        work = ways.get("diav", {}).get(2)
        if work and (plumbing := largest.seconds - work.seconds) > NOTICEABLE_SECONDS:
            share = plumbing / largest.seconds
            title = (
                f"Most plumbing at 10x through {'frames and arrays' if way in LIBRARIES else f'the {way}'}"
            )
            yield (
                title,
                plumbing,
                f"{share:.0%} of {largest.seconds:.1f} s" + f" ({way})" * (way in LIBRARIES),
            )


def _steps(results: Sequence[Result]) -> dict[str, Ways]:
    steps: dict[str, Ways] = {}
    for result in results:
        steps.setdefault(_name(result), {}).setdefault(result.interface, {})[result.size] = result
    return steps


def _name(result: Result) -> str:
    return f"{result.feature.name}: {result.step}" if result.step else result.feature.name


def _summary(name: str, ways: Ways) -> list[str]:
    python = next((ways[library] for library in LIBRARIES if library in ways), {})
    frames = " / ".join(_time(_last(ways[library])) for library in LIBRARIES[1:] if library in ways)
    others = [
        f"{_times(ways[way])} ({_megabytes(_last(ways[way]))})" if way in ways else ""
        for way in INTERFACES[4:]
    ]
    ours = ways.get("pandas", python)  # Peers start from a data frame too.
    peers = (_ratio(way, _last(sizes), ours) for way, sizes in ways.items() if way not in INTERFACES)
    first = [_times(python), _megabytes(_last(python)), _growths(python)] if python else [""] * 3
    return [name, _large(next(iter(ways.values()))), *first, frames, *others, ", ".join(peers)]


def _ratio(peer: str, theirs: Result, ours: Sizes) -> str:
    if theirs.failure or theirs.size not in ours:
        return f"{peer} {_time(theirs)}"
    return f"{peer} {_round(theirs.seconds / ours[theirs.size].seconds)}x"


def _last(sizes: Sizes) -> Result:
    return sizes[max(sizes)]


def _large(sizes: Sizes) -> str:
    feature = _last(sizes).feature
    return f"{feature.sizes[1]:,} {feature.unit}" if feature.sizes[1:] else ""


def _growth(sizes: Sizes) -> tuple[float, float]:
    """From the large size to 10x. Less than a megabyte cannot be told from the allocator's own."""
    if not {1, 2} <= sizes.keys():
        return nan, nan
    large, largest = sizes[1], sizes[2]
    memory = largest.megabytes / large.megabytes if large.megabytes >= 1 else nan
    return largest.seconds / max(large.seconds, 1e-6), memory


def _growths(sizes: Sizes) -> str:
    return ", ".join("–" if isnan(growth) else f"{_round(growth)}x" for growth in _growth(sizes))


def _times(sizes: Sizes) -> str:
    return " / ".join(map(_time, sizes.values()))


def _time(result: Result) -> str:
    return result.failure.split(":")[0] or _round(result.seconds)


def _megabytes(result: Result) -> str:
    return "–" if isnan(result.megabytes) else f"{result.megabytes:,.0f}"


def _round(number: float) -> str:
    """Two significant digits, down to thousandths."""
    return f"{number:.{0 if number >= 10 else 1 if number >= 1 else 2 if number >= 0.1 else 3}f}"
