"""The critic for a small model. It nearly always says yes, so what is read is its margin on one question."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from synth.errors import ReplyError
from synth.generate.candidate import Candidate, Fault, Recipe
from synth.llm.endpoints import EMBEDDED_MODEL
from synth.llm.tasks import conversation, line
from synth.model.config import Evolution
from synth.model.run import Reason

_ROLE = "You are a strict examiner. Reply with one word: yes or no."

_LOOK_UP_THRESHOLDS = (5.3, 2.5)
# The model is less sure of any answer that is not in one sentence word for word. Code has checked each sum and part.
_THRESHOLDS = {Evolution.REASONING: (2.0, -1.0), Evolution.MULTICONTEXT: (4.3, 0.8)}


class Probe(NamedTuple):
    shown: list[str]
    question: str
    threshold: float
    """The least margin that passes. It holds for the default model and this very wording; other models get 0."""
    fault: Fault


def _probes(candidate: Candidate) -> Iterator[Probe]:
    """Both open with the evidence, so it is read once. On style, clarity and kind its margins are noise."""
    question, answer = line("Question:", candidate.question), line("Answer:", candidate.answer)
    correct, answered = _THRESHOLDS.get(candidate.kind, _LOOK_UP_THRESHOLDS)
    yield Probe(
        [*candidate.quotes(), question, answer],
        "Is the Answer correct and fully supported by the Text?",
        correct,
        Fault(Reason.UNSUPPORTED, "the evidence does not give this answer"),
    )
    yield Probe(
        [*candidate.quotes(), question],
        "Does the Text give the answer to exactly this Question?",
        answered,
        Fault(Reason.UNSUPPORTED, "the evidence answers another question"),
    )


async def criticise_by_margin(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    critic = recipe.critic
    calibrated = critic.endpoint is not None and critic.endpoint.name == EMBEDDED_MODEL
    for candidate in (each for each in candidates if not each.fault):
        narrowest = math.inf
        for probe in _probes(candidate):
            try:
                margin = await critic.margin(conversation(_ROLE, (), "\n".join([*probe.shown, "", probe.question])))
            except ReplyError as error:
                critic.give_up_on(error)
                candidate.fault = Fault(Reason.NO_REPLY, str(error))
                break
            threshold = probe.threshold if calibrated else 0.0
            if margin < threshold:
                candidate.fault = probe.fault._replace(
                    detail=f"{probe.fault.detail} (margin {margin:.1f}, needs {threshold:g})"
                )
                break
            narrowest = min(narrowest, margin - threshold)
        candidate.score /= 1 + math.exp(-narrowest)
