"""What goldens are made from: documents, contexts, other goldens, or nothing but a scenario."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from synth.errors import InputError
from synth.generate.contexts import Context, GivenContexts
from synth.ingest.corpus import Corpus
from synth.ingest.load import load_corpus, nothing_usable, skip_notices
from synth.llm.pool import ModelPool
from synth.model.config import ContextConstructionConfig
from synth.model.golden import AnyGolden


@dataclass(frozen=True)
class Material:
    corpus: Corpus | None
    """None from scratch."""
    usual_count: int
    """How many goldens to make if no count is given."""
    seeds: Sequence[AnyGolden] = ()
    """Goldens that new ones must not repeat. From scratch, they are also the examples to follow."""


class Source(Protocol):
    async def load(self, pool: ModelPool) -> Material: ...


@dataclass(frozen=True)
class Documents:
    paths: Sequence[Path]
    config: ContextConstructionConfig
    chunks_file: Path | None = None
    per_context: int = 2
    dataset: Path | None = None

    @property
    def chunking(self) -> dict[str, int]:
        sizes = {"chunk_size": self.config.chunk_size, "chunk_overlap": self.config.chunk_overlap}
        return {} if self.config.encoding else {name: size for name, size in sizes.items() if size}

    async def load(self, pool: ModelPool) -> Material:
        if unused := self.config.without_effect:
            pool.observer.notice(f"{', '.join(unused)}: no effect, as Synth neither scores nor pads its contexts.")
        corpus = await load_corpus(self.paths, self.chunks_file, self.config, pool, dataset=self.dataset)
        for notice in skip_notices(corpus.skipped):
            pool.observer.notice(notice)
        if not corpus.usable:
            raise nothing_usable(corpus, [*self.paths, *filter(None, [self.chunks_file])])
        sizes = Counter(chunk.source for chunk in corpus.usable).values()
        return Material(corpus, self.per_context * sum(min(n, self.config.max_contexts_per_document) for n in sizes))


@dataclass(frozen=True)
class Contexts:
    contexts: Sequence[Context]
    most_each: int | None
    """None sets no limit for one context."""
    seeds: Sequence[AnyGolden] = ()

    async def load(self, pool: ModelPool) -> Material:
        corpus = GivenContexts(self.contexts, self.most_each)
        if not corpus.usable:
            raise InputError("None of the contexts holds any text, orders to the model aside.")
        with_text = sum(any(map(str.strip, context.texts)) for context in self.contexts)
        return Material(corpus, (self.most_each or 0) * with_text, self.seeds)


@dataclass(frozen=True)
class Goldens:
    goldens: Sequence[AnyGolden]
    most_each: int | None

    async def load(self, pool: ModelPool) -> Material:
        # A stale golden's context is out of date, and a rejected one is no example to follow.
        sound = [golden for golden in self.goldens if golden.counts]
        if not sound:
            raise InputError("There are no goldens to start from, rejected and stale ones aside.")
        contexts = [Context.of(golden) for golden in sound if any(map(str.strip, golden.context or ()))]
        if not contexts:
            return Material(None, (self.most_each or 0) * len(sound), self.goldens)
        if left_out := len(sound) - len(contexts):
            pool.observer.notice(f"{left_out} of the goldens have no context, so nothing new is made from them.")
        return await Contexts(contexts, self.most_each, self.goldens).load(pool)


class Scratch:
    async def load(self, pool: ModelPool) -> Material:
        return Material(None, 0)
