"""The models of one run, which share a ledger, a cache and a limit on calls in flight."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from synth.errors import InputError
from synth.llm.cache import Cache
from synth.llm.call import Tokens, Transport
from synth.llm.calling import Caller
from synth.llm.client import Model
from synth.llm.custom import CustomTransport
from synth.llm.endpoints import Endpoint, Price, Provider, parse_model, retirement
from synth.llm.ledger import Ledger
from synth.llm.prices import price
from synth.llm.resident import ResidentTransport
from synth.llm.shared import RunState, Shared
from synth.observer import Observer

# As many as one file holds, so that each stage of a run takes one round.
BATCHED_CALLS = 50_000
# Each can take a day.
BATCH_TRIES = 3


@dataclass(frozen=True)
class CallSettings:
    """None leaves a setting to the provider's default, or a limit off."""

    concurrency: int | None = None
    timeout: float | None = None
    questions_per_call: int | None = None
    budget: float | None = None
    max_calls: int | None = None
    rpm: float | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)
    """By model. The one under the empty name is for every other."""
    reasoning_effort: str | None = None
    verbose: bool | None = None
    batch: Path | None = None
    """Call through the Batch API, and keep the record of what has been submitted in this file."""
    cluster: str | None = None
    """A Dask scheduler's address, or `local`: where the shards of a run are worked."""
    cache_file: Path | None = None
    key_variables: Mapping[str, str] = field(default_factory=dict)
    cache_is_read_only: bool | None = None
    fault_tries: int | None = None
    """Tries of a call that meets server errors or timeouts."""
    resident: bool | None = None
    """Keep connections and the embedded model for later pools, until the process ends."""


class ModelPool:
    def __init__(self, settings: CallSettings, observer: Observer, shared: Shared | None = None) -> None:
        """With `shared`, the cache, the counts and the limits are another pool's, and `ledger` stays empty."""
        self.settings = settings
        self.observer = observer
        self.ledger = Ledger(settings.budget, settings.max_calls)
        file = None if shared else settings.cache_file
        self.cache = Cache(file, read_only=bool(settings.cache_is_read_only), notice=observer.notice) if file else None
        self.shared = shared or RunState(self.ledger, self.cache, settings.rpm)
        self.concurrency = 1
        self._models: dict[Endpoint | int, Model] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for model in self._models.values():
            await model.transport.close()
        if self.cache:
            self.cache.close()

    def get(self, model: Any, *, live: bool = False) -> Model:
        """For a model string or a user's own object. Nothing is started or sent yet. A `live` one is never batched."""
        endpoint = self._endpoint(model, live) if isinstance(model, str) else None
        key = endpoint or id(model)
        if key not in self._models:
            self._models[key] = self._build(model, endpoint)
        return self._models[key]

    def _endpoint(self, model: str, live: bool) -> Endpoint:
        settings = self.settings
        endpoint = parse_model(model, settings.key_variables)
        batched = bool(settings.batch) and not live
        if batched and endpoint.provider_name not in ("openai", None):
            raise InputError(f"--batch uses OpenAI's Batch API, which {endpoint.label} lacks. Leave it out.")
        if endpoint.embedded or not (batched or settings.prices or settings.reasoning_effort):
            return endpoint
        given = (settings.prices.get(name) for name in (model, endpoint.label, endpoint.name, ""))
        return replace(
            endpoint, effort=settings.reasoning_effort, price=next(filter(None, given), None), batched=batched
        )

    def _build(self, model: Any, endpoint: Endpoint | None) -> Model:
        settings = self.settings
        provider = endpoint.provider if endpoint else Provider()
        label = endpoint.label if endpoint else type(model).__name__
        if settings.budget is not None and price(endpoint, Tokens()) is None:
            fix = f"Give it in USD for a million tokens, as in --price {label}=0.5/2, or use" if endpoint else "Use"
            raise InputError(f"{label} has no known price, so a budget cannot be kept. {fix} --max-calls.")
        if endpoint and (warning := retirement(endpoint)):
            self.observer.notice(warning)
        # The embedded server takes one call at a time, and a call queued inside it could time out.
        concurrency = 1 if endpoint and endpoint.embedded else settings.concurrency or provider.concurrency
        batched = bool(endpoint and endpoint.batched)
        concurrency = BATCHED_CALLS if batched else concurrency
        self.concurrency = max(self.concurrency, concurrency)
        caller = Caller(
            label,
            endpoint,
            self._transport(endpoint, concurrency) if endpoint else CustomTransport(model),
            self.shared,
            concurrency=concurrency,
            fault_tries=BATCH_TRIES if batched else settings.fault_tries,
            trace=self.observer.notice if settings.verbose else None,
        )
        questions = settings.questions_per_call or provider.questions_per_call
        return Model(caller, questions_per_call=questions, budgeted=settings.budget is not None)

    def _transport(self, endpoint: Endpoint, concurrency: int) -> Transport:
        from synth.llm.embedded.transport import EmbeddedTransport
        from synth.llm.http import HttpTransport

        kind = EmbeddedTransport if endpoint.embedded else HttpTransport
        timeout = self.settings.timeout or endpoint.provider.timeout
        if endpoint.batched and self.settings.batch:
            from synth.llm.batch.transport import BatchTransport

            return BatchTransport(endpoint, timeout, self.observer, self.settings.batch)
        make = partial(kind, endpoint, timeout, self.observer)
        return ResidentTransport(endpoint, timeout, concurrency, make) if self.settings.resident else make()


def destination(model: Model, cluster: str | None = None) -> str:
    """Where a model's prompts go, in words for a notice."""
    if model.endpoint is None:
        return f"your own {model.label}"
    if model.endpoint.embedded:
        home = "this machine" if cluster in (None, "local") else "the cluster"
        return f"{model.label} (embedded; the text stays on {home})"
    return f"{model.label} (the text goes to {model.endpoint.base_url})"
