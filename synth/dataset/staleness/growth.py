"""Tell a paragraph that has had text added at an end from one that a chunk's edge had cut short."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from synth.dataset.staleness.citation import Citation, citations
from synth.dataset.staleness.layout import Paragraph, bare
from synth.dataset.staleness.library import Library, Source
from synth.ingest.sentences import Span, split_sentences
from synth.ingest.tokens import token_counter
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden

# A paragraph this near the chunk size may have been cut under a longer heading, or before it was wrapped anew.
NEARLY_FULL = 0.9
SMALLEST_CHUNK = 16


class Growth:
    def __init__(self, library: Library, goldens: Sequence[AnyGolden], config: ContextConstructionConfig) -> None:
        self._library = library
        self._goldens = goldens
        self._config = config
        self._count = token_counter(config.encoding)

    def chunking(self, golden: AnyGolden) -> ContextConstructionConfig:
        quality = golden.quality
        size, overlap = (quality.chunk_size or 0, quality.chunk_overlap or 0) if quality else (0, 0)
        is_usual = (size, overlap) == (self._config.chunk_size, self._config.chunk_overlap)
        if is_usual or overlap < 0 or size < max(SMALLEST_CHUNK, 2 * overlap):
            return self._config
        return replace(self._config, chunk_size=size, chunk_overlap=overlap)

    def has_grown(self, citation: Citation, source: Source, copy: Span) -> bool:
        now = source.around(copy)
        before = copy.start > now.body and not citation.follows_same_text(source, copy.start)
        after = copy.end < now.end and not citation.precedes_same_text(source, copy.end)
        if not before and not after:
            return False
        if (before and not citation.opens_chunk) or (after and not citation.closes_chunk):
            return True
        if any(source.text[at - 1 : at + 1].isdigit() for at in copy if 0 < at < len(source.text)):
            return True  # 14 is not found in 140
        quality = citation.golden.quality
        is_generated = bool(quality and quality.generator)
        if not citation.in_context or (not is_generated and citation.old.bare == bare(citation.evidence.quote)):
            return False  # its paragraph was never kept
        if before and is_generated and _sentence_has_grown(citation, source, copy, now):
            return True
        size_is_known = bool(quality and quality.chunk_size)
        return not self._is_cut(citation.golden, source, now) and (size_is_known or not self._were_cut_finer)

    def _is_cut(self, golden: AnyGolden, source: Source, paragraph: Paragraph) -> bool:
        config = self.chunking(golden)
        if self._count(paragraph.of(source.text)) > NEARLY_FULL * config.chunk_size:
            return True
        return len(source.chunks_over(Span(paragraph.start, paragraph.end), config)) > 1

    @cached_property
    def _were_cut_finer(self) -> bool:
        """Whether the goldens were made from smaller chunks than the settings say.

        One that starts inside a short paragraph, at its old offset, proves it: text put before it would have moved it.
        """
        for golden in self._goldens:
            for citation in citations(golden, self._library):
                source = self._library.sources.get(citation.evidence.source)
                if source and citation.in_context and (start := citation.chunk_start_in(source)):
                    paragraph = source.around(Span(start, start + 1))
                    if paragraph.body < start < paragraph.end and not self._is_cut(golden, source, paragraph):
                        return True
        return False


def _sentence_has_grown(citation: Citation, source: Source, copy: Span, now: Paragraph) -> bool:
    """Whether a quote that opened its chunk with a whole sentence has words put right in front, such as a negation."""
    was_first = citation.quote.start <= citation.paragraph.body and not citation.evidence.quote[0].islower()
    if not was_first or citation.evidence.start == copy.start:
        return False
    in_front = source.text[now.start : copy.start].rstrip(" ")
    starts = {now.start + sentence.start for sentence in split_sentences(now.of(source.text))}
    return copy.start not in starts and in_front[-1:].isalnum()
