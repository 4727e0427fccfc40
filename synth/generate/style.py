"""Put a question in the voice and format that the user asked for, or make a conversation's scenario of it."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.generate.recipe import Recipe
from synth.generate.rewrites import Worded
from synth.generate.word_checks import question_fault
from synth.llm.tasks import Task, line
from synth.model.config import Variation


class Scene(BaseModel):
    user: str
    scenario: str


_SAME_THING = "keep every name, number and condition, add no facts, and do not answer it."

STYLE = Task(
    f"Reword the Question as this user would type it, in their voice and format. It must ask for the same thing: "
    f"{_SAME_THING}",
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

# Shown this beside the others, a small model makes keywords of every question.
TERSE = replace(
    STYLE,
    examples=[
        (
            "Length: a few keywords, as in a search box\nQuestion: What is the nightly fee for a 12 metre boat?",
            {"question": "nightly fee 12 metre boat"},
        ),
    ],
)

SCENE = Task(
    "Set the scene for a chat with an assistant, in which a user needs the Question answered. Describe the user in a "
    "few words. Then write the scenario in the third person: their situation, and what they want to find out in the "
    f"course of the chat. It must ask for the same thing: {_SAME_THING}",
    examples=[
        (
            "Question: For how many nights can a visitor berth be booked?",
            {
                "user": "a sailor planning a cruise, friendly and brief",
                "scenario": "A sailor is planning a stay in the harbour and wants to know for how many nights a "
                "visitor berth can be booked.",
            },
        ),
    ],
    temperature=0.4,
)


async def style(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for_all = recipe.conversations or recipe.styling.restyles_input
    chosen = [candidate for candidate in candidates if not candidate.styled and (for_all or candidate.voice.lines())]
    for candidate in chosen:
        # A voice brings words of its own, so what the question itself invented can only be told before.
        if recipe.critic.small and candidate.standing:
            candidate.fail(question_fault(candidate))

    def lines(candidate: Candidate) -> list[str]:
        asker = [*recipe.style_lines(), *candidate.voice.lines()]
        return [*asker, line("Question:", candidate.question), *candidate.language_line()]

    if recipe.conversations:
        for candidate, scene in await recipe.writer.ask(chosen, SCENE, lambda each: (lines(each), Scene)):
            candidate.reword(scene.scenario)
            candidate.styled = True
            candidate.user = candidate.voice.persona or scene.user.strip()
        return
    for task, is_terse in ((STYLE, False), (TERSE, True)):
        share = [each for each in chosen if (each.voice.variation is Variation.TERSE) == is_terse]
        for candidate, reply in await recipe.writer.ask(share, task, lambda each: (lines(each), Worded)):
            candidate.styled = True
            if reply.question != candidate.question:
                candidate.reword(reply.question)
