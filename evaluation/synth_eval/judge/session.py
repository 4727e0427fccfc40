"""The judges of one run: which model each metric gets, and what they all use."""

import os
from functools import cached_property
from typing import Any, Self

from synth.cluster.crew import ForAll
from synth.errors import InputError
from synth.llm.client import Model
from synth.llm.endpoints import default_models
from synth.llm.pool import CallSettings, ModelPool, destination
from synth.llm.shared import Shared
from synth.model.run import Usage
from synth.observer import Observer

# A case whose call keeps failing is errored in about ten seconds, and the run goes on.
FAULT_TRIES = 6
LIBRARY_CALLS = CallSettings(fault_tries=FAULT_TRIES, resident=True)

_announced: set[str] = set()


def default_judge() -> str:
    if named := os.environ.get("SYNTH_JUDGE") or os.environ.get("SYNTH_MODEL"):
        return named
    judge = default_models()[1]
    if judge == "local" and os.environ.get("CI", "").lower() not in ("", "0", "false"):
        raise InputError(
            "CI is set, but no judge is named and OPENAI_API_KEY is not set. "
            "Set the key, or name a judge, as in SYNTH_JUDGE=local."
        )
    return judge


class Session:
    """Nothing is set up until a metric needs a judge."""

    def __init__(
        self,
        calls: CallSettings = LIBRARY_CALLS,
        observer: Observer | None = None,
        judge: str | None = None,
        shared: Shared | None = None,
    ) -> None:
        self.calls = calls
        self.observer = observer or Observer()
        self.judge = judge
        self.shared = shared
        self.for_all: ForAll = lambda _, work: work()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "pool" in vars(self):
            await self.pool.__aexit__()

    @cached_property
    def pool(self) -> ModelPool:
        return ModelPool(self.calls, self.observer, self.shared)

    @property
    def usage(self) -> Usage:
        return self.pool.ledger.usage if "pool" in vars(self) else Usage()

    def model(self, named: Any, *, live: bool = False) -> Model:
        model = self.pool.get((self.judge or default_judge()) if named is None else named, live=live)
        if model.endpoint is None:
            model.remembers = False  # nothing tells two objects of one class apart from run to run
        elif (where := destination(model, self.calls.cluster)) not in _announced:
            _announced.add(where)
            self.observer.notice(f"Judging with {where}.")
        return model
