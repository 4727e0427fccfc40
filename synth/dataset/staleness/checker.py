"""Find each golden's evidence in today's documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from synth.dataset.staleness.citation import Citation, layout_of
from synth.dataset.staleness.layout import Paragraph, bare
from synth.dataset.staleness.library import Library, Source
from synth.ingest.sentences import Span, split_sentences
from synth.ingest.terms import words
from synth.ingest.tokens import token_counter
from synth.model.check import State
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden, Difference
from synth.model.spacing import squeezed

# The share of their words that two texts have in common, above which one is taken for an edit of the other.
ALIKE = 0.5
ALIKE_IN_ANOTHER_FILE = 0.7
# A paragraph this near the chunk size may have been cut under a longer heading, or before it was wrapped anew.
NEARLY_FULL = 0.9


@dataclass
class Finding:
    citation: Citation
    state: State
    source: Source | None = None
    quote: Span | None = None
    """The evidence, or what has taken its place."""
    difference: Difference | None = None


def state_of(findings: Iterable[Finding]) -> State:
    return max((finding.state for finding in findings), key=list(State).index, default=State.UNTRACKED)


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


class Checker:
    def __init__(self, library: Library, goldens: Sequence[AnyGolden], config: ContextConstructionConfig) -> None:
        self.library = library
        self.goldens = goldens
        self._config = config
        self._count = token_counter(config.encoding)

    def findings(self, golden: AnyGolden) -> list[Finding]:
        return [self._find(citation) for citation in self._citations(golden)]

    def chunking(self, golden: AnyGolden) -> ContextConstructionConfig:
        size = golden.quality.chunk_size if golden.quality else None
        usable = size and size != self._config.chunk_size and size > 2 * max(self._config.chunk_overlap, 7)
        return replace(self._config, chunk_size=size) if size and usable else self._config

    def _citations(self, golden: AnyGolden) -> Iterator[Citation]:
        for evidence in golden.evidence:
            if evidence.quote.strip():
                yield Citation(golden, evidence, self.library.sources.get(evidence.source))

    def _find(self, citation: Citation) -> Finding:
        home = self.library.sources.get(citation.evidence.source)
        found = self._best_copy(citation, [home] if home else [])
        if found and found[0]:
            return found[1]
        # A copy elsewhere must not hide that the paragraph which was cited has been edited.
        if home and (edit := self._edit(citation, home, in_place=True)) and edit.state is State.CHANGED:
            return edit
        if found:
            return found[1]
        others = [source for source in self.library.likely(citation.text) if source is not home]
        if found := self._best_copy(citation, others):
            return found[1]
        edit = self._edit(citation, home) if home else None
        uncited = (source for source in others[:3] if not home and source.name not in self._cited)
        edit = edit or next(
            filter(None, (self._edit(citation, source, ALIKE_IN_ANOTHER_FILE) for source in uncited)), None
        )
        gone = Difference(source=citation.evidence.source, old=citation.text)
        return edit or Finding(citation, State.MISSING, difference=gone)

    def _best_copy(self, citation: Citation, sources: list[Source]) -> tuple[bool, Finding] | None:
        """The paragraph unedited, and whether it is surely the one that was cited."""
        evidence, ranked = citation.evidence, []
        for source in sources:
            for copy in citation.copies_in(source):
                if not self._is_whole(citation, source, copy):
                    continue
                quote = citation.quote_in(source, copy)
                unmoved = evidence.start in (None, quote.start) and quote.of(source.text) == evidence.quote.strip()
                state = State.FRESH if unmoved and source.name == evidence.source else State.MOVED
                finding = Finding(citation, state, source, quote)
                if headers := citation.headers(source, copy.start):
                    old, new = (f"{header}\n{citation.text}" for header in headers)
                    finding = Finding(
                        citation, State.CHANGED, source, quote, Difference(source=source.name, old=old, new=new)
                    )
                if evidence.start == quote.start and source.name == evidence.source:
                    return True, finding
                sure = (
                    (citation.opens_chunk or citation.follows_same_text(source, copy.start))
                    and (citation.closes_chunk or citation.precedes_same_text(source, copy.end))
                    and not (citation.opens_chunk and citation.closes_chunk and not evidence.heading)
                    and citation.has_same_heading(source, copy.start)
                )
                ranked.append(((not headers, sure, -abs(quote.start - (evidence.start or 0))), finding))
        if not ranked:
            return None
        (_, sure, _), finding = max(ranked, key=lambda entry: entry[0])
        return sure, finding

    def _is_whole(self, citation: Citation, source: Source, copy: Span) -> bool:
        """Whether nothing has been added to the paragraph at either end."""
        now = source.around(copy)
        grew_before = copy.start > now.body and not citation.follows_same_text(source, copy.start)
        grew_after = copy.end < now.end and not citation.precedes_same_text(source, copy.end)
        if not grew_before and not grew_after:
            return True
        if (grew_before and not citation.opens_chunk) or (grew_after and not citation.closes_chunk):
            return False
        text = source.text
        if any(_is_inside_word(text, offset) for offset in copy) and copy.end - copy.start < 60:
            return False  # 14 is not found in 140
        return self._may_have_been_cut(citation, source, now)

    def _may_have_been_cut(self, citation: Citation, source: Source, paragraph: Paragraph) -> bool:
        """What lay beyond the edge of a chunk is not known, so more text there shows nothing."""
        quality = citation.golden.quality
        if not citation.in_context or (
            not (quality and quality.generator) and citation.old.bare == bare(citation.evidence.quote)
        ):
            return True
        return self._is_cut(citation.golden, source, paragraph) or (
            not (quality and quality.chunk_size) and self._cut_finer
        )

    def _is_cut(self, golden: AnyGolden, source: Source, paragraph: Paragraph) -> bool:
        config = self.chunking(golden)
        if self._count(paragraph.of(source.text)) > NEARLY_FULL * config.chunk_size:
            return True
        return len(source.chunks_over(Span(paragraph.start, paragraph.end), config)) > 1

    @cached_property
    def _cut_finer(self) -> bool:
        """Whether the goldens were made from smaller chunks than the settings say.

        One that starts inside a short paragraph, at its old offset, proves it: text put before it would have moved it.
        """
        for citation in (citation for golden in self.goldens for citation in self._citations(golden)):
            source = self.library.sources.get(citation.evidence.source)
            if source and citation.in_context and (start := citation.chunk_start_in(source)):
                paragraph = source.around(Span(start, start + 1))
                if paragraph.body < start < paragraph.end and not self._is_cut(citation.golden, source, paragraph):
                    return True
        return False

    def _edit(
        self, citation: Citation, source: Source, alike: float = ALIKE, *, in_place: bool = False
    ) -> Finding | None:
        """The paragraph that the cited one has become."""
        letters, said = bare(citation.evidence.quote), set(words(citation.evidence.quote))
        scored = [
            (_likeness(citation.words, has), len(said & has) / (len(said) or 1), paragraph)
            for paragraph, has in zip(source.paragraphs, source.paragraph_words, strict=True)
        ]
        candidates = [entry for entry in scored if max(entry[:2]) >= ALIKE]
        for likeness, _, paragraph in sorted(candidates, key=lambda entry: -entry[0] - entry[1])[:8]:
            text = paragraph.of(source.text)
            body = squeezed(source.text[paragraph.body : paragraph.end])
            has_quote = letters in bare(text)
            is_placed = citation.is_in_old_place(source, paragraph)
            if body in self._known or (in_place and not is_placed):
                continue
            is_near = likeness >= alike and citation.has_same_heading(source, paragraph.start)
            if not (has_quote or is_placed or is_near):
                continue
            if in_place and any(
                self._is_whole(citation, source, copy) and copy.start < paragraph.end and paragraph.start < copy.end
                for copy in citation.copies_in(source)
            ):
                return None
            quote = _successor(citation, source, paragraph)
            if quote or likeness >= alike:
                difference = Difference(source=source.name, old=citation.text, new=text)
                return Finding(citation, State.CHANGED if quote else State.MISSING, source, quote, difference)
        return None

    @cached_property
    def _known(self) -> set[str]:
        """Paragraphs that were there before, so that one which only looks alike is not taken for an edit."""
        chunks = {chunk for golden in self.goldens if golden.counts for chunk in golden.context or []}
        return {squeezed(chunk[each.body : each.end]) for chunk in chunks for each in layout_of(chunk).paragraphs}

    @cached_property
    def _cited(self) -> set[str]:
        return {evidence.source for golden in self.goldens if golden.counts for evidence in golden.evidence}


def _is_inside_word(text: str, offset: int) -> bool:
    pair = text[max(0, offset - 1) : offset + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _successor(citation: Citation, source: Source, paragraph: Paragraph) -> Span | None:
    """The sentence that stands for the quote now."""
    quote, text = citation.evidence.quote, paragraph.of(source.text)
    sentences = split_sentences(text)
    count = len(split_sentences(quote))
    runs = [Span(first.start, last.end) for first, last in zip(sentences, sentences[count - 1 :], strict=False)]
    letters, said = bare(quote), set(words(quote))
    fresh = [
        run
        for run in runs or [Span(0, len(text))]
        if letters in (now := bare(run.of(text))) or now not in citation.old.bare or now in letters
    ]
    scores = {
        run: 1.0 + (letters == bare(run.of(text)))
        if letters in bare(run.of(text))
        else _likeness(said, set(words(run.of(text))))
        for run in fresh
    }
    best = max(scores, key=lambda run: scores[run], default=None)
    return Span(paragraph.start + best.start, paragraph.start + best.end) if best and scores[best] >= ALIKE else None
