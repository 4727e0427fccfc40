"""The list of goldens: filtered, searched and ordered, with no work done twice for one that has not changed."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count

from synth.model.golden import AnyGolden
from synth.review.requests import Query

SHOWN_OF_A_QUESTION = 140


def _folded(text: str) -> str:
    """Without case or accents, which people leave out when they search."""
    if text.isascii():
        return text.lower()
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )


class Row:
    def __init__(self, key: str, golden: AnyGolden, version: int) -> None:
        self.key = key
        self.golden = golden
        self.version = version
        self.status = golden.standing

    def brief(self) -> dict[str, object]:
        question = self.golden.question[:SHOWN_OF_A_QUESTION]
        return {"id": self.key, "version": self.version, "status": self.status, "question": question}

    @cached_property
    def text(self) -> str:
        golden = self.golden
        parts = [self.key, golden.question, golden.answer, golden.name, golden.review.note, *golden.sources]
        return _folded("\n".join(filter(None, [*parts, *(evidence.quote for evidence in golden.evidence)])))

    @property
    def confidence(self) -> tuple[bool, float, float]:
        """A golden that no critic has seen is more doubtful than any that passed one."""
        quality = self.golden.quality
        weakest = min(quality.checks.values(), default=1.0) if quality else 0.0
        score = quality.score if quality and quality.score is not None else weakest
        return self.status != "stale", score, weakest


class Rows:
    def __init__(self) -> None:
        self.by_id: dict[str, Row] = {}
        self._versions = count(1)

    def follow(self, goldens: Mapping[str, AnyGolden]) -> None:
        self.by_id = {key: self._row(key, golden) for key, golden in goldens.items()}

    def matching(self, query: Query) -> list[Row]:
        statuses = ("pending", "stale") if query.status == "open" else (query.status,)
        rows: Iterable[Row] = self.by_id.values()
        if query.kind:
            rows = (row for row in rows if row.golden.kind == query.kind)
        if query.source:
            rows = (row for row in rows if query.source in row.golden.sources)
        if terms := _folded(query.search).split():
            rows = (row for row in rows if all(term in row.text for term in terms))
        found = [row for row in rows if not query.status or row.status in statuses]
        if query.order == "doubt":
            found.sort(key=lambda row: row.confidence)
        elif query.order == "random":
            found.sort(key=lambda row: hashlib.sha256(ascii((query.seed, row.key)).encode()).digest())
            found = found[: query.sample or None]
        return found

    def _row(self, key: str, golden: AnyGolden) -> Row:
        row = self.by_id.get(key)
        if row and (row.golden is golden or row.golden == golden):
            row.golden = golden
            return row
        return Row(key, golden, next(self._versions))
