"""The best that one chunk offers for a kind of question: a sentence, or two that belong together."""

import math
from collections.abc import Container
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from synth.generate.candidate import Fact
from synth.generate.plan.coverage import Coverage, Sentence
from synth.generate.plan.ratings import BOND_SCALE, NO_BOND, Ratings
from synth.model.config import Evolution
from synth.model.run import Anchor

TRIES_FOR_A_SENTENCE = 3
MOST_SENTENCES_TO_PAIR = 16
# In place of a link's similarity. Two chunks are preferred to one, since they ask more of a retriever.
_SAME_CHUNK = -1.5

# A sentence that may be asked about: its score, its place in its chunk, and its offset in its source.
_Open = tuple[float, int, int]
# A chunk, and the offset of one of its sentences.
Spot = tuple[int, int]


class Offer(NamedTuple):
    score: float
    spots: tuple[Spot, ...]
    origin: Spot | None = None


class Offers:
    def __init__(self, coverage: Coverage, *, guided: bool) -> None:
        self.coverage = coverage
        self.corpus = coverage.corpus
        self.guided = guided
        self.ratings = Ratings(self.corpus, guided=guided)

    def fact(self, anchor: Anchor) -> Fact:
        passage = self.ratings.passage(self.corpus.index_of(anchor.source, anchor.chunk_start))
        return Fact(passage, passage.starts.index(anchor.start))

    def anchor(self, spot: Spot) -> Anchor:
        chunk = self.corpus.usable[spot[0]]
        return Anchor(source=chunk.source, chunk_start=chunk.start, start=spot[1])

    def best(self, kind: str, index: int, taken: Container[Sentence]) -> Offer | None:
        own = self._open(kind, index)
        if kind in (Evolution.IN_BREADTH, Evolution.MULTICONTEXT):
            return self._best_pair(kind, index, own, taken)
        single = None
        if free := self._free(index, own, taken):
            _, score, start = max(free, key=lambda each: each[1])
            single = Offer(score, ((index, start),))
        if kind != Evolution.COMPARATIVE:
            return single
        pair = self._best_pair(kind, index, own, taken)
        # A capable writer finds the other side in the passage.
        if single and not self.guided and (not pair or single.score - 1 > pair.score):
            return single._replace(score=single.score - 1)
        return pair

    def _best_pair(self, kind: str, index: int, own: list[_Open], taken: Container[Sentence]) -> Offer | None:
        widens, compares = kind == Evolution.IN_BREADTH, kind == Evolution.COMPARATIVE
        own = _best(own)
        if not (free := self._free(index, own, taken)):
            return None
        links = [link for link in self.corpus.partners(index) if link[1] >= self.corpus.weakest_link]
        best, best_score = None, -math.inf
        for other_index, similarity in links + [(index, _SAME_CHUNK)] * (widens or compares):
            others = _best(self._open(Evolution.DIRECT if widens else kind, other_index))
            bonds = self.ratings.bonds(index, _places(own), other_index, _places(others), compares)
            closeness = min(similarity, 0.4)
            for row, other_score, other_start in self._free(other_index, others, () if widens else taken):
                for column, score, start in free:
                    if (scaled := bonds[row * len(own) + column]) == NO_BOND:
                        continue
                    bond = scaled / BOND_SCALE + closeness
                    # Of a widened question, only the sentence that it ends on must be a good one to ask about.
                    total = score + bond / 3 if widens else min(score, other_score) + bond + compares
                    if total > best_score:
                        best, best_score = ((index, start), (other_index, other_start)), total
        return best and (Offer(best_score, best[:1], best[1]) if widens else Offer(best_score, best))

    def _open(self, kind: str, index: int) -> list[_Open]:
        source, coverage = self.corpus.usable[index].source, self.coverage
        starts, scores = self.ratings.sentences(kind, index)
        found = []
        for at, start in enumerate(starts):
            sentence = (source, start)
            failures, asked = coverage.failures.get(sentence, 0), len(coverage.asked.get(sentence, ()))
            # Asked about the same sentence again, a small model asks the same again.
            # Only a direct question leaves it the freedom to do better at a second try.
            would_repeat = asked or (failures and kind != Evolution.DIRECT and (kind, sentence) in coverage.failed_as)
            used_up = failures >= TRIES_FOR_A_SENTENCE or (self.guided and would_repeat)
            if not used_up and not math.isnan(scores[at]):
                found.append((scores[at] - 1.5 * (failures + asked), at, start))
        return found

    def _free(self, index: int, sentences: list[_Open], taken: Container[Sentence]) -> list[tuple[int, float, int]]:
        """Of those not taken: the place in `sentences`, the score and the offset."""
        source = self.corpus.usable[index].source
        return [(n, score, start) for n, (score, _, start) in enumerate(sentences) if (source, start) not in taken]


def _best(sentences: list[_Open]) -> list[_Open]:
    if len(sentences) <= MOST_SENTENCES_TO_PAIR:
        return sentences
    return sorted(nlargest(MOST_SENTENCES_TO_PAIR, sentences, key=lambda each: each[0]), key=lambda each: each[1])


def _places(sentences: list[_Open]) -> tuple[int, ...]:
    return _one_copy(tuple([at for _, at, _ in sentences]))


@lru_cache(1024)
def _one_copy(places: tuple[int, ...]) -> tuple[int, ...]:
    """These are kept as keys, and most are alike."""
    return places
