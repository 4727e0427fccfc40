"""What a golden claims about itself, and what the critic finds."""

import math
from collections.abc import Container
from dataclasses import dataclass, field

from synth.generate.kinds import Kind
from synth.generate.roles import Fault
from synth.llm.tasks import line
from synth.model.config import Evolution

# How many of the corpus's best matches must fail to answer an unanswerable question.
RIVALS = 4


@dataclass(kw_only=True)
class Claim:
    question: str
    answer: str | None
    """None where it claims no answer."""
    evidence: list[str]
    """What the critic sees as the answer's support, as prompt lines for each passage."""
    chunks: list[str]
    """The whole of each passage. For an unanswerable question, every passage that might answer it."""
    subjects: list[str] = field(default_factory=list)
    """What each passage is about."""
    shares_words: bool = True
    """False if it is in another language than its passages."""
    spans_every_chunk: bool = True
    kinds: list[Kind] = field(default_factory=list)
    unproved: list[tuple[Kind, str]] = field(default_factory=list)
    """The kinds that no comparison of words has confirmed, each with the wording that it started from."""
    worked: bool = False
    first_question: str | None = None
    second_answer: str | None = None
    language: str | None = None
    known_english: Container[str] = ()
    """Words that pass for English in the free check."""
    style: list[str] = field(default_factory=list)
    """What is asked of this one golden's style, beyond that of the dataset."""
    free_form: bool = False
    """Whether it may do without the form of a question."""
    is_scenario: bool = False
    bare: bool = False
    """Not made by Synth, so it claims no more than support and sense on its own."""
    audited: bool = False
    """Every check then runs, and doubt counts in its favour: it cannot be cheaply replaced, as a candidate can."""
    seed: int = 0
    faults: list[Fault] = field(default_factory=list)
    checks: dict[str, float] = field(default_factory=dict)

    @property
    def standing(self) -> bool:
        return self.audited or not self.faults

    def fail(self, fault: Fault) -> None:
        self.faults.append(fault)

    def record(self, check: str, margin: float, fault: Fault) -> None:
        """The margin is in log-odds, and passes from 0 up. Of several under one name, the weakest stands."""
        confidence = round(0.5 + math.tanh(margin / 2) / 2, 2)
        self.checks[check] = min(confidence, self.checks.get(check, 1.0))
        if margin < 0:
            self.fail(fault)

    def is_a(self, kind: Evolution) -> bool:
        return any(each.name == kind for each in self.kinds)

    @property
    def claims_support(self) -> bool:
        return bool(self.chunks) and not self.is_a(Evolution.UNANSWERABLE)

    @property
    def question_line(self) -> str:
        return line("Question:", self.question)

    @property
    def answer_lines(self) -> list[str]:
        return [] if self.answer is None else [line("Answer:", self.answer)]
