"""Checks that cost nothing, and so come before any that are paid for."""

import re
from collections.abc import Sequence

from synth.generate.candidate import Candidate, Fault, Recipe
from synth.generate.numbers import numbers, unexplained
from synth.generate.word_checks import answer_fault, question_fault
from synth.ingest.language import could_be, language_name
from synth.ingest.terms import terms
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
    r"|\b(?:in|from) (?:the|this) (?:passage|excerpt)[,?]",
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


def check_questions(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for candidate in candidates:
        candidate.fault = candidate.fault or _question_fault(candidate, recipe)
        if not candidate.fault and recipe.critic.small:
            candidate.fault = question_fault(candidate, recipe)


def check_answers(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for candidate in candidates:
        candidate.fault = candidate.fault or _answer_fault(candidate)
        if not candidate.fault and recipe.critic.small:
            candidate.fault = answer_fault(candidate)


def _question_fault(candidate: Candidate, recipe: Recipe) -> Fault | None:
    question = candidate.question
    needs_mark = not recipe.styling.restyles_input and candidate.language not in _NO_QUESTION_MARK_NEEDED
    if not terms(question) or _CHATTER.search(question) or (needs_mark and not _ASKS.search(question)):
        return Fault(Reason.NOT_A_QUESTION, "it asks nothing, or is chatter about the task")
    if pointer := _POINTS_AT_SOURCE.search(question):
        return Fault(Reason.NOT_STANDALONE, f"'{pointer[0].strip(',?.')}' needs the source in view")
    if (pointer := _THIS_THING.search(question)) and pointer[1].lower() not in question[: pointer.start()].lower():
        return Fault(Reason.NOT_STANDALONE, f"it does not say what '{pointer[0]}' is")
    return _language_fault(candidate, question, "question")


def _answer_fault(candidate: Candidate) -> Fault | None:
    answer, question = candidate.answer, candidate.question
    evidence = " ".join(candidate.quotes())
    if not terms(answer) or not any(candidate.cited) or (_DECLINES.search(answer) and not _DECLINES.search(evidence)):
        return Fault(Reason.UNSUPPORTED, "the text does not answer it")
    stated = numbers(re.sub(r"(?m)^\s*\d+[.)] |\[\d+\]", "", answer), in_words=False)
    if stray := unexplained(stated, numbers(f"{evidence} {question}")):
        return Fault(Reason.UNSUPPORTED, f"the evidence does not have the number {min(stray):.15g}")
    if not all(candidate.cited):
        return Fault(Reason.WRONG_KIND, "one passage alone answers it")
    if (
        terms(answer) <= terms(question)
        and not re.search(r"\bor\b|\bnot\b", f"{question} {answer}")
        and candidate.language == "en"
    ):
        return Fault(Reason.GIVES_ANSWER, "the answer only repeats the question")
    if (pointer := _POINTS_AT_SOURCE.search(answer)) and pointer[0] not in evidence:
        return Fault(Reason.NOT_STANDALONE, f"the answer's '{pointer[0].strip(',?.')}' needs the source in view")
    return _language_fault(candidate, answer, "answer")


def _language_fault(candidate: Candidate, text: str, what: str) -> Fault | None:
    if len(text.encode()) < _SHORTEST_TO_TELL_LANGUAGE or could_be(text, candidate.language):
        return None
    return Fault(Reason.WRONG_LANGUAGE, f"the {what} is not in {language_name(candidate.language)}")
