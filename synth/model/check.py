"""What `synth check` reports."""

from enum import StrEnum

from pydantic import BaseModel

from synth.model.golden import Difference, Status


class State(StrEnum):
    """From best to worst."""

    UNTRACKED = "untracked"
    FRESH = "fresh"
    MOVED = "moved"
    CHANGED = "changed"
    MISSING = "missing"


class Checked(BaseModel):
    id: str
    state: State
    status: Status
    """Its review status before the check."""
    differences: list[Difference]

    @property
    def fails(self) -> bool:
        return self.state in (State.CHANGED, State.MISSING) and self.status != "rejected"


class CheckReport(BaseModel):
    goldens: list[Checked]
    updated: int
