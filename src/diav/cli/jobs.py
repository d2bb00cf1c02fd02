"""`--jobs` and `--cluster`.

A command calls `add_job_options(parser)` in its `configure`, and that is all. `main` runs it inside
`jobs_of(arguments)`, so every `diav.jit.jobs.distribute` beneath it, and every function whose
`n_jobs` is left at `None`, uses those workers.
"""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from diav.core.errors import DiavError, extra
from diav.jit.jobs import using_jobs

CONNECT_SECONDS = 5
"""How long a scheduler may take to answer, and then its first worker to appear."""


def add_job_options(parser: ArgumentParser) -> None:
    """Where the independent parts of the work run."""
    group = parser.add_argument_group("more cores or machines").add_mutually_exclusive_group()
    group.add_argument("--jobs", type=int, metavar="N", help="use N processes, or -1 for one on each core")
    group.add_argument("--cluster", metavar="ADDRESS", help="use the Dask scheduler at tcp://HOST:PORT")


@contextmanager
def jobs_of(arguments: Namespace) -> Iterator[None]:
    """Run the block on the workers that the options name, if the command has those options."""
    if (address := getattr(arguments, "cluster", None)) is None:
        # joblib replaces a worker whose memory has grown, which loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        with using_jobs(getattr(arguments, "jobs", None)):
            yield
        return
    with _client(address) as client:
        from joblib import parallel_config

        from diav.jit.cluster import worker_threads

        # Kept from joblib's own setting, or scikit-learn would send its every step to the cluster too.
        with parallel_config("dask", client=client, wait_for_workers_timeout=CONNECT_SECONDS) as config:
            backend = config["backend"]
        worker_threads(backend)  # An empty cluster is refused before any work.
        with using_jobs(-1, backend):
            yield


def _client(address: str) -> Any:
    import asyncio
    import logging

    distributed = extra("distributed", "dask")
    logging.getLogger("distributed").handlers = [logging.NullHandler()]  # A fault gets one message, ours.
    remedy = "Give the address that `dask scheduler` prints, as in tcp://HOST:8786."

    async def identity() -> Any:
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(address, timeout=CONNECT_SECONDS, connection_args=security) as peer:
            return await peer.identity()

    try:
        distributed.comm.get_address_host_port(address)
    except (ValueError, NotImplementedError):
        raise DiavError(f"{address!r} is not an address. {remedy}", "--cluster") from None
    # A client would wait for ever on another kind of server, and Dask fails on what that says in many ways.
    with suppress(Exception):
        if asyncio.run(asyncio.wait_for(identity(), CONNECT_SECONDS))["type"] == "Scheduler":
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    raise DiavError(f"no Dask scheduler answers at {address!r}. {remedy}", "--cluster")
