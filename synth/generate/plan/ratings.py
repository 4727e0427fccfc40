"""How sentences suit each kind, alone and in pairs. Worked out once, and kept as bare numbers to spare memory."""

import math
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache

from synth.generate.candidate import Fact
from synth.generate.passage import Passage
from synth.generate.plan.suitability import are_comparable, kinship, suitability
from synth.ingest.corpus import Corpus

PASSAGES_KEPT = 4096
BOND_SCALE = 1000
NO_BOND = -(2**15)
UNRATED = math.inf


class Ratings:
    def __init__(self, corpus: Corpus, *, guided: bool) -> None:
        self.guided = guided
        self.passage = lru_cache(PASSAGES_KEPT)(lambda index: Passage(corpus.usable[index]))
        self.bonds = cache(self._bonds)
        # The sentences of every chunk seen so far, end to end.
        self._rows: dict[int, slice] = {}
        self._starts = array("i")
        self._scores: dict[str, array[float]] = {}

    def sentences(self, kind: str, index: int) -> tuple[Sequence[int], Sequence[float]]:
        """Where each sentence of a chunk starts, and its score, which is NaN if the kind cannot be made from it."""
        if kind not in self._scores:
            self._scores[kind] = array("d", [UNRATED]) * len(self._starts)
        if is_new := index not in self._rows:
            starts = self.passage(index).starts
            self._rows[index] = slice(len(self._starts), len(self._starts) + len(starts))
            self._starts.extend(starts)
            for scores in self._scores.values():
                scores.extend([UNRATED] * len(starts))
        row = self._rows[index]
        if UNRATED in self._scores[kind][row]:
            # A chunk that a second kind looks at is likely to be seen by all, so it is read only this once more.
            for each in [kind] if is_new else self._scores:
                if UNRATED in self._scores[each][row]:
                    self._scores[each][row] = self._rated(self.passage(index), each)
        return self._starts[row], self._scores[kind][row]

    def _rated(self, passage: Passage, kind: str) -> "array[float]":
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
