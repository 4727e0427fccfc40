"""Put goldens to an application, and get cases to score."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from synth.errors import ProviderError
from synth.model.golden import ConversationalGolden, Golden
from synth.model.interaction import Turn
from synth.sync import blocking
from synth_eval.apps import App, AppSpec, Reply, open_app
from synth_eval.apps.answers import Answers
from synth_eval.apps.base import Reference
from synth_eval.apps.simulated_user import play
from synth_eval.errors import CaseError
from synth_eval.judge.session import Session
from synth_eval.running.pacing import work_through
from synth_eval.test_case import Case, ConversationalTestCase, LLMTestCase

Question = LLMTestCase | ConversationalGolden
"""What is put to an application. Any outputs that it holds are replaced."""


@dataclass
class Answered:
    cases: list[Case]
    faults: dict[int, Exception] = field(default_factory=dict)
    """By place: why a case has no answer."""
    stopped: ProviderError | None = None


@dataclass
class Asker:
    app: App
    session: Session
    max_turns: int
    answers: Answers = field(default_factory=Answers)

    async def ask_all(self, questions: Sequence[Question], attempt: int = 0) -> Answered:
        found: dict[int, Case] = {}
        answered = Answered([])

        async def ask(place: int) -> None:
            found[place], fault = await self.ask(questions[place], attempt)
            if fault:
                answered.faults[place] = fault

        at_once = self.session.calls.concurrency or self.app.at_once
        try:
            await work_through(range(len(questions)), ask, at_once, "Asking", self.session.observer)
        except ProviderError as error:
            answered.stopped = error
            stop = CaseError(f"The run stopped first: {error}")
            answered.faults |= {place: stop for place in range(len(questions)) if place not in found}
        answered.cases = [found.get(place) or _case(each, {}) for place, each in enumerate(questions)]
        return answered

    async def ask(self, question: Question, attempt: int = 0) -> tuple[Case, CaseError | None]:
        """With an error, the case holds what there was until then."""
        asked = question.input if isinstance(question, LLMTestCase) else question.model_dump()
        key = self.answers.key(question.id, str(asked), attempt)
        if (known := self.answers.known.pop(key, None)) is not None:
            return _case(question, known), None
        turns: list[Turn] = []
        try:
            fields = await self._fields(question, turns)
        except CaseError as error:
            return _case(question, {"turns": turns}), type(error)(str(error))  # without the frames that it holds
        if not isinstance(self.app, Reference):
            self.answers.keep(key, fields)
        return _case(question, fields), None

    async def _fields(self, question: Question, turns: list[Turn]) -> dict[str, Any]:
        if isinstance(question, LLMTestCase):
            return (await self.app.answer_case(question)).model_dump()
        if isinstance(self.app, Reference):
            turns += question.turns or ()
        else:
            await play(question, self.app, self.session, self.max_turns, turns)
        if not turns:
            raise CaseError("The golden holds no turns to score, or nothing for a user to say. Add them.")
        return {"turns": [turn.model_dump() for turn in turns]}


def _case(question: Question, fields: dict[str, Any]) -> Case:
    if isinstance(question, LLMTestCase):
        return question.model_copy(update=dict(Reply.model_validate(fields)))
    turns = fields.get("turns") or [Turn(role="user", content=question.scenario)]
    return ConversationalTestCase.from_golden(question, turns=turns)


async def a_answer(golden: Golden | ConversationalGolden, app: str | AppSpec | Callable[..., Any]) -> Case:
    """The case that an application makes of a golden. `app` is a function, or named as after `--app`."""
    from synth_eval.apps.function import FunctionApp

    spec = app if isinstance(app, AppSpec) else AppSpec(name=app if isinstance(app, str) else "The application")
    session = Session()
    async with session, aclosing(FunctionApp(spec, app)) if callable(app) else open_app(spec, session) as opened:
        question = LLMTestCase.from_golden(golden) if isinstance(golden, Golden) else golden
        case, fault = await Asker(opened, session, spec.max_turns).ask(question)
    if fault:
        raise fault
    return case


answer = blocking(a_answer)
