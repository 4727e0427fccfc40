"""When a request may go: a provider's limits, as learnt from its headers and refusals, and the user's own."""

import asyncio
import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from synth.llm.call import Quota, Rates

# The provider's clock starts when a request arrives, and ours when it leaves.
LAG = 1.0
MINUTE = 60 + LAG
SECONDS_BETWEEN_PROBES = 5.0
# Stray refusals say nothing about our pace. This many among the latest requests do.
LATEST, CROWDED = 16, 12
MOST_PATIENCE = 32


@dataclass(slots=True)
class Turn:
    number: int
    amounts: tuple[int, int]
    levels: tuple[int, int]
    """The requests and tokens of the minute up to and including this one."""
    refused: bool = False


class Metronome:
    """Even spacing, which keeps a limit by the minute however the provider slices it."""

    def __init__(self, rpm: float) -> None:
        self.gap = MINUTE / rpm
        self.due = 0.0

    def tick(self, now: float) -> None:
        self.due = (self.due if now - self.due < self.gap else now) + self.gap


class Window:
    """Our use of one quota in the last minute, and the level that the provider's headers leave room for."""

    def __init__(self, *, exact: bool) -> None:
        self.exact = exact
        self.uses: deque[tuple[float, int]] = deque()
        self.level = 0
        self.ceiling = math.inf
        self.probe_at = 0.0
        self.heard_from = -1

    def free_at(self, amount: int, now: float) -> float:
        while self.uses and self.uses[0][0] <= now:
            self.level -= self.uses.popleft()[1]
        if self.level + amount <= self.ceiling:
            return now
        return min(self.probe_at, self.uses[0][0]) if self.uses else self.probe_at

    def add(self, amount: int, now: float) -> int:
        self.uses.append((now + MINUTE, amount))
        self.level += amount
        if self.level > self.ceiling:
            self.probe_at = now + SECONDS_BETWEEN_PROBES
        return self.level

    def learn(self, quota: Quota, number: int, amount: int, level: int) -> None:
        if number < self.heard_from:
            return
        self.heard_from = number
        # Others may draw on the same quota, and our count of tokens is a guess: expect the same share of what is left.
        share = level / max(quota.limit - quota.remaining, 1)
        ceiling = level + max(quota.remaining * share, min(quota.remaining, amount))
        self.ceiling = min(ceiling, quota.limit) if self.exact else ceiling
        self.probe_at = _now() + min(quota.reset + LAG, MINUTE)


class Lane:
    """One model's requests. It holds nothing back until the provider gives a reason to."""

    def __init__(self) -> None:
        self.windows = Window(exact=True), Window(exact=False)
        self.in_flight = self.entered = 0
        self.width = math.inf
        self.paused_until = 0.0
        self.latest: deque[Turn] = deque(maxlen=LATEST)
        self.patience = 1
        """Replies between one widening and the next. It doubles each time that widening meets a refusal."""
        self.replies = 0
        self.widened = False
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()

    async def enter(self, tokens: int, metronome: Metronome | None) -> Turn:
        requests, volume = self.windows
        async with self._queue:
            while True:
                now = _now()
                due = max(requests.free_at(1, now), volume.free_at(tokens, now), self.paused_until)
                due = max(due, metronome.due) if metronome else due
                if due <= now and self.in_flight < self.width:
                    break
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(due - now if due > now else None):
                        await self._changed.wait()
        if metronome:
            metronome.tick(now)
        self.in_flight += 1
        self.entered += 1
        self.latest.append(Turn(self.entered, (1, tokens), (requests.add(1, now), volume.add(tokens, now))))
        return self.latest[-1]

    def leave(self, turn: Turn, rates: Rates, *, answered: bool) -> None:
        self.in_flight -= 1
        quotas = rates.requests, rates.tokens
        for window, quota, amount, level in zip(self.windows, quotas, turn.amounts, turn.levels, strict=True):
            if quota:
                window.learn(quota, turn.number, amount, level)
        if rates.throttled:
            turn.refused = True
            self._narrow(rates.wait)
        elif answered and self.width < math.inf:
            self._widen()
        self._changed.set()

    def _narrow(self, wait: float | None) -> None:
        crowded = sum(turn.refused for turn in self.latest) >= CROWDED
        if crowded:
            self.paused_until = max(self.paused_until, _now() + min(1 if wait is None else wait, MINUTE))
        if crowded or (self.widened and self.in_flight + 1 >= self.width):
            # What is still in flight is what the provider took.
            self.width = max(1, min(self.width, self.in_flight))
            self.patience = min(self.patience * (1 + self.widened), MOST_PATIENCE)
            self.replies, self.widened = 0, False

    def _widen(self) -> None:
        self.replies += 1
        if self.replies >= self.patience:
            if self.widened:  # the last step held, so take the next sooner
                self.patience = max(1, self.patience // 2)
            self.width += 1
            self.replies, self.widened = 0, True


def _now() -> float:
    return asyncio.get_running_loop().time()
