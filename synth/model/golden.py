"""The golden, format 1. Only `input` is required, and unknown keys survive."""

from typing import Any, Literal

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


class Review(_Open):
    status: Literal["pending", "approved", "rejected", "stale"] = "pending"
    by: str | None = None
    at: str | None = None
    note: str | None = None
    content_hash: str | None = None


class Golden(_Open):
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
    def counts(self) -> bool:
        """Whether it counts towards the number that a dataset should hold."""
        return self.review.status not in ("rejected", "stale")

    @property
    def kind(self) -> str:
        return self.evolutions[-1] if self.evolutions else "direct"
