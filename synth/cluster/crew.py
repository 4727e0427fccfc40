"""Who works a run's shards: this process, or a cluster's workers. The code for a shard is the same in both."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Mapping
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Generic, Protocol, Self, TypeVar

from synth.errors import InputError
from synth.llm.endpoints import Endpoint
from synth.llm.pool import CallSettings, ModelPool

Bench = TypeVar("Bench")
Bench_co = TypeVar("Bench_co", covariant=True)
Shard = TypeVar("Shard")
Result = TypeVar("Result")

ForAll = Callable[[Hashable, Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""Of all the workers that want the work of this key done, one does it, and each gets that result."""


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


@dataclass(frozen=True)
class Order(Generic[Bench]):
    """What a worker needs to set up its own bench. It names the variables that hold keys, and holds none."""

    calls: CallSettings
    models: Mapping[str, Endpoint | None]
    """What each model string means to the command. It must mean the same on every worker."""
    bench: Callable[[ModelPool, ForAll], Bench]

    @classmethod
    def of(cls, pool: ModelPool, names: Iterable[str], bench: Callable[[ModelPool, ForAll], Bench]) -> Self:
        return cls(pool.settings, {name: pool.get(name).endpoint for name in names}, bench)

    @property
    def embedded(self) -> bool:
        return any(endpoint and endpoint.embedded for endpoint in self.models.values())


def check_cluster(calls: CallSettings) -> None:
    """Refuse at once what no cluster could do."""
    if calls.cluster and calls.batch:
        raise InputError("A batch is worked by the provider, so it has no use for a cluster. Choose one.")
    if calls.cluster and not find_spec("distributed"):
        raise InputError("--cluster needs Dask. Install it with: pip install distributed")


@asynccontextmanager
async def on_cluster(order: Order[Bench], pool: ModelPool, width: int) -> AsyncIterator[Crew[Bench]]:
    """The workers that `pool`'s settings name. It keeps the cache and the limits.

    `width` is how many shards one process would work at once.
    """
    from synth.cluster.connection import connected
    from synth.cluster.workers import Workers

    address = pool.settings.cluster or "local"
    async with connected(address, 1 if order.embedded else None) as client, Workers(client, order, pool, width) as crew:
        yield crew
