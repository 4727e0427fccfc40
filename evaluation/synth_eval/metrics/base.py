"""The interface of a metric, as DeepEval has it. A user's own metric starts here."""

import asyncio
import math
from typing import Any

from synth.errors import SynthError
from synth_eval.masking import masked_error
from synth_eval.results import MetricResult, Verdict

# Float arithmetic must not put a score that equals its threshold just under it.
_TOLERANCE = 1e-9


def reaches(score: float, threshold: float) -> bool:
    return score >= threshold or math.isclose(score, threshold, abs_tol=_TOLERANCE)


class BaseMetric:
    """Write `measure` or `a_measure` to set `score`, with `success` or a `threshold`. Name it by `name`."""

    threshold: float | None = None
    score: float | None = None
    score_breakdown: Any = None
    reason: str | None = None
    success: bool | None = None
    error: str | None = None
    evaluation_cost: float | None = None
    evaluation_model: str | None = None
    strict_mode: bool = False
    flaky: bool = False
    result: MetricResult | None = None
    """All that a built-in metric found in its last `measure`."""

    @property
    def __name__(self) -> str:
        return str(getattr(self, "name", None) or type(self).__name__)

    def measure(self, test_case: Any, *args: Any, **options: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a measure method")

    async def a_measure(self, test_case: Any, *args: Any, **options: Any) -> Any:
        return await asyncio.to_thread(self.measure, test_case)

    def is_successful(self) -> bool | None:
        """None for a score that has no threshold."""
        if self.error is not None or self.score is None:
            return False
        if self.success is None and self.threshold is not None:
            return reaches(self.score, self.threshold)
        return self.success


class BaseConversationalMetric(BaseMetric):
    """As `BaseMetric`, for a `ConversationalTestCase`."""


def unscored(metric: BaseMetric, verdict: Verdict, reason: str | None) -> MetricResult:
    return MetricResult(
        name=metric.__name__,
        verdict=verdict,
        reason=reason,
        threshold=metric.threshold,
        strict_mode=metric.strict_mode,
        flaky=metric.flaky,
    )


def errored(metric: BaseMetric, error: Exception) -> MetricResult:
    cause = str(error) if isinstance(error, SynthError) else masked_error(f"{type(error).__name__}: {error}")
    result = unscored(metric, Verdict.ERRORED, cause)
    result.exception = error
    return result
