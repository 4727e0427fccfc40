"""Score cases on a cluster's workers. The application is asked from here, so they need none of its code."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from synth.cluster.crew import ForAll, Order, on_cluster
from synth.llm.pool import ModelPool
from synth_eval.judge.session import Session, default_judge
from synth_eval.metrics.base import BaseMetric
from synth_eval.metrics.metric import JudgedMetric
from synth_eval.results import MetricResult
from synth_eval.running.runner import OWN_METRICS_AT_ONCE, Elsewhere, Run, pace
from synth_eval.test_case import Case

Bench = tuple[Run, bool]
"""A run with no cases yet, and whether a case's metrics take turns."""


@asynccontextmanager
async def scoring_elsewhere(
    metrics: Sequence[BaseMetric], optional: Collection[BaseMetric], session: Session
) -> AsyncIterator[Elsewhere | None]:
    """None if the session's settings name no cluster."""
    if not session.calls.cluster:
        yield None
        return
    named = [each.model for each in metrics if isinstance(each, JudgedMetric) and each.needs_judge]
    # Settled here, since a worker's own variables must not choose the judge.
    judge = session.judge or (default_judge() if None in named else None)
    order = Order.of(session.pool, [name or judge or "" for name in named], partial(_bench, metrics, optional, judge))
    async with on_cluster(order, session.pool, pace(metrics, session)[0] if named else OWN_METRICS_AT_ONCE) as crew:
        yield partial(crew.run, _score)


def _bench(
    metrics: Sequence[BaseMetric], optional: Collection[BaseMetric], judge: str | None, pool: ModelPool, for_all: ForAll
) -> Bench:
    session = Session(pool.settings, pool.observer, judge)
    session.pool, session.for_all = pool, for_all
    return Run((), metrics, session, optional=optional), pace(metrics, session)[1]


async def _score(bench: Bench, case: Case) -> dict[int, MetricResult]:
    run, in_turn = bench
    found: dict[int, MetricResult] = {}
    await replace(run, cases=[case]).score_case(0, found, in_turn)
    for result in found.values():
        result.exception = None  # its reason says the same, and not every error can be pickled
    return found
