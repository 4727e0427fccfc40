"""What `synth audit` reports."""

from pydantic import BaseModel

from synth.model.golden import Evidence
from synth.model.run import Reason, Usage


class Audited(BaseModel):
    id: str | None
    input: str
    valid: bool
    reasons: list[Reason]
    details: list[str]
    """One for each reason."""
    checks: dict[str, float]
    duplicate_of: str | None = None
    found_evidence: list[Evidence]
    """From the documents, for a golden that had none."""


class Audit(BaseModel):
    goldens: list[Audited]
    usage: Usage
