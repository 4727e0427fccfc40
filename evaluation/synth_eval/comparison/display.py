"""A comparison on a terminal."""

from synth.cli.terminal import console, print_card
from synth.cli.text import plural
from synth_eval.comparison.shapes import Comparison, Difference, Flip
from synth_eval.images import without_images
from synth_eval.judge.checks import excerpt
from synth_eval.reports.terminal import MOST_LISTED, print_columns, print_line
from synth_eval.reports.words import fault, percent
from synth_eval.results import Verdict

_COLOURS = {"regression": "red", "too_small": "yellow"}
_CHANGES = {"regression": "worse", "improvement": "better", "too_small": "unsure", "no_change": "same"}


def print_comparison(found: Comparison) -> None:
    out = console()
    worse = [flip for flip in found.flips if flip.worse or flip.after is Verdict.ERRORED]
    for flip in worse[:MOST_LISTED]:
        print_card(out, _card(flip))
    headings = ["Figure", "Pairs", "Before", "After", "Points", "Interval", ""]
    print_columns(out, headings, list(map(_cells, found.differences)))
    for name, (old, new) in found.hyperparameters.items():
        print_line(out, f"{name}: {old} -> {new}", "dim")
    for note in found.notes:
        print_line(out, note)
    source = f" from {plural(found.documents, 'document')}" if found.documents else ""
    rest = " --json lists them all." if len(found.flips) > len(worse[:MOST_LISTED]) else ""
    flipped = f"{len(worse):,} got worse, {len(found.flips) - len(worse):,} got better."
    print_line(out, f"{plural(found.pairs, 'golden')}{source}: {flipped}{rest}")
    print_line(out, found.reason, f"bold {_COLOURS.get(found.verdict, 'green')}")


def _card(flip: Flip) -> list[tuple[str, str | None]]:
    return [
        ("flipped", f"{flip.id}: {', '.join(flip.worse) + ' now failed' if flip.worse else 'now errored'}"),
        ("input", excerpt(without_images(flip.input), 300)),
        ("reason", flip.reason and excerpt(flip.reason, 600)),
        ("at fault", flip.blame and fault(flip.blame)),
    ]


def _cells(each: Difference) -> list[str]:
    rate = each.measure == "pass_rate"
    low, high = (f"{100 * end:+.0f}" for end in each.interval)
    return [
        each.name if rate else f"{each.name} (mean)",
        f"{each.pairs:,}",
        *(percent(value) if rate else f"{value:.2f}" for value in (each.before, each.after)),
        f"{100 * each.difference:+.0f}",
        f"{low} to {high}",
        _CHANGES[each.change] if each.decides else "",
    ]
