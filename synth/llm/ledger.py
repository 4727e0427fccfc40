"""Counts calls, tokens and cost for a run, and holds it to its limits."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from synth.errors import ProviderError
from synth.llm.call import Tokens
from synth.llm.endpoints import Endpoint
from synth.llm.prices import price
from synth.model.run import Usage

_shares: ContextVar[tuple[Usage, ...]] = ContextVar("shares", default=())


@contextmanager
def tally() -> Iterator[Usage]:
    """What the calls made inside this block use, whatever else runs at the same time."""
    share = Usage()
    token = _shares.set((*_shares.get(), share))
    try:
        yield share
    finally:
        _shares.reset(token)


def tallies() -> tuple[Usage, ...]:
    return _shares.get()


def usage_of(endpoint: Endpoint | None, tokens: Tokens) -> Usage:
    cost = price(endpoint, tokens)
    if not tokens.prompt and endpoint and (endpoint.price or not endpoint.provider.free):
        cost = None  # the reply came with no bill
    return Usage(
        prompt_tokens=tokens.prompt,
        completion_tokens=tokens.completion,
        cached_tokens=tokens.cache_read,
        reasoning_tokens=tokens.reasoning,
        cost_usd=cost,
    )


class Ledger:
    def __init__(self, budget: float | None = None, max_calls: int | None = None) -> None:
        self.usage = Usage()
        self.budget = budget
        self.max_calls = max_calls
        self._calls = self._open = 0
        self._spent = self._reserved = self._unconfirmed = 0.0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    async def reserve(self, worst_cost: float) -> None:
        """Let one request through if it fits the limits even when every request in flight costs its worst."""
        async with self._queue:
            while limit := self._limit_hit(worst_cost):
                if not self._open:
                    raise ProviderError(f"Stopped at {limit}. Run this again to go on from here.")
                self._settled.clear()
                await self._settled.wait()
        self._calls += 1
        self._open += 1
        self._reserved += worst_cost

    def release(self, worst_cost: float) -> None:
        """For a request that never left."""
        self._calls -= 1
        self.settle(worst_cost, Usage())

    def settle(self, worst_cost: float, used: Usage | None) -> None:
        """A request whose cost is not known is taken to have cost its worst."""
        self._open -= 1
        self._reserved = self._reserved - worst_cost if self._open else 0.0
        if used:
            self.usage.add(used)
        if used and used.cost_usd is not None:
            self._spent += used.cost_usd
        else:
            self._unconfirmed += worst_cost
        self._settled.set()

    def record(self, endpoint: Endpoint | None, tokens: Tokens) -> None:
        self.usage.add(usage_of(endpoint, tokens))

    def _limit_hit(self, worst_cost: float) -> str | None:
        if self.max_calls is not None and self._calls >= self.max_calls:
            return f"the limit of {self.max_calls} calls"
        if self.budget is None or self._spent + self._unconfirmed + self._reserved + worst_cost <= self.budget:
            return None
        lost = f" (up to ${self._unconfirmed:.4f} went on calls that sent no bill)" if self._unconfirmed else ""
        return f"the budget of ${self.budget:g}, which the next call could pass{lost}"
