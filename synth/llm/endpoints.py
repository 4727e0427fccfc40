"""Model strings, `[provider:]name[@base-url]`, and the providers that they can name."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from synth.errors import InputError

OPENAI_WRITER = "gpt-6-luna"
OPENAI_CRITIC = "gpt-6.2-sol"
EMBEDDED_MODEL = "HuggingFaceTB/SmolLM3-3B"
CUSTOM_KEY_VARIABLE = "SYNTH_API_KEY"
# The output cap includes hidden reasoning, which a model may do unasked.
REASONING_ALLOWANCE = {"high": 16_000, "xhigh": 32_000, "max": 64_000}
USUAL_ALLOWANCE = 4000
# When OpenAI shuts a model down. None is a date that has passed.
SHUTDOWNS: dict[str, date | None] = {
    **dict.fromkeys(["gpt-5", "gpt-5-mini", "o3", "o4-mini", "gpt-4.1-nano"]),
    **dict.fromkeys(["gpt-4o", "gpt-4o-mini", "gpt-4.1", "gpt-4.1-mini"], date(2027, 1, 14)),
    "gpt-5.1": date(2027, 4, 1),
}


class Price(NamedTuple):
    """In USD for a million tokens."""

    input: float
    output: float
    cached: float


@dataclass(frozen=True)
class Provider:
    base_url: str = ""
    key_variable: str | None = None
    cap_option: str = "max_tokens"
    enforces_schema: bool = True
    hides_schema: bool = False
    """It holds the model to the schema without showing it, so the prompt must."""
    when_cut: str | None = "raise the server's context length"
    """The fix, if it answers a long prompt that it has read only a part of. None for those that refuse instead."""
    gives_odds: bool = True
    """Whether to try for log-probabilities. The hosted services ignore them, or refuse them for reasoning models."""
    mostly_reasons: bool = False
    """Most of its models refuse a temperature and log-probabilities, so each is tried only if a result rests on it."""
    hosted: bool = False
    priced_as: str | None = None
    free: bool = False
    questions_per_call: int = 8
    concurrency: int = 32
    timeout: float = 120
    options: Mapping[str, Any] = field(default_factory=dict)
    header_variables: Mapping[str, str] = field(default_factory=dict)


_hosted_service = partial(Provider, gives_odds=False, hosted=True, when_cut=None)
_openai_service = partial(_hosted_service, cap_option="max_completion_tokens", mostly_reasons=True)
# Desktop servers have small context windows and answer a few calls at a time.
_desktop = partial(Provider, free=True, hides_schema=True, questions_per_call=2, concurrency=2, timeout=600)

PROVIDERS = {
    "openai": _openai_service("https://api.openai.com/v1", "OPENAI_API_KEY", priced_as="openai"),
    "azure": _openai_service(key_variable="AZURE_OPENAI_API_KEY"),
    "anthropic": _hosted_service(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        enforces_schema=False,
        priced_as="anthropic",
        header_variables={"anthropic-workspace-id": "ANTHROPIC_WORKSPACE_ID"},
    ),
    "gemini": _hosted_service(
        "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", priced_as="google"
    ),
    "openrouter": _hosted_service(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        priced_as="openrouter",
        when_cut="name a model with a longer context",
        options={"provider": {"require_parameters": True}},
    ),
    "ollama": _desktop("http://localhost:11434/v1", when_cut="raise OLLAMA_CONTEXT_LENGTH"),
    "llamacpp": _desktop("http://localhost:8080/v1", when_cut="start llama-server with a larger --ctx-size"),
    "lmstudio": _desktop("http://localhost:1234/v1", when_cut="load the model with a longer context"),
    "vllm": Provider("http://localhost:8000/v1", free=True, hides_schema=True),
    "local": Provider(free=True, questions_per_call=1, concurrency=1, timeout=900, when_cut=None),
}


@dataclass(frozen=True)
class Endpoint:
    provider_name: str | None
    name: str
    base_url: str = ""
    key_variable: str | None = None
    effort: str | None = None
    price: Price | None = None
    batched: bool = False

    @cached_property
    def provider(self) -> Provider:
        address = urlsplit(self.base_url)
        if not self.provider_name and address.port == 11434:
            return Provider(hides_schema=True, when_cut=PROVIDERS["ollama"].when_cut)
        provider = PROVIDERS.get(self.provider_name or "", Provider())
        on_azure = (address.hostname or "").endswith(".azure.com")
        if provider.hosted and self.base_url != provider.base_url and not on_azure:
            # A gateway, which may be on the user's network, with any server behind it.
            return replace(provider, hosted=False, when_cut=Provider.when_cut)
        return provider

    @property
    def reasoning_allowance(self) -> int:
        return REASONING_ALLOWANCE.get(self.effort or "", USUAL_ALLOWANCE)

    @property
    def embedded(self) -> bool:
        return self.provider_name == "local"

    @property
    def label(self) -> str:
        """The name recorded in goldens. Datasets are shared, so it holds no address and no path."""
        name = os.path.basename(self.name) if self.name.lower().endswith(".gguf") else self.name
        return name if self.provider_name in (None, "openai") else f"{self.provider_name}:{name}"


def retirement(endpoint: Endpoint) -> str | None:
    """A sentence about an OpenAI model that has been shut down, or is to be."""
    name = re.sub(r"-\d{4}-\d\d-\d\d$", "", endpoint.name)
    if endpoint.provider_name != "openai" or name not in SHUTDOWNS:
        return None
    day = SHUTDOWNS[name]
    fate = f"shuts {name} down on {day}" if day and day > date.today() else f"has shut {name} down"
    return f"OpenAI {fate}. Use {OPENAI_WRITER} (cheap) or {OPENAI_CRITIC} (strong)."


def default_models() -> tuple[str, str]:
    """The writer and the critic when the user names none."""
    return (OPENAI_WRITER, OPENAI_CRITIC) if os.environ.get("OPENAI_API_KEY") else ("local", "local")


def parse_model(text: str, key_variables: Mapping[str, str] | None = None) -> Endpoint:
    """`key_variables` maps a base URL to the name of the variable that holds its key."""
    match = re.fullmatch(r"(.*?)(?:@(\w+://.*))?", text.strip(), re.DOTALL)
    assert match  # the pattern matches any text
    name, url = match.groups()
    prefix, colon, rest = name.partition(":")
    provider_name = prefix.lower() if prefix.lower() in PROVIDERS and (colon or not url) else None
    if provider_name == "local":
        if url:
            raise InputError("The embedded model has no address. Use local, or NAME@URL for a server of your own.")
        return Endpoint("local", rest or EMBEDDED_MODEL)
    name = rest if provider_name else name
    if not name or "://" in name or not name.isprintable():
        raise InputError("A model needs a name. Write it as [provider:]name[@base-url], or use local.")
    if provider_name == "azure":
        return _azure(name, url)
    if url:
        named = {known.rstrip("/"): variable for known, variable in (key_variables or {}).items()}
        return Endpoint(provider_name, name, _checked(url), named.get(url.rstrip("/"), CUSTOM_KEY_VARIABLE))
    if re.search(r"@[\w.-]+(:\d+|/)", name):
        raise InputError(f"The address in the model '{name}' must start with http:// or https://.")
    return _hosted(provider_name or "openai", name)


def _hosted(provider_name: str, name: str) -> Endpoint:
    provider = PROVIDERS[provider_name]
    redirected = os.environ.get("OPENAI_BASE_URL") if provider_name == "openai" else None
    if provider.key_variable and not os.environ.get(provider.key_variable) and not redirected:
        raise InputError(
            f"The model '{name}' needs {provider.key_variable}. Set it, or use local, or NAME@URL for another server."
        )
    return Endpoint(provider_name, name, _checked(redirected or provider.base_url), provider.key_variable)


def _azure(name: str, url: str | None) -> Endpoint:
    resource = url or os.environ.get("AZURE_OPENAI_ENDPOINT")
    if not resource:
        raise InputError(f"azure:{name} needs its resource's address: set AZURE_OPENAI_ENDPOINT or append @URL.")
    base_url = _checked(resource)
    if not base_url.endswith("/v1"):
        base_url = base_url.removesuffix("/openai") + "/openai/v1"
    return Endpoint("azure", name, base_url, PROVIDERS["azure"].key_variable)


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise InputError("A model's address must look like http://host:port/v1 or https://host/v1.")
    if parts.username or parts.query:
        raise InputError(f"A model's address cannot hold a login or a query. Put the key in {CUSTOM_KEY_VARIABLE}.")
    return url.rstrip("/")
