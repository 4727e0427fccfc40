"""How sentences suit each kind, alone and in pairs. Worked out once, and kept as bare numbers to spare memory."""

import math
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from synth.generate.candidate import Fact
from synth.generate.passage import Passage
from synth.generate.plan.suitability import are_comparable, kinship, suitability
from synth.ingest.corpus import Corpus

PASSAGES_KEPT = 4096
BOND_SCALE = 1000
NO_BOND = -(2**15)


class Ratings:
    def __init__(self, corpus: Corpus, *, guided: bool) -> None:
        self.guided = guided
        self.passage = lru_cache(PASSAGES_KEPT)(lambda index: Passage(corpus.usable[index]))
        self.bonds = cache(self._bonds)
        self._starts: dict[int, Sequence[int]] = {}
        self._scores: defaultdict[str, list[Sequence[float] | None]] = defaultdict(lambda: [None] * len(corpus.usable))

    def sentences(self, kind: str, index: int) -> tuple[Sequence[int], Sequence[float]]:
        """Where each sentence of a chunk starts, and its score, which is NaN if the kind cannot be made from it."""
        if self._scores[kind][index] is None:
            passage = self.passage(index)
            # A chunk that a second kind looks at is likely to be seen by all, so it is read only this once more.
            for each in self._scores if index in self._starts else [kind]:
                if self._scores[each][index] is None:
                    self._scores[each][index] = self._score(passage, each)
            self._starts[index] = array("i", passage.starts)
        return self._starts[index], self._scores[kind][index] or ()

    def _score(self, passage: Passage, kind: str) -> Sequence[float]:
        scores = (suitability(passage, at, kind, guided=self.guided) for at in range(len(passage.starts)))
        return array("d", (math.nan if score is None else score for score in scores))

    def _bonds(
        self, index: int, ats: tuple[int, ...], other_index: int, other_ats: tuple[int, ...], compares: bool
    ) -> Sequence[int]:
        """A row for each of the other chunk's sentences: its kinship with each of this one's, times `BOND_SCALE`."""
        passage, other_passage = self.passage(index), self.passage(other_index)
        facts, others = [Fact(passage, at) for at in ats], [Fact(other_passage, at) for at in other_ats]
        return array("h", [_bond(fact, other, compares) for other in others for fact in facts])


def _bond(fact: Fact, other: Fact, compares: bool) -> int:
    bond = kinship(fact, other)
    if bond is None or (compares and not are_comparable(fact.text, other.text)):
        return NO_BOND
    return round(bond * BOND_SCALE)
