"""A whole generation, from a source and settings to a summary. The command and the Python API both run this."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from synth.cluster.crew import Alone, Crew, check_cluster, on_cluster
from synth.errors import InputError
from synth.generate.batch import Bench
from synth.generate.estimate import estimate
from synth.generate.kinds import kinds_with
from synth.generate.pipeline import Generation, Store
from synth.generate.recipe import Recipe
from synth.generate.remote import order_for
from synth.generate.results import Results
from synth.generate.roles import Role
from synth.generate.sources import Documents, Material, Source
from synth.ingest.language import language_code, language_of
from synth.llm.endpoints import default_models
from synth.llm.pool import CallSettings, ModelPool, destination
from synth.model.config import Evolution, EvolutionConfig, FiltrationConfig, StylingConfig, Variation
from synth.model.document import Chunk
from synth.model.golden import AnyGolden
from synth.model.run import Estimate, Summary
from synth.observer import Observer

MOST_GOLDENS = 1_000_000


@dataclass(kw_only=True)
class Job:
    source: Source
    count: int | None
    """None leaves it to the source."""
    conversations: bool = False
    model: Any = None
    seed: int = 0
    language: str | None = None
    evolution: EvolutionConfig
    styling: StylingConfig
    filtration: FiltrationConfig
    calls: CallSettings
    observer: Observer
    earlier: Sequence[AnyGolden] = ()
    """Made before, and not to be repeated."""
    results: Results = field(default_factory=Results)
    generation: Generation | None = field(default=None, init=False)
    """Set once the work starts, so that what was done can be reported after a stop."""

    async def run(self, store: Store) -> None:
        check_cluster(self.calls)
        async with self._prepared(store) as generation:
            if generation.held < generation.target:
                self._announce(generation.recipe)
                async with self._crew(generation) as crew:
                    await generation.run(crew)

    async def estimate(self, store: Store) -> Estimate:
        async with self._prepared(store) as generation:
            return await estimate(generation)

    def summary(self) -> Summary | None:
        if not (generation := self.generation):
            return None
        return Summary(
            requested=generation.target,
            written=generation.held,
            added=self.results.added,
            kinds=dict((+generation.planner.held).most_common()),
            rejected=dict(self.results.reasons.most_common()),
            skipped=generation.skipped,
            notes=generation.planner.notes(generation.target),
            usage=generation.ledger.usage,
        )

    @asynccontextmanager
    async def _prepared(self, store: Store) -> AsyncIterator[Generation]:
        if self.count is not None:
            _check_count(self.count)
        if self.conversations and self.styling.variation:
            raise InputError("Surface variation is for single questions. Describe how people type in a persona.")
        async with ModelPool(self.calls, self.observer) as pool:
            writer, critic = (Role(pool.get(model)) for model in self._models())
            language = language_code(self.language) if self.language else None
            material = await self.source.load(pool)
            self.generation = Generation(
                replace(material, seeds=[*material.seeds, *self.earlier]),
                self._recipe(writer, critic, material, language),
                store,
                target=_check_count(self.count or material.usual_count),
                pool=pool,
                results=self.results,
            )
            yield self.generation

    def _models(self) -> tuple[Any, Any]:
        model = self.model if self.model is not None else os.environ.get("SYNTH_MODEL") or None
        writer, critic = default_models() if model is None else (model, model)
        return writer, self.filtration.critic_model or os.environ.get("SYNTH_CRITIC") or critic

    def _crew(self, generation: Generation) -> AbstractAsyncContextManager[Crew[Bench]]:
        bench, pool = Bench(generation.recipe, generation.corpus), generation.pool
        if not self.calls.cluster:
            return nullcontext(Alone(bench, pool.concurrency))
        return on_cluster(order_for(bench, pool, *self._models()), pool, pool.concurrency)

    def _recipe(self, writer: Role, critic: Role, material: Material, language: str | None) -> Recipe:
        styling = self.styling
        if not material.corpus:
            examples = styling.examples or tuple(
                golden.question[:2000] for golden in material.seeds if golden.counts and golden.question.strip()
            )
            styling = replace(styling, examples=examples)
            brief = [*examples[:50]] or [text for text in (styling.scenario, styling.task) if text]
            if not brief:
                where = " In Python, that is conversational_styling_config." * self.conversations
                raise InputError(
                    f"From scratch, say what to ask about: a scenario, a task or example questions.{where}"
                )
            language = language or language_of([Chunk("", " ".join(brief), 0)])
        return Recipe(
            writer=writer,
            critic=critic,
            kinds=kinds_with(self.evolution.evolutions),
            weights=self._weights(grounded=material.corpus is not None),
            rewrites=self.evolution.num_evolutions,
            styling=styling,
            conversations=self.conversations,
            max_repairs=self.filtration.max_quality_retries,
            least_score=self.filtration.synthetic_input_quality_threshold,
            seed=self.seed,
            language=language,
            chunking=self.source.chunking if isinstance(self.source, Documents) else {},
        )

    def _weights(self, *, grounded: bool) -> dict[str, float]:
        weights: dict[str, float] = {}
        for kind, weight in self.evolution.evolutions.items():
            if grounded or kind not in (Evolution.MULTICONTEXT, Evolution.UNANSWERABLE):
                is_kept = self.evolution.num_evolutions or kind == Evolution.UNANSWERABLE
                name = str(kind if is_kept else Evolution.DIRECT)
                weights[name] = weights.get(name, 0) + weight
        if not weights:
            raise InputError("Multi-context and unanswerable questions need documents. Give another kind a weight.")
        return weights

    def _announce(self, recipe: Recipe) -> None:
        styling = self.styling
        has_style = styling.restyles_input or styling.expected_output_format or Variation.TERSE in styling.variation
        if recipe.critic.small and has_style:
            self.observer.notice("The embedded critic checks facts, not style. To check style too, name a --critic.")
        writer, critic = (destination(role.model, self.calls.cluster) for role in (recipe.writer, recipe.critic))
        same = recipe.critic.model is recipe.writer.model
        self.observer.notice(
            f"Writing and checking with {writer}." if same else f"Writing with {writer}, checking with {critic}."
        )


def _check_count(count: int) -> int:
    if not isinstance(count, int) or not 1 <= count <= MOST_GOLDENS:
        raise InputError(f"The number of goldens must be a whole number from 1 to {MOST_GOLDENS:,}.")
    return count
