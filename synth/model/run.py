"""What a generation plans, what becomes of each candidate, and what it reports."""

from enum import StrEnum

from pydantic import BaseModel, Field

from synth.model.config import Evolution
from synth.model.document import Skipped
from synth.model.golden import Evidence, Golden


class Reason(StrEnum):
    UNSUPPORTED = "unsupported"
    DISAGREEMENT = "disagreement"
    NOT_STANDALONE = "not-standalone"
    NOT_A_QUESTION = "not-a-question"
    GIVES_ANSWER = "gives-answer"
    WRONG_LANGUAGE = "wrong-language"
    OFF_STYLE = "off-style"
    WRONG_KIND = "wrong-kind"
    DUPLICATE = "duplicate"
    NO_REPLY = "no-reply"


class Anchor(BaseModel, frozen=True):
    """The sentence that a question is to be about."""

    source: str
    chunk_start: int
    start: int


class Slot(BaseModel):
    """One planned candidate. A multi-context one has an anchor in each of its chunks."""

    number: int
    kind: Evolution
    anchors: list[Anchor]
    already_asked: list[str] = Field(default_factory=list)


class Rejection(BaseModel):
    reason: Reason
    detail: str
    kind: Evolution
    source_file: str
    input: str | None = None
    expected_output: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)


class Outcome(BaseModel):
    """What became of a slot: a golden or a rejection."""

    slot: Slot
    golden: Golden | None = None
    rejection: Rejection | None = None


class Usage(BaseModel):
    calls: int = 0
    cached_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost_usd: float | None = 0.0
    """None once any call had no known price."""

    def brief(self) -> str:
        cost = "cost unknown" if self.cost_usd is None else f"${self.cost_usd:.{4 if 0 < self.cost_usd < 0.1 else 2}f}"
        return f"{self.calls:,} call{'' if self.calls == 1 else 's'}, {cost}"


class Summary(BaseModel):
    """The result of `synth generate`. `written` counts what the dataset now holds, `added` this run's part."""

    requested: int
    written: int
    added: int
    kinds: dict[str, int]
    rejected: dict[str, int]
    skipped: list[Skipped]
    notes: list[str]
    usage: Usage

    def reasons_in_words(self) -> str:
        return ", ".join(f"{count} {reason}" for reason, count in self.rejected.items())

    def shortfall(self) -> str:
        rejected = f" Rejected: {self.reasons_in_words()}." if self.rejected else ""
        return f"Only {self.written} of {self.requested} goldens could be verified.{rejected}"
