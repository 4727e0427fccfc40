"""A model in its role as writer or critic. What gets no usable reply falls, and the rest goes on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from synth.errors import ReplyError
from synth.llm.client import Model
from synth.llm.replies import Reply
from synth.llm.tasks import Item, Task, Weighed, ask_each, conversation, weigh_each
from synth.model.run import Reason

EXAMINER = "You are a strict examiner. Reply with one word: yes or no."


class Fault(NamedTuple):
    reason: Reason
    detail: str


class Subject(Protocol):
    seed: int

    @property
    def standing(self) -> bool:
        """Whether it is worth another call."""

    def fail(self, fault: Fault) -> None: ...


About = TypeVar("About", bound=Subject)
Prompt = tuple[Sequence[str], type[Reply]]


class Role:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.small = model.small
        self.calibrated = model.calibrated

    async def ask(
        self, subjects: Sequence[About], task: Task, prompt: Callable[[About], Prompt[Reply]]
    ) -> list[tuple[About, Reply]]:
        standing, items = items_for(subjects, prompt)
        return _answered(standing, await ask_each(self.model, task, items))

    async def weigh(
        self, subjects: Sequence[About], task: Task, prompt: Callable[[About], Prompt[Reply]]
    ) -> list[tuple[About, Weighed[Reply]]]:
        standing, items = items_for(subjects, prompt)
        return _answered(standing, await weigh_each(self.model, task, items))

    async def margin(self, subject: Subject, shown: Sequence[str], question: str) -> float | None:
        """How much likelier it finds yes than no."""
        try:
            if subject.standing:
                return await self.model.margin(conversation(EXAMINER, (), "\n".join([*shown, "", question])))
        except ReplyError as error:
            self.model.give_up_on(error)
            subject.fail(Fault(Reason.NO_REPLY, str(error)))
        return None


def items_for(
    subjects: Sequence[About], prompt: Callable[[About], Prompt[Reply]]
) -> tuple[list[About], list[Item[Reply]]]:
    standing = [subject for subject in subjects if subject.standing]
    prompts = zip(standing, map(prompt, standing), strict=True)
    return standing, [Item("\n".join(lines), shape, subject.seed) for subject, (lines, shape) in prompts]


Result = TypeVar("Result")


def _answered(subjects: Sequence[About], results: Sequence[Result | ReplyError]) -> list[tuple[About, Result]]:
    answered = []
    for subject, result in zip(subjects, results, strict=True):
        if isinstance(result, ReplyError):
            subject.fail(Fault(Reason.NO_REPLY, str(result)))
        else:
            answered.append((subject, result))
    return answered
