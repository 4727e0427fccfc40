"""Compare two figures. The model names what each one measures, and code puts the question together."""

import random
from collections.abc import Sequence

from pydantic import Field

from synth.generate.candidate import Candidate, Fact
from synth.generate.cues import figure
from synth.generate.guided.frames import lines_without
from synth.generate.numbers import Amount
from synth.generate.rewrites import Rewrite, Rewritten
from synth.generate.roles import Prompt, Role
from synth.llm.tasks import Task

NAME = Task(
    "In the Fact, the word 'some' hides a figure. Name what that figure measures or dates, in one noun phrase. "
    "The reader has never seen the text, so name the subject in full, using the Topic.",
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\nFact: They can be booked for at most some nights.",
            {"name": "the longest booking of a visitor berth"},
        ),
        (
            "Topic: Skerry Harbour\nFact: Its lighthouse was first lit in some and still stands.",
            {"name": "the first lighting of Skerry Harbour's lighthouse"},
        ),
        (
            "Topic: Library > Lost cards\nFact: Report it to the desk within some days of the loss.",
            {"name": "the time allowed to report a lost library card"},
        ),
    ],
    temperature=0.3,
)


class Named(Rewritten):
    name: str = Field(pattern=r'^the [^"\\?.:\n]{8,130}$')

    def apply(self, candidate: Candidate) -> None:
        first_name = candidate.question.split(" ", 2)[2].removesuffix("?")
        (lesser, low), (greater, high) = sorted(
            zip((first_name, self.name), map(_figure, candidate.facts), strict=True), key=lambda side: side[1].value
        )
        step = candidate.steps[-1]
        step.added, step.outranks = (lesser, greater) if low.is_date else (greater, lesser)
        candidate.intended = [f"{value:.15g}" for value in (low.value, high.value, high.value - low.value)]
        one, other = random.Random(candidate.seed).sample([lesser, greater], 2)
        if low.is_date:
            asked = "came first, and by how many years"
        else:
            asked = f"is {'larger' if low.currency or low.unit in ('euro', 'dollar') else 'longer'}, and by how much"
        candidate.reword(f"Which {asked}: {one}, or {other}?")


def _figure(fact: Fact) -> Amount:
    found = figure(fact.text)
    assert found
    return found


def _name_prompt(fact: Fact) -> Prompt[Named]:
    return lines_without(fact, _figure(fact).value), Named


async def draft_comparisons(candidates: Sequence[Candidate], writer: Role) -> None:
    for candidate, reply in await writer.ask(candidates, NAME, lambda each: _name_prompt(each.facts[0])):
        candidate.reword(f"{'When was' if _figure(candidate.facts[0]).is_date else 'What is'} {reply.name}?")


WHICH_OF_TWO = Rewrite(NAME, lambda candidate: _name_prompt(candidate.facts[1]), worked=True)
