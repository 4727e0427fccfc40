"""Take one batch of planned slots through every stage."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from synth.generate.candidate import Candidate
from synth.generate.checking import check_and_mend
from synth.generate.draft import draft
from synth.generate.evolve import evolve
from synth.generate.outcomes import outcome_of
from synth.generate.plan.placer import Placer
from synth.generate.recipe import Recipe
from synth.generate.voice import Voice
from synth.ingest.corpus import Corpus
from synth.llm.cache import cache_key
from synth.llm.endpoints import Provider
from synth.model.run import Outcome, Slot

Batch = list[Slot]

# A reply takes as long as it has items, so a round that would leave the provider idle is cut finer. The user's own
# concurrency has no say in this, since one seed must give one dataset.
BATCHES_AT_ONCE = Provider().concurrency
SMALLEST_BATCH = 4


class Bench(NamedTuple):
    """What the stages work with, beside the candidates."""

    recipe: Recipe
    corpus: Corpus | None


async def make(bench: Bench, candidates: list[Candidate]) -> list[Outcome]:
    recipe = bench.recipe
    await draft(candidates, recipe)
    await evolve(candidates, recipe)
    await check_and_mend(candidates, recipe, bench.corpus)
    return [outcome_of(candidate, recipe) for candidate in candidates]


def candidate_for(slot: Slot, recipe: Recipe, placer: Placer | None) -> Candidate:
    seed = int(cache_key(recipe.seed, slot.number)[:7], 16)
    voice = Voice.for_slot(recipe.styling, slot.number, seed)
    if not placer:
        return Candidate(slot, [], None, recipe.language or "en", translated=False, voice=voice, seed=seed)
    facts = [placer.offers.fact(anchor) for anchor in slot.anchors]
    origin = placer.offers.fact(slot.origin) if slot.origin else None
    spoken = [placer.language(anchor) for anchor in slot.anchors]
    language = recipe.language or spoken[0]
    return Candidate(slot, facts, origin, language, translated=set(spoken) != {language}, voice=voice, seed=seed)


def in_batches(slots: Sequence[Slot], largest: int) -> list[Batch]:
    """Of one kind each where that fills a batch, since each kind's rewrite takes a call. What is left over shares."""
    size = min(largest, max(SMALLEST_BATCH, math.ceil(len(slots) / BATCHES_AT_ONCE)))
    batches, left_over = [], []
    for kind in dict.fromkeys(slot.kind for slot in slots):
        of_kind = [slot for slot in slots if slot.kind == kind]
        whole = len(of_kind) - len(of_kind) % size
        batches += [of_kind[start : start + size] for start in range(0, whole, size)]
        left_over += of_kind[whole:]
    batches += [left_over[start : start + size] for start in range(0, len(left_over), size)]
    return sorted(batches, key=lambda batch: batch[0].number)
