"""`synth convert`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.dataset_options import docs_options, load_library
from synth.cli.options import context_config
from synth.cli.settings import ConfiguredCommand
from synth.cli.text import plural
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.model.golden import AnyGolden
    from synth.observer import Observer


@click.command("convert", cls=ConfiguredCommand)
@click.argument("source", metavar="IN", type=click.Path(path_type=Path))
@click.argument("target", metavar="OUT", type=click.Path(path_type=Path))
@click.option(
    "--as",
    "tool",
    type=click.Choice(["deepeval", "ragas", "promptfoo", "beir"], case_sensitive=False),
    help="Write it for another tool, without the rejected and stale goldens.",
)
@click.option("--approved-only", is_flag=True, help="Write only the goldens that were approved as they now read.")
@docs_options
def command(source: Path, target: Path, tool: str | None, approved_only: bool, **options: Any) -> None:
    """Convert the dataset IN to OUT. Each may be .jsonl, .json, .yaml, .csv or .xlsx.

    IN may be DeepEval's or Ragas's. With --as beir, OUT is a folder, and --docs or --chunks gives the whole corpus.

    \b
    Examples:
      synth convert goldens.jsonl for-experts.xlsx
      synth convert goldens.jsonl tests.yaml --as promptfoo --approved-only
    """
    from synth.cli.terminal import Terminal
    from synth.dataset.files import check_exists, load_goldens, save_goldens
    from synth.dataset.replacing import check_replaceable, note_converted

    check_exists(source)
    if target.exists() and target.samefile(source) and (tool or approved_only):
        raise InputError(f"That would replace {source} with a part of itself. Name another file for OUT.")
    with Terminal() as terminal:
        every = load_goldens(source, terminal.notice)
        goldens = [golden for golden in every if (golden.approved if approved_only else golden.counts or not tool)]
        left_out = "not approved" if approved_only else "rejected or stale"
        if not goldens and (every or tool):
            raise InputError(f"{source} has no goldens to write{f': all are {left_out}' if every else ''}.")
        check_replaceable(target, source, every, exporting=bool(tool))
        if tool:
            written = _export(tool, goldens, source, target, options, terminal)
        else:
            save_goldens(target, goldens)
            written = len(goldens)
    note_converted(target)
    rest = f" Left out {len(every) - len(goldens):,} that are {left_out}." if len(every) > len(goldens) else ""
    terminal.notice(f"Wrote {plural(written, 'golden')} to {target}.{rest}")


def _export(
    tool: str, goldens: "list[AnyGolden]", source: Path, target: Path, options: dict[str, Any], observer: "Observer"
) -> int:
    from synth.ingest.sentences import Span

    corpus: dict[str, Any] = {}
    if tool == "beir" and (options["docs"] or options["chunks_file"]):
        config = context_config(options)
        documents = load_library(options, source, observer).sources.values()
        chunks = [chunk for each in documents for chunk in each.chunks_over(Span(0, len(each.text)), config)]
        corpus = {"chunks": chunks, "own_ids": not options["docs"]}
    written: int = import_module(f"synth.dataset.exports.{tool}").export(goldens, target, observer.notice, **corpus)
    return written
