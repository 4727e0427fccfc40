"""One line of a dataset's journal, and one of its unsaved review actions."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from synth.model.run import Outcome, Slot


class Entry(BaseModel):
    event: Literal["planned", "finished", "saved"]
    """`saved` says that the dataset file holds every golden in the lines before it."""
    fingerprint: str = ""
    """Of the documents and settings. Work is resumed only under the same one."""
    batches: list[list[Slot]] = Field(default_factory=list)
    outcomes: list[Outcome] = Field(default_factory=list)


class Change(BaseModel):
    id: str
    event: Literal["added", "edited", "removed"]
    fields: dict[str, Any] = Field(default_factory=dict)
    """The golden's fields that have a new value."""


class Action(BaseModel):
    changes: list[Change]
