"""What a dataset remembers of its pushes and pulls."""

from pydantic import BaseModel, Field


class Synced(BaseModel):
    """For one file in one repo. A version is a hash of a golden, or empty for one that is absent or withdrawn."""

    history: dict[str, list[str]] = Field(default_factory=dict)
    """By id, the versions that both sides have had, oldest first."""
    refs: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By branch and id, the version that was last dealt with there."""


class SyncState(BaseModel):
    places: dict[str, Synced] = Field(default_factory=dict)
