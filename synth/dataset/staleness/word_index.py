"""Narrow a search to the texts that share rare words with what is sought."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

RAREST_WORDS = 12
RARE_IN_AT_MOST = 100
MOST_BY_RARE_WORDS = 8


class WordIndex:
    def __init__(self, texts: Iterable[set[str]]) -> None:
        self._places: defaultdict[str, set[int]] = defaultdict(set)
        for place, words in enumerate(texts):
            for word in words:
                self._places[word].add(place)

    def likely(self, words: Iterable[str]) -> list[int]:
        """The places of the texts that have all these words, then of those with most of the rarest."""
        holders = sorted(filter(None, map(self._places.get, dict.fromkeys(words))), key=len)
        rare = (places for places in holders[:RAREST_WORDS] if len(places) <= RARE_IN_AT_MOST)
        votes = Counter(chain.from_iterable(rare)).most_common(MOST_BY_RARE_WORDS)
        with_all = sorted(set.intersection(*holders)) if holders else []
        return list(dict.fromkeys([*with_all, *(place for place, _ in votes)]))
