"""The first, plain question about each planned sentence."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from synth.generate.candidate import Candidate, Fact
from synth.generate.cues import conditional, key_figure, without_hedges, without_twists
from synth.generate.guided.instructions import draft_instruction
from synth.generate.guided.naming import draft_comparisons
from synth.generate.recipe import Recipe
from synth.generate.rewrites import is_drafted_by_its_rewrite
from synth.generate.roles import Prompt
from synth.generate.scratch import draft_from_scratch
from synth.generate.word_checks import draft_fault
from synth.ingest.terms import terms
from synth.llm.tasks import Task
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


def draft_prompt(candidate: Candidate, fact: Fact, *, small: bool) -> Prompt[Draft]:
    is_main = fact == candidate.facts[0]
    kinds = [candidate.kind, *candidate.slot.then] if is_main else []
    text = without_twists(fact.text, kinds)
    # A small model asks about whatever it is shown, so it gets no more background than it must have.
    lines = fact.lines(0 if small else 2, text)
    already_asked = candidate.already_asked_lines() if is_main else []
    # Left to choose, it often takes the subject or the whole sentence for the detail.
    figure = key_figure(text) if small and not (already_asked or candidate.translated) else None
    only_the_figure: Any = Literal[figure]
    shape = create_model("Draft", __base__=Draft, answer=(only_the_figure, ...)) if figure else Draft
    return lines + already_asked + candidate.language_line(), shape


async def draft(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    writer = recipe.writer
    prompt = partial(draft_prompt, small=writer.small)
    await draft_from_scratch([each for each in candidates if not each.facts], recipe)
    candidates = [each for each in candidates if each.facts and not is_drafted_by_its_rewrite(each, recipe)]
    if writer.small:
        await draft_comparisons([each for each in candidates if each.kind == Evolution.COMPARATIVE], writer)
        for candidate in candidates:
            draft_instruction(candidate)
        candidates = [each for each in candidates if each.kind != Evolution.COMPARATIVE and not each.wordings]
    for candidate, reply in await writer.ask(candidates, DRAFT, lambda c: prompt(c, c.origin or c.facts[0])):
        candidate.reword(without_hedges(reply.question, candidate.facts[0].text) if writer.small else reply.question)
        if writer.small and _outlives_the_rewrite(candidate):
            vet(candidate, candidate.facts[0], candidate.question, reply.answer)
        else:
            candidate.intended = [reply.answer]
    if writer.small:
        # It cannot think up a question across two passages, but it can join two questions.
        two_part = [candidate for candidate in candidates if len(candidate.facts) > 1]
        for candidate, reply in await writer.ask(two_part, DRAFT, lambda c: prompt(c, c.facts[1])):
            candidate.second_draft = without_hedges(reply.question, candidate.facts[1].text)
            vet(candidate, candidate.facts[1], candidate.second_draft, reply.answer)


def vet(candidate: Candidate, fact: Fact, question: str, answer: str) -> None:
    """Take a small writer's draft, if it is sound."""
    # Outside English it often gives its question's subject as the answer. The blind answer must then carry it alone.
    is_subject = not terms(answer) - terms(question) or len(terms(answer)) > 0.8 * len(fact.terms)
    if candidate.language == "en" or not is_subject:
        candidate.intended.append(answer)
        candidate.fail(draft_fault(candidate, fact, question, answer))


def _outlives_the_rewrite(candidate: Candidate) -> bool:
    """Some rewrites start again from a sentence, so a flaw in their draft does no harm."""
    fact = candidate.facts[0].text
    if candidate.kind == Evolution.HYPOTHETICAL:
        return bool(conditional(fact))
    return candidate.kind not in (Evolution.REASONING, Evolution.IN_BREADTH, Evolution.UNANSWERABLE)
