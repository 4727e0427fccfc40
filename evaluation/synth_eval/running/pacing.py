"""Work through many items, some at a time, and say how far it has come."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from synth.observer import Observer
from synth.sync import together

Item = TypeVar("Item")

SECONDS_BETWEEN_PROGRESS = 0.2


async def work_through(
    items: Sequence[Item], work: Callable[[Item], Awaitable[None]], at_once: int, label: str, observer: Observer
) -> None:
    """`work` is given each item in turn. Its first failure cancels the rest."""
    waiting, count = iter(items), len(items)
    done, reported = 0, 0.0

    async def worker() -> None:
        nonlocal done, reported
        for item in waiting:
            await work(item)
            done += 1
            if done == count or time.monotonic() - reported > SECONDS_BETWEEN_PROGRESS:
                reported = time.monotonic()
                observer.progress(label, done, count)
                await asyncio.sleep(0)  # work that never waits must still hear Ctrl-C

    await together(worker() for _ in range(min(at_once, count)))
