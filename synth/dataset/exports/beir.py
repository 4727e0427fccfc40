"""A corpus, queries and relevance judgements, in the folder that BEIR and other retriever tools read."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from synth.dataset.content import FORMATS, utf8
from synth.dataset.exports.records import single_turn, write_records
from synth.dataset.files import write_atomically
from synth.dataset.identity import ids_of
from synth.dataset.spellings import Notice
from synth.errors import InputError
from synth.model.document import Chunk
from synth.model.golden import AnyGolden, Golden
from synth.model.spacing import squeezed


class _Corpus:
    def __init__(self, chunks: Sequence[Chunk], *, own_ids: bool) -> None:
        self.entries: dict[str, dict[str, str]] = {}
        self._by_source: defaultdict[str, list[tuple[str, Chunk, str]]] = defaultdict(list)
        for chunk in chunks:
            key = self.add(chunk.with_table_header, chunk.topic, chunk.source if own_ids else "")
            self._by_source[chunk.source].append((key, chunk, squeezed(chunk.text)))

    def add(self, text: str, title: str = "", key: str = "") -> str:
        key = key or "c_" + hashlib.sha256(utf8(text)).hexdigest()[:12]
        self.entries.setdefault(key, {"_id": key, "title": title, "text": text})
        return key

    def relevant(self, golden: Golden) -> list[str]:
        """The chunks that hold its evidence. For a golden that cites none, its whole context."""
        if not self._by_source:
            keys = {self.add(text): squeezed(text) for text in golden.context or []}
            quotes = [squeezed(evidence.quote) for evidence in golden.evidence]
            return [key for key, text in keys.items() if any(quote in text for quote in quotes)] or list(keys)
        if not golden.evidence:
            return [self.add(text) for text in golden.context or []]
        found = []
        for evidence in golden.evidence:
            chunks, quote = self._by_source.get(evidence.source, []), squeezed(evidence.quote)
            start, end = evidence.start or 0, evidence.end or 0
            over = [(key, text) for key, chunk, text in chunks if chunk.start < end and start < chunk.end]
            in_place = quote in "".join(text for _, text in over)
            found += [key for key, _ in over] if in_place else [key for key, _, text in chunks if quote in text]
        return list(dict.fromkeys(found))


def export(
    goldens: Sequence[AnyGolden], path: Path, notice: Notice, chunks: Sequence[Chunk] = (), *, own_ids: bool = False
) -> int:
    if path.is_file() or (path.suffix.lower() in FORMATS and not path.is_dir()):
        raise InputError(f"BEIR is a folder of three files. Name a folder, not {path}.")
    corpus = _Corpus(chunks, own_ids=own_ids)
    questions = single_turn(goldens, "BEIR", notice)
    queries, judgements = [], [("query-id", "corpus-id", "score")]
    for key, golden in zip(ids_of(questions), questions, strict=True):
        if (relevant := corpus.relevant(golden)) and golden.kind != "unanswerable":
            queries.append({"_id": key, "text": golden.input, "metadata": {"kind": golden.kind}})
            judgements += [(key, chunk, "1") for chunk in relevant]
    if not queries:
        raise InputError("No golden has a chunk that answers it, so there is nothing to judge a retriever by.")
    if len(queries) < len(questions):
        notice(f"Left out the goldens that no chunk answers ({len(questions) - len(queries):,}).")
    if not chunks:
        notice("The corpus holds only the goldens' own chunks, which makes retrieval easy. Add --docs for all of them.")
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(judgements)
    write_records(path / "corpus.jsonl", list(corpus.entries.values()), notice)
    write_atomically(path / "qrels" / "test.tsv", utf8(table.getvalue()))
    return write_records(path / "queries.jsonl", queries, notice)
