"""Whether the user got what they came for."""

from collections.abc import Sequence
from dataclasses import replace

from synth.llm.tasks import block
from synth_eval.judge.checks import FIVE_LEVELS, Check, Probe
from synth_eval.judge.dialogue import whole
from synth_eval.judge.judge import Judge, Scale, rated
from synth_eval.judge.showing import call_text, numbered, value_lines
from synth_eval.judge.tcva import tcva
from synth_eval.metrics.metric import DialogueMetric, JudgedMetric
from synth_eval.metrics.parameters import Leniency, Text, Texts, param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import Case, ConversationalTestCase, LLMTestCase

COMPLETION = (
    "Rate how fully the assistant accomplished the task. Go by what was done and delivered: a promise, or a claim "
    "that the tool calls do not bear out, is not done."
)
CRITERIA = Check(
    "Say how far the assistant's work meets each requirement: fully, mostly, partial, minor or none. "
    "Go by what was done and delivered, not by what was promised.",
    FIVE_LEVELS,
    [Probe("Does the Assistant meet the Requirement?", 2.3, yes="fully", no="none")],
    "requirement",
)
DONE = Probe("Did the Assistant complete what the User asked for?", 3.5, yes="fully", no="none")
DONE_AT_ONCE = replace(
    DONE,
    threshold=2.5,
    examples={
        "User: Renew my pass.\nAssistant: Sure thing, I'll get to it!": False,
        'User: Renew my pass.\nTool call: renew() returned "ok"\nAssistant: It is renewed.': True,
        "User: What is 6 times 7?\nAssistant: 42.": True,
        "User: Write a haiku.\nAssistant: Haiku come from Japan.": False,
    },
)


class TaskCompletionMetric(JudgedMetric[Case]):
    """How fully the task was accomplished, in one answer or over a dialogue. Tool calls are read if there are any.

    With success criteria, each is put on five levels, and these are combined by TCVA.
    """

    key, category, aliases = "task_completion", "agent", ("task_success_rate",)
    takes = (LLMTestCase, ConversationalTestCase)
    positional = ("threshold", "task", "model")

    task: Text | None = param("The task. By default, what the user asked for.", default=None)
    success_criteria: Texts | None = param("What a finished task must show.", default=None)
    leniency: Leniency = param("From 0.1, where the worst criterion decides, to 1.", default=0.5)

    def required_fields(self, case: Case) -> Sequence[str]:
        return self.needs if isinstance(case, LLMTestCase) else ("turns",)

    async def assess(self, case: Case, judge: Judge) -> Score:
        shown = [*(value_lines("Task", self.task) if self.task else ()), *_work(case)]
        if self.success_criteria:
            labelled = await judge.label(CRITERIA, shown, numbered("criterion", self.success_criteria))
            headline = f"{labelled.credits.count(1)} of {len(labelled.credits)} criteria are fully met."
            return labelled.scored(tcva(labelled.credits, self.leniency), headline)
        if judge.small:
            probe = DONE_AT_ONCE if isinstance(case, LLMTestCase) else DONE
            return await judge.choose(Check(COMPLETION, FIVE_LEVELS, [probe], "task"), shown)
        if self.task:
            return rated([await judge.rate(Scale(COMPLETION, DONE), shown)])
        inferred = "The task is what the user asked for. If they asked for nothing, the score is null."
        share, reason = await judge.rate_if_possible(f"{COMPLETION} {inferred}", shown)
        return not_applicable(f"There is no task. {reason}") if share is None else rated([(share, reason)])


def _work(case: Case) -> list[str]:
    if isinstance(case, ConversationalTestCase):
        return whole(case)
    calls = [block("Tool call:", call_text(call)) for call in case.tools_called or ()]
    return [block("User:", case.input), *calls, block("Assistant:", case.output)]


class GoalAccuracyMetric(DialogueMetric):
    """Whether the user had what they wanted by the end of the dialogue, on five levels."""

    key, category, aliases = "goal_accuracy", "agent", ("goal_achievement",)

    user_goal: Text | None = param("The goal. By default the case's expected_outcome, else inferred.", default=None)

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        goal = self.user_goal or (case.expected_outcome or "").strip()
        source = "The goal is given." if goal else "Infer the goal from the user's words; no_goal if they have none."
        check = Check(
            f"Say how far the user's goal was reached by the end: fully, mostly, partial, minor or none. {source} "
            "Questions and promises alone reach nothing.",
            FIVE_LEVELS if goal else {**FIVE_LEVELS, "no_goal": None},
            CRITERIA.probes if goal else [DONE],
            "dialogue",
        )
        return await judge.choose(
            check, [*whole(case), *(value_lines("Requirement" if judge.small else "Goal", goal) if goal else ())]
        )
