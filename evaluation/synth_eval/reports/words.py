"""What every report says, before it is escaped for one."""

from collections.abc import Iterator

from synth.cli.text import plural
from synth_eval.images import without_images
from synth_eval.judge.checks import excerpt
from synth_eval.record.run_file import Result, Row, RunFile
from synth_eval.record.summary import Group, MetricSummary, Summary, Tally
from synth_eval.results import Verdict

WRONG = (Verdict.FAILED, Verdict.ERRORED)
METRIC_HEADINGS = ("Passed", "Failed", "Errored", "N/A", "Rate", "95% CI", "Mean", "Over")


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "-"
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def interval(tally: Tally) -> str:
    return f"{100 * tally.interval[0]:.0f}-{tally.interval[1]:.0%}" if tally.interval else "-"


def counts(tally: Tally) -> str:
    found = [f"{count:,} {verdict.replace('_', ' ')}" for verdict in Verdict if (count := getattr(tally, verdict))]
    return ", ".join(found) or "none"


def title(run: RunFile) -> str:
    return run.identifier or run.dataset or "Evaluation"


def term(run: RunFile, usual: str) -> str:
    return run.TERMS.get(usual, usual)


def labels(run: RunFile) -> list[tuple[str, str]]:
    """What was run, on what, and how."""
    own = {"dataset": run.identifier and run.dataset, "app": run.app, "judge": run.judge}
    own["repeats"] = str(run.repeat) if run.repeat > 1 else None
    given = [(name, value) for name, value in own.items() if value]
    return given + [(name, str(value)) for name, value in run.hyperparameters.items()]


def totals(run: RunFile) -> Iterator[str]:
    summary = run.summary
    cached = f" ({run.usage.cached_calls:,} more from the cache)" if run.usage.cached_calls else ""
    cases = plural(summary.total, term(run, "case"))
    cost = "cost unknown" if run.usage.cost_usd is None else f"${run.usage.cost_usd:.4f}"
    yield f"{cases}: {counts(summary)}. {plural(run.usage.calls, 'call')}{cached}, {cost}."
    if summary.pass_rate is not None:
        yield f"Pass rate {percent(summary.pass_rate)} (95% interval {interval(summary)})."


def remarks(run: RunFile) -> Iterator[str]:
    summary = run.summary
    if summary.blame:
        yield f"At fault: {', '.join(f'{fault(side)} in {count:,}' for side, count in summary.blame.items())}."
    if run.repeat > 1:
        spreads = ", ".join(f"{each.name} {each.spread:.2f}" for each in summary.metrics if each.spread)
        spread = f" Mean spread of scores: {spreads}." if spreads else ""
        yield f"Over {run.repeat} repeats, {plural(summary.flipped, 'verdict')} flipped.{spread}"
    if summary.flaky.total:
        yield f"Flaky, counted apart: {counts(summary.flaky)}."
    if left_out := [f"{count:,} {status}" for status, count in summary.left_out.items() if count]:
        yield f"Left out: {', '.join(left_out)}."


def fault(side: str) -> str:
    return "the answer" if side == "answer" else side


def metric_name(metric: MetricSummary) -> str:
    return metric.name + " (flaky)" * metric.flaky


def metric_figures(metric: MetricSummary) -> list[str]:
    mean = "-" if metric.mean is None else f"{metric.mean:.2f}"
    found = [f"{getattr(metric, verdict):,}" for verdict in Verdict]
    return [*found, percent(metric.pass_rate), interval(metric), mean, f"{metric.scored:,} of {metric.total:,}"]


def breakdowns(summary: Summary) -> dict[str, list[Group]]:
    """Those that tell rows apart, with the lowest pass rate first."""
    every = {"category": summary.categories, "evolution": summary.evolutions, "document": summary.documents}
    return {
        axis: sorted(groups, key=lambda group: (group.pass_rate is None, group.pass_rate, -group.failed))
        for axis, groups in every.items()
        if len(groups) > 1
    }


def went_wrong(run: RunFile) -> list[Row]:
    """Those that decide the gate come first."""
    found = [row for row in run.rows if row.verdict in WRONG or any(each.verdict in WRONG for each in row.metrics)]
    return sorted(found, key=lambda row: row.flaky or row.verdict not in WRONG)


def outcome(result: Result) -> str:
    figures = [] if result.score is None else [f"score {result.score:.4g}"]
    figures += [f"threshold {result.threshold:g}"] if figures and result.threshold is not None else []
    figures += ["flaky"] * result.flaky + ["flipped"] * bool(result.repeats and result.repeats.flipped)
    said = f"{result.name} {result.verdict.replace('_', ' ')}" + (f" ({', '.join(figures)})" if figures else "")
    return f"{said}: {result.reason}" if result.reason else said


def card(row: Row, width: int, *, every_result: bool = False) -> list[tuple[str, str]]:
    """A row as labelled texts of about `width` characters at most."""
    replies = [turn.content for turn in row.turns or () if turn.role == "assistant"]
    output = replies[-1] if replies else row.actual_output
    texts = [("input", row.input), ("output", output if output is None or output.strip() else "(blank)")]
    texts += [("expected", row.expected_output), ("error", row.error)]
    shown = [each for each in row.metrics if (every_result or each.verdict in WRONG) and not row.error]
    texts += [("reason", outcome(each)) for each in shown]
    texts.append(("at fault", row.blame and fault(row.blame)))
    return [
        (label, excerpt(without_images(text), width * (2 if label in ("reason", "error") else 1)))
        for label, text in texts
        if text
    ]
