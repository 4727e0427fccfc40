"""What a generation plans, what becomes of each candidate, and what it reports."""

from enum import StrEnum

from pydantic import BaseModel, Field

from synth.model.document import Skipped
from synth.model.golden import AnyGolden, Evidence


class Reason(StrEnum):
    UNSUPPORTED = "unsupported"
    DISAGREEMENT = "disagreement"
    NOT_STANDALONE = "not-standalone"
    NOT_A_QUESTION = "not-a-question"
    GIVES_ANSWER = "gives-answer"
    WRONG_LANGUAGE = "wrong-language"
    OFF_STYLE = "off-style"
    WRONG_KIND = "wrong-kind"
    LOW_SCORE = "low-score"
    DUPLICATE = "duplicate"
    NO_REPLY = "no-reply"


class Anchor(BaseModel, frozen=True):
    """The sentence that a question is to be about."""

    source: str
    chunk_start: int
    start: int


class Slot(BaseModel):
    """One planned candidate. It has an anchor for each fact that it asks about, so none if it is from scratch."""

    number: int
    kind: str
    then: list[str] = Field(default_factory=list)
    """The kinds of any further rewrites."""
    anchors: list[Anchor]
    origin: Anchor | None = None
    """For an in-breadth question, the neighbouring sentence that it sets out from."""
    already_asked: list[str] = Field(default_factory=list)


class Rejection(BaseModel):
    reason: Reason
    detail: str
    kind: str
    source_file: str | None = None
    input: str | None = None
    expected_output: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)


class Usage(BaseModel):
    calls: int = 0
    cached_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    """The part of `prompt_tokens` that the provider read from its prompt cache."""
    reasoning_tokens: int = 0
    """The part of `completion_tokens` that was hidden reasoning."""
    cost_usd: float | None = 0.0
    """None once any call had no known price."""

    def __add__(self, other: "Usage") -> "Usage":
        total = self.model_copy()
        total.add(other)
        return total

    def add(self, other: "Usage") -> None:
        for name, more in vars(other).items():
            if more != 0:
                own = getattr(self, name)
                setattr(self, name, None if None in (own, more) else round(own + more, 10))

    def times(self, factor: float) -> "Usage":
        counts = {name: round(value * factor) for name, value in self if name != "cost_usd"}
        return Usage(**counts, cost_usd=self.cost_usd and round(self.cost_usd * factor, 10))

    def cost_in_words(self) -> str:
        return "cost unknown" if self.cost_usd is None else f"${self.cost_usd:.{4 if 0 < self.cost_usd < 0.1 else 2}f}"

    def tokens_in_words(self) -> str:
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        reasoning = f" ({self.reasoning_tokens:,} reasoning)" if self.reasoning_tokens else ""
        return f"{self.prompt_tokens:,} tokens in{cached}, {self.completion_tokens:,} out{reasoning}"

    def brief(self) -> str:
        return f"{self.calls:,} call{'' if self.calls == 1 else 's'}, {self.cost_in_words()}"


class Outcome(BaseModel):
    """What became of a slot: a golden or a rejection."""

    slot: Slot
    golden: AnyGolden | None = None
    rejection: Rejection | None = None
    spent: Usage | None = None
    """On a batch's last outcome: what the run has used since the batch before."""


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


class Estimate(BaseModel):
    """The result of `synth generate --dry-run`."""

    requested: int
    written: int
    """What the dataset holds already."""
    planned: int
    kinds: dict[str, int]
    documents: dict[str, int]
    """How many of the planned goldens each document gets."""
    rejected: dict[str, int] = Field(default_factory=dict)
    skipped: list[Skipped]
    notes: list[str]
    usage: Usage
    """What the dry run itself spent: nothing."""
    estimate: Usage
    """If every candidate passes."""
    rejection_rate: float
    with_rejections: Usage
    """If candidates are rejected at that rate."""
