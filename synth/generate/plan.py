"""Decide, from the seed and from what has happened so far, which kind of question to ask about which sentence."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from synth.generate.passage import Passage
from synth.generate.suitability import WELL_SUITED, kinship, suitability
from synth.ingest.corpus import Corpus
from synth.ingest.language import language_of
from synth.model.config import Evolution
from synth.model.golden import Golden
from synth.model.run import Anchor, Outcome, Slot

TRIES_FOR_A_SENTENCE = 3
CHUNKS_TO_COMPARE = 12
DOCUMENTS_TO_COMPARE = 4
WEAKEST_LINK = 0.08

Sentence = tuple[str, int]


class Pick(NamedTuple):
    score: float
    anchors: list[Anchor]


class Planner:
    def __init__(self, corpus: Corpus, weights: Mapping[Evolution, float], seed: int, *, guided: bool) -> None:
        self.guided = guided
        self.corpus = corpus
        self.weights = weights
        self.seed = seed
        self.next_number = 0
        self.held: Counter[str] = Counter()
        self.accepted: Counter[Evolution] = Counter()
        self.rejected: Counter[Evolution] = Counter()
        self.out_of_text: set[Evolution] = set()
        self._asked: defaultdict[Sentence, list[str]] = defaultdict(list)
        self._failures: Counter[Sentence] = Counter()
        self._chunk_uses: Counter[Sentence] = Counter()
        self._document_uses: defaultdict[str, float] = defaultdict(float)
        self._this_round: set[Sentence] = set()
        self._barren: set[tuple[Evolution, int]] = set()
        self._documents: defaultdict[str, list[int]] = defaultdict(list)
        for index, chunk in enumerate(corpus.usable):
            self._documents[chunk.source].append(index)
        self._passage = lru_cache(maxsize=4096)(lambda index: Passage(corpus.usable[index]))
        self.language = lru_cache(maxsize=None)(self._detect_language)

    def passage(self, anchor: Anchor) -> Passage:
        index = self.corpus.index_at(anchor.source, anchor.chunk_start)
        assert index is not None
        return self._passage(index)

    def count_golden(self, golden: Golden) -> None:
        """Take account of a golden in the dataset, so that new questions go elsewhere."""
        self.held[golden.kind] += golden.counts
        if golden.review.status == "stale":
            return
        for source in {evidence.source for evidence in golden.evidence}:
            self._document_uses[source] += 1
        sentences = [(evidence.source, evidence.start) for evidence in golden.evidence if evidence.start is not None]
        for sentence in sentences:
            self._asked[sentence].append(golden.input)
        chunks = [self.corpus.usable[at] for place in sentences if (at := self.corpus.index_at(*place)) is not None]
        self._chunk_uses.update({(chunk.source, chunk.start) for chunk in chunks})

    def count_outcome(self, outcome: Outcome) -> None:
        slot = outcome.slot
        self.next_number = max(self.next_number, slot.number + 1)
        (self.rejected if outcome.rejection else self.accepted)[slot.kind] += 1
        for anchor in slot.anchors:
            sentence = (anchor.source, anchor.start)
            if outcome.rejection:
                self._failures[sentence] += 1
                self._document_uses[anchor.source] += 0.5
                self._chunk_uses[anchor.source, anchor.chunk_start] += 1
            elif outcome.golden and outcome.golden.input not in self._asked[sentence]:
                self._asked[sentence].append(outcome.golden.input)

    def struggling(self, kind: Evolution) -> bool:
        return self.rejected[kind] >= 6 + 4 * self.accepted[kind]

    def hopeless(self, kind: Evolution) -> bool:
        return self.rejected[kind] >= 12 + 6 * self.accepted[kind]

    def plan(self, count: int) -> list[Slot]:
        """Up to `count` slots, none sharing a sentence. No slots means that nothing is left to try."""
        rng = random.Random(f"{self.seed}/{self.next_number}")
        self._this_round.clear()
        kinds, chunk_uses = self.held.copy(), self._chunk_uses.copy()
        queues = {source: self._queue(indexes, chunk_uses, rng) for source, indexes in self._documents.items()}
        documents = [(self._need(source, self._document_uses[source]), rng.random(), source) for source in queues]
        heapq.heapify(documents)
        open_kinds = [kind for kind in self.weights if not self.hopeless(kind)]
        slots: list[Slot] = []
        while open_kinds and len(slots) < count:
            kind = min(open_kinds, key=lambda kind: (self.struggling(kind), (kinds[kind] + 0.5) / self.weights[kind]))
            anchors = self._choose(kind, documents, queues, rng)
            if not anchors:
                open_kinds.remove(kind)
                self.out_of_text.add(kind)
                continue
            kinds[kind] += 1
            self._this_round.update((anchor.source, anchor.start) for anchor in anchors)
            asked = self._asked[anchors[0].source, anchors[0].start][-3:]
            slots.append(Slot(number=self.next_number + len(slots), kind=kind, anchors=anchors, already_asked=asked))
        return slots

    def _need(self, source: str, uses: float) -> float:
        """Lowest goes first: every document once, then in proportion to size."""
        return uses / len(self._documents[source])

    def _queue(self, indexes: list[int], uses: Counter[Sentence], rng: random.Random) -> list[tuple[int, float, int]]:
        chunks = self.corpus.usable
        queue = [(uses.get((chunks[at].source, chunks[at].start), 0), rng.random(), at) for at in indexes]
        heapq.heapify(queue)
        return queue

    def _choose(
        self,
        kind: Evolution,
        documents: list[tuple[float, float, str]],
        queues: dict[str, list[tuple[int, float, int]]],
        rng: random.Random,
    ) -> list[Anchor] | None:
        """The neediest document that suits the kind well, or else the best of the few neediest."""
        tried: list[tuple[float, float, str]] = []
        offers: list[Pick] = []
        while documents and len(offers) < DOCUMENTS_TO_COMPARE:
            every_document_once = offers and tried[-1][0] == 0 < documents[0][0]
            if every_document_once or (offers and offers[-1].score >= WELL_SUITED):
                break
            tried.append(heapq.heappop(documents))
            if pick := self._best_in_document(kind, queues[tried[-1][2]], rng):
                offers.append(pick)
        best = max(offers, key=lambda pick: pick.score, default=None)
        for need, order, source in tried:
            chosen = best is not None and best.anchors[0].source == source
            heapq.heappush(documents, (need + self._need(source, chosen), order, source))
        return best.anchors if best else None

    def _best_in_document(
        self, kind: Evolution, queue: list[tuple[int, float, int]], rng: random.Random
    ) -> Pick | None:
        seen = []
        offers: list[tuple[Pick, int]] = []
        while queue and len(offers) < CHUNKS_TO_COMPARE:
            seen.append(heapq.heappop(queue))
            uses, _, index = seen[-1]
            if pick := self._best_in_chunk(kind, index):
                offers.append((Pick(pick.score - uses * 0.7 + rng.random() * 0.5, pick.anchors), index))
        best, chosen = max(offers, key=lambda offer: offer[0].score, default=(None, None))
        for uses, _, index in seen:
            heapq.heappush(queue, (uses + (index == chosen), rng.random(), index))
        return best

    def _best_in_chunk(self, kind: Evolution, index: int) -> Pick | None:
        if (kind, index) in self._barren:
            return None
        picks = list(self._picks(kind, index))
        if not picks:
            self._barren.add((kind, index))
        free = (pick for pick in picks if self._this_round.isdisjoint((at.source, at.start) for at in pick.anchors))
        return max(free, key=lambda pick: pick.score, default=None)

    def _picks(self, kind: Evolution, index: int) -> Iterator[Pick]:
        own = list(self._open_sentences(kind, index))
        passage = self._passage(index)
        if kind is not Evolution.MULTICONTEXT:
            yield from (Pick(score, [_anchor(passage, at)]) for score, at in own)
            return
        for other_index, similarity in self.corpus.partners(index) if own else []:
            if similarity < WEAKEST_LINK:
                continue
            other = self._passage(other_index)
            for other_score, other_at in self._open_sentences(kind, other_index):
                for score, at in own:
                    if (bond := kinship(passage, at, other, other_at)) is not None:
                        joint = min(score, other_score) + bond + min(similarity, 0.4)
                        yield Pick(joint, [_anchor(passage, at), _anchor(other, other_at)])

    def _open_sentences(self, kind: Evolution, index: int) -> Iterable[tuple[float, int]]:
        passage = self._passage(index)
        for at, start in enumerate(passage.starts):
            sentence = (passage.chunk.source, start)
            failures = self._failures[sentence]
            # Asked about the same sentence again, a small model asks the same again.
            used_up = failures >= TRIES_FOR_A_SENTENCE or (self.guided and self._asked.get(sentence))
            if used_up:
                continue
            if (score := suitability(passage, at, kind, guided=self.guided)) is not None:
                yield score - 1.5 * (failures + len(self._asked.get(sentence, ()))), at

    def _detect_language(self, source: str) -> str:
        return language_of([self.corpus.usable[index] for index in self._documents[source]])


def _anchor(passage: Passage, index: int) -> Anchor:
    return Anchor(source=passage.chunk.source, chunk_start=passage.chunk.start, start=passage.starts[index])
