"""Every kind of job gives one result, wherever it runs."""

import os
import socket
import sys
import threading
import time
from contextlib import contextmanager

import joblib
import numpy as np
import pytest
from capped import capped_python

import diav
from diav import registry
from diav.audit.evaluation import cross_validate
from diav.cli import jobs
from diav.core.model import Model
from diav.formats.frames import from_frame
from diav.formats.model import SavedModel, model_text
from diav.jit.jobs import distribute, job_count, using_jobs
from diav.jit.progress import watching
from diav.jit.threads import thread_count

TABLE = diav.datasets.monks(3, sample=60, noise=0.05).examples
X = np.random.default_rng(0).integers(0, 2, (3000, 16))
SPACE = from_frame(X).space


def concept():
    class Majority(Model):
        space, target, policy = SPACE, diav.Attribute("class", ("no", "yes")), ""

        def predict_proba(self, examples):
            return np.eye(2)[sum(column.data for column in examples.columns) // 9]

    found = Majority().concept("yes")
    assert (found.flags() == (np.bitwise_count(np.arange(1 << 16)) > 8)).all()
    return found.count()


def saved(name, **options):
    return model_text(SavedModel(registry.create(name, options).learn(TABLE), name))


def contest():
    found = diav.compare_learners(["aq", "tree", "sop:default_class=none"], TABLE, folds=2)
    return {name: each[:3] for name, each in found.entrants.items()}, found.refusals


def models():
    # The rare answer is first met late, and in one worker's rows only.
    return lambda X: np.where(X[:, :9].all(axis=1), "a", np.where(X[:, 0], "y", "n")), lambda X: np.where(
        X[:, 1], "y", "n"
    )


def explained():
    view = diav.explain(models()[0], X, models()[1], cells=16)
    return view.classes, view.effects, view.survey.means.tolist(), view.disagreement


JOBS = {
    "folds": lambda: cross_validate(registry.create("tree", {}), TABLE, 3),
    "curve": lambda: diav.evaluate("tree", TABLE, folds=2, curve=True, rank=True).to_dict(),
    "learners": contest,
    "runs": lambda: saved("psop", runs=9),
    "votes": lambda: saved("vote", learners=("tree", "aq"), runs=2),
    "concept": concept,
    "grades": lambda: diav.GradedConcept(SPACE, lambda rows: rows["x3"].numbers() / 2).grades().tobytes(),
    "compare": lambda: diav.compare(models(), examples=X[:50, :11]).disagreements(),
    "explain": explained,
}


@pytest.fixture(scope="module")
def alone():
    return {name: job() for name, job in JOBS.items()}


@contextmanager
def local_cluster(workers):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=50,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its health check has a port even so.
        ) as started,
        distributed.Client(started, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as client:
        yield client


@pytest.fixture(params=["threading", "loky", "dask"])
def backend(request):
    options = {"client": request.getfixturevalue("cluster")} if request.param == "dask" else {"n_jobs": 2}
    with joblib.parallel_config(request.param, **options):
        yield request.param


@pytest.mark.parametrize("job", JOBS)
def test_the_result_is_that_of_one_process(alone, backend, job, monkeypatch):
    from diav.jit import backends

    sent, run_on = [], backends.run_on
    monkeypatch.setattr(backends, "run_on", lambda *given: sent.append(1) or run_on(*given))
    assert JOBS[job]() == alone[job]
    assert sent


def test_tasks_run_elsewhere_with_their_share_of_the_cores(backend):
    def where(shared, item):
        return item, (os.getpid(), threading.get_ident()), job_count(), thread_count(), shared.flags.writeable

    items, places, nested, threads, writeable = zip(
        *distribute(where, np.ones(1 << 18), range(70), ""), strict=True
    )
    assert items == tuple(range(70)) and (os.getpid(), threading.get_ident()) not in places
    assert set(nested) == {1} and max(threads) <= max(1, thread_count() // 2) and all(writeable)


def test_threads_are_preferred_unless_a_backend_is_chosen():
    def places():
        return set(distribute(lambda *_: (os.getpid(), threading.get_ident()), None, range(2), "", "threads"))

    with joblib.parallel_config(n_jobs=2):
        assert all(pid == os.getpid() and thread != threading.get_ident() for pid, thread in places())
    with joblib.parallel_config("loky", n_jobs=2):
        assert all(pid != os.getpid() for pid, _ in places())


def test_what_is_shared_is_packed_once(backend):
    packed = []

    class Counted:
        def __reduce__(self):
            packed.append(1)
            return int, (5,)

    distribute(lambda shared, item: item, Counted(), range(9), "")
    assert len(packed) == (backend != "threading")


def test_an_error_arrives_whole_and_a_watcher_can_cancel(backend):
    def refuse(shared, item):
        raise diav.DiavError("no.", "a.csv", 3, 4, 5)

    with pytest.raises(diav.DiavError, match=r"a\.csv, line 3, column 4: no") as raised:
        distribute(refuse, None, range(2), "")
    assert raised.value.length == 5
    heard = []

    def cancel(activity, share):
        if heard.append(activity) or len(heard) > 1:
            raise KeyError

    with watching(cancel), pytest.raises(KeyError):
        distribute(lambda shared, item: time.sleep(0.5), None, range(20), "waiting")
    assert heard == ["waiting"] * 2


def test_a_killed_worker_costs_no_result(cluster, tmp_path):
    class Fatal:
        """Kills the first worker that learns with it."""

        def learn(self, examples):
            if os.getpid() != here and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), 9)
            return registry.create("tree", {}).learn(examples)

    here = os.getpid()
    with joblib.parallel_config("dask", client=cluster):
        found = diav.evaluate(Fatal(), TABLE, folds=6)
    assert (tmp_path / "killed").exists()
    assert found.to_dict() == diav.evaluate("tree", TABLE, folds=6).to_dict()


def test_commands_take_jobs_or_a_cluster(cli, cluster):
    def tasks_done():
        return cluster.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    line = "evaluate robots-training.examples --learner tree --cv 3 --json"
    expected, before = cli(line), tasks_done()
    assert cli(f"{line} --cluster {cluster.scheduler.address}") == expected
    assert tasks_done() >= before + 3
    with joblib.parallel_config("threading"):
        assert cli(f"{line} --jobs 2") == expected
    assert "number of jobs" in cli(f"{line} --jobs 0", 2)


def test_a_cluster_that_cannot_work_gets_a_message(cli, monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.5)
    line = "evaluate robots-training.examples --cluster"
    with local_cluster(0) as empty:
        assert "dask worker" in cli(f"{line} {empty.scheduler.address}", 2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for _ in "closed", "another kind of server":
            assert "no Dask scheduler answers" in cli(f"{line} 127.0.0.1:{silent.getsockname()[1]}", 2)
            silent.listen()
    assert "is not an address" in cli(f"{line} tcp://127.0.0.1:port", 2)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '"diav[dask]"' in cli(f"{line} 127.0.0.1:1", 2)


def test_what_cannot_reach_or_outlive_a_process_gets_a_message():
    with using_jobs(2), pytest.raises(diav.DiavError, match="cannot be sent"):
        distribute(max, threading.Lock(), range(2), "")
    with using_jobs(2), pytest.raises(diav.DiavError, match="worker process died"):
        distribute(lambda shared, item: os._exit(1), None, range(2), "")


@pytest.mark.parametrize("kind", ["ProbabilisticSOPClassifier", "VoteClassifier"])
def test_jobs_do_not_enter_a_saved_file(kind, tmp_path):
    with joblib.parallel_config("threading"):
        for n_jobs in None, 2:
            getattr(diav, kind)(runs=9, n_jobs=n_jobs).fit(TABLE).save(tmp_path / f"{n_jobs}")
    assert (tmp_path / "2").read_bytes() == (tmp_path / "None").read_bytes()
    assert b"jobs" not in (tmp_path / "2").read_bytes()


def test_one_job_imports_no_joblib():
    code = (
        "import diav, sys; diav.evaluate('aq', {'a': [0, 1] * 4}, [0, 1] * 4); print('joblib' in sys.modules)"
    )
    assert capped_python(code).stdout == "False\n"
