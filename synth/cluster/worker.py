"""What runs on a Dask worker for the length of a run. It makes its own calls, within the command's limits."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AsyncExitStack, suppress
from typing import Any

from distributed import Client, get_worker, secede

from synth.cluster.crew import Order
from synth.cluster.link import Link, LostError
from synth.errors import InputError
from synth.llm.pool import ModelPool
from synth.llm.shared import Claim, Receipt
from synth.observer import Observer
from synth.sync import run_sync, together

SECONDS_BETWEEN_CHECKS = 2.0
UNLIMITED = 1_000_000


def serve(key: str) -> None:
    """The Dask task of this key, which also names the link's queues."""
    worker = get_worker()
    secede()  # it mostly waits, so it takes no thread from other users of the cluster
    run_sync(_serve(key, worker))


async def _serve(key: str, worker: Any) -> None:
    client = Client(worker.scheduler.address, asynchronous=True, set_as_default=False, security=worker.security)
    async with client, AsyncExitStack() as stack:
        link = Hand(client, key, stack).link
        link.tell("hello")
        with suppress(LostError, OSError):
            try:
                await together([link.run(), _while_wanted(client, worker.address, key)])
            finally:
                await link.hang_up()


async def _while_wanted(client: Any, address: str, key: str) -> None:
    """A command that is killed says no goodbye, but the scheduler drops its tasks."""
    while address in await client.nthreads() and key in (await client.processing([address]))[address]:
        await asyncio.sleep(SECONDS_BETWEEN_CHECKS)
    raise LostError


class Hand:
    def __init__(self, client: Any, key: str, stack: AsyncExitStack) -> None:
        self.link = Link(client, f"{key}-down", f"{key}-up", self)
        self._stack = stack
        self._offered: dict[int, Callable[[], Awaitable[Any]]] = {}

    async def on_order(self, order: Order[Any]) -> None:
        observer = _Relay(self.link)
        pool = await self._stack.enter_async_context(ModelPool(order.calls, observer, _Proxy(self.link)))
        this_machine = _OnThisMachine(self.link)
        for name, endpoint in order.models.items():
            if (model := pool.get(name)).endpoint != endpoint:
                raise InputError(f"{name} means another endpoint there. Give it the same variables as the command.")
            if model.small:
                model.caller.shared = this_machine
        self._bench = order.bench(pool, self._for_all)
        observer.live = True

    async def on_work(self, step: Callable[[Any, Any], Awaitable[Any]], shard: Any) -> Any:
        return await step(self._bench, shard)

    async def on_chosen(self, offer: int) -> Any:
        return await self._offered[offer]()

    async def _for_all(self, key: Hashable, work: Callable[[], Awaitable[Any]]) -> Any:
        self._offered[offer := len(self._offered)] = work
        return await self.link.ask("offer", key, offer)


class _Relay(Observer):
    live = False
    """What setting up has to say, the command has said already."""

    def __init__(self, link: Link) -> None:
        self.link = link

    def notice(self, message: str) -> None:
        if self.live:
            self.link.tell("notice", message)

    def progress(self, label: str, done: int, total: int, detail: str = "") -> None:
        self.link.tell("progress", label, done, total, detail)


class _Proxy:
    """The command's cache, counts and limits."""

    def __init__(self, link: Link) -> None:
        self.link = link

    async def recall(self, key: str, counted: bool = True) -> str | None:
        known: str | None = await self.link.ask("recall", key, counted)
        return known

    async def keep(self, key: str, value: str) -> None:
        self.link.tell("keep", key, value)

    async def admit(self, claim: Claim) -> int:
        granted: asyncio.Future[int] = self.link.ask("admit", claim)
        try:
            return await asyncio.shield(granted)
        except asyncio.CancelledError:
            granted.add_done_callback(self._hand_back)
            raise

    async def settle(self, ticket: int, receipt: Receipt) -> None:
        self.link.tell("settle", ticket, receipt)

    def _hand_back(self, granted: asyncio.Future[int]) -> None:
        if not granted.exception():
            self.link.tell("settle", granted.result(), Receipt(sent=False))


class _OnThisMachine(_Proxy):
    """Each machine has its own embedded model, so the limit on its calls in flight is the machine's, not the run's."""

    _slots: asyncio.Semaphore | None = None

    async def admit(self, claim: Claim) -> int:
        self._slots = self._slots or asyncio.Semaphore(claim.concurrency)
        await self._slots.acquire()
        try:
            return await super().admit(claim._replace(concurrency=UNLIMITED))
        except BaseException:
            self._slots.release()
            raise

    async def settle(self, ticket: int, receipt: Receipt) -> None:
        await super().settle(ticket, receipt)
        assert self._slots
        self._slots.release()
