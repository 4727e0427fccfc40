"""Take one batch of planned slots through every stage."""

from collections.abc import Sequence

from synth.generate.candidate import Candidate
from synth.generate.checking import check
from synth.generate.draft import draft
from synth.generate.evolve import evolve, fall_back
from synth.generate.outcomes import outcome_of
from synth.generate.plan.placer import Placer
from synth.generate.recipe import Recipe
from synth.generate.repair import repair
from synth.generate.style import style
from synth.generate.voice import Voice
from synth.llm.cache import cache_key
from synth.model.run import Outcome, Slot

Batch = list[Slot]


async def make(batch: Batch, recipe: Recipe, placer: Placer | None) -> list[Outcome]:
    candidates = [candidate_for(slot, recipe, placer) for slot in batch]
    for stage in (draft, evolve, style):
        await stage(candidates, recipe)
    unchecked: Sequence[Candidate] = candidates
    while unchecked:
        await check(unchecked, recipe, placer.corpus if placer else None)
        put_back = fall_back(unchecked)
        unchecked = put_back + await repair(unchecked, recipe)
        await style(put_back, recipe)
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


def in_batches(slots: Sequence[Slot], size: int) -> list[Batch]:
    """Of one kind each where that fills a batch, since each kind's rewrite takes a call. What is left over shares."""
    batches, left_over = [], []
    for kind in dict.fromkeys(slot.kind for slot in slots):
        of_kind = [slot for slot in slots if slot.kind == kind]
        whole = len(of_kind) - len(of_kind) % size
        batches += [of_kind[start : start + size] for start in range(0, whole, size)]
        left_over += of_kind[whole:]
    batches += [left_over[start : start + size] for start in range(0, len(left_over), size)]
    return sorted(batches, key=lambda batch: batch[0].number)
