"""What one chunk offers for a kind of question: a sentence, or two that belong together."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from synth.generate.candidate import Fact
from synth.generate.passage import Passage
from synth.generate.plan.coverage import Coverage
from synth.generate.plan.suitability import are_comparable, kinship, suitability
from synth.model.config import Evolution
from synth.model.run import Anchor

TRIES_FOR_A_SENTENCE = 3
MOST_SENTENCES_TO_PAIR = 16
# In place of a link's similarity. Two chunks are preferred to one, since they ask more of a retriever.
_SAME_CHUNK = -1.5


class Offer(NamedTuple):
    score: float
    anchors: list[Anchor]
    origin: Anchor | None = None


class Offers:
    def __init__(self, coverage: Coverage, *, guided: bool) -> None:
        self.coverage = coverage
        self.corpus = corpus = coverage.corpus
        self.guided = guided
        self.passage = lru_cache(maxsize=4096)(lambda index: Passage(corpus.usable[index]))

    def fact(self, anchor: Anchor) -> Fact:
        passage = self.passage(self.corpus.index_of(anchor.source, anchor.chunk_start))
        return Fact(passage, passage.starts.index(anchor.start))

    def of(self, kind: str, index: int) -> Iterator[Offer]:
        own = self._open_facts(kind, index)
        if kind == Evolution.IN_BREADTH:
            pairs = self._pairs(own, Evolution.DIRECT, index, same_chunk=True)
            # Only the sentence that it ends on must be a good one to ask about.
            yield from (Offer(score + bond / 3, [_anchor(to)], _anchor(start)) for score, _, bond, to, start in pairs)
        elif kind in (Evolution.MULTICONTEXT, Evolution.COMPARATIVE):
            compares = kind == Evolution.COMPARATIVE
            for score, other_score, bond, fact, other in self._pairs(own, kind, index, same_chunk=compares):
                if not compares or are_comparable(fact.text, other.text):
                    yield Offer(min(score, other_score) + bond + compares, [_anchor(fact), _anchor(other)])
            if compares and not self.guided:  # a capable writer finds the other side in the passage
                yield from (Offer(score - 1, [_anchor(fact)]) for score, fact in own)
        else:
            yield from (Offer(score, [_anchor(fact)]) for score, fact in own)

    def _pairs(
        self, own: list[tuple[float, Fact]], kind: str, index: int, *, same_chunk: bool
    ) -> Iterator[tuple[float, float, float, Fact, Fact]]:
        """Each sentence's score, how well the two go together, and the two."""
        own = _best(own)
        links = [link for link in self.corpus.partners(index) if link[1] >= self.corpus.weakest_link] if own else []
        for other_index, similarity in links + [(index, _SAME_CHUNK)] * same_chunk:
            for other_score, other in _best(self._open_facts(kind, other_index)):
                for score, fact in own:
                    if (bond := kinship(fact, other)) is not None:
                        yield score, other_score, bond + min(similarity, 0.4), fact, other

    def _open_facts(self, kind: str, index: int) -> list[tuple[float, Fact]]:
        passage = self.passage(index)
        facts = []
        for at, start in enumerate(passage.starts):
            sentence = (passage.chunk.source, start)
            failures, asked = self.coverage.failures[sentence], len(self.coverage.asked.get(sentence, ()))
            # Asked about the same sentence again, a small model asks the same again.
            used_up = failures >= TRIES_FOR_A_SENTENCE or (self.guided and asked)
            if not used_up and (score := suitability(passage, at, kind, guided=self.guided)) is not None:
                facts.append((score - 1.5 * (failures + asked), Fact(passage, at)))
        return facts


def _best(facts: list[tuple[float, Fact]]) -> list[tuple[float, Fact]]:
    if len(facts) <= MOST_SENTENCES_TO_PAIR:
        return facts
    return nlargest(MOST_SENTENCES_TO_PAIR, facts, key=lambda scored: scored[0])


def _anchor(fact: Fact) -> Anchor:
    chunk = fact.passage.chunk
    return Anchor(source=chunk.source, chunk_start=chunk.start, start=fact.passage.starts[fact.at])
