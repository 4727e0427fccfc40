"""Whether retrieval or the answer was at fault in a failed case. No judge is asked."""

from collections.abc import Sequence
from typing import Literal

from synth_eval.metrics.identity import about
from synth_eval.metrics.rag.evidence import EvidenceRecallMetric
from synth_eval.results import MetricResult, Verdict
from synth_eval.test_case import Case, LLMTestCase

Blame = Literal["retrieval", "answer"]

_OF_RECALL = {"evidence_recall", "contextual_recall"}
OF_RETRIEVAL = _OF_RECALL | {"evidence_rank", "contextual_precision", "contextual_relevancy"}
_RECALL = EvidenceRecallMetric()
_PLAIN_RECALL = about(_RECALL).definition


def evidence_retrieved(case: Case, results: Sequence[MetricResult]) -> float | None:
    if not isinstance(case, LLMTestCase) or not case.evidence or case.retrieval_context is None:
        return None
    known = [result.score for result in results if result.about and result.about.definition == _PLAIN_RECALL]
    return known[0] if known else _RECALL.measure(case)


def blame_for(case: Case, results: Sequence[MetricResult], retrieved: float | None) -> Blame | None:
    """An answer cannot be right without its sources, so a miss of theirs comes first."""
    if not isinstance(case, LLMTestCase) or case.retrieval_context is None:
        return None
    deciding = [(result.about, result.verdict) for result in results if result.about and not result.flaky]
    failed = {each.key: each.category for each, verdict in deciding if verdict is Verdict.FAILED}
    passed = {each.key for each, verdict in deciding if verdict is Verdict.PASSED}
    if failed.keys() <= OF_RETRIEVAL:
        return "retrieval"
    if case.unanswerable or set(failed.values()) <= {"security", "agent"}:
        return "answer"
    if retrieved is not None:
        return "answer" if retrieved == 1 else "retrieval"
    if failed.keys() & _OF_RECALL or not case.retrieval_context:
        return "retrieval"
    return "answer" if passed & _OF_RECALL or "faithfulness" in failed else None
