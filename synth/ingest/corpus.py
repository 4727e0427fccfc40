"""Everything read for one run: its chunks, which of them are fit to ask about, and how they link."""

import hashlib
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from synth.ingest.grouping import Linker, TermIndex
from synth.ingest.screening import screen
from synth.ingest.search import Search
from synth.model.config import ContextConstructionConfig
from synth.model.document import Chunk, Skipped
from synth.model.run import Outcome

PARTNERS = 3
WEAKEST_LINK = 0.08


class Corpus:
    def __init__(
        self, chunks: Sequence[Chunk], skipped: Sequence[Skipped] = (), config: ContextConstructionConfig | None = None
    ) -> None:
        self.chunks = chunks
        self.skipped = skipped
        self.config = config or ContextConstructionConfig()
        self.screened = self._screen()
        self.usable = [chunk for chunk, fault in zip(chunks, self.screened, strict=True) if not fault]
        self.by_source: defaultdict[str, list[int]] = defaultdict(list)
        for index, chunk in enumerate(self.usable):
            self.by_source[chunk.source].append(index)
        self._partners: dict[int, list[tuple[int, float]]] = {}

    def _screen(self) -> list[str | None]:
        return screen(self.chunks)

    @cached_property
    def search(self) -> Search:
        """Over every chunk, since an application may retrieve one that is unfit to ask about."""
        return Search(self.chunks)

    @cached_property
    def linker(self) -> Linker:
        return TermIndex(self.usable)

    @cached_property
    def fingerprint(self) -> str:
        config = self.config
        digest = hashlib.sha256(repr((self._joins_files, config.max_context_length, self.weakest_link)).encode())
        for chunk in self.usable:
            digest.update(f"{chunk.source}\0{chunk.start}\0{chunk.topic}\0{chunk.text}\0".encode())
        return digest.hexdigest()

    def index_at(self, source: str, offset: int) -> int | None:
        """The last usable chunk that holds this offset."""
        indexes = self.by_source.get(source, [])
        place = bisect_right(indexes, offset, key=lambda index: self.usable[index].start)
        return indexes[place - 1] if place and offset < self.usable[indexes[place - 1]].end else None

    def index_of(self, source: str, offset: int) -> int:
        """As `index_at`, for an offset that came from this corpus."""
        index = self.index_at(source, offset)
        assert index is not None
        return index

    def source_for(self, name: str) -> str:
        """Other tools name a source by its whole path, of which ours is the end."""
        parts = name.replace("\\", "/").split("/")
        endings = ("/".join(parts[at:]) for at in range(len(parts)))
        return next((ending for ending in endings if ending in self.by_source), name)

    def find(self, source: str, quote: str, start: int | None) -> tuple[int, int] | None:
        """The usable chunk that holds a quote, and the quote's offset now, which an edit may have moved."""
        source = self.source_for(source)
        expected = None if start is None else self.index_at(source, start)
        for index in chain([] if expected is None else [expected], self.by_source.get(source, ())):
            chunk = self.usable[index]
            if start is not None and index == expected and chunk.text.startswith(quote, start - chunk.start):
                return index, start
            if quote in chunk.text:
                return index, chunk.start + chunk.text.index(quote)
        return None

    def partners(self, index: int) -> list[tuple[int, float]]:
        """The usable chunks that best share a subject with this one, and no text, with their similarity."""
        if self.config.max_context_length < 2:
            return []
        if index not in self._partners:
            links = self.linker.links(index, PARTNERS + 2 if self._joins_files else 50)
            self._partners[index] = [link for link in links if self._may_join(index, link[0])][:PARTNERS]
        return self._partners[index]

    @property
    def weakest_link(self) -> float:
        return max(WEAKEST_LINK, self.config.context_similarity_threshold)

    @property
    def _joins_files(self) -> bool:
        return self.config.allow_cross_file_contexts and self.config.max_files_per_context > 1

    def _may_join(self, index: int, other_index: int) -> bool:
        chunk, other = self.usable[index], self.usable[other_index]
        if chunk.source != other.source:
            return self._joins_files
        return chunk.end <= other.start or other.end <= chunk.start

    def group_of(self, index: int) -> str:
        """What questions are spread over: here, the chunk's document."""
        return self.usable[index].source

    def listed_with(self, chunk: Chunk) -> list[Chunk]:
        """The chunks that a golden's context holds, needed or not, if it holds this one."""
        return [chunk]

    def publish(self, outcome: Outcome) -> None:
        """Put right whatever in it held only inside this corpus. A document's offsets hold as they are."""

    def share(self, chunks: int) -> float:
        """The weight of a group of this many chunks."""
        return chunks

    def quota(self, group: str) -> float:
        """The most goldens that a group may give."""
        return math.inf
