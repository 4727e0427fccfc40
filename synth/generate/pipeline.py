"""The one pipeline: plan a round, work its batches at once, accept in plan order, and refill what was rejected."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from synth.cluster.crew import Crew
from synth.errors import InputError, ProviderError
from synth.generate.batch import Batch, Bench, candidate_for, in_batches, make
from synth.generate.duplicates import Duplicates, Repeat, Suspicions, settle
from synth.generate.outcomes import turn_down
from synth.generate.plan.placer import Placer
from synth.generate.plan.planner import Planner
from synth.generate.recipe import Recipe
from synth.generate.results import Results
from synth.generate.sources import Material
from synth.generate.spares import most_live_spares, spares_for
from synth.llm.cache import cache_key
from synth.llm.pool import BATCHED_CALLS, ModelPool
from synth.model.golden import AnyGolden, ConversationalGolden
from synth.model.run import Outcome, Usage
from synth.sync import cancel_all

# Later rounds learn from earlier ones, so a model that cannot do the job is found out before it costs much.
FIRST_ROUND_BATCHES = 16
LARGEST_ROUND = 8192


Made = tuple[list[Outcome], list[Repeat | None]]
"""A batch's outcomes, and for each of its goldens the earlier one that it repeats, if any."""


class Store:
    """Where a generation starts from, and where its work goes. This one keeps nothing."""

    def __init__(self, goldens: Iterable[AnyGolden] = ()) -> None:
        self._goldens = goldens

    def goldens(self) -> Iterable[AnyGolden]:
        return self._goldens

    def resume(self, fingerprint: str, learn: Callable[[Outcome], None]) -> list[Batch]:
        """Tell what earlier runs with this fingerprint finished, and give the batches that they left unfinished."""
        return []

    def planned(self, batches: list[Batch]) -> None:
        """Called before any of these batches is paid for."""

    def finished(self, outcomes: list[Outcome]) -> None:
        """Called for each batch, in plan order."""


class Generation:
    def __init__(
        self, material: Material, recipe: Recipe, store: Store, *, target: int, pool: ModelPool, results: Results
    ) -> None:
        self.corpus = material.corpus
        self.skipped = list(self.corpus.skipped) if self.corpus else []
        self.recipe = recipe
        self.store = store
        self.target = target
        self.results = results
        self.pool = pool
        self.ledger = pool.ledger
        self.observer = pool.observer
        placer = Placer(self.corpus, guided=recipe.writer.small) if self.corpus else None
        self.planner = Planner(placer, recipe.weights, recipe.rewrites, recipe.seed)
        self.duplicates = Duplicates()
        self.ids: set[str | None] = set()
        self._recorded = Usage()
        for golden in store.goldens():
            if isinstance(golden, ConversationalGolden) != recipe.conversations:
                held = "single questions" if recipe.conversations else "conversations"
                raise InputError(f"The dataset holds {held}, and the two sorts cannot share one. Name another file.")
            self.planner.count_golden(golden)
            results.note_held(golden)
            self._never_repeat(golden)
        for golden in material.seeds:
            self.planner.steer_clear_of(golden)
            self._never_repeat(golden)

    @property
    def held(self) -> int:
        return self.planner.held.total()

    async def run(self, crew: Crew[Bench]) -> None:
        await self._work(self._that_fit(self.recall()), crew)
        while self.held < self.target and (batches := await self._plan_round()):
            self.store.planned(batches)
            await self._work(batches, crew)

    def recall(self) -> list[Batch]:
        """Learn from earlier runs on the same text and settings, and give the batches that they left unfinished."""
        fingerprint = cache_key(self.corpus and self.corpus.fingerprint, self.recipe.identity())[:16]
        return self.store.resume(fingerprint, self.planner.count_outcome)

    def _never_repeat(self, golden: AnyGolden) -> None:
        self.ids.add(golden.id)
        if golden.review.status != "stale":  # a stale golden's question may be asked again, of the new text
            self.duplicates.add(golden)

    def _that_fit(self, batches: list[Batch]) -> list[Batch]:
        room, fitting = self.target - self.held, []
        spares = most_live_spares(self.planner.accepted.total(), self.recipe)
        if room > 0 and (self.pool.settings.batch or sum(map(len, batches)) <= room + spares):
            return batches  # as they were planned, spares and all
        for batch in batches:
            if room > 0:
                fitting.append(batch[:room])
            room -= len(batch)
        return fitting

    async def _plan_round(self) -> list[Batch]:
        size = self.recipe.writer.model.questions_per_call
        batched = bool(self.pool.settings.batch)
        accepted, rejected = self.planner.accepted.total(), self.planner.rejected.total()
        most = BATCHED_CALLS if batched else min(max(FIRST_ROUND_BATCHES * size, 4 * accepted), LARGEST_ROUND)
        count = min(self.target - self.held, most)
        spares = min(spares_for(count, accepted, rejected, self.recipe, batched=batched), most - count)
        slots = []
        for slot in self.planner.plan(count, spares):
            slots.append(slot)
            await asyncio.sleep(0)  # a large round takes a while, and Ctrl-C and a cluster must still be heard
        return in_batches(slots[:count], size) + in_batches(slots[count:], size)

    async def _work(self, batches: list[Batch], crew: Crew[Bench]) -> None:
        waiting = self._started(batches, crew)
        running: deque[asyncio.Task[Made]] = deque()
        dropped: list[Repeat] = []
        try:
            for _ in batches:
                # Work runs only so far ahead of the oldest unfinished batch, which bounds memory.
                running.extend(islice(waiting, max(0, 4 * crew.width - len(running))))
                self._show_progress()
                while not (await asyncio.wait([running[0]], timeout=0.5))[0]:
                    self._show_progress()
                if self.held >= self.target and isinstance(running[0].exception(), ProviderError):
                    break  # a limit that only spares have met has stopped nothing
                outcomes, repeats = running.popleft().result()
                if running and self.held + _kept(repeats) >= self.target:
                    await asyncio.wait(running)  # so that what the spares cost is recorded with these
                self._accept(outcomes, repeats)
                dropped += filter(None, repeats)
        finally:
            await cancel_all(running)
        self.duplicates.withdraw(dropped)  # only now, so that the order of replies decides nothing

    def _started(self, batches: Sequence[Batch], crew: Crew[Bench]) -> Iterator[asyncio.Task[Made]]:
        """Each is compared with those before it in plan order, but none waits for the critic's word on another."""

        async def made(batch: Batch, turn: asyncio.Event, next_turn: asyncio.Event) -> Made:
            outcomes = await crew.run(make, [candidate_for(slot, self.recipe, self.planner.placer) for slot in batch])
            await turn.wait()
            suspicions = self.duplicates.suspect([outcome.golden for outcome in outcomes if outcome.golden])
            next_turn.set()
            if not any(suspicions):
                return outcomes, [None] * len(suspicions)
            return outcomes, await crew.run(_settle, suspicions, urgent=True)

        turn = asyncio.Event()
        turn.set()
        for batch in batches:
            yield asyncio.create_task(made(batch, turn, turn := asyncio.Event()))

    def _accept(self, outcomes: list[Outcome], repeats: list[Repeat | None]) -> None:
        passed = [(outcome, outcome.golden) for outcome in outcomes if outcome.golden]
        for (outcome, golden), repeat in zip(passed, repeats, strict=True):
            if self.held >= self.target:  # a spare, which waits in the plan for a top-up
                outcomes = [each for each in outcomes if each is not outcome]
                continue
            if repeat and repeat.fault:
                turn_down(outcome, *repeat.fault)
                continue
            while golden.id in self.ids:  # as when a stale golden's question is asked again
                golden.id = f"g_{cache_key(golden.id)[:10]}"
            self.ids.add(golden.id)
            self.planner.count_golden(golden)
        if not outcomes:
            return
        for outcome in outcomes:
            self.planner.count_outcome(outcome)
            if self.corpus:
                self.corpus.publish(outcome)
            self.results.note(outcome)
        outcomes[-1].spent = self.ledger.usage + self._recorded.times(-1)
        self._recorded = self.ledger.usage.model_copy()
        self.store.finished(outcomes)
        self._show_progress()

    def _show_progress(self) -> None:
        counts = f"{self.held} of {self.target} accepted, {self.results.reasons.total()} rejected"
        self.observer.progress("Generating", self.held, self.target, f"{counts}, {self.ledger.usage.brief()}")


def _kept(repeats: list[Repeat | None]) -> int:
    return sum(not (repeat and repeat.fault) for repeat in repeats)


async def _settle(bench: Bench, suspicions: Suspicions) -> list[Repeat | None]:
    return await settle(suspicions, bench.recipe.critic)
