"""The documents as they are today."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from functools import cached_property
from pathlib import Path

from synth.dataset.staleness.layout import Layout
from synth.dataset.staleness.word_index import WordIndex
from synth.ingest.chunking import Chunker
from synth.ingest.folders import File
from synth.ingest.reading import read_files
from synth.ingest.sentences import Span
from synth.ingest.terms import words
from synth.llm.cache import Cache
from synth.model.config import ContextConstructionConfig
from synth.model.document import Chunk, Document, Skipped
from synth.model.golden import Evidence
from synth.observer import Observer


class Source(Layout):
    def __init__(self, document: Document, *, is_chunk: bool = False) -> None:
        super().__init__(document.text)
        self.document = document
        self.name = document.source
        self._is_chunk = is_chunk
        self._chunks: dict[int, list[Chunk]] = {}

    def heading_at(self, offset: int) -> str | None:
        sections = self.document.sections
        place = bisect_right(sections, offset, key=lambda section: section.start)
        return sections[place - 1].heading if place else None

    def evidence(self, span: Span) -> Evidence:
        return Evidence(
            source=self.name,
            quote=span.of(self.text),
            start=span.start,
            end=span.end,
            page=bisect_right(self.document.page_starts, span.start) or None,
            heading=self.heading_at(span.start),
        )

    def chunks_over(self, span: Span, config: ContextConstructionConfig) -> list[Chunk]:
        if self._is_chunk:
            return [Chunk(self.name, self.text, 0)]
        if config.chunk_size not in self._chunks:
            self._chunks[config.chunk_size] = Chunker(config).chunks(self.document)
        return [chunk for chunk in self._chunks[config.chunk_size] if chunk.start < span.end and span.start < chunk.end]

    def context_of(self, quote: Span, config: ContextConstructionConfig) -> str:
        """The chunk that holds it, or those that do together."""
        chunks = self.chunks_over(quote, config)
        whole = (chunk.with_table_header for chunk in chunks if chunk.start <= quote.start and quote.end <= chunk.end)
        return next(whole, self.text[chunks[0].start : chunks[-1].end])


class Library:
    """A golden's source is only ever looked up among what was read, and is never used as a path."""

    def __init__(self, sources: Iterable[Source], skipped: Sequence[Skipped] = ()) -> None:
        self.sources = {source.name: source for source in sources}
        self.skipped = skipped
        self._in_order = list(self.sources.values())

    def likely(self, text: str) -> list[Source]:
        return [self._in_order[place] for place in self._index.likely(words(text))]

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(set(words(" ".join(set(source.text.split())))) for source in self._in_order)


async def read_library(
    entries: Sequence[File | Skipped], chunks_file: Path | None, cache: Cache | None, observer: Observer
) -> Library:
    sources, skipped = [], []
    async with aclosing(read_files(entries, cache)) as results:
        async for result in results:
            if isinstance(result, Skipped):
                skipped.append(result)
            else:
                sources.append(Source(result))
            observer.progress("Reading", len(sources) + len(skipped), len(entries))
    if chunks_file:
        from synth.ingest.given_chunks import read_given_chunks

        sources += [
            Source(given, is_chunk=True) for given in read_given_chunks(chunks_file) if isinstance(given, Document)
        ]
    return Library(sources, skipped)
