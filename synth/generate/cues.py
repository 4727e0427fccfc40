"""What kind of statement a sentence is, by its English wording. In other languages only pronouns are found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from synth.generate.numbers import Amount, amount_at, amounts, amounts_as_written, numbers, years
from synth.ingest.terms import terms
from synth.model.config import Evolution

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
_INSTANCE = re.compile(
    r"(?:, | \(| )(?:such as|e\.g\.,?|for example,?) (?:an? |the )?([^,;()]{4,40}?)"
    r"(?:(?:,| and| or) [^;()]{3,80})?(?:\)|(?=\.$))|, such as (?:an? |the )?([^,;()]{4,40}?)(?: (?:and|or) [^,;()]+)?,"
)
_NAMED_SETTING = re.compile(
    r"(?<=[a-z]) ((?:in|at|during|under|through|via) (?:the )?[A-Z][\w-]+(?: (?:of )?[A-Z][\w-]+)*)"
    r"(?=\.$|, [a-z]| (?:in|on|to|by|with|within|before|after|for|from) )"
)
_GRANTED = re.compile(
    r"\b(?:can|may|entitled|able to|allowed|allowance|budget|(?:each|per|a) (?:year|month|week))\b", re.I
)
_LABELLED_ITEM = re.compile(r"- [^:.]{3,50}: ")
_NOT_USED_UP = re.compile(r"\b(?:extend|carr[yi]|roll|accru|transfer|overdue)", re.I)
_EMPTY_CONDITION = re.compile(r"\b(?:some|certain|questions?|more|further|example|instance)\b(?! than)", re.I)
_INSTRUCTION = re.compile(
    r"(?:then |please )*(?:you(?:['’]ll| will)? (?P<modal>must|should|need to|have to) (?!be |have |also )|"
    r"(?=(?:apply|ask|bring|call|check|choose|complete|contact|create|email|enter|file|fill|follow|inform|notify|open|"
    r"phone|press|reach|remove|replace|report|request|restart|return|run|select|send|submit|tell|use|write) "
    r"(?!is |are |will |must |can |of |or |out )))(?P<action>[^,;(:]+?)(?= (?:as|so|to|via|by|in order) |[,;(:]|\.?$)",
    re.I,
)
_POINTS_AWAY = re.compile(r"\b(?:this|these|those|there|above|below|following)\b", re.I)
_PAST = re.compile(r"\b(?:was|were|had|became|began|took|\w{3,}ed)\b")
_PRESENT = re.compile(r"\b(?:is|are|must|will|can|may|should|has|have)\b")
_ANAPHOR = re.compile(r"\b(?:it|its|they|their|he|his|she|her|this|these|such|the (?:former|latter))\b", re.I)
_OPENS_WITH_A_FOREIGN_PRONOUN = re.compile(
    r"(?:Sie|Er|Es|Ihre?[mnrs]?|Seine?[mnrs]?|Diese?[mnrs]?|Das (?:hat|ist|war)|Dabei|Dort|"
    r"Él|Ell[ao]s?|Est[aeo]s?|Es[aeo]s?|Sus?|Ils?|Elles?|Ce(?:tte|la|s)?)\b|[他她它这其该]"
)
_HEDGE = re.compile(r" (?:typical(?:ly)?|usually|generally)(?= )")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|nor)\b|n['’]t\b", re.I)


class Split(NamedTuple):
    """A part of a sentence, and the sentence without it."""

    part: str
    rest: str


class Limit(NamedTuple):
    amount: Amount
    is_deadline: bool


class Instruction(NamedTuple):
    case: str
    modal: str
    action: str


def conditional(sentence: str) -> Split | None:
    parts = None
    if opening := _OPENING_CONDITION.match(sentence):
        rest = sentence[opening.end() :]
        parts = Split(opening[1], rest[0].upper() + rest[1:])
    elif closing := _CLOSING_CONDITION.search(sentence):
        parts = Split(closing[1], sentence[: closing.start()] + ".")
    if not parts or sentence.count("(") != parts.rest.count(")") or _ANAPHOR.match(parts.rest):
        return None
    # "If applicable" narrows nothing, and "when" in a story gives a time, not a case.
    is_story = "when" in parts.part[:10].lower() and _is_in_the_past(sentence)
    is_empty = len(terms(parts.part)) < 3 or _EMPTY_CONDITION.search(parts.part)
    return None if is_empty or is_story else parts


def instruction(sentence: str, topic: set[str]) -> Instruction | None:
    """What the sentence tells its reader to do in some case, if the case can be told without the text around it."""
    parts = conditional(sentence)
    if not parts or is_negated(parts.rest) or not (found := _INSTRUCTION.match(parts.rest)):
        return None
    # A case that names nothing of its headings leaves them to say what it is about.
    case = terms(parts.part)
    is_told_in_full = len(case) >= 4 and case & topic and len(terms(found["action"])) >= 2
    if not is_told_in_full or parts.part.lower().startswith(("for", "unless")) or _POINTS_AWAY.search(sentence):
        return None
    is_advice = (found["modal"] or "should").lower() == "should"
    return Instruction(parts.part, "should" if is_advice else "must", found["action"].strip())


def specific_detail(sentence: str) -> Split | None:
    """An instance that the sentence gives of its subject, or the named place, time or tool that it is set in."""
    if found := _INSTANCE.search(sentence) or _NAMED_SETTING.search(sentence):
        rest = sentence[: found.start()] + sentence[found.end() :]
        part = next(filter(None, found.groups()))
        if len(terms(rest)) >= 6 and terms(part) - terms(rest):
            return Split(part, rest)
    return None


def without_twists(sentence: str, kinds: Sequence[str]) -> str:
    """The sentence less what rewrites of these kinds are to add to its draft."""
    if {Evolution.CONSTRAINED, Evolution.HYPOTHETICAL} & set(kinds) and (split := conditional(sentence)):
        sentence = split.rest
    if Evolution.CONCRETIZING in kinds and (split := specific_detail(sentence)):
        sentence = split.rest
    return sentence


def without_hedges(question: str, sentence: str) -> str:
    """A hedge that the sentence lacks would turn its rule into a habit."""
    return question if _HEDGE.search(sentence) else _HEDGE.sub("", question)


def figure(sentence: str) -> Amount | None:
    """The one amount that the sentence states, or the year of its event."""
    text = re.sub(r"\([^)]*\)", "", sentence)
    if len(numbers(text)) != 1 or re.search(r"\bthan (?!\d|[$€£])", text):
        return None
    return Amount(year) if (year := event_year(sentence)) else next(iter(amounts(text)), None)


def key_figure(sentence: str) -> str | None:
    """The sentence's only amount, or else the year of its event, in its own words."""
    found = amounts_as_written(re.sub(r"\([^)]*\)", "", sentence))
    if not found and (year := event_year(sentence)):
        return str(year)
    if len(found) != 1:
        return None
    joined = re.search(rf"(\w+) (?:or|and|to) {re.escape(found[0])}", sentence)
    return None if joined and numbers(joined[1]) else found[0]  # half of a range is no answer


def is_dated(sentence: str) -> bool:
    return bool((found := figure(sentence)) and found.is_date)


def limit(sentence: str) -> Limit | None:
    """The one allowance or deadline that the sentence sets, if it is large enough to have a part used."""
    if _LABELLED_ITEM.match(sentence):  # it holds for that label alone, which a small model leaves out
        return None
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
    opening = " ".join(sentence.split()[:6])
    return bool(
        _ANAPHOR.search(opening)
        or _OPENS_WITH_A_FOREIGN_PRONOUN.match(opening)
        or re.search(r"\bth(?:is|ese)\b", sentence)
    )
