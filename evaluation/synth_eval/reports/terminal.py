"""A run's results on a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from synth.cli.terminal import console, print_card, print_table
from synth.cli.text import plural, printable
from synth_eval.record.run_file import RunFile
from synth_eval.record.summary import Summary
from synth_eval.reports import words
from synth_eval.results import Verdict

MOST_LISTED = 5
MOST_GROUPS = 5


def print_run(run: RunFile, listing: str | None = None) -> None:
    """`listing` is all, passing or failing. None lists the first few cases that went wrong."""
    out = console()
    with out.capture() as captured:
        _print_rows(out, run, listing)
        _print_figures(out, run)
    # The caller's stream may not take every script, and results that were paid for must not be lost to that.
    print(captured.get().encode(out.encoding, "backslashreplace").decode(out.encoding), end="")


def _print_rows(out: Console, run: RunFile, listing: str | None) -> None:
    wrong = words.went_wrong(run)
    passing = [row for row in run.rows if row.verdict is Verdict.PASSED]
    for row in {"all": run.rows, "passing": passing, "failing": wrong, None: wrong[:MOST_LISTED]}[listing]:
        verdict = "n/a" if row.verdict is Verdict.NOT_APPLICABLE else row.verdict
        card = words.card(row, 300, every_result=listing in ("all", "passing"))
        print_card(out, [(verdict, row.id + " (flaky)" * row.flaky), *card])
    if listing is None and len(wrong) > MOST_LISTED:
        print_line(out, f"And {plural(len(wrong) - MOST_LISTED, 'more case')} with a failed or errored result.", "dim")
        out.print()


def _print_figures(out: Console, run: RunFile) -> None:
    summary = run.summary
    metrics = [[words.metric_name(metric), *words.metric_figures(metric)] for metric in summary.metrics]
    print_columns(out, ["Metric", *words.METRIC_HEADINGS], metrics)
    for axis, groups in words.breakdowns(summary).items() if summary.failed else ():
        which = f" (lowest {MOST_GROUPS} of {len(groups):,})" if len(groups) > MOST_GROUPS else ""
        rows = [
            [each.name, f"{each.passed:,}", f"{each.failed:,}", words.percent(each.pass_rate), words.interval(each)]
            for each in groups[:MOST_GROUPS]
        ]
        print_columns(out, [axis.title() + which, "Passed", "Failed", "Rate", "95% CI"], rows)
    for hint in summary.hints:
        print_line(out, f"Hint: {hint}", "yellow")
    labels = [("run", run.identifier)] * bool(run.identifier) + [*run.hyperparameters.items()]
    print_line(out, ", ".join(f"{name}: {value}" for name, value in labels), "dim")
    for line in (*words.totals(run), *words.remarks(run)):
        print_line(out, line)
    print_gate(out, summary)


def print_gate(out: Console, summary: Summary) -> None:
    gate, colour = ("Passed", "green") if summary.gate_passed else ("Failed", "red")
    print_line(out, f"{gate}. {summary.gate_reason}", f"bold {colour}")


def print_columns(out: Console, headings: list[str], rows: list[list[str]]) -> None:
    if not rows:
        return
    # A column of zeros gives its room to the names.
    kept = [
        n for n, name in enumerate(headings) if name not in ("Errored", "N/A") or any(row[n] != "0" for row in rows)
    ]
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column(headings[0], overflow="fold")
    for place in kept[1:]:
        table.add_column(headings[place], justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(row[place])) for place in kept))
    print_table(out, table)
    out.print()


def print_line(out: Console, text: str, style: str = "") -> None:
    """Wrapped at words on a terminal, and whole in a log."""
    if text:
        out.print(Text(printable(text), style), soft_wrap=not out.is_terminal)
