"""Rewrites for a small model. Code picks the material and works out the answer; the model only finds the words."""

import random
import re

from pydantic import Field, create_model

from synth.generate.candidate import Candidate
from synth.generate.cues import conditional, event_year, limit
from synth.generate.numbers import numbers
from synth.generate.rewrites import Rewrite, Rewritten
from synth.llm.tasks import Task, line
from synth.model.config import Evolution


class Worded(Rewritten):
    question: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)


def _in_frame(frame: str) -> type[Rewritten]:
    """A question that fits the frame, where ... is a phrase and _ a word. From a mere example, the model strays."""
    literal = re.sub(r"[.$?]", r"[\g<0>]", frame.replace("...", "\0"))
    pattern = literal.replace("\0", r'[^"\\?.\n]{4,120}').replace("_", "(still )?[a-z]{2,9}")
    return create_model("Framed", __base__=Worded, question=(str, Field(pattern=f"^{pattern}$")))


def _fact_without(candidate: Candidate, value: float) -> list[str]:
    """The value is the answer, so the writer of the question does not get to see it."""
    fact = re.sub(r"\s*\([^)]*\d[^)]*\)", "", candidate.fact)
    masked = " ".join("some" if numbers(word) == {value} else word for word in fact.split())
    return [*candidate.passages[0].background(candidate.focus[0], 0), line("Fact:", masked)]


def _what_is_left(candidate: Candidate) -> tuple[list[str], type[Rewritten]]:
    found = limit(candidate.fact)
    assert found
    whole = found.amount
    taken = numbers(candidate.passages[0].chunk.text)
    step = 10 ** max(0, len(str(int(whole.value))) - 2)
    parts = [part for part in range(step, int(whole.value), step) if 2 * part != whole.value]
    used = random.Random(candidate.seed).choice(
        [part for part in parts if not {part, whole.value - part} & taken and whole.value - part != 1] or parts
    )
    candidate.added = whole.written(used)
    candidate.intended = [whole.written(whole.value - used)]
    if found.is_deadline:
        frame = f"It has been {candidate.added} since .... How many {whole.unit}s are left ...?"
    elif whole.currency or whole.unit in ("euro", "dollar"):
        frame = f"I have already spent {candidate.added} .... How much more can I spend?"
    else:
        frame = f"I have already used {candidate.added} .... How many more {whole.unit}s can I _?"
    return [*_fact_without(candidate, whole.value), line("So far:", candidate.added)], _in_frame(frame)


def _years_between(candidate: Candidate) -> tuple[list[str], type[Rewritten]]:
    year = event_year(candidate.fact)
    assert year
    earlier = (year - random.Random(candidate.seed).randint(3, 30)) // 10 * 10
    candidate.added, candidate.intended = str(earlier), [str(year - earlier)]
    return [*_fact_without(candidate, year), f"Count from: {earlier}"], _in_frame(
        f"How many years after {earlier} ...?"
    )


def _with_condition(candidate: Candidate) -> tuple[list[str], type[Rewritten]]:
    parts = conditional(candidate.fact)
    assert parts
    candidate.added = parts.condition
    return [line("Draft:", candidate.question), line("Condition:", parts.condition)], Worded


def _both_questions(candidate: Candidate) -> tuple[list[str], type[Rewritten]]:
    return [line("First:", candidate.question), line("Second:", candidate.added)], Worded


WHAT_IS_LEFT = Rewrite(
    Task(
        "The Fact sets an allowance or a deadline. Ask how much of it is left, after the amount so far. "
        "The asker has never seen the text, so name the subject in full, using the Topic.",
        examples=[
            (
                "Topic: Harbour rules > Visitor berths\n"
                "Fact: They can be booked for up to some nights a year.\nSo far: 9 nights",
                {
                    "question": "I have already used 9 nights at a visitor berth this year. "
                    "How many more nights can I book?"
                },
            ),
            (
                "Topic: Library > Lost cards\n"
                "Fact: Report it to the desk within some days of the loss.\nSo far: 4 days",
                {
                    "question": "It has been 4 days since I lost my library card. "
                    "How many days are left to report it to the desk?"
                },
            ),
        ],
        temperature=0.3,
    ),
    _what_is_left,
)

YEARS_BETWEEN = Rewrite(
    Task(
        "Ask how many years after the given year the event in the Fact took place. Name the event in full.",
        examples=[
            (
                "Topic: Harbour\nFact: Its lighthouse was first lit in some and still stands.\nCount from: 1850",
                {"question": "How many years after 1850 was the harbour's lighthouse first lit?"},
            ),
        ],
        temperature=0.3,
    ),
    _years_between,
)

WITH_CONDITION = Rewrite(
    Task(
        "Rewrite the Draft as one question that opens with the Condition. Keep the subject, and add nothing else.",
        examples=[
            (
                "Draft: Where can I return library books?\nCondition: when you find us closed",
                {"question": "If I find the library closed, where can I return my books?"},
            ),
            (
                "Draft: What is the harbour's nightly fee?\nCondition: For boats longer than 12 metres",
                {"question": "For a boat longer than 12 metres, what is the harbour's nightly fee?"},
            ),
        ],
        temperature=0.3,
    ),
    _with_condition,
)

BOTH_QUESTIONS = Rewrite(
    Task(
        "Join the two questions into one sentence that asks both. Keep their subjects and conditions, and add nothing.",
        examples=[
            (
                "First: For how many nights can a visitor berth be booked?\nSecond: Where is a visitor berth paid for?",
                {"question": "For how many nights can a visitor berth be booked, and where is it paid for?"},
            ),
        ],
        temperature=0.3,
    ),
    _both_questions,
)


def guided_rewrite(candidate: Candidate) -> Rewrite | None:
    """None where code finds no material, which leaves the general rewrite."""
    if candidate.kind is Evolution.REASONING:
        return WHAT_IS_LEFT if limit(candidate.fact) else YEARS_BETWEEN if event_year(candidate.fact) else None
    if candidate.kind is Evolution.CONSTRAINED:
        return WITH_CONDITION if conditional(candidate.fact) else None
    return BOTH_QUESTIONS if candidate.kind is Evolution.MULTICONTEXT else None
