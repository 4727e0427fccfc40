"""How good a sentence is to ask about, judged with no model."""

import re
from functools import lru_cache
from typing import NamedTuple

from synth.generate.candidate import Fact
from synth.generate.cues import (
    conditional,
    event_year,
    figure,
    instruction,
    is_dated,
    is_negated,
    key_figure,
    leans_on_its_neighbours,
    limit,
    specific_detail,
)
from synth.generate.numbers import years
from synth.generate.passage import Passage
from synth.ingest.terms import terms
from synth.model.config import Evolution

WELL_SUITED = 3.0

_RULE = re.compile(r"\b(?:must|required?|cannot|may not|need to|eligible|allowed|prohibited|will|should|can)\b", re.I)
_POINTER = re.compile(
    r"\b(?:see|refer to|read (?:more|on)|learn more|more (?:info\w*|details?)|click|here|"
    r"below(?! \W?\d)|above(?! \W?\d)|"
    r"for (?:example|instance)|example|in other words|next step|this (?:page|section|guide|form|link|document))\b|://",
    re.I,
)
_MEASURES = terms("one two three minute hour day week month year business calendar within up each per not need request")
_LIST_NUMBER = re.compile(r"^\d+[.)]\s")
_FIGURE = re.compile(r"(?<![A-Za-z\d#-])\d")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_GAIN_FROM_MATERIAL = (Evolution.REASONING, Evolution.CONSTRAINED, Evolution.HYPOTHETICAL, Evolution.CONCRETIZING)


class _Wording(NamedTuple):
    is_row: bool
    states_nothing: bool
    is_rule: bool
    has_figure: bool
    has_name: bool


@lru_cache(4096)
def _wording(listed: str) -> _Wording:
    """What every kind asks of a sentence."""
    sentence = _LIST_NUMBER.sub("", listed)
    states_nothing = sentence.endswith((":", "?", "：", "？")) or bool(_POINTER.search(sentence))
    found = (bool(pattern.search(sentence)) for pattern in (_RULE, _FIGURE, _NAME))
    return _Wording(sentence.startswith("|"), states_nothing, *found)


def suitability(passage: Passage, index: int, kind: str, *, guided: bool) -> float | None:
    """Higher is better. None if the kind cannot be made from it, as for a `guided` model with nothing to work out."""
    wording = _wording(passage.sentences[index])
    is_header = wording.is_row and passage.lead_in(index) is None and not passage.chunk.table_header
    has_material = _has_material(passage, index, kind) if guided or kind in _GAIN_FROM_MATERIAL else None
    if guided and has_material is False:
        return None
    if is_header or wording.states_nothing:
        return -1.0
    amount = bool(passage.amounts[index])
    number = amount or wording.has_figure
    size = len(passage.terms[index])
    if size < (3 if number else 5):
        return 0.0
    if guided and kind == Evolution.CONSTRAINED and not _has_a_crisp_outcome(passage, index):
        return 0.0
    score = 1.4 + 0.4 * wording.is_rule + 0.3 * wording.has_name - max(0, size - 16) * 0.06
    if guided:
        score += _ease(passage, index)
    if kind == Evolution.REASONING:
        return score + 0.4 * number + 0.6 * amount + 1.2 * bool(has_material)
    if kind in _GAIN_FROM_MATERIAL:
        return score + 1.3 * (wording.is_row or bool(has_material)) + 0.3 * number + 0.4 * amount
    return score + 0.7 * number + 0.6 * amount


def _has_material(passage: Passage, index: int, kind: str) -> bool | None:
    """Whether code can find in the sentence what the kind is made of. None for a kind that needs nothing."""
    sentence = _LIST_NUMBER.sub("", passage.sentences[index])
    match kind:
        case Evolution.REASONING:
            return bool(limit(sentence) or event_year(sentence))
        case Evolution.CONSTRAINED:
            return bool(conditional(sentence))
        case Evolution.HYPOTHETICAL:
            return bool(conditional(sentence) or is_dated(sentence))
        case Evolution.CONCRETIZING:
            return bool(specific_detail(sentence))
        case Evolution.MULTICONTEXT:
            return _is_plain_figure(passage, index)
        case Evolution.COMPARATIVE:
            is_clear = len(passage.terms[index]) <= 24 and not is_negated(sentence)
            return bool(figure(sentence)) and is_clear and not leans_on_its_neighbours(sentence)
    return None


def _has_a_crisp_outcome(passage: Passage, index: int) -> bool:
    """A small model seldom asks well about what follows from a condition, unless that is a figure or a thing to do."""
    parts = conditional(sentence := passage.sentences[index])
    return bool(parts and (key_figure(parts.rest) or instruction(sentence, passage.topic_terms)))


def _is_plain_figure(passage: Passage, index: int) -> bool:
    """Two questions in one double a small model's chances to slip, so each must be of the easiest sort."""
    sentence = _LIST_NUMBER.sub("", passage.sentences[index])
    is_row = sentence.startswith("|")
    has_figure = _FIGURE.search(sentence) if is_row else key_figure(sentence) or years(sentence)
    is_hedged = re.search(r"(?i)\b(?:if|when|unless)\b", sentence) or is_negated(sentence)
    return (
        bool(has_figure) and len(passage.terms[index]) <= 20 and not is_hedged and not leans_on_its_neighbours(sentence)
    )


def _ease(passage: Passage, index: int) -> float:
    """A small model does best with a sentence that names its subject and states one plain amount."""
    sentence = passage.sentences[index]
    parts = conditional(sentence)
    opens_paragraph = (
        index == 0 or "\n" in passage.chunk.text[passage.spans[index - 1].end : passage.spans[index].start]
    )
    return (
        0.3 * opens_paragraph
        + {0: -0.2, 1: 0.1}.get(len(passage.amounts[index]), -0.4)
        - leans_on_its_neighbours(sentence)
        # It drops a "not" as it turns a statement into a question, and takes an example for a rule.
        - is_negated(parts.rest if parts else sentence)
        - 1.5 * ("example" in (passage.chunk.heading or "").lower())
    )


def kinship(fact: Fact, other_fact: Fact) -> float | None:
    """How well two sentences make one question: the same subject, and other facts. None if they say much the same."""
    (passage, index), (other, other_index) = fact, other_fact
    own, others = fact.terms, other_fact.terms
    if len(own & others) >= 0.6 * min(len(own), len(others)):
        return None
    subject = len({term for term in (own & others) - _MEASURES if not term.isdigit()})
    same_topic = bool(passage.topic_terms & other.topic_terms - _MEASURES)
    both_say_it = passage is not other and (
        passage.amounts[index] & other.all_amounts or other.amounts[other_index] & passage.all_amounts
    )
    return 0.4 * min(subject, 2) + 0.5 * same_topic - 1.1 - 1.5 * (not subject) - 2 * bool(both_say_it)


def are_comparable(sentence: str, other: str) -> bool:
    """Whether they state different figures in the same unit."""
    own, others = figure(sentence), figure(other)
    return bool(own and others and own[1:] == others[1:] and own.value != others.value)
