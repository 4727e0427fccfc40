"""A model as the rest of Synth sees it: ask, and get a checked reply, whatever happens on the way."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace

from synth.errors import ProviderError, RefusedError, ReplyError
from synth.llm.cache import cache_key
from synth.llm.call import Completion, CutOffError, Message, Request, Tokens, UnansweredError
from synth.llm.calling import Caller
from synth.llm.endpoints import EMBEDDED_MODEL
from synth.llm.ledger import tallies
from synth.llm.margins import flag_margins, weighted_number, yes_margin
from synth.llm.prices import price
from synth.llm.replies import Reply, parse_reply, strict_schema

BAD_REPLY_TRIES = 3
# For a model that has shown in this run that asking again can help.
PATIENT_TRIES = 6
FAILURES_IN_A_ROW = 10
MOST_TOKENS_AN_IMAGE = 12_000
# For the chat template's own tokens, and the line that introduces a schema.
MOST_TOKENS_OF_FRAMING = 100
LARGEST_RAISED_CAP = 16_000


class Model:
    def __init__(self, caller: Caller, *, questions_per_call: int, budgeted: bool) -> None:
        self.caller = caller
        self.label = label = caller.label
        self.endpoint = endpoint = caller.endpoint
        self.transport = caller.transport
        self.shared = caller.shared
        self.questions_per_call = questions_per_call
        self.budgeted = budgeted
        self.remembers = True
        self.identity = (endpoint.provider_name, endpoint.name, endpoint.base_url) if endpoint else (label,)
        self.small = bool(endpoint and endpoint.embedded)
        """Too weak for open judgements: it is given more help, and asked one yes-or-no question at a time."""
        self.calibrated = endpoint is not None and endpoint.name == EMBEDDED_MODEL
        """Whether this is the model that the thresholds on margins were set for."""
        self._asking: dict[str, asyncio.Task[str]] = {}
        self._usable_at_once = self._usable_on_retry = 0
        self._failures_in_a_row = 0

    async def ask(
        self, messages: list[Message], reply: type[Reply], *, max_tokens: int, seed: int = 0, temperature: float = 0.0
    ) -> Reply:
        return await self.answer(Request(messages, reply, max_tokens, seed, temperature), reply)

    async def answer(self, request: Request, reply: type[Reply]) -> Reply:
        """As `ask`, for a request that needs more of its settings."""
        text = await self._recall_or_call(request, lambda completion: _parsed(completion, reply).model_dump_json())
        return reply.model_validate_json(text)

    async def answer_weighted(
        self, request: Request, reply: type[Reply], key: str, scale: range
    ) -> tuple[Reply, float]:
        """A reply, and its number `key` weighted by the model's probabilities, where the endpoint gives them."""

        def read(completion: Completion) -> str:
            fields = _parsed(completion, reply).model_dump(mode="json")
            return json.dumps([fields, weighted_number(completion, key, fields[key], scale)])

        fields, number = json.loads(await self._recall_or_call(request, read))
        return reply.model_validate(fields), number

    async def ask_with_margins(
        self, messages: list[Message], reply: type[Reply], *, max_tokens: int, seed: int = 0
    ) -> tuple[Reply, dict[str, list[float]]]:
        """A reply, and for each of its true-or-false keys the margins in order, if the endpoint gives them."""

        def read(completion: Completion) -> str:
            return json.dumps([_parsed(completion, reply).model_dump(mode="json"), flag_margins(completion)])

        request = Request(messages, reply, max_tokens, seed, with_odds=True)
        fields, margins = json.loads(await self._recall_or_call(request, read))
        return reply.model_validate(fields), margins

    async def margin(self, messages: list[Message]) -> float:
        """The log-probability of yes minus that of no, as the first word of the reply."""
        return float(await self._recall_or_call(Request(messages, None, 1), lambda reply: repr(yes_margin(reply))))

    async def say(self, messages: list[Message], *, max_tokens: int) -> str:
        """Plain text, never cached. A refusal or a reply that was cut off is given as it is, if it has any text."""
        completion = await self._send(self.caller.next_name(), Request(messages, None, max_tokens, free_text=True))
        if completion.fault and not completion.text:
            raise completion.fault
        return completion.text.encode(errors="replace").decode()

    def give_up_on(self, error: ReplyError | UnansweredError, limit: int = FAILURES_IN_A_ROW) -> None:
        """Note that one item got no reply. Many in a row mean that the model cannot do the job."""
        self._failures_in_a_row += not isinstance(error, RefusedError)
        if self._failures_in_a_row >= limit:
            cause = error.__cause__ if isinstance(error, UnansweredError) else error
            raise ProviderError(f"{self.label} gave no usable reply {limit} times in a row: {cause}.")

    async def _recall_or_call(self, request: Request, read: Callable[[Completion], str]) -> str:
        key = cache_key(self.identity, *request.identity(), *filter(None, [self.endpoint and self.endpoint.effort]))
        if self.remembers and (known := await self.shared.recall(key)) is not None:
            for share in tallies():
                share.cached_calls += 1
            if self.caller.trace:
                self.caller.trace(f"{self.caller.next_name()}: from the cache")
            return known
        if not (self.endpoint and self.endpoint.batched):
            return await self._call_and_keep(key, request, read)
        # In a batch all calls are made before any is cached, so twins must find each other here.
        if key not in self._asking:
            self._asking[key] = asyncio.create_task(self._call_and_keep(key, request, read))
            self._asking[key].add_done_callback(lambda _: self._asking.pop(key))
        return await self._asking[key]

    async def _call_and_keep(self, key: str, request: Request, read: Callable[[Completion], str]) -> str:
        value = await self._until_usable(request, read)
        self._failures_in_a_row = 0
        if self.remembers:
            await self.shared.keep(key, value)
        return value

    async def _until_usable(self, request: Request, read: Callable[[Completion], str]) -> str:
        name, tries = self.caller.next_name(), 0
        if self._usable_on_retry >= BAD_REPLY_TRIES and not (self._usable_at_once or self.small):
            request = replace(request, shows_schema=True)  # it answers only when shown the schema
        while True:
            completion = await self._send(name, request)
            try:
                value = read(completion)
            except ReplyError as error:
                tries += 1
                patient = self._usable_on_retry and not self.small
                last = tries >= (PATIENT_TRIES if patient else BAD_REPLY_TRIES) or isinstance(error, RefusedError)
                if self.caller.trace:
                    self.caller.trace(f"{name}: {error}; {'giving up' if last else 'asking again'}")
                if last:
                    raise
                request = self._asked_again(request, completion)
            else:
                self._usable_at_once += not request.shows_schema and not tries
                self._usable_on_retry += bool(tries)
                return value

    def _asked_again(self, request: Request, completion: Completion) -> Request:
        # At temperature 0 the same request would only fail the same way.
        warmer = max(request.temperature, 0.5)
        request = replace(request, seed=request.seed + 1, temperature=warmer, attempt=request.attempt + 1)
        if self.small:
            return request
        if isinstance(completion.fault, CutOffError):  # reasoning may have taken all the room
            roomier = min(2 * completion.tokens.completion, LARGEST_RAISED_CAP)
            return replace(request, max_tokens=max(request.max_tokens, roomier))
        return replace(request, shows_schema=True)

    async def _send(self, name: str, request: Request) -> Completion:
        cap = request.max_tokens + (self.endpoint.reasoning_allowance if self.endpoint else 0)
        # As a rate limit counts them: before the reply, so with the whole cap.
        tokens = sum(len(message["content"]) for message in request.messages) // 4 + cap
        cost = self._worst_cost(request, cap) if self.budgeted else 0.0
        return await self.caller.complete(name, lambda: self.transport.send(request), tokens, cost)

    def _worst_cost(self, request: Request, cap: int) -> float:
        # No token is shorter than a byte, a schema may be sent twice, and writing the prompt cache costs the most.
        schema = request.reply and strict_schema(request.reply)
        size = len(json.dumps([request.messages, schema, schema], ensure_ascii=False).encode(errors="replace"))
        size += MOST_TOKENS_OF_FRAMING + MOST_TOKENS_AN_IMAGE * len(request.images)
        return price(self.endpoint, Tokens(size, cap, cache_write=size)) or 0.0


def _parsed(completion: Completion, reply: type[Reply]) -> Reply:
    if completion.fault:
        raise completion.fault
    return parse_reply(completion.text, reply)
