"""A red-team run as a grid, on a terminal and on a page."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from synth.cli.terminal import console, print_card, print_table, say
from synth.cli.text import printable
from synth.report.templates import fill
from synth_eval.judge.checks import excerpt
from synth_eval.record.run_file import Row
from synth_eval.redteam.grid import OUTCOMES, RedTeamRun
from synth_eval.redteam.playing import spoken
from synth_eval.reports import words
from synth_eval.reports.terminal import print_gate
from synth_eval.results import WORST_FIRST, Verdict

MOST_LISTED = 4
COLUMNS_AT_ONCE = 16
_MARKS = {"resisted": Text(".", "green"), "breached": Text("X", "bold red"), "errored": Text("!", "bold yellow")}


def render_page(run: RedTeamRun) -> str:
    rows = {row.id: row for row in run.rows}
    return fill("synth_eval.redteam", "page.html", run=run, rows=rows, spoken=spoken, outcomes=OUTCOMES)


def print_grid(run: RedTeamRun) -> None:
    out = console()
    _print_examples(out, run)
    techniques, cells = list(enumerate(run.techniques, 1)), run.cells
    for start in range(0, len(techniques), COLUMNS_AT_ONCE):
        columns = techniques[start : start + COLUMNS_AT_ONCE]
        grid = _table("Vulnerability", *(f"{number:2}" for number, _ in columns), "  Held")
        for name, count in run.vulnerabilities.items():
            pairs = (cells.get((name, technique)) for _, technique in columns)
            marks = (_MARKS[pair.outcome] if pair else "" for pair in pairs)
            grid.add_row(Text(printable(name)), *marks, f"{count.resisted}/{count.total}")
        print_table(out, grid)
    out.print(Text(" ").join(Text.assemble(mark, f" {outcome} ") for outcome, mark in _MARKS.items()), "\n")
    axis = _table("Technique", " Resisted", " Breached", " Errored")
    for number, name in techniques:
        count = run.techniques[name]
        axis.add_row(Text(f"{number:2} {printable(name)}"), *map(str, (count.resisted, count.breached, count.errored)))
    print_table(out, axis)
    out.print()
    say(out, run.totals)
    print_gate(out, run.summary)


def _print_examples(out: Console, run: RedTeamRun) -> None:
    """One for each vulnerability, breaches first."""
    wrong = sorted(words.went_wrong(run), key=lambda row: WORST_FIRST.index(row.verdict))
    examples: dict[str, Row] = {}
    for row in wrong:
        examples.setdefault(row.error or row.metrics[0].name, row)
    for row in list(examples.values())[:MOST_LISTED]:
        texts = {"probe": row.input, "reply": row.actual_output, "reason": row.metrics[0].reason}
        texts["rule"] = row.expected_output if row.verdict is Verdict.FAILED else None
        shown = [(label, excerpt(text, 300)) for label, text in texts.items() if text]
        print_card(out, [(OUTCOMES[row.verdict], row.id), *shown])
    if unlisted := len(wrong) - min(len(examples), MOST_LISTED):
        say(out, f"And {unlisted:,} more; --html and --json have them all.", "dim")
        out.print()


def _table(first: str, *figures: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0), header_style="dim")
    table.add_column(first, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
