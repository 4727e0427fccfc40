"""Transports that outlive a pool, so that a suite of small runs connects, and loads the embedded model, only once.

Each run may have an event loop of its own, and a connection belongs to one loop, so they live on a thread's.
"""

import asyncio
import atexit
import os
import tempfile
import threading
import zlib
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from synth.errors import ProviderError
from synth.llm.call import Completion, Request, Transport
from synth.llm.endpoints import Endpoint

Result = TypeVar("Result")

SECONDS_TO_CLOSE = 5
SECONDS_BETWEEN_LOOKS = 0.1


class _Resident:
    """One open transport, and the limit on calls in flight that all its users share."""

    def __init__(self, transport: Transport, concurrency: int) -> None:
        self.transport = transport
        self.slots = asyncio.Semaphore(concurrency)
        self.opening = asyncio.create_task(transport.open())


class _Turn:
    """pytest-xdist's workers load the embedded model one at a time, since each copy takes 2 GB and every core."""

    def __init__(self, suite: str) -> None:
        from filelock import FileLock

        self.lock = FileLock(Path(tempfile.gettempdir(), f"synth-{zlib.crc32(suite.encode()):x}.lock"), blocking=False)
        self.keys: set[Hashable] = set()

    async def take(self, key: Hashable) -> None:
        """The runs of one process share its turn."""
        while True:
            with suppress(TimeoutError):
                self.lock.acquire()
                return self.keys.add(key)
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def leave(self) -> None:
        while self.keys and self.lock.lock_counter == 1:
            await _home().evict(self.keys.pop())
        self.lock.release()


class _Home:
    def __init__(self) -> None:
        self.residents: dict[Hashable, _Resident] = {}
        self.loop = asyncio.new_event_loop()
        self.process = os.getpid()
        self.turn: _Turn | None = None
        threading.Thread(target=self.loop.run_forever, name="synth-models", daemon=True).start()
        atexit.register(self._close)

    async def evict(self, key: Hashable) -> None:
        if resident := self.residents.pop(key, None):
            await resident.transport.close()

    def _close(self) -> None:
        for key in list(self.residents) if self.process == os.getpid() else ():
            asyncio.run_coroutine_threadsafe(self.evict(key), self.loop).result(SECONDS_TO_CLOSE)


_homes: dict[int, _Home] = {}
_building = threading.Lock()


def _home() -> _Home:
    """This process's own: a forked child inherits no thread."""
    with _building:
        if os.getpid() not in _homes:
            _homes[os.getpid()] = _Home()
        return _homes[os.getpid()]


class ResidentTransport:
    def __init__(self, endpoint: Endpoint, timeout: float, concurrency: int, make: Callable[[], Transport]) -> None:
        self.key = (endpoint, os.environ.get(endpoint.key_variable or ""), timeout, concurrency)
        self.embedded = endpoint.embedded
        self.concurrency = concurrency
        self.make = make
        self.turn: _Turn | None = None

    async def open(self) -> None:
        if self.embedded and os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1") != "1":
            await _at_home(self._wait_for_turn())
        await _at_home(self._resident())

    async def send(self, request: Request) -> Completion:
        return await _at_home(self._send(request))

    async def close(self) -> None:
        """It is closed when the process ends, unless other processes wait for it."""
        if turn := self.turn:
            self.turn = None
            await _at_home(turn.leave())

    async def _wait_for_turn(self) -> None:
        home = _home()
        home.turn = home.turn or _Turn(os.environ.get("PYTEST_XDIST_TESTRUNUID", ""))
        await home.turn.take(self.key)
        self.turn = home.turn

    async def _resident(self) -> _Resident:
        residents = _home().residents
        if self.key not in residents:
            residents[self.key] = _Resident(self.make(), self.concurrency)
        resident = residents[self.key]
        try:
            await asyncio.shield(resident.opening)
        except Exception:
            await _home().evict(self.key)
            raise
        return resident

    async def _send(self, request: Request) -> Completion:
        resident = await self._resident()
        async with resident.slots:
            try:
                return await resident.transport.send(request)
            except ProviderError:
                if self.embedded:  # it has stopped, so the next run starts it again
                    await _home().evict(self.key)
                raise


async def _at_home(work: Coroutine[Any, Any, Result]) -> Result:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _home().loop))
