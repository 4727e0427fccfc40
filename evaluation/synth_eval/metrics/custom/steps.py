"""Criteria in the user's words, and the steps that a judge follows to apply them."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar

from synth.errors import InputError
from synth.llm.tasks import block
from synth_eval.judge.checks import in_words
from synth_eval.judge.concurrency import Once
from synth_eval.judge.judge import Judge
from synth_eval.metrics.metric import CaseT, JudgedMetric
from synth_eval.metrics.parameters import Name, Text, Texts, param
from synth_eval.test_case import SingleTurnParams

EXPANSION = (
    "Turn the criteria into three to five short steps that an examiner can follow to apply them, using only the "
    "fields listed. Add no demand that the criteria do not make."
)
MOST_STEPS = 8


class SteppedMetric(JudgedMetric[CaseT]):
    category = "custom"
    fields_offered: ClassVar[type[StrEnum]] = SingleTurnParams

    name: Name = param("What to call it in results.")
    criteria: Text | None = param("What to judge. It is expanded into steps once.", default=None)
    evaluation_steps: Texts | None = param("The steps to follow, as given, instead of criteria.", default=None)

    @property
    def fields(self) -> Sequence[str]:
        """All that the judge sees."""
        raise NotImplementedError

    def prepare(self, given: dict[str, Any]) -> None:
        if (self.criteria is None) == (self.evaluation_steps is None):
            raise InputError(f"Give {self.key} either criteria or evaluation_steps, and not both.")
        self._expansions = Once()
        if unseen := self._named_but_unseen(" ".join(self.evaluation_steps or [self.criteria or ""])):
            warnings.warn(
                f"{self.name} speaks of {', '.join(unseen)}, which the judge cannot see. Add it to evaluation_params.",
                stacklevel=3,
            )

    def _named_but_unseen(self, text: str) -> list[str]:
        """A one-word name, such as context, is an ordinary word unless it is quoted or follows "the"."""
        named = []
        for name in sorted(map(str, self.fields_offered), key=len, reverse=True):
            pattern = name.replace("_", "[ _]") if "_" in name else f"(?:\\bthe |['\"`]){name}\\b"
            text, found = re.subn(pattern, "", text, flags=re.IGNORECASE)
            named += [name] if found else []
        return [name for name in named if name not in self.fields]

    async def steps(self, judge: Judge) -> list[str]:
        if self.evaluation_steps or judge.small:  # a small model's steps are worse than none
            return self.evaluation_steps or [self.criteria or ""]
        shown = [block("Criteria:", self.criteria or ""), f"Fields: {', '.join(map(in_words, self.fields))}"]
        writer = replace(judge, temperature=0.0)
        key = (judge.model.identity, *shown)
        # On a cluster too, every case is judged by the same steps.
        expand = partial(judge.session.for_all, key, partial(writer.write, EXPANSION, shown, "steps", MOST_STEPS))
        steps: list[str] = await self._expansions.get(key, expand)
        return steps

    def guidance(self, steps: Sequence[str]) -> str:
        listed = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
        return "\n".join([*([f"Criteria: {self.criteria}"] if self.criteria else []), "Steps:", *listed])
