"""Sort an endpoint's errors by what to do next: stop the run, give up on the prompt, ask another way, or wait."""

import re
from typing import Any

from synth.errors import ProviderError, RefusedError
from synth.llm.call import Rates, Request, TransientError
from synth.llm.dialect import Dialect
from synth.llm.endpoints import CUSTOM_KEY_VARIABLE, Endpoint, retirement

_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit.balance.(exhausted|is too low)|(spend|usage)_limit_exceeded")
_BAD_KEY = re.compile(r"API[_ ]key[_ ](not valid|invalid|expired)|invalid_api_key|valid API key", re.I)
_NO_MODEL = re.compile(r"model_not_found|DeploymentNotFound|not a valid model")
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|prompt is too long|input token count", re.I)
_OVER_A_MINUTES_TOKENS = re.compile(r"Request too large")
_CAP_TOO_HIGH = re.compile(r"max_(completion_)?tokens.{0,60}(too large|at most|less than|maximum|range|>)", re.I)
_FILTERED = re.compile(r"content_filter|invalid_prompt|content_policy_violation|input was flagged")
_NO_VISION = re.compile(r"image|vision|multimodal", re.I)
_STATUS_INSIDE = re.compile(r'"code"\s*:\s*"?([45]\d\d)\b')
_MESSAGE = re.compile(r'"(?:message|error|detail)"\s*:\s*"((?:[^"\\]|\\.)*)')
# The model may have finished behind a gateway that gave up on it.
_MAY_BE_BILLED = (200, 408, 502, 504, 524)


class Failures:
    def __init__(self, dialect: Dialect, address: str, key: str) -> None:
        self.dialect = dialect
        self.endpoint = dialect.endpoint
        self.address = address
        self.key = key
        self.has_answered = False

    def of(self, status: int, text: str, rates: Rates, sent: dict[str, Any], request: Request | None) -> Exception:
        text = text[:20_000]
        if status == 200 and (inside := _STATUS_INSIDE.search(text)):
            status = int(inside[1])
            rates = rates._replace(throttled=status == 429)
        said = f"{self.address} answered {status}: {self.quoted(text)}"
        option = self.dialect.option_named(text, sent)
        if status == 402 or _OUT_OF_CREDIT.search(text):
            return ProviderError(f"{said}. The account is out of credit; add some and run this again.")
        if status != 429 and _FILTERED.search(text):
            return RefusedError(f"the content filter refused the prompt ({said})")
        if status == 401 or (status == 403 and option != "logprobs") or (status == 400 and _BAD_KEY.search(text)):
            return ProviderError(
                f"{self.address} refused the key ({status}: {self.quoted(text)}). {_key_fix(self.endpoint)}."
            )
        too_long = status == 413 or (_OVER_A_MINUTES_TOKENS if status == 429 else _TOO_LONG).search(text)
        cap_too_high = status in (400, 422) and _CAP_TOO_HIGH.search(text)
        cap_may_matter = cap_too_high or (too_long and (status == 429 or not self.endpoint.provider.hosted))
        if request and cap_may_matter and self.dialect.lower_cap(request, sent):
            return TransientError(said, adjusted=True)
        if too_long or cap_too_high:
            return RefusedError(f"the prompt is too long for the model ({said})")
        has_images = bool(request and request.images)
        if has_images and status in (400, 404, 415, 422, 500) and _NO_VISION.search(text):
            return RefusedError(f"{self.endpoint.label} cannot read the images; name a model with vision ({said})")
        if status in (200, 408, 409, 429) or status >= 500:
            return TransientError(said, rates, lost=status in _MAY_BE_BILLED)
        if status == 404 and "requested parameters" in text:  # OpenRouter, when no upstream takes them all
            option = next((name for name in ("temperature", "response_format") if name in sent), None)
        elif status not in (400, 403, 422):
            option = None
        if option and self.dialect.do_without(option, sent):
            return TransientError(said, adjusted=True)
        if status in (400, 422) and (self.has_answered or has_images) and not _NO_MODEL.search(text):
            return RefusedError(said)
        fix = retirement(self.endpoint) or f"Check the model name '{self.endpoint.name}' and the address."
        return ProviderError(f"{said}. {fix}")

    def quoted(self, text: str) -> str:
        """The gist of an error, with no key in it."""
        found = _MESSAGE.search(text)
        gist = (found[1] if found else text).replace("\\/", "/")
        return " ".join((gist.replace(self.key, "[key]") if self.key else gist).split())[:200].rstrip(".")


def _key_fix(endpoint: Endpoint) -> str:
    if endpoint.key_variable:
        return f"Check {endpoint.key_variable}"
    return f"To send one, name the model as {endpoint.label}@{endpoint.base_url} and set {CUSTOM_KEY_VARIABLE}"
