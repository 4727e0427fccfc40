"""The expected output of an unanswerable question."""

from collections.abc import Sequence

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.generate.recipe import Recipe
from synth.llm.tasks import Task, line

DECLINE = "The documents do not say."
DECLINE_IN_A_CONVERSATION = "The user is told that the documents do not say, and nothing is made up."


class Restated(BaseModel):
    sentence: str


async def decline(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    """The writer only translates or formats a fixed sentence, and never sees the question, so it cannot answer."""
    sentence = DECLINE_IN_A_CONVERSATION if recipe.conversations else DECLINE
    for candidate in candidates:
        candidate.answer = sentence
    form = recipe.styling.expected_output_format
    task = Task("Say the same as the Sentence, and nothing more" + (line(", in this format:", form) if form else "."))
    to_restate = [candidate for candidate in candidates if form or candidate.language != "en"]
    for candidate, reply in await recipe.writer.ask(
        to_restate, task, lambda each: ([line("Sentence:", sentence), *each.language_line()], Restated)
    ):
        candidate.answer = reply.sentence.strip()
