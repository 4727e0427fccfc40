"""What scoring gives: findings, a score, a verdict for each metric, and one for the case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from synth.model.run import Usage
from synth_eval.test_case import Case, ConversationalTestCase


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERRORED = "errored"
    NOT_APPLICABLE = "not_applicable"


WORST_FIRST = (Verdict.FAILED, Verdict.ERRORED, Verdict.PASSED, Verdict.NOT_APPLICABLE)
CREDIT = {Verdict.PASSED: 1.0, Verdict.FAILED: 0.0}


@dataclass(frozen=True, slots=True)
class About:
    """The metric that gave a result."""

    label: str
    key: str
    """Empty for a user's own."""
    category: str
    definition: str


@dataclass(frozen=True, slots=True)
class Finding:
    """One claim, chunk, turn or call, and what was made of it."""

    place: str
    text: str
    label: str
    credit: float | None
    """From 0 to 1. None leaves it out of the score."""


@dataclass(frozen=True, slots=True)
class Score:
    value: float | None
    """None when there was nothing to judge."""
    reason: str
    findings: Sequence[Finding] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


def not_applicable(reason: str) -> Score:
    return Score(None, reason)


@dataclass(slots=True, kw_only=True)
class MetricResult:
    name: str
    verdict: Verdict
    score: float | None = None
    threshold: float | None = None
    reason: str | None = None
    findings: Sequence[Finding] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    """What is particular to the metric, such as `rate`, the steps followed or the path taken."""
    strict_mode: bool = False
    flaky: bool = False
    evaluation_model: str | None = None
    usage: Usage = field(default_factory=Usage)
    exception: Exception | None = field(default=None, repr=False, compare=False)
    about: About | None = field(default=None, repr=False, compare=False)
    """Set by the runner."""

    @property
    def success(self) -> bool | None:
        return None if self.verdict is Verdict.NOT_APPLICABLE else self.verdict is Verdict.PASSED

    @property
    def error(self) -> str | None:
        return self.reason if self.verdict is Verdict.ERRORED else None

    @property
    def evaluation_cost(self) -> float | None:
        """In USD, or None if the judge has no known price."""
        return self.usage.cost_usd

    @property
    def rate(self) -> float | None:
        """1 minus the score, for the metrics that take `max_rate`."""
        return self.details.get("rate")

    def in_words(self, name: str | None = None) -> str:
        threshold = "" if self.threshold is None else f", threshold {self.threshold:g}"
        score = "none" if self.score is None else f"{self.score:.4g}"
        outcome = f"{name or self.name} {self.verdict.replace('_', ' ')} (score {score}{threshold})"
        return f"{outcome}: {self.reason}" if self.reason else outcome


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=WORST_FIRST.index, default=Verdict.NOT_APPLICABLE)


@dataclass(slots=True)
class TestResult:
    """The case's own fields, such as `input` and `turns`, can be read from it too."""

    __test__ = False

    index: int
    test_case: Case
    metrics_data: list[MetricResult]

    @property
    def name(self) -> str:
        return self.test_case.name or self.test_case.id or f"test_case_{self.index}"

    @property
    def verdict(self) -> Verdict:
        return worst(result.verdict for result in self.metrics_data if not result.flaky)

    @property
    def success(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def conversational(self) -> bool:
        return isinstance(self.test_case, ConversationalTestCase)

    def __getattr__(self, name: str) -> Any:
        if not any(name in shape.model_fields for shape in Case.__args__):
            raise AttributeError(f"a test result has no attribute '{name}'")
        return getattr(self.test_case, name, None)
