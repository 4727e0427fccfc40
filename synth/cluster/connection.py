"""Reach a Dask scheduler, or start one with its workers on this machine."""

import asyncio
import logging
import signal
import warnings
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, LocalCluster
from distributed.utils import silence_logging_cmgr
from distributed.versions import VersionMismatchWarning

from synth.errors import InputError
from synth.ingest.workers import worker_count

ANY_LOOPBACK_PORT = "127.0.0.1:0"


@asynccontextmanager
async def connected(address: str, local_workers: int | None) -> AsyncIterator[Any]:
    """A client on the running loop. With no count of `local_workers`, `local` starts one for each core."""
    async with AsyncExitStack() as stack:
        # Whatever matters of this is said in one line, by us.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL + 1))
        warnings.simplefilter("ignore", VersionMismatchWarning)
        target = await stack.enter_async_context(_local(local_workers)) if address == "local" else address
        patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        try:
            client = Client(target, asynchronous=True, set_as_default=False)
            stack.push_async_callback(client.close)
            await asyncio.wait_for(client, patience)
        except OSError as error:
            raise InputError(
                f"No Dask scheduler answered at {address} in {patience:g} s. Check the address, and that it runs."
            ) from error
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"Cannot use the cluster {address} ({error}). Give a scheduler, as in tcp://host:8786, or local."
            ) from error
        yield client


@asynccontextmanager
async def _local(workers: int | None) -> AsyncIterator[Any]:
    # Ctrl-C is the command's to handle. Processes that start while it is ignored go on ignoring it.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        cluster = await LocalCluster(
            asynchronous=True,
            n_workers=workers or worker_count(),
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            # Throwaway certificates: a scheduler runs any code that it is sent, also by this machine's other users.
            security=True,
            dashboard_address=ANY_LOOPBACK_PORT,
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    async with cluster:
        yield cluster
