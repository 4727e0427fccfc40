"""Score many cases with many metrics. The command, `evaluate` and `assert_test` all run this."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from synth.errors import InputError, ProviderError
from synth.sync import together
from synth_eval.errors import MissingTestCaseParamsError
from synth_eval.identity import about
from synth_eval.judge.concurrency import Once
from synth_eval.judge.judge import Judge
from synth_eval.judge.session import Session
from synth_eval.metrics.base import BaseMetric, errored, unscored
from synth_eval.metrics.metric import JudgedMetric
from synth_eval.metrics.own import is_built_in, kinds_taken, result_of
from synth_eval.results import MetricResult, TestResult, Verdict

OWN_METRICS_AT_ONCE = 20
SECONDS_BETWEEN_PROGRESS = 0.2


@dataclass
class Run:
    cases: Sequence[Any]
    metrics: Sequence[BaseMetric]
    session: Session
    skip_on_missing_fields: bool = False
    seconds_between_cases: float = 0
    stopped: ProviderError | None = field(default=None, init=False)
    """What ended the run early. The results that it had not reached are errored."""

    def __post_init__(self) -> None:
        self._results: list[list[MetricResult | None]] = [[None] * len(self.metrics) for _ in self.cases]
        self._waits = [not is_built_in(metric) or metric.needs_judge for metric in self.metrics]
        self._starts = asyncio.Lock()
        self._done = 0
        self._reported = 0.0

    async def rows(self) -> list[TestResult]:
        return list(map(TestResult, count(), self.cases, await self.results()))

    async def results(self) -> list[list[MetricResult]]:
        """For each case, a result for each metric, both in the order given."""
        self._check_metrics()
        self._about = list(map(about, self.metrics))
        async with self.session:
            at_once, in_turn = self._pace()
            waiting = iter(range(len(self.cases)))
            try:
                await together(self._work(waiting, in_turn) for _ in range(min(at_once, len(self.cases))))
            except ProviderError as error:
                self.stopped = error
        stop = ProviderError(f"The run stopped first: {self.stopped}")
        unreached = [replace(errored(metric, stop), about=about(metric)) for metric in self.metrics]
        return [[result or unreached[place] for place, result in enumerate(row)] for row in self._results]

    def _check_metrics(self) -> None:
        if not self.metrics:
            raise InputError("Name at least one metric.")
        kinds = {type(case) for case in self.cases}
        for metric in self.metrics:
            if not isinstance(metric, BaseMetric):
                raise InputError(f"{metric!r} is not a metric. Give an instance of a subclass of BaseMetric.")
            if kinds and not any(issubclass(kind, kinds_taken(metric)) for kind in kinds):
                wanted = " or ".join(kind.__name__ for kind in kinds_taken(metric))
                raise InputError(f"{metric.__name__} scores {wanted}, and no case is one. Choose another metric.")

    def _pace(self) -> tuple[int, bool]:
        """How many cases run at once, and whether a case's metrics take turns. A wrong judge is refused here."""
        judged = [metric for metric in self.metrics if isinstance(metric, JudgedMetric) and metric.needs_judge]
        models = [self.session.model(metric.model) for metric in judged]
        at_once = self.session.pool.concurrency if models else self.session.calls.concurrency or OWN_METRICS_AT_ONCE
        # The embedded model keeps the last prompt's opening, which a call from elsewhere would push out.
        in_turn = at_once == 1 or any(model.small for model in models) or sum(self._waits) < 2
        return at_once if any(self._waits) else 1, in_turn

    async def _work(self, waiting: Iterator[int], in_turn: bool) -> None:
        for index in waiting:
            if self.seconds_between_cases and index:
                async with self._starts:
                    await asyncio.sleep(self.seconds_between_cases)
            judge = Judge(self.session, Once())
            scoring = (self._score(index, place, judge) for place in range(len(self.metrics)))
            if in_turn:
                for each in scoring:
                    await each
            else:
                await together(scoring)
            await self._advance()

    async def _score(self, index: int, place: int, judge: Judge) -> None:
        case, metric = self.cases[index], self.metrics[place]
        if not isinstance(case, kinds_taken(metric)):
            result = unscored(metric, Verdict.NOT_APPLICABLE, "The metric is for another kind of case.")
        else:
            result = await result_of(metric, case, judge)
        if self.skip_on_missing_fields and isinstance(result.exception, MissingTestCaseParamsError):
            result = unscored(metric, Verdict.NOT_APPLICABLE, f"Skipped: {result.reason}")
        result.about = self._about[place]
        self._results[index][place] = result

    async def _advance(self) -> None:
        self._done += 1
        if self._done == len(self.cases) or time.monotonic() - self._reported > SECONDS_BETWEEN_PROGRESS:
            self._reported = time.monotonic()
            self.session.observer.progress("Scoring", self._done, len(self.cases))
            await asyncio.sleep(0)  # work that never waits must still hear Ctrl-C
