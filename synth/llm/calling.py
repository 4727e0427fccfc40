"""See one request through: admitted, sent, settled, and sent again for as long as waiting may help."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from itertools import count

from synth.errors import ProviderError, SynthError
from synth.llm.call import Completion, TransientError, Transport, UnansweredError
from synth.llm.endpoints import Endpoint
from synth.llm.ledger import tallies, usage_of
from synth.llm.shared import Claim, Receipt, Shared
from synth.model.run import Usage

# Enough to outlast a rate limit that is counted by the minute.
TRANSIENT_TRIES = 10
UNREACHABLE_TRIES = 3
LONGEST_WAIT = 120.0

Call = Callable[[], Awaitable[Completion]]


class Caller:
    def __init__(
        self,
        label: str,
        endpoint: Endpoint | None,
        transport: Transport,
        shared: Shared,
        *,
        concurrency: int,
        fault_tries: int | None,
        trace: Callable[[str], None] | None,
    ) -> None:
        self.label = label
        self.endpoint = endpoint
        self.transport = transport
        self.shared = shared
        self.concurrency = concurrency
        self.fault_tries = fault_tries or TRANSIENT_TRIES
        self.trace = trace
        self._lane = (endpoint.name, endpoint.base_url, endpoint.batched) if endpoint else label
        self._batched = bool(endpoint and endpoint.batched)
        self._numbers = count(1)
        self._opening: asyncio.Task[None] | None = None
        self._answered = False
        self._stopped: ProviderError | None = None

    def next_name(self) -> str:
        """For `-v`: every try of one call goes under the same name."""
        return f"{self.label} #{next(self._numbers)}"

    async def complete(self, name: str, call: Call, tokens: int, worst_cost: float) -> Completion:
        # Opened by the first call that needs it, so that a run served from the cache starts no model.
        self._opening = self._opening or asyncio.create_task(self.transport.open())
        await self._opening
        claim = Claim(self._lane, self.concurrency, tokens, worst_cost, paced=not self._batched)
        tries: Counter[str] = Counter()
        while not self._stopped:
            try:
                return await self._once(name, call, claim)
            except TransientError as error:
                kind = "adjusted" if error.adjusted else "throttled" if error.rates.throttled else "fault"
                tries[kind] += 1
                wait = self._wait_before_retry(
                    error, tries[kind], self.fault_tries if kind == "fault" else TRANSIENT_TRIES
                )
                if self.trace:
                    self.trace(f"{name}: {error}; trying again in {wait:.1f} s")
                await asyncio.sleep(wait)
        raise ProviderError(*self._stopped.args)

    async def _once(self, name: str, call: Call, claim: Claim) -> Completion:
        ticket = await self.shared.admit(claim)
        if self._stopped:  # while it waited its turn
            await self.shared.settle(ticket, Receipt(sent=False))
            raise ProviderError(*self._stopped.args)
        receipt, started = Receipt(), time.monotonic()
        try:
            completion = await call()
            receipt = Receipt(used := usage_of(self.endpoint, completion.tokens), completion.rates, answered=True)
            self._answered = True
            if self.trace:
                self.trace(f"{name}: {time.monotonic() - started:.1f} s, {used.tokens_in_words()}")
            return completion
        except TransientError as error:
            receipt = Receipt(None if error.lost else Usage(), error.rates)
            raise
        except SynthError as error:
            receipt = Receipt(Usage())
            if isinstance(error, ProviderError):  # every other call would meet it too
                self._stopped = error
            if self.trace:
                self.trace(f"{name}: {error}")
            raise
        finally:
            for share in tallies():
                share.calls += 1
                share.add(receipt.used or Usage())
            await self.shared.settle(ticket, receipt)

    def _wait_before_retry(self, error: TransientError, tries: int, most: int) -> float:
        wait = error.rates.wait
        if error.unreachable and not self._answered and tries >= UNREACHABLE_TRIES:
            raise ProviderError(f"{error}.") from error
        if tries >= most:
            raise UnansweredError(
                f"{self.label} failed {tries} times in a row: {error}. Run this again to go on."
            ) from error
        if wait is not None and wait > LONGEST_WAIT:
            raise ProviderError(f"{error}. It asks for a wait of {wait:.0f} s; run this again then.") from error
        if error.adjusted or self._batched:
            return 0
        return wait if wait is not None and tries <= 3 else max(wait or 0, backoff(tries))


def backoff(tries: int) -> float:
    return min(0.25 * 2.0**tries, 30) * random.uniform(0.5, 1)
