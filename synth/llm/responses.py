"""Read what a chat endpoint sends back: the completion, its bill, and the headers about rate limits."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from synth.errors import RefusedError, ReplyError
from synth.llm.call import Choice, Completion, CutOffError, Quota, Rates, Request, Tokens

# What is left of a cut prompt fills much of a window, and the smallest windows hold 1,024 tokens.
FEWEST_TOKENS_LEFT = 1010

_SHORT_WORD = re.compile(r"[a-zA-Z]{1,12}|\w{1,5}")
_NUMBER = r"\d{1,15}(?:\.\d+)?"
_DURATION = re.compile(rf"({_NUMBER})(ms|s|m|h|$)")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


def completion_in(reply: Any, rates: Rates) -> Completion:
    """Raises LookupError, TypeError, ValueError or AttributeError if the reply is not a completion."""
    choice = reply["choices"][0]
    if choice.get("error") or choice.get("finish_reason") == "error":
        raise ValueError("the upstream provider failed midway")
    message = choice["message"]
    choices = [
        Choice(str(place["token"]), _odds(place.get("top_logprobs") or []))
        for place in (choice.get("logprobs") or {}).get("content") or []
    ]
    text = _text_in(message)
    fault: ReplyError | None = None
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        fault = RefusedError("the model or its content filter refused")
    elif choice.get("finish_reason") == "length":
        fault = CutOffError("the reply was cut off at the token limit")
    elif not text:
        fault = ReplyError("the reply was empty")
    return Completion(text, tokens_in(reply), fault, choices, rates)


def _odds(entries: Any) -> dict[str, float]:
    logprobs = ((str(entry["token"]), float(entry["logprob"])) for entry in entries)
    return {token: logprob for token, logprob in logprobs if logprob < 0.01}  # rounding can put a certainty over 0


def _text_in(message: Any) -> str:
    content = message.get("content") or message.get("refusal")
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    if content:
        return str(content)
    # LM Studio can file the whole reply as thinking. Thinking that merely holds some JSON is scratch work.
    thought = str(message.get("reasoning_content") or message.get("reasoning") or "").strip()
    return thought if thought.startswith(("{", "```")) and thought.endswith(("}", "```")) else ""


def tokens_in(reply: Any) -> Tokens:
    usage = reply.get("usage")
    prompt, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    # Gemini may count its thinking only in the total.
    unlisted = max(0, _count(usage, "total_tokens") - prompt - written) if prompt else 0
    read = min(prompt, _count(usage, "prompt_tokens_details", "cached_tokens"))
    return Tokens(
        prompt,
        written + unlisted,
        read,
        min(prompt - read, _count(usage, "prompt_tokens_details", "cache_write_tokens")),
        _count(usage, "completion_tokens_details", "reasoning_tokens") or unlisted,
    )


def _count(value: Any, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return int(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0


def was_cut(request: Request, tokens_read: int) -> bool:
    """No tokenizer needs fewer tokens than there are short words, unless the words are unusually long in bytes."""
    if tokens_read < FEWEST_TOKENS_LEFT:
        return False
    text = " ".join(message["content"] for message in request.messages)
    return tokens_read < len(text.encode(errors="replace")) / 4.5 and tokens_read < len(_SHORT_WORD.findall(text))


def rates_in(headers: Mapping[str, str], status: int = 200) -> Rates:
    limits = {name: value for name, value in headers.items() if name.startswith(("x-ratelimit-", "retry-after"))}
    return Rates(_quota(limits, "requests"), _quota(limits, "tokens"), status == 429, _retry_after(limits))


def _quota(headers: dict[str, str], unit: str) -> Quota | None:
    limit, remaining = headers.get(f"x-ratelimit-limit-{unit}", ""), headers.get(f"x-ratelimit-remaining-{unit}", "")
    if not re.fullmatch(r"[1-9]\d{0,14} \d{1,15}", f"{limit} {remaining}"):
        return None
    parts = _DURATION.findall(headers.get(f"x-ratelimit-reset-{unit}", "1s"))
    return Quota(int(limit), int(remaining), sum(float(amount) * _SECONDS[unit] for amount, unit in parts))


def _retry_after(headers: dict[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(_NUMBER, value := headers.get(name, "")):
            return float(value) / per_second
    if value:
        with suppress(ValueError, OverflowError):
            return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
