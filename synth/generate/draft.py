"""The first, plain question about each planned sentence."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from synth.generate.candidate import Candidate, Recipe, ask_about
from synth.generate.cues import conditional
from synth.generate.word_checks import draft_fault
from synth.llm.tasks import Task, line
from synth.model.config import Evolution


class Draft(BaseModel):
    answer: str
    question: str


DRAFT = Task(
    "Pick the key detail of the Fact, in a few words: an amount, a date, a name, or what to do. Then write the one "
    "question that has this answer. The asker has never seen the text, so name the subject, using the Topic. "
    "Keep abbreviations as they are.",
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\nFact: They can be booked for at most 14 nights.",
            {
                "answer": "14 nights",
                "question": "For how many nights at most can a visitor berth in the harbour be booked?",
            },
        ),
        (
            "Topic: Library > Lost cards\nFact: Tell the front desk so that it can be blocked.",
            {"answer": "the front desk", "question": "Who should I tell about a lost library card?"},
        ),
    ],
    temperature=0.3,
)


def _item(candidate: Candidate, place: int, recipe: Recipe) -> tuple[list[str], type[Draft]]:
    passage, index = candidate.passages[place], candidate.focus[place]
    fact = passage.sentences[index]
    if candidate.kind is Evolution.CONSTRAINED and (parts := conditional(fact)):
        fact = parts.rest  # the condition is for the rewrite to add
    # A small model asks about whatever it is shown, so it gets no more background than it must have.
    lines = [*passage.background(index, 0 if recipe.writer.small else 2), line("Fact:", fact)]
    if place == 0:
        lines += [line("Ask something other than:", question) for question in candidate.slot.already_asked]
    return lines + candidate.language_line(), Draft


async def draft(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for candidate, reply in await ask_about(candidates, recipe.writer, DRAFT, partial(_item, place=0, recipe=recipe)):
        candidate.reword(reply.question)
        candidate.intended = [reply.answer]
        if recipe.writer.small and candidate.kind is not Evolution.REASONING:
            candidate.fault = draft_fault(candidate, 0, reply.question)
    if recipe.writer.small:
        # It cannot think up a question across two passages, but it can join two questions.
        two_part = [candidate for candidate in candidates if len(candidate.passages) > 1]
        for candidate, reply in await ask_about(two_part, recipe.writer, DRAFT, partial(_item, place=1, recipe=recipe)):
            candidate.added = reply.question
            candidate.intended.append(reply.answer)
            candidate.fault = draft_fault(candidate, 1, reply.question)
