"""Vectors from an embeddings endpoint, cached text by text and counted like any other call."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.errors import InputError, ProviderError
from synth.llm.cache import cache_key
from synth.llm.call import Completion, Tokens
from synth.llm.client import Model
from synth.llm.prices import price
from synth.llm.responses import tokens_in
from synth.sync import together

# No token is shorter than a byte, so these keep within 8,192 tokens an input and 300,000 a request.
LONGEST_INPUT_BYTES = 8000
REQUEST_BYTES = 250_000
REQUEST_INPUTS = 96

Vector = NDArray[np.float32]


async def embed(model: Model, texts: Sequence[str]) -> Vector:
    """One row for each text. A long text is known by its opening."""
    from synth.llm.http import HttpTransport

    transport = model.transport
    if model.small or not isinstance(transport, HttpTransport):
        raise InputError("An embedder must be a model on an embeddings endpoint, such as text-embedding-3-small.")
    texts = [text.encode(errors="replace")[:LONGEST_INPUT_BYTES].decode(errors="ignore") or " " for text in texts]
    vectors: dict[str, Vector] = {}
    for text in texts:
        if known := await model.shared.recall(cache_key(model.identity, text), counted=False):
            vectors[text] = _decoded(known)

    async def request(batch: list[str]) -> Completion:
        reply, rates = await transport.post("/embeddings", {"model": transport.endpoint.name, "input": batch})
        try:
            by_index = {entry.get("index") or 0: _decoded(entry["embedding"]) for entry in reply["data"]}
            vectors.update({text: by_index[index] for index, text in enumerate(batch)})
            return Completion("", tokens_in(reply), rates=rates)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise ProviderError(f"{model.label} did not answer with one embedding for each text.") from error

    async def fetch(batch: list[str]) -> None:
        size = len("".join(batch).encode())
        await model.caller.complete(
            model.caller.next_name(), lambda: request(batch), size // 4, price(model.endpoint, Tokens(size)) or 0
        )
        for text in batch:
            await model.shared.keep(cache_key(model.identity, text), base64.b64encode(vectors[text].tobytes()).decode())

    await together(map(fetch, _batches([text for text in dict.fromkeys(texts) if text not in vectors])))
    if len({len(vector) for vector in vectors.values()}) > 1:
        raise ProviderError(f"{model.label} gave vectors of different sizes. If it has changed, pass --no-cache.")
    return np.stack([vectors[text] for text in texts])


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        size += len(text.encode())
        if size > REQUEST_BYTES or len(batch) == REQUEST_INPUTS:
            yield batch
            batch, size = [], len(text.encode())
        batch.append(text)
    if batch:
        yield batch


def _decoded(vector: Any) -> Vector:
    return (
        np.frombuffer(base64.b64decode(vector), np.float32) if isinstance(vector, str) else np.array(vector, np.float32)
    )
