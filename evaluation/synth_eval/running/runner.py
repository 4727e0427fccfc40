"""Score many cases with many metrics. The command, `evaluate` and `assert_test` all run this."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from synth.errors import InputError, ProviderError
from synth.llm.client import Model
from synth.sync import together
from synth_eval.errors import MissingTestCaseParamsError
from synth_eval.judge.concurrency import Once
from synth_eval.judge.judge import Judge
from synth_eval.judge.session import Session
from synth_eval.metrics.base import BaseMetric, errored, unscored
from synth_eval.metrics.identity import about
from synth_eval.metrics.metric import JudgedMetric
from synth_eval.metrics.own import is_built_in, kinds_taken, result_of
from synth_eval.results import MetricResult, TestResult, Verdict
from synth_eval.running.pacing import work_through

OWN_METRICS_AT_ONCE = 20
# As many as any limit on calls allows. Those that no worker has room for wait their turn.
OFFERED_ELSEWHERE = 1024

Take = Callable[[int, list[MetricResult]], None]
Elsewhere = Callable[[Any], Awaitable[dict[int, MetricResult]]]


@dataclass
class Run:
    cases: Sequence[Any]
    metrics: Sequence[BaseMetric]
    session: Session
    skip_on_missing_fields: bool = False
    seconds_between_cases: float = 0
    optional: Collection[BaseMetric] = ()
    """Metrics that always pass over a case that lacks their fields."""
    faults: Mapping[int, Exception] = field(default_factory=dict)
    """By place: why a case cannot be scored."""
    elsewhere: Elsewhere | None = None
    """Runs `score_case` in another process."""
    stopped: ProviderError | None = field(default=None, init=False)
    """What ended the run early. The results that it had not reached are errored."""

    async def rows(self) -> list[TestResult]:
        return list(map(TestResult, count(), self.cases, await self.results()))

    async def results(self) -> list[list[MetricResult]]:
        """For each case, a result for each metric, both in the order given. It closes the session."""
        found: dict[int, list[MetricResult]] = {}
        check_metrics(self.metrics, {type(case) for case in self.cases})
        async with self.session:
            await self.score(found.__setitem__)
        return [found[index] for index in range(len(self.cases))]

    async def score(self, take: Take, passing_over: Container[int] = ()) -> None:
        """`take` is given each case's place and results, once, as they come. The session must be open."""
        abouts = list(map(about, self.metrics))
        at_once, in_turn = pace(self.metrics, self.session)
        at_once = OFFERED_ELSEWHERE if self.elsewhere else at_once
        places = [index for index in range(len(self.cases)) if index not in passing_over]
        waiting: dict[int, dict[int, MetricResult]] = {index: {} for index in places}
        starts = asyncio.Lock()

        def finish(index: int) -> None:
            found = waiting.pop(index)
            for place, metric in enumerate(self.metrics):
                if place not in found:
                    stop = self.faults.get(index) or ProviderError(f"The run stopped first: {self.stopped}")
                    found[place] = errored(metric, stop)
                found[place].about = abouts[place]
            take(index, [found[place] for place in range(len(abouts))])

        async def work(index: int) -> None:
            if self.seconds_between_cases and index:
                async with starts:
                    await asyncio.sleep(self.seconds_between_cases)
            if self.elsewhere and index not in self.faults:
                waiting[index] = await self.elsewhere(self.cases[index])
            else:
                await self.score_case(index, waiting[index], in_turn)
            finish(index)

        try:
            await work_through([] if self.stopped else places, work, at_once, "Scoring", self.session.observer)
        except ProviderError as error:
            self.stopped = error
        for index in list(waiting):
            finish(index)

    async def score_case(self, index: int, found: dict[int, MetricResult], in_turn: bool) -> None:
        """Each metric's result goes to `found` as it comes, under the metric's place."""
        judge = Judge(self.session, Once())

        async def score_one(place: int) -> None:
            found[place] = await self._result(index, self.metrics[place], judge)

        scoring = map(score_one, range(len(self.metrics)))
        if in_turn:
            for each in scoring:
                await each
        else:
            await together(scoring)

    async def _result(self, index: int, metric: BaseMetric, judge: Judge) -> MetricResult:
        if not isinstance(case := self.cases[index], kinds_taken(metric)):
            return unscored(metric, Verdict.NOT_APPLICABLE, "The metric is for another kind of case.")
        if index in self.faults:
            return errored(metric, self.faults[index])
        result = await result_of(metric, case, judge)
        lacks = isinstance(result.exception, MissingTestCaseParamsError)
        if lacks and (self.skip_on_missing_fields or metric in self.optional):
            return unscored(metric, Verdict.NOT_APPLICABLE, f"Skipped: {result.reason}")
        return result


def check_metrics(metrics: Sequence[BaseMetric], kinds: Collection[type]) -> None:
    if not metrics:
        raise InputError("Name at least one metric.")
    for metric in metrics:
        if not isinstance(metric, BaseMetric):
            raise InputError(f"{metric!r} is not a metric. Give an instance of a subclass of BaseMetric.")
        if kinds and not any(issubclass(kind, kinds_taken(metric)) for kind in kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds_taken(metric))
            raise InputError(f"{metric.__name__} scores {wanted}, and no case is one. Choose another metric.")


def judges_of(metrics: Sequence[BaseMetric], session: Session) -> list[Model]:
    return [session.model(each.model) for each in metrics if isinstance(each, JudgedMetric) and each.needs_judge]


def pace(metrics: Sequence[BaseMetric], session: Session) -> tuple[int, bool]:
    """How many cases run at once, and whether a case's metrics take turns. A wrong judge is refused here."""
    waits = sum(not is_built_in(metric) or metric.needs_judge for metric in metrics)
    models = judges_of(metrics, session)
    at_once = session.pool.concurrency if models else session.calls.concurrency or OWN_METRICS_AT_ONCE
    # The embedded model keeps the last prompt's opening, which a call from elsewhere would push out.
    return at_once if waits else 1, at_once == 1 or any(model.small for model in models) or waits < 2
