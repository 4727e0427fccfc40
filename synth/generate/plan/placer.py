"""Where the next question goes: first to documents with no golden, then to sections with none, then by size."""

import heapq
import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from synth.generate.plan.coverage import Coverage, Section, Sentence
from synth.generate.plan.offers import Offer, Offers
from synth.generate.plan.suitability import WELL_SUITED
from synth.ingest.corpus import Corpus
from synth.ingest.language import language_of
from synth.model.run import Anchor, Slot

CHUNKS_TO_COMPARE = 12
GROUPS_TO_COMPARE = 4
# A place that has failed this often loses its turn at the front.
MISSES_TO_STAY_FIRST = 2
# A bare section is not worth a question about a sentence that suits less than this.
WORTH_ASKING = 0.5


class Placer:
    def __init__(self, corpus: Corpus, *, guided: bool) -> None:
        self.corpus = corpus
        self.coverage = Coverage(corpus)
        self.offers = Offers(self.coverage, guided=guided)
        self.barren: set[tuple[str, int]] = set()
        self.groups: defaultdict[str, list[int]] = defaultdict(list)
        for index in range(len(corpus.usable)):
            self.groups[corpus.group_of(index)].append(index)
        self._language = cache(self._detect_language)

    def new_round(self, rng: random.Random) -> "Round":
        return Round(self, rng)

    def language(self, anchor: Anchor) -> str:
        return self._language(self.corpus.group_of(self.corpus.index_of(anchor.source, anchor.chunk_start)))

    def _detect_language(self, group: str) -> str:
        return language_of([self.corpus.usable[index] for index in self.groups[group]])


class _Need(NamedTuple):
    """A group's place in the queue. Lowest goes first."""

    has_golden: bool
    is_covered: bool
    load: float
    chance: float
    group: str


class _Pick(NamedTuple):
    opens_a_section: bool
    score: float
    offer: Offer
    chunk: int


class Round:
    """Slots placed one after another, each counted as if it had already given a golden."""

    def __init__(self, placer: Placer, rng: random.Random) -> None:
        self.placer, self.coverage, self.rng = placer, placer.coverage, rng
        coverage = placer.coverage
        self._taken: set[Sentence] = set()
        self._goldens = coverage.group_goldens.copy()
        self._bare: dict[str, set[Section]] = {}
        self._chunks: dict[str, list[tuple[bool, int, float, int]]] = {}
        for group, indexes in placer.groups.items():
            self._bare[group] = {
                section
                for section in map(coverage.section_of, indexes)
                if section not in coverage.section_goldens and coverage.section_misses[section] < MISSES_TO_STAY_FIRST
            }
            self._chunks[group] = sorted(self._entry(index, coverage.chunk_uses[index]) for index in indexes)
        self._queue = sorted(self._need(group, rng.random()) for group in placer.groups)

    def place(self, slot: Slot) -> bool:
        """In the neediest group that suits its kind well, or else in the best of the few neediest."""
        tried: list[_Need] = []
        picks: dict[str, _Pick] = {}
        while self._queue and len(picks) < GROUPS_TO_COMPARE:
            best = max(picks.values(), default=None, key=_rank)
            next_is_better_off = best and tried[-1][:2] < self._queue[0][:2]
            if next_is_better_off or (best and best.score >= WELL_SUITED and self._is_its_best(best, tried[-1])):
                break
            tried.append(need := heapq.heappop(self._queue))
            has_room = self._goldens[need.group] < self.placer.corpus.quota(need.group)
            if has_room and (pick := self._best_in_group(slot.kind, need.group)):
                picks[need.group] = pick
        if picks:
            self._take(slot, *max(picks.items(), key=lambda pair: _rank(pair[1])))
        for need in tried:
            heapq.heappush(self._queue, self._need(need.group, need.chance))
        return bool(picks)

    @staticmethod
    def _is_its_best(pick: _Pick, need: _Need) -> bool:
        return pick.opens_a_section or need.is_covered

    def _need(self, group: str, chance: float) -> _Need:
        goldens, misses = self._goldens[group], self.coverage.group_misses[group]
        load = (goldens + misses / 2) / self.placer.corpus.share(len(self.placer.groups[group]))
        return _Need(goldens > 0 or misses >= MISSES_TO_STAY_FIRST, not self._bare[group], load, chance, group)

    def _entry(self, index: int, uses: int) -> tuple[bool, int, float, int]:
        return not self._is_bare(index), uses, self.rng.random(), index

    def _is_bare(self, index: int) -> bool:
        section = self.coverage.section_of(index)
        return section in self._bare[section[0]]

    def _take(self, slot: Slot, group: str, pick: _Pick) -> None:
        slot.anchors, slot.origin = pick.offer.anchors, pick.offer.origin
        first = slot.anchors[0]
        slot.already_asked = self.coverage.asked.get((first.source, first.start), [])[-3:]
        self._taken.update((anchor.source, anchor.start) for anchor in slot.anchors)
        self._goldens[group] += 1
        if pick.opens_a_section:
            self._bare[group].remove(self.coverage.section_of(pick.chunk))
        else:  # what is left bare has nothing to ask about, and must not keep the group at the front
            self._bare[group].clear()

    def _best_in_group(self, kind: str, group: str) -> _Pick | None:
        queue = self._chunks[group]
        seen: list[tuple[int, int]] = []
        picks: list[_Pick] = []
        while queue and len(picks) < CHUNKS_TO_COMPARE:
            was_covered, uses, _, index = heapq.heappop(queue)
            if not was_covered and not self._is_bare(index):
                heapq.heappush(queue, self._entry(index, uses))
                continue
            seen.append((index, uses))
            if offer := self._best_in_chunk(kind, index):
                score = offer.score - uses * 0.7 + self.rng.random() * 0.5
                picks.append(_Pick(not was_covered and offer.score >= WORTH_ASKING, score, offer, index))
        best = max(picks, key=_rank, default=None)
        for index, uses in seen:
            heapq.heappush(queue, self._entry(index, uses + (best is not None and index == best.chunk)))
        return best

    def _best_in_chunk(self, kind: str, index: int) -> Offer | None:
        if (kind, index) in self.placer.barren:
            return None
        offers = list(self.placer.offers.of(kind, index))
        if not offers:
            self.placer.barren.add((kind, index))
        free = (each for each in offers if self._taken.isdisjoint((at.source, at.start) for at in each.anchors))
        return max(free, key=lambda offer: offer.score, default=None)


def _rank(pick: _Pick) -> tuple[bool, float]:
    return pick.opens_a_section, pick.score
