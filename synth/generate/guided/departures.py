"""Rewrites that leave the draft's fact behind: for a neighbouring one, or for one that the text never gives."""

from synth.generate.candidate import Candidate
from synth.generate.draft import DRAFT, draft_prompt, vet
from synth.generate.rewrites import Rewrite, Rewritten
from synth.generate.roles import Prompt
from synth.llm.tasks import Task


class Redrafted(Rewritten):
    answer: str
    question: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)
        candidate.intended = []
        vet(candidate, candidate.facts[0], self.question, self.answer)


class Missing(Rewritten):
    missing: str
    question: str

    def apply(self, candidate: Candidate) -> None:
        candidate.reword(self.question)
        candidate.intended = []


def _neighbour(candidate: Candidate) -> Prompt[Rewritten]:
    lines, _ = draft_prompt(candidate, candidate.facts[0], small=True)
    return [shown for shown in lines if shown not in candidate.language_line()], Redrafted


NEIGHBOUR = Rewrite(DRAFT, _neighbour)

NEAR_MISS = Rewrite(
    Task(
        "Name one precise detail about the Fact's subject that the Fact leaves out: a cost, a count, a date or a "
        "person. Then ask for it. The asker has never seen the text, so name the subject, using the Topic.",
        examples=[
            (
                "Topic: Harbour rules > Visitor berths\nFact: They can be booked for at most 14 nights.",
                {
                    "missing": "how early one can book",
                    "question": "How many weeks in advance can a visitor berth in the harbour be booked?",
                },
            ),
            (
                "Topic: Library > Lost cards\nFact: Tell the front desk so that it can be blocked.",
                {"missing": "the price of a new card", "question": "What does it cost to replace a lost library card?"},
            ),
        ],
        temperature=0.5,
    ),
    lambda candidate: (candidate.facts[0].lines(0), Missing),
)
