"""The critic for a small model. It nearly always says yes, so what is read is its margin on one question.

Each threshold holds for the default model and the very wording beside it. Other small models get 0.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from synth.generate.critic.claim import Claim
from synth.generate.critic.hops import has_its_answer, joined_questions, least_contribution, two_subjects_are_named
from synth.generate.cues import is_negated
from synth.generate.roles import Fault, Role
from synth.ingest.sentences import split_sentences
from synth.ingest.terms import terms
from synth.llm.tasks import line
from synth.model.config import Evolution
from synth.model.run import Reason

_CORRECT = "Is the Answer correct and fully supported by the Text?"
_ANSWERED = "Does the Text give the answer to exactly this Question?"

# For the two questions above. The model is less sure of an answer that is not in one sentence word for word.
_LOOKED_UP = (5.3, 2.5)
_JOINED = (4.3, 0.8)
_WORKED_OUT = (2.0, -1.0)
_BENEFIT_OF_DOUBT = 1.3
_BENEFIT_FOR_SUPPORT = 1.0
_COST_OF_A_STRAY_NEGATION = 2.5
# It doubts most true chains of facts, so one that the words bear out gets more.
_BENEFIT_FOR_A_CHAIN = 3.5
_UNANSWERED_BELOW = 0.0
_LEAST_RISE = 0.4
# Where some passage supplies only one word of the question, and where each supplies more.
_ALONE_BELOW = (1.5, 3.0)
# Where no passage alone seemed to answer it, and where one did.
_LEAST_GAIN = (0.7, 1.5)
_ONE_IS_ENOUGH = Fault(Reason.WRONG_KIND, "one passage alone answers it as well as all do")


async def examine_by_margin(claims: Sequence[Claim], critic: Role) -> None:
    """On style and clarity its margins are noise, so those are left to the checks on words."""
    for claim in claims:
        if claim.claims_support:
            await _support(claim, critic)
        if claim.is_a(Evolution.MULTICONTEXT) and len(claim.chunks) > 1:
            await _needs_every_chunk(claim, critic)
        if claim.is_a(Evolution.UNANSWERABLE):
            await _unanswered(claim, critic)
        await _kinds(claim, critic)


async def _support(claim: Claim, critic: Role) -> None:
    thresholds = _WORKED_OUT if claim.worked else _JOINED if claim.is_a(Evolution.MULTICONTEXT) else _LOOKED_UP
    # Both open with the evidence, so it is read once.
    shown = [*claim.evidence, claim.question_line]
    probes = [
        ("supported", shown + claim.answer_lines, _CORRECT, thresholds[0], "the evidence does not give this answer"),
        ("answerable", shown, _ANSWERED, thresholds[1], "the evidence answers another question"),
    ][claim.answer is None :]
    excesses = []
    for check, lines, question, threshold, otherwise in probes:
        if (margin := await critic.margin(claim, lines, question)) is not None:
            excesses.append(margin - threshold * critic.calibrated)
            if not claim.audited:
                detail = f"{otherwise} (margin {margin:.1f}, needs {threshold * critic.calibrated:g})"
                claim.record(check, excesses[-1], Fault(Reason.UNSUPPORTED, detail))
    if claim.audited and excesses:
        check, *_, otherwise = probes[0]
        is_chain = claim.is_a(Evolution.MULTICONTEXT) and two_subjects_are_named(claim) and has_its_answer(claim)
        benefit = _BENEFIT_FOR_A_CHAIN if is_chain else _BENEFIT_FOR_SUPPORT
        excess = fmean(excesses) + (benefit - _COST_OF_A_STRAY_NEGATION * _negates_alone(claim)) * critic.calibrated
        claim.record(check, excess, Fault(Reason.UNSUPPORTED, otherwise))


def _negates_alone(claim: Claim) -> bool:
    """Whether the question has a "not" that the sentence most like it lacks, which the model tends to read past."""
    text = "\n\n".join(claim.evidence)
    sought = terms(f"{claim.question} {claim.answer or ''}")
    sentences = (span.of(text) for span in split_sentences(text))
    nearest = max(sentences, key=lambda sentence: len(terms(sentence) & sought), default="")
    return is_negated(claim.question) and not is_negated(nearest)


async def _needs_every_chunk(claim: Claim, critic: Role) -> None:
    """It is shown each passage alone. As it guesses what is missing, the words must also lead through each."""
    contribution = least_contribution(claim)
    if claim.shares_words and not contribution:
        claim.record("needs_more", -math.inf, Fault(Reason.WRONG_KIND, "only one of its passages adds anything"))
        return
    # It says yes to a passage that answers half of two joined questions, so each passage is asked the other half.
    halves = joined_questions(claim)
    tries = [
        await critic.margin(claim, [chunk, line("Question:", _furthest(halves or [claim.question], chunk))], _ANSWERED)
        for chunk in claim.chunks
    ]
    if None in tries:
        return
    alone = max(margin for margin in tries if margin is not None)
    if halves:
        claim.record("needs_more", _ALONE_BELOW[claim.audited] * critic.calibrated - alone, _ONE_IS_ENOUGH)
        return
    is_led_through = two_subjects_are_named(claim)
    # Where the words plainly need each passage, a yes on one alone is more often a guess.
    benefit = _BENEFIT_OF_DOUBT * (claim.audited and is_led_through and contribution > 1)
    shortfall = (_ALONE_BELOW[contribution > 1] + benefit) * critic.calibrated - alone
    if shortfall < 0 or not is_led_through:
        # In doubt, it must be clearly surer with every passage than with the best one.
        if (joined := await critic.margin(claim, [*claim.chunks, claim.question_line], _ANSWERED)) is None:
            return
        shortfall = joined - alone - _LEAST_GAIN[shortfall < 0] * critic.calibrated
    claim.record("needs_more", shortfall, _ONE_IS_ENOUGH)


def _furthest(questions: Sequence[str], text: str) -> str:
    return min(questions, key=lambda question: len(terms(question) & terms(text)) / (len(terms(question)) or 1))


async def _unanswered(claim: Claim, critic: Role) -> None:
    threshold = (_UNANSWERED_BELOW + _BENEFIT_OF_DOUBT * claim.audited) * critic.calibrated
    for chunk in claim.chunks:
        if (margin := await critic.margin(claim, [chunk, claim.question_line], _ANSWERED)) is not None:
            detail = f"the documents may answer it (margin {margin:.1f}, must be under {threshold:g})"
            claim.record("unanswered", threshold - margin, Fault(Reason.WRONG_KIND, detail))


async def _kinds(claim: Claim, critic: Role) -> None:
    """Alone, its margin on a kind says little. The rise from the earlier wording to the final one says more."""
    for kind, earlier in claim.unproved:
        asked = f"Is this {kind.definition.rstrip('.')}?"
        before = await critic.margin(claim, [line("Question:", earlier)], asked)
        after = await critic.margin(claim, [claim.question_line], asked)
        if before is not None and after is not None:
            claim.record("right_kind", after - before - _LEAST_RISE, Fault(Reason.WRONG_KIND, "it is not of its kind"))
