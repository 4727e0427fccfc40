"""What `assert_test` shares with the plugin, in one process."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from synth.dataset.workspace import workspace
from synth.errors import InputError, ProviderError
from synth.llm.cache import Cache
from synth.llm.ledger import Ledger, tally
from synth.llm.pool import CallSettings
from synth.llm.shared import RunState
from synth.model.run import Usage
from synth.observer import Observer
from synth_eval.judge.session import LIBRARY_CALLS, Session
from synth_eval.metrics.base import BaseMetric
from synth_eval.metrics.metric import JudgedMetric
from synth_eval.metrics.own import is_built_in
from synth_eval.record.rows import Row
from synth_eval.results import TestResult
from synth_eval.running.runner import Run
from synth_eval.test_case import Case

Source = TypeVar("Source", bound=Callable[[], Mapping[str, Any]])


class SetupWarning(UserWarning):
    """A suite is not yet what it is meant to be. Every report of the run repeats it."""


@dataclass
class Suite:
    """Without the plugin, each `assert_test` has one of its own, with these defaults."""

    current: ClassVar["Suite | None"] = None
    hyperparameters: ClassVar[dict[str, Any]] = {}
    """A conftest.py may log them before the plugin starts."""

    calls: CallSettings = LIBRARY_CALLS
    observer: Observer = field(default_factory=Observer)
    overruled_judge: str | None = None
    """The plan's, when a flag names another."""
    cache_home: Path | None = None
    use_cache: bool = False
    ignore_errors: bool = False
    skip_on_missing_fields: bool = False
    usage: Usage = field(default_factory=Usage)
    stopped: ProviderError | None = None
    rows: list[Row] = field(default_factory=list)
    """Those of the test that is running."""
    raised: list[AssertionError] = field(default_factory=list)
    """Its failures of metrics, to tell them from its own."""

    async def score(self, case: Case, metrics: Sequence[BaseMetric], *, in_turn: bool) -> TestResult:
        calls = replace(self.calls, concurrency=1) if in_turn else self.calls
        metrics = list(map(self._unpinned, metrics))
        judged = any(is_built_in(metric) and metric.needs_judge for metric in metrics)
        kind = Cache if self.use_cache else _UnreadCache
        cache = kind(workspace(self.cache_home) / "cache.sqlite") if judged and self.cache_home else None
        state = RunState(_CarriedLedger(calls, self.usage), cache, calls.rpm)
        run = Run([case], metrics, Session(calls, self.observer, shared=state), self.skip_on_missing_fields)
        with tally() as usage:
            try:
                (scored,) = await run.rows()
            finally:
                self.usage.add(usage)
                if cache:
                    cache.close()
        self.stopped = run.stopped
        if self is Suite.current:
            self.rows.append(Row.of(scored, id=case.id or case.name or ""))
        return scored

    def _unpinned(self, metric: BaseMetric) -> BaseMetric:
        if self.overruled_judge and isinstance(metric, JudgedMetric) and metric.model == self.overruled_judge:
            metric = copy(metric)
            metric.model = None
        return metric


class _UnreadCache(Cache):
    """Asks afresh, and keeps the replies for a later run that wants them."""

    def get(self, key: str) -> None:
        return None


class _CarriedLedger(Ledger):
    """A ledger belongs to one event loop, so each case has its own, which starts where the last one ended."""

    def __init__(self, calls: CallSettings, so_far: Usage) -> None:
        super().__init__(calls.budget, calls.max_calls)
        self._calls, self._spent = so_far.calls, so_far.cost_usd or 0.0


def log_hyperparameters(source: Source) -> Source:
    """Save the flat dict that the decorated function returns, such as the model and chunk size, with the run."""
    values = source() if callable(source) else None
    if not isinstance(values, Mapping):
        raise InputError("Put @log_hyperparameters, with no brackets, on a function that returns a dict.")
    plain = (str, int, float, type(None))
    Suite.hyperparameters |= {
        str(name): each if isinstance(each, plain) else str(each) for name, each in values.items()
    }
    return source
