"""`synth ingest`."""

from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import call_settings, context_config, document_options, json_option
from synth.cli.settings import ConfiguredCommand
from synth.model.document import Document, Skipped

if TYPE_CHECKING:
    from synth.ingest.corpus import Corpus


@click.command("ingest", cls=ConfiguredCommand)
@document_options
@click.option("--show-chunks", is_flag=True, help="Print each chunk's text too.")
@json_option
def command(show_chunks: bool, as_json: bool, **options: Any) -> None:
    """Show what is read from PATHS and how it is chunked. Uses no model, unless --embedder names one.

    \b
    Example:
      synth ingest docs/ --exclude 'drafts/' --show-chunks
    """
    import asyncio

    from synth.cli.ingest_report import print_files, print_json_lines
    from synth.cli.terminal import Terminal
    from synth.ingest.load import load_corpus, nothing_usable
    from synth.llm.pool import ModelPool

    # As UTF-8, which halves the memory that a large folder takes.
    read: list[tuple[str, bytes] | Skipped] = []

    def keep(result: Document | Skipped) -> None:
        read.append(
            result if isinstance(result, Skipped) else (result.source, result.text.encode() if as_json else b"")
        )

    async def load() -> "Corpus":
        with Terminal() as terminal:
            async with ModelPool(call_settings(options), terminal) as pool:
                return await load_corpus(options["paths"], options["chunks_file"], context_config(options), pool, keep)

    corpus = asyncio.run(load())
    if as_json:
        print_json_lines(read, corpus)
    elif read:
        print_files(corpus, show_chunks=show_chunks)
    if not corpus.chunks:
        raise nothing_usable(corpus, [*options["paths"], *filter(None, [options["chunks_file"]])])
