"""Work through many items, some at a time, and say how far it has come."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from synth.observer import Observer
from synth.sync import together

SECONDS_BETWEEN_PROGRESS = 0.2


async def work_through(
    count: int, work: Callable[[int], Awaitable[None]], at_once: int, label: str, observer: Observer
) -> None:
    """`work` is given each place in turn. Its first failure cancels the rest."""
    waiting = iter(range(count))
    done, reported = 0, 0.0

    async def worker() -> None:
        nonlocal done, reported
        for place in waiting:
            await work(place)
            done += 1
            if done == count or time.monotonic() - reported > SECONDS_BETWEEN_PROGRESS:
                reported = time.monotonic()
                observer.progress(label, done, count)
                await asyncio.sleep(0)  # work that never waits must still hear Ctrl-C

    await together(worker() for _ in range(min(at_once, count)))
