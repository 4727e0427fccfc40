"""Whether two goldens ask the same, as far as their words can tell."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from synth.generate.cues import is_negated
from synth.generate.numbers import numbers
from synth.ingest.terms import stems, terms, words
from synth.model.golden import AnyGolden

_ARTICLES = frozenset(("a", "an", "the"))
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]+|\b[A-Z]{2,}\b|(?<=[a-z] )[A-HJ-Z]\b")
_ASKS_FOR = re.compile(r"\b(?:who|when|where|why)\b", re.I)


class Sameness(Enum):
    SAME = auto()
    DIFFERENT = auto()
    UNSURE = auto()


@dataclass(frozen=True, slots=True)
class Asked:
    id: str | None
    question: str
    answer: str
    quotes: frozenset[int]
    """Hashes of its evidence or, failing that, of its context."""

    @classmethod
    def of(cls, golden: AnyGolden) -> Self:
        texts = [evidence.quote for evidence in golden.evidence] or golden.context or ()
        return cls(golden.id, golden.question, golden.answer or "", frozenset(map(hash, texts)))

    @property
    def wording(self) -> str:
        return " ".join(word for word in words(self.question) if word not in _ARTICLES) or self.question


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def sameness(one: Asked, other: Asked) -> Sameness:
    if _differ_in_a_particular(one.question, other.question):
        return Sameness.DIFFERENT
    own, others = terms(one.question), terms(other.question)
    if not one.answer or not other.answer:
        return Sameness.UNSURE if overlap(own, others) >= 0.3 else Sameness.DIFFERENT
    given = numbers(one.question)
    figures, other_figures = numbers(one.answer) - given, numbers(other.answer) - given
    if figures - other_figures and other_figures - figures:
        return Sameness.DIFFERENT
    told, also_told = sorted((terms(each.answer) - own - others for each in (one, other)), key=len)
    answers_agree = told <= also_told and (bool(told) or not also_told)
    if one.quotes and one.quotes == other.quotes:
        only_adds_words = (own <= others or others <= own) and _ask_alike(one.question, other.question)
        # One figure is one fact, however it is asked for.
        one_figure = len(figures) == 1 and figures == other_figures and len(told) <= 2
        if answers_agree and (only_adds_words or one_figure):
            return Sameness.SAME
        return (
            Sameness.UNSURE if answers_agree or overlap(own | told, others | also_told) >= 0.2 else Sameness.DIFFERENT
        )
    if answers_agree and stems(one.question) == stems(other.question) and _ask_alike(one.question, other.question):
        return Sameness.SAME
    answers_are_close = answers_agree or overlap(told, also_told) >= 0.3
    return Sameness.UNSURE if overlap(own, others) >= (0.25 if answers_are_close else 0.7) else Sameness.DIFFERENT


def _differ_in_a_particular(one: str, other: str) -> bool:
    """A number, a negation, or a name on each side that the other lacks."""
    if numbers(one, in_words=False) - numbers(other) or numbers(other, in_words=False) - numbers(one):
        return True
    pairs = ((one, other), (other, one))
    return is_negated(one) != is_negated(other) or all(
        set(words(" ".join(_NAME.findall(own)))) - set(words(rest)) for own, rest in pairs
    )


def _ask_alike(one: str, other: str) -> bool:
    return len({found[0].lower() for question in (one, other) if (found := _ASKS_FOR.search(question))}) < 2
