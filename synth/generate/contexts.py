"""Contexts that the user hands over ready-made, or that existing goldens carry."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from synth.errors import InputError
from synth.ingest.corpus import Corpus
from synth.model.document import Chunk
from synth.model.golden import AnyGolden
from synth.model.run import Outcome

LONGEST_CHUNK = 100_000


@dataclass(frozen=True)
class Context:
    texts: tuple[str, ...]
    source_file: str | None = None
    origins: tuple[tuple[str, str | None] | None, ...] = ()
    """For each text, its own source and heading, where they are known."""

    @classmethod
    def of(cls, golden: AnyGolden) -> Self:
        texts = tuple(golden.context or ())
        quoted = (next((each for each in golden.evidence if each.quote in text), None) for text in texts)
        return cls(texts, golden.source_file, tuple((each.source, each.heading) if each else None for each in quoted))


def checked_contexts(contexts: Sequence[Sequence[str]], source_files: Sequence[str | None] | None) -> list[Context]:
    if source_files is not None and len(source_files) != len(contexts):
        raise InputError(f"There are {len(contexts)} contexts but {len(source_files)} source files. Give one for each.")
    for number, texts in enumerate(contexts, 1):
        if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"Context {number} must be a list of strings, as in contexts=[['one chunk', 'another']].")
    sources = source_files or [None] * len(contexts)
    return [Context(tuple(texts), source and str(source)) for texts, source in zip(contexts, sources, strict=True)]


class GivenContexts(Corpus):
    """Questions are spread evenly over the contexts, and never join chunks of two."""

    def __init__(self, contexts: Sequence[Context], most_each: int | None) -> None:
        self._times_given = Counter(contexts)
        self._contexts = list(self._times_given)
        self._most_each = most_each
        self._owners: list[int] = []
        self._members: list[list[int]] = []
        chunks: list[Chunk] = []
        ends: Counter[str] = Counter()
        for number, context in enumerate(self._contexts):
            self._members.append([])
            for chunk in _chunks(context, number):
                # Their true offsets are unknown. These only tell the chunks of one source apart.
                self._members[number].append(len(chunks))
                self._owners.append(number)
                chunks.append(replace(chunk, start=ends[chunk.source]))
                ends[chunk.source] = chunks[-1].end
        super().__init__(chunks)

    def _screen(self) -> list[str | None]:
        return [None] * len(self.chunks)

    def partners(self, index: int) -> list[tuple[int, float]]:
        others = (other for other in self._members[self._owners[index]] if other != index)
        return [(other, 1.0) for other in sorted(others, key=lambda other: abs(other - index))[:3]]

    def group_of(self, index: int) -> str:
        return str(self._owners[index])

    def share(self, chunks: int) -> float:
        return 1

    def quota(self, group: str) -> float:
        if self._most_each is None:
            return super().quota(group)
        return self._most_each * self._times_given[self._contexts[int(group)]]

    def publish(self, outcome: Outcome) -> None:
        anchor = outcome.slot.anchors[0]
        context = self._contexts[self._owners[self.index_at(anchor.source, anchor.chunk_start) or 0]]
        for result in filter(None, (outcome.golden, outcome.rejection)):
            result.evidence = [each.model_copy(update={"start": None, "end": None}) for each in result.evidence]
            if not any(context.origins):
                result.source_file = context.source_file
        if outcome.golden:
            outcome.golden.context = list(context.texts)


def _chunks(context: Context, number: int) -> list[Chunk]:
    chunks = []
    for place, text in enumerate(context.texts):
        if len(text) > LONGEST_CHUNK:
            raise InputError(f"Context {number + 1} has a chunk of over {LONGEST_CHUNK:,} characters. Split it.")
        origin = context.origins[place] if context.origins else None
        source, heading = origin or (context.source_file or f"context-{number + 1}", None)
        if text.strip():
            chunks.append(Chunk(source, text, 0, heading=heading))
    return chunks
