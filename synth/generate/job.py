"""A whole generation, from paths and settings to a summary. The command and the Python API both run this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth.generate.candidate import Recipe
from synth.generate.pipeline import Generation, Store
from synth.ingest.corpus import Corpus
from synth.ingest.language import language_code
from synth.ingest.load import load_corpus, nothing_usable, skip_notices
from synth.llm.endpoints import default_models
from synth.llm.pool import CallSettings, ModelPool, destination
from synth.model.config import ContextConstructionConfig, EvolutionConfig, FiltrationConfig, StylingConfig
from synth.model.run import Summary
from synth.observer import Observer

MOST_GOLDENS = 1_000_000


@dataclass(kw_only=True)
class Job:
    paths: Sequence[Path]
    chunks_file: Path | None = None
    count: int | None
    """None sizes the dataset by the documents: `goldens_per_context` for each context that they may give."""
    goldens_per_context: int = 2
    model: Any = None
    seed: int = 0
    language: str | None = None
    contexts: ContextConstructionConfig
    evolution: EvolutionConfig
    styling: StylingConfig
    filtration: FiltrationConfig
    calls: CallSettings
    observer: Observer
    generation: Generation | None = field(default=None, init=False)
    """Set once the work starts, so that what was done can be reported after a stop."""

    async def run(self, store: Store) -> None:
        if not 1 <= (self.goldens_per_context if self.count is None else self.count) <= MOST_GOLDENS:
            raise InputError(f"The number of goldens must be from 1 to {MOST_GOLDENS:,}.")
        async with ModelPool(self.calls, self.observer) as pool:
            recipe = self._recipe(pool)
            corpus = await load_corpus(self.paths, self.chunks_file, self.contexts, pool)
            for notice in skip_notices(corpus.skipped):
                self.observer.notice(notice)
            if not corpus.usable:
                raise nothing_usable(corpus, [*self.paths, *filter(None, [self.chunks_file])])
            self.generation = Generation(
                corpus,
                recipe,
                self.evolution.evolutions,
                store,
                target=self.count or self._count_for(corpus),
                concurrency=pool.concurrency,
                ledger=pool.ledger,
                observer=self.observer,
            )
            if self.generation.held < self.generation.target:
                self._announce(recipe)
                await self.generation.run()

    def summary(self) -> Summary | None:
        if not (generation := self.generation):
            return None
        return Summary(
            requested=generation.target,
            written=generation.held,
            added=len(generation.added),
            kinds=dict((+generation.planner.held).most_common()),
            rejected=generation.reasons(),
            skipped=list(generation.corpus.skipped),
            notes=generation.notes(),
            usage=generation.ledger.usage,
        )

    def _recipe(self, pool: ModelPool) -> Recipe:
        writer, critic = default_models() if self.model is None else (self.model, self.model)
        return Recipe(
            writer=pool.get(writer),
            critic=pool.get(self.filtration.critic_model or critic),
            styling=self.styling,
            max_repairs=self.filtration.max_quality_retries,
            seed=self.seed,
            language=language_code(self.language) if self.language else None,
        )

    def _count_for(self, corpus: Corpus) -> int:
        chunks = Counter(chunk.source for chunk in corpus.usable)
        return self.goldens_per_context * sum(min(n, self.contexts.max_contexts_per_document) for n in chunks.values())

    def _announce(self, recipe: Recipe) -> None:
        if recipe.critic.small and self.styling != StylingConfig():
            self.observer.notice("The embedded critic checks facts, not style. To check style too, name a --critic.")
        if recipe.critic is recipe.writer:
            self.observer.notice(f"Writing and checking with {destination(recipe.writer)}.")
        else:
            self.observer.notice(
                f"Writing with {destination(recipe.writer)}, checking with {destination(recipe.critic)}."
            )
