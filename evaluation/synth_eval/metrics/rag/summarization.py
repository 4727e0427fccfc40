"""Whether a summary is true to its source and holds its main points."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from synth.ingest.terms import terms
from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Item, Labelled, Probe
from synth_eval.judge.claims import check_claims
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import numbered, sentences
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.metrics.parameters import Count, Text, param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import LLMTestCase

QUESTIONS = (
    "Write up to {count} yes-or-no questions on the most important facts of the source, and on no minor detail. "
    "The source must answer each with yes."
)
COVERAGE = Check(
    "Answer each question from the source alone, and then from the summary alone. covered: both say yes. "
    "left_out: the source says yes, and the summary does not. not_in_source: the source does not say yes.",
    {"covered": 1, "left_out": 0, "not_in_source": None},
    [
        Probe("Does the Text show that the answer to the Question is yes?", 1, yes="covered", no="left_out"),
    ],
    "question",
)
MAIN_POINTS = Check(
    "",
    {"covered": 1, "left_out": 0},
    [Probe("Does the Summary mention the main fact of the Point?", 0.8, yes="covered", no="left_out")],
    "point",
)


class SummarizationMetric(AnswerMetric):
    """The lower of alignment and coverage, for an output that sums up the input.

    Alignment is the share of the summary's claims that the source supports. Coverage is the share, of the yes-or-no
    questions that the source answers with yes, that the summary does too.
    """

    key, category = "summarization", "rag"
    positional = ("threshold", "n", "model")

    n: Annotated[Count, Field(le=50)] = param("How many questions to write about the source.", default=5)
    assessment_questions: list[Text] | None = param("Yes-or-no questions to use instead.", default=None)
    truths_extraction_limit: Count | None = param("No effect: all of the source is read.", default=None)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        if not case.input.strip():
            return not_applicable("The source is blank.")
        points = await self._coverage(case, judge)
        coverage = points.share("points are covered", if_none=not_applicable("The source answers no question yes."))
        if coverage.value is None:
            return coverage
        claims = await check_claims(judge, case.output, [case.input])
        alignment = claims.share("claims are supported", if_none=Score(0.0, "The summary makes no claim."))
        parts = {"alignment": alignment.value or 0.0, "coverage": coverage.value}
        reason = f"Alignment: {alignment.reason} Coverage: {coverage.reason}"
        return Score(min(parts.values()), reason, [*claims.findings, *points.findings], parts)

    async def _coverage(self, case: LLMTestCase, judge: Judge) -> Labelled:
        source, summary = block("Source:", case.input), block("Summary:", case.output)
        if judge.small and not self.assessment_questions:
            return await judge.label(MAIN_POINTS, [summary], _most_central(case.input, self.n))
        # Written without the summary in view, or they would be the questions that it answers.
        asked = self.assessment_questions or await judge.write(
            QUESTIONS.format(count=self.n), [source], "questions", self.n
        )
        questions = numbered("question", asked)
        if not judge.small:
            return await judge.label(COVERAGE, [source, summary], questions)
        in_source = await judge.label(COVERAGE, [block("Text:", case.input)], questions)
        kept = [question for question, credit in zip(questions, in_source.credits, strict=True) if credit]
        return await judge.label(COVERAGE, [block("Text:", case.output)], kept)


def _most_central(source: str, count: int) -> list[Item]:
    """A small model writes poor questions, so it gets the sentences that share the most words with the others."""
    items = sentences(source, "source ")
    uses = Counter(term for item in items for term in terms(item.text))
    return sorted(items, key=lambda item: -sum(uses[term] - 1 for term in terms(item.text)))[:count]
