"""What kind of statement a sentence is, told by its English wording. In other languages no cue is found."""

import re
from typing import NamedTuple

from synth.generate.numbers import Amount, amount_at, amounts, years
from synth.ingest.terms import terms

_CEILING = re.compile(
    r"\b(?:(?P<deadline>within)|up to|at most|maximum of|(?:no|not) more than|entitled to|limited to|capped at|"
    r"(?:allowance|budget|limit) of|receives?|gets?)\s+(?=\S)",
    re.I,
)
_OPENING_CONDITION = re.compile(r"(?:\d+[.)])?\W*((?:if|when|for|unless) [^,]{6,110}), (?!and |or )(?=[^,]{25})", re.I)
_CLOSING_CONDITION = re.compile(
    r"(?<=.{25}),? (?<!even )(?<!only )(?<!as )(?<!determine )(?<!know )(?<!ask )(?<!see )(?<!check )(?<!decide )"
    r"((?:if|when|as long as) [^,;():]{10,100})\.$",
    re.I,
)
_GRANTED = re.compile(
    r"\b(?:can|may|entitled|able to|allowed|allowance|budget|(?:each|per|a) (?:year|month|week))\b", re.I
)
_NOT_USED_UP = re.compile(r"\b(?:extend|carr[yi]|roll|accru|transfer|overdue)", re.I)
_EMPTY_CONDITION = re.compile(r"\b(?:some|certain|questions?|more|further|example|instance)\b(?! than)", re.I)
_PAST = re.compile(r"\b(?:was|were|had|became|began|took|\w{3,}ed)\b")
_PRESENT = re.compile(r"\b(?:is|are|must|will|can|may|should|has|have)\b")
_ANAPHOR = re.compile(r"\b(?:it|its|they|their|he|his|she|her|this|these|such|the (?:former|latter))\b", re.I)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|nor)\b|n['’]t\b", re.I)


class Conditional(NamedTuple):
    condition: str
    rest: str


class Limit(NamedTuple):
    amount: Amount
    is_deadline: bool


def conditional(sentence: str) -> Conditional | None:
    parts = None
    if opening := _OPENING_CONDITION.match(sentence):
        rest = sentence[opening.end() :]
        parts = Conditional(opening[1], rest[0].upper() + rest[1:])
    elif closing := _CLOSING_CONDITION.search(sentence):
        parts = Conditional(closing[1], sentence[: closing.start()] + ".")
    if not parts or sentence.count("(") != parts.rest.count(")") or _ANAPHOR.match(parts.rest):
        return None
    # "If applicable" narrows nothing, and "when" in a story gives a time, not a case.
    is_story = "when" in parts.condition[:10].lower() and _is_in_the_past(sentence)
    is_empty = len(terms(parts.condition)) < 3 or _EMPTY_CONDITION.search(parts.condition)
    return None if is_empty or is_story else parts


def limit(sentence: str) -> Limit | None:
    """The one allowance or deadline that the sentence sets, if it is large enough to have a part used."""
    text = re.sub(r"^\W*(?:if|when|unless|as long as)\b[^,]*|\([^)]*\)", "", sentence, flags=re.I)
    found = [
        Limit(amount, bool(ceiling["deadline"]))
        for ceiling in _CEILING.finditer(text)
        if (amount := amount_at(text, ceiling.end()))
    ]
    if not len(found) == len(amounts(text)) == 1 or found[0].amount.value < 3:
        return None
    return found[0] if found[0].is_deadline or (_GRANTED.search(text) and not _NOT_USED_UP.search(text)) else None


def event_year(sentence: str) -> int | None:
    """The year in which the sentence says that something happened."""
    text = re.sub(r"\([^)]*\)", "", sentence)
    found = years(text)
    if len(found) != 1 or not _is_in_the_past(text):
        return None
    return found[0] if re.search(rf"\b[Ii]n (?:[A-Z]\w+ )?{found[0]}", text) else None


def _is_in_the_past(text: str) -> bool:
    return bool(_PAST.search(text)) and not _PRESENT.search(text)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def leans_on_its_neighbours(sentence: str) -> bool:
    """Whether its subject is likely to be named somewhere else."""
    return bool(_ANAPHOR.search(" ".join(sentence.split()[:6])) or re.search(r"\bth(?:is|ese)\b", sentence))
