"""The body of a chat request, in the form that one endpoint takes. What it refuses is remembered for the run."""

import json
import re
from typing import Any

from synth.llm.call import Request
from synth.llm.endpoints import Endpoint
from synth.llm.replies import schema_instruction, strict_schema
from synth.observer import Observer

# The prompt cache takes no prefix under 1,024 tokens.
SHORTEST_CACHED_PREFIX = 5000
MOST_PREFIXES = 10_000

_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# In order, since a refusal of the temperature may name the effort as its cause.
_SPELLINGS = {
    "prompt_cache_options": "prompt_cache",
    "logprobs": "log_?probs",
    "temperature": "temperature",
    **{cap: cap for cap in _OTHER_CAP},
    "reasoning_effort": "reasoning.effort|thinking",
    "response_format": "response_format|schema|grammar",
}
_NEAREST_EFFORT = {"none": "low", "minimal": "low", "max": "xhigh", "xhigh": "high"}
_BILLS_CACHE_WRITES = re.compile(r"gpt-(?:5\.[6-9]|[6-9])")


class Dialect:
    def __init__(self, endpoint: Endpoint, observer: Observer) -> None:
        self.endpoint = endpoint
        self.observer = observer
        self.refused: set[str] = set() if endpoint.provider.enforces_schema else {"response_format"}
        if endpoint.provider_name != "openai" or not _BILLS_CACHE_WRITES.match(endpoint.name):
            self.refused.add("prompt_cache_options")
        self.effort = endpoint.effort
        self.allowance = endpoint.reasoning_allowance
        self._prefixes: set[int] = set()

    def body(self, request: Request) -> dict[str, Any]:
        provider = self.endpoint.provider
        messages: list[Any] = list(request.messages)
        body: dict[str, Any] = {"model": self.endpoint.name, "messages": messages, **provider.options}
        cap = provider.cap_option
        body[_OTHER_CAP[cap] if cap in self.refused else cap] = request.max_tokens + self.allowance
        if self.effort:
            body["reasoning_effort"] = self.effort
        if request.with_odds and provider.gives_odds and "logprobs" not in self.refused:
            body |= {"logprobs": True, "top_logprobs": 5}
        if request.top_logprobs and (provider.gives_odds or provider.mostly_reasons) and "logprobs" not in self.refused:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        if request.binds_temperature and "temperature" not in self.refused:
            body["temperature"] = request.temperature
        if request.reply:
            if "response_format" not in self.refused:
                schema = {"name": "reply", "strict": True, "schema": strict_schema(request.reply)}
                body["response_format"] = {"type": "json_schema", "json_schema": schema}
            if "response_format" in self.refused or provider.hides_schema or request.shows_schema:
                first = messages[0]
                messages[0] = {**first, "content": f"{first['content']}\n{schema_instruction(request.reply)}"}
        elif not request.free_text:
            body |= {"logprobs": True, "top_logprobs": 20}
        if "prompt_cache_options" not in self.refused:
            # Left to itself, OpenAI writes each whole prompt to its cache at 1.25 times the price, never to be read.
            body["prompt_cache_options"] = {"mode": "explicit"}
            if self._opening_recurs(request):
                mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
                messages[-2] = {**messages[-2], "content": [{"type": "text", "text": messages[-2]["content"], **mark}]}
        if request.images:
            messages[-1] = {**messages[-1], "content": _with_images(messages[-1]["content"], request.images)}
        return body

    def option_named(self, said: str, sent: dict[str, Any]) -> str | None:
        return next((name for name, pattern in _SPELLINGS.items() if name in sent and re.search(pattern, said)), None)

    def do_without(self, option: str, sent: dict[str, Any]) -> bool:
        """Whether there is another way to ask. There is none without an output cap, on which a budget rests."""
        if option == "reasoning_effort":
            if sent[option] == self.effort:
                self.effort = _NEAREST_EFFORT.get(sent[option])
                self._note(f"{option} {sent[option]}", self.effort)
        elif option == _OTHER_CAP[self.endpoint.provider.cap_option]:
            return False
        elif option not in self.refused:
            self.refused.add(option)
            self._note(option, _OTHER_CAP.get(option))
        return True

    def lower_cap(self, request: Request, sent: dict[str, Any]) -> bool:
        """Give up the room for reasoning, which a small model cannot spare. Whether the request had any."""
        if had_room := any(sent.get(cap, 0) > request.max_tokens for cap in _OTHER_CAP):
            self.allowance = 0
        return had_room

    def _note(self, option: str, instead: str | None) -> None:
        going_on = f"using {instead}" if instead else "going on without it"
        self.observer.notice(f"{self.endpoint.label} does not take {option}; {going_on}.")

    def _opening_recurs(self, request: Request) -> bool:
        opening = request.messages[:-1]
        if sum(len(message["content"]) for message in opening) < SHORTEST_CACHED_PREFIX:
            return False
        prefix = hash((request.reply, json.dumps(opening)))
        recurs = prefix in self._prefixes
        if len(self._prefixes) < MOST_PREFIXES:
            self._prefixes.add(prefix)
        return recurs


def _with_images(text: str, images: tuple[str, ...]) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}]
    for number, url in enumerate(images, 1):
        parts.append({"type": "text", "text": f"Image {number}:"})
        parts.append({"type": "image_url", "image_url": {"url": url, "detail": "high"}})
    return parts
