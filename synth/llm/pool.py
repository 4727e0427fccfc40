"""The models of one run, which share a ledger, a cache and a limit on calls in flight."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from synth.errors import InputError
from synth.llm.cache import Cache
from synth.llm.call import Tokens, Transport
from synth.llm.client import Model
from synth.llm.custom import CustomTransport
from synth.llm.endpoints import Endpoint, Provider, parse_model
from synth.llm.ledger import Ledger
from synth.llm.prices import price
from synth.llm.resident import ResidentTransport
from synth.llm.shared import RunState, Shared
from synth.observer import Observer


@dataclass(frozen=True)
class CallSettings:
    """None leaves a setting to the provider's default, or a limit off."""

    concurrency: int | None = None
    timeout: float | None = None
    questions_per_call: int | None = None
    budget: float | None = None
    max_calls: int | None = None
    rpm: float | None = None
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
        self.cache = Cache(file, read_only=bool(settings.cache_is_read_only)) if file else None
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

    def get(self, model: Any) -> Model:
        """The model for a model string or a user's own object. Nothing is started or sent yet."""
        endpoint = parse_model(model, self.settings.key_variables) if isinstance(model, str) else None
        key = endpoint or id(model)
        if key not in self._models:
            self._models[key] = self._build(model, endpoint)
        return self._models[key]

    def _build(self, model: Any, endpoint: Endpoint | None) -> Model:
        settings = self.settings
        provider = endpoint.provider if endpoint else Provider()
        label = endpoint.label if endpoint else type(model).__name__
        if settings.budget is not None and price(endpoint, Tokens()) is None:
            raise InputError(f"{label} has no known price, so a budget cannot be kept. Use --max-calls instead.")
        # The embedded server takes one call at a time, and a call queued inside it could time out.
        concurrency = 1 if endpoint and endpoint.embedded else settings.concurrency or provider.concurrency
        self.concurrency = max(self.concurrency, concurrency)
        return Model(
            label,
            endpoint,
            self._transport(endpoint, concurrency) if endpoint else CustomTransport(model),
            shared=self.shared,
            concurrency=concurrency,
            budgeted=settings.budget is not None,
            questions_per_call=settings.questions_per_call or provider.questions_per_call,
            fault_tries=settings.fault_tries,
        )

    def _transport(self, endpoint: Endpoint, concurrency: int) -> Transport:
        from synth.llm.embedded.transport import EmbeddedTransport
        from synth.llm.http import HttpTransport

        kind = EmbeddedTransport if endpoint.embedded else HttpTransport
        timeout = self.settings.timeout or endpoint.provider.timeout
        make = partial(kind, endpoint, timeout, self.observer)
        return ResidentTransport(endpoint, timeout, concurrency, make) if self.settings.resident else make()


def destination(model: Model) -> str:
    """Where a model's prompts go, in words for a notice."""
    if model.endpoint is None:
        return f"your own {model.label}"
    if model.endpoint.embedded:
        return f"{model.label} (embedded; the text stays on this machine)"
    return f"{model.label} (the text goes to {model.endpoint.base_url})"
