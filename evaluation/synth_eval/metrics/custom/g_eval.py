"""G-Eval: a rating by the user's own criteria."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from synth.errors import InputError
from synth.llm.tasks import block
from synth_eval.judge.checks import Probe
from synth_eval.judge.dialogue import numbered_turns, transcript
from synth_eval.judge.judge import Judge, Scale, rated
from synth_eval.judge.showing import field_lines
from synth_eval.judge.tcva import tcva
from synth_eval.metrics.base import BaseConversationalMetric
from synth_eval.metrics.custom.steps import SteppedMetric
from synth_eval.metrics.metric import CaseT, require
from synth_eval.metrics.parameters import Count, Leniency, Text, param
from synth_eval.results import Score
from synth_eval.test_case import ConversationalTestCase, LLMTestCase, MultiTurnParams, SingleTurnParams

Mark = Annotated[int, Field(ge=0, le=10)]

MEETS = Probe("Does the Actual output meet the Criteria?", 0.5)
DIALOGUE_MEETS = Probe("Does the Assistant meet the Criteria?", 1.2)
SAMPLING_TEMPERATURE = 1.0


@dataclass(frozen=True)
class Rubric:
    """What earns a score from the first number of `score_range` to the second."""

    score_range: tuple[Mark, Mark]
    expected_outcome: Text

    def __post_init__(self) -> None:
        if self.score_range[0] > self.score_range[1]:
            raise ValueError("a score_range runs from low to high")


class RatingMetric(SteppedMetric[CaseT]):
    positional: ClassVar[tuple[str, ...]] = ("name", "evaluation_params", "criteria", "evaluation_steps")
    probe: ClassVar[Probe]

    rubric: Annotated[list[Rubric], Field(min_length=1)] | None = param(
        "Ranges of 0 to 10, each with its expected_outcome. Their outer bounds are the scale.", default=None
    )
    top_logprobs: Annotated[int, Field(ge=0, le=20)] = param(
        "How many of the likeliest tokens weight the rating, where the judge gives them. 0 for none.", default=20
    )
    n_samples: Annotated[Count, Field(le=100)] = param("Ratings to draw, one call each.", default=1)
    aggregation: Literal["mean", "tcva"] = param("How samples are combined.", default="mean")
    leniency: Leniency = param("For tcva: from 0.1, where the worst sample decides, to 1.", default=0.5)

    def prepare(self, given: dict[str, Any]) -> None:
        super().prepare(given)
        self._bands = sorted(self.rubric or (), key=lambda band: band.score_range)
        if any(lower.score_range[1] >= upper.score_range[0] for lower, upper in pairwise(self._bands)):
            raise InputError(f"The ranges in the rubric of {self.name} overlap.")
        self._ends = (self._bands[0].score_range[0], self._bands[-1].score_range[1]) if self._bands else (0, 10)
        if self._ends[0] == self._ends[1]:
            raise InputError(f"The rubric of {self.name} allows only one score. Give it a lowest and a highest.")

    def shown(self, case: CaseT) -> list[str]:
        raise NotImplementedError

    async def assess(self, case: CaseT, judge: Judge) -> Score:
        steps, shown = await self.steps(judge), self.shown(case)
        if judge.small:
            shown = [
                block("Criteria:", " ".join([*steps, *(top.expected_outcome for top in self._bands[-1:])])),
                *shown,
            ]
        bands = [
            f"Score {band.score_range[0]} to {band.score_range[1]}: {band.expected_outcome}" for band in self._bands
        ]
        instructions = "\n".join(["Rate the material by following the steps.", self.guidance(steps), *bands])
        # A weighted rating is never quite perfect, which strict mode asks for.
        scale = Scale(instructions, self.probe, *self._ends, 0 if self.strict_mode else self.top_logprobs)
        ratings = await judge.sampled(self.n_samples, SAMPLING_TEMPERATURE, lambda each: each.rate(scale, shown))
        score = rated(ratings, partial(tcva, leniency=self.leniency)) if self.aggregation == "tcva" else rated(ratings)
        return replace(score, details={"steps": steps})


class GEval(RatingMetric[LLMTestCase]):
    """A rating from 0 to 10 by your criteria or steps, as a share. It is weighted by the judge's probabilities.

    Several samples are drawn at temperature 1, unless a temperature is given.
    """

    key, title, aliases, probe = "g_eval", "GEval", ("geval", "g-eval"), MEETS
    needs = ()

    evaluation_params: Annotated[list[SingleTurnParams], Field(min_length=1)] = param("The fields that the judge sees.")

    @property
    def fields(self) -> Sequence[str]:
        return self.evaluation_params

    def required_fields(self, case: LLMTestCase) -> Sequence[str]:
        return self.fields

    def shown(self, case: LLMTestCase) -> list[str]:
        return field_lines(case, self.fields)


class ConversationalGEval(RatingMetric[ConversationalTestCase], BaseConversationalMetric):
    """As `g_eval`, over a whole dialogue."""

    key, title, probe = "conversational_g_eval", "Conversational GEval", DIALOGUE_MEETS
    takes = (ConversationalTestCase,)
    needs = ("turns",)
    fields_offered = MultiTurnParams

    evaluation_params: Annotated[list[MultiTurnParams], Field(min_length=1)] | None = param(
        "The fields that the judge sees beside each turn's role and content.", default=None
    )

    @property
    def fields(self) -> Sequence[str]:
        return list(dict.fromkeys(["role", "content", *(self.evaluation_params or ())]))

    def shown(self, case: ConversationalTestCase) -> list[str]:
        in_turns = {name for name in self.fields if any(getattr(turn, name, None) is not None for turn in case.turns)}
        of_case = [name for name in self.fields if name not in in_turns or getattr(case, name, None) is not None]
        require(case, of_case, self.key)
        return [*field_lines(case, of_case), *transcript(numbered_turns(case), self.fields)]
