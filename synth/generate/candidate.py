"""A question on its way to becoming a golden."""

from dataclasses import dataclass, field
from typing import NamedTuple

from synth.generate.kinds import Kind
from synth.generate.passage import Passage
from synth.generate.roles import Fault
from synth.generate.voice import Voice
from synth.ingest.language import language_name
from synth.llm.tasks import line
from synth.model.golden import Evidence
from synth.model.run import Slot

COST_OF_A_REPAIR = 0.1


class Fact(NamedTuple):
    """A sentence to ask about."""

    passage: Passage
    at: int

    @property
    def text(self) -> str:
        return self.passage.sentences[self.at]

    @property
    def terms(self) -> set[str]:
        return self.passage.terms[self.at]

    def lines(self, sentences_before: int, text: str | None = None) -> list[str]:
        return [*self.passage.background(self.at, sentences_before), line("Fact:", text or self.text)]


@dataclass
class Step:
    """One rewrite, with what it takes to undo it."""

    kind: Kind
    earlier_wordings: list[str]
    earlier_intended: list[str]
    worked: bool
    guided: bool = False
    """Whether code chose its material, and so can check it."""
    added: str = ""
    """What it brings in: the case, the condition or the second question."""
    outranks: str = ""
    """In a comparison, the side that `added` beats."""


@dataclass
class Candidate:
    slot: Slot
    facts: list[Fact]
    origin: Fact | None
    language: str
    translated: bool
    """Whether the golden is in another language than its source, so that their words cannot be compared."""
    voice: Voice
    seed: int
    wordings: list[str] = field(default_factory=list)
    second_draft: str = ""
    steps: list[Step] = field(default_factory=list)
    styled: bool = False
    user: str | None = None
    """Who takes part, in a conversation."""
    intended: list[str] = field(default_factory=list)
    """The answer that the question's writer had in mind, part by part."""
    answer: str = ""
    cited: list[list[int]] = field(default_factory=list)
    """In each passage, the sentences that back `answer`."""
    repairs: int = 0
    checks: dict[str, float] = field(default_factory=dict)
    fault: Fault | None = None

    @property
    def standing(self) -> bool:
        return self.fault is None

    def fail(self, fault: Fault | None) -> None:
        self.fault = self.fault or fault

    @property
    def kind(self) -> str:
        return self.slot.kind

    @property
    def worked(self) -> bool:
        return any(step.worked for step in self.steps)

    @property
    def question(self) -> str:
        return self.wordings[-1]

    @property
    def typed(self) -> str:
        """The question as it will be saved, typos and all."""
        return self.voice.typed(self.question, self.seed)

    @property
    def score(self) -> float:
        return round(min(self.checks.values(), default=1.0) * max(0.0, 1 - COST_OF_A_REPAIR * self.repairs), 2)

    @property
    def passages(self) -> list[Passage]:
        return list({fact.passage.chunk: fact.passage for fact in self.facts}.values())

    def focus(self, passage: Passage) -> list[int]:
        return [fact.at for fact in self.facts if fact.passage.chunk == passage.chunk]

    def reword(self, question: str) -> None:
        self.wordings.append(" ".join(question.split()))
        self.answer, self.cited, self.checks = "", [], {}

    def begin(self, kind: Kind, *, worked: bool, guided: bool) -> None:
        self.steps.append(Step(kind, self.wordings.copy(), self.intended.copy(), worked, guided))

    def step_back(self) -> None:
        """Return to the wording before the last rewrite, and give up that rewrite's label."""
        step = self.steps.pop()
        self.wordings, self.intended = step.earlier_wordings, step.earlier_intended
        self.answer, self.cited, self.checks = "", [], {}
        self.styled, self.repairs, self.fault = False, 0, None

    def fact_lines(self) -> list[str]:
        return [shown for fact in self.facts for shown in fact.lines(2)]

    def already_asked_lines(self) -> list[str]:
        return [line("Ask something other than:", question) for question in self.slot.already_asked]

    def quotes(self) -> list[str]:
        """The evidence as the critic sees it, passage by passage."""
        return [passage.quoted(indexes) for passage, indexes in zip(self.passages, self.cited, strict=False)]

    def language_line(self) -> list[str]:
        return [] if self.language == "en" else [line("Write in", language_name(self.language) + ".")]

    def evidence(self) -> list[Evidence]:
        cited = zip(self.passages, self.cited, strict=False)  # nothing is cited before the answer
        return [passage.evidence(index) for passage, indexes in cited for index in indexes]
