"""What `synth generate` says when it ends."""

import shlex
from pathlib import Path

from synth.cli.terminal import console, places, print_card, say
from synth.cli.text import plural
from synth.model.golden import Golden
from synth.model.run import Summary

SAMPLES = 3


def print_summary(summary: Summary, added: list[Golden], output: Path, seconds: float, *, stopped: bool) -> None:
    out = console()
    whole = summary.written >= summary.requested
    say(out)
    for golden in list({golden.kind: golden for golden in reversed(added)}.values())[:SAMPLES]:
        source = f"{places(golden.evidence)} ({golden.kind})"
        print_card(out, [("Question", golden.input), ("Answer", golden.expected_output), ("Source", source)])
    held = plural(summary.written, "golden") if whole else f"{summary.written} of {plural(summary.requested, 'golden')}"
    say(out, f"{output} holds {held} ({summary.added:,} new).", "bold green" if whole else "bold yellow")
    usage = summary.usage
    cached = f", {usage.cached_calls:,} more from the cache" if usage.cached_calls else ""
    tokens = plural(usage.prompt_tokens + usage.completion_tokens, "token")
    print_card(
        out,
        [
            ("Kinds", ", ".join(f"{count} {kind}" for kind, count in summary.kinds.items())),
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
