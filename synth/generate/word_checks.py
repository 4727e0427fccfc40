"""What a small critic cannot judge, checked by comparing words. Stricter than a person: a fair paraphrase can fail."""

import re

from synth.generate.candidate import Candidate, Fault, Recipe
from synth.generate.cues import is_negated
from synth.generate.numbers import numbers
from synth.ingest.terms import terms
from synth.model.config import Evolution
from synth.model.run import Reason

MOST_SENTENCES_FOR_AN_ANSWER = 2

# Words that turn a statement into a question without adding to it.
_ASKING = terms(
    "many much long often soon maximum minimum number amount total type kind purpose happens need required allowed "
    "time limit deadline action step process available get use take year name person responsible more left already"
)
_SUBJECTS_OF_THE_EXAMPLES = terms("harbour berth boat library quay lighthouse poster")
_VAGUE = re.compile(r"\b(?:next step|according to the (?:rules?|policy|guidelines?|instructions?)[,?]|which section)", re.I)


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
    if _share(key_detail, passage.terms[index]) < 0.6:
        return Fault(Reason.UNSUPPORTED, "the draft's answer is not in its sentence")
    if len(candidate.passages) > 1 and key_detail <= terms(candidate.passages[1 - place].chunk.text):
        return Fault(Reason.WRONG_KIND, "one passage alone answers it")
    return _invention(candidate, question)


def _invention(candidate: Candidate, text: str) -> Fault | None:
    source = terms(_source_text(candidate))
    names = re.findall(r"(?<=[a-z,] |.\()[A-Z][\w-]+", text) if candidate.language == "en" else []
    if invented := [name for name in names if terms(name) - source] or sorted(terms(text) & _SUBJECTS_OF_THE_EXAMPLES - source):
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
    return _kind_fault(candidate) or (None if recipe.styling.restyles_input else _invention(candidate, question))


def _kind_fault(candidate: Candidate) -> Fault | None:
    asked, drafted, added = terms(candidate.question), terms(candidate.wordings[0]), terms(candidate.added)
    if candidate.kind is Evolution.REASONING and not numbers(candidate.question) - numbers(candidate.fact):
        return Fault(Reason.WRONG_KIND, "it sets no case to work out")
    if candidate.kind is Evolution.CONSTRAINED:
        if _share(added, asked) < 0.6 or _share(added, terms(_source_text(candidate))) < 0.8 or not added & asked - drafted:
            return Fault(Reason.WRONG_KIND, "it adds no condition from the text")
        if is_negated(candidate.added) and not is_negated(candidate.question):
            return Fault(Reason.UNSUPPORTED, "it turns its condition around")
    if candidate.kind is Evolution.MULTICONTEXT and min(_share(added - drafted, asked), _share(drafted - added, asked)) < 0.6:
        return Fault(Reason.WRONG_KIND, "it drops one of its two parts")
    return None


def answer_fault(candidate: Candidate) -> Fault | None:
    asked, said = terms(candidate.question), terms(candidate.answer)
    for part in candidate.intended:
        missing_number = numbers(part) - numbers(f"{candidate.answer} {candidate.question}")
        if missing_number or _share(terms(part) - asked - {t for t in terms(part) if numbers(t)}, said) < 0.6:
            return Fault(Reason.DISAGREEMENT, f"the question's writer meant: {part}")
    for passage, focus, cited in zip(candidate.passages, candidate.focus, candidate.cited, strict=True):
        if focus not in cited:
            return Fault(Reason.DISAGREEMENT, "the answer comes from another sentence than the question")
        if len(set(cited) - set(passage.with_lead_ins([focus]))) >= MOST_SENTENCES_FOR_AN_ANSWER:
            return Fault(Reason.DISAGREEMENT, "the answer strays beyond what was asked")
    evidence = " ".join(candidate.quotes())
    if stray := numbers(candidate.answer, in_words=False) - numbers(" ".join([evidence, candidate.question, *candidate.intended])):
        return Fault(Reason.UNSUPPORTED, f"the evidence does not have the number {min(stray):.15g}")
    if candidate.translated:
        return None
    if _share({term for term in said - _ASKING if not term.isdigit()}, terms(evidence) | asked) < 0.75:
        return Fault(Reason.UNSUPPORTED, "much of the answer is not in the evidence")
    return _invention(candidate, candidate.answer)
