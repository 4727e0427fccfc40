"""Rewrites whose answer is a sum that code has set and worked out."""

import random

from synth.generate.candidate import Candidate
from synth.generate.cues import event_year, limit
from synth.generate.guided.frames import in_frame, lines_without
from synth.generate.numbers import numbers
from synth.generate.rewrites import Rewrite, Rewritten
from synth.generate.roles import Prompt
from synth.llm.tasks import Task, line


def _what_is_left(candidate: Candidate) -> Prompt[Rewritten]:
    fact = candidate.facts[0]
    found = limit(fact.text)
    assert found
    whole = found.amount
    taken = numbers(fact.passage.chunk.text)
    step = 10 ** max(0, len(str(int(whole.value))) - 2)
    parts = [part for part in range(step, int(whole.value), step) if 2 * part != whole.value]
    used = random.Random(candidate.seed).choice(
        [part for part in parts if not {part, whole.value - part} & taken and whole.value - part != 1] or parts
    )
    so_far = candidate.steps[-1].added = whole.written(used)
    candidate.intended = [whole.written(whole.value - used)]
    if found.is_deadline:
        frame = f"It has been {so_far} since .... How many {whole.unit}s are left ...?"
    elif whole.currency or whole.unit in ("euro", "dollar"):
        frame = f"I have already spent {so_far} .... How much more can I spend?"
    else:
        frame = f"I have already used {so_far} .... How many more {whole.unit}s can I _?"
    return [*lines_without(fact, whole.value), line("So far:", so_far)], in_frame(frame)


def _years_between(candidate: Candidate) -> Prompt[Rewritten]:
    fact = candidate.facts[0]
    year = event_year(fact.text)
    assert year
    earlier = (year - random.Random(candidate.seed).randint(3, 30)) // 10 * 10
    candidate.steps[-1].added, candidate.intended = str(earlier), [str(year - earlier)]
    return [*lines_without(fact, year), f"Count from: {earlier}"], in_frame(f"How many years after {earlier} ...?")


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
    worked=True,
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
    worked=True,
)
