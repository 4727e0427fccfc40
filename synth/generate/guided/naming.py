"""Rewrites in which the model only names what a figure measures, and code puts the question together."""

import random
import re
from collections.abc import Sequence

from pydantic import Field

from synth.generate.candidate import Candidate, Fact
from synth.generate.cues import figure
from synth.generate.guided.frames import lines_without
from synth.generate.numbers import Amount
from synth.generate.rewrites import Rewrite, Rewritten
from synth.generate.roles import Prompt, Role
from synth.llm.replies import Reply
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

    @property
    def thing(self) -> str:
        return re.sub(r"^the (?:year|date) of (?=the |[A-Z])", "", self.name.strip())


class Rival(Named):
    def apply(self, candidate: Candidate) -> None:
        first_name = candidate.question.split(" ", 2)[2].removesuffix("?")
        (lesser, low), (greater, high) = sorted(
            zip((first_name, self.thing), map(_figure, candidate.facts), strict=True), key=lambda side: side[1].value
        )
        step = candidate.steps[-1]
        step.added, step.outranks = (lesser, greater) if low.is_date else (greater, lesser)
        candidate.intended = [f"{low.value:.15g}", f"{high.value:.15g}"]
        one, other = random.Random(candidate.seed).sample([lesser, greater], 2)
        is_money = low.currency or low.unit in ("euro", "dollar")
        asked = "came first" if low.is_date else "is larger" if is_money else "is longer"
        candidate.reword(f"Which {asked}: {one}, or {other}?")


class Postponed(Named):
    def apply(self, candidate: Candidate) -> None:
        delay = random.Random(candidate.seed).randint(2, 9)
        candidate.intended = [f"{_figure(candidate.facts[0]).value + delay:.0f}"]
        candidate.reword(f"If {self.thing} had come {delay} years later, in what year would that have been?")


def _figure(fact: Fact) -> Amount:
    found = figure(fact.text)
    assert found
    return found


def _prompt(fact: Fact, reply: type[Reply]) -> Prompt[Reply]:
    return lines_without(fact, _figure(fact).value), reply


async def draft_comparisons(candidates: Sequence[Candidate], writer: Role) -> None:
    for candidate, reply in await writer.ask(candidates, NAME, lambda each: _prompt(each.facts[0], Named)):
        candidate.reword(f"{'When was' if _figure(candidate.facts[0]).is_date else 'What is'} {reply.thing}?")


WHICH_OF_TWO = Rewrite(NAME, lambda candidate: _prompt(candidate.facts[1], Rival), worked=True)
YEARS_LATER = Rewrite(NAME, lambda candidate: _prompt(candidate.facts[0], Postponed), worked=True)
