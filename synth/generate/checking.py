"""Check candidates: state each as a claim for the critic, take back its findings, and mend what can be."""

from collections.abc import Sequence
from dataclasses import replace

from synth.generate.answer import answer
from synth.generate.candidate import Candidate
from synth.generate.critic.claim import RIVALS, Claim
from synth.generate.critic.free import answer_faults, question_faults
from synth.generate.critic.hops import subject_of
from synth.generate.critic.verdict import criticise
from synth.generate.evolve import fall_back
from synth.generate.passage import Passage
from synth.generate.recipe import Recipe
from synth.generate.repair import repair
from synth.generate.roles import Fault
from synth.generate.style import style
from synth.generate.word_checks import answer_fault, is_proved_by_words, question_fault
from synth.ingest.corpus import Corpus
from synth.ingest.orders import gives_orders
from synth.ingest.terms import words
from synth.llm.tasks import line
from synth.model.config import Evolution
from synth.model.run import Reason
from synth.sync import together

Stated = list[tuple[Candidate, Claim]]


async def check_and_mend(candidates: Sequence[Candidate], recipe: Recipe, corpus: Corpus | None) -> None:
    """Until each stands or is past mending. One that a free check turned down does not wait for the critic."""

    known_english = _english_shown(candidates) if not recipe.critic.small else set()

    async def check(unchecked: Sequence[Candidate]) -> None:
        await style(unchecked, recipe)
        passed = await _answer_and_screen(unchecked, recipe, known_english)
        await together([judge(passed), mend([each for each in unchecked if not each.standing])])

    async def mend(checked: Sequence[Candidate]) -> None:
        if reworded := fall_back(checked) + await repair(checked, recipe):
            await check(reworded)

    async def judge(stated: Stated) -> None:
        await _consult(stated, recipe, corpus)
        await mend([candidate for candidate, _ in stated])

    await check(candidates)


async def _answer_and_screen(candidates: Sequence[Candidate], recipe: Recipe, known_english: set[str]) -> Stated:
    """Cheapest first, so that no call is made about a candidate that a free check can turn down."""
    stated = [(each, _claim(each, recipe)) for each in candidates if each.standing]
    for candidate, claim in stated:
        claim.known_english = known_english
        candidate.fail(next(question_faults(claim), None))
        if candidate.standing and recipe.critic.small:
            candidate.fail(question_fault(candidate))
    if recipe.critic.small and recipe.writer.small:
        await _screen_questions(_standing(stated), recipe)
    await answer(candidates, recipe)
    for candidate, claim in _standing(stated):
        candidate.fail(next(answer_faults(_with_answer(claim, candidate)), None))
        if candidate.standing and recipe.critic.small and candidate.cited:
            candidate.fail(answer_fault(candidate))
    return _standing(stated)


async def _screen_questions(stated: Stated, recipe: Recipe) -> None:
    """The embedded model's dearest step is the answer, so checks that need none come first, on the planned sentences.

    They are put again on the cited ones. Those are nearly always the same, and then the prompt is not read twice.
    """
    for candidate, claim in stated:
        if claim.claims_support:
            planned = [each.quoted(each.with_lead_ins(candidate.focus(each))) for each in candidate.passages]
            early = replace(claim, evidence=planned, faults=[], checks={})
            await criticise([early], recipe.critic)
            candidate.fail(next(iter(early.faults), None))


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
    asked_for = recipe.style_lines() + ([line("Format of the Answer:", form)] if form else [])
    await criticise([claim for _, claim in stated], recipe.critic, asked_for)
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
