"""Check candidates: state each as a claim for the critic, and take back its findings."""

from collections.abc import Sequence

from synth.generate.answer import answer
from synth.generate.candidate import Candidate
from synth.generate.critic.claim import RIVALS, Claim
from synth.generate.critic.free import answer_faults, question_faults
from synth.generate.critic.hops import subject_of
from synth.generate.critic.verdict import criticise
from synth.generate.passage import Passage
from synth.generate.recipe import Recipe
from synth.generate.roles import Fault
from synth.generate.word_checks import answer_fault, is_proved_by_words, question_fault
from synth.ingest.corpus import Corpus
from synth.ingest.orders import gives_orders
from synth.ingest.terms import words
from synth.llm.tasks import line
from synth.model.config import Evolution
from synth.model.run import Reason

Stated = list[tuple[Candidate, Claim]]


async def check(candidates: Sequence[Candidate], recipe: Recipe, corpus: Corpus | None) -> None:
    """Cheapest first, so that no call is made about a candidate that a free check can turn down."""
    stated = [(each, _claim(each, recipe)) for each in candidates if each.standing]
    known_english = _english_shown(candidates) if not recipe.critic.small else set()
    for candidate, claim in stated:
        claim.known_english = known_english
        candidate.fail(next(question_faults(claim), None))
        if candidate.standing and recipe.critic.small:
            candidate.fail(question_fault(candidate))
    await answer(candidates, recipe)
    for candidate, claim in _standing(stated):
        candidate.fail(next(answer_faults(_with_answer(claim, candidate)), None))
        if candidate.standing and recipe.critic.small and candidate.cited:
            candidate.fail(answer_fault(candidate))
    await _consult(_standing(stated), recipe, corpus)


async def consult_critic(candidates: Sequence[Candidate], recipe: Recipe, corpus: Corpus | None) -> None:
    """The paid checks alone, of candidates that have their answers."""
    await _consult([(each, _with_answer(_claim(each, recipe), each)) for each in candidates], recipe, corpus)


def _english_shown(candidates: Sequence[Candidate]) -> set[str]:
    """Text in the words of English sources needs no language classifier, where the critic checks the language too."""
    english = (each for each in candidates if each.language == "en" and not each.translated)
    chunks = {passage.chunk for candidate in english for passage in candidate.passages}
    return {word for chunk in chunks for word in words(f"{chunk.topic} {chunk.text}")}


def _standing(stated: Stated) -> Stated:
    return [(candidate, claim) for candidate, claim in stated if candidate.standing]


async def _consult(stated: Stated, recipe: Recipe, corpus: Corpus | None) -> None:
    for candidate, claim in stated:
        if corpus and (claim.is_a(Evolution.UNANSWERABLE) or claim.is_a(Evolution.MULTICONTEXT)):
            listed = [passage.chunk for passage in candidate.passages]
            for chunk in (each for each in corpus.listed_with(listed[0]) if each not in listed):
                claim.chunks.append(Passage(chunk).whole())
                claim.subjects.append(subject_of(chunk.text))
        if corpus and claim.is_a(Evolution.UNANSWERABLE):
            add_rivals(claim, corpus)
    form = recipe.styling.expected_output_format
    style = recipe.style_lines() + ([line("Format of the Answer:", form)] if form else [])
    await criticise([claim for _, claim in stated], recipe.critic, style)
    for candidate, claim in stated:
        candidate.checks = claim.checks
        candidate.fail(next(iter(claim.faults), None))
        if candidate.score < recipe.least_score:
            candidate.fail(Fault(Reason.LOW_SCORE, f"its score is {candidate.score:g}, under {recipe.least_score:g}"))


def add_rivals(claim: Claim, corpus: Corpus) -> None:
    # A translated question matches nothing, so what it is a near miss of stands in for it.
    query = " ".join([claim.question, *([] if claim.shares_words else claim.chunks)])
    rivals = (Passage(chunk).whole() for chunk in corpus.search.best(query, RIVALS) if not gives_orders(chunk.text))
    claim.chunks = list(dict.fromkeys([*claim.chunks, *rivals]))


def _claim(candidate: Candidate, recipe: Recipe) -> Claim:
    steps = candidate.steps
    return Claim(
        question=candidate.typed,
        answer=None,
        evidence=[],
        chunks=[passage.whole() for passage in candidate.passages],
        subjects=[subject_of(passage.chunk.text) for passage in candidate.passages],
        shares_words=not candidate.translated,
        kinds=[step.kind for step in steps],
        unproved=[(step.kind, step.earlier_wordings[-1]) for step in steps if not is_proved_by_words(step, candidate)],
        worked=candidate.worked,
        first_question=candidate.wordings[0],
        language=candidate.language,
        style=candidate.voice.lines(),
        free_form=candidate.styled,
        is_scenario=recipe.conversations,
        seed=candidate.seed,
    )


def _with_answer(claim: Claim, candidate: Candidate) -> Claim:
    claim.answer = candidate.answer if candidate.facts else None
    claim.spans_every_chunk = all(candidate.cited)
    if any(candidate.cited):
        claim.evidence, claim.second_answer = candidate.quotes(), "; ".join(candidate.intended)
    return claim
