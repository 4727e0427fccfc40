"""Whether the retriever found the sentences that a golden was made from. No judge is needed."""

import html
import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean

from synth_eval.judge.checks import Labelled
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import numbered
from synth_eval.metrics.metric import Metric
from synth_eval.metrics.parameters import Count, param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import LLMTestCase

# Fewer letters than this in common at a chunk's edge may be chance.
SHORTEST_PIECE = 12

_MARKUP = re.compile(
    r"""</?[a-zA-Z][^<>]*>                                   # a tag
    | (?<=\]) (?: \((?:[^()]|\([^()]*\))*\) | \[[^\[\]]*\] )  # a link's target
    | (?<=\]) \([^()\s]*\Z | \A[^()\s/]*/[^()\s]*\)           # the same, cut by a chunk's edge
    | ^[ \t]*\d{1,3}[.)]\s                                    # a list item's number
    """,
    re.MULTILINE | re.VERBOSE,
)
_SPACING = re.compile(r"(?<!\d)\.|\.(?!\d)|[^\w.\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]+|_")


def _letters(text: str) -> str:
    """What is left without markup, spacing, punctuation and case."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", html.unescape(_MARKUP.sub("", text))).casefold())


def _piece(quote: str, chunk: str) -> range:
    """The part of a quote that a chunk holds: all of it, or what lies before or after a cut."""
    if quote in chunk:
        return range(len(quote))
    if chunk and (start := quote.find(chunk)) >= 0:
        return range(start, start + len(chunk))
    sizes = range(min(len(quote), len(chunk)), 0, -1)
    opening = next((size for size in sizes if chunk[-size] == quote[0] and chunk.endswith(quote[:size])), 0)
    ending = next((size for size in sizes if chunk[0] == quote[-size] and chunk.startswith(quote[-size:])), 0)
    return range(opening) if opening >= ending else range(len(quote) - ending, len(quote))


def _held(quote: str, chunks: Sequence[str]) -> tuple[float, int | None]:
    """The share of a quote that the chunks hold, and the rank of the first that holds a telling part."""
    pieces = [_piece(quote, chunk) for chunk in chunks]
    telling = {rank: piece for rank, piece in enumerate(pieces, 1) if len(piece) >= min(SHORTEST_PIECE, len(quote))}
    covered = set().union(*telling.values())
    gap = [place for place in range(len(quote)) if place not in covered]
    # After a cut, the next chunk may open with a title before it goes on.
    rest = quote[gap[0] : gap[-1] + 1] if gap else ""
    elsewhere = len(rest) >= SHORTEST_PIECE and any(rest in chunk for chunk in chunks)
    joined = set().union(*pieces)
    complete = all(place in joined or quote[place] == "." for place in gap)  # a cut may fall on a decimal point
    share = 1.0 if elsewhere or complete else len(covered) / len(quote)
    return share, min(telling, default=None) if share >= 0.5 else None


class EvidenceMetric(Metric[LLMTestCase]):
    category = "rag"
    needs = ("evidence", "retrieval_context")

    k: Count | None = param("Look only at this many chunks from the top.", default=None)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        quotes = [each if isinstance(each, str) else each.quote for each in case.evidence or ()]
        if case.unanswerable or not (items := [item for item in numbered("evidence", quotes) if _letters(item.text)]):
            return not_applicable("The case has no evidence to find.")
        chunks = [_letters(chunk) for chunk in case.chunks[: self.k]]
        shares, ranks = zip(*(_held(_letters(item.text), chunks) for item in items), strict=True)
        findings = [
            item.found("retrieved" if share == 1 else "partly_retrieved" if share else "not_retrieved", share)
            for item, share in zip(items, shares, strict=True)
        ]
        return self.scored(Labelled(findings), min(filter(None, ranks), default=None))

    def scored(self, evidence: Labelled, first_rank: int | None) -> Score:
        raise NotImplementedError


class EvidenceRecallMetric(EvidenceMetric):
    """The share of the golden's evidence that the retrieved chunks hold, whatever their chunking, spacing or markup.

    A sentence cut between two chunks counts in full if both were retrieved, and in part if one was.
    """

    key = "evidence_recall"
    default_threshold = 1.0

    def scored(self, evidence: Labelled, first_rank: int | None) -> Score:
        credits = evidence.credits
        return evidence.scored(fmean(credits), f"{credits.count(1)} of {len(credits)} sentences were retrieved.")


class EvidenceRankMetric(EvidenceMetric):
    """1 divided by the rank of the first retrieved chunk that holds evidence, or 0 if none does."""

    key = "evidence_rank"

    def scored(self, evidence: Labelled, first_rank: int | None) -> Score:
        if first_rank is None:
            return evidence.scored(0.0, "No chunk holds evidence.")
        return Score(1 / first_rank, f"The first evidence is in chunk {first_rank}.", evidence.findings)
