"""What each feature does through each interface.

A script yields its steps, each a name and the work to time. What it does between them is not timed.
"""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

import diav
from benchmarks.everything import client
from benchmarks.everything.inputs import Input
from benchmarks.measure import MISSING
from diav import registry

T = TypeVar("T")


class Command(NamedTuple):
    """The arguments of a new Python process."""

    words: Sequence[object]
    runs: int = 1


class Reported(NamedTuple):
    """Work that times itself, as a peer does to leave out its start."""

    seconds: Callable[[], float]


Work = Callable[[], object] | Command | Reported
Steps = Iterator[tuple[str, Work]]
Script = Callable[[Input], Steps]
PICTURES = ("png", "svg", "html")


def command(*words: object) -> Command:
    return Command(["-m", "diav", *words])


def once(work: Callable[[Input], Work], step: str = "") -> Script:
    """The script of a single step."""
    return lambda given: iter([(step, work(given))])


def on_table(op: str, arguments: dict[str, object] | None = None, step: str = "", after: str = "") -> Script:
    """One operation of the workbench on the table, perhaps after another."""

    def script(given: Input) -> Steps:
        client.upload(given.table())
        if after:
            client.do(after)
        yield step, partial(client.do, op, arguments)

    return script


def read(given: Input, ending: str) -> Steps:
    examples = given.examples()
    yield "write", partial(diav.write_table, examples, given.file(f"table.{ending}"))
    yield "read", partial(diav.read_table, given.table(ending))


def pyarrow_read(given: Input, ending: str) -> Steps:
    from pyarrow import csv, parquet

    yield "read", partial(csv.read_csv if ending == "csv" else parquet.read_table, given.table(ending))


def encode(given: Input, library: str) -> Steps:
    from diav.formats.frames import from_frame

    yield "", partial(from_frame, *given.frames(library))


def learn(given: Input, library: str, learner: str, options: dict[str, object]) -> Steps:
    X, y = given.frames(library)
    model, path = registry.resolve(registry.entry(learner).estimator)(**options), given.file("saved.json")
    yield "fit", partial(model.fit, X, y)
    yield "predict", partial(model.predict, given.unseen().frames(library)[0])
    if library == "diav":
        yield "save and load", lambda: (model.save(path), diav.load(path))


def learn_command(given: Input, learner: str, options: dict[str, object]) -> Steps:
    path, flags = given.file("saved.json"), [f"--{name}" for name in options]
    yield "fit", command("learn", given.table(), "--learner", learner, *flags, "--save", path)
    yield "predict", command("predict", path, given.unseen().table(), "-o", given.file("answers.csv"))


def cluster(given: Input, library: str, learner: str) -> Steps:
    X, _ = given.frames(library)
    X = replace(X, target=None) if library == "diav" else X
    model, path = getattr(diav, learner.title())(), given.file("saved.json")
    yield "fit", partial(model.fit, X)
    yield "predict", partial(model.predict, X)
    if library == "diav":
        yield "save and load", lambda: (model.save(path), diav.load(path))


def draw_model(given: Input) -> Steps:
    model, examples = diav.load(given.model()), given.examples()
    for ending in PICTURES:
        yield (
            ending,
            partial(lambda path: model.diagram(examples).save(path), given.file(f"picture.{ending}")),
        )


def draw_model_command(given: Input) -> Steps:
    for ending in PICTURES:
        yield ending, command("learn", given.table(), "-o", given.file(f"picture.{ending}"))


def draw_model_workbench(given: Input) -> Steps:
    client.upload(given.table())
    yield from _downloads(client.do("learn"))


def draw_space(given: Input) -> Steps:
    space, truth, learned = _concepts(given)
    for ending in PICTURES:
        path = given.file(f"picture.{ending}")
        yield ending, lambda path=path: diav.Diagram(space, truth=truth, learned=learned).save(path)


def draw_space_command(given: Input) -> Steps:
    concepts = ["--truth", given.rules("truth"), "--learned", given.rules("learned")]
    for ending in PICTURES:
        yield ending, command("show", given.space(), *concepts, "-o", given.file(f"picture.{ending}"))


def draw_space_workbench(given: Input) -> Steps:
    yield from _downloads(client.upload(given.space(), given.rules("truth"), given.rules("learned")))


def _downloads(state: Any) -> Steps:
    for ending in PICTURES:
        query = {"what": "picture", "diagram": state["diagrams"][0]["id"], "format": ending}
        yield ending, partial(client.download, query)


def concepts(given: Input) -> Steps:
    _, truth, learned = _concepts(given)
    yield "count", lambda: (truth ^ learned).count()
    yield "minimise", lambda: (truth ^ learned).rules()


def concepts_workbench(given: Input) -> Steps:
    state = client.upload(given.space(), given.rules("truth"), given.rules("learned"))
    left, right = (concept["name"] for concept in state["concepts"])
    yield "minimise", partial(client.do, "combine", {"operator": "xor", "left": left, "right": right})


def _concepts(given: Input) -> tuple[diav.Space, diav.Concept, diav.Concept]:
    space = diav.read_space(given.space())
    return space, *(diav.read_concept(given.rules(name), space) for name in ("truth", "learned"))


def star_workbench(given: Input) -> Steps:
    client.upload(given.events())
    yield "", partial(client.do, "star")


def _saved(given: Input, library: str, learner: str) -> Any:
    """A model that can be asked about that library's rows. An array's columns have no names."""
    if library != "NumPy":
        return diav.load(given.model(learner))
    few = replace(given, size=min(given.size, 3000)).frames(library)
    return registry.resolve(registry.entry(learner).estimator)().fit(*few)


def explain(given: Input, library: str) -> Steps:
    yield "", partial(diav.explain, _saved(given, library, "aq"), given.frames(library)[0])


def compare(given: Input, library: str) -> Steps:
    X, y = given.frames(library)
    models = {name: _saved(given, library, name) for name in ("aq", "tree")}
    drawn = models["aq"].model_.space.names[:6]
    yield "", partial(diav.compare, models, examples=X if y is None else (X, y), space=drawn)


def gaps(given: Input, library: str) -> Steps:
    yield "", partial(diav.gaps, given.frames(library)[0])


def evaluate(given: Input, library: str) -> Steps:
    yield "", partial(diav.evaluate, "aq", *given.frames(library), folds=5)


def progol(given: Input) -> Steps:
    yield "read", partial(diav.read_task, given.task())
    yield "learn", partial(diav.progol, diav.read_task(given.task()))


def subdue(given: Input) -> Steps:
    yield "read", partial(diav.read_graphs, given.graphs())
    yield "discover", partial(diav.discover, diav.read_graphs(given.graphs()))


def start_up(given: Input) -> Steps:
    """The best of five runs with an empty cache of kernels, since a small job must never compile."""
    os.environ["NUMBA_CACHE_DIR"] = str(given.file("kernels"))
    for step, work in {
        "import numpy": Command(["-c", "import numpy"]),
        "import AQClassifier": Command(["-c", "from diav import AQClassifier"]),
        "--help": command("--help"),
        "show": command("show", given.space(), "--truth", given.rules("truth")),
        "learn": command("learn", given.events()),
    }.items():
        yield step, work._replace(runs=5)


def _installed(found: T | None) -> T:
    if not found:
        raise LookupError(MISSING)
    return found


def _fitting(runner: Callable[..., Any], given: Input) -> Steps:
    """The peer's own figure for a fit on all but ten rows."""
    examples = given.examples()
    held = np.arange(len(examples)) < 10
    yield "fit", Reported(lambda: _installed(runner(examples, [held]))[0].seconds)


def c50(given: Input) -> Steps:
    from benchmarks.peers import run_c50

    return _fitting(run_c50, given)


def j48(given: Input) -> Steps:
    from benchmarks.tree import run_j48

    return _fitting(run_j48, given)


def scikit_learn(given: Input, learner: str) -> Steps:
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    from benchmarks import tree

    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    nearest = make_pipeline(codes, KNeighborsClassifier(metric="hamming", n_jobs=-1))
    model = tree.scikit_learn() if learner == "tree" else nearest
    X, y = given.frames("pandas")
    yield "fit", partial(model.fit, X, y)
    yield "predict", partial(model.predict, given.unseen().frames("pandas")[0])


def weka_cobweb(given: Input) -> Steps:
    from benchmarks.formation import weka_seconds

    examples = replace(given.examples(), target=None)
    yield "fit", Reported(lambda: _installed(weka_seconds(examples)))


def aleph(given: Input) -> Steps:
    from benchmarks import progol

    folder = given.task().parent
    found = os.environ.get("DIAV_ALEPH") and shutil.which("swipl")
    yield "learn", Reported(lambda: _installed(found) and progol.aleph(folder).seconds)


def c_subdue(given: Input) -> Steps:
    program, path = shutil.which(os.environ.get("DIAV_SUBDUE", "subdue")), given.graphs()

    def seconds() -> float:
        started = os.times().children_user
        subprocess.run([_installed(program), path], check=True, capture_output=True)
        return os.times().children_user - started

    yield "discover", Reported(seconds)
