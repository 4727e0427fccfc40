"""Put a question in the voice and format that the user asked for."""

from collections.abc import Sequence

from pydantic import BaseModel

from synth.generate.candidate import Candidate, Recipe, ask_about
from synth.llm.tasks import Task, line
from synth.model.config import StylingConfig


class Reworded(BaseModel):
    question: str


def style_lines(styling: StylingConfig) -> list[str]:
    labelled = (
        ("Who is asking:", styling.scenario),
        ("What the application they ask does:", styling.task),
        ("Format of their message:", styling.input_format),
    )
    return [line(label, text) for label, text in labelled if text]


async def style(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    if not recipe.styling.restyles_input:
        return
    instructions = (
        "Reword the Question as this user would type it. It must ask for the same thing: "
        "keep every name, number and condition, add no facts, and do not answer it."
    )
    task = Task("\n".join([instructions, *style_lines(recipe.styling)]), temperature=0.4)

    def item(candidate: Candidate) -> tuple[list[str], type[Reworded]]:
        return [line("Question:", candidate.question), *candidate.language_line()], Reworded

    for candidate, reply in await ask_about(candidates, recipe.writer, task, item):
        candidate.reword(reply.question)
