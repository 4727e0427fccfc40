"""The rewrite for each kind of question. Each reply picks its material in a field before the question."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from synth.generate.candidate import Candidate
from synth.llm.tasks import Task, line
from synth.model.config import Evolution


class Rewritten(BaseModel):
    def apply(self, candidate: Candidate) -> None:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Rewrite:
    task: Task
    item: Callable[[Candidate], tuple[list[str], type[Rewritten]]]


class Harder(Rewritten):
    twist: str
    question: str
    answer: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)
        candidate.added, candidate.intended = self.twist, [self.answer]


def _facts_and_draft(candidate: Candidate) -> tuple[list[str], type[Rewritten]]:
    return [*candidate.facts(), line("Draft:", candidate.question)], Harder


_ALWAYS = "The question names its subject, makes sense to someone who has never seen the text, and hides its answer."

REASONING = Task(
    "Rewrite the Draft so that its answer must be worked out from the text and cannot be copied from it. The twist "
    "is the step to take: apply a rule to a concrete case that you invent, calculate, or combine two statements. "
    f"The text must settle the answer. {_ALWAYS}",
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\nFact: They can be booked for at most 14 nights.\n"
            "Draft: How long can a visitor berth be booked for?",
            {
                "twist": "compare three weeks with the limit",
                "question": "I plan to keep my boat in the harbour for three weeks. "
                "Will a visitor berth cover my stay?",
                "answer": "No, the limit is 14 nights.",
            },
        ),
    ],
    temperature=0.4,
)

CONSTRAINED = Task(
    "Rewrite the Draft so that it is limited by a condition. The twist is that condition (who, when or in which "
    f"case), copied from the text; the answer must depend on it. {_ALWAYS}",
    examples=[
        (
            "Topic: Harbour rules > Fees\nFact: The nightly fee is $30, or $45 for boats longer than 12 metres.\n"
            "Draft: What is the harbour's nightly fee?",
            {
                "twist": "for boats longer than 12 metres",
                "question": "For a boat longer than 12 metres, what is the harbour's nightly fee?",
                "answer": "$45",
            },
        ),
    ],
    temperature=0.4,
)

MULTI_CONTEXT = Task(
    "Rewrite the Draft so that it needs both Facts and neither answers it alone. The twist is what the second Fact "
    f"adds. Chain the Facts where one leads to the other; else compare or join them. {_ALWAYS}",
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\nFact: Visitors moor on the east quay.\n"
            "Topic: Utilities\nFact: Shore power on the east quay is 16 amps.\n"
            "Draft: Where in the harbour do visitors moor?",
            {
                "twist": "the east quay's shore power",
                "question": "What shore power can I get where the harbour's visitors moor?",
                "answer": "16 amps, on the east quay",
            },
        ),
    ],
    temperature=0.4,
)

REWRITES = {
    Evolution.REASONING: Rewrite(REASONING, _facts_and_draft),
    Evolution.CONSTRAINED: Rewrite(CONSTRAINED, _facts_and_draft),
    Evolution.MULTICONTEXT: Rewrite(MULTI_CONTEXT, _facts_and_draft),
}
