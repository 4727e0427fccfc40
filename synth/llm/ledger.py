"""Counts calls, tokens and cost for a run, and holds it to its limits."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from synth.errors import ProviderError
from synth.llm.call import Tokens
from synth.llm.endpoints import Endpoint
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


def price(endpoint: Endpoint | None, tokens: Tokens) -> float | None:
    """In USD, or None if the model has no known price."""
    if endpoint and endpoint.provider.free:
        return 0.0
    if not endpoint or not endpoint.provider.priced_as:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.completion,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return float(genai_prices.calc_price(usage, endpoint.name, provider_id=endpoint.provider.priced_as).total_price)
    except (LookupError, ValueError):
        return None


class Ledger:
    def __init__(self, budget: float | None = None, max_calls: int | None = None) -> None:
        self.usage = Usage()
        self.budget = budget
        self.max_calls = max_calls
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def admit(self, worst_cost: float) -> AsyncIterator[None]:
        """Let one request through if it fits the limits even when every request in flight costs its worst."""
        while limit := self._limit_hit(worst_cost):
            if not self._reserved:
                raise ProviderError(f"Stopped at {limit}. Run this again to go on from here.")
            self._settled.clear()
            await self._settled.wait()
        for usage in self._accounts():
            usage.calls += 1
        self._reserved.append(worst_cost)
        try:
            yield
        finally:
            self._reserved.remove(worst_cost)
            self._settled.set()

    def record(self, endpoint: Endpoint | None, tokens: Tokens) -> None:
        cost = price(endpoint, tokens)
        for usage in self._accounts():
            usage.prompt_tokens += tokens.prompt
            usage.completion_tokens += tokens.completion
            usage.cost_usd = None if cost is None or usage.cost_usd is None else round(usage.cost_usd + cost, 10)

    def record_cached(self) -> None:
        for usage in self._accounts():
            usage.cached_calls += 1

    def _accounts(self) -> tuple[Usage, ...]:
        return (self.usage, *_shares.get())

    def _limit_hit(self, worst_cost: float) -> str | None:
        if self.max_calls is not None and self.usage.calls >= self.max_calls:
            return f"the limit of {self.max_calls} calls"
        if self.budget is not None and (self.usage.cost_usd or 0) + sum(self._reserved) + worst_cost > self.budget:
            return f"the budget of ${self.budget:g}, which the next call could pass"
        return None
