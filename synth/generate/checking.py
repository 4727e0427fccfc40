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
from synth.llm.tasks import line
from synth.model.config import Evolution
from synth.model.run import Reason


async def check(candidates: Sequence[Candidate], recipe: Recipe, corpus: Corpus | None) -> None:
    """Cheapest first, so that no call is made about a candidate that a free check can turn down."""
    for candidate in (each for each in candidates if each.standing):
        candidate.fail(next(question_faults(_claim(candidate, recipe)), None))
        if candidate.standing and recipe.critic.small:
            candidate.fail(question_fault(candidate))
    await answer(candidates, recipe)
    for candidate in (each for each in candidates if each.standing):
        candidate.fail(next(answer_faults(_claim(candidate, recipe)), None))
        if candidate.standing and recipe.critic.small and candidate.cited:
            candidate.fail(answer_fault(candidate))
    await consult_critic([each for each in candidates if each.standing], recipe, corpus)


async def consult_critic(candidates: Sequence[Candidate], recipe: Recipe, corpus: Corpus | None) -> None:
    claims = [_claim(candidate, recipe) for candidate in candidates]
    for claim in claims:
        if corpus and claim.is_a(Evolution.UNANSWERABLE):
            add_rivals(claim, corpus)
    form = recipe.styling.expected_output_format
    await criticise(
        claims, recipe.critic, recipe.style_lines() + ([line("Format of the Answer:", form)] if form else [])
    )
    for candidate, claim in zip(candidates, claims, strict=True):
        candidate.checks = claim.checks
        candidate.fail(next(iter(claim.faults), None))
        if candidate.score < recipe.least_score:
            candidate.fail(Fault(Reason.LOW_SCORE, f"its score is {candidate.score:g}, under {recipe.least_score:g}"))


def add_rivals(claim: Claim, corpus: Corpus) -> None:
    rivals = (Passage(chunk).whole() for chunk in corpus.search.best(claim.question, RIVALS))
    claim.chunks = list(dict.fromkeys([*claim.chunks, *rivals]))


def _claim(candidate: Candidate, recipe: Recipe) -> Claim:
    steps = candidate.steps
    return Claim(
        question=candidate.typed,
        answer=candidate.answer if candidate.facts else None,
        evidence=candidate.quotes() if any(candidate.cited) else [],
        chunks=[passage.whole() for passage in candidate.passages],
        subjects=[subject_of(passage.chunk.text) for passage in candidate.passages],
        shares_words=not candidate.translated,
        spans_every_chunk=all(candidate.cited),
        kinds=[step.kind for step in steps],
        unproved=[(step.kind, step.earlier_wordings[-1]) for step in steps if not is_proved_by_words(step, candidate)],
        worked=candidate.worked,
        first_question=candidate.wordings[0],
        second_answer="; ".join(candidate.intended) if any(candidate.cited) else None,
        language=candidate.language,
        style=candidate.voice.lines(),
        free_form=candidate.styled,
        is_scenario=recipe.conversations,
        seed=candidate.seed,
    )
