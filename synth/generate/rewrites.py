"""What a rewrite is, and the general one, for a writer that can be left to pick its own material."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.generate.kinds import Kind
from synth.generate.recipe import Recipe
from synth.generate.roles import Prompt
from synth.llm.tasks import Task, line
from synth.model.config import Evolution

_DRAFT_FIRST = (
    "First write the Draft: a plain question, with no twist yet, about the key detail of the first Fact. "
    "Name its subject, using the Topic, and keep abbreviations as they are."
)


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


class DraftedHarder(Rewritten):
    draft: str
    twist: str
    question: str
    answer: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.draft)
        candidate.steps[-1].earlier_wordings = candidate.wordings.copy()
        Harder(twist=self.twist, question=self.question, answer=self.answer).apply(candidate)


def is_drafted_by_its_rewrite(candidate: Candidate, recipe: Recipe) -> bool:
    """A capable writer needs no call for the draft alone, unless that is about another sentence than the rewrite."""
    is_capable = not (recipe.writer.small or recipe.critic.small)
    return is_capable and bool(candidate.facts and recipe.kinds[candidate.kind].rewrite) and not candidate.origin


def _draft_lines(candidate: Candidate) -> list[str]:
    earned = dict.fromkeys(step.kind.definition for step in candidate.steps[:-1] if step.kind.name != "in-breadth")
    return [line("Draft:", candidate.question), *(f"It must stay {definition}." for definition in earned)]


def _text_lines(candidate: Candidate) -> list[str]:
    # These need to know what else the passage says: to find the other side, or to keep clear of it.
    if candidate.steps[-1].kind.name in (Evolution.COMPARATIVE, Evolution.UNANSWERABLE) and len(candidate.facts) == 1:
        passage, at = candidate.facts[0]
        return [*candidate.facts[0].lines(at), line("Then:", " ".join(passage.sentences[at + 1 :]))]
    return candidate.fact_lines()


@cache
def drafting_rewrite(kind: Kind) -> Rewrite:
    """The general rewrite, with the Draft moved from the prompt to the start of the reply."""
    assert kind.rewrite
    examples = []
    for shown, reply in kind.rewrite.examples:
        text, _, draft = shown.rpartition("\nDraft: ")
        examples.append((text, {"draft": draft, **reply}))
    task = replace(kind.rewrite, instructions=f"{_DRAFT_FIRST} {kind.rewrite.instructions}", examples=examples)
    return Rewrite(task, lambda each: ([*_text_lines(each), *each.already_asked_lines()], DraftedHarder), kind.worked)


@cache
def general_rewrite(kind: Kind, *, grounded: bool) -> Rewrite:
    assert kind.rewrite
    if grounded:
        return Rewrite(kind.rewrite, lambda each: ([*_text_lines(each), *_draft_lines(each)], Harder), kind.worked)
    instructions = f"Rewrite the Draft so that it is {kind.definition.replace('First question', 'Draft')}."
    task = Task(f"{instructions} It must make sense on its own.", temperature=0.5)
    return Rewrite(task, lambda candidate: (_draft_lines(candidate), Worded))
