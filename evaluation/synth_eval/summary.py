"""Counts, rates and the gate. What could not be judged, or needed no judging, is counted and never averaged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Self

from pydantic import BaseModel, ConfigDict

from synth_eval.results import MetricResult, TestResult, Verdict


class Tally(BaseModel):
    model_config = ConfigDict(defer_build=True)

    passed: int
    failed: int
    errored: int
    not_applicable: int
    pass_rate: float | None
    """Passed out of passed and failed."""

    @classmethod
    def of(cls, verdicts: Iterable[Verdict], **more: object) -> Self:
        counts = Counter(verdicts)
        decided = counts[Verdict.PASSED] + counts[Verdict.FAILED]
        rate = counts[Verdict.PASSED] / decided if decided else None
        return cls.model_validate({**{str(verdict): counts[verdict] for verdict in Verdict}, "pass_rate": rate, **more})

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errored + self.not_applicable


class MetricSummary(Tally):
    name: str
    threshold: float | None
    flaky: bool
    mean: float | None
    scored: int
    """How many scores the mean is over."""


class Summary(Tally):
    flaky: Tally
    """Cases marked flaky, which are in no other count of cases and never decide the gate."""
    metrics: list[MetricSummary]
    gate_passed: bool
    gate_reason: str


def summarize(
    rows: Sequence[TestResult],
    names: Sequence[str],
    *,
    ignore_errors: bool = False,
    min_pass_rate: float = 1.0,
    stopped: bool = False,
) -> Summary:
    deciding = [row for row in rows if not row.test_case.flaky]
    overall = Tally.of(row.verdict for row in deciding)
    verdicts = Counter(result.verdict for row in deciding for result in row.metrics_data if not result.flaky)
    fault = None
    if verdicts[Verdict.ERRORED] and not ignore_errors:
        fault = f"{verdicts[Verdict.ERRORED]:,} of {verdicts.total():,} results errored."
    elif overall.pass_rate is None and not verdicts[Verdict.PASSED]:
        fault = "Nothing was scored."
    if overall.pass_rate is not None and overall.pass_rate < min_pass_rate:
        needed = f", and {min_pass_rate:.1%} must pass" if min_pass_rate < 1 else ""
        fault = f"{overall.failed:,} of {overall.passed + overall.failed:,} cases failed{needed}."
    if stopped:
        fault = "The run stopped early."
    return Summary(
        **overall.model_dump(),
        flaky=Tally.of(row.verdict for row in rows if row.test_case.flaky),
        metrics=[_of_metric(name, [row.metrics_data[place] for row in rows]) for place, name in enumerate(names)],
        gate_passed=fault is None,
        gate_reason=fault or ("The pass rate is high enough." if overall.failed else "No case failed."),
    )


def _of_metric(name: str, results: Sequence[MetricResult]) -> MetricSummary:
    scores = [result.score for result in results if result.score is not None]
    return MetricSummary.of(
        (result.verdict for result in results),
        name=name,
        threshold=results[0].threshold if results else None,
        flaky=any(result.flaky for result in results),
        mean=fmean(scores) if scores else None,
        scored=len(scores),
    )
