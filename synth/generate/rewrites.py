"""What a rewrite is, and the general one, for a writer that can be left to pick its own material."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.generate.kinds import Kind
from synth.generate.roles import Prompt
from synth.llm.tasks import Task, line
from synth.model.config import Evolution


class Rewritten(BaseModel):
    def apply(self, candidate: Candidate) -> None:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Rewrite:
    task: Task
    prompt: Callable[[Candidate], Prompt[Rewritten]]
    worked: bool = False


class Worded(Rewritten):
    question: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)


class Harder(Rewritten):
    # The material is picked in a field before the question.
    twist: str
    question: str
    answer: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)
        candidate.steps[-1].added, candidate.intended = self.twist, [self.answer]


def _draft_lines(candidate: Candidate) -> list[str]:
    earned = dict.fromkeys(step.kind.definition for step in candidate.steps[:-1] if step.kind.name != "in-breadth")
    return [line("Draft:", candidate.question), *(f"It must stay {definition}." for definition in earned)]


def _with_text(candidate: Candidate) -> Prompt[Rewritten]:
    shown = candidate.fact_lines()
    # These need to know what else the passage says: to find the other side, or to keep clear of it.
    if candidate.steps[-1].kind.name in (Evolution.COMPARATIVE, Evolution.UNANSWERABLE) and len(candidate.facts) == 1:
        passage, at = candidate.facts[0]
        shown = [*candidate.facts[0].lines(at), line("Then:", " ".join(passage.sentences[at + 1 :]))]
    return [*shown, *_draft_lines(candidate)], Harder


@cache
def general_rewrite(kind: Kind, *, grounded: bool) -> Rewrite:
    assert kind.rewrite
    if grounded:
        return Rewrite(kind.rewrite, _with_text, kind.worked)
    instructions = f"Rewrite the Draft so that it is {kind.definition.replace('First question', 'Draft')}."
    task = Task(f"{instructions} It must make sense on its own.", temperature=0.5)
    return Rewrite(task, lambda candidate: (_draft_lines(candidate), Worded))
