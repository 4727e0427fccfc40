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


STYLE = Task(
    "Reword the Question as this user would type it, in their voice and format. It must ask for the same thing: "
    "keep every name, number and condition, add no facts, and do not answer it.",
    examples=[
        (
            "Who is asking: a tourist in a hurry\nFormat of their message: short, no capitals\n"
            "Question: For how many nights can a visitor berth be booked?",
            {"question": "quick one, how many nights can i book a visitor berth for?"},
        ),
        (
            "Who is asking: a retired teacher\nFormat of their message: a polite request\n"
            "Question: If the library is closed, where can books be returned?",
            {"question": "Could you kindly tell me where I may return my books if the library is closed?"},
        ),
    ],
    temperature=0.4,
)


async def style(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    def item(candidate: Candidate) -> tuple[list[str], type[Reworded]]:
        return [
            *style_lines(recipe.styling),
            line("Question:", candidate.question),
            *candidate.language_line(),
        ], Reworded

    if recipe.styling.restyles_input:
        for candidate, reply in await ask_about(candidates, recipe.writer, STYLE, item):
            candidate.reword(reply.question)
