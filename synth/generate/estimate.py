"""What a generation would cost, worked out from its real plan and prompts without sending any."""

import json
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from pydantic import BaseModel

from synth.generate.answer import answer
from synth.generate.batch import Batch, candidate_for, in_batches
from synth.generate.candidate import Candidate
from synth.generate.checking import consult_critic
from synth.generate.draft import draft
from synth.generate.evolve import evolve
from synth.generate.pipeline import Generation
from synth.generate.plan.offers import TRIES_FOR_A_SENTENCE
from synth.generate.plan.placer import Placer
from synth.generate.recipe import Recipe
from synth.generate.roles import EXAMINER, About, Prompt, Role, Subject, items_for
from synth.generate.spares import spares_for
from synth.generate.style import style
from synth.ingest.tokens import BYTES_PER_TOKEN
from synth.llm.call import Tokens
from synth.llm.ledger import Ledger
from synth.llm.replies import Reply, strict_schema
from synth.llm.tasks import Task
from synth.model.run import Estimate, Slot, Usage

REJECTION_RATE = 0.3
SMALL_MODEL_REJECTION_RATE = 0.65
# Batches that are costed one by one. Any more are taken to cost the same.
SAMPLE = 200

_PLACEHOLDER = "A question or an answer that is about as long as most of them turn out to be, give or take a word?"
_WRAPPING_OF_A_CALL = 250
_WRAPPING_OF_AN_ITEM = 70


class Tally(Role):
    """Counts each call in place of making it, and gives no reply."""

    def __init__(self, role: Role, ledger: Ledger) -> None:
        super().__init__(role.model)
        self.ledger = ledger

    async def ask(self, subjects: Sequence[About], task: Task, prompt: Callable[[About], Prompt[Reply]]) -> list[Any]:
        _, items = items_for(subjects, prompt)
        size = self.model.questions_per_call
        for group in (items[start : start + size] for start in range(0, len(items), size)):
            schemas = [strict_schema(shape) for shape in {item.reply for item in group}]
            shown = json.dumps([task.instructions, task.examples, schemas], separators=(",", ":"), ensure_ascii=False)
            read = len(shown.encode()) + sum(len(item.text.encode()) + _WRAPPING_OF_AN_ITEM for item in group)
            self._count(read + _WRAPPING_OF_A_CALL, sum(_reply_bytes(item.reply) for item in group))
        return []

    weigh = ask

    async def margin(self, subject: Subject, shown: Sequence[str], question: str) -> None:
        self._count(len("\n".join([EXAMINER, *shown, question]).encode()), BYTES_PER_TOKEN)

    def _count(self, read: int, written: int) -> None:
        self.ledger.usage.calls += 1
        self.ledger.record(self.model.endpoint, Tokens(read // BYTES_PER_TOKEN, written // BYTES_PER_TOKEN))


def _reply_bytes(shape: type[BaseModel]) -> int:
    fields = shape.model_fields.items()
    return 14 + sum(len(name) + 6 + (len(_PLACEHOLDER) if info.annotation is str else 5) for name, info in fields)


async def estimate(generation: Generation) -> Estimate:
    recipe, planner = generation.recipe, generation.planner
    rate = SMALL_MODEL_REJECTION_RATE if recipe.writer.small or recipe.critic.small else REJECTION_RATE
    missing = generation.target - generation.held
    planned = list(planner.plan(missing))
    notes = [f"{kind}: the text suits fewer of these than their share." for kind in sorted(planner.out_of_text)]
    if len(planned) < missing:
        notes = [f"The text has {len(planned):,} sentences to ask about, so the run is likely to fall short."]
        if not recipe.writer.small:  # a capable writer is asked about each sentence again
            planned = (planned * TRIES_FOR_A_SENTENCE)[:missing]
    if_all_pass = await _cost(in_batches(planned, recipe.writer.model.questions_per_call), recipe, planner.placer)
    refills = _refills(planned, rate, recipe, batched=bool(generation.pool.settings.batch))
    return Estimate(
        requested=generation.target,
        written=generation.held,
        planned=len(planned),
        kinds=dict(Counter(str(slot.kind) for slot in planned).most_common()),
        documents=dict(Counter(slot.anchors[0].source for slot in planned if slot.anchors).most_common()),
        skipped=generation.skipped,
        notes=notes,
        usage=generation.ledger.usage,
        estimate=if_all_pass,
        rejection_rate=rate,
        with_rejections=if_all_pass + await _cost(refills, recipe, planner.placer),
    )


def _refills(planned: list[Slot], rate: float, recipe: Recipe, *, batched: bool) -> list[Batch]:
    """Each round makes up what the one before lost, in smaller and emptier batches."""
    batches: list[Batch] = []
    wanted = tried = len(planned)
    while (wanted := wanted - max(1, round(tried * (1 - rate)))) > 0:
        accepted = len(planned) - wanted
        spares = spares_for(wanted, accepted, round(accepted * rate / (1 - rate)), recipe, batched=batched)
        for count in (wanted, spares):
            batches += in_batches(list(islice(cycle(planned), count)), recipe.writer.model.questions_per_call)
        tried = wanted + spares
    return batches


async def _cost(batches: Sequence[Batch], recipe: Recipe, placer: Placer | None) -> Usage:
    ledger = Ledger()
    rehearsal = replace(recipe, writer=Tally(recipe.writer, ledger), critic=Tally(recipe.critic, ledger))
    sample = random.Random(0).sample(batches, min(SAMPLE, len(batches)))
    for batch in sample:
        await _rehearse(batch, rehearsal, placer)
    return ledger.usage.times(len(batches) / max(1, len(sample)))


async def _rehearse(batch: Batch, recipe: Recipe, placer: Placer | None) -> None:
    candidates = [_filled_in(candidate_for(slot, recipe, placer)) for slot in batch]
    for stage in (draft, evolve, style, answer):
        await stage(candidates, recipe)
    await consult_critic(candidates, recipe, placer.corpus if placer else None)


def _filled_in(candidate: Candidate) -> Candidate:
    candidate.reword(_PLACEHOLDER)
    candidate.answer, candidate.intended = _PLACEHOLDER, [_PLACEHOLDER]
    candidate.cited = [passage.with_lead_ins(candidate.focus(passage)) for passage in candidate.passages]
    return candidate
