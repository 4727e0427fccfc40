"""Threads for a user's code. The process does not wait for them as it ends, so one that hangs holds nothing up."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


def loop_on_a_thread() -> asyncio.AbstractEventLoop:
    """A new one, on a thread of its own, until it is stopped."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DAEMONS)
    threading.Thread(target=_serve, args=[loop], name="synth-app", daemon=True).start()
    return loop


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):
        loop.run_forever()


class _Daemons(ThreadPoolExecutor):
    """A thread for each call."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(work(*args, **options))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return outcome


_DAEMONS = _Daemons()


async def on_a_thread(work: Callable[[], Any]) -> Any:
    return await asyncio.get_running_loop().run_in_executor(_DAEMONS, work)
