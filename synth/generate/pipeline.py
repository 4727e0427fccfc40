"""The one pipeline: plan a round, work its batches at once, accept in plan order, and refill what was rejected."""

import asyncio
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import islice

from synth.generate.batch import Batch, in_batches, make
from synth.generate.duplicates import Duplicates
from synth.generate.outcomes import turn_down
from synth.generate.plan.placer import Placer
from synth.generate.plan.planner import Planner
from synth.generate.recipe import Recipe
from synth.generate.sources import Material
from synth.llm.cache import cache_key
from synth.llm.pool import ModelPool
from synth.model.golden import AnyGolden
from synth.model.run import Outcome, Rejection, Usage

# Later rounds learn from earlier ones, so a model that cannot do the job is found out before it costs much.
FIRST_ROUND_BATCHES = 16
LARGEST_ROUND = 8192


@dataclass
class Store:
    """Where a generation starts from, and where its work goes. This one keeps nothing."""

    goldens: list[AnyGolden] = field(default_factory=list)

    def resume(self, fingerprint: str) -> tuple[list[Outcome], list[Batch]]:
        """What earlier runs with this fingerprint finished, and the batches that they left unfinished."""
        return [], []

    def planned(self, batches: list[Batch]) -> None:
        """Called before any of these batches is paid for."""

    def finished(self, outcomes: list[Outcome]) -> None:
        """Called for each batch, in plan order."""


class Generation:
    def __init__(self, material: Material, recipe: Recipe, store: Store, *, target: int, pool: ModelPool) -> None:
        self.corpus = material.corpus
        self.skipped = list(self.corpus.skipped) if self.corpus else []
        self.recipe = recipe
        self.store = store
        self.target = target
        self.concurrency = pool.concurrency
        self.ledger = pool.ledger
        self.observer = pool.observer
        placer = Placer(self.corpus, guided=recipe.writer.small) if self.corpus else None
        self.planner = Planner(placer, recipe.weights, recipe.rewrites, recipe.seed)
        self.duplicates = Duplicates()
        self.ids = {golden.id for golden in (*store.goldens, *material.seeds)}
        self.added: list[AnyGolden] = []
        self.rejections: list[Rejection] = []
        self._recorded = Usage()
        for golden in store.goldens:
            self.planner.count_golden(golden)
        for golden in material.seeds:
            self.planner.steer_clear_of(golden)
        for golden in (*store.goldens, *material.seeds):
            if golden.review.status != "stale":  # a stale golden's question may be asked again, of the new text
                self.duplicates.add(golden)

    @property
    def held(self) -> int:
        return self.planner.held.total()

    async def run(self) -> None:
        await self._work(self._that_fit(self.recall()))
        while self.held < self.target and (batches := self._plan_round()):
            self.store.planned(batches)
            await self._work(batches)

    def recall(self) -> list[Batch]:
        """Learn from earlier runs on the same text and settings, and give the batches that they left unfinished."""
        fingerprint = cache_key(self.corpus and self.corpus.fingerprint, self.recipe.identity())[:16]
        history, unfinished = self.store.resume(fingerprint)
        for outcome in history:
            self.planner.count_outcome(outcome)
        return unfinished

    def reasons(self) -> dict[str, int]:
        return dict(Counter(rejection.reason.value for rejection in self.rejections).most_common())

    def _that_fit(self, batches: list[Batch]) -> list[Batch]:
        room, fitting = self.target - self.held, []
        for batch in batches:
            if room > 0:
                fitting.append(batch[:room])
            room -= len(batch)
        return fitting

    def _plan_round(self) -> list[Batch]:
        size = self.recipe.writer.model.questions_per_call
        most = min(max(FIRST_ROUND_BATCHES * size, 4 * self.planner.accepted.total()), LARGEST_ROUND)
        return in_batches(self.planner.plan(min(self.target - self.held, most)), size)

    async def _work(self, batches: list[Batch]) -> None:
        turns = asyncio.Semaphore(self.concurrency)

        async def in_turn(batch: Batch) -> list[Outcome]:
            async with turns:
                return await make(batch, self.recipe, self.planner.placer)

        # Work runs only so far ahead of the oldest unfinished batch, which bounds memory.
        waiting = (asyncio.create_task(in_turn(batch)) for batch in batches)
        running = deque(islice(waiting, 4 * self.concurrency))
        try:
            while running:
                self._show_progress()
                if (await asyncio.wait([running[0]], timeout=0.5))[0]:
                    await self._accept(running.popleft().result())
                    running.extend(islice(waiting, 1))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _accept(self, outcomes: list[Outcome]) -> None:
        passed = [(outcome, outcome.golden) for outcome in outcomes if outcome.golden]
        repeats = await self.duplicates.sift([golden for _, golden in passed], self.recipe.critic)
        for (outcome, golden), repeat in zip(passed, repeats, strict=True):
            if repeat and repeat.fault:
                turn_down(outcome, *repeat.fault)
                continue
            while golden.id in self.ids:  # as when a stale golden's question is asked again
                golden.id = f"g_{cache_key(golden.id)[:10]}"
            self.ids.add(golden.id)
            self.planner.count_golden(golden)
            self.added.append(golden)
        for outcome in outcomes:
            self.planner.count_outcome(outcome)
            if self.corpus:
                self.corpus.publish(outcome)
            if outcome.rejection:
                self.rejections.append(outcome.rejection)
        outcomes[-1].spent = self.ledger.usage + self._recorded.times(-1)
        self._recorded = self.ledger.usage.model_copy()
        self.store.finished(outcomes)
        self._show_progress()

    def _show_progress(self) -> None:
        detail = f"{self.held} of {self.target} accepted, {len(self.rejections)} rejected, {self.ledger.usage.brief()}"
        self.observer.progress("Generating", self.held, self.target, detail)
