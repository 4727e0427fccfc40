"""A piece of evidence in its paragraph as that was when the golden was made, which `context` has kept."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from synth.dataset.staleness.layout import Layout, Paragraph, bare
from synth.dataset.staleness.library import Library, Source
from synth.ingest.sentences import Span
from synth.ingest.terms import words
from synth.model.golden import AnyGolden, Evidence
from synth.model.spacing import squeezed

NEIGHBOURING_LETTERS = 40

layout_of = lru_cache(maxsize=256)(Layout)


class Citation:
    def __init__(self, golden: AnyGolden, evidence: Evidence, home: Source | None) -> None:
        self.golden = golden
        self.evidence = evidence
        letters = bare(evidence.quote)
        places = [(old, span) for old in map(layout_of, golden.context or []) for span in old.find(letters)]
        self.in_context = bool(places)
        if len(places) > 1 and home:  # the same sentence twice: take the one that the offset points to
            places.sort(key=lambda place: not self._stands_unmoved(place[0], place[1], home))
        if not places:
            places = [(old := Layout(evidence.quote), next(old.find(letters)))]
        self.old, self.quote = places[0]
        self.paragraph = self.old.around(self.quote)
        self._first, self._end = map(self.old.letters_before, self.paragraph[1:])

    @property
    def text(self) -> str:
        return self.paragraph.of(self.old.text)

    @cached_property
    def words(self) -> set[str]:
        return set(words(self.text))

    @property
    def opens_chunk(self) -> bool:
        return not self.old.letters_before(self.paragraph.start)

    @property
    def closes_chunk(self) -> bool:
        return self._end == len(self.old.bare)

    def chunk_start_in(self, source: Source) -> int | None:
        """Where its chunk starts, if that is just as and where it was."""
        unmoved = self._stands_unmoved(self.old, self.quote, source)
        return (self.evidence.start or 0) - self.quote.start if unmoved else None

    def copies_in(self, source: Source) -> Iterator[Span]:
        """Wherever the paragraph's words stand."""
        body = self.old.text[self.paragraph.body : self.paragraph.end]
        for span in source.find(self.old.bare[self._first : self._end]):
            if (found := span.of(source.text)) == body or squeezed(found) == squeezed(body):
                yield span

    def quote_in(self, source: Source, copy: Span) -> Span:
        shift = source.letters_before(copy.start) - self._first
        first, end = map(self.old.letters_before, self.quote)
        span = source.span(max(first, self._first) + shift, max(end, self._first + 1) + shift)
        if first >= self._first:
            return span
        paragraph, marker = source.around(span), self.old.bare[first : self._first]
        if source.bare.endswith(marker, 0, self._first + shift):
            return source.span(first + shift, end + shift)
        return Span(paragraph.start, span.end) if paragraph.body == span.start else span

    def follows_same_text(self, source: Source, offset: int, *, marker: bool = True) -> bool:
        end = self._first if marker else self.old.letters_before(self.paragraph.start)
        before = self.old.bare[max(0, end - NEIGHBOURING_LETTERS) : end]
        return bool(before) and source.bare.endswith(before, 0, source.letters_before(offset))

    def precedes_same_text(self, source: Source, offset: int) -> bool:
        after = self.old.bare[self._end : self._end + NEIGHBOURING_LETTERS]
        return bool(after) and source.bare.startswith(after, source.letters_before(offset))

    def has_same_surroundings(self, source: Source, copy: Span) -> bool:
        if self.opens_chunk and self.closes_chunk and not self.evidence.heading:
            return False  # none are known
        return (
            (self.opens_chunk or self.follows_same_text(source, copy.start))
            and (self.closes_chunk or self.precedes_same_text(source, copy.end))
            and has_heading(self.evidence, source, copy.start)
        )

    def is_in_old_place(self, source: Source, paragraph: Paragraph) -> bool:
        if self.follows_same_text(source, paragraph.start, marker=False) or self.precedes_same_text(
            source, paragraph.end
        ):
            return True
        same_offset = self.evidence.start == paragraph.start + self.quote.start - self.paragraph.start
        return same_offset and has_heading(self.evidence, source, paragraph.start)

    def headers(self, source: Source, offset: int) -> tuple[str, str] | None:
        """For a table's row, the header then and now, if they differ."""
        if not self.text.startswith("|") or not self.in_context:
            return None
        old, new = self.old.first_line_of_block(self.paragraph.start), source.first_line_of_block(offset)
        # Only a reader that knows tables puts the header in front of a chunk that starts inside one.
        if self.old.text.startswith(old) and not source.document.tables:
            return None
        is_other = old.startswith("|") and old != self.text and new.startswith("|") and bare(old) != bare(new)
        return (old, new) if is_other else None

    def _stands_unmoved(self, old: Layout, quote: Span, source: Source) -> bool:
        start = self.evidence.start
        return start is not None and start >= quote.start and source.text.startswith(old.text, start - quote.start)


def has_heading(evidence: Evidence, source: Source, offset: int) -> bool:
    """Whether that place is under the heading that the evidence had, if it had one."""
    last = (source.heading_at(offset) or "").rpartition(" > ")[2]
    return not evidence.heading or evidence.heading.rpartition(" > ")[2] == last


def citations(golden: AnyGolden, library: Library) -> list[Citation]:
    return [Citation(golden, each, library.sources.get(each.source)) for each in golden.evidence if each.quote.strip()]
