"""Link chunks that share a subject, by the rare terms that they share. No pair is scored unless it shares one."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, filterfalse, pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from synth.ingest.terms import FUNCTION_WORDS, words
from synth.model.document import Chunk

# Together they bound the work for one chunk, whatever the size of the corpus.
MOST_CHUNKS_FOR_A_TERM = 200
TERMS_TO_FOLLOW = 60


class Linker(Protocol):
    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        """The chunks most like this one, best first, each with a similarity up to 1."""


class TermIndex:
    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.terms, self.weights, sizes = _numbered_terms(chunks)
        owners = np.repeat(np.arange(len(chunks), dtype=np.int32), sizes)
        self.chunk_starts = np.concatenate([[0], np.cumsum(sizes)])
        self.spread = np.bincount(self.terms)
        self.weights *= np.log1p(len(chunks) / self.spread).astype(np.float32)[self.terms]
        for start, end in pairwise(self.chunk_starts):
            self.weights[start:end] /= np.linalg.norm(self.weights[start:end])
        self.spread[(self.spread < 2) | (self.spread > MOST_CHUNKS_FOR_A_TERM)] = 0
        linking = np.flatnonzero((self.spread > 0)[self.terms])
        by_term = linking[np.argsort(self.terms[linking], kind="stable")]
        self.holders, self.holder_weights = owners[by_term], self.weights[by_term]
        self.term_starts = np.concatenate([[0], np.cumsum(self.spread)])

    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        own = slice(self.chunk_starts[index], self.chunk_starts[index + 1])
        terms, weights = self.terms[own], self.weights[own]
        spread = self.spread[terms]
        usable = np.flatnonzero(spread)
        usable = usable[np.argsort(-weights[usable], kind="stable")[:TERMS_TO_FOLLOW]]
        spread = spread[usable]
        rows = np.repeat(self.term_starts[terms[usable]] - np.cumsum(spread) + spread, spread) + np.arange(spread.sum())
        others, places = np.unique(self.holders[rows], return_inverse=True)
        scores = np.bincount(places, self.holder_weights[rows] * np.repeat(weights[usable], spread))
        return _best(others, scores, index, most)


def _numbered_terms(chunks: Sequence[Chunk]) -> tuple[NDArray[np.int32], NDArray[np.float32], list[int]]:
    """Every chunk's terms and weights, end to end, and how many each chunk has."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    terms, counts, sizes = array("i"), array("f"), []
    for chunk in chunks:
        own = Counter(filterfalse(FUNCTION_WORDS.__contains__, words(chunk.text)))
        terms.extend(map(numbers.__getitem__, own))
        counts.extend(own.values())
        sizes.append(len(own))
    return np.frombuffer(terms, np.int32), 1 + np.log(np.frombuffer(counts, np.float32)), sizes


class VectorIndex:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self.vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        return _best(np.arange(len(self.vectors)), self.vectors @ self.vectors[index], index, most)


def _best(chunks: NDArray[Any], scores: NDArray[Any], own: int, most: int) -> list[tuple[int, float]]:
    contenders = (
        np.flatnonzero(scores >= np.partition(scores, -most - 1)[-most - 1])
        if len(scores) > most
        else np.arange(len(scores))
    )
    best = contenders[np.argsort(-scores[contenders], kind="stable")[: most + 1]]
    return [link for link in zip(chunks[best].tolist(), scores[best].tolist(), strict=True) if link[0] != own][:most]
