"""What a small critic cannot judge, checked by comparing words. Stricter than a person: a fair paraphrase can fail."""

import re

from synth.generate.candidate import Candidate, Fact, Step
from synth.generate.cues import conditional, is_negated
from synth.generate.kinds import KINDS
from synth.generate.numbers import amounts, numbers
from synth.generate.roles import Fault
from synth.ingest.sentences import split_sentences
from synth.ingest.terms import stem, terms, words
from synth.model.config import Evolution
from synth.model.run import Reason

MOST_NEW_WORDS = 2

# Words that turn a statement into a question without adding to it.
_ASKING = terms(
    "many much long often soon maximum minimum number amount total type kind purpose happens need required allowed "
    "time limit deadline action step process available get use take year name person responsible more left "
    "already since passed remain remaining used regarding according before after during spent "
    "suppose later came first longer larger longest largest come frame timeframe period event"
)
# The subjects of the prompts' examples, hedges that turn a rule into a habit, and openers of a premise.
_OFTEN_MADE_UP = terms(
    "harbour berth boat library quay lighthouse poster skerry bergen guild buoy "
    "typically usually generally potential while because without"
)
_VAGUE = re.compile(
    r"\b(?:next step|according to the (?:rules?|policy|guidelines?|instructions?)[,?]|which section|"
    r"an? (?:key \w+|feature|benefit|example|way)\b|characteristic|a certain|in some[,?]|in some had|"
    r"\b(?:this|these|those)\b(?! (?:\w+ )?(?:year|month|week))|(?:additional|other) information)",
    re.I,
)


_MARKS_OF_A_KIND = {
    Evolution.COMPARATIVE: re.compile(r"\b(?:than|compar\w+|differ\w*|versus|vs|which\b.*\bor)\b", re.I),
    Evolution.HYPOTHETICAL: re.compile(r"\b(?:suppos\w+|imagin\w+|what if|would)\b", re.I),
}


_VERDICT = re.compile(
    r"\b(?:(?P<wins>earlier|longer|larger|(?:came|happened|occurred) (?:first|before))|"
    r"later than|shorter|smaller|(?:came|happened|occurred) (?:later|after))\b"
)


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0


def _source_text(candidate: Candidate) -> str:
    return " ".join(f"{passage.chunk.topic} {passage.chunk.with_table_header}" for passage in candidate.passages)


def draft_fault(candidate: Candidate, fact: Fact, question: str, answer: str) -> Fault | None:
    """Most bad candidates can be told from their draft, before any more time is spent on them."""
    key_detail = terms(answer) - terms(question)
    if not key_detail - {"yes", "no"}:
        return Fault(Reason.GIVES_ANSWER, "the draft holds its own answer")
    if candidate.translated:
        return None
    is_name = answer[:1].isupper() and re.search(rf"[a-z,] {re.escape(answer.rstrip('.'))}", fact.passage.chunk.text)
    is_specific = is_name or numbers(answer) or re.search(r"\w[^.]*?[A-Z@]|^[A-Z]{2}", answer)
    if (
        len(key_detail - _ASKING) < 2
        and not is_specific
        and not re.match(r"(?i)who|where", question)
        and candidate.language == "en"
    ):
        return Fault(Reason.GIVES_ANSWER, "the answer adds next to nothing to the question")
    if _share(key_detail, fact.terms) < 0.6:
        return Fault(Reason.UNSUPPORTED, "the draft's answer is not in its sentence")
    if (parts := conditional(fact.text)) and _share(key_detail, terms(parts.rest)) < 0.5:
        return Fault(Reason.UNSUPPORTED, "the draft takes the rule's condition for the rule")
    for other in (each for each in candidate.passages if each.chunk != fact.passage.chunk):
        asked = terms(question) - _ASKING - other.topic_terms
        if any(key_detail <= sentence and _share(asked, sentence) >= 0.3 for sentence in other.terms):
            return Fault(Reason.WRONG_KIND, "one passage alone answers it")
    return _invention(candidate, question) or _embellishment(candidate, question)


def _invention(candidate: Candidate, text: str) -> Fault | None:
    source = terms(_source_text(candidate))
    names = re.findall(r"(?<=[a-z,] |.\()[A-Z][\w-]+", text) if candidate.language == "en" else []
    suspects = [word for word in words(text) if stem(word) in _OFTEN_MADE_UP]
    if invented := [word for word in names + suspects if terms(word) - source]:
        return Fault(Reason.UNSUPPORTED, f"'{invented[0]}' is not in the text")
    return None


def question_fault(candidate: Candidate) -> Fault | None:
    question = candidate.question
    if candidate.translated or not candidate.facts:
        return None
    if _VAGUE.search(question) or len(terms(question) - _ASKING) < (2 if candidate.styled else 3):
        return Fault(Reason.NOT_STANDALONE, "it is too vague to have one answer")
    if any(terms(part) <= terms(question) for part in candidate.intended):
        return Fault(Reason.GIVES_ANSWER, "the question holds its own answer")
    if fault := next(filter(None, (_kind_fault(candidate, step) for step in candidate.steps)), None):
        return fault
    if candidate.styled:
        return None
    return _invention(candidate, question) or _embellishment(candidate, question)


def _embellishment(candidate: Candidate, question: str) -> Fault | None:
    """What a small model adds to a question is, more often than not, a false premise."""
    shown = [passage.quoted(passage.with_lead_ins([at])) for passage, at in candidate.facts]
    added = {term for term in terms(question) - terms(" ".join(shown)) - _ASKING if not term.isdigit()}
    allowed = MOST_NEW_WORDS + (candidate.worked or candidate.kind == Evolution.UNANSWERABLE) + len(candidate.facts) - 1
    is_custom = any(step.kind.name not in KINDS for step in candidate.steps)
    if candidate.language == "en" and len(added) > allowed + 3 * is_custom:
        return Fault(Reason.UNSUPPORTED, "the question assumes more than its sentence says")
    return None


def is_proved_by_words(step: Step, candidate: Candidate) -> bool:
    name = step.kind.name
    if not candidate.facts or name not in KINDS:
        return False
    if name in (Evolution.MULTICONTEXT, Evolution.IN_BREADTH, Evolution.UNANSWERABLE):  # the plan and a proof do it
        return True
    return not candidate.translated and (step.guided or name not in _MARKS_OF_A_KIND or candidate.language == "en")


def _kind_fault(candidate: Candidate, step: Step) -> Fault | None:
    question, fact, kind = candidate.question, candidate.facts[0], step.kind.name
    asked, drafted, added = terms(question), terms(step.earlier_wordings[-1]), terms(step.added)
    mark = _MARKS_OF_A_KIND.get(Evolution(kind)) if kind in KINDS and candidate.language == "en" else None
    if mark and not mark.search(question):
        return Fault(Reason.WRONG_KIND, f"it is not worded as {step.kind.definition}")
    if kind == Evolution.REASONING:
        case = numbers(question) - numbers(f"{fact.text} {fact.passage.chunk.topic}")
        if not case:
            return Fault(Reason.WRONG_KIND, "it sets no case to work out")
        if sum(bool(numbers(word) & case) for word in question.split()) > 1:
            return Fault(Reason.UNSUPPORTED, "it makes up a limit of its own")
    if kind in (Evolution.CONSTRAINED, Evolution.CONCRETIZING) or (kind == Evolution.HYPOTHETICAL and not step.worked):
        in_text = _share(added, terms(_source_text(candidate))) >= 0.8
        if _share(added, asked) < 0.6 or not in_text or not added & asked - drafted:
            return Fault(Reason.WRONG_KIND, "it adds no condition or detail from the text")
        if is_negated(step.added) and not is_negated(question):
            return Fault(Reason.UNSUPPORTED, "it turns its condition around")
    if kind == Evolution.CONCRETIZING and re.search(r"\b(?:specifically|such as|like|including)\b", question):
        return Fault(Reason.WRONG_KIND, "its detail is only tacked on")
    if kind == Evolution.MULTICONTEXT or step.outranks:
        other = terms(step.outranks) or drafted
        parts = (added - other, other - added)
        if any(_share(part, asked) < 0.6 for part in parts):
            return Fault(Reason.WRONG_KIND, "it drops one of its two parts")
        if any(len(part - _ASKING) < 2 for part in parts):
            return Fault(Reason.WRONG_KIND, "its two parts ask the same")
    if kind == Evolution.IN_BREADTH and len(asked - drafted - _ASKING) < 2:
        return Fault(Reason.WRONG_KIND, "it stays on the subject that it set out from")
    if kind == Evolution.UNANSWERABLE and len(asked & (fact.terms | fact.passage.topic_terms) - _ASKING) < 2:
        return Fault(Reason.WRONG_KIND, "it is too far from the text to be a near miss")
    return None


def _names_the_winner(step: Step, answer: str) -> bool:
    """Whatever the answer last calls longer or first must be the winning side; shorter or later, the other."""
    verdicts = list(_VERDICT.finditer(answer))
    if not verdicts:
        return False
    winner, loser = terms(step.added), terms(step.outranks)
    if not verdicts[-1]["wins"]:
        winner, loser = loser, winner
    subject = terms(split_sentences(said := answer[: verdicts[-1].start()] + " x")[-1].of(said))
    return len(subject & winner - loser) > 2 * len(subject & loser - winner)


def answer_fault(candidate: Candidate) -> Fault | None:
    asked, said = terms(candidate.question), terms(candidate.answer)
    for part in candidate.intended:
        missing_number = numbers(part) - numbers(f"{candidate.answer} {candidate.question}")
        units_differ = {amount.unit for amount in amounts(part)} - {amount.unit for amount in amounts(candidate.answer)}
        if (
            missing_number
            or (units_differ and not candidate.worked)
            or _share(terms(part) - asked - {t for t in terms(part) if numbers(t)}, said) < 0.6
        ):
            return Fault(Reason.DISAGREEMENT, f"the question's writer meant: {part}")
    if any(step.outranks and not _names_the_winner(step, candidate.answer) for step in candidate.steps):
        return Fault(Reason.DISAGREEMENT, "the answer does not pick the side that the figures do")
    for passage, cited in zip(candidate.passages, candidate.cited, strict=True):
        focus = candidate.focus(passage)
        if not set(focus) <= set(cited):
            return Fault(Reason.DISAGREEMENT, "the answer comes from another sentence than the question")
        if len(set(cited) - set(passage.with_lead_ins(focus))) > candidate.worked:
            return Fault(Reason.DISAGREEMENT, "the answer strays beyond what was asked")
    if len(candidate.passages) > 1 and re.search(r"\. (?:His|Her|Their|He|She)\b", candidate.answer):
        return Fault(Reason.UNSUPPORTED, "the answer's second part points at the subject of its first")
    evidence = " ".join(candidate.quotes())
    if stray := numbers(candidate.answer, in_words=False) - numbers(
        " ".join([evidence, candidate.question, *candidate.intended])
    ):
        return Fault(Reason.UNSUPPORTED, f"the evidence does not have the number {min(stray):.15g}")
    if candidate.translated:
        return None
    if not candidate.intended and not all(said & fact.terms - asked for fact in candidate.facts):
        return Fault(Reason.GIVES_ANSWER, "the answer adds nothing to the question")
    if _share({term for term in said - _ASKING if not term.isdigit()}, terms(evidence) | asked) < 0.7:
        return Fault(Reason.UNSUPPORTED, "much of the answer is not in the evidence")
    return _invention(candidate, re.sub(r", while ", ", ", candidate.answer))
