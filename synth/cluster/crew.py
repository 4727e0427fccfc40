"""Who works a run's shards: this process, or a cluster's workers. The code for a shard is the same in both."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Generic, Protocol, TypeVar

Bench = TypeVar("Bench")
Bench_co = TypeVar("Bench_co", covariant=True)
Shard = TypeVar("Shard")
Result = TypeVar("Result")


class Crew(Protocol[Bench_co]):
    @property
    def width(self) -> int:
        """How many shards it works at once."""

    async def run(
        self, step: Callable[[Bench_co, Shard], Awaitable[Result]], shard: Shard, *, urgent: bool = False
    ) -> Result:
        """Give `step` the shard, and the bench: the models and settings of the process where it runs.

        It may be run on a copy of the shard, and more than once. An urgent one does not wait for its turn.
        """


class Alone(Generic[Bench]):
    def __init__(self, bench: Bench, width: int) -> None:
        self.bench = bench
        self.width = width
        self._turns = asyncio.Semaphore(width)

    async def run(
        self, step: Callable[[Bench, Shard], Awaitable[Result]], shard: Shard, *, urgent: bool = False
    ) -> Result:
        async with nullcontext() if urgent else self._turns:
            return await step(self.bench, shard)
