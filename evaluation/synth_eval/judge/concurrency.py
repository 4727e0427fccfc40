"""Work that several callers want at the same time."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Once:
    """Work that several callers want is done by the first.

    A result is kept. A failure goes to those who were waiting for it, and a later caller tries again.
    """

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self._running: dict[Hashable, asyncio.Future[Exception | None]] = {}

    async def get(self, key: Hashable, work: Callable[[], Awaitable[Result]]) -> Result:
        loop = asyncio.get_running_loop()
        while running := self._running.get((loop, key)):
            if shared_failure := await asyncio.shield(running):
                raise shared_failure
        if key not in self._done:
            self._running[loop, key] = loop.create_future()
            failure = None
            try:
                self._done[key] = await work()
            except Exception as error:
                failure = error
                raise
            finally:
                self._running.pop((loop, key)).set_result(failure)
        result: Result = self._done[key]
        return result
