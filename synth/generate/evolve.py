"""Rewrite each drafted question into the kind that was planned for it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from synth.generate.candidate import Candidate, Fault, Recipe, ask_about
from synth.generate.guided import guided_rewrite
from synth.generate.rewrites import REWRITES, Rewrite, Rewritten
from synth.ingest.terms import words
from synth.model.run import Reason


def _item(candidate: Candidate, rewrite: Rewrite) -> tuple[list[str], type[Rewritten]]:
    lines, reply = rewrite.item(candidate)
    return lines + candidate.language_line(), reply


async def evolve(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    shares: defaultdict[Rewrite, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if rewrite := (recipe.writer.small and guided_rewrite(candidate)) or REWRITES.get(candidate.kind):
            shares[rewrite].append(candidate)
    for rewrite, share in shares.items():
        for candidate, reply in await ask_about(share, recipe.writer, rewrite.task, partial(_item, rewrite=rewrite)):
            reply.apply(candidate)
            if words(candidate.question) == words(candidate.wordings[0]):
                candidate.fault = Fault(Reason.WRONG_KIND, "the rewrite changed nothing")
