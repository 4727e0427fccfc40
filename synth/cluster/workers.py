"""A cluster's workers as one crew. They may come and go, and the shards of one that is lost go to the others."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any, Generic, Self

import dask.config
from dask.utils import parse_timedelta
from distributed.comm.addressing import get_address_host

from synth.cluster.crew import Bench, Order, Result, Shard
from synth.cluster.link import LostError
from synth.cluster.member import Desk, Member
from synth.errors import InputError, ProviderError
from synth.llm.pool import ModelPool

SECONDS_BETWEEN_ROLL_CALLS = 0.5
SECONDS_TO_CLOSE = 5.0
MOST_LOSSES_FOR_A_SHARD = 3
MOST_CALLS_FOR_A_SHARD = 100


class Workers(Generic[Bench]):
    def __init__(self, client: Any, order: Order[Bench], pool: ModelPool, width: int) -> None:
        self._client = client
        self._scheduler = client.scheduler.address
        self._observer = pool.observer
        self._by_machine = order.embedded
        self._width = width
        self._patience = parse_timedelta(dask.config.get("distributed.scheduler.no-workers-timeout") or "60s")
        self._changed = asyncio.Event()
        self._desk = Desk(client, order, pool, MOST_CALLS_FOR_A_SHARD * width, self._on_change)
        self._members: dict[Member, asyncio.Task[None]] = {}
        self._unfinished = 0
        self._turns = asyncio.Lock()
        self._error: Exception | None = None
        self._started = self._closing = False

    async def __aenter__(self) -> Self:
        self._watching = asyncio.create_task(self._watch())
        try:
            # All that are there at the start, so that one which is set up wrongly is found before anything is paid for.
            with suppress(TimeoutError):
                async with asyncio.timeout(self._patience):
                    await self._until(lambda: 0 < len(self._ready()) == len(self._members))
            await self._until(lambda: bool(self._ready()))
        except BaseException:
            await self.__aexit__()
            raise
        self._started = True
        count = f"{len(self._ready())} worker{'s' * (len(self._ready()) > 1)}"
        each = ", with one embedded model on each machine" * self._by_machine
        self._observer.notice(f"Working on {count} of {self._scheduler}{each}.")
        return self

    async def __aexit__(self, *_: object) -> None:
        self._watching.cancel()
        self._dismiss()
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_CLOSE):
                await asyncio.gather(self._watching, *self._members.values(), return_exceptions=True)

    @property
    def width(self) -> int:
        return self._width * (max(1, len(self._ready())) if self._by_machine else 1)

    async def run(
        self, step: Callable[[Bench, Shard], Awaitable[Result]], shard: Shard, *, urgent: bool = False
    ) -> Result:
        self._unfinished += 1
        try:
            return await self._see_through(step, shard, urgent)
        finally:
            self._unfinished -= 1
            if not self._unfinished:  # or a repeat of the work would be given these, and not fresh ones
                self._desk.salvaged.clear()
                for member in self._members:
                    member.replies.clear()

    async def _see_through(
        self, step: Callable[[Bench, Shard], Awaitable[Result]], shard: Shard, urgent: bool
    ) -> Result:
        for losses in range(MOST_LOSSES_FOR_A_SHARD):
            member = await self._least_busy(waits=not (urgent or losses))
            member.load += 1
            try:
                with suppress(LostError):
                    result: Result = await member.ask("work", step, shard)
                    return result
                member.drop()
            finally:
                member.load -= 1
                self._changed.set()
        raise ProviderError(
            f"{MOST_LOSSES_FOR_A_SHARD} workers in a row were lost on one shard. See their logs, and run this again."
        )

    async def _least_busy(self, *, waits: bool) -> Member:
        def has_room() -> bool:
            return bool(ready := self._ready()) and (not waits or sum(each.load for each in ready) < self.width)

        async with self._turns if waits else nullcontext():
            await self._until(has_room)
            return min(self._ready(), key=lambda member: member.load)

    def _ready(self) -> list[Member]:
        return [member for member in self._members if member.ready]

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not self._error:
            if condition():
                return
            self._changed.clear()
            await self._changed.wait()
        raise self._error

    async def _watch(self) -> None:
        try:
            last_seen = time.monotonic()
            while True:
                self._call_the_roll(await self._present())
                if self._ready():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > self._patience:
                    raise self._no_workers()
                await asyncio.sleep(SECONDS_BETWEEN_ROLL_CALLS)
        except Exception as error:
            self._error = error
            self._dismiss()

    def _dismiss(self) -> None:
        self._closing = True
        for member in self._members:
            member.drop()
        self._changed.set()

    def _on_change(self, lost: Member | None) -> None:
        if lost and not self._closing:
            self._observer.notice(f"Lost the worker {lost.address}. Its shards go to the others.")
        self._changed.set()

    async def _present(self) -> list[str]:
        try:
            if self._client.status == "running":
                return sorted(await self._client.nthreads())
        except OSError:
            pass
        raise ProviderError(f"The scheduler {self._scheduler} was lost. Run this again to go on from here.")

    def _call_the_roll(self, present: list[str]) -> None:
        for member, task in list(self._members.items()):
            if task.done():
                del self._members[member]
                task.result()
                self._changed.set()
            elif member.address not in present:
                member.drop()
        place = get_address_host if self._by_machine else str
        taken = {place(member.address) for member in self._members}
        for address in present:
            if place(address) not in taken:
                taken.add(place(address))
                member = Member(address, self._desk)
                self._members[member] = asyncio.create_task(member.run())

    def _no_workers(self) -> Exception:
        wait, start = f"{self._patience:g} s", f"dask worker {self._scheduler}"
        if self._started:
            return ProviderError(f"Every worker was lost, and none came in {wait}. Run this again after: {start}")
        return InputError(f"The scheduler had no worker free in {wait}. Start one with: {start}")
