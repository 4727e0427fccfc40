"""`synth rejected`."""

from pathlib import Path

import click

from synth.cli.dataset_options import file_argument
from synth.cli.options import completing, json_option
from synth.errors import InputError


def _reasons() -> list[str]:
    from synth.model.run import Reason

    return list(Reason)


@click.command("rejected")
@file_argument
@click.option(
    "--reason",
    metavar="CODE",
    shell_complete=completing(_reasons),
    help="Only those dropped for this reason, such as unsupported.",
)
@json_option
def command(file: Path, reason: str | None, as_json: bool) -> None:
    """Show the candidates that were dropped while generating FILE, and why.

    \b
    Example:
      synth rejected goldens.jsonl --reason unsupported
    """
    from synth.cli.terminal import console, places, print_card, print_json, say
    from synth.cli.text import plural
    from synth.dataset.journal import Journal

    if reason and reason.lower() not in _reasons():
        raise InputError(f"'{reason}' is not a reason. Use one of {', '.join(_reasons())}.")
    journal = Journal(file)
    if not journal.path.exists():
        raise InputError(f"There is no record of generating {file} here. Give the file that you passed to generate -o.")
    every = (outcome.rejection for entry in journal.entries() for outcome in entry.outcomes if outcome.rejection)
    rejections = [rejection for rejection in every if not reason or rejection.reason == reason.lower()]
    if as_json:
        for rejection in rejections:
            print_json(rejection.model_dump(mode="json"))
        return
    out = console()
    for rejection in rejections:
        say(out, f"{rejection.reason}: {rejection.detail}", "bold")
        rows = [("Question", rejection.input), ("Answer", rejection.expected_output)]
        source = places(rejection.evidence) or rejection.source_file or "no document"
        rows += [("Evidence", " ".join(evidence.quote for evidence in rejection.evidence))]
        print_card(out, [*rows, ("Source", f"{source} ({rejection.kind})")])
    say(out, f"{plural(len(rejections), 'rejected candidate')}.")
