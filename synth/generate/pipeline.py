"""The one pipeline: plan a round, work its batches at once, accept in plan order, and refill what was rejected."""

import asyncio
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from synth.generate.answer import answer
from synth.generate.candidate import Candidate, Recipe
from synth.generate.critic import criticise
from synth.generate.draft import draft
from synth.generate.duplicates import Duplicates
from synth.generate.evolve import evolve
from synth.generate.free_checks import check_answers, check_questions
from synth.generate.plan import Planner
from synth.generate.repair import repair
from synth.generate.style import style
from synth.ingest.corpus import Corpus
from synth.llm.cache import cache_key
from synth.llm.ledger import Ledger
from synth.model.config import Evolution
from synth.model.golden import Golden
from synth.model.run import Outcome, Reason, Rejection, Slot
from synth.observer import Observer

# Later rounds learn from earlier ones, so a model that cannot do the job is found out before it costs much.
FIRST_ROUND_BATCHES = 16
LARGEST_ROUND = 8192

Batch = list[Slot]


@dataclass
class Store:
    """Where a generation starts from, and where its work goes. This one keeps nothing."""

    goldens: list[Golden] = field(default_factory=list)

    def resume(self, fingerprint: str) -> tuple[list[Outcome], list[Batch]]:
        """What earlier runs with this fingerprint finished, and the batches that they left unfinished."""
        return [], []

    def planned(self, batches: list[Batch]) -> None:
        """Called before any of these batches is paid for."""

    def finished(self, outcomes: list[Outcome]) -> None:
        """Called for each batch, in plan order."""


class Generation:
    def __init__(
        self,
        corpus: Corpus,
        recipe: Recipe,
        weights: Mapping[Evolution, float],
        store: Store,
        *,
        target: int,
        concurrency: int,
        ledger: Ledger,
        observer: Observer,
    ) -> None:
        self.corpus = corpus
        self.recipe = recipe
        self.store = store
        self.target = target
        self.concurrency = concurrency
        self.ledger = ledger
        self.observer = observer
        self.planner = Planner(corpus, weights, recipe.seed, guided=recipe.writer.small)
        self.duplicates = Duplicates()
        self.ids: set[str | None] = set()
        self.added: list[Golden] = []
        self.rejections: list[Rejection] = []
        for golden in store.goldens:
            self._count(golden)

    @property
    def held(self) -> int:
        return self.planner.held.total()

    async def run(self) -> None:
        if self.held >= self.target:
            return
        history, unfinished = self.store.resume(self._fingerprint())
        for outcome in history:
            self.planner.count_outcome(outcome)
        await self._work(self._that_fit(unfinished))
        while self.held < self.target and (batches := self._plan_round()):
            self.store.planned(batches)
            await self._work(batches)

    def reasons(self) -> dict[str, int]:
        return dict(Counter(rejection.reason.value for rejection in self.rejections).most_common())

    def notes(self) -> list[str]:
        """Why the mix of kinds, or the count, is not what was asked for."""
        planner, notes = self.planner, []
        short = self.held < self.target
        handed_over = "" if short else " The other kinds took its share."
        total_weight = sum(planner.weights.values())
        for kind, weight in planner.weights.items():
            if not short and planner.held[kind] > self.target * weight / total_weight - 1:
                continue
            if planner.struggling(kind):
                tried = planner.rejected[kind] + planner.accepted[kind]
                notes.append(f"{kind}: {planner.rejected[kind]} of {tried} candidates were rejected.{handed_over}")
            elif kind in planner.out_of_text:
                lack = "passages that link up" if kind is Evolution.MULTICONTEXT else "sentences left to ask about"
                notes.append(f"{kind}: there are too few {lack}.{handed_over}")
        return notes

    def _fingerprint(self) -> str:
        recipe = self.recipe
        models = (recipe.writer.identity, recipe.critic.identity, recipe.writer.questions_per_call)
        settings = (repr(recipe.styling), recipe.max_repairs, recipe.seed, recipe.language, dict(self.planner.weights))
        return cache_key(self.corpus.fingerprint, self.corpus.cross_file, models, settings)[:16]

    def _that_fit(self, batches: list[Batch]) -> list[Batch]:
        room, fitting = self.target - self.held, []
        for batch in batches:
            if room > 0:
                fitting.append(batch[:room])
            room -= len(batch)
        return fitting

    def _plan_round(self) -> list[Batch]:
        size = self.recipe.writer.questions_per_call
        most = min(max(FIRST_ROUND_BATCHES * size, 4 * self.planner.accepted.total()), LARGEST_ROUND)
        slots = self.planner.plan(min(self.target - self.held, most))
        batches = []
        for kind in self.planner.weights:
            of_kind = [slot for slot in slots if slot.kind is kind]
            batches += [of_kind[start : start + size] for start in range(0, len(of_kind), size)]
        return sorted(batches, key=lambda batch: batch[0].number)

    async def _work(self, batches: list[Batch]) -> None:
        turns = asyncio.Semaphore(self.concurrency)

        async def in_turn(batch: Batch) -> list[Outcome]:
            async with turns:
                return await self._make(batch)

        # Work runs only so far ahead of the oldest unfinished batch, which bounds memory.
        waiting = (asyncio.create_task(in_turn(batch)) for batch in batches)
        running = deque(islice(waiting, 4 * self.concurrency))
        try:
            while running:
                self._show_progress()
                if (await asyncio.wait([running[0]], timeout=0.5))[0]:
                    self._accept(running.popleft().result())
                    running.extend(islice(waiting, 1))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _make(self, batch: Batch) -> list[Outcome]:
        recipe = self.recipe
        candidates = [self._candidate(slot) for slot in batch]
        for stage in (draft, evolve, style):
            await stage(candidates, recipe)
        unchecked: Sequence[Candidate] = candidates
        for repairs_left in range(recipe.max_repairs, -1, -1):
            check_questions(unchecked, recipe)
            await answer(unchecked, recipe)
            check_answers(unchecked, recipe)
            await criticise(unchecked, recipe)
            if not repairs_left or not (unchecked := await repair(unchecked, recipe)):
                break
        return [candidate.outcome(recipe) for candidate in candidates]

    def _candidate(self, slot: Slot) -> Candidate:
        passages = [self.planner.passage(anchor) for anchor in slot.anchors]
        focus = [passage.starts.index(anchor.start) for passage, anchor in zip(passages, slot.anchors, strict=True)]
        spoken = [self.planner.language(anchor.source) for anchor in slot.anchors]
        language = self.recipe.language or spoken[0]
        seed = int(cache_key(self.recipe.seed, slot.number)[:7], 16)
        return Candidate(slot, passages, focus, language, translated=set(spoken) != {language}, seed=seed)

    def _accept(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.golden and (twin := self.duplicates.twin_of(outcome.golden)):
                outcome.rejection = _as_duplicate(outcome.golden, outcome.slot.kind, twin)
                outcome.golden = None
            if outcome.golden:
                while outcome.golden.id in self.ids:  # as when a stale golden's question is asked again
                    outcome.golden.id = f"g_{cache_key(outcome.golden.id)[:10]}"
                self._count(outcome.golden)
                self.added.append(outcome.golden)
            if outcome.rejection:
                self.rejections.append(outcome.rejection)
            self.planner.count_outcome(outcome)
        self.store.finished(outcomes)
        self._show_progress()

    def _count(self, golden: Golden) -> None:
        self.ids.add(golden.id)
        self.planner.count_golden(golden)
        if golden.review.status != "stale":  # a stale golden's question may be asked again, of the new text
            self.duplicates.add(golden)

    def _show_progress(self) -> None:
        detail = f"{self.held} of {self.target} accepted, {len(self.rejections)} rejected, {self.ledger.usage.brief()}"
        self.observer.progress("Generating", self.held, self.target, detail)


def _as_duplicate(golden: Golden, kind: Evolution, twin: str) -> Rejection:
    return Rejection(
        reason=Reason.DUPLICATE,
        detail=f"it repeats: {twin}",
        kind=kind,
        **golden.model_dump(include={"source_file", "input", "expected_output", "evidence", "lineage"}),
    )
