"""Run a user's own metric, which keeps its results on itself, on many cases at once."""

import copy
from numbers import Real
from typing import Any, TypeGuard

from synth.errors import ProviderError
from synth.llm.ledger import tally
from synth_eval.errors import CaseError
from synth_eval.judge.enclosing import enclosed_in
from synth_eval.judge.judge import Judge
from synth_eval.masking import masked_error
from synth_eval.metrics.base import BaseConversationalMetric, BaseMetric, errored, reaches, unscored
from synth_eval.metrics.metric import Metric, ends_the_run
from synth_eval.results import MetricResult, Verdict
from synth_eval.test_case import ConversationalTestCase, LLMTestCase

_METHODS = ("measure", "a_measure", "is_successful")


def is_built_in(metric: BaseMetric) -> TypeGuard[Metric[Any]]:
    """A subclass that measures or decides in its own way is a user's own."""
    return all(getattr(type(metric), name) is getattr(Metric, name) for name in _METHODS)


def kinds_taken(metric: BaseMetric) -> tuple[type, ...]:
    if isinstance(metric, Metric):
        return metric.takes
    return (ConversationalTestCase,) if isinstance(metric, BaseConversationalMetric) else (LLMTestCase,)


async def result_of(metric: BaseMetric, case: object, judge: Judge) -> MetricResult:
    if is_built_in(metric):
        return await metric.result_for(case, judge)
    own = _separate(metric)
    vars(own).update(dict.fromkeys(["score", "success", "reason", "error", "result"]))
    with tally() as usage, enclosed_in(judge.session):
        try:
            result = await _measured(own, case)
        except Exception as error:
            if isinstance(error, ProviderError) and ends_the_run(error):
                raise
            result = errored(own, error)
    result.usage = usage
    usage.cost_usd = usage.cost_usd if own.evaluation_cost is None else own.evaluation_cost
    return result


async def _measured(metric: BaseMetric, case: object) -> MetricResult:
    inherits_async = type(metric).a_measure is Metric.a_measure and type(metric).measure is not Metric.measure
    try:
        returned = await (BaseMetric.a_measure(metric, case) if inherits_async else metric.a_measure(case))
    except NotImplementedError:
        returned = await BaseMetric.a_measure(metric, case)
    if metric.error is not None:
        raise CaseError(masked_error(str(metric.error)))
    if metric.score is None and returned is None and metric.result:
        return metric.result
    score = metric.score = returned if metric.score is None else metric.score
    if not isinstance(score, Real) or not (reaches(float(score), 0) and reaches(1, float(score))):
        raise CaseError(f"{metric.__name__} must set its score to a number from 0 to 1, and set {score!r}")
    if (success := metric.is_successful()) is None:
        success = BaseMetric.is_successful(metric)
    verdict = Verdict.NOT_APPLICABLE if success is None else Verdict.PASSED if success else Verdict.FAILED
    result = unscored(metric, verdict, metric.reason and str(metric.reason))
    result.score, result.evaluation_model = min(max(float(score), 0.0), 1.0), metric.evaluation_model
    return result


def _separate(value: Any) -> Any:
    """A copy with metrics and collections of its own. Clients and models, which may not copy, stay shared."""
    if isinstance(value, BaseMetric):
        twin = copy.copy(value)
        vars(twin).update(_separate(vars(value)))
        return twin
    if type(value) is dict:
        return {key: _separate(each) for key, each in value.items()}
    return type(value)(map(_separate, value)) if type(value) in (list, tuple, set) else value
