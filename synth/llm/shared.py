"""All the state that the calls of one run share, behind four methods, so that it can live in another process."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol

from synth.llm.cache import Cache
from synth.llm.call import Rates
from synth.llm.ledger import Ledger
from synth.llm.pace import Lane, Metronome, Turn
from synth.model.run import Usage


class Claim(NamedTuple):
    """The most that one request can use."""

    lane: Hashable
    """Requests in one lane go to one model, and share its rate limits."""
    concurrency: int
    tokens: int = 0
    cost: float = 0.0
    paced: bool = True
    """A batch has a rate limit of its own."""


@dataclass(frozen=True)
class Receipt:
    """What became of a request. The default is one that was lost on the way, and may have been billed."""

    used: Usage | None = None
    rates: Rates = field(default_factory=Rates)
    answered: bool = False
    sent: bool = True


class Shared(Protocol):
    """Every argument, result and error can be pickled."""

    async def recall(self, key: str, counted: bool = True) -> str | None:
        """A reply that was kept. It is counted as a cached call."""

    async def keep(self, key: str, value: str) -> None: ...

    async def admit(self, claim: Claim) -> int:
        """Wait until a request may go, and give its ticket. Raises ProviderError at the budget or the call limit."""

    async def settle(self, ticket: int, receipt: Receipt) -> None:
        """Due once for each ticket. A second time does nothing."""


class RunState:
    """The real thing. It belongs to one event loop."""

    def __init__(self, ledger: Ledger, cache: Cache | None, rpm: float | None = None) -> None:
        self.ledger = ledger
        self.cache = cache
        self._metronome = Metronome(rpm) if rpm else None
        self._lanes: defaultdict[Hashable, Lane] = defaultdict(Lane)
        self._slots: dict[int, asyncio.Semaphore] = {}
        self._tickets = count()
        self._open: dict[int, tuple[Claim, Turn]] = {}

    async def recall(self, key: str, counted: bool = True) -> str | None:
        known = self.cache.get(key) if self.cache else None
        self.ledger.usage.cached_calls += counted and known is not None
        return known

    async def keep(self, key: str, value: str) -> None:
        if self.cache:
            self.cache.put(key, value)

    async def admit(self, claim: Claim) -> int:
        if claim.concurrency not in self._slots:
            self._slots[claim.concurrency] = asyncio.Semaphore(claim.concurrency)
        slots = self._slots[claim.concurrency]
        await slots.acquire()
        try:
            await self.ledger.reserve(claim.cost)
            try:
                turn = await self._lanes[claim.lane].enter(claim.tokens, self._metronome if claim.paced else None)
            except BaseException:
                self.ledger.release(claim.cost)
                raise
        except BaseException:
            slots.release()
            raise
        self.ledger.usage.calls += 1
        self._open[ticket := next(self._tickets)] = claim, turn
        return ticket

    async def settle(self, ticket: int, receipt: Receipt) -> None:
        if ticket in self._open:
            claim, turn = self._open.pop(ticket)
            if receipt.sent:
                self.ledger.settle(claim.cost, receipt.used)
            else:
                self.ledger.usage.calls -= 1
                self.ledger.release(claim.cost)
            self._lanes[claim.lane].leave(turn, receipt.rates, answered=receipt.answered)
            self._slots[claim.concurrency].release()
