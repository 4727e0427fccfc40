"""Read, chunk, screen and group: from what the user names to a corpus."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import aclosing
from pathlib import Path

from synth.errors import InputError
from synth.ingest.chunking import Chunker
from synth.ingest.corpus import Corpus
from synth.ingest.folders import find_files
from synth.ingest.grouping import VectorIndex
from synth.ingest.readers import READERS
from synth.ingest.reading import read_files
from synth.llm.embeddings import embed
from synth.llm.pool import ModelPool, destination
from synth.model.config import ContextConstructionConfig
from synth.model.document import Chunk, Document, Skipped


async def load_corpus(
    paths: Sequence[Path],
    chunks_file: Path | None,
    config: ContextConstructionConfig,
    pool: ModelPool,
    on_read: Callable[[Document | Skipped], None] = lambda _: None,
    dataset: Path | None = None,
) -> Corpus:
    if not paths and not chunks_file:
        raise InputError("Name a folder or files to read, or give --chunks FILE.")
    observer = pool.observer
    entries = find_files(paths, config.include, config.exclude, dataset)
    chunker = Chunker(config)
    chunks: list[Chunk] = []
    skipped: list[Skipped] = []
    sources: set[str] = set()

    def take(result: Document | Skipped, split: Callable[[Document], list[Chunk]]) -> None:
        if result.source in sources:
            raise InputError(f"'{result.source}' is both a file and a chunk's id. Give one or the other.")
        sources.add(result.source)
        on_read(result)
        if isinstance(result, Skipped):
            skipped.append(result)
            return
        chunks.extend(split(result))
        for notice in result.notices:
            observer.notice(f"{result.source}: {notice}.")

    async with aclosing(read_files(entries, pool.cache)) as results:
        async for result in results:
            take(result, chunker.chunks)
            observer.progress("Reading", len(sources), len(entries))
    if chunks_file:
        from synth.ingest.given_chunks import read_given_chunks

        for result in read_given_chunks(chunks_file):
            take(result, lambda given: [Chunk(given.source, given.text, 0, given.title)])

    corpus = Corpus(chunks, skipped, config)
    if config.embedder and corpus.usable:
        embedder = pool.get(config.embedder, live=True)
        observer.notice(f"Linking chunks with {destination(embedder)}.")
        corpus.linker = VectorIndex(
            await embed(embedder, [f"{chunk.topic}\n{chunk.text}".strip() for chunk in corpus.usable])
        )
    return corpus


def skip_notices(skipped: Sequence[Skipped]) -> list[str]:
    """Every file by name, with those skipped for one reason on one line."""
    by_message = defaultdict(list)
    for entry in skipped:
        by_message[entry.skipped, entry.message].append(entry.source)
    return [f"Skipped {', '.join(sources)} ({reason}): {message}." for (reason, message), sources in by_message.items()]


def nothing_usable(corpus: Corpus, named: Sequence[Path]) -> InputError:
    where = ", ".join(map(str, named))
    if corpus.chunks:
        return InputError(
            f"Nothing in {where} can be asked about: its text is too short, or all links, contents or orders."
        )
    if corpus.skipped:
        return InputError(f"Nothing in {where} could be read: every file was skipped.")
    formats = ", ".join(extension[1:] for extension in sorted(READERS))
    return InputError(f"No documents in {where}, hidden, ignored and excluded files aside. Synth reads {formats}.")
