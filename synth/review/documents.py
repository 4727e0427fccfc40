"""The documents behind the page, each read when it is first needed and again when it changes."""

import asyncio
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from synth.dataset.staleness.checker import Checker
from synth.dataset.staleness.finding import differences, state_of
from synth.dataset.staleness.layout import bare
from synth.dataset.staleness.library import Library, Source, read_library
from synth.errors import InputError
from synth.ingest.folders import File
from synth.ingest.sentences import Span
from synth.model.config import ContextConstructionConfig
from synth.model.document import Skipped
from synth.model.golden import AnyGolden, Evidence
from synth.observer import Observer
from synth.review.view import difference_views, passage

SURROUNDING_CHARACTERS = 1500


class Documents:
    def __init__(
        self, entries: Sequence[File | Skipped], chunks_file: Path | None, config: ContextConstructionConfig
    ) -> None:
        self._files = {entry.source: entry for entry in entries if isinstance(entry, File)}
        self._given = asyncio.run(read_library([], chunks_file, None, Observer())).sources
        self._config = config
        self._read: dict[str, tuple[int, Source | None]] = {}
        self._turn = threading.Lock()

    def names(self) -> list[str]:
        return [*self._files, *self._given]

    def today(self, golden: AnyGolden, others: Sequence[AnyGolden]) -> dict[str, Any]:
        """Its evidence in the files that it names, with more of the text around."""
        library = Library(filter(None, map(self._source, golden.sources)))
        findings = Checker(library, others, self._config).findings(golden)
        passages = []
        for source in library.sources.values():
            if quotes := sorted(each.quote for each in findings if each.source is source and each.quote):
                passages += [_in_surroundings(source, near) for near in _near_each_other(quotes)]
        return {
            "state": state_of(findings),
            "differences": difference_views(differences(findings)),
            "passages": passages,
        }

    def cite(self, name: str, quote: str) -> tuple[Evidence, str]:
        """The quote as evidence, and the chunk that holds it."""
        if not (source := self._source(name)):
            raise InputError("Choose the document that the quote is from.")
        if not (span := next(source.find(bare(quote)), None)):
            raise InputError(f"That quote is not in {name}. Copy it word for word, without formatting marks.")
        return source.evidence(span), source.context_of(span, self._config)

    def _source(self, name: str) -> Source | None:
        if not (file := self._files.get(name)) or file.path.is_symlink() or not file.path.is_file():
            return self._given.get(name)
        with self._turn:
            changed_at = file.path.stat().st_mtime_ns
            if name not in self._read or self._read[name][0] != changed_at:
                self._read[name] = (
                    changed_at,
                    asyncio.run(read_library([file], None, None, Observer())).sources.get(name),
                )
            return self._read[name][1]


def _near_each_other(quotes: list[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for quote in quotes:
        if not groups or quote.start - groups[-1][-1].end > 2 * SURROUNDING_CHARACTERS:
            groups.append([])
        groups[-1].append(quote)
    return groups


def _in_surroundings(source: Source, quotes: list[Span]) -> dict[str, Any]:
    wide = Span(max(0, quotes[0].start - SURROUNDING_CHARACTERS), quotes[-1].end + SURROUNDING_CHARACTERS)
    whole = source.around(wide)
    start, end = (
        max(whole.start, wide.start - SURROUNDING_CHARACTERS),
        min(whole.end, wide.end + SURROUNDING_CHARACTERS),
    )
    shifted = [Span(quote.start - start, quote.end - start) for quote in quotes]
    return passage(source.text[start:end], shifted, list(map(source.evidence, quotes)))
