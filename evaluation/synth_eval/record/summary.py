"""Counts and rates. What could not be judged, or needed no judging, is counted and never averaged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from synth_eval.record.blame import Blame
from synth_eval.record.gates import Gate, Gates, checked_gates, faults_of, pass_rate
from synth_eval.record.intervals import rate_interval
from synth_eval.record.rows import Result, Row
from synth_eval.results import Verdict, worst

# With fewer rows than this, all passing or all failing says little about a metric.
ENOUGH_FOR_A_HINT = 5
_OVERLAPPING = (
    ("contextual_precision", "contextual_relevancy", "evidence_rank"),
    ("contextual_recall", "evidence_recall"),
    ("faithfulness", "hallucination"),
)

Outcome = tuple[str | None, Verdict]
"""A verdict, and the document that its row came from."""


class _Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Tally(_Shape):
    passed: int
    failed: int
    errored: int
    not_applicable: int
    pass_rate: float | None
    """Passed out of passed and failed."""
    interval: tuple[float, float] | None = None
    """Of the pass rate: 95%, clustered by source document."""

    @classmethod
    def of(cls, outcomes: Iterable[Outcome], **more: object) -> Self:
        found = Counter(outcomes)
        counts = Counter(dict.fromkeys(Verdict, 0))
        for (_, verdict), count in found.items():
            counts[verdict] += count
        clusters = []
        for document in dict.fromkeys(document for document, _ in found):
            passed, failed = found[document, Verdict.PASSED], found[document, Verdict.FAILED]
            if document is None:  # each stands alone
                clusters += [(1, 1)] * passed + [(0, 1)] * failed
            elif passed + failed:
                clusters.append((passed, passed + failed))
        rate = {"pass_rate": pass_rate(counts), "interval": rate_interval(clusters)}
        return cls.model_validate({**{str(verdict): count for verdict, count in counts.items()}, **rate, **more})

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errored + self.not_applicable


class Group(Tally):
    name: str


class MetricSummary(Group):
    category: str = "custom"
    threshold: float | None
    """None too if the rows differ in it."""
    flaky: bool
    mean: float | None
    scored: int
    """How many scores the mean is over."""
    spread: float | None = None
    """In a repeated run, the mean over cases of the highest score less the lowest."""
    flipped: int = 0
    """In a repeated run, the cases that it both passed and failed."""


class Summary(Tally):
    flaky: Tally
    """Cases marked flaky, which are in no other count of cases and never decide the gate."""
    metrics: list[MetricSummary]
    categories: list[Group] = Field(default_factory=list)
    """Cases, each judged by the metrics of one category alone."""
    evolutions: list[Group] = Field(default_factory=list)
    documents: list[Group] = Field(default_factory=list)
    blame: dict[Blame, int] = Field(default_factory=dict)
    flipped: int = 0
    """In a repeated run, the cases that both passed and failed."""
    left_out: dict[str, int] = Field(default_factory=dict)
    """Goldens that were not run, by their review status."""
    hints: list[str] = Field(default_factory=list)
    gates: list[Gate] = Field(default_factory=list)
    gate_passed: bool
    gate_reason: str


def summary_of(
    rows: Sequence[Row], gates: Gates, left_out: Mapping[str, int] | None = None, *, stopped: bool = False
) -> Summary:
    deciding = [row for row in rows if not row.flaky]
    overall = Tally.of((row.document, row.verdict) for row in deciding)
    by_metric: defaultdict[str, list[tuple[Row, Result]]] = defaultdict(list)
    for row in rows:
        for result in row.metrics:
            by_metric[result.name].append((row, result))
    metrics = [_of_metric(name, pairs) for name, pairs in by_metric.items()]
    checked = checked_gates(deciding, gates)
    faults = list(faults_of(deciding, checked, ignore_errors=gates.ignore_errors))
    if stopped:
        faults = ["The run stopped early."]
    evolved = deciding if any(row.evolutions or row.evidence for row in deciding) else []
    return Summary(
        **overall.model_dump(),
        flaky=Tally.of((row.document, row.verdict) for row in rows if row.flaky),
        metrics=metrics,
        categories=_groups(pair for row in deciding for pair in _by_category(row)),
        evolutions=_groups(
            (name, (row.document, row.verdict)) for row in evolved for name in {*row.evolutions} or ["direct"]
        ),
        documents=_groups((row.document, (row.document, row.verdict)) for row in deciding if row.document),
        blame=Counter(row.blame for row in deciding if row.blame),
        flipped=sum(row.flipped for row in deciding if row.repeats),
        left_out=dict(left_out or {}),
        hints=[] if stopped else list(_hints(metrics)),
        gates=checked,
        gate_passed=not faults,
        gate_reason=" ".join(faults) or ("The pass rate is high enough." if overall.failed else "No case failed."),
    )


def _of_metric(name: str, pairs: Sequence[tuple[Row, Result]]) -> MetricSummary:
    results = [result for _, result in pairs]
    scores = [result.score for result in results if result.score is not None]
    repeats = [result.repeats for result in results if result.repeats]
    spreads = [each.spread for each in repeats if each.spread is not None]
    thresholds = {result.threshold for result in results}
    return MetricSummary.of(
        ((row.document, result.verdict) for row, result in pairs),
        name=name,
        category=results[0].category,
        threshold=thresholds.pop() if len(thresholds) == 1 else None,
        flaky=any(result.flaky for result in results),
        mean=fmean(scores) if scores else None,
        scored=len(scores),
        spread=fmean(spreads) if spreads else None,
        flipped=sum(each.flipped for each in repeats),
    )


def _by_category(row: Row) -> Iterator[tuple[str, Outcome]]:
    for category in {result.category for result in row.metrics if not result.flaky}:
        verdict = worst(result.verdict for result in row.metrics if result.category == category and not result.flaky)
        yield category, (row.document, verdict)


def _groups(named: Iterable[tuple[str, Outcome]]) -> list[Group]:
    found: defaultdict[str, list[Outcome]] = defaultdict(list)
    for name, outcome in named:
        found[name].append(outcome)
    return [Group.of(found[name], name=name) for name in sorted(found)]


def _hints(metrics: Sequence[MetricSummary]) -> Iterator[str]:
    telling = [metric for metric in metrics if metric.passed + metric.failed >= ENOUGH_FOR_A_HINT]
    if names := ", ".join(metric.name for metric in telling if not metric.failed):
        yield f"Every row passed {names}. Such a metric tells nothing apart: tighten it or drop it."
    if names := ", ".join(metric.name for metric in telling if not metric.passed):
        yield f"Every row failed {names}. Such a metric may be miswired: check its fields, threshold and reasons."
    for alike in _OVERLAPPING:
        if len(used := [metric.name for metric in metrics if metric.name in alike]) > 1:
            yield f"{' and '.join(used)} overlap, so one of them may be enough."
