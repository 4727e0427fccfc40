"""A calibration on a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from synth.cli.terminal import console, print_card, print_table, say
from synth.cli.text import plural, printable
from synth_eval.calibration.agreement import LEAST_OF_EACH, Estimate
from synth_eval.calibration.report import Calibration
from synth_eval.images import without_images
from synth_eval.judge.checks import excerpt
from synth_eval.results import Verdict

MOST_LISTED = 5


def print_calibration(found: Calibration, *, takes_max_rate: bool) -> None:
    out = console()
    for row in found.disagreements[:MOST_LISTED]:
        verdicts = f"People {row.label} it; the judge {row.verdict} it with {row.score:.2f}."
        texts = {"input": row.input, "output": row.output, "reason": row.reason or ""}
        shown = [(label, excerpt(without_images(text), 300)) for label, text in texts.items()]
        print_card(out, [("row", f"{row.id}: {verdicts}"), *shown])
    if len(found.disagreements) > MOST_LISTED:
        say(out, f"And {plural(len(found.disagreements) - MOST_LISTED, 'more disagreement')}; --json lists all.", "dim")
        out.print()
    say(out, f"{found.metric} at threshold {found.threshold:g}, on {plural(found.rows, 'scored row')}", "bold")
    if found.balanced_accuracy:
        _print_figures(out, found)
        _print_advice(out, found, takes_max_rate)
    else:
        say(out, "No agreement can be given: the scored rows must include one that people passed and one they failed.")
    for verdict in (Verdict.ERRORED, Verdict.NOT_APPLICABLE):
        if rows := [row for row in found.unscored if row.verdict is verdict]:
            failed = sum(row.label is Verdict.FAILED for row in rows)
            first = f"First, {rows[0].id}: {excerpt(rows[0].reason or '', 200)}"
            say(out, f"Counted apart: {len(rows):,} {verdict.replace('_', ' ')} (people failed {failed:,}). {first}")
    if found.unlabelled:
        say(out, f"Not judged: {plural(found.unlabelled, 'row')} with no label.")
    say(out, f"{found.usage.brief()}.", "dim")


def _print_figures(out: Console, found: Calibration) -> None:
    table = _table("", "Value (95% interval)", "Rows")
    table.add_row("Balanced accuracy", _ranged(found.balanced_accuracy))
    table.add_row("Cohen's kappa", _ranged(found.kappa))
    passes, fails = found.both_pass + found.false_fails, found.both_fail + found.false_passes
    table.add_row("People's passes kept", _ranged(found.passes_kept), f"{found.both_pass:,} of {passes:,}")
    table.add_row("People's fails caught", _ranged(found.fails_caught), f"{found.both_fail:,} of {fails:,}")
    print_table(out, table)
    out.print()
    if found.groups:
        table = _table("Group", "Rows", "Balanced accuracy", "Kappa")
        for name, each in found.groups.items():
            table.add_row(Text(printable(name)), f"{each.rows:,}", _ranged(each.balanced_accuracy), _ranged(each.kappa))
        print_table(out, table)
        out.print()


def _print_advice(out: Console, found: Calibration, takes_max_rate: bool) -> None:
    if found.balanced_accuracy and found.balanced_accuracy.high < 0.5:
        say(out, "This is worse than chance. If the labels are the other way round, give --pass-label.", "yellow")
    if not (best := found.best_threshold):
        say(out, f"Choosing a threshold takes {LEAST_OF_EACH} scored rows that people passed, and as many they failed.")
        return
    table = _table(f"Best threshold: {best.threshold.value:g}", f"({best.threshold.low:g} to {best.threshold.high:g})")
    table.add_row("On the rows that chose it", f"{best.fitted:.2f}, which flatters it")
    table.add_row("On held-out rows", _ranged(best.held_out))
    table.add_row(f"Gain over {found.threshold:g}", _ranged(best.gain))
    print_table(out, table)
    out.print()
    value = best.threshold.value
    if best.recommended:
        setting = f"max_rate={round(1 - value, 9):g}" if takes_max_rate else f"threshold={value:g}"
        say(out, f"Use {setting}: its gain in balanced accuracy is beyond noise.", "bold")
    elif best.held_out.low <= 0.5:
        say(out, "At no threshold do these rows show the judge to be better than chance.", "bold yellow")
    else:
        say(out, f"Keep the threshold at {found.threshold:g}: these rows show no other to be better.", "bold")


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _ranged(estimate: Estimate | None) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})" if estimate else "-"
