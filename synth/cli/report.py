"""`synth report`."""

import asyncio
from pathlib import Path
from typing import Any

import click

from synth.cli.dataset_options import file_argument
from synth.cli.inputs import backing_corpus, dataset_at
from synth.cli.options import backing_options, call_settings
from synth.cli.outputs import PAGE, check_output
from synth.cli.settings import ConfiguredCommand
from synth.errors import InputError


@click.command("report", cls=ConfiguredCommand)
@file_argument
@click.option(
    "-o",
    "--output",
    "page",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="PAGE",
    help="The page to write.  [default: FILE as .report.html]",
)
@backing_options("The documents, to show those with no golden too. Repeatable.")
def command(file: Path, page: Path | None, **options: Any) -> int:
    """Draw the dataset FILE as one self-contained HTML page. Uses no model.

    \b
    Example:
      synth report goldens.jsonl --docs docs/ -o report.html
    """
    from synth.cli.terminal import Terminal, console, say
    from synth.dataset.files import write_atomically
    from synth.dataset.journal import Journal
    from synth.ingest.folders import REPORT_SUFFIX
    from synth.llm.pool import ModelPool
    from synth.report.page import render

    page = page or file.with_suffix(REPORT_SUFFIX)
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name must end in .html, and {page} does not.")
    check_output("-o", page, PAGE)

    async def draw(terminal: Terminal) -> str:
        goldens = dataset_at(file, terminal)
        async with ModelPool(call_settings(options), terminal) as pool:
            return render(file.name, goldens, Journal(file).entries(), await backing_corpus(options, file, pool))

    with Terminal() as terminal:
        write_atomically(page, asyncio.run(draw(terminal)).encode(errors="replace"))
    say(console(), f"Wrote {page}.")
    return 0
