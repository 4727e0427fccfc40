"""Whether the retriever found what was needed, as a judge sees it."""

from statistics import fmean

from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Labelled, Probe, Sheet
from synth_eval.judge.judge import ITEMS_PER_CALL, Judge
from synth_eval.judge.showing import numbered, sentences, value_lines
from synth_eval.judge.support import supported
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import LLMTestCase

NOTHING_RETRIEVED = "Nothing was retrieved."
NOTHING_EXPECTED = not_applicable("The expected output is blank, or is that there is no answer.")

USEFULNESS = Check(
    "A chunk is useful if it holds something the expected answer rests on.",
    {"useful": 1, "not_useful": 0},
    [Probe("Does the Chunk state a fact that is in the Expected answer?", 0.7, yes="useful", no="not_useful")],
    "chunk",
)
ATTRIBUTION = Check(
    "The sentences are that answer. One is supported if the chunks state or clearly imply it.",
    {"supported": 1, "unsupported": 0},
)
BEARING = Check(
    "A retrieved sentence is relevant if it bears on the question.",
    {"relevant": 1, "irrelevant": 0},
    [Probe("Is the Sentence relevant to the Question?", -1, yes="relevant", no="irrelevant")],
)


async def _chunks_and_sentences(case: LLMTestCase, judge: Judge) -> list[Labelled]:
    """The one call of precision and recall. It is the same whichever of them runs, so their scores are too."""
    sheets = Sheet(USEFULNESS, numbered("chunk", case.chunks)), Sheet(ATTRIBUTION, sentences(case.expected))
    shown = [block("Question:", case.input)]
    if any(len(sheet.items) > ITEMS_PER_CALL for sheet in sheets):  # no one call will list both in full
        shown += [block("Expected answer:", case.expected), *value_lines("Chunk", case.chunks)]
    return await judge.label_together(shown, *sheets)


class ContextualPrecisionMetric(AnswerMetric):
    """Whether the useful chunks come first: the mean, over their ranks k, of the share of the top k that is useful."""

    key, category = "contextual_precision", "rag"
    needs = ("input", "expected_output", "retrieval_context")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        if case.unanswerable or not case.expected.strip():
            return NOTHING_EXPECTED
        if not case.chunks:
            return not_applicable(NOTHING_RETRIEVED)
        if judge.small:
            shown = [block("Question:", case.input), block("Expected answer:", case.expected)]
            labelled = await judge.label(USEFULNESS, shown, numbered("chunk", case.chunks))
        else:
            labelled, _ = await _chunks_and_sentences(case, judge)
        if not (ranks := [rank for rank, useful in enumerate(labelled.credits, 1) if useful]):
            return labelled.scored(0.0, "No chunk is useful.")
        precision = fmean(found / rank for found, rank in enumerate(ranks, 1))
        return labelled.scored(precision, f"Useful ranks: {', '.join(map(str, ranks))} of {len(case.chunks)}.")


class ContextualRecallMetric(AnswerMetric):
    """The share of the expected output's sentences that the retrieved text supports."""

    key, category = "contextual_recall", "rag"
    needs = ("input", "expected_output", "retrieval_context")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        if case.unanswerable or not case.expected.strip():
            return NOTHING_EXPECTED
        if not any(map(str.strip, case.chunks)):
            return Score(0.0, NOTHING_RETRIEVED)
        if judge.small:
            labelled = Labelled(await supported(judge, sentences(case.expected), case.chunks))
        else:
            _, labelled = await _chunks_and_sentences(case, judge)
        return labelled.share("expected sentences are supported", if_none=NOTHING_EXPECTED)


class ContextualRelevancyMetric(AnswerMetric):
    """The share of the retrieved text's statements that bear on the input."""

    key, category = "contextual_relevancy", "rag"
    needs = ("input", "retrieval_context")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        items = [item for rank, chunk in enumerate(case.chunks, 1) for item in sentences(chunk, f"chunk {rank}, ")]
        labelled = await judge.label(BEARING, [block("Question:", case.input)], items)
        return labelled.share("retrieved statements bear on the input", if_none=not_applicable(NOTHING_RETRIEVED))
