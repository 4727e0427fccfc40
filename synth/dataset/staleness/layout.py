"""A text as paragraphs, in which words are found however they are wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from synth.dataset.staleness.word_index import WordIndex
from synth.ingest.sentences import LIST_MARKER, Span, trimmed
from synth.ingest.terms import words

_BLOCK = 128
_FEW_PARAGRAPHS = 200
_LETTER = re.compile(r"\S")
# A list item or a table row stands for itself. So does a line too long to have been wrapped.
_ITEM = re.compile(rf"\s*(?:\||{LIST_MARKER.pattern})")
_UNWRAPPED_LINE = 160


class Paragraph(NamedTuple):
    start: int
    body: int
    """After its list marker, which changes when items before it come and go."""
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def bare(text: str) -> str:
    return "".join(text.split())


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = bare(text)

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        starts, at, ended = [0], 0, False
        for line in self.text.split("\n"):
            if ended or _ITEM.match(line):
                starts.append(at)
            ended = not line.strip() or (len(line) > _UNWRAPPED_LINE and not line[-1].isalnum())
            at += len(line) + 1
        spans = (trimmed(self.text, start, end) for start, end in zip(starts, [*starts[1:], at], strict=True))
        return [Paragraph(start, self._after_marker(start, end), end) for start, end in spans if end > start]

    def paragraphs_like(self, *texts: str) -> list[tuple[Paragraph, set[str]]]:
        """With their words. In a long text, only those that may be like one of these."""
        places: Iterable[int] = range(len(self.paragraphs))
        if len(self.paragraphs) > _FEW_PARAGRAPHS:
            places = sorted({place for text in texts for place in self._index.likely(words(text))})
        return [(self.paragraphs[place], self._paragraph_words[place]) for place in places]

    def around(self, span: Span) -> Paragraph:
        """The paragraphs that it touches, as one."""
        first, last = (
            self.paragraphs[max(0, bisect_right(self.paragraphs, (offset + 1,)) - 1)]
            for offset in (span.start, span.end - 1)
        )
        return Paragraph(first.start, first.body, last.end)

    def first_line_of_block(self, offset: int) -> str:
        """Of the lines around it with no empty one between: for a table's row, the header."""
        gap = self.text.rfind("\n\n", 0, offset)
        start = gap + 2 if gap >= 0 else 0
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def find(self, letters: str) -> Iterator[Span]:
        at = -1
        while letters and (at := self.bare.find(letters, at + 1)) >= 0:
            yield self.span(at, at + len(letters))

    def span(self, first: int, end: int) -> Span:
        """From places in `bare` to places in the text."""
        return Span(self._offset(first), self._offset(end - 1) + 1)

    def letters_before(self, offset: int) -> int:
        block = offset // _BLOCK
        return self._letters_before_block[block] + len(bare(self.text[block * _BLOCK : offset]))

    @cached_property
    def _paragraph_words(self) -> list[set[str]]:
        return [set(words(paragraph.of(self.text))) for paragraph in self.paragraphs]

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._paragraph_words)

    def _offset(self, letter: int) -> int:
        block = bisect_right(self._letters_before_block, letter) - 1
        letters = _LETTER.finditer(self.text, block * _BLOCK)
        return next(islice(letters, letter - self._letters_before_block[block], None)).start()

    @cached_property
    def _letters_before_block(self) -> list[int]:
        return [0, *accumulate(len(bare(self.text[at : at + _BLOCK])) for at in range(0, len(self.text), _BLOCK))]

    def _after_marker(self, start: int, end: int) -> int:
        marker = LIST_MARKER.match(self.text, start, end)
        return marker.end() if marker else start
