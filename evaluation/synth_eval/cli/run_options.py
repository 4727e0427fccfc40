"""Options that the commands which score a run share: its gate, and the files that it is written to."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from synth.cli.options import finite, together
from synth.cli.outputs import PAGE, check_output
from synth.cli.settings import Decorator, setting
from synth.errors import InputError

# For each, what it holds and a pattern that tells an earlier one from a file of the user's own.
_OUTPUTS = {
    "output": ("Save the run as JSON.", r'\A\s*\{\s*"format":\s*\d+,\s*"identifier":'),
    "html": ("Write one self-contained page, with charts and every row.", PAGE),
    "junit": ("Write JUnit XML, for a CI service.", "<testsuite"),
    "markdown": ("Write a summary that fits a pull request's comment.", r"\A## (✅ Passed|❌ Failed): "),
}

output_options = together(
    *(
        click.option(
            *["-o"] * (name == "output"),
            f"--{name}",
            type=click.Path(path_type=Path, dir_okay=False),
            metavar="RUN" if name == "output" else "FILE",
            help=purpose,
        )
        for name, (purpose, _) in _OUTPUTS.items()
    )
)

listing_options = together(
    click.option("-id", "--identifier", metavar="LABEL", help="The run's name in its reports."),
    click.option(
        "-d",
        "--display",
        type=click.Choice(["all", "passing", "failing"], case_sensitive=False),
        help="Cases to list.  [default: first failures]",
    ),
)


def repeat_option(*short: str) -> Decorator:
    return setting(
        *short, "--repeat", type=click.IntRange(1, 100), metavar="N", help="Runs of each case. Turns the cache off."
    )


def pass_rate_option(option: Callable[..., Decorator] = setting) -> Decorator:
    return option(
        "--min-pass-rate",
        type=click.FloatRange(0, 1),
        callback=finite,
        metavar="SHARE",
        help="The least share of cases that must pass.  [default: 1]",
    )


def ignore_errors_option(*short: str, option: Callable[..., Decorator] = setting) -> Decorator:
    return option(*short, "--ignore-errors", is_flag=True, help="List errored results, but do not fail for them.")


def check_outputs(options: Mapping[str, Any], *inputs: Path | None) -> None:
    """Refuse, before anything is paid for, an output that could not be written or would replace another file."""
    taken = {path.resolve() for path in inputs if path}
    for name, (_, opening) in _OUTPUTS.items():
        if path := options[name]:
            flag = "-o" if name == "output" else f"--{name}"
            if path.resolve() in taken:
                raise InputError(f"{flag} would overwrite {path}, which this run also uses. Name another file.")
            check_output(flag, path, opening)
            taken.add(path.resolve())
