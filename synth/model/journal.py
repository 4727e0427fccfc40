"""One line of a dataset's journal."""

from typing import Literal

from pydantic import BaseModel, Field

from synth.model.run import Outcome, Slot


class Entry(BaseModel):
    event: Literal["planned", "finished", "saved"]
    """`saved` says that the dataset file holds every golden in the lines before it."""
    fingerprint: str = ""
    """Of the documents and settings. Work is resumed only under the same one."""
    batches: list[list[Slot]] = Field(default_factory=list)
    outcomes: list[Outcome] = Field(default_factory=list)
