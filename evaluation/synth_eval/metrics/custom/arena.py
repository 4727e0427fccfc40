"""Pick the best of several answers to one input."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Annotated, Any

from pydantic import Field

from synth.errors import InputError
from synth.llm.tasks import block
from synth_eval.judge.judge import Judge
from synth_eval.judge.pleas import without_pleas
from synth_eval.judge.showing import field_lines
from synth_eval.metrics.custom.g_eval import MEETS
from synth_eval.metrics.custom.steps import SteppedMetric
from synth_eval.metrics.metric import require
from synth_eval.metrics.parameters import param
from synth_eval.results import MetricResult, Score, not_applicable
from synth_eval.test_case import ArenaTestCase, SingleTurnParams

_COMMON = ("input", "expected_output")


class ArenaGEval(SteppedMetric[ArenaTestCase]):
    """The contestant that best meets your criteria, with no score and no verdict. `compare` counts wins.

    The judge sees no names, and the order is shuffled. A blank output cannot win.
    """

    key, title = "arena_g_eval", "Arena GEval"
    takes = (ArenaTestCase,)
    needs = ("contestants",)
    positional = ("name", "evaluation_params", "criteria", "evaluation_steps", "model")
    default_threshold = None

    evaluation_params: Annotated[list[SingleTurnParams], Field(min_length=1)] = param("The fields that the judge sees.")

    def prepare(self, given: dict[str, Any]) -> None:
        if set(self.fields) <= set(_COMMON):
            raise InputError(f"{self.name} would see nothing that differs. Add actual_output to evaluation_params.")
        super().prepare(given)

    @property
    def fields(self) -> Sequence[str]:
        return self.evaluation_params

    @property
    def winner(self) -> str | None:
        return self.result.details.get("winner") if self.result else None

    def measured(self, result: MetricResult) -> Any:
        return result.details.get("winner")

    async def assess(self, case: ArenaTestCase, judge: Judge) -> Score:
        for contestant in case.contestants:
            require(contestant.test_case, self.fields, f"{self.key}, for {contestant.name},")
        common = field_lines(case.contestants[0].test_case, [name for name in self.fields if name in _COMMON])
        entries = {}
        for each in case.contestants:
            answer = await without_pleas(each.test_case, judge) if judge.small else each.test_case
            if "actual_output" not in self.fields or answer.output.strip():
                entries[each.name] = field_lines(answer, [name for name in self.fields if name not in _COMMON])
        if not entries:
            return not_applicable("Every output is blank.")
        # Shuffled by content, so that the order given counts for nothing and the call can be cached.
        names = sorted(entries, key=lambda name: sha256(ascii([common, entries[name], name]).encode()).digest())
        steps = await self.steps(judge)
        if judge.small:
            criteria = block("Criteria:", " ".join(steps))
            leans = {name: await judge.lean([criteria, *common, *entries[name]], MEETS) for name in names}
            winner, reason = max(leans, key=leans.__getitem__), "The judge is surest that it meets the criteria."
        else:
            masks = {f"entry_{number}": name for number, name in enumerate(names, 1)}
            shown = [*common, *(f"{mask} {text}" for mask, name in masks.items() for text in entries[name])]
            instructions = (
                f"Pick the best entry by following the steps. Order and length earn nothing.\n{self.guidance(steps)}"
            )
            mask, reason = await judge.pick(instructions, shown, tuple(masks))
            winner = masks[mask]
            reason = re.sub(
                r"\bentry[_ ](\d+)", lambda found: masks.get(f"entry_{found[1]}", found[0]), reason, flags=re.I
            )
        return Score(None, f"{winner} wins. {reason}", details={"winner": winner, "steps": steps})
