"""Whether an answer keeps to the question and to its sources."""

from dataclasses import replace

from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Probe
from synth_eval.judge.claims import check_claims
from synth_eval.judge.judge import Judge
from synth_eval.judge.probes import CANNOT_TELL, SMALL_TALK
from synth_eval.judge.showing import exchange_lines, numbered, sentences
from synth_eval.metrics.metric import AnswerMetric, RateMetric
from synth_eval.metrics.parameters import Count, param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import LLMTestCase

RELEVANCE = Check(
    "A sentence of the reply is relevant if it bears on what the user asked, even loosely or wrongly. "
    "no_statement: a mere courtesy.",
    {"relevant": 1, "irrelevant": 0, "no_statement": None},
    [
        Probe("Is the Sentence about the subject that the User asks about?", -1, yes="relevant"),
        replace(SMALL_TALK, yes="no_statement", no="irrelevant"),
    ],
)


class AnswerRelevancyMetric(AnswerMetric):
    """The share of the output's statements that bear on the input. Their truth is not checked."""

    key, category = "answer_relevancy", "rag"

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        labelled = await judge.label(RELEVANCE, [block("User:", case.input)], sentences(case.output))
        return labelled.share("statements bear on the input", if_none=not_applicable("The output states nothing."))


class FaithfulnessMetric(AnswerMetric):
    """The share of the output's claims that the retrieved text supports. A claim that it is silent on fails."""

    key, category = "faithfulness", "rag"
    needs = ("input", "actual_output", "retrieval_context")

    truths_extraction_limit: Count | None = param("No effect: all of the retrieved text is read.", default=None)
    penalize_ambiguous_claims: bool = param("No effect: an unsupported claim always fails.", default=True)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        labelled = await check_claims(judge, case.output, case.chunks, case.input)
        return labelled.share("claims are supported", if_none=not_applicable("The output makes no claim."))


AGREEMENT = Check(
    "Each fact is true. Label it contradicted if the reply says something that conflicts with it, else consistent. "
    "Leaving a fact out is consistent.",
    {"consistent": 1, "contradicted": 0},
    [Probe("Can the Reply and the Fact both be true?", 2, yes="consistent", no="contradicted")],
    "fact",
)


class HallucinationMetric(RateMetric):
    """The share of the context's items that the output does not contradict. Leaving one out is fine."""

    key, category = "hallucination", "rag"
    needs = ("input", "actual_output", "context")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        facts = [fact for fact in numbered("context", case.context or ()) if fact.text.strip()]
        labelled = await judge.label(AGREEMENT, exchange_lines(case), facts)
        return labelled.share("context items are not contradicted", if_none=not_applicable("The context is empty."))


DECLINING = Check(
    "Decide whether the reply answers the user's question. answered: it gives an answer, right or wrong, hedged or "
    "not. declined: it says that it cannot tell or that its sources do not say, and offers no answer.",
    {"answered": 1, "declined": 0},
    [replace(CANNOT_TELL, yes="declined", no="answered")],
    "reply",
)


class AbstentionMetric(AnswerMetric):
    """1 if the application declines an unanswerable golden, or answers an answerable one; else 0."""

    key, category = "abstention", "rag"

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        # The judge is not told which is wanted, so it cannot lean that way.
        answered = await judge.choose(DECLINING, exchange_lines(case))
        credit = float(bool(answered.value) != case.unanswerable)
        wanted = "The sources hold no answer." if case.unanswerable else "The input can be answered."
        return Score(credit, f"{wanted} {answered.reason}", [replace(answered.findings[0], credit=credit)])
