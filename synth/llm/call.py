"""One request, one reply, and what any way of reaching a model must offer."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from synth.errors import ProviderError, ReplyError
from synth.llm.replies import strict_schema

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
    with_odds: bool = False
    """Ask for each token's probabilities beside a structured reply, if the endpoint gives them."""
    top_logprobs: int = 0
    """Above 0, the result is weighted by this many of the likeliest tokens, so they are asked of more endpoints."""
    binds_temperature: bool = False
    """Send the temperature to every endpoint that takes one, and not only to the embedded model."""
    free_text: bool = False
    """With no `reply`: ask for text, and not for probabilities."""
    shows_schema: bool = False
    """Put the schema in the prompt as well, for a server that ignores it elsewhere."""
    images: tuple[str, ...] = ()
    """Data URLs or web addresses, which the last message's text calls image 1, image 2 and so on."""
    attempt: int = 0
    """How many unusable replies it has had."""

    def identity(self) -> list[object]:
        """What tells it from other requests, in the cache and in a batch."""
        schema = self.reply and strict_schema(self.reply)
        extras = filter(None, [self.top_logprobs, self.images])
        return [self.messages, schema, self.seed, self.temperature, self.with_odds, *extras]


class Choice(NamedTuple):
    """A token of a reply, and the log-probabilities of the likeliest tokens in its place."""

    token: str
    likely: dict[str, float]


@dataclass(frozen=True)
class Tokens:
    prompt: int = 0
    completion: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0


class Quota(NamedTuple):
    limit: int
    remaining: int
    reset: float
    """In seconds."""


class Rates(NamedTuple):
    """What a response says about the provider's rate limits."""

    requests: Quota | None = None
    tokens: Quota | None = None
    throttled: bool = False
    wait: float | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: Tokens
    fault: ReplyError | None = None
    """Why the text cannot be used, though it was paid for."""
    choices: list[Choice] = field(default_factory=list)
    rates: Rates = field(default_factory=Rates)


class TransientError(Exception):
    """A failure that waiting may cure."""

    def __init__(
        self,
        message: str,
        rates: Rates | None = None,
        *,
        unreachable: bool = False,
        lost: bool = False,
        adjusted: bool = False,
    ) -> None:
        super().__init__(message)
        self.rates = rates or Rates()
        self.unreachable = unreachable
        self.lost = lost
        """The provider may have done the work, and billed it."""
        self.adjusted = adjusted
        """The next try will be asked another way, so it need not wait."""


class CutOffError(ReplyError):
    """The reply met the output cap."""


class UnansweredError(ProviderError):
    """One call failed on every try. Others may still succeed."""


class Transport(Protocol):
    async def open(self) -> None: ...

    async def send(self, request: Request) -> Completion: ...

    async def close(self) -> None: ...
