"""Checks that cost nothing, and so come before any that are paid for."""

import re
from collections.abc import Iterator

from synth.generate.critic.claim import Claim
from synth.generate.numbers import numbers, unexplained
from synth.generate.roles import Fault
from synth.ingest.language import could_be, language_name
from synth.ingest.terms import terms, words
from synth.model.config import Evolution
from synth.model.run import Reason

_ASKS = re.compile(r"[?？؟\u037e՞፧]|;$|^(?:what|when|where|which|who|why|how|is|are|do|does|can)\b.*[^.!]$", re.I)
_NO_QUESTION_MARK_NEEDED = ("ja", "th", "lo", "km", "my")
_CHATTER = re.compile(r"^(?:(?:sure|certainly|of course)[!,.] )?here (?:are|is|'s) .{0,40}\bquestions?\b|[:：]$", re.I)
_SOURCE = (
    r"(?:passage|excerpt|snippet|text|context|document|article|section|paragraph|sentence|table|fact|information)s?"
)
_POINTS_AT_SOURCE = re.compile(
    rf"\b(?:according to|based on|(?:mentioned|described|stated|discussed|listed|given) in)"
    rf" (?:the|this) {_SOURCE}\s*(?:[,?.]|$)"
    rf"|\b(?:the|this) (?:(?:above|given|provided|preceding) {_SOURCE}\b"
    rf"|{_SOURCE} (?:(?:above|below)\b(?! \W?\d| the| an?\b)"
    rf"|(?:provided|given)[,?]|(?:mention|say|describe|discuss)s?\b))"
    r"|\b(?:mentioned|described|listed|stated|shown) (?:above|below|earlier|here)\b(?! \W?\d)|\baforementioned\b"
    r"|\b(?:in|from) (?:the|this) (?:passage|excerpt)[,?]"
    r"|\b(?:laut (?:dem )?|im (?:obigen )?|bezieht sich der )(?:Text|Satz|Abschnitt)\b"
    r"|\b(?:según el|en el) (?:texto|pasaje)\b|\b(?:selon|dans|d'après) le (?:texte|passage)\b"
    r"|根据(?:文本|上文|文章|上述)|[上本]文中",
    re.I,
)
_THIS_THING = re.compile(
    r"\bth(?:is|ese) (policy|page|section|guide|document|text|passage|process|program|rule|form|step)s?\b", re.I
)
_DECLINES = re.compile(
    r"^\W*(?:unknown|n/a|none given|i (?:do not|don't) know)\W*$|\b(?:cannot|can't) be determined\b"
    r"|^\W*(?:(?:it|this|that) is )?not (?:stated|mentioned|specified|given|provided|known)\b"
    rf"|\b{_SOURCE} (?:does|do)(?: not|n't) (?:say|state|tell|mention|specify|provide|give)\b"
    rf"|\bnot (?:\w+ )?(?:stated|mentioned|specified|provided) in the (?:\w+ )?{_SOURCE}\b",
    re.I,
)
_SHORTEST_TO_TELL_LANGUAGE = 25


def question_faults(claim: Claim) -> Iterator[Fault]:
    question = claim.question
    needs_mark = not claim.free_form and claim.language not in _NO_QUESTION_MARK_NEEDED
    if not words(question) or _CHATTER.search(question) or (needs_mark and not _ASKS.search(question)):
        yield Fault(Reason.NOT_A_QUESTION, "it asks nothing, or is chatter about the task")
    if not terms(question):
        yield Fault(Reason.NOT_STANDALONE, "it names no subject")
    elif pointer := _POINTS_AT_SOURCE.search(question):
        yield Fault(Reason.NOT_STANDALONE, f"'{pointer[0].strip(',?.')}' needs the source in view")
    elif (pointer := _THIS_THING.search(question)) and pointer[1].lower() not in question[: pointer.start()].lower():
        yield Fault(Reason.NOT_STANDALONE, f"it does not say what '{pointer[0]}' is")
    yield from _language_faults(claim, question, "question")


def answer_faults(claim: Claim) -> Iterator[Fault]:
    if claim.answer is not None and claim.claims_support:
        yield from _support_faults(claim, claim.answer)
    if claim.is_a(Evolution.MULTICONTEXT) and not (len(claim.chunks) > 1 and claim.spans_every_chunk):
        yield Fault(Reason.WRONG_KIND, "its evidence is all in one passage")
    if claim.answer is not None:
        if not claim.bare:
            yield from _wording_faults(claim, claim.answer)
        yield from _language_faults(claim, claim.answer, "answer")


def _support_faults(claim: Claim, answer: str) -> Iterator[Fault]:
    evidence = " ".join(claim.evidence)
    stated = numbers(re.sub(r"(?m)^\s*\d+[.)] |\[\d+\]", "", answer), in_words=False)
    if not words(answer) or not evidence or (_DECLINES.search(answer) and not _DECLINES.search(evidence)):
        yield Fault(Reason.UNSUPPORTED, "the text does not answer it")
    # Others' goldens may count things, or write a number in another way, which only the critic can follow.
    elif not claim.bare and (stray := unexplained(stated, numbers(f"{evidence} {claim.question}"))):
        yield Fault(Reason.UNSUPPORTED, f"the evidence does not have the number {min(stray):.15g}")


def _wording_faults(claim: Claim, answer: str) -> Iterator[Fault]:
    if not claim.claims_support:
        if not words(answer):
            yield Fault(Reason.UNSUPPORTED, "its expected output is empty")
        return
    picks_or_denies = re.search(r"\bor\b|\bnot\b", f"{claim.question} {answer}")
    if terms(answer) <= terms(claim.question) and not picks_or_denies and claim.language == "en":
        yield Fault(Reason.GIVES_ANSWER, "the answer only repeats the question")
    if (pointer := _POINTS_AT_SOURCE.search(answer)) and pointer[0] not in " ".join(claim.evidence):
        yield Fault(Reason.NOT_STANDALONE, f"the answer's '{pointer[0].strip(',?.')}' needs the source in view")


def _language_faults(claim: Claim, text: str, what: str) -> Iterator[Fault]:
    can_tell = len(text.encode()) >= _SHORTEST_TO_TELL_LANGUAGE
    if claim.language and can_tell and not could_be(text, claim.language, claim.known_english):
        yield Fault(Reason.WRONG_LANGUAGE, f"the {what} is not in {language_name(claim.language)}")
