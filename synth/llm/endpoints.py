"""Model strings, `[provider:]name[@base-url]`, and the providers that they can name."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from synth.errors import InputError

OPENAI_WRITER = "gpt-6-luna"
OPENAI_CRITIC = "gpt-6.2-sol"
EMBEDDED_MODEL = "HuggingFaceTB/SmolLM3-3B"
CUSTOM_KEY_VARIABLE = "SYNTH_API_KEY"


@dataclass(frozen=True)
class Provider:
    base_url: str = ""
    key_variable: str | None = None
    cap_option: str = "max_tokens"
    enforces_schema: bool = True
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


_hosted_service = partial(Provider, gives_odds=False, hosted=True)
_openai_service = partial(_hosted_service, cap_option="max_completion_tokens", mostly_reasons=True)


def _on_this_machine(base_url: str) -> Provider:
    """Desktop servers have small context windows and answer a few calls at a time."""
    return Provider(base_url, free=True, questions_per_call=2, concurrency=2, timeout=600)


PROVIDERS = {
    "openai": _openai_service("https://api.openai.com/v1", "OPENAI_API_KEY", priced_as="openai"),
    "azure": _openai_service(key_variable="AZURE_OPENAI_API_KEY"),
    "anthropic": _hosted_service(
        "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", enforces_schema=False, priced_as="anthropic"
    ),
    "gemini": _hosted_service(
        "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", priced_as="google"
    ),
    "openrouter": _hosted_service(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        priced_as="openrouter",
        options={"provider": {"require_parameters": True}},
    ),
    "ollama": _on_this_machine("http://localhost:11434/v1"),
    "llamacpp": _on_this_machine("http://localhost:8080/v1"),
    "lmstudio": _on_this_machine("http://localhost:1234/v1"),
    "vllm": Provider("http://localhost:8000/v1", free=True),
    "local": Provider(free=True, questions_per_call=1, concurrency=1, timeout=900),
}


@dataclass(frozen=True)
class Endpoint:
    provider_name: str | None
    name: str
    base_url: str = ""
    key_variable: str | None = None

    @property
    def provider(self) -> Provider:
        return PROVIDERS.get(self.provider_name or "", Provider())

    @property
    def embedded(self) -> bool:
        return self.provider_name == "local"

    @property
    def cuts_long_prompts(self) -> bool:
        """Ollama drops what does not fit its context window, and answers as if it had read all."""
        return self.provider_name == "ollama" or urlsplit(self.base_url).port == 11434

    @property
    def label(self) -> str:
        """The name recorded in goldens. Datasets are shared, so it holds no address and no path."""
        name = os.path.basename(self.name) if self.name.lower().endswith(".gguf") else self.name
        return name if self.provider_name in (None, "openai") else f"{self.provider_name}:{name}"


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
    if not name or "://" in name:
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
