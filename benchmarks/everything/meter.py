"""Measuring one feature: a new process for each interface, which is ended if a step passes the cap."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import pyarrow

from benchmarks.everything.features import FEATURES, INTERFACES, Feature
from benchmarks.everything.inputs import Input
from benchmarks.everything.scripts import Command, Reported, Steps, Work
from benchmarks.measure import MISSING
from diav import DiavError
from diav.jit import kernel

PREPARING = 180
"""The seconds allowed between measurements, for making inputs and for compiling."""


class Settings(NamedTuple):
    folder: Path
    seed: int
    sizes: int
    cap: float
    cpu: bool


class Result(NamedTuple):
    """One step of a feature through one interface. `size` is 0 for small, 1 for large and 2 for 10x."""

    feature: Feature
    step: str
    interface: str
    size: int
    seconds: float = float("nan")
    megabytes: float = float("nan")
    failure: str = ""


def measure(feature: Feature, interfaces: Sequence[str] | None, settings: Settings) -> list[Result]:
    """A size that passes the cap through one interface is not tried through the rest."""
    results = []
    for interface in feature.scripts:
        if interfaces is None or interface in interfaces:
            results += _in_child(feature, interface, settings)
            if results and results[-1].interface == "diav" and results[-1].failure.startswith("over"):
                settings = settings._replace(sizes=results[-1].size)
    return results


def _in_child(feature: Feature, interface: str, settings: Settings) -> Iterator[Result]:
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forks else "spawn")
    if forks:
        context.set_forkserver_preload(["benchmarks.everything.loaded"])
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(feature.name, interface, settings, theirs))
    child.start()
    theirs.close()
    begun, patience = Result(feature, "", interface, 0), PREPARING
    try:
        while ours.poll(patience):
            if (message := ours.recv()) is None:
                return
            begun = Result(feature, message[0], interface, *message[1:])
            patience = settings.cap if len(message) == 2 else PREPARING
            if len(message) > 2:
                yield begun
        yield Result(*begun[:4], failure=f"over {patience:g} s")
    except EOFError:
        yield Result(*begun[:4], failure="failed: the process ended")
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
        child.kill()
        child.join()


def _child(name: str, interface: str, settings: Settings, parent: Connection) -> None:
    """Send each step's name as it begins, and its figures as it ends. The sizes rise, so that what one
    leaves behind is small beside the next."""
    if hasattr(os, "setsid"):
        os.setsid()  # So that commands and peers end with this process.
    os.environ["XDG_STATE_HOME"] = os.environ["LOCALAPPDATA"] = str(settings.folder)
    feature = next(feature for feature in FEATURES if feature.name == name)
    script, sizes = feature.scripts[interface], list(enumerate(feature.sizes))[: settings.sizes]
    if interface not in INTERFACES:
        sizes = sizes[:2][-1:]  # A peer is timed once: most would take minutes at the largest size.
    inputs = {at: Input(settings.folder, settings.seed, size, feature.unit) for at, size in sizes}
    if interface != "command" and inputs:
        kernel.PATIENCE = -1 if settings.sizes > 1 else kernel.PATIENCE
        _rehearse(script(Input(settings.folder, settings.seed + 1, feature.sizes[0], feature.unit)))
    for at, given in inputs.items():
        step = ""
        try:
            for step, work in script(given):
                parent.send((step, at))
                parent.send((step, at, *_figures(work, settings.cpu)))
        except DiavError as error:
            parent.send((step, at, float("nan"), float("nan"), f"refused: {error}"))
        except LookupError as error:
            if error.args != (MISSING,):
                raise
            parent.send((step, at, float("nan"), float("nan"), MISSING))
    parent.send(None)


def _rehearse(steps: Steps) -> None:
    """Load libraries and kernels on another input, since the workbench remembers its answers."""
    with contextlib.suppress(DiavError):
        for _, work in steps:
            if callable(work):
                work()


def _figures(work: Work, cpu: bool) -> tuple[float, float]:
    """Seconds and megabytes."""
    if isinstance(work, Command):
        return min(_command(work.words, cpu) for _ in range(work.runs))
    if isinstance(work, Reported):
        return work.seconds(), float("nan")
    gc.collect()
    if sys.platform == "linux":
        # Give freed memory back, or the step would use it unseen; then forget the peak.
        pyarrow.default_memory_pool().release_unused()
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        Path("/proc/self/clear_refs").write_text("5")
    clock: Callable[[], float] = time.process_time if cpu else kernel.clock
    before, started = _peak(os.getpid()), clock()
    work()
    return clock() - started, _peak(os.getpid()) - before


def _command(words: Sequence[object], cpu: bool) -> tuple[float, float]:
    clock = (lambda: sum(os.times()[2:4])) if cpu else time.perf_counter
    started, megabytes = clock(), float("nan")
    with tempfile.TemporaryFile() as errors:
        command = subprocess.Popen(
            [sys.executable, *map(str, words)], stdout=subprocess.DEVNULL, stderr=errors
        )
        # The peak that `wait4` reports would include this process's, so it is read while the command runs.
        while command.poll() is None:
            megabytes = peak if (peak := _peak(command.pid)) > 0 else megabytes
            time.sleep(0.002)
        errors.seek(0)
        message = errors.read().decode(errors="replace").strip()
    if command.returncode:
        raise DiavError(message.removeprefix("diav: ")) if command.returncode == 2 else RuntimeError(message)
    return clock() - started, megabytes


def _peak(process: int) -> float:
    """The most megabytes that a process has held, where the system tells."""
    with contextlib.suppress(OSError):
        if found := re.search(rb"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_bytes()):
            return int(found[1]) / 1024
    return float("nan")
