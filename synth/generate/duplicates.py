"""Spot a question that has been asked already. Questions that differ by a name, a number or a verb are kept."""

from collections import defaultdict

from synth.ingest.terms import terms, words
from synth.model.golden import Golden

_ARTICLES = frozenset(("a", "an", "the"))
_NEGATIONS = frozenset(("not", "no", "never", "without", "cannot"))


class Duplicates:
    def __init__(self) -> None:
        self._by_wording: dict[str, str] = {}
        self._by_evidence: defaultdict[frozenset[str], list[tuple[str, str]]] = defaultdict(list)

    def add(self, golden: Golden) -> None:
        self._by_wording.setdefault(_wording(golden), golden.input)
        if golden.evidence:
            self._by_evidence[_quotes(golden)].append((golden.input, golden.expected_output or ""))

    def twin_of(self, golden: Golden) -> str | None:
        """The earlier question that this one repeats, if any."""
        same_evidence = self._by_evidence.get(_quotes(golden), [])
        reworded = (question for question, answer in same_evidence if _same_fact(golden, question, answer))
        return self._by_wording.get(_wording(golden)) or next(reworded, None)


def _wording(golden: Golden) -> str:
    return " ".join(word for word in words(golden.input) if word not in _ARTICLES)


def _quotes(golden: Golden) -> frozenset[str]:
    return frozenset(evidence.quote for evidence in golden.evidence)


def _same_fact(golden: Golden, question: str, answer: str) -> bool:
    """On the same evidence: one question only adds plain words to the other, and the answers tell the same."""
    shorter, longer = sorted((terms(golden.input), terms(question)), key=len)
    if not shorter <= longer or any(term.isdigit() or term in _NEGATIONS for term in longer - shorter):
        return False
    told, told_before = terms(golden.expected_output or "") - longer, terms(answer) - longer
    return told <= told_before or told_before <= told
