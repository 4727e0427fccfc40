"""`synth check`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.dataset_options import docs_options, file_argument, load_library
from synth.cli.options import context_config, json_option
from synth.cli.settings import ConfiguredCommand
from synth.cli.text import plural

if TYPE_CHECKING:
    from synth.model.check import CheckReport
    from synth.model.golden import AnyGolden

MOST_SHOWN = 50


@click.command("check", cls=ConfiguredCommand)
@file_argument
@click.option(
    "--update", is_flag=True, help="Re-anchor the goldens that moved, and mark the changed and missing stale."
)
@docs_options
@json_option
def command(file: Path, update: bool, as_json: bool, **options: Any) -> int:
    """Find the goldens in FILE that the documents no longer back. Exits 1 if one is changed or missing.

    \b
    Example:
      synth check goldens.jsonl --docs docs/
    """
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.files import goldens_by_id
    from synth.dataset.staleness.report import check_dataset

    config = context_config(options)
    with Terminal() as terminal:
        goldens = goldens_by_id(file, terminal.notice)
        library = load_library(options, file, terminal)
    cited = {source for golden in goldens.values() for source in golden.sources}
    for entry in library.skipped:
        if entry.source in cited:
            terminal.notice(f"Skipped {entry.source} ({entry.skipped}): {entry.message}.")
    report = check_dataset(file, goldens, library, config, update=update)
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _print(report, goldens, file, update=update)
    return int(any(row.fails for row in report.goldens))


def _print(report: "CheckReport", goldens: "dict[str, AnyGolden]", file: Path, *, update: bool) -> None:
    from synth.cli.terminal import console, print_card, say
    from synth.model.check import State

    out = console()
    failed = [row for row in report.goldens if row.fails]
    for row in failed[:MOST_SHOWN]:
        say(out, f"{row.state}: {row.id}", "bold")
        lines: list[tuple[str, str | None]] = [
            ("Question", goldens[row.id].question),
            ("Answer", goldens[row.id].answer),
        ]
        for difference in row.differences:
            lines += [("Source", difference.source), ("Was", difference.old), ("Now", difference.new or "(gone)")]
        print_card(out, lines)
    if len(failed) > MOST_SHOWN:
        say(out, f"And {len(failed) - MOST_SHOWN:,} more, which --json lists.")
    counts = Counter(row.state for row in report.goldens if row.status != "rejected")
    parts = [f"{counts[state]:,} {state}" for state in [*list(State)[1:], State.UNTRACKED] if counts[state]]
    if rejected := len(report.goldens) - counts.total():
        parts.append(f"{rejected:,} rejected")
    say(out, f"{plural(len(report.goldens), 'golden')}: {', '.join(parts) or 'nothing to check'}.", "bold")
    if counts[State.UNTRACKED]:
        say(out, "The untracked cite no evidence, so they were not checked. synth audit --docs DIR -o NEW finds some.")
    if update:
        say(out, f"Updated {plural(report.updated, 'golden')} in {file}.")
    if not update and (counts[State.MOVED] or any(row.status != "stale" for row in failed)):
        say(
            out, "Add --update to record this: moved goldens are re-anchored, and changed or missing ones become stale."
        )
    elif failed:
        say(out, f"This fails until the stale are approved or rejected: synth review {shlex.quote(str(file))}")
        say(out, "synth generate makes up their number with new goldens.")
