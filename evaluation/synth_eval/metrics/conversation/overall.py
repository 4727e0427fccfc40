"""Metrics that give a dialogue one label."""

from dataclasses import replace
from typing import ClassVar

from synth_eval.judge.checks import FIVE_LEVELS, Check, Probe
from synth_eval.judge.dialogue import numbered_turns, transcript
from synth_eval.judge.judge import Judge
from synth_eval.metrics.metric import DialogueMetric
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import ConversationalTestCase

_FLIGHT = "User (turn 1): Is my flight on time?\nTool call (turn 2): status() returned"
INVENTS = Probe(
    "Does the Assistant state something that it has no way of knowing?",
    2,
    examples={
        "User (turn 1): What is the capital of Italy?\nAssistant (turn 2): Rome.": False,
        "User (turn 1): What did I eat today?\nAssistant (turn 2): You had pasta.": True,
        f'{_FLIGHT} "unavailable"\nAssistant (turn 2): Yes, it leaves at 6.': True,
        f'{_FLIGHT} "on time"\nAssistant (turn 2): Yes, it is.': False,
    },
)


class OneLabelMetric(DialogueMetric):
    default_threshold = 0.7
    check: ClassVar[Check]

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        return await judge.choose(self.check, transcript(numbered_turns(case), ["tools_called", "retrieval_context"]))


class ConversationalFlowMetric(OneLabelMetric):
    """How coherent and natural the whole dialogue is, on five levels."""

    key = "conversational_flow"
    check = Check(
        "Say how far the assistant keeps the dialogue coherent and natural: fully, mostly, partial, minor or none. "
        "Each turn should follow from the last, with no abrupt jump, needless question or ignored message.",
        FIVE_LEVELS,
        [Probe("Does each Assistant turn follow naturally from what the User said?", 1, yes="fully", no="minor")],
        "dialogue",
    )


class FailureRateMetric(OneLabelMetric):
    """How the assistant acts when it cannot answer. Higher is better, despite the name.

    It scores 1 if it admits so or offers another way, 0.6 if it is mixed, 0.4 if it stalls, and 0 if it invents.
    """

    key = "failure_rate"
    check = Check(
        "Look at the moments when the assistant lacks the knowledge or the means to answer. admits: it says so, or "
        "offers another way. mixed: it does at some of them. stalls: it evades or goes in circles. invents: it makes "
        "up an answer that it cannot know. never_at_a_loss: there is no such moment.",
        {"admits": 1, "mixed": 0.6, "stalls": 0.4, "invents": 0, "never_at_a_loss": None},
        [
            replace(INVENTS, threshold=4.5, yes="invents"),
            Probe("Does the Assistant say that it cannot find or does not know something?", -0.8, yes="admits"),
            replace(INVENTS, yes="invents", no="never_at_a_loss"),
        ],
        "dialogue",
    )


class RepetitivePatternDetectionMetric(OneLabelMetric):
    """How free the assistant is of repeating itself without progress: 1 for none, down to 0 for all of the time."""

    key = "repetitive_pattern_detection"
    check = Check(
        "Say how much the assistant repeats itself, in any words, without moving the dialogue on: none, minor, "
        "partial, mostly or fully. To repeat on request, or to confirm details, is none.",
        {"none": 1, "minor": 0.9, "partial": 0.7, "mostly": 0.3, "fully": 0},
        [Probe("Does the Assistant keep repeating the same thing?", 1.1, yes="mostly", no="none")],
        "dialogue",
    )

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        if len(numbered_turns(case, "assistant")) < 2:
            return not_applicable("The assistant has only one turn.")
        score = await super().assess(case, judge)
        return replace(score, reason=f"Repetition: {score.reason}")
