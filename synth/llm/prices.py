"""What tokens cost."""

from synth.llm.call import Tokens
from synth.llm.endpoints import Endpoint


def price(endpoint: Endpoint | None, tokens: Tokens) -> float | None:
    """In USD, or None if the model has no known price."""
    if endpoint and endpoint.provider.free:
        return 0.0
    if not endpoint or not endpoint.provider.priced_as:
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
