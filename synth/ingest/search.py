"""Keyword search over chunks, by BM25."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from synth.ingest.terms import stems
from synth.model.document import Chunk


class Search:
    def __init__(self, chunks: Sequence[Chunk]) -> None:
        import bm25s

        self.chunks = chunks
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        numbered = [[numbers[term] for term in stems(f"{chunk.topic} {chunk.text}")] for chunk in chunks]
        self._numbers = dict(numbers)
        self._index = bm25s.BM25()
        if numbers:
            self._index.index((numbered, dict(numbers)), show_progress=False)

    def best(self, query: str, most: int) -> list[Chunk]:
        """Best first, and only those that share a term with the query."""
        known = [self._numbers[term] for term in dict.fromkeys(stems(query)) if term in self._numbers]
        if not known:
            return []
        scores = self._index.get_scores_from_ids(known)
        matching = np.flatnonzero(scores)
        return [self.chunks[at] for at in matching[np.argsort(-scores[matching], kind="stable")[:most]]]
