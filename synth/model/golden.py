"""The golden, format 1. Only `input` is required, and unknown keys survive."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Evidence(_Open):
    """A sentence cut from a source: `text[start:end] == quote` on the text that `synth ingest` prints."""

    source: str
    quote: str
    start: int | None = None
    end: int | None = None
    page: int | None = None
    heading: str | None = None


class Quality(_Open):
    score: float | None = None
    generator: str | None = None
    critic: str | None = None
    checks: dict[str, float] = Field(default_factory=dict)
    """The critic's findings: each check that was run, and how sure it was of a pass, from 0 to 1."""


class Review(_Open):
    status: Literal["pending", "approved", "rejected", "stale"] = "pending"
    by: str | None = None
    at: str | None = None
    note: str | None = None
    content_hash: str | None = None


class Persona(_Open):
    """Who the user is in a conversation."""

    characteristics: str
    name: str | None = None
    metadata: dict[str, Any] | None = None


class _Reviewed(_Open):
    """What both kinds of golden can say about themselves. Each lists its own fields, as their order is the file's."""

    if TYPE_CHECKING:
        evolutions: list[str] = Field(default_factory=list)
        review: Review = Field(default_factory=Review)

    @property
    def counts(self) -> bool:
        """Whether it counts towards the number that a dataset should hold."""
        return self.review.status not in ("rejected", "stale")

    @property
    def kind(self) -> str:
        return self.evolutions[0] if self.evolutions else "direct"


class Golden(_Reviewed):
    format: int = FORMAT
    id: str | None = None
    input: str
    expected_output: str | None = None
    context: list[str] | None = None
    source_file: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    evolutions: list[str] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)
    language: str | None = None
    quality: Quality | None = None
    review: Review = Field(default_factory=Review)
    additional_metadata: dict[str, Any] | None = Field(default_factory=dict)

    @property
    def question(self) -> str:
        return self.input

    @property
    def answer(self) -> str | None:
        return self.expected_output


class ConversationalGolden(_Reviewed):
    format: int = FORMAT
    id: str | None = None
    scenario: str
    expected_outcome: str | None = None
    persona: Persona | None = None
    context: list[str] | None = None
    source_file: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    evolutions: list[str] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)
    language: str | None = None
    quality: Quality | None = None
    review: Review = Field(default_factory=Review)
    additional_metadata: dict[str, Any] | None = Field(default_factory=dict)

    @property
    def question(self) -> str:
        return self.scenario

    @property
    def answer(self) -> str | None:
        return self.expected_outcome


AnyGolden = Golden | ConversationalGolden
