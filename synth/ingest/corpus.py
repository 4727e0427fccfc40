"""Everything read for one run: its chunks, which of them are fit to ask about, and how they link."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from synth.ingest.grouping import Linker, TermIndex
from synth.ingest.screening import screen
from synth.model.document import Chunk, Skipped

PARTNERS = 3


class Corpus:
    def __init__(self, chunks: Sequence[Chunk], skipped: Sequence[Skipped] = (), *, cross_file: bool = True) -> None:
        self.chunks = chunks
        self.skipped = skipped
        self.cross_file = cross_file
        self.screened = screen(chunks)
        self.usable = [chunk for chunk, fault in zip(chunks, self.screened, strict=True) if not fault]
        self._by_source: defaultdict[str, list[int]] = defaultdict(list)
        for index, chunk in enumerate(self.usable):
            self._by_source[chunk.source].append(index)
        self._partners: dict[int, list[tuple[int, float]]] = {}

    @cached_property
    def linker(self) -> Linker:
        return TermIndex(self.usable)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.usable:
            digest.update(f"{chunk.source}\0{chunk.start}\0{chunk.topic}\0{chunk.text}\0".encode())
        return digest.hexdigest()

    def index_at(self, source: str, offset: int) -> int | None:
        """The last usable chunk that holds this offset."""
        indexes = self._by_source.get(source, [])
        place = bisect_right(indexes, offset, key=lambda index: self.usable[index].start)
        return indexes[place - 1] if place and offset < self.usable[indexes[place - 1]].end else None

    def partners(self, index: int) -> list[tuple[int, float]]:
        """The usable chunks that best share a subject with this one, and no text, with their similarity."""
        if index not in self._partners:
            links = self.linker.links(index, PARTNERS + 2 if self.cross_file else 50)
            self._partners[index] = [link for link in links if self._may_join(index, link[0])][:PARTNERS]
        return self._partners[index]

    def _may_join(self, index: int, other_index: int) -> bool:
        chunk, other = self.usable[index], self.usable[other_index]
        if chunk.source != other.source:
            return self.cross_file
        return chunk.end <= other.start or other.end <= chunk.start
