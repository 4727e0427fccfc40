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
GROUPS_TO_SEARCH = 40
# A place that has failed this often loses its turn at the front.
MISSES_TO_STAY_FIRST = 2
# A bare section is not worth a question about a sentence that suits less than this.
WORTH_ASKING = 0.5


class Placer:
    def __init__(self, corpus: Corpus, *, guided: bool) -> None:
        self.corpus = corpus
        self.coverage = Coverage(corpus)
        self.offers = Offers(self.coverage, guided=guided)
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
    """Slots placed one after another, each counted as if it had already given a golden.

    Each kind has its own queues of groups and chunks, so that what has nothing left for it is not looked at again.
    An entry that a slot of another kind has made out of date is put right when it comes to the front.
    """

    def __init__(self, placer: Placer, rng: random.Random) -> None:
        self.placer, self.coverage, self.rng = placer, placer.coverage, rng
        coverage = placer.coverage
        self._taken: set[Sentence] = set()
        self._goldens = coverage.group_goldens.copy()
        self._bare: dict[str, set[Section]] = {}
        self._uses = coverage.chunk_uses.copy()
        self._chunks: dict[tuple[str, str], list[tuple[bool, int, float, int]]] = {}
        for group, indexes in placer.groups.items():
            self._bare[group] = {
                section
                for section in map(coverage.section_of, indexes)
                if section not in coverage.section_goldens and coverage.section_misses[section] < MISSES_TO_STAY_FIRST
            }
        needs = sorted(self._need(group, rng.random()) for group in placer.groups)
        self._groups: defaultdict[str, list[_Need]] = defaultdict(needs.copy)

    def place(self, slot: Slot) -> bool:
        """In the neediest group that suits its kind well, or else in the best of the few neediest."""
        queue = self._groups[slot.kind]
        tried: list[_Need] = []
        picks: dict[str, _Pick] = {}
        while queue and len(picks) < (GROUPS_TO_SEARCH if self._are_futile(picks) else GROUPS_TO_COMPARE):
            if (need := self._need(queue[0].group, queue[0].chance)) != queue[0]:
                heapq.heapreplace(queue, need)
                continue
            best = max(picks.values(), default=None, key=_rank)
            next_is_better_off = best and not self._are_futile(picks) and tried[-1][:2] < need[:2]
            if next_is_better_off or (best and best.score >= WELL_SUITED and self._is_its_best(best, tried[-1])):
                break
            heapq.heappop(queue)
            has_room = self._goldens[need.group] < self.placer.corpus.quota(need.group)
            if has_room and (pick := self._best_in_group(slot.kind, need.group)):
                picks[need.group] = pick
                tried.append(need)
        if picks:
            self._take(slot, *max(picks.items(), key=lambda pair: _rank(pair[1])))
        for need in tried:
            heapq.heappush(queue, self._need(need.group, need.chance))
        return bool(picks)

    def _are_futile(self, picks: dict[str, _Pick]) -> bool:
        """A small model would only waste its time on a poor sentence, however needy the group."""
        return self.placer.offers.guided and all(pick.score < WORTH_ASKING for pick in picks.values())

    @staticmethod
    def _is_its_best(pick: _Pick, need: _Need) -> bool:
        return pick.opens_a_section or need.is_covered

    def _need(self, group: str, chance: float) -> _Need:
        goldens, misses = self._goldens[group], self.coverage.group_misses[group]
        load = (goldens + misses / 2) / self.placer.corpus.share(len(self.placer.groups[group]))
        return _Need(goldens > 0 or misses >= MISSES_TO_STAY_FIRST, not self._bare[group], load, chance, group)

    def _entry(self, index: int) -> tuple[bool, int, float, int]:
        return not self._is_bare(index), self._uses[index], self.rng.random(), index

    def _is_bare(self, index: int) -> bool:
        section = self.coverage.section_of(index)
        return section in self._bare[section[0]]

    def _take(self, slot: Slot, group: str, pick: _Pick) -> None:
        anchor, origin = self.placer.offers.anchor, pick.offer.origin
        slot.anchors, slot.origin = list(map(anchor, pick.offer.spots)), anchor(origin) if origin else None
        first = slot.anchors[0]
        slot.already_asked = self.coverage.asked.get((first.source, first.start), [])[-3:]
        self._taken.update((each.source, each.start) for each in slot.anchors)
        self._goldens[group] += 1
        self._uses[pick.chunk] += 1
        if pick.opens_a_section:
            self._bare[group].remove(self.coverage.section_of(pick.chunk))
        else:  # what is left bare has nothing to ask about, and must not keep the group at the front
            self._bare[group].clear()

    def _best_in_group(self, kind: str, group: str) -> _Pick | None:
        if (queue := self._chunks.get((kind, group))) is None:
            queue = self._chunks[kind, group] = sorted(map(self._entry, self.placer.groups[group]))
        picks: list[_Pick] = []
        while queue and len(picks) < CHUNKS_TO_COMPARE:
            was_covered, uses, _, index = heapq.heappop(queue)
            if uses != self._uses[index] or (not was_covered and not self._is_bare(index)):
                heapq.heappush(queue, self._entry(index))
            elif offer := self.placer.offers.best(kind, index, self._taken):
                score = offer.score - uses * 0.7 + self.rng.random() * 0.5
                picks.append(_Pick(not was_covered and offer.score >= WORTH_ASKING, score, offer, index))
        for pick in picks:
            heapq.heappush(queue, self._entry(pick.chunk))
        return max(picks, key=_rank, default=None)


def _rank(pick: _Pick) -> tuple[bool, float]:
    return pick.opens_a_section, pick.score
