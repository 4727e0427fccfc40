"""Rate limits, on a clock that skips every wait: a run neither storms nor crawls."""

import asyncio
import math
import random
import selectors
from collections import Counter, deque

import pytest

from synth.llm.call import Completion, Tokens, TransientError
from synth.llm.calling import Caller
from synth.llm.ledger import Ledger
from synth.llm.responses import rates_in
from synth.llm.shared import RunState


class Skipping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every call is waiting for another"
        self.now += timeout + 1e-6
        return []


class Provider:
    """`quota` holds for any 60 seconds, in requests or in tokens."""

    def __init__(self, quota=math.inf, unit="requests", headers=True, slots=math.inf, stray=0.0, latency=1.0):
        vars(self).update(locals())
        self.window, self.rng = deque(), random.Random(0)
        self.arrivals, self.refused, self.in_flight, self.most_in_flight = [], 0, 0, 0

    async def open(self):
        pass

    async def answer(self):
        await asyncio.sleep(self.rng.uniform(0.01, 0.05))
        self.arrivals.append(now := asyncio.get_running_loop().time())
        while self.window and self.window[0] <= now - 60:
            self.window.popleft()
        each = 1 if self.unit == "requests" else 1000
        fits = (len(self.window) + 1) * each <= self.quota
        if allowed := fits and self.in_flight < self.slots and self.rng.random() >= self.stray:
            self.window.append(now)
        reset = self.window[0] + 60 - now if self.window else 0
        said = {"limit": self.quota, "remaining": self.quota - len(self.window) * each, "reset": f"{reset:.3f}s"}
        headers = {f"x-ratelimit-{name}-{self.unit}": str(value) for name, value in said.items() if self.headers}
        if not allowed:
            self.refused += 1
            raise TransientError("429", rates_in({**headers, "retry-after": str(1 if fits else math.ceil(reset))}, 429))
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(self.latency * self.rng.uniform(0.5, 1.5))
        self.in_flight -= 1
        return Completion("", Tokens(), rates=rates_in(headers))


def run(provider, calls, rpm=None, models=1, guess=1000):
    """The seconds that it took."""
    selector = Skipping()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now

    async def main():
        state, waiting = RunState(Ledger(), None, rpm), iter(range(calls))
        callers = [
            Caller(f"m{n}", None, provider, state, concurrency=32, fault_tries=9, trace=None) for n in range(models)
        ]

        async def work():
            for number in waiting:
                await callers[number % models].complete("", provider.answer, guess, 0)

        await asyncio.gather(*(work() for _ in range(32)))

    random.seed(0)
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(main())
    return selector.now


def test_a_healthy_provider_gets_every_slot_at_once():
    provider = Provider(quota=10_000)
    assert run(provider, 32) < 1.6
    assert provider.most_in_flight == 32


@pytest.mark.parametrize("latency", [0.1, 1, 4])
@pytest.mark.parametrize(("models", "unit", "guess"), [(1, "requests", 1), (2, "requests", 1), (1, "tokens", 5000)])
def test_a_limit_in_the_headers_is_used_and_hardly_met(latency, models, unit, guess):
    provider = Provider(quota=300 if unit == "requests" else 300_000, unit=unit, latency=latency)
    assert run(provider, 1650, models=models, guess=guess) < 1650 / 300 * 60 / 0.9
    assert provider.refused < 0.05 * len(provider.arrivals)


def test_a_limit_with_no_headers_is_waited_out():
    provider = Provider(quota=300, headers=False)
    assert run(provider, 1650) < 1650 / 300 * 60 / 0.9
    assert provider.refused < 0.1 * len(provider.arrivals)


def test_a_quota_that_an_earlier_run_spent_is_waited_out():
    provider = Provider(quota=300)
    provider.window.extend(second / 30 - 20 for second in range(300))
    assert run(provider, 900) < 40 + 180
    assert provider.refused < 0.05 * len(provider.arrivals)


def test_a_provider_that_takes_few_calls_at_a_time_gets_few():
    provider = Provider(slots=4)
    assert run(provider, 2000) < 2000 / 4 / 0.85
    assert provider.refused < 0.07 * len(provider.arrivals)


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_stray_refusals_do_not_slow_the_other_calls(share):
    assert run(Provider(stray=share), 2000) < 2000 / 32 * 2


def test_rpm_spaces_calls_evenly_across_models():
    provider = Provider(quota=300, headers=False)
    assert run(provider, 900, rpm=300, models=2) < 180 / 0.95
    assert provider.refused == 0
    assert max(Counter(map(int, provider.arrivals)).values()) <= 6
