"""What a run must reach, and why it did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, ConfigDict, Field

from synth_eval.metrics.parameters import Share
from synth_eval.record.rows import Row
from synth_eval.results import Verdict


class Gates(BaseModel):
    """What a run must reach."""

    model_config = ConfigDict(defer_build=True)

    min_pass_rate: Share | None = None
    """Of whole cases. With None, every result must pass, but for those of a metric with a gate of its own."""
    metrics: dict[str, Share] = Field(default_factory=dict)
    """The least pass rate of single metrics, by name."""
    ignore_errors: bool = False


class Gate(BaseModel):
    model_config = ConfigDict(defer_build=True)

    metric: str | None
    """None for the gate on whole cases."""
    min_pass_rate: float
    pass_rate: float | None
    passed: bool


def pass_rate(counts: Counter[Verdict]) -> float | None:
    decided = counts[Verdict.PASSED] + counts[Verdict.FAILED]
    return counts[Verdict.PASSED] / decided if decided else None


def checked_gates(rows: Sequence[Row], gates: Gates) -> list[Gate]:
    """Those that were set, and those that follow from the rule that all else must pass. No row may be flaky."""
    by_metric: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    ungated: dict[str, None] = {}
    for result in (result for row in rows for result in row.metrics):
        by_metric[result.name][result.verdict] += 1
        if not result.flaky and result.name not in gates.metrics:
            ungated[result.name] = None
    overall = pass_rate(Counter(row.verdict for row in rows))
    own = [_gate(name, least, pass_rate(by_metric[name])) for name, least in gates.metrics.items()]
    if gates.min_pass_rate is not None:
        return [_gate(None, gates.min_pass_rate, overall), *own]
    implied = [_gate(name, 1, pass_rate(by_metric[name])) for name in ungated] if own else [_gate(None, 1, overall)]
    return [*own, *(gate for gate in implied if gate.pass_rate is not None)]


def _gate(metric: str | None, least: float, rate: float | None) -> Gate:
    return Gate(metric=metric, min_pass_rate=least, pass_rate=rate, passed=rate is not None and rate >= least)


def faults_of(rows: Sequence[Row], gates: Sequence[Gate], *, ignore_errors: bool) -> Iterator[str]:
    """Each reason why the run fails."""
    cases = Counter(row.verdict for row in rows)
    passed, failed = cases[Verdict.PASSED], cases[Verdict.FAILED]
    missed = [gate for gate in gates if not gate.passed]
    for gate in missed:
        if gate.metric:
            found = "gave no verdict" if gate.pass_rate is None else f"passed {gate.pass_rate:.1%}"
            yield f"{gate.metric} {found}, and must pass {gate.min_pass_rate:.1%}."
        elif failed:
            needed = f", and {gate.min_pass_rate:.1%} must pass" if gate.min_pass_rate < 1 else ""
            yield f"{failed:,} of {passed + failed:,} cases failed{needed}."
    results = Counter(
        verdict
        for row in rows
        for result in row.metrics
        if not result.flaky
        for verdict in (result.repeats.verdicts if result.repeats else (result.verdict,))
    )
    if results[Verdict.ERRORED] and not ignore_errors:
        yield f"{results[Verdict.ERRORED]:,} of {results.total():,} results errored."
    elif not (failed or results[Verdict.PASSED]):
        yield "Nothing was scored."
    elif any(gate.metric is None and gate.pass_rate is None for gate in missed):
        yield "No case was scored in full, so there is no pass rate to hold against the gate."
