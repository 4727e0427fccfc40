"""A model as the rest of Synth sees it: ask, and get a checked reply, whatever happens on the way."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable
from dataclasses import replace

from synth.errors import ProviderError, RefusedError, ReplyError, SynthError
from synth.llm.cache import cache_key
from synth.llm.call import Completion, Message, Request, Tokens, TransientError, Transport, UnansweredError
from synth.llm.endpoints import EMBEDDED_MODEL, Endpoint
from synth.llm.ledger import tallies, usage_of
from synth.llm.margins import flag_margins, weighted_number, yes_margin
from synth.llm.prices import price
from synth.llm.replies import Reply, parse_reply, strict_schema
from synth.llm.shared import Claim, Receipt, Shared
from synth.model.run import Usage

# Enough to outlast a rate limit that is counted by the minute.
TRANSIENT_TRIES = 10
UNREACHABLE_TRIES = 3
BAD_REPLY_TRIES = 3
LONGEST_WAIT = 120.0
FAILURES_IN_A_ROW = 10
MOST_TOKENS_AN_IMAGE = 12_000


class Model:
    def __init__(
        self,
        label: str,
        endpoint: Endpoint | None,
        transport: Transport,
        *,
        shared: Shared,
        concurrency: int,
        budgeted: bool,
        questions_per_call: int,
        fault_tries: int | None = None,
    ) -> None:
        self.label = label
        self.endpoint = endpoint
        self.transport = transport
        self.shared = shared
        self.concurrency = concurrency
        self.budgeted = budgeted
        self.remembers = True
        self.questions_per_call = questions_per_call
        self.fault_tries = fault_tries or TRANSIENT_TRIES
        self.identity = (endpoint.provider_name, endpoint.name, endpoint.base_url) if endpoint else (label,)
        self.small = bool(endpoint and endpoint.embedded)
        """Too weak for open judgements: it is given more help, and asked one yes-or-no question at a time."""
        self.calibrated = endpoint is not None and endpoint.name == EMBEDDED_MODEL
        """Whether this is the model that the thresholds on margins were set for."""
        self._opening: asyncio.Task[None] | None = None
        self._answered = False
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

    def give_up_on(self, error: ReplyError | UnansweredError, limit: int = FAILURES_IN_A_ROW) -> None:
        """Note that one item got no reply. Many in a row mean that the model cannot do the job."""
        self._failures_in_a_row += not isinstance(error, RefusedError)
        if self._failures_in_a_row >= limit:
            cause = error.__cause__ if isinstance(error, UnansweredError) else error
            raise ProviderError(f"{self.label} gave no usable reply {limit} times in a row: {cause}.")

    async def _recall_or_call(self, request: Request, read: Callable[[Completion], str]) -> str:
        schema = request.reply and strict_schema(request.reply)
        extras = filter(None, [request.top_logprobs, request.images])
        key = cache_key(
            self.identity, request.messages, schema, request.seed, request.temperature, request.with_odds, *extras
        )
        if self.remembers and (known := await self.shared.recall(key)) is not None:
            for share in tallies():
                share.cached_calls += 1
            return known
        value = await self._until_usable(request, read)
        self._failures_in_a_row = 0
        if self.remembers:
            await self.shared.keep(key, value)
        return value

    async def _until_usable(self, request: Request, read: Callable[[Completion], str]) -> str:
        tries = 0
        while True:
            completion = await self._send(request)
            try:
                return read(completion)
            except ReplyError as error:
                tries += 1
                if tries == BAD_REPLY_TRIES or isinstance(error, RefusedError):
                    raise
                # At temperature 0 the same request would only fail the same way.
                request = replace(request, seed=request.seed + 1, temperature=max(request.temperature, 0.5))

    async def _send(self, request: Request) -> Completion:
        return await self.retrying(lambda: self.transport.send(request), 0, self._worst_cost(request))

    async def retrying(self, call: Callable[[], Awaitable[Completion]], tokens: int, cost: float) -> Completion:
        # Opened by the first call that needs it, so that a run served from the cache starts no model.
        self._opening = self._opening or asyncio.create_task(self.transport.open())
        await self._opening
        tries = 0
        while True:
            try:
                return await self._once(call, Claim(self.identity, self.concurrency, tokens, cost))
            except TransientError as error:
                tries += 1
                await asyncio.sleep(self._wait_before_retry(error, tries))

    async def _once(self, call: Callable[[], Awaitable[Completion]], claim: Claim) -> Completion:
        ticket = await self.shared.admit(claim)
        receipt = Receipt()
        try:
            completion = await call()
            receipt = Receipt(usage_of(self.endpoint, completion.tokens), completion.rates, answered=True)
            self._answered = True
            return completion
        except TransientError as error:
            receipt = Receipt(None if error.lost else Usage(), error.rates)
            raise
        except SynthError:
            receipt = Receipt(Usage())
            raise
        finally:
            for share in tallies():
                share.calls += 1
                share.add(receipt.used or Usage())
            await self.shared.settle(ticket, receipt)

    def _wait_before_retry(self, error: TransientError, tries: int) -> float:
        if error.unreachable and not self._answered and tries >= UNREACHABLE_TRIES:
            raise ProviderError(f"{error}.") from error
        if tries >= (TRANSIENT_TRIES if error.rates.throttled else self.fault_tries):
            raise UnansweredError(
                f"{self.label} failed {tries} times in a row: {error}. Run this again to go on."
            ) from error
        if error.rates.wait is not None and error.rates.wait > LONGEST_WAIT:
            raise ProviderError(f"{error}. It asks to wait {error.rates.wait:.0f} s; run this again then.") from error
        backoff = min(0.25 * 2.0**tries, 30) * random.uniform(0.5, 1)
        wait = error.rates.wait
        return wait if wait is not None and tries <= 3 else max(wait or 0, backoff)

    def _worst_cost(self, request: Request) -> float:
        if not self.budgeted:
            return 0.0
        from synth.llm.http import REASONING_ALLOWANCE

        # No token is shorter than a byte, and writing the prompt cache is the dearest way to be read.
        size = len(json.dumps([request.messages, request.reply and strict_schema(request.reply)]))
        size += MOST_TOKENS_AN_IMAGE * len(request.images)
        return price(self.endpoint, Tokens(size, request.max_tokens + REASONING_ALLOWANCE, cache_write=size)) or 0.0


def _parsed(completion: Completion, reply: type[Reply]) -> Reply:
    if completion.fault:
        raise completion.fault
    return parse_reply(completion.text, reply)
