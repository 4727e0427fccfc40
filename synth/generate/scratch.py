"""Questions with no documents behind them, from the user's scenario or example questions alone."""

from collections.abc import Sequence

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.generate.recipe import Recipe
from synth.generate.roles import Prompt
from synth.llm.tasks import Task, line

# Calls made side by side cannot see one another, so each is pointed another way.
ANGLES = (
    "how to do something",
    "something has gone wrong",
    "cost or amount",
    "time or deadline",
    "whether something is allowed",
    "choosing between options",
    "changing or undoing something",
    "where to find something",
    "what something means",
    "getting started",
    "an unusual case",
    "a limit",
    "who to turn to",
    "risk or safety",
    "why something happens",
    "acting for someone else",
    "what is needed beforehand",
)


class Invented(BaseModel):
    subject: str
    question: str


def _prompt(candidate: Candidate) -> Prompt[Invented]:
    examples = [line("A real user asked:", example) for example in candidate.voice.examples]
    angle = ANGLES[candidate.slot.number % len(ANGLES)]
    return [*examples, *candidate.already_asked_lines(), f"Angle: {angle}", *candidate.language_line()], Invented


async def draft_from_scratch(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    instructions = (
        "Think of one specific subject that this application's users care about, seen from the Angle. Then write one "
        "new question that a user would ask the application about it. It must make sense on its own."
    )
    task = Task("\n".join([instructions, *recipe.style_lines()]), temperature=0.8)
    for candidate, reply in await recipe.writer.ask(candidates, task, _prompt):
        candidate.reword(reply.question)
