"""Parse heavy files in other processes: on all cores, and where a hang or a crash costs only that file."""

import asyncio
import os
import signal
import threading
import time
import warnings
from typing import Any, Self

from synth.ingest import limits
from synth.ingest.readers import parse
from synth.model.document import Document, Skipped

MOST_WORKERS = 16


def worker_count() -> int:
    from loky import cpu_count

    return min(int(cpu_count()), MOST_WORKERS)


def _prepare_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Workers:
    """One executor for each process, since a pool cannot end one task without ending them all."""

    def __init__(self) -> None:
        self._idle: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for executor in self._idle:
            executor.shutdown(kill_workers=True)

    async def parse(self, reader: str, data: bytes, source: str) -> Document | Skipped:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        executor = (
            self._idle.pop()
            if self._idle
            else ProcessPoolExecutor(1, initializer=_prepare_worker, initargs=[os.getpid()])
        )
        future = asyncio.wrap_future(executor.submit(parse, reader, data, source))
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            result: Document | Skipped = await asyncio.wait_for(asyncio.shield(future), limits.PARSE_SECONDS)
            self._idle.append(executor)
        except TimeoutError:
            return Skipped(source=source, skipped="too-large", message=f"it took over {limits.PARSE_SECONDS} s to read")
        except BrokenProcessPool:
            return Skipped(source=source, skipped="corrupt", message="its reader crashed or ran out of memory")
        finally:
            if executor not in self._idle:
                executor.shutdown(kill_workers=True)
        return result
