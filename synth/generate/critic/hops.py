"""Whether a question's words lead through each of its passages, which a small critic is poor at telling."""

import re

from synth.generate.critic.claim import Claim
from synth.ingest.terms import terms

_OPENING_NAME = re.compile(r"(?:The |An? )?((?:[A-Z][\w'.-]* ?)+)")
_LONGEST_HEADING = 100

_BETWEEN_QUESTIONS = re.compile(r", and (?=(?:what|how|who|when|where|which) )")
_POINTS_BACK = re.compile(r"\b(?:this|these|those|that (?:same|one)|he|she|his|her)\b")


def subject_of(text: str) -> str:
    """What a passage is about: its heading, or the name that it opens with."""
    first, _, rest = text.strip().partition("\n")
    if rest and len(first) <= _LONGEST_HEADING:
        return re.sub(r"\(.*?\)", "", first)
    return found[1] if (found := _OPENING_NAME.match(first)) else ""


def least_contribution(claim: Claim) -> int:
    """How many words of the question and answer only one passage supplies, for the second most useful one."""
    sought = terms(f"{claim.question} {claim.answer or ''}")
    return sorted(len(sought & own - others) for own, others in _each_beside_the_rest(claim))[-2]


def two_subjects_are_named(claim: Claim) -> bool:
    """By the question, the answer or another passage, so that there is a way to get to it."""
    sought = terms(f"{claim.question} {claim.answer or ''}")
    pairs = zip(map(terms, claim.subjects), _each_beside_the_rest(claim), strict=True)
    return sum(len(subject & (sought | others)) >= max(1, 0.8 * len(subject)) for subject, (_, others) in pairs) > 1


def has_its_answer(claim: Claim) -> bool:
    return terms(claim.answer or "") - terms(f"yes no {claim.question}") <= terms(" ".join(claim.chunks))


def _each_beside_the_rest(claim: Claim) -> list[tuple[set[str], set[str]]]:
    passages = [terms(chunk) for chunk in claim.chunks]
    return [(own, set().union(*passages[:at], *passages[at + 1 :])) for at, own in enumerate(passages)]


def joined_questions(claim: Claim) -> list[str]:
    """The two questions that it joins with "and", if each names its own subject. Otherwise none."""
    halves = _BETWEEN_QUESTIONS.split(claim.question.rstrip("?"))
    stand_alone = all(len(terms(half)) >= 4 and not _POINTS_BACK.search(half) for half in halves)
    are_two = len(halves) == 2 and stand_alone and claim.shares_words
    return [f"{half[0].upper()}{half[1:]}?" for half in halves] if are_two else []
