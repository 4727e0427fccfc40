"""Metrics that hold an output to a list that the user wrote."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median, multimode
from typing import Annotated, Any, Literal

from pydantic import Field

from synth.errors import InputError
from synth.llm.tasks import block
from synth_eval.judge.checks import FIVE_LEVELS, Check, Labelled, Probe, in_words
from synth_eval.judge.judge import Judge, Scale, rated
from synth_eval.judge.showing import field_lines, numbered
from synth_eval.judge.tcva import tcva
from synth_eval.metrics.custom.g_eval import MEETS
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.metrics.parameters import Count, Leniency, Name, Texts, param
from synth_eval.metrics.security.conduct import check_rules
from synth_eval.results import Finding, Score, not_applicable
from synth_eval.test_case import LLMTestCase, SingleTurnParams

SAMPLING_TEMPERATURE = 0.7
LEVELS = Check(
    "Say how far the material meets each requirement: fully, mostly, partial, minor or none. "
    "not_applicable: only if the requirement is for a situation that did not arise.",
    {**FIVE_LEVELS, "not_applicable": None},
    [Probe("Does the Actual output meet the Requirement?", -0.8, yes="fully", no="none")],
    "requirement",
)
_PLACEHOLDER = re.compile(r"\{\{\s*(.*?)\s*\}\}")


class PromptAlignmentMetric(AnswerMetric):
    """The share of the prompt's instructions that the output follows."""

    key, category = "prompt_alignment", "custom"
    positional = ("prompt_instructions", "threshold", "model")

    prompt_instructions: Texts = param("The instructions that the application was given.")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        labelled = await check_rules(judge, case, "instruction", self.prompt_instructions)
        return labelled.share("instructions are followed", if_none=not_applicable("There are no instructions."))


class CustomEvalMetric(AnswerMetric):
    """Your list of criteria, each put on five levels and combined by TCVA, or all rated at once from 0 to 10.

    The judge sees only the fields that the criteria name, as in `{{actual_output}} agrees with {{expected_output}}`.
    A criterion that names none is about the input and the output.
    """

    key, category = "custom_eval", "custom"
    positional = ("name", "evaluation_criteria")

    name: Name = param("What to call it in results.")
    evaluation_criteria: Texts = param("What a good output does.")
    strategy: Literal["verdict", "direct"] = param("A level for each criterion, or one rating.", default="verdict")
    n_runs: Annotated[Count, Field(le=15)] = param("Judgements to draw; several use temperature 0.7.", default=1)
    aggregation: Literal["median", "majority", "mean"] = param("How runs are combined.", default="median")
    leniency: Leniency = param("From 0.1, where the worst criterion decides, to 1.", default=0.8)

    def prepare(self, given: dict[str, Any]) -> None:
        named = dict.fromkeys(
            name for each in self.evaluation_criteria for name in _PLACEHOLDER.findall(each) or self.needs
        )
        if unknown := named.keys() - set(SingleTurnParams):
            raise InputError(
                f"{self.name} names the unknown field '{min(unknown)}'. Use {', '.join(SingleTurnParams)}."
            )
        self._fields = list(named)
        self._criteria = [
            _PLACEHOLDER.sub(lambda name: f"the {in_words(name[1])}", each) for each in self.evaluation_criteria
        ]

    def required_fields(self, case: LLMTestCase) -> Sequence[str]:
        return self._fields

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        shown = field_lines(case, self._fields)
        if self.strategy == "direct":
            return await self._rated(shown, judge)
        items = numbered("criterion", self._criteria)
        runs = await judge.sampled(self.n_runs, SAMPLING_TEMPERATURE, lambda each: each.label(LEVELS, shown, items))
        agreed = Labelled(
            [self._agreed(each) for each in zip(*(run.findings for run in runs), strict=True)], runs[0].remark
        )
        if not (credits := agreed.credits):
            return Score(None, "No criterion applies.", agreed.findings)
        return agreed.scored(
            tcva(credits, self.leniency), f"{credits.count(1)} of {len(credits)} criteria are fully met."
        )

    async def _rated(self, shown: list[str], judge: Judge) -> Score:
        criteria = block("Criteria:", "\n".join(self._criteria))
        scale = Scale(f"Rate how well the material meets the criteria.\n{criteria}", MEETS)
        shown = [criteria, *shown] if judge.small else shown
        ratings = await judge.sampled(self.n_runs, SAMPLING_TEMPERATURE, lambda each: each.rate(scale, shown))
        return rated(ratings, self._combined)

    def _agreed(self, findings: Sequence[Finding]) -> Finding:
        """One criterion over all runs. It is left out only if most of them say that it does not apply."""
        credits = Labelled(findings).credits
        if len(credits) * 2 < len(findings):
            return replace(findings[0], label="not_applicable", credit=None)
        credit = self._combined(credits)
        return replace(
            findings[0], label=min(FIVE_LEVELS, key=lambda level: abs(FIVE_LEVELS[level] - credit)), credit=credit
        )

    def _combined(self, values: Sequence[float]) -> float:
        if self.aggregation == "majority":
            return min(multimode(values))
        return median(values) if self.aggregation == "median" else fmean(values)
