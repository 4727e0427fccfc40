"""Link chunks that share a subject, by the rare terms that they share. No pair is scored unless it shares one."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from synth.ingest.terms import FUNCTION_WORDS, stem, words
from synth.model.document import Chunk

# Together they bound the work for one chunk, whatever the size of the corpus.
MOST_CHUNKS_FOR_A_TERM = 200
TERMS_TO_FOLLOW = 40


class Linker(Protocol):
    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        """The chunks most like this one, best first, each with a similarity up to 1."""


class TermIndex:
    def __init__(self, chunks: Sequence[Chunk]) -> None:
        word_ids: defaultdict[str, int] = defaultdict(count().__next__)
        found, counts, sizes = array("i"), array("f"), array("i")
        for chunk in chunks:
            tally = Counter(words(chunk.text))
            found.extend(map(word_ids.__getitem__, tally))
            counts.extend(tally.values())
            sizes.append(len(tally))
        self.ids = word_ids
        self.terms = np.frombuffer(found, np.int32)
        owners = np.repeat(np.arange(len(chunks), dtype=np.int32), sizes)
        self.chunk_starts = np.concatenate([[0], np.cumsum(sizes)])
        self.spread = np.bincount(self.terms, minlength=len(word_ids))
        self.rarity = np.log1p(len(chunks) / np.maximum(self.spread, 1)).astype(np.float32)
        self.rarity[[word_ids[word] for word in FUNCTION_WORDS if word in word_ids]] = 0
        self.weights = (1 + np.log(np.frombuffer(counts, np.float32))) * self.rarity[self.terms]
        lengths = np.sqrt(np.bincount(owners, self.weights**2, len(chunks))).astype(np.float32)
        self.weights /= np.maximum(lengths, 1e-9)[owners]
        by_term = np.argsort(self.terms, kind="stable")
        self.holders, self.holder_weights = owners[by_term], self.weights[by_term]
        self.term_starts = np.concatenate([[0], np.cumsum(self.spread)])

    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        own = slice(self.chunk_starts[index], self.chunk_starts[index + 1])
        terms, weights = self.terms[own], self.weights[own]
        spread = self.spread[terms]
        usable = np.flatnonzero((spread > 1) & (spread <= MOST_CHUNKS_FOR_A_TERM) & (weights > 0))
        usable = usable[np.argsort(-weights[usable], kind="stable")[:TERMS_TO_FOLLOW]]
        spread = spread[usable]
        rows = np.repeat(self.term_starts[terms[usable]] - np.cumsum(spread) + spread, spread) + np.arange(spread.sum())
        others, places = np.unique(self.holders[rows], return_inverse=True)
        scores = np.bincount(places, self.holder_weights[rows] * np.repeat(weights[usable], spread))
        return _best(others, scores, index, most)


class VectorIndex:
    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self.vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def links(self, index: int, most: int) -> list[tuple[int, float]]:
        return _best(np.arange(len(self.vectors)), self.vectors @ self.vectors[index], index, most)


def _best(chunks: NDArray[Any], scores: NDArray[Any], own: int, most: int) -> list[tuple[int, float]]:
    contenders = np.flatnonzero(scores >= np.partition(scores, -most - 1)[-most - 1]) if len(scores) > most else np.arange(len(scores))
    best = contenders[np.argsort(-scores[contenders], kind="stable")[: most + 1]]
    return [link for link in zip(chunks[best].tolist(), scores[best].tolist(), strict=True) if link[0] != own][:most]
