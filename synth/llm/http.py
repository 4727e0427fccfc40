"""Any OpenAI-compatible server, through the openai package, with its errors sorted by what to do next."""

import asyncio
import json
import os
import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from synth.errors import InputError, ProviderError, RefusedError, ReplyError
from synth.llm.call import Choice, Completion, Rates, Request, Tokens, TransientError
from synth.llm.endpoints import Endpoint
from synth.llm.replies import schema_instruction, strict_schema
from synth.observer import Observer

# The output cap includes hidden reasoning, which a hosted model may do unasked.
REASONING_ALLOWANCE = 4000

_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_TOO_LONG = re.compile(r"context[_ ](length|size|window)", re.I)
_FILTERED = re.compile(r"content_filter|invalid_prompt")
_NO_VISION = re.compile(r"image|vision|multimodal", re.I)
_SHORT_WORD = re.compile(r"[a-zA-Z]{1,12}|\w{1,5}")
_SPELLINGS = {
    "logprobs": "log_?probs",
    "temperature": "temperature",
    "response_format": "response_format|schema|grammar",
}
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class HttpTransport:
    def __init__(self, endpoint: Endpoint, timeout: float, observer: Observer) -> None:
        self.endpoint = endpoint
        self.timeout = timeout
        self.observer = observer
        self.refused: set[str] = set() if endpoint.provider.enforces_schema else {"response_format"}
        self.allowance = REASONING_ALLOWANCE
        self.has_answered = False
        self.client: openai.AsyncOpenAI | None = None

    async def open(self) -> None:
        key = os.environ.get(self.endpoint.key_variable or "", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.endpoint.key_variable} holds characters that no key has. Set it again.")
        self.connect(self.endpoint.base_url, key)

    def connect(self, base_url: str, key: str) -> None:
        self.key = key
        self.address = base_url
        on_this_machine = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")
        # A proxy named in the environment must not receive text that was meant to stay on this machine.
        http = httpx2.AsyncClient(trust_env=not on_this_machine, limits=httpx2.Limits(max_connections=None))
        timeout = httpx2.Timeout(self.timeout, connect=min(self.timeout, 10))
        self.client = openai.AsyncOpenAI(
            api_key=key or "none", base_url=base_url, max_retries=0, timeout=timeout, http_client=http
        )
        if self.endpoint.key_variable != "OPENAI_API_KEY":
            # The SDK fills these from OPENAI_* variables, which are meant for OpenAI alone.
            self.client.organization = self.client.project = None
            self.client._custom_headers = {}

    async def close(self) -> None:
        if self.client:
            await self.client.close()

    def body(self, request: Request) -> dict[str, Any]:
        provider = self.endpoint.provider
        body: dict[str, Any] = {"model": self.endpoint.name, "messages": request.messages, **provider.options}
        if caps := [cap for cap in (provider.cap_option, _OTHER_CAP[provider.cap_option]) if cap not in self.refused]:
            body[caps[0]] = request.max_tokens + self.allowance
        if request.with_odds and provider.gives_odds and "logprobs" not in self.refused:
            body |= {"logprobs": True, "top_logprobs": 5}
        if request.top_logprobs and (provider.gives_odds or provider.mostly_reasons) and "logprobs" not in self.refused:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        if request.binds_temperature and "temperature" not in self.refused:
            body["temperature"] = request.temperature
        if request.reply is None:
            body |= {"logprobs": True, "top_logprobs": 20}
        elif "response_format" in self.refused:
            system, *rest = request.messages
            body["messages"] = [
                {**system, "content": f"{system['content']}\n{schema_instruction(request.reply)}"},
                *rest,
            ]
        else:
            schema = {"name": "reply", "strict": True, "schema": strict_schema(request.reply)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.images:
            *earlier, last = body["messages"]
            body["messages"] = [*earlier, {**last, "content": _with_images(last["content"], request.images)}]
        return body

    async def send(self, request: Request) -> Completion:
        reply = await self.post("/chat/completions", self.body(request))
        try:
            completion = _completion(reply)
        except (LookupError, TypeError, AttributeError) as error:
            raise self._failure(200, json.dumps(reply), {}, {}) from error
        if self.endpoint.cuts_long_prompts and _was_cut(request, read := completion.tokens.prompt):
            cause = f"the server read only {read:,} tokens of a longer prompt; raise OLLAMA_CONTEXT_LENGTH"
            return replace(completion, fault=RefusedError(cause))
        return completion

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        assert self.client
        try:
            async with asyncio.timeout(self.timeout):
                response = await self.client.post(path, body=body, cast_to=httpx2.Response)
            self.has_answered = True
            return response.json()
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response.text, error.response.headers, body) from None
        except (openai.APIConnectionError, TimeoutError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                message = f"Cannot reach {self.address} ({error.__cause__}). Check the address and that it is running"
                raise TransientError(message, unreachable=True) from None
            if isinstance(error, TimeoutError | openai.APITimeoutError):
                raise TransientError(f"no reply within {self.timeout:g} s") from None
            raise TransientError("the connection was dropped") from None
        except ValueError:
            raise TransientError(f"{self.address} did not answer with JSON") from None

    def _failure(self, status: int, text: str, headers: Any, sent: dict[str, Any]) -> Exception:
        text = text.replace(self.key, "[key]") if self.key else text
        said = f"{self.address} answered {status}: {_message_in(text)}"
        if status == 402 or _OUT_OF_CREDIT.search(text):
            return ProviderError(f"{said}. The account is out of credit; add some and run this again.")
        option = _option_named(text, sent)
        if status == 401 or (status == 403 and option != "logprobs"):
            return ProviderError(f"{self.address} refused the key ({status}). Check {self.endpoint.key_variable}.")
        if _TOO_LONG.search(text) and sent.get("max_tokens", 0) > REASONING_ALLOWANCE:
            self.allowance = 0  # a small context window cannot spare it
            return TransientError(said, Rates(wait=0))
        if status == 413 or _TOO_LONG.search(text) or _FILTERED.search(text):
            return RefusedError(said)
        has_images = any(isinstance(message["content"], list) for message in sent.get("messages", ()))
        if has_images and status in (400, 404, 415, 422, 500) and _NO_VISION.search(text):
            return RefusedError(f"{self.endpoint.label} cannot read the images; name a model with vision ({said})")
        if status in (200, 408, 409, 429) or status >= 500:
            return TransientError(said, Rates(throttled=status == 429, wait=_retry_after(headers)))
        if status in (400, 403, 422) and option:
            if option not in self.refused:
                self.refused.add(option)
                self.observer.notice(f"{self.endpoint.label} does not take {option}; going on without it.")
            return TransientError(said, Rates(wait=0))
        if status in (400, 422) and (self.has_answered or has_images):
            return RefusedError(said)
        return ProviderError(f"{said}. Check the model name '{self.endpoint.name}' and the address.")


def _with_images(text: str, images: tuple[str, ...]) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}]
    for number, url in enumerate(images, 1):
        parts.append({"type": "text", "text": f"Image {number}:"})
        parts.append({"type": "image_url", "image_url": {"url": url, "detail": "high"}})
    return parts


def _was_cut(request: Request, tokens_read: int) -> bool:
    """A cut prompt still fills much of a window, and no tokenizer needs fewer tokens than there are short words."""
    text = " ".join(message["content"] for message in request.messages)
    return 1000 <= tokens_read < min(len(_SHORT_WORD.findall(text)), len(text.encode()) / 4.5)


def _completion(reply: Any) -> Completion:
    choice = reply["choices"][0]
    message = choice["message"]
    usage = reply.get("usage") or {}
    details = usage.get("prompt_tokens_details") or {}
    tokens = Tokens(
        usage.get("prompt_tokens") or 0,
        usage.get("completion_tokens") or 0,
        details.get("cached_tokens") or 0,
        details.get("cache_write_tokens") or 0,
    )
    choices = [
        Choice(place["token"], {entry["token"]: entry["logprob"] for entry in place.get("top_logprobs") or []})
        for place in (choice.get("logprobs") or {}).get("content") or []
    ]
    fault: ReplyError | None = None
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        fault = RefusedError("the model or its content filter refused")
    elif choice.get("finish_reason") == "length":
        fault = ReplyError("the reply was cut off at the token limit")
    return Completion(str(message.get("content") or message.get("reasoning_content") or ""), tokens, fault, choices)


def _option_named(text: str, sent: dict[str, Any]) -> str | None:
    spellings = {cap: cap for cap in _OTHER_CAP} | _SPELLINGS
    return next((option for option, pattern in spellings.items() if option in sent and re.search(pattern, text)), None)


def _message_in(text: str) -> str:
    found = re.search(r'"message"\s*:\s*"((?:[^"\\]|\\.)*)"', text)
    return " ".join((found[1] if found else text).split())[:200].rstrip(".")


def _retry_after(headers: Any) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return None
