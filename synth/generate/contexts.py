"""Contexts that the user hands over ready-made, or that existing goldens carry."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from synth.errors import InputError
from synth.ingest.corpus import Corpus
from synth.ingest.orders import gives_orders
from synth.model.document import Chunk
from synth.model.golden import AnyGolden, Evidence
from synth.model.run import Outcome

LONGEST_CHUNK = 100_000


class Origin(NamedTuple):
    source: str
    heading: str | None = None
    start: int | None = None

    @classmethod
    def of(cls, text: str, evidence: Sequence[Evidence]) -> Self | None:
        if not (held := next((each for each in evidence if each.quote in text), None)):
            return None
        # A table's header may have been put in front of its rows from elsewhere.
        if held.start is None or text.count(held.quote) > 1 or text.startswith("|"):
            return cls(held.source, held.heading)
        return cls(held.source, held.heading, held.start - text.index(held.quote))


@dataclass(frozen=True)
class Context:
    texts: tuple[str, ...]
    source_file: str | None = None
    origins: tuple[Origin | None, ...] = ()
    """For each text, where it is known."""

    @classmethod
    def of(cls, golden: AnyGolden) -> Self:
        texts = tuple(golden.context or ())
        return cls(texts, golden.source_file, tuple(Origin.of(text, golden.evidence) for text in texts))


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
        self._true_starts: list[int | None] = []
        chunks: list[Chunk] = []
        ends: Counter[str] = Counter()
        for number, context in enumerate(self._contexts):
            self._members.append([])
            for text, (source, heading, start) in _placed(context, number):
                self._members[number].append(len(chunks))
                self._owners.append(number)
                self._true_starts.append(start)
                # These offsets only tell the chunks of one source apart.
                chunks.append(Chunk(source, text, ends[source], heading=heading))
                ends[source] = chunks[-1].end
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

    def listed_with(self, chunk: Chunk) -> list[Chunk]:
        return [self.usable[index] for index in self._members[self._owners[self.index_of(chunk.source, chunk.start)]]]

    def publish(self, outcome: Outcome) -> None:
        anchor = outcome.slot.anchors[0]
        context = self._contexts[self._owners[self.index_of(anchor.source, anchor.chunk_start)]]
        for result in filter(None, (outcome.golden, outcome.rejection)):
            result.evidence = [self._in_its_source(evidence) for evidence in result.evidence]
            if not any(context.origins):
                result.source_file = context.source_file
        if outcome.golden:
            outcome.golden.context = list(context.texts)

    def _in_its_source(self, evidence: Evidence) -> Evidence:
        assert evidence.start is not None
        index = self.index_of(evidence.source, evidence.start)
        if (true_start := self._true_starts[index]) is None:
            return evidence.model_copy(update={"start": None, "end": None})
        start = true_start + evidence.start - self.usable[index].start
        return evidence.model_copy(update={"start": start, "end": start + len(evidence.quote)})


def _placed(context: Context, number: int) -> list[tuple[str, Origin]]:
    if any(len(text) > LONGEST_CHUNK for text in context.texts):
        raise InputError(f"Context {number + 1} has a chunk of over {LONGEST_CHUNK:,} characters. Split it.")
    unknown = Origin(context.source_file or f"context-{number + 1}")
    origins = context.origins or [None] * len(context.texts)
    pairs = zip(context.texts, origins, strict=True)
    return [(text, origin or unknown) for text, origin in pairs if text.strip() and not gives_orders(text)]
