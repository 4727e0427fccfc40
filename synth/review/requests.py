"""What the page can ask for."""

from typing import Literal

from pydantic import BaseModel, Field


class Query(BaseModel):
    status: Literal["", "open", "pending", "approved", "rejected", "stale"] = ""
    """`open` is what still needs a verdict: the pending and the stale."""
    kind: str = ""
    source: str = ""
    search: str = ""
    order: Literal["file", "doubt", "random"] = "file"
    sample: int = Field(0, ge=0)
    seed: int = 0


class Lookup(BaseModel):
    id: str


class Verdict(BaseModel):
    versions: dict[str, int]
    """By id, the version of each golden that the reviewer had in view."""
    status: Literal["approved", "rejected", "pending"]
    note: str | None = None
    bulk: bool = False


class Edit(BaseModel):
    id: str
    version: int
    question: str
    answer: str
    approve: bool = False


class Addition(BaseModel):
    question: str
    answer: str = ""
    source: str = ""
    quote: str = ""


class Undo(BaseModel):
    action: int
