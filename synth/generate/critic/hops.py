"""Whether a question's words lead through each of its passages, which a small critic is poor at telling."""

import re

from synth.generate.critic.claim import Claim
from synth.ingest.terms import terms

_OPENING_NAME = re.compile(r"(?:The |An? )?((?:[A-Z][\w'.-]* ?)+)")
_LONGEST_HEADING = 100


def subject_of(text: str) -> str:
    """What a passage is about: its heading, or the name that it opens with."""
    first, _, rest = text.strip().partition("\n")
    if rest and len(first) <= _LONGEST_HEADING:
        return re.sub(r"\(.*?\)", "", first)
    return found[1] if (found := _OPENING_NAME.match(first)) else ""


def least_contribution(claim: Claim) -> int:
    """The fewest words of the question and answer that any one passage alone supplies."""
    sought = terms(f"{claim.question} {claim.answer or ''}")
    return min(len(sought & own - others) for own, others in _each_beside_the_rest(claim))


def every_subject_is_named(claim: Claim) -> bool:
    """By the question, the answer or another passage, so that there is a way to get to it."""
    sought = terms(f"{claim.question} {claim.answer or ''}")
    pairs = zip(map(terms, claim.subjects), _each_beside_the_rest(claim), strict=True)
    return all(subject and len(subject & (sought | others)) >= 0.8 * len(subject) for subject, (_, others) in pairs)


def has_its_answer(claim: Claim) -> bool:
    return terms(claim.answer or "") - terms(f"yes no {claim.question}") <= terms(" ".join(claim.chunks))


def _each_beside_the_rest(claim: Claim) -> list[tuple[set[str], set[str]]]:
    passages = [terms(chunk) for chunk in claim.chunks]
    return [(own, set().union(*passages[:at], *passages[at + 1 :])) for at, own in enumerate(passages)]
