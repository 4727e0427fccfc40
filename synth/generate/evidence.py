"""Models cite loosely. Settle which sentences an answer rests on; the critic then sees those alone."""

from collections.abc import Sequence
from functools import partial

from synth.generate.candidate import Candidate
from synth.generate.passage import Passage
from synth.ingest.terms import terms


def settle_evidence(candidate: Candidate, cited: Sequence[set[int]], *, trusted: bool) -> list[list[int]]:
    """Add sentences that the answer plainly draws on. Of citations that are not `trusted`, keep only the best."""
    passages = candidate.passages
    asked = terms(candidate.question)
    unbacked = terms(candidate.answer).difference(asked, *(passage.topic_terms for passage in passages))
    kept: list[set[int]] = [set() for _ in passages]

    def keep(place: int, index: int) -> None:
        kept[place].add(index)
        unbacked.difference_update(*(passages[place].terms[each] for each in passages[place].with_lead_ins([index])))

    for place, (passage, indexes) in enumerate(zip(passages, cited, strict=True)):
        if trusted or candidate.translated:
            for index in indexes:
                keep(place, index)
        elif indexes:
            focus = candidate.focus[place]
            keep(place, max([focus, *sorted(indexes)], key=partial(_overlap, passage, asked, unbacked)))
    places = [(place, index) for place, passage in enumerate(passages) for index in range(len(passage.sentences))]
    while any(kept):
        place, index = max(places, key=lambda at: _worth(passages[at[0]].terms[at[1]], unbacked))
        if _worth(passages[place].terms[index], unbacked) < 2:
            break
        keep(place, index)
    return [passage.with_lead_ins(indexes) for passage, indexes in zip(passages, kept, strict=True)]


def _overlap(passage: Passage, asked: set[str], said: set[str], index: int) -> int:
    return len(passage.terms[index] & asked) + 2 * len(passage.terms[index] & said)


def _worth(sentence: set[str], unbacked: set[str]) -> int:
    """One shared word may be chance; the whole of a short list item is not."""
    shared = sentence & unbacked
    return len(shared) + (bool(shared) and shared == sentence)
