"""A question on its way to becoming a golden, and what the stages that work on it share."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from synth.errors import ReplyError
from synth.generate.passage import Passage
from synth.ingest.language import language_name
from synth.llm.client import Model
from synth.llm.replies import Reply
from synth.llm.tasks import Item, Task, ask_each, line
from synth.model.config import Evolution, StylingConfig
from synth.model.golden import Evidence, Golden, Quality
from synth.model.run import Outcome, Reason, Rejection, Slot


@dataclass(frozen=True)
class Recipe:
    writer: Model
    critic: Model
    styling: StylingConfig
    max_repairs: int
    seed: int
    language: str | None


class Fault(NamedTuple):
    reason: Reason
    detail: str


@dataclass
class Candidate:
    slot: Slot
    passages: list[Passage]
    focus: list[int]
    """In each passage, the sentence to ask about."""
    language: str
    translated: bool
    """Whether the golden is in another language than its source, so that their words cannot be compared."""
    seed: int
    wordings: list[str] = field(default_factory=list)
    added: str = ""
    """What the rewrite brings in: the case, the condition or the second question."""
    intended: list[str] = field(default_factory=list)
    """The answer that the question's writer had in mind, part by part."""
    answer: str = ""
    cited: list[list[int]] = field(default_factory=list)
    """In each passage, the sentences that back `answer`."""
    repairs: int = 0
    score: float = 1.0
    fault: Fault | None = None

    @property
    def kind(self) -> Evolution:
        return self.slot.kind

    @property
    def question(self) -> str:
        return self.wordings[-1]

    @property
    def fact(self) -> str:
        return self.passages[0].sentences[self.focus[0]]

    def reword(self, question: str) -> None:
        self.wordings.append(" ".join(question.split()))

    def facts(self) -> list[str]:
        lines = []
        for passage, index in zip(self.passages, self.focus, strict=True):
            lines += [*passage.background(index, 2), line("Fact:", passage.sentences[index])]
        return lines

    def quotes(self) -> list[str]:
        """The evidence as the critic sees it, passage by passage."""
        return [passage.quoted(indexes) for passage, indexes in zip(self.passages, self.cited, strict=True)]

    def language_line(self) -> list[str]:
        return [] if self.language == "en" else [line("Write in", language_name(self.language) + ".")]

    def evidence(self) -> list[Evidence]:
        cited = zip(self.passages, self.cited, strict=False)  # nothing is cited before the answer
        return [passage.evidence(index) for passage, indexes in cited for index in indexes]

    def outcome(self, recipe: Recipe) -> Outcome:
        source = self.passages[0].chunk.source
        if self.fault:
            rejection = Rejection(
                reason=self.fault.reason,
                detail=self.fault.detail,
                kind=self.kind,
                source_file=source,
                input=self.question if self.wordings else None,
                expected_output=self.answer or None,
                evidence=self.evidence(),
                lineage=self.wordings[:-1],
            )
            return Outcome(slot=self.slot, rejection=rejection)
        golden = Golden(
            id="g_" + hashlib.sha256(f"{source}\n{self.question}\n{self.answer}".encode()).hexdigest()[:10],
            input=self.question,
            expected_output=self.answer,
            context=[passage.chunk.with_table_header for passage in self.passages],
            source_file=source,
            evidence=self.evidence(),
            evolutions=[] if self.kind is Evolution.DIRECT else [self.kind.value],
            lineage=self.wordings[:-1] or self.wordings,
            language=self.language,
            quality=Quality(score=round(self.score, 2), generator=recipe.writer.label, critic=recipe.critic.label),
        )
        return Outcome(slot=self.slot, golden=golden)


async def ask_about(
    candidates: Sequence[Candidate],
    model: Model,
    task: Task,
    item: Callable[[Candidate], tuple[Sequence[str], type[Reply]]],
) -> list[tuple[Candidate, Reply]]:
    """Ask about each candidate still standing. One that gets no usable reply falls, with that as its fault."""
    standing = [candidate for candidate in candidates if not candidate.fault]
    items = []
    for candidate in standing:
        lines, reply_shape = item(candidate)
        items.append(Item("\n".join(lines), reply_shape, candidate.seed))
    answered = []
    for candidate, reply in zip(standing, await ask_each(model, task, items), strict=True):
        if isinstance(reply, ReplyError):
            candidate.fault = Fault(Reason.NO_REPLY, str(reply))
        else:
            answered.append((candidate, reply))
    return answered
