"""Find each golden's evidence in today's documents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from synth.dataset.staleness.citation import Citation, citations
from synth.dataset.staleness.edits import Edits
from synth.dataset.staleness.finding import Finding
from synth.dataset.staleness.growth import Growth
from synth.dataset.staleness.headings import edited_headings
from synth.dataset.staleness.library import Library, Source
from synth.ingest.sentences import Span
from synth.model.check import State
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden, Difference

FILES_TRIED_FOR_AN_EDIT = 3


class _Copy(NamedTuple):
    """A paragraph with the same words as the cited one."""

    finding: Finding
    quote: Span
    is_sure: bool
    """Whether its offset or its surroundings show that it is the one that was cited."""


class Checker:
    def __init__(self, library: Library, goldens: Sequence[AnyGolden], config: ContextConstructionConfig) -> None:
        self._library = library
        self._growth = Growth(library, goldens, config)
        self._edits = Edits(goldens)
        self.chunking = self._growth.chunking

    def findings(self, golden: AnyGolden) -> list[Finding]:
        return [self._find(citation) for citation in citations(golden, self._library)]

    def _find(self, citation: Citation) -> Finding:
        home = self._library.sources.get(citation.evidence.source)
        copy = self._best_copy(citation, [home] if home else [])
        if copy and copy.is_sure:
            return copy.finding
        # A copy elsewhere must not hide that the paragraph which was cited has been edited.
        edit = home and self._edits.in_old_place(citation, home, copy and copy.quote)
        if home and edit and not (copy and edit.quote and home.around(copy.quote) == home.around(edit.quote)):
            return edit
        if copy:
            return copy.finding
        others = [source for source in self._library.likely(citation.text) if source is not home]
        if copy := self._best_copy(citation, others):
            return copy.finding
        edits = (
            self._edits.anywhere(citation, each) for each in ([home] if home else others[:FILES_TRIED_FOR_AN_EDIT])
        )
        gone = Difference(source=citation.evidence.source, old=citation.text)
        return next(filter(None, edits), Finding(citation, State.MISSING, difference=gone))

    def _best_copy(self, citation: Citation, sources: Iterable[Source]) -> _Copy | None:
        start, found = citation.evidence.start, []
        for source in sources:
            for span in citation.copies_in(source):
                if not self._growth.has_grown(citation, source, span):
                    found.append(copy := _copy(citation, source, span))
                    if copy.quote.start == start:
                        return copy._replace(is_sure=True)
        return min(
            found,
            key=lambda copy: (
                copy.finding.state is State.CHANGED,
                not copy.is_sure,
                abs(copy.quote.start - (start or 0)),
            ),
            default=None,
        )


def _copy(citation: Citation, source: Source, span: Span) -> _Copy:
    evidence, quote = citation.evidence, citation.quote_in(source, span)
    is_in_place = source.name == evidence.source and evidence.start in (None, quote.start)
    is_fresh = is_in_place and quote.of(source.text) == evidence.quote.strip()
    finding = Finding(citation, State.FRESH if is_fresh else State.MOVED, source, quote)
    if headers := citation.headers(source, span.start) or edited_headings(citation, source, quote.start):
        old, new = (f"{header}\n{citation.text}" for header in headers)
        finding.state, finding.difference = State.CHANGED, Difference(source=source.name, old=old, new=new)
    return _Copy(finding, quote, citation.has_same_surroundings(source, span))
