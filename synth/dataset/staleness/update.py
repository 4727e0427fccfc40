"""Record in a golden what a check found."""

from synth.dataset.staleness.checker import Finding, state_of
from synth.dataset.verdicts import anchored, with_review
from synth.model.check import State
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden, Difference, Drift, Evidence


def differences(findings: list[Finding]) -> list[Difference]:
    found = (finding.difference for finding in findings)
    return list({(each.source, each.old, each.new): each for each in found if each}.values())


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
    return [
        finding.citation.evidence.model_copy(update=dict(finding.source.evidence(finding.quote)))
        for finding in findings
        if finding.source and finding.quote
    ]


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
    assert source and quote  # or the golden's evidence would be missing
    if finding.state is not State.CHANGED:
        if finding.citation.chunk_start_in(source) is not None:
            return old.text
        for span in source.find(old.bare):
            if span.start <= quote.start and quote.end <= span.end:
                return span.of(source.text)
    return source.context_of(quote, chunking)
