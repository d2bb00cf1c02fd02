"""The table of features: their sizes, and a script for each interface and peer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import diav
from benchmarks.everything import client, scripts
from benchmarks.everything.scripts import Script, Steps, command, on_table, once
from diav import registry

LIBRARIES = ("diav", "pandas", "polars", "NumPy")
"""Python's interfaces. `diav` is on diav's own types, so it is the work without any plumbing."""
INTERFACES = (*LIBRARIES, "command", "workbench")

_LARGE = {
    **dict.fromkeys(["aq", "tree"], 100_000),
    **dict.fromkeys(["bayes", "constructive", "fringe", "citre"], 10_000),
    **dict.fromkeys(["hamming", "inverted"], 5000),
    **dict.fromkeys(["strict aq", "vote", "forest", "svm", "mlp"], 1000),
    "psop": 200,
}
"""The rows of a learner's large table, so that the largest takes a second or two. Others get `_USUAL`."""
_USUAL = 2000
_PEERS: dict[str, dict[str, Script]] = {
    "aq": {"C5.0": scripts.c50},
    "tree": {"scikit-learn": partial(scripts.scikit_learn, learner="tree"), "Weka": scripts.j48},
    "hamming": {"scikit-learn": partial(scripts.scikit_learn, learner="hamming")},
    "classit": {"Weka": scripts.weka_cobweb},
}


class Feature(NamedTuple):
    """A script whose name is none of `INTERFACES` is a peer's."""

    name: str
    unit: str
    sizes: tuple[int, ...]
    scripts: dict[str, Script]


def _sizes(large: int, small: int = 200) -> tuple[int, ...]:
    return min(small, large // 2), large, 10 * large


def _python(script: Callable[..., Steps], libraries: tuple[str, ...] = LIBRARIES) -> dict[str, Script]:
    return {library: partial(script, library=library) for library in libraries}


def _format(ending: str, large: int) -> Feature:
    ways: dict[str, Script] = {"diav": partial(scripts.read, ending=ending)}
    if ending == "csv":
        ways["workbench"] = once(lambda given: partial(client.upload, given.table()), "read")
    if ending in ("csv", "parquet"):
        ways["pyarrow"] = partial(scripts.pyarrow_read, ending=ending)
    return Feature(ending, "rows", _sizes(large), ways)


def _learner(name: str, learner: str, options: dict[str, object]) -> Feature:
    ways = _python(partial(scripts.learn, learner=learner, options=options)) | {
        "command": partial(scripts.learn_command, learner=learner, options=options),
        "workbench": on_table("learn", {"learner": learner, "options": options}, "fit"),
    }
    return Feature(name, "rows", _sizes(_LARGE.get(name, _USUAL)), ways | _PEERS.get(name, {}))


def _shape(learner: str, unit: str, small: int, large: int) -> Feature:
    """A table that grows in one dimension, from 5,000 rows of 20 columns."""
    script = partial(scripts.learn, learner=learner, options={})
    return Feature(f"{learner} by {unit}", unit, _sizes(large, small), _python(script, ("diav",)))


def _former(name: str) -> Feature:
    ways = _python(partial(scripts.cluster, learner=name)) | {
        "command": once(lambda given: command("cluster", given.table(), "--learner", name), "fit"),
        "workbench": on_table("cluster", {"learner": name}, "fit"),
    }
    return Feature(name, "rows", _sizes(2000), ways | _PEERS.get(name, {}))


def _audit(name: str, large: int, words: Callable[..., list[object]], workbench: Script | None) -> Feature:
    ways = _python(getattr(scripts, name)) | {"command": once(lambda given: command(name, *words(given)))}
    return Feature(name, "rows", _sizes(large), ways | ({"workbench": workbench} if workbench else {}))


def _ways(python: Script, in_command: Script, others: dict[str, Script]) -> dict[str, Script]:
    return {"diav": python, "command": in_command} | others


FEATURES = (
    Feature("start-up", "cells", (400,), {"command": scripts.start_up}),
    *map(_format, ("csv", "parquet", "arff", "xlsx"), (100_000, 100_000, 20_000, 2000)),
    Feature("encode", "rows", _sizes(100_000), _python(scripts.encode, LIBRARIES[1:])),
    *(_learner(name, name, {}) for name in registry.LEARNERS),
    _learner("strict aq", "aq", {"strict": True}),
    _shape("aq", "rows", 200, 500_000),
    *(
        _shape(learner, *shape)
        for learner in ("aq", "tree")
        for shape in (("columns", 10, 100), ("classes", 4, 20), ("values", 10, 100))
    ),
    *map(_former, registry.FORMERS),
    Feature(
        "draw a model",
        "rows",
        _sizes(10_000),
        _ways(scripts.draw_model, scripts.draw_model_command, {"workbench": scripts.draw_model_workbench}),
    ),
    Feature(
        "draw a space",
        "cells",
        _sizes(1_000_000, 400),
        _ways(scripts.draw_space, scripts.draw_space_command, {"workbench": scripts.draw_space_workbench}),
    ),
    Feature(
        "concepts",
        "cells",
        _sizes(1_000_000, 400),
        _ways(
            scripts.concepts,
            once(
                lambda given: command(
                    "concept", given.space(), given.rules("truth"), "--xor", given.rules("learned")
                ),
                "minimise",
            ),
            {"workbench": scripts.concepts_workbench},
        ),
    ),
    Feature(
        "star",
        "rows",
        _sizes(200, 30),
        _ways(
            once(lambda given: partial(diav.star_demo, diav.read_table(given.events()))),
            once(lambda given: command("star", given.events())),
            {"workbench": scripts.star_workbench},
        ),
    ),
    _audit(
        "explain", 20_000, lambda given: [given.model(), given.table()], on_table("explain", after="learn")
    ),
    _audit(
        "compare",
        20_000,
        lambda given: [
            given.table(),
            given.model(),
            given.model("tree"),
            "--attributes",
            "a0,a1,a2,a3,a4,a5",
        ],
        None,
    ),
    _audit("gaps", 20_000, lambda given: [given.table()], on_table("gaps")),
    _audit("evaluate", 10_000, lambda given: [given.table(), "--cv", 5], None),
    Feature(
        "progol",
        "examples",
        _sizes(1000, 40),
        _ways(
            scripts.progol,
            once(lambda given: command("progol", given.task()), "learn"),
            {"Aleph": scripts.aleph},
        ),
    ),
    Feature(
        "rincon",
        "instances",
        _sizes(100, 10),
        _ways(
            once(lambda given: partial(diav.Rincon().learn, given.instances())),
            once(lambda given: command("rincon", given.instances())),
            {},
        ),
    ),
    Feature(
        "subdue",
        "vertices",
        _sizes(4000),
        _ways(
            scripts.subdue,
            once(lambda given: command("subdue", given.graphs()), "discover"),
            {"C SUBDUE": scripts.c_subdue},
        ),
    ),
)
