"""A run's results on a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from synth.cli.terminal import console, print_card, say
from synth.cli.text import plural, printable
from synth.model.run import Usage
from synth_eval.images import without_images
from synth_eval.judge.checks import excerpt, in_words
from synth_eval.results import TestResult, Verdict
from synth_eval.summary import Summary, Tally
from synth_eval.test_case import LLMTestCase

MOST_LISTED = 5


def print_results(rows: Sequence[TestResult], summary: Summary, usage: Usage, listing: str | None = None) -> None:
    """`listing` is all, passing or failing. None lists the first few cases that went wrong."""
    out = console()
    with out.capture() as captured:
        _print(out, rows, summary, usage, listing)
    # The caller's stream may not take every script, and results that were paid for must not be lost to that.
    print(captured.get().encode(out.encoding, "backslashreplace").decode(out.encoding), end="")


def _print(out: Console, rows: Sequence[TestResult], summary: Summary, usage: Usage, listing: str | None) -> None:
    wrong = [row for row in rows if any(result.success is False for result in row.metrics_data)]
    listed = {"all": rows, "passing": [row for row in rows if row.success], "failing": wrong, None: wrong[:MOST_LISTED]}
    for row in listed[listing]:
        print_card(out, _card(row, summary, every_result=listing in ("all", "passing")))
    if listing is None and len(wrong) > MOST_LISTED:
        say(out, f"And {plural(len(wrong) - MOST_LISTED, 'more case')} with a failed or errored result.", "dim")
        out.print()
    out.print(_table(summary))
    out.print()
    flaky = f" Flaky, counted apart: {_counts(summary.flaky)}." if summary.flaky.total else ""
    say(out, f"{plural(summary.total, 'case')}: {_counts(summary)}.{flaky} {usage.brief()}.")
    gate, colour = ("Passed", "green") if summary.gate_passed else ("Failed", "red")
    say(out, f"{gate}. {summary.gate_reason}", f"bold {colour}")


def _card(row: TestResult, summary: Summary, *, every_result: bool) -> list[tuple[str, str | None]]:
    case = row.test_case
    texts = (
        {"input": case.input, "output": case.output}
        if isinstance(case, LLMTestCase)
        else {"opens": case.turns[0].content}
    )
    results = [
        ("", result.in_words(metric.name))
        for result, metric in zip(row.metrics_data, summary.metrics, strict=True)
        if every_result or result.success is False
    ]
    shown = [(label, excerpt(without_images(text), 300)) for label, text in texts.items()]
    return [(row.verdict.replace("_", " "), row.name), *shown, *results]


def _table(summary: Summary) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Metric", overflow="fold")
    for heading in ("Passed", "Failed", "Errored", "N/A", "Mean", "Over"):
        table.add_column(heading, justify="right", no_wrap=True)
    for metric in summary.metrics:
        table.add_row(
            Text(printable(metric.name + (" (flaky)" if metric.flaky else ""))),
            *(f"{getattr(metric, verdict):,}" for verdict in Verdict),
            "-" if metric.mean is None else f"{metric.mean:.2f}",
            f"{metric.scored:,} of {metric.total:,}",
        )
    return table


def _counts(tally: Tally) -> str:
    counts = [f"{count:,} {in_words(verdict).lower()}" for verdict in Verdict if (count := getattr(tally, verdict))]
    return ", ".join(counts) or "none"
