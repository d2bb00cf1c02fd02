"""Fits in parallel threads, after a fork, and in a spawned process, for every family."""

import multiprocessing
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import diav
from diav import registry

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = diav.datasets.monks(3, sample=30).examples
SMALLER = {"forest": {"trees": 3}, "mlp": {"passes": 5}, "psop": {"runs": 3}, "vote": {"runs": 2}}


def classifier(name):
    return registry.resolve(registry.entry(name).estimator)(**SMALLER.get(name, {})).fit(TABLE)


def vast_concept():
    space = diav.Space.of({f"x{at}": "01" for at in range(40)})
    return space.concept(";".join(f"[x{at}=1][x{at + 1}=0]" for at in range(39)))


def predictions(model):
    return model.predict(TABLE).tolist()


FITS = {
    **{
        name: (partial(classifier, name), lambda m: m.predict_proba(TABLE).tolist())
        for name in registry.LEARNERS
    },
    **{
        name: (lambda name=name: getattr(diav, name)().fit(TABLE), predictions)
        for name in ("Cobweb", "Classit", "Unimem", "Epam")
    },
    "progol": (lambda: diav.progol(EXAMPLES / "family.pl"), lambda theory: [*map(str, theory.clauses)]),
    "rincon": (lambda: diav.Rincon().learn(["a(x) :- p(x), q(x).", "b(y) :- p(y), q(y), r(y)."]), str),
    "subdue": (
        lambda: diav.SubstructureTransformer(diav.Subdue(limit=3)).fit(EXAMPLES / "benzene.g"),
        lambda model: model.transform(EXAMPLES / "benzene.g").tolist(),
    ),
    "concept": (vast_concept, diav.Concept.count),
}
"""How each is fitted, and what it then says."""


def said(name):
    fit, ask = FITS[name]
    return ask(fit())


@pytest.fixture(scope="module")
def fitted():
    return {name: fit() for name, (fit, _) in FITS.items()}


@pytest.fixture(scope="module")
def expected(fitted):
    return {name: FITS[name][1](model) for name, model in fitted.items()}


@pytest.mark.parametrize("name", FITS)
def test_fits_in_parallel_threads(name, expected):
    interval, filters = sys.getswitchinterval(), list(warnings.filters)
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(said, [name] * 2)) == [expected[name]] * 2
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == filters


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe on Linux only")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_fits_after_a_fork(expected):
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put({name: said(name) for name in FITS}))
    child.start()
    try:
        assert answers.get(timeout=60) == expected
    finally:
        child.kill()
        child.join()


def test_models_go_to_a_spawned_process_and_back(fitted, expected):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        back = pool.apply(dict, (fitted,))
    assert {name: FITS[name][1](model) for name, model in back.items()} == expected
