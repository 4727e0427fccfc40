"""One request, one reply, and what any way of reaching a model must offer."""

from dataclasses import dataclass, field
from typing import Protocol

from pydantic import BaseModel

from synth.errors import ReplyError

Message = dict[str, str]


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    reply: type[BaseModel] | None
    """None asks for the probabilities of the first token instead of a structured reply."""
    max_tokens: int
    seed: int = 0
    """Tells two wanted tries of one prompt apart, in the cache too."""
    temperature: float = 0.0


@dataclass(frozen=True)
class Tokens:
    prompt: int = 0
    completion: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: Tokens
    fault: ReplyError | None = None
    """Why the text cannot be used, though it was paid for."""
    first_token: dict[str, float] = field(default_factory=dict)


class TransientError(Exception):
    """A failure that waiting may cure."""

    def __init__(self, message: str, wait: float | None = None, *, unreachable: bool = False) -> None:
        super().__init__(message)
        self.wait = wait
        self.unreachable = unreachable


class Transport(Protocol):
    async def open(self) -> None: ...

    async def send(self, request: Request) -> Completion: ...

    async def close(self) -> None: ...
