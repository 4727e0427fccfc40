"""A chunk as numbered sentences: what models are shown, and what evidence is cut from."""

import re
from collections.abc import Iterable
from functools import cached_property

from synth.generate.numbers import Amount, amounts
from synth.ingest.sentences import LIST_MARKER, split_sentences
from synth.ingest.terms import terms
from synth.llm.tasks import line
from synth.model.document import Chunk
from synth.model.golden import Evidence

_LEANS_ON_PREVIOUS = re.compile(
    r"(?:this|that|these|those|it|they|he|she|his|her|their|such|however|otherwise)\b", re.I
)


class Passage:
    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.spans = split_sentences(chunk.text, chunk.heading_length)
        self.sentences = [span.of(chunk.text) for span in self.spans]
        self.starts = [chunk.start + span.start for span in self.spans]

    @cached_property
    def terms(self) -> list[set[str]]:
        return [terms(sentence) for sentence in self.sentences]

    @cached_property
    def topic_terms(self) -> set[str]:
        return terms(self.chunk.topic)

    @cached_property
    def amounts(self) -> list[set[Amount]]:
        return [set(amounts(sentence)) for sentence in self.sentences]

    @cached_property
    def all_amounts(self) -> set[Amount]:
        return set().union(*self.amounts)

    def lead_in(self, index: int) -> int | None:
        """The sentence without which this one cannot be read: a table's header, a list's opening, an antecedent."""
        sentence = self.sentences[index]
        if sentence.startswith("|"):
            first = index
            while first and self.sentences[first - 1].startswith("|"):
                first -= 1
            return first if first < index and not (first == 0 and self.chunk.table_header) else None
        if LIST_MARKER.match(sentence):
            for earlier in reversed(range(index)):
                if self.sentences[earlier].endswith((":", "：")):
                    return earlier
                if "\n\n" in self.chunk.text[self.spans[earlier].end : self.spans[index].start]:
                    return None
        return index - 1 if index and _LEANS_ON_PREVIOUS.match(sentence) else None

    def with_lead_ins(self, indexes: Iterable[int]) -> list[int]:
        chosen = set(indexes)
        return sorted(chosen | {lead for index in chosen if (lead := self.lead_in(index)) is not None})

    def setting(self) -> list[str]:
        """Lines that say what the sentences are about."""
        labelled = (("Topic:", self.chunk.topic), ("Columns:", self.chunk.table_header))
        return [line(label, text) for label, text in labelled if text]

    def numbered(self, first_number: int = 1, only: Iterable[int] | None = None) -> str:
        indexes = range(len(self.sentences)) if only is None else self.with_lead_ins(only)
        lines = [line(f"[{first_number + index}]", self.sentences[index]) for index in indexes]
        return "\n".join(self.setting() + lines)

    def background(self, index: int, sentences_before: int) -> list[str]:
        """Lines that let one sentence be understood."""
        before = self.with_lead_ins(range(max(0, index - sentences_before), index + 1))[:-1]
        return self.setting() + ([line("Background:", " ".join(self.sentences[at] for at in before))] if before else [])

    def quoted(self, indexes: Iterable[int]) -> str:
        return "\n".join([*self.setting(), line("Text:", " ".join(self.sentences[index] for index in indexes))])

    def whole(self) -> str:
        return self.quoted(range(len(self.sentences)))

    def evidence(self, index: int) -> Evidence:
        start, quote = self.starts[index], self.sentences[index]
        chunk = self.chunk
        return Evidence(
            source=chunk.source,
            quote=quote,
            start=start,
            end=start + len(quote),
            page=chunk.page_at(start),
            heading=chunk.heading,
        )
