"""Rewrite each drafted question into the kinds that were planned for it, one after another."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from synth.generate.candidate import Candidate
from synth.generate.guided.choice import guided_rewrite
from synth.generate.guided.instructions import add_its_case
from synth.generate.kinds import KINDS, Kind
from synth.generate.recipe import Recipe
from synth.generate.rewrites import Rewrite, Rewritten, drafting_rewrite, general_rewrite, is_drafted_by_its_rewrite
from synth.generate.roles import Fault, Prompt
from synth.generate.word_checks import question_fault
from synth.ingest.terms import words
from synth.model.run import Reason
from synth.sync import together

_DRIFT = (Reason.UNSUPPORTED, Reason.DISAGREEMENT, Reason.WRONG_KIND, Reason.GIVES_ANSWER)


async def evolve(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for turn in range(recipe.rewrites or 1):
        shares: defaultdict[Rewrite, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            for name in [candidate.kind, *candidate.slot.then][turn : turn + candidate.standing]:
                if rewrite := _begin(candidate, recipe.kinds[name], recipe):
                    shares[rewrite].append(candidate)
        await together(_rewrite(share, rewrite, recipe) for rewrite, share in shares.items())


async def _rewrite(candidates: Sequence[Candidate], rewrite: Rewrite, recipe: Recipe) -> None:
    for candidate, reply in await recipe.writer.ask(candidates, rewrite.task, partial(_prompt, rewrite=rewrite)):
        reply.apply(candidate)
        if words(candidate.question) in map(words, candidate.steps[-1].earlier_wordings):
            candidate.fail(Fault(Reason.WRONG_KIND, "the rewrite changed nothing"))
        if recipe.critic.small and recipe.rewrites > 1:
            candidate.fail(question_fault(candidate))
    for candidate in candidates:
        if candidate.fault and len(candidate.steps) > 1:
            candidate.step_back()


def fall_back(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whose last rewrite of several drifted, each put back to the wording before it."""
    drifted = [each for each in candidates if each.fault and each.fault.reason in _DRIFT and len(each.steps) > 1]
    for candidate in drifted:
        candidate.step_back()
    return drifted


def _begin(candidate: Candidate, kind: Kind, recipe: Recipe) -> Rewrite | None:
    if not kind.rewrite:
        return None
    is_guided = recipe.writer.small and bool(candidate.facts)
    guided = guided_rewrite(candidate, kind.name) if is_guided else None
    if is_guided and not guided and candidate.steps and kind.name in KINDS:
        return None  # left to itself, a small model would only spoil what it has
    if not candidate.steps and is_drafted_by_its_rewrite(candidate, recipe):
        rewrite = drafting_rewrite(kind)
    else:
        rewrite = guided or general_rewrite(kind, grounded=bool(candidate.facts))
    candidate.begin(kind, worked=rewrite.worked, guided=bool(guided))
    return None if guided and add_its_case(candidate) else rewrite


def _prompt(candidate: Candidate, rewrite: Rewrite) -> Prompt[Rewritten]:
    lines, reply = rewrite.prompt(candidate)
    return [*lines, *candidate.language_line()], reply
