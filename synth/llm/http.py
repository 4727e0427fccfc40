"""Any OpenAI-compatible server, through the openai package."""

import asyncio
import json
import os
from collections.abc import Awaitable
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from synth.errors import InputError, RefusedError
from synth.llm.call import Completion, Rates, Request, TransientError
from synth.llm.dialect import Dialect
from synth.llm.endpoints import Endpoint
from synth.llm.failures import Failures
from synth.llm.responses import completion_in, rates_in, was_cut
from synth.observer import Observer

# A shorter one is a placeholder, and may well be a word of the reply.
SHORTEST_SECRET = 12

# Loading them takes as long as a dozen calls, so a run's models share one copy.
_certificates = cache(httpx2.create_ssl_context)


class HttpTransport:
    def __init__(self, endpoint: Endpoint, timeout: float, observer: Observer) -> None:
        self.endpoint = endpoint
        self.timeout = timeout
        self.observer = observer
        self.dialect = Dialect(endpoint, observer)
        self.client: openai.AsyncOpenAI | None = None

    async def open(self) -> None:
        self.connect(self.endpoint.base_url, _header_from(self.endpoint.key_variable or ""))

    def connect(self, base_url: str, key: str) -> None:
        self.key = key
        self.address = base_url
        self.failures = Failures(self.dialect, base_url, key)
        on_this_machine = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")
        # A proxy named in the environment must not receive text that was meant to stay on this machine.
        trusting = not on_this_machine
        http = httpx2.AsyncClient(
            trust_env=trusting, verify=_certificates(trust_env=trusting), limits=httpx2.Limits(max_connections=None)
        )
        timeout = httpx2.Timeout(self.timeout, connect=min(self.timeout, 10))
        self.client = openai.AsyncOpenAI(
            api_key=key or "none", base_url=base_url, max_retries=0, timeout=timeout, http_client=http
        )
        if self.endpoint.key_variable != "OPENAI_API_KEY":
            # The SDK fills these from OPENAI_* variables, which are meant for OpenAI alone.
            self.client.organization = self.client.project = None
            headers = self.endpoint.provider.header_variables.items()
            self.client._custom_headers = {name: value for name, each in headers if (value := _header_from(each))}

    async def close(self) -> None:
        if self.client:
            await self.client.close()

    def body(self, request: Request) -> dict[str, Any]:
        return self.dialect.body(request)

    async def send(self, request: Request) -> Completion:
        body = self.body(request)
        return self.completion(*await self.post("/chat/completions", body, request), body, request)

    def completion(self, reply: Any, rates: Rates, sent: dict[str, Any], request: Request) -> Completion:
        try:
            completion = completion_in(reply, rates)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise self.failures.of(200, json.dumps(reply), rates, sent, request) from None
        self.failures.has_answered = True
        if len(self.key) >= SHORTEST_SECRET and self.key in completion.text and self.key not in str(request.messages):
            completion = replace(completion, text=completion.text.replace(self.key, "[key]"))
        if (fix := self.endpoint.provider.when_cut) and was_cut(request, read := completion.tokens.prompt):
            cause = f"the server read only {read:,} tokens of a longer prompt; {fix}"
            return replace(completion, fault=RefusedError(cause), text="")
        return completion

    async def post(self, path: str, body: dict[str, Any], request: Request | None = None) -> tuple[Any, Rates]:
        assert self.client
        sending = self.client.post(path, body=body, cast_to=httpx2.Response)
        response = await self.exchange(sending, self.timeout, body, request)
        return self.json_in(response), rates_in(response.headers)

    async def exchange(
        self, sending: Awaitable[httpx2.Response], timeout: float, sent: dict[str, Any], request: Request | None = None
    ) -> httpx2.Response:
        try:
            async with asyncio.timeout(timeout):
                return await sending
        except openai.APIStatusError as error:
            rates = rates_in(error.response.headers, error.status_code)
            raise self.failures.of(error.status_code, error.response.text, rates, sent, request) from None
        except (openai.APIConnectionError, TimeoutError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                message = f"Cannot reach {self.address} ({error.__cause__}). Check the address and that it is running"
                raise TransientError(message, unreachable=True) from None
            if isinstance(error, TimeoutError | openai.APITimeoutError):
                raise TransientError(f"no reply within {timeout:g} s", lost=True) from None
            raise TransientError("the connection was dropped", lost=True) from None
        except UnicodeEncodeError:
            raise RefusedError("the prompt holds half of a character, which cannot be sent") from None

    def json_in(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except (ValueError, RecursionError):
            if "html" in response.headers.get("content-type", ""):
                message = f"{self.address} answered with a web page. Check the address, which usually ends in /v1"
                raise TransientError(message, unreachable=True, lost=True) from None
            raise TransientError(f"{self.address} did not answer with JSON", lost=True) from None


def _header_from(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Set it again.")
    return value
