"""Gather requests into batches, and follow each to its end. A record on disk keeps any from going twice.

A request is recorded against its uploaded file before the batch is made, so that a batch can be found again by its
file even if the run was killed before it heard the batch's name.
"""

import asyncio
import json
import time
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from filelock import AsyncFileLock

from synth.errors import ProviderError
from synth.llm.batch.api import BatchApi, UnknownError
from synth.llm.cache import Cache, cache_key
from synth.sync import cancel_all

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
# A batch goes when no request has come for a while. The wait grows, to keep within 2,000 batches an hour.
SHORTEST_LULL, LULL_STEP, LONGEST_LULL = 0.5, 0.02, 5.0
SHORTEST_POLL, LONGEST_POLL = 0.5, 60.0
LONGEST_BATCH = 30 * 3600


class Queued(NamedTuple):
    key: str
    line: bytes
    earlier_file: str | None
    file: asyncio.Future[str]


@dataclass
class Ending:
    results: dict[str, Any] = field(default_factory=dict)
    stop: str | None = None
    """Why the run cannot go on, if a request of this batch has no result."""
    resubmit: bool = False
    """Whether a request that did not succeed just goes again, as no try of this run's has been used on it."""


class Desk:
    def __init__(self, api: BatchApi, record: Cache) -> None:
        self.api = api
        self.record = record
        self.label = api.http.endpoint.label
        self.observer = api.http.observer
        self._queue: deque[Queued] = deque()
        self._sender: asyncio.Task[None] | None = None
        self._watches: dict[str, asyncio.Task[Ending]] = {}
        self._sent: set[str] = set()
        self._running: Counter[str] = Counter()
        """How many requests wait on each file."""
        self._room = 2 * MOST_REQUESTS
        self._turn = asyncio.Lock()

    async def submit(self, key: str, line: bytes) -> str:
        """The file that it went in."""
        self._queue.append(queued := Queued(key, line, self.record.get(key), asyncio.Future()))
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())
        return await queued.file

    async def ending(self, file: str) -> Ending:
        if file not in self._sent and not self._follow(file).done():
            self._running[file] += 1
        return await asyncio.shield(self._follow(file))

    async def close(self) -> None:
        if running := sum(not watch.done() for watch in self._watches.values()):
            batches = "1 batch goes" if running == 1 else f"{running} batches go"
            self.observer.notice(f"{batches} on at the provider. Run the same command to collect the results.")
        await cancel_all([*self._watches.values(), *filter(None, [self._sender])])
        self.record.close()

    async def _send_all(self) -> None:
        part: list[Queued] = []
        try:
            while self._queue:
                waiting = 0
                while waiting != (waiting := len(self._queue)):
                    await asyncio.sleep(min(SHORTEST_LULL + LULL_STEP * len(self._sent), LONGEST_LULL))
                while self._running.total() >= self._room:
                    await asyncio.wait(map(self._follow, self._running), return_when=asyncio.FIRST_COMPLETED)
                async with self._alone():
                    if part := self._take(min(MOST_REQUESTS, self._room - self._running.total())):
                        await self._send(part)
        except Exception as error:
            for queued in (*part, *self._queue):
                if not queued.file.done():
                    queued.file.set_exception(error)
            self._queue.clear()

    def _take(self, most: int) -> list[Queued]:
        part: list[Queued] = []
        size = 0
        while self._queue and len(part) < most and (not part or size + len(self._queue[0].line) <= MOST_BYTES):
            queued = self._queue.popleft()
            if queued.file.done():  # its caller has gone
                continue
            if (file := self.record.get(queued.key)) and file != queued.earlier_file:  # another command has sent it
                queued.file.set_result(file)
            else:
                part.append(queued)
                size += len(queued.line)
        return part

    async def _send(self, part: list[Queued]) -> None:
        file = await self.api.upload(b"".join(queued.line for queued in part))
        for queued in part:
            self.record.put(queued.key, file)
        self.record.put(file, batch := await self.api.create(file))
        self._sent.add(file)
        self._running[file] = len(part)
        self._follow(file)
        calls = "1 call" if len(part) == 1 else f"{len(part):,} calls"
        self.observer.notice(f"Submitted {calls} to {self.label} as {batch}. It can take a day; Ctrl-C loses nothing.")
        for queued in part:
            if not queued.file.done():
                queued.file.set_result(file)

    def _follow(self, file: str) -> asyncio.Task[Ending]:
        if file not in self._watches:
            self._watches[file] = asyncio.create_task(self._watch(file))
        return self._watches[file]

    async def _watch(self, file: str) -> Ending:
        try:
            if not (name := self.record.get(file)):
                async with self._alone():
                    if not (name := self.record.get(file) or await self.api.made_from(file)):
                        return Ending(resubmit=True)
                    self.record.put(file, name)
            if file not in self._sent:
                self.observer.notice(f"Going back to {name}, which was submitted earlier.")
            return await self._until_over(name, is_own=file in self._sent)
        except UnknownError:
            raise ProviderError(
                f"The provider does not know {name or 'the earlier batch'}. Use the key that submitted it, "
                f"or delete {self.record.path} to submit its calls again."
            ) from None
        finally:
            del self._running[file]

    async def _until_over(self, name: str, *, is_own: bool) -> Ending:
        started, batch = time.monotonic(), await self.api.poll(name)
        ending = Ending(resubmit=batch.over and not is_own)
        while not batch.over:
            counts = batch.request_counts or {}
            self.observer.progress(name, counts.get("completed", 0) + counts.get("failed", 0), counts.get("total") or 1)
            if (waited := time.monotonic() - started) > LONGEST_BATCH:
                raise ProviderError(f"{name} is still {batch.status}, long past its day. Run this again to wait on.")
            await asyncio.sleep(min(max(SHORTEST_POLL, waited / 10), LONGEST_POLL))
            batch = await self.api.poll(name)
        self.observer.progress(name, 1, 1, batch.status)
        for results in filter(None, [batch.error_file_id, batch.output_file_id]):
            with suppress(UnknownError):  # they are kept for 30 days
                ending.results |= await self.api.results(results)
        errors = json.dumps(batch.errors)
        if batch.status == "failed" and "token_limit_exceeded" in errors and self._running.total() > 1:
            self._room = min(self._room, self._running.total() // 2)
            self.observer.notice(f"{name} is more than the provider will queue; sending {self._room:,} at a time.")
            ending.resubmit = True
        elif batch.status == "failed":
            ending.stop = f"{name} failed: {self.api.http.failures.quoted(errors)}. Run this again to submit it anew."
        elif batch.status == "cancelled":
            ending.stop = f"{name} was cancelled. Run this again to submit what it left undone."
        return ending

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Between a request's record and its batch's making, no other command may look."""
        async with self._turn, AsyncFileLock(f"{self.record.path}.{cache_key(self.label)[:8]}.lock"):
            yield
