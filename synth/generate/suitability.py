"""How good a sentence is to ask about, judged with no model."""

import re

from synth.generate.cues import conditional, event_year, is_negated, limit
from synth.generate.numbers import amounts
from synth.generate.passage import Passage
from synth.model.config import Evolution

WELL_SUITED = 3.0

_RULE = re.compile(r"\b(?:must|required?|cannot|may not|need to|eligible|allowed|prohibited|will|should|can)\b", re.I)
_POINTER = re.compile(
    r"\b(?:see|refer to|read (?:more|on)|learn more|more (?:info\w*|details?)|click|here|below(?! \W?\d)|above(?! \W?\d)|"
    r"for (?:example|instance)|example|in other words|next step|this (?:page|section|guide|form|link|document))\b|://",
    re.I,
)
_LIST_NUMBER = re.compile(r"^\d+[.)]\s")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def suitability(passage: Passage, index: int, kind: Evolution, *, guided: bool) -> float | None:
    """Higher is better. None if the kind cannot be made from it, as for a `guided` model with nothing to work out."""
    sentence = _LIST_NUMBER.sub("", passage.sentences[index])
    computable = kind is Evolution.REASONING and bool(limit(sentence) or event_year(sentence))
    if kind is Evolution.REASONING and guided and not computable:
        return None
    is_row = sentence.startswith("|")
    is_header = is_row and passage.lead_in(index) is None and not passage.chunk.table_header
    if sentence.endswith((":", "?", "：", "？")) or is_header or _POINTER.search(sentence):
        return -1.0
    amount = bool(amounts(sentence))
    number = amount or bool(re.search(r"(?<![A-Za-z\d#-])\d", sentence))
    size = len(passage.terms[index])
    if size < (3 if number else 5):
        return 0.0
    score = 1.4 + 0.4 * bool(_RULE.search(sentence)) + 0.3 * bool(_NAME.search(sentence)) - max(0, size - 18) * 0.05
    parts = conditional(sentence)
    # A small model drops a "not" as it turns a statement into a question.
    score -= guided and is_negated(parts.rest if parts else sentence)
    if kind is Evolution.REASONING:
        return score + 0.4 * number + 0.6 * amount + 1.2 * computable
    if kind is Evolution.CONSTRAINED:
        return score + 1.3 * (is_row or bool(parts)) + 0.3 * number + 0.4 * amount
    return score + 0.7 * number + 0.6 * amount
