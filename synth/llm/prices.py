"""What tokens cost."""

import re
from collections.abc import Iterable

from synth.errors import InputError
from synth.llm.call import Tokens
from synth.llm.endpoints import Endpoint, Price

BATCH_SHARE = 0.5
CACHE_WRITE_FACTOR = 1.25

_AMOUNT = r"\s*\$?(\d{1,9}(?:\.\d*)?|\.\d+)\s*"
_PRICE = re.compile(rf"{_AMOUNT}[/,]{_AMOUNT}(?:[/,]{_AMOUNT})?")


def parse_prices(texts: Iterable[str]) -> dict[str, Price]:
    """From `[MODEL=]IN/OUT[/CACHED]`. One that names no model is under the empty name."""
    prices = {}
    for text in texts:
        model, _, amounts = text.rpartition("=")
        if not (found := _PRICE.fullmatch(amounts)):
            raise InputError(
                f"Cannot read the price {text[:80]!r}. Give USD for a million tokens in and out, as in my-model=0.5/2."
            )
        prices[model.strip()] = Price(float(found[1]), float(found[2]), float(found[3] or found[1]))
    return prices


def price(endpoint: Endpoint | None, tokens: Tokens) -> float | None:
    """In USD, or None if the model has no known price."""
    if not endpoint or (usual := _usual_price(endpoint, tokens)) is None:
        return None
    return usual * BATCH_SHARE if endpoint.batched else usual


def _usual_price(endpoint: Endpoint, tokens: Tokens) -> float | None:
    if given := endpoint.price:
        fresh = tokens.prompt - tokens.cache_read + (CACHE_WRITE_FACTOR - 1) * tokens.cache_write
        return (fresh * given.input + tokens.cache_read * given.cached + tokens.completion * given.output) / 1e6
    if endpoint.provider.free:
        return 0.0
    if not endpoint.provider.priced_as:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.completion,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return float(genai_prices.calc_price(usage, endpoint.name, provider_id=endpoint.provider.priced_as).total_price)
    except (LookupError, ValueError):
        return None
