"""Cut a document into chunks that follow its headings and sentences, with exact offsets."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from synth.ingest.sentences import Span, trimmed
from synth.ingest.tokens import token_counter
from synth.model.config import ContextConstructionConfig
from synth.model.document import Chunk, Document, Section

_CODE_LINE_END = "\r"
# Best place to cut first. A paragraph that ends in a colon stays with the list that it introduces.
_SEPARATORS = [
    r"(?<!:)\n\n",
    r"(?<!:)(?<!:\n)\n(?=[-*•|]|\d+[.)] )",
    _CODE_LINE_END,
    r"(?<=[.!?؟।])\s|[。！？]",
    r"\n",
    r"[;,]\s|[；，、]",
    r"\s",
    "",
]


class Chunker:
    def __init__(self, config: ContextConstructionConfig) -> None:
        self.count = token_counter(config.encoding)
        self.overlap = config.chunk_overlap
        self.size = config.chunk_size

    def chunks(self, document: Document) -> list[Chunk]:
        sections = [Section(0, 0, None), *document.sections, Section(len(document.text), 0, None)]
        text = _with_code_held_together(document)
        return [
            _chunk(document, section, span)
            for section, following in pairwise(sections)
            for span in self._spans(text, trimmed(text, section.start, following.start), section.body)
        ]

    def _spans(self, text: str, section: Span, body: int) -> Iterator[Span]:
        if self.count(section.of(text)) <= self.size:
            yield from [section] if section.end > section.start else []
            return
        # Room is kept for the heading, or it would be cut off as a chunk of its own.
        body = trimmed(text, max(body, section.start), section.end).start
        heading_size = math.ceil(self.count(text[section.start : body]))
        if heading_size > self.size // 4:
            body, heading_size = section.start, 0
        # The splitter's own offsets are wrong with overlap, so it cuts without, and pieces grow backwards.
        previous = None
        for piece in self._split(text[body : section.end], self.size - max(self.overlap, heading_size)):
            start = text.index(piece, previous.end if previous else body)
            span = trimmed(text, start, start + len(piece))
            if span.end > span.start:
                yield self._overlapping(text, previous, span) if previous else Span(section.start, span.end)
                previous = span

    def _overlapping(self, text: str, previous: Span, span: Span) -> Span:
        if not self.overlap:
            return span
        starts = [previous.start + gap.end() for gap in re.finditer(r"\s+|(?<=[^\x00-\u2e7f])", previous.of(text))]

        def fits(start: int) -> bool:
            return (
                self.count(text[start : previous.end]) <= self.overlap
                and self.count(text[start : span.end]) <= self.size
            )

        first = bisect_left(starts, True, key=fits)
        return trimmed(text, starts[first], span.end) if first < len(starts) else span

    def _split(self, text: str, size: int) -> list[str]:
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        splitter = RecursiveCharacterTextSplitter(
            separators=_SEPARATORS,
            is_separator_regex=True,
            keep_separator="end",
            chunk_size=size,
            chunk_overlap=0,
            length_function=self.count,
        )
        return splitter.split_text(text)


def _with_code_held_together(document: Document) -> str:
    """The text with other line ends inside code, so that the splitter sees no paragraphs there."""
    cuts = [0, *(offset for block in document.code for offset in block), len(document.text)]
    pieces = (document.text[start:end] for start, end in pairwise(cuts))
    return "".join(piece.replace("\n", _CODE_LINE_END) if place % 2 else piece for place, piece in enumerate(pieces))


def _chunk(document: Document, section: Section, span: Span) -> Chunk:
    page = bisect_right(document.page_starts, span.start)
    last_page = bisect_left(document.page_starts, span.end)
    begun = bisect_left(document.tables, span.start, key=lambda table: table.start)
    table = document.tables[begun - 1] if begun else None
    links = document.links[bisect_left(document.links, (span.start, 0)) : bisect_left(document.links, (span.end, 0))]
    return Chunk(
        source=document.source,
        text=span.of(document.text),
        start=span.start,
        title=document.title,
        heading=section.heading,
        heading_length=max(0, section.body - span.start),
        page=page or None,
        page_breaks=tuple(document.page_starts[page:last_page]),
        link_length=sum(end - start for start, end in links),
        table_header=table.header if table and span.start < table.end else None,
    )
