"""What a small critic cannot judge, checked by comparing words. Stricter than a person: a fair paraphrase can fail."""

import re

from synth.generate.candidate import Candidate, Fault, Recipe
from synth.generate.cues import conditional, is_negated
from synth.generate.numbers import amounts, numbers
from synth.ingest.terms import stem, terms, words
from synth.model.config import Evolution
from synth.model.run import Reason

MOST_NEW_WORDS = 2

# Words that turn a statement into a question without adding to it.
_ASKING = terms(
    "many much long often soon maximum minimum number amount total type kind purpose happens need required allowed "
    "time limit deadline action step process available get use take year name person responsible more left "
    "already since passed remain remaining used regarding according before after during spent"
)
# The subjects of the prompts' examples, hedges that turn a rule into a habit, and openers of a premise.
_OFTEN_MADE_UP = terms(
    "harbour berth boat library quay lighthouse poster typically usually generally potential while because without"
)
_VAGUE = re.compile(
    r"\b(?:next step|according to the (?:rules?|policy|guidelines?|instructions?)[,?]|which section|"
    r"an? (?:key \w+|feature|benefit|example|way)\b|characteristic|a certain|"
    r"\b(?:this|these|those)\b(?! (?:\w+ )?(?:year|month|week))|(?:additional|other) information)",
    re.I,
)


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0


def _source_text(candidate: Candidate) -> str:
    return " ".join(f"{passage.chunk.topic} {passage.chunk.with_table_header}" for passage in candidate.passages)


def draft_fault(candidate: Candidate, place: int, question: str) -> Fault | None:
    """Most bad candidates can be told from their draft, before any more time is spent on them."""
    passage, index = candidate.passages[place], candidate.focus[place]
    key_detail = terms(candidate.intended[place]) - terms(question)
    if not key_detail - {"yes", "no"}:
        return Fault(Reason.GIVES_ANSWER, "the draft holds its own answer")
    if candidate.translated:
        return None
    is_specific = numbers(candidate.intended[place]) or re.search(
        r"\w[^.]*?[A-Z@]|^[A-Z]{2}", candidate.intended[place]
    )
    if (
        len(key_detail - _ASKING) < 2
        and not is_specific
        and not re.match(r"(?i)who|where", question)
        and candidate.language == "en"
    ):
        return Fault(Reason.GIVES_ANSWER, "the answer adds next to nothing to the question")
    if _share(key_detail, passage.terms[index]) < 0.6:
        return Fault(Reason.UNSUPPORTED, "the draft's answer is not in its sentence")
    if (parts := conditional(passage.sentences[index])) and _share(key_detail, terms(parts.rest)) < 0.5:
        return Fault(Reason.UNSUPPORTED, "the draft takes the rule's condition for the rule")
    for other in (each for each in candidate.passages if each is not passage):
        asked = terms(question) - _ASKING - other.topic_terms
        if any(key_detail <= sentence and _share(asked, sentence) >= 0.3 for sentence in other.terms):
            return Fault(Reason.WRONG_KIND, "one passage alone answers it")
    return _invention(candidate, question)


def _invention(candidate: Candidate, text: str) -> Fault | None:
    source = terms(_source_text(candidate))
    names = re.findall(r"(?<=[a-z,] |.\()[A-Z][\w-]+", text) if candidate.language == "en" else []
    suspects = [word for word in words(text) if stem(word) in _OFTEN_MADE_UP]
    if invented := [word for word in names + suspects if terms(word) - source]:
        return Fault(Reason.UNSUPPORTED, f"'{invented[0]}' is not in the text")
    return None


def question_fault(candidate: Candidate, recipe: Recipe) -> Fault | None:
    question = candidate.question
    if candidate.translated:
        return None
    if _VAGUE.search(question) or len(terms(question) - _ASKING) < (2 if recipe.styling.restyles_input else 3):
        return Fault(Reason.NOT_STANDALONE, "it is too vague to have one answer")
    if any(terms(part) <= terms(question) for part in candidate.intended):
        return Fault(Reason.GIVES_ANSWER, "the question holds its own answer")
    if recipe.styling.restyles_input:  # a persona brings words of its own
        return _kind_fault(candidate)
    return _kind_fault(candidate) or _invention(candidate, question) or _embellishment(candidate)


def _embellishment(candidate: Candidate) -> Fault | None:
    """What a small model adds to a question is, more often than not, a false premise."""
    shown = [
        passage.quoted(passage.with_lead_ins([at]))
        for passage, at in zip(candidate.passages, candidate.focus, strict=True)
    ]
    added = {term for term in terms(candidate.question) - terms(" ".join(shown)) - _ASKING if not term.isdigit()}
    if candidate.language == "en" and len(added) > MOST_NEW_WORDS + (
        candidate.kind in (Evolution.REASONING, Evolution.MULTICONTEXT)
    ):
        return Fault(Reason.UNSUPPORTED, "the question assumes more than its sentence says")
    return None


def _kind_fault(candidate: Candidate) -> Fault | None:
    asked, drafted, added = terms(candidate.question), terms(candidate.wordings[0]), terms(candidate.added)
    if candidate.kind is Evolution.REASONING:
        case = numbers(candidate.question) - numbers(f"{candidate.fact} {candidate.passages[0].chunk.topic}")
        if not case:
            return Fault(Reason.WRONG_KIND, "it sets no case to work out")
        if sum(bool(numbers(word) & case) for word in candidate.question.split()) > 1:
            return Fault(Reason.UNSUPPORTED, "it makes up a limit of its own")
    if candidate.kind is Evolution.CONSTRAINED:
        if (
            _share(added, asked) < 0.6
            or _share(added, terms(_source_text(candidate))) < 0.8
            or not added & asked - drafted
        ):
            return Fault(Reason.WRONG_KIND, "it adds no condition from the text")
        if is_negated(candidate.added) and not is_negated(candidate.question):
            return Fault(Reason.UNSUPPORTED, "it turns its condition around")
    if candidate.kind is Evolution.MULTICONTEXT:
        parts = (added - drafted, drafted - added)
        if any(_share(part, asked) < 0.6 for part in parts):
            return Fault(Reason.WRONG_KIND, "it drops one of its two parts")
        if any(len(part - _ASKING) < 2 for part in parts):
            return Fault(Reason.WRONG_KIND, "its two parts ask the same")
    return None


def answer_fault(candidate: Candidate) -> Fault | None:
    asked, said = terms(candidate.question), terms(candidate.answer)
    for part in candidate.intended:
        missing_number = numbers(part) - numbers(f"{candidate.answer} {candidate.question}")
        units_differ = {amount.unit for amount in amounts(part)} - {amount.unit for amount in amounts(candidate.answer)}
        if (
            missing_number
            or (units_differ and candidate.kind is not Evolution.REASONING)
            or _share(terms(part) - asked - {t for t in terms(part) if numbers(t)}, said) < 0.6
        ):
            return Fault(Reason.DISAGREEMENT, f"the question's writer meant: {part}")
    for passage, focus, cited in zip(candidate.passages, candidate.focus, candidate.cited, strict=True):
        if focus not in cited:
            return Fault(Reason.DISAGREEMENT, "the answer comes from another sentence than the question")
        if len(set(cited) - set(passage.with_lead_ins([focus]))) > (candidate.kind is Evolution.REASONING):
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
    if _share({term for term in said - _ASKING if not term.isdigit()}, terms(evidence) | asked) < 0.7:
        return Fault(Reason.UNSUPPORTED, "much of the answer is not in the evidence")
    return _invention(candidate, candidate.answer)
