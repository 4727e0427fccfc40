"""Give a candidate whose wording was at fault another wording. One whose facts were at fault is dropped."""

from collections.abc import Sequence

from pydantic import BaseModel

from synth.generate.candidate import COST_OF_A_REPAIR, Candidate
from synth.generate.recipe import Recipe
from synth.generate.roles import Prompt
from synth.ingest.language import language_name
from synth.ingest.terms import words
from synth.llm.tasks import Task, line
from synth.model.config import Evolution
from synth.model.run import Reason

_SURFACE_FAULTS = (Reason.NOT_STANDALONE, Reason.NOT_A_QUESTION, Reason.WRONG_LANGUAGE, Reason.OFF_STYLE)
_DEEPER_FAULTS = (Reason.GIVES_ANSWER, Reason.WRONG_KIND)

_INSTRUCTIONS = (
    "The Question was turned down for the Fault given. Write it again without that fault, and give its short answer "
    "from the text. It must make sense to someone who has never seen the text, and must not give its answer away."
)


class Repaired(BaseModel):
    question: str
    answer: str


async def repair(candidates: Sequence[Candidate], recipe: Recipe) -> list[Candidate]:
    """Those that have a new wording, which must pass every check afresh."""
    faults = {id(each): each.fault for each in candidates if each.fault and _is_worth_it(each, recipe)}
    chosen = [candidate for candidate in candidates if id(candidate) in faults]
    for candidate in chosen:
        candidate.fault = None

    def prompt(candidate: Candidate) -> Prompt[Repaired]:
        kinds = dict.fromkeys(step.kind.definition for step in candidate.steps) or ["a plain question"]
        return [
            *candidate.fact_lines(),
            *candidate.voice.lines(),
            *([line("First question:", candidate.wordings[0])] if candidate.kind == Evolution.IN_BREADTH else []),
            line("Question:", candidate.question),
            line("Fault:", faults[id(candidate)].detail),
            f"It must be in {language_name(candidate.language)}, and be {' and '.join(kinds)}.",
            *(["The text must not answer it."] if candidate.kind == Evolution.UNANSWERABLE else []),
        ], Repaired

    scenario = ["The Question is the scenario of a chat, in the third person, and must stay one."]
    task = Task("\n".join([_INSTRUCTIONS, *scenario * recipe.conversations, *recipe.style_lines()]), temperature=0.5)
    repaired = []
    for candidate, reply in await recipe.writer.ask(chosen, task, prompt):
        if words(reply.question) in map(words, candidate.wordings):
            candidate.fault = faults[id(candidate)]
            continue
        candidate.reword(reply.question)
        candidate.repairs += 1
        if not recipe.writer.small:  # a small writer's answer came from code or from simpler questions
            candidate.intended = [reply.answer]
        repaired.append(candidate)
    return repaired


def _is_worth_it(candidate: Candidate, recipe: Recipe) -> bool:
    """A small model seldom mends more than the surface, or at a second try; a fresh candidate costs less."""
    assert candidate.fault
    best_score_after = round(1 - COST_OF_A_REPAIR * (candidate.repairs + 1), 2)
    if candidate.repairs >= recipe.max_repairs or best_score_after < recipe.least_score:
        return False
    if recipe.writer.small:
        return candidate.fault.reason in _SURFACE_FAULTS and not candidate.repairs
    return candidate.fault.reason in _SURFACE_FAULTS + _DEEPER_FAULTS
