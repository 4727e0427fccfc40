"""One worker as the command sees it: started, served from the run's cache and limits, and tidied up after."""

import asyncio
import secrets
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from distributed import KilledWorker
from distributed.client import FutureCancelledError

from synth.cluster.crew import Order
from synth.cluster.link import Link, LostError
from synth.cluster.worker import serve
from synth.errors import InputError, ProviderError, SynthError
from synth.llm.pool import ModelPool
from synth.llm.shared import Claim, Receipt
from synth.sync import together

MUST_MATCH = ("synth-goldens", "distributed")


@dataclass
class Desk:
    """What all the members of a run share."""

    client: Any
    order: Order[Any]
    pool: ModelPool
    replies_kept: int
    """For each worker: enough for the shards that it is working on."""
    on_change: Callable[["Member | None"], None]
    """Told when a worker is ready, and which when one is lost."""
    salvaged: dict[str, str] = field(default_factory=dict)
    """The last replies that lost workers had, so that none is paid for again even with no cache."""
    done_for_all: dict[Hashable, Any] = field(default_factory=dict)
    doing_for_all: defaultdict[Hashable, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=64))


class Member:
    def __init__(self, address: str, desk: Desk) -> None:
        self.address = address
        self.desk = desk
        self.ready = False
        self.load = 0
        self._key = f"synth-{secrets.token_hex(8)}"
        self._shared = desk.pool.shared
        self._link = Link(desk.client, f"{self._key}-up", f"{self._key}-down", self)
        self._greeted = False
        self._tickets: set[int] = set()
        self.replies: deque[tuple[str, str]] = deque(maxlen=desk.replies_kept)
        self._refusals: set[str] = set()

    async def run(self) -> None:
        """Returns when the worker is lost."""
        try:
            with suppress(LostError, OSError):
                await together([self._link.run(), self._start()])
            self.desk.on_change(self)
        finally:
            self.ready = False
            self.desk.salvaged.update(self.replies)
            for ticket in self._tickets:
                await self._shared.settle(ticket, Receipt())
            with suppress(OSError):
                await self._link.hang_up()

    def drop(self) -> None:
        self.ready = False
        self._link.end()

    async def ask(self, name: str, *arguments: object) -> Any:
        try:
            return await self._link.ask(name, *arguments)
        except (InputError, ProviderError) as error:
            if str(error) not in self._refusals:  # a limit of the run is no fault of this worker
                error.args = (f"On the worker {self.address}: {error}",)
            raise

    async def _start(self) -> None:
        client = self.desk.client
        for package in MUST_MATCH:
            (found,) = (await client.run(version, package, workers=[self.address], on_error="return")).values()
            if isinstance(found, OSError):
                raise LostError
            if found != (ours := version(package)):
                has = f"{package} {found}" if isinstance(found, str) else f"no {package}"
                raise InputError(
                    f"The worker {self.address} has {has}, and this is {ours}. "
                    f"Install {package}=={ours} there, and start it again."
                )
        task = client.submit(serve, self._key, key=self._key, workers=[self.address])
        try:
            with suppress(KilledWorker, FutureCancelledError):
                await task
        finally:
            task.release()
        raise LostError

    async def on_hello(self) -> None:
        if self._greeted:  # it came back at the same address, and has forgotten its shards
            raise LostError
        self._greeted = True
        await self.ask("order", self.desk.order)
        self.ready = True
        self.desk.on_change(None)

    async def on_recall(self, key: str, counted: bool) -> str | None:
        known = await self._shared.recall(key, counted)
        return self.desk.salvaged.get(key) if known is None else known

    async def on_keep(self, key: str, value: str) -> None:
        self.replies.append((key, value))
        await self._shared.keep(key, value)

    async def on_admit(self, claim: Claim) -> int:
        try:
            self._tickets.add(ticket := await self._shared.admit(claim))
        except SynthError as error:
            self._refusals.add(str(error))
            raise
        return ticket

    async def on_settle(self, ticket: int, receipt: Receipt) -> None:
        self._tickets.discard(ticket)
        await self._shared.settle(ticket, receipt)

    async def on_offer(self, key: Hashable, offer: int) -> Any:
        async with self.desk.doing_for_all[key]:
            if key not in self.desk.done_for_all:
                self.desk.done_for_all[key] = await self._link.ask("chosen", offer)
        return self.desk.done_for_all[key]

    async def on_notice(self, message: str) -> None:
        if message not in self.desk.notices:  # every worker finds out the same about a model
            self.desk.notices.append(message)
            self.desk.pool.observer.notice(message)

    async def on_progress(self, label: str, done: int, total: int, detail: str) -> None:
        self.desk.pool.observer.progress(label, done, total, detail)
