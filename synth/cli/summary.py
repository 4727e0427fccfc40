"""What `synth generate` says when it ends."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from synth.cli.terminal import console, places, print_card, say
from synth.cli.text import plural
from synth.model.golden import AnyGolden, Golden
from synth.model.run import Estimate, Summary, Usage

SAMPLES = 3
DOCUMENTS_SHOWN = 8


def print_summary(summary: Summary, added: list[AnyGolden], output: Path, seconds: float, *, stopped: bool) -> None:
    out = console()
    whole = summary.written >= summary.requested
    say(out)
    for golden in list({golden.kind: golden for golden in reversed(added)}.values())[:SAMPLES]:
        source = f"{places(golden.evidence) or golden.source_file or 'not grounded'} ({golden.kind})"
        labels = ("Question", "Answer") if isinstance(golden, Golden) else ("Scenario", "Outcome")
        print_card(out, [*zip(labels, (golden.question, golden.answer), strict=True), ("Source", source)])
    held = plural(summary.written, "golden") if whole else f"{summary.written} of {plural(summary.requested, 'golden')}"
    say(out, f"{output} holds {held} ({summary.added:,} new).", "bold green" if whole else "bold yellow")
    usage = summary.usage
    cached = f", {usage.cached_calls:,} more from the cache" if usage.cached_calls else ""
    tokens = plural(usage.prompt_tokens + usage.completion_tokens, "token")
    print_card(
        out,
        [
            ("Kinds", _counts(summary.kinds.items())),
            ("Rejected", summary.reasons_in_words()),
            ("Skipped", plural(len(summary.skipped), "file") + ", named above" if summary.skipped else None),
            ("Used", f"{usage.brief()}, {tokens}, {seconds:,.0f} s{cached}"),
            *(("Note", note) for note in summary.notes),
        ],
    )
    if stopped:
        return
    if summary.rejected or not whole:
        say(out, f"Next, see what was dropped and why: synth rejected {shlex.quote(str(output))}")
    if whole:
        say(out, f"For more goldens, run the same command with a larger -n, such as -n {summary.written * 2}.")
    else:
        say(out, "To get the rest, add documents, or try a stronger --model or another --seed.")


def print_estimate(estimate: Estimate, output: Path) -> None:
    out = console()
    documents = list(estimate.documents.items())
    say(out, f"Would add {plural(estimate.planned, 'golden')} to the {estimate.written:,} in {output}.", "bold")
    more = f", and {len(documents) - DOCUMENTS_SHOWN:,} more" if documents[DOCUMENTS_SHOWN:] else ""
    is_short = estimate.written + estimate.planned < estimate.requested
    print_card(
        out,
        [
            ("Kinds", _counts(estimate.kinds.items())),
            ("From", _counts(documents[:DOCUMENTS_SHOWN]) + more),
            ("If all pass", _in_words(estimate.estimate)),
            (f"If {estimate.rejection_rate:.0%} fail", _in_words(estimate.with_rejections)),
            ("Note", "A model's hidden reasoning is not counted." if estimate.estimate.cost_usd != 0 else None),
            ("Note", "More would mean asking about the same sentences twice." if is_short else None),
            *(("Note", note) for note in estimate.notes),
        ],
    )


def _in_words(usage: Usage) -> str:
    return f"about {usage.brief()}; {usage.prompt_tokens:,} tokens read, {usage.completion_tokens:,} written"


def _counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts)
