"""Find the paragraph, and the sentence in it, that a cited one has been edited into."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from synth.dataset.staleness.citation import Citation, has_heading, layout_of
from synth.dataset.staleness.finding import Finding
from synth.dataset.staleness.layout import Layout, Paragraph, bare
from synth.dataset.staleness.library import Source
from synth.ingest.sentences import Span, split_sentences
from synth.ingest.terms import words
from synth.model.check import State
from synth.model.golden import AnyGolden, Difference, Evidence
from synth.model.spacing import squeezed

# The share of their words that two texts have in common, above which one is taken for an edit of the other.
ALIKE = 0.5
ALIKE_IN_ANOTHER_FILE = 0.7
MOST_CANDIDATES = 8


class Edits:
    def __init__(self, goldens: Sequence[AnyGolden]) -> None:
        self._counted = [golden for golden in goldens if golden.counts]
        self._candidates = lru_cache(maxsize=1)(self._find_candidates)

    def in_old_place(self, citation: Citation, source: Source, copy: Span | None) -> Finding | None:
        """`copy` is where the cited words still stand in this source, if they do."""
        placed = [
            (likeness, paragraph)
            for likeness, paragraph in self._candidates(citation, source)
            if citation.is_in_old_place(source, paragraph)
            and not (copy and _was_put_beside(citation, source, paragraph, source.around(copy)))
        ]
        return _first_edit(citation, source, placed, ALIKE)

    def anywhere(self, citation: Citation, source: Source) -> Finding | None:
        is_home = source.name == citation.evidence.source
        if not is_home and source.name in self._cited:  # it was there before, so it is not the old file renamed
            return None
        alike, letters = ALIKE if is_home else ALIKE_IN_ANOTHER_FILE, bare(citation.evidence.quote)
        plausible = [
            (likeness, paragraph)
            for likeness, paragraph in self._candidates(citation, source)
            if (likeness >= alike and has_heading(citation.evidence, source, paragraph.start))
            or (is_home and citation.is_in_old_place(source, paragraph))
            or letters in bare(paragraph.of(source.text))
        ]
        return _first_edit(citation, source, plausible, alike)

    def _find_candidates(self, citation: Citation, source: Source) -> list[tuple[float, Paragraph]]:
        """Paragraphs that share its words, best first. One that was there before only looks alike."""
        said = set(words(citation.evidence.quote))
        scored = (
            (_likeness(citation.words, has), len(said & has) / (len(said) or 1), paragraph)
            for paragraph, has in source.paragraphs_like(citation.text, citation.evidence.quote)
        )
        best = sorted((each for each in scored if max(each[:2]) >= ALIKE), key=lambda each: -each[0] - each[1])
        siblings = set() if citation.golden.counts else _bodies(citation.old)
        return [
            (likeness, paragraph)
            for likeness, _, paragraph in best[:MOST_CANDIDATES]
            if _body(source, paragraph) not in siblings and not self._was_there(citation, source, paragraph)
        ]

    def _was_there(self, citation: Citation, source: Source, paragraph: Paragraph) -> bool:
        """Known in another file or section is not enough: an edit can make a paragraph equal to one there."""
        cited_beside = self._known.get(_body(source, paragraph), [])
        if source.name != citation.evidence.source:
            return bool(cited_beside)
        return any(each.source == source.name and has_heading(each, source, paragraph.start) for each in cited_beside)

    @cached_property
    def _known(self) -> dict[str, list[Evidence]]:
        """The paragraphs that goldens have kept, each with a piece of evidence for every section that they cite."""
        sections: defaultdict[str, dict[object, Evidence]] = defaultdict(dict)
        for golden in self._counted:
            for chunk in golden.context or []:
                sections[chunk] |= {(each.source, each.heading): each for each in golden.evidence}
        known: defaultdict[str, list[Evidence]] = defaultdict(list)
        for chunk, cited in sections.items():
            for body in _bodies(layout_of(chunk)):
                known[body].extend(cited.values())
        return known

    @cached_property
    def _cited(self) -> set[str]:
        return {evidence.source for golden in self._counted for evidence in golden.evidence}


def _was_put_beside(citation: Citation, source: Source, new: Paragraph, copy: Paragraph) -> bool:
    """Whether it is an addition next to the cited paragraph, such as one more row of a table."""
    between = source.text[min(new.end, copy.end) : max(new.start, copy.start)]
    if not between.strip():
        return True
    after = new.start < copy.start  # the side on which the copy would have kept its neighbour
    kept = _neighbour(citation.old, citation.paragraph, after)
    if not kept or "\n\n" in between:
        return False
    return _neighbour(source, copy, after) == kept != _neighbour(source, new, after)


def _neighbour(layout: Layout, paragraph: Paragraph, after: bool) -> str | None:
    place = bisect_left(layout.paragraphs, (paragraph.end if after else paragraph.start,)) - (not after)
    return _body(layout, layout.paragraphs[place]) if 0 <= place < len(layout.paragraphs) else None


def _body(layout: Layout, paragraph: Paragraph) -> str:
    return squeezed(layout.text[paragraph.body : paragraph.end])


def _bodies(layout: Layout) -> set[str]:
    return {_body(layout, paragraph) for paragraph in layout.paragraphs}


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _first_edit(
    citation: Citation, source: Source, candidates: list[tuple[float, Paragraph]], alike: float
) -> Finding | None:
    for likeness, paragraph in candidates:
        if (quote := _successor(citation, paragraph.of(source.text))) or likeness >= alike:
            quote = quote and Span(paragraph.start + quote.start, paragraph.start + quote.end)
            difference = Difference(source=source.name, old=citation.text, new=paragraph.of(source.text))
            return Finding(citation, State.CHANGED if quote else State.MISSING, source, quote, difference)
    return None


def _successor(citation: Citation, paragraph: str) -> Span | None:
    """The sentences that stand for the quote now, as many as it had."""
    quote = citation.evidence.quote
    letters, said = bare(quote), set(words(quote))

    def score(run: Span) -> float:
        now = bare(run.of(paragraph))
        if letters in now:
            return 1 + len(letters) / len(now)
        is_old_neighbour = now in citation.old.bare and now not in letters
        return 0 if is_old_neighbour else _likeness(said, set(words(run.of(paragraph))))

    sentences = split_sentences(paragraph)
    lasts = sentences[len(split_sentences(quote)) - 1 :] or sentences[-1:]
    best = max((Span(first.start, last.end) for first, last in zip(sentences, lasts, strict=False)), key=score)
    return best if score(best) >= ALIKE else None
