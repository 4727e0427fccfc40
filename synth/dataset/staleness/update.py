"""Record in a golden what a check found."""

from synth.dataset.staleness.finding import Finding, differences, state_of
from synth.dataset.staleness.layout import bare
from synth.dataset.verdicts import anchored, with_review
from synth.model.check import State
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden, Drift, Evidence


def updated(golden: AnyGolden, findings: list[Finding], chunking: ContextConstructionConfig) -> AnyGolden:
    review, state = golden.review, state_of(findings)
    if state is State.UNTRACKED or review.status == "rejected":
        return golden
    was = review.drift.was if review.drift else review.status
    if state in (State.CHANGED, State.MISSING):
        drift = Drift(was=was, differences=differences(findings))
        if state is State.CHANGED:
            drift.evidence, drift.context = _evidence(findings), _context(golden, findings, chunking)
        return with_review(golden, status="stale", drift=drift)
    new = anchored(golden, _evidence(findings), _context(golden, findings, chunking))
    # The words are the same, though a list may have been numbered anew.
    content_hash = new.content_hash if review.content_hash == golden.content_hash else review.content_hash
    return with_review(new, status=was, drift=None, content_hash=content_hash)


def _evidence(findings: list[Finding]) -> list[Evidence]:
    found = []
    for finding in findings:
        if finding.source and finding.quote:
            old, new = finding.citation.evidence, dict(finding.source.evidence(finding.quote))
            if finding.state is State.FRESH:  # what it never said is not added
                new = {name: value for name, value in new.items() if getattr(old, name) is not None}
            found.append(old.model_copy(update=new))
    return found


def _context(golden: AnyGolden, findings: list[Finding], chunking: ContextConstructionConfig) -> list[str]:
    """Chunks that held evidence, as they now read. The others stay."""
    chunks: list[str] = []
    for old in golden.context or []:
        inside = [finding for finding in findings if finding.citation.in_context and finding.citation.old.text == old]
        now = [_chunk(finding, chunking) for finding in inside]
        chunks += [chunk for chunk in dict.fromkeys(now) if chunk not in chunks] if inside else [old]
    return chunks


def _chunk(finding: Finding, chunking: ContextConstructionConfig) -> str:
    source, quote, old = finding.source, finding.quote, finding.citation.old
    if not source or not quote:
        return old.text
    if finding.state is not State.CHANGED:
        if finding.citation.chunk_start_in(source) is not None:
            return old.text
        header, _, rows = old.text.partition("\n")
        # A chunk from the middle of a table has the header row in front.
        for front, text in [("", old.text), *[(f"{header}\n", rows)] * header.startswith("|")]:
            for span in source.find(bare(text)):
                if span.start <= quote.start and quote.end <= span.end:
                    return front + span.of(source.text)
    return source.context_of(quote, chunking)
