"""Models cite loosely. Settle which sentences an answer rests on; the critic then sees those alone."""

from collections.abc import Collection, Sequence
from functools import partial

from synth.generate.candidate import Candidate
from synth.generate.passage import Passage
from synth.ingest.terms import terms


def settle_evidence(candidate: Candidate, cited: Sequence[set[int]], *, trusted: bool) -> list[list[int]]:
    """Add sentences that the answer plainly draws on. Of citations that are not `trusted`, keep only the best."""
    backing = _Backing(candidate.passages, candidate.question, candidate.answer)
    for place, (passage, indexes) in enumerate(zip(candidate.passages, cited, strict=True)):
        focus = candidate.focus(passage)
        if trusted or candidate.translated or not indexes:
            backing.keep(place, indexes)
        elif len(focus) > 1:
            backing.keep(place, focus)
        else:
            backing.keep(place, [max([*focus, *sorted(indexes)], key=partial(backing.fit, place))])
    return backing.completed()


def likely_evidence(passages: Sequence[Passage], question: str, answer: str) -> list[list[int]]:
    """In each passage, the sentences that a golden with no citations seems to rest on, going by its words."""
    backing = _Backing(passages, question, answer)
    if backing.places:
        place, index = max(backing.places, key=lambda at: backing.fit(*at))
        backing.keep(place, [index])
    return backing.completed()


class _Backing:
    def __init__(self, passages: Sequence[Passage], question: str, answer: str) -> None:
        self.passages = passages
        self.asked = terms(question)
        self.unbacked = terms(answer).difference(self.asked, *(passage.topic_terms for passage in passages))
        self.kept: list[set[int]] = [set() for _ in passages]
        self.places = [(place, at) for place, passage in enumerate(passages) for at in range(len(passage.sentences))]

    def fit(self, place: int, index: int) -> int:
        sentence = self.passages[place].terms[index]
        return len(sentence & self.asked) + 2 * len(sentence & self.unbacked)

    def keep(self, place: int, indexes: Collection[int]) -> None:
        passage = self.passages[place]
        self.kept[place].update(indexes)
        self.unbacked.difference_update(*(passage.terms[each] for each in passage.with_lead_ins(indexes)))

    def completed(self) -> list[list[int]]:
        while any(self.kept):
            place, index = max(self.places, key=lambda at: self._worth(*at))
            if self._worth(place, index) < 2:
                break
            self.keep(place, [index])
        return [passage.with_lead_ins(kept) for passage, kept in zip(self.passages, self.kept, strict=True)]

    def _worth(self, place: int, index: int) -> int:
        """One shared word may be chance; the whole of a short list item is not."""
        sentence = self.passages[place].terms[index]
        shared = sentence & self.unbacked
        return len(shared) + (bool(shared) and shared == sentence)
